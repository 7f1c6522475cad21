package operator

import (
	"sluice/internal/data/vec"
	"sluice/internal/sql/plan"
	"sluice/internal/state"
)

// regularJoin keeps both inputs, and updates its result as either changes.
type regularJoin struct{ joinState }

func newRegularJoin(j *joiner) *regularJoin {
	r := &regularJoin{joinState{joiner: j}}
	for side, input := range j.Node.Inputs {
		r.sides[side].expiry.TTL = j.TTL(side)
		if j.TTL(side) == 0 && input.Changelog.InsertOnly() {
			r.sides[side].OnlyGrow()
		}
	}
	return r
}

func (j *regularJoin) expire() {
	for i := range j.sides {
		for e := j.sides[i].expiry.Pop(j.Now); e != state.None; e = j.sides[i].expiry.Pop(j.Now) {
			j.evict(i, e)
		}
	}
}

func (j *regularJoin) Process(side int, b *vec.Batch) error {
	j.expire()
	return j.probeBatch(side, b, nil, func(i int, key state.Slot, matches []state.Slot) {
		kind := b.Kinds[i]
		row := j.rows[side].of(b, i)
		if j.op.Kind.KeepsRight() && j.keepsUnmatched(side) {
			kind = asInsertOrDelete(kind)
		}
		partners := j.probe(side, kind, row, matches)
		if key != state.None {
			j.store(side, key, sign(kind), row, partners)
		}
	})
}

// asInsertOrDelete turns the halves of an update into an insert and a delete.
func asInsertOrDelete(kind vec.RowKind) vec.RowKind {
	if kind.Adds() {
		return vec.Insert
	}
	return vec.Delete
}

func (j *regularJoin) store(side int, key state.Slot, change int64, row []byte, partners int64) {
	own := &j.sides[side]
	if change < 0 && own.Find(key, row) == state.None {
		j.UnappliedChanges++
		return // The row has expired, or was never seen.
	}
	entry, count := own.Add(key, row, change)
	if count == 0 {
		own.expiry.Forget(entry)
		return
	}
	own.partners = state.Grow(own.partners, entry)
	own.partners[entry] = partners
	own.expiry.Touch(entry, j.Now)
}

// probe emits what a change does to the result, and counts the rows that match it.
func (j *regularJoin) probe(side int, kind vec.RowKind, row []byte, matches []state.Slot) (partners int64) {
	other := &j.sides[1-side]
	for _, e := range matches {
		wasAlone := other.partners[e] == 0
		other.partners[e] += sign(kind)
		partners += other.Count(e)
		if side == left && !j.op.Kind.KeepsRight() {
			continue // No right row is in the result.
		}
		for range other.Count(e) {
			j.emitMatch(side, kind, row, other.Item(e), wasAlone, other.partners[e] == 0)
		}
	}
	if partners == 0 {
		j.emitUnmatched(kind, side, row)
	} else if side == left && j.op.Kind == plan.Semi {
		j.Out.Row(kind, row)
	}
	return partners
}

// emitMatch emits a pair, and what follows from the other row's gaining its first partner or losing its last.
func (j *regularJoin) emitMatch(side int, kind vec.RowKind, row, other []byte, wasAlone, isAlone bool) {
	if wasAlone && kind.Adds() {
		j.emitUnmatched(vec.Delete, 1-side, other)
	}
	switch {
	case j.op.Kind.KeepsRight() && kind.Adds() && j.keepsUnmatched(1-side):
		j.emitPair(vec.Insert, side, row, other)
	case j.op.Kind.KeepsRight():
		j.emitPair(kind, side, row, other)
	case j.op.Kind == plan.Semi && side == right && (wasAlone || isAlone):
		j.Out.Row(kind, other)
	}
	if isAlone && !kind.Adds() {
		j.emitUnmatched(vec.Insert, 1-side, other)
	}
}
