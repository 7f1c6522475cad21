package operator

import (
	"bytes"

	"sluice/internal/data/vec"
	"sluice/internal/sql/fn"
	"sluice/internal/sql/plan"
)

// The inputs of a join. The other side of one is 1-side.
const (
	left  = 0
	right = 1
)

// joiner is what all joins share: keys, the test of the condition, and the shapes of their results.
type joiner struct {
	*Context
	op         *plan.Join
	keys, rows [2]rowEncoder
	nulls      [2][]byte
	condition  *condition
	matches    []int32
}

func newJoin(c *Context, op *plan.Join) (_ Operator, err error) {
	j := &joiner{Context: c, op: op, keys: [2]rowEncoder{{columns: op.LeftKeys()}, {columns: op.RightKeys()}}}
	for side, input := range c.Node.Inputs {
		j.rows[side] = wholeRow(input)
		j.nulls[side] = bytes.Repeat(fn.NullValue, len(input.Columns))
	}
	pairs := vec.NewBatch(append(c.Node.Inputs[left].Types(), c.Node.Inputs[right].Types()...))
	j.condition, err = newCondition(c, op.Condition, pairs, len(j.rows[left].columns))
	switch {
	case op.AsOf != nil:
		return &temporalJoin{joiner: j, probes: newBuffer()}, err
	case op.Interval != nil:
		return newIntervalJoin(j), err
	case op.Windows != nil || c.Settings.Batch:
		return newBufferedJoin(j), err
	case j.asksOnlyForKey():
		return newSemiJoin(j), err
	}
	return newRegularJoin(j), err
}

// asksOnlyForKey reports whether all that matters to a left row is whether some right row has its key.
func (j *joiner) asksOnlyForKey() bool { return j.condition == nil && !j.op.Kind.KeepsRight() }

// key gives a row's key, and reports whether it can match any other, which a NULL cannot.
func (j *joiner) key(side int, b *vec.Batch, i int) ([]byte, bool) {
	for k, column := range j.keys[side].columns {
		if b.Cols[column].IsNull(i) && !j.op.Keys[k].NullSafe {
			return nil, false
		}
	}
	return j.keys[side].of(b, i), true
}

// match lists those of the right rows for which the condition holds with a left row.
func (j *joiner) match(row []byte, others [][]byte) (_ []int32, err error) {
	j.matches = j.matches[:0]
	if j.condition == nil || len(others) == 0 {
		for i := range others {
			j.matches = append(j.matches, int32(i))
		}
		return j.matches, nil
	}
	for _, other := range others {
		j.condition.decode(left, row)
		j.condition.decode(right, other)
	}
	j.matches, err = j.condition.test(j.matches, len(others))
	return j.matches, err
}

func (j *joiner) emitPair(kind vec.RowKind, side int, row, other []byte) {
	if side == right {
		row, other = other, row
	}
	j.Out.Row(kind, row, other)
}

// keepsUnmatched reports whether a row of side is in the result when nothing matches it.
func (j *joiner) keepsUnmatched(side int) bool {
	if side == right {
		return j.op.Kind.PadsLeft()
	}
	return j.op.Kind.PadsRight() || j.op.Kind == plan.Anti
}

func (j *joiner) emitUnmatched(kind vec.RowKind, side int, row []byte) {
	switch {
	case !j.keepsUnmatched(side):
	case j.op.Kind == plan.Anti:
		j.Out.Row(kind, row)
	default:
		j.emitPair(kind, side, row, j.nulls[1-side])
	}
}

// joinOnce emits the whole result of a left row, whose candidates will not change.
func (j *joiner) joinOnce(kind vec.RowKind, row []byte, candidates [][]byte) error {
	if j.asksOnlyForKey() {
		candidates = candidates[:min(len(candidates), 1)]
	}
	matches, err := j.match(row, candidates)
	switch {
	case err != nil:
	case len(matches) == 0:
		j.emitUnmatched(kind, left, row)
	case j.op.Kind == plan.Semi:
		j.Out.Row(kind, row)
	case j.op.Kind.KeepsRight():
		for _, m := range matches {
			j.emitPair(kind, left, row, candidates[m])
		}
	}
	return err
}
