package operator

import (
	"math"

	"sluice/internal/data/vec"
	"sluice/internal/state"
)

// semiJoin is a regular semi or anti join that has only keys. A right row then changes the partners of all its key's left
// rows alike, so the change is noted once, and those rows are visited only when one may gain its first partner or lose its last.
type semiJoin struct {
	*regularJoin
	// tallies are by key.
	tallies []tally
}

type tally struct {
	// pending has yet to be added to the partners of each left row.
	pending int64
	// fewest is at most the partners of any left row, without pending. They differ only after right rows have expired.
	fewest int64
}

var noLeftRows = tally{fewest: math.MaxInt64 / 2}

func newSemiJoin(j *joiner) Operator {
	s := &semiJoin{regularJoin: newRegularJoin(j)}
	s.sides[right].Bags = state.Bags{} // These count all repeats together, so that a left row has one entry to look at.
	return s
}

func (j *semiJoin) Size() int64 { return j.regularJoin.Size() + state.SizeOf(j.tallies) }

func (j *semiJoin) Process(side int, b *vec.Batch) error {
	j.expire()
	for i, kind := range b.Kinds {
		row := j.rows[side].of(b, i)
		encoded, matchable := j.key(side, b, i)
		if !matchable {
			j.emitUnmatched(kind, side, row)
			continue
		}
		key, added := j.index.Insert(encoded)
		if added {
			j.tallies = state.Grow(j.tallies, key)
			j.tallies[key] = noLeftRows
		}
		if side == left {
			j.takeLeft(key, kind, row)
		} else {
			j.takeRight(key, kind, row)
		}
		j.release(key)
	}
	return nil
}

func (j *semiJoin) takeLeft(key state.Slot, kind vec.RowKind, row []byte) {
	t := &j.tallies[key]
	partners := j.probe(left, kind, row, j.entriesOf(right, key)) - t.pending
	t.fewest = min(t.fewest, partners)
	j.store(left, key, sign(kind), row, partners)
}

func (j *semiJoin) takeRight(key state.Slot, kind vec.RowKind, row []byte) {
	t := &j.tallies[key]
	if fewest := t.fewest + t.pending; fewest > 0 && fewest+sign(kind) > 0 {
		t.pending += sign(kind)
	} else {
		j.settle(key)
		j.probe(right, kind, row, j.entriesOf(left, key))
		t.fewest += sign(kind)
	}
	j.store(right, key, sign(kind), row, 0)
}

// settle brings the partners of a key's left rows up to date.
func (j *semiJoin) settle(key state.Slot) {
	own := &j.sides[left]
	settled := noLeftRows
	for e := own.First(key); e != state.None; e = own.Next(e) {
		own.partners[e] += j.tallies[key].pending
		settled.fewest = min(settled.fewest, own.partners[e])
	}
	j.tallies[key] = settled
}

// entriesOf gives a list that is valid until the next call.
func (j *semiJoin) entriesOf(side int, key state.Slot) []state.Slot {
	j.entries = j.entries[:0]
	for e := j.sides[side].First(key); e != state.None; e = j.sides[side].Next(e) {
		j.entries = append(j.entries, e)
	}
	return j.entries
}
