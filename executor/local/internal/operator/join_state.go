package operator

import (
	"sluice/internal/data/vec"
	"sluice/internal/state"
)

// joinSide holds one input's rows, in a bag for each key.
type joinSide struct {
	state.Bags
	// partners counts, by entry, the rows of the other side that match it.
	partners []int64
	expiry   state.Expiry
}

// joinState is the rows of both sides. An item begins with its row.
type joinState struct {
	*joiner
	index state.Index
	sides [2]joinSide

	// slots has the key, or None, of each incoming row that is being probed.
	slots []state.Slot
	// probeRows and entries list pairs: an incoming row, and a stored row that it may match.
	probeRows []int32
	entries   []state.Slot
}

// pairsAtOnce is about how many pairs the condition is given at a time.
const pairsAtOnce = 1024

func (s *joinState) Size() int64 {
	size := s.index.Size()
	for i := range s.sides {
		size += s.sides[i].Size() + state.SizeOf(s.sides[i].partners) + s.sides[i].expiry.Size()
	}
	return size
}

// release forgets a key that has no rows left.
func (s *joinState) release(key state.Slot) {
	if s.sides[left].First(key) == state.None && s.sides[right].First(key) == state.None && s.index.Holds(key) {
		s.index.Remove(key)
	}
}

func (s *joinState) evict(side int, entry state.Slot) {
	key := s.sides[side].Owner(entry)
	s.sides[side].Remove(key, entry)
	s.index.Touch(key)
	s.release(key)
}

// candidateFilter says whether row i of a batch may match a stored item at all.
type candidateFilter func(i int, item []byte) bool

// matchHandler takes row i of a batch, its key (None if it can match nothing), and the other side's entries that match it.
type matchHandler func(i int, key state.Slot, matches []state.Slot)

// probeBatch calls take for each row of b. Rows of one side do not change the other's, so the matches of many are found
// ahead. near may be nil.
func (s *joinState) probeBatch(side int, b *vec.Batch, near candidateFilter, take matchHandler) error {
	most := b.Len()
	for from := 0; from < b.Len(); {
		s.findCandidates(side, b, from, min(from+most, b.Len()), near)
		if err := s.keepMatches(side, b); err != nil {
			if len(s.slots) == 1 {
				return err
			}
			most = 1 // The rows before the one that fails must come out, whatever the size of the batch.
			continue
		}
		var start, end int
		for _, key := range s.slots {
			for end < len(s.probeRows) && int(s.probeRows[end]) == from {
				end++
			}
			take(from, key, s.entries[start:end])
			from++
			start = end
		}
		for _, key := range s.slots {
			if key != state.None {
				s.release(key)
			}
		}
	}
	return nil
}

func (s *joinState) findCandidates(side int, b *vec.Batch, from, to int, near candidateFilter) {
	other := &s.sides[1-side]
	s.slots = s.slots[:0]
	s.probeRows = s.probeRows[:0]
	s.entries = s.entries[:0]
	for i := from; i < to && len(s.entries) < pairsAtOnce; i++ {
		slot := state.None
		if key, matchable := s.key(side, b, i); matchable {
			slot, _ = s.index.Insert(key)
			for e := other.First(slot); e != state.None; e = other.Next(e) {
				if near == nil || near(i, other.Item(e)) {
					s.probeRows = append(s.probeRows, int32(i))
					s.entries = append(s.entries, e)
				}
			}
		}
		s.slots = append(s.slots, slot)
	}
}

func (s *joinState) keepMatches(side int, b *vec.Batch) (err error) {
	if s.condition == nil || len(s.entries) == 0 {
		return nil
	}
	s.condition.gather(side, b, s.probeRows)
	for _, e := range s.entries {
		s.condition.decode(1-side, s.sides[1-side].Item(e))
	}
	s.matches, err = s.condition.test(s.matches[:0], len(s.entries))
	for k, m := range s.matches {
		s.probeRows[k] = s.probeRows[m]
		s.entries[k] = s.entries[m]
	}
	s.probeRows = s.probeRows[:len(s.matches)]
	s.entries = s.entries[:len(s.matches)]
	return err
}
