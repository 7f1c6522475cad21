package operator

import (
	"sluice/internal/data/vec"
	"sluice/internal/sql/expr"
)

// condition tests pairs of rows. Only the columns that it reads are filled.
type condition struct {
	program *expr.Program
	pairs   *vec.Batch
	// halves are each side's columns of pairs, and reads those of them that the program reads.
	halves [2][]*vec.Vector
	reads  [2][]int
}

// newCondition gives nil for a join that has none.
func newCondition(c *Context, e *expr.Expr, pairs *vec.Batch, leftWidth int) (*condition, error) {
	if e == nil {
		return nil, nil
	}
	program, err := c.Compile(e)
	t := &condition{program: program, pairs: pairs, halves: [2][]*vec.Vector{pairs.Cols[:leftWidth], pairs.Cols[leftWidth:]}}
	for _, column := range expr.Columns(e) {
		if column < leftWidth {
			t.reads[left] = append(t.reads[left], column)
		} else {
			t.reads[right] = append(t.reads[right], column-leftWidth)
		}
	}
	return t, err
}

// decode adds one side of a pair.
func (t *condition) decode(side int, row []byte) {
	cols := t.halves[side]
	next := 0
	for _, column := range t.reads[side] {
		row = cols[column].Decode(vec.SkipRow(row, cols[next:column]))
		next = column + 1
	}
}

// gather adds one side of many pairs.
func (t *condition) gather(side int, b *vec.Batch, rows []int32) {
	for _, column := range t.reads[side] {
		t.halves[side][column].Gather(b.Cols[column], rows)
	}
}

// test appends to matches those of the n pairs for which it holds, and forgets the pairs.
func (t *condition) test(matches []int32, n int) ([]int32, error) {
	matches, err := t.program.Select(matches, t.pairs.Cols, n)
	for side, reads := range t.reads {
		for _, column := range reads {
			t.halves[side][column].Reset()
		}
	}
	return matches, err
}
