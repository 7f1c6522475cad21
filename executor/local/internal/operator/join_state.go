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

	// These describe a run of incoming rows: the key of each, or None, and the stored rows that each may match.
	slots   []state.Slot
	askers  []int32
	entries []state.Slot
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
	s.release(key)
}

// meet gives take each row of b, with its key (None if it can match nothing) and the entries of the other side that
// match it. Rows of one side do not change the other's, so the matches of many are found ahead. If near is not nil,
// it says which items a row may match at all.
func (s *joinState) meet(side int, b *vec.Batch, near func(i int, item []byte) bool, take func(i int, key state.Slot, matches []state.Slot)) error {
	for from, most := 0, b.Len(); from < b.Len(); {
		s.findCandidates(side, b, from, min(from+most, b.Len()), near)
		if err := s.keepMatches(side, b); err != nil {
			if len(s.slots) == 1 {
				return err
			}
			most = 1 // The rows before the one that fails must come out, whatever the size of the batch.
			continue
		}
		start, end := 0, 0
		for _, key := range s.slots {
			for end < len(s.askers) && int(s.askers[end]) == from {
				end++
			}
			take(from, key, s.entries[start:end])
			from = from + 1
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

func (s *joinState) findCandidates(side int, b *vec.Batch, from, to int, near func(i int, item []byte) bool) {
	other := &s.sides[1-side]
	s.slots = s.slots[:0]
	s.askers = s.askers[:0]
	s.entries = s.entries[:0]
	for i := from; i < to && len(s.entries) < pairsAtOnce; i++ {
		slot := state.None
		if key, matchable := s.key(side, b, i); matchable {
			slot, _ = s.index.Insert(key)
			for e := other.First(slot); e != state.None; e = other.Next(e) {
				if near == nil || near(i, other.Item(e)) {
					s.askers, s.entries = append(s.askers, int32(i)), append(s.entries, e)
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
	s.condition.gather(side, b, s.askers)
	for _, e := range s.entries {
		s.condition.decode(1-side, s.sides[1-side].Item(e))
	}
	s.matches, err = s.condition.test(s.matches[:0], len(s.entries))
	for k, m := range s.matches {
		s.askers[k] = s.askers[m]
		s.entries[k] = s.entries[m]
	}
	s.askers, s.entries = s.askers[:len(s.matches)], s.entries[:len(s.matches)]
	return err
}
