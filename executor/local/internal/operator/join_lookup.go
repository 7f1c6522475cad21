package operator

import (
	"bytes"
	"cmp"
	"errors"
	"slices"

	"sluice/internal/connector"
	"sluice/internal/data/vec"
	"sluice/internal/sql/expr"
	"sluice/internal/sql/fn"
	"sluice/internal/sql/plan"
	"sluice/internal/sql/types"
)

// lookupJoin fetches each row's partners from a table as the row comes.
type lookupJoin struct {
	*joiner
	connector.Lookup
	// fetched holds a row's candidates, which filter and projections make the right side's rows.
	fetched, kept       *vec.Batch
	filter, projections *expr.Program
	selection           []int32
	candidates          [][]byte
}

// NewLookupJoin makes the operator of the context's node, which then owns the lookup.
func NewLookupJoin(c *Context, op *plan.LookupJoin, lookup connector.Lookup) (Operator, error) {
	input := c.Node.Input()
	var columns []types.Type
	for _, i := range op.Scan.Fields {
		columns = append(columns, op.Scan.Table.Columns[i].Type)
	}
	j := &lookupJoin{
		joiner:  &joiner{Context: c, op: &plan.Join{Kind: op.Kind, Keys: op.Keys}},
		Lookup:  lookup,
		fetched: vec.NewBatch(columns),
		kept:    vec.NewBatch(columns),
	}
	j.rows[left] = wholeRow(input)
	j.nulls[right] = bytes.Repeat(fn.NullValue, len(op.Calc.Projections))
	var failures [3]error
	j.filter, failures[0] = c.Compile(cmp.Or(op.Calc.Filter, expr.Bool(true)))
	j.projections, failures[1] = c.Compile(op.Calc.Projections...)
	j.condition, failures[2] = newCondition(c, op.Condition, vec.NewBatch(c.Node.Types()), len(input.Columns))
	if err := cmp.Or(failures[:]...); err != nil {
		return nil, errors.Join(err, lookup.Close())
	}
	return j, nil
}

func (j *lookupJoin) Process(_ int, b *vec.Batch) error {
	key := b.Pick(nil, j.op.LeftKeys())
	for i, kind := range b.Kinds {
		j.candidates = j.candidates[:0]
		if !slices.ContainsFunc(key, func(v *vec.Vector) bool { return v.IsNull(i) }) {
			if err := j.fetch(key, i); err != nil {
				return err
			}
		}
		if err := j.joinOnce(kind, j.rows[left].of(b, i), j.candidates); err != nil {
			return err
		}
	}
	return nil
}

func (j *lookupJoin) fetch(key []*vec.Vector, i int) error {
	rows, err := j.Find(j.Context, key, i)
	if err != nil || len(rows) == 0 {
		return err
	}
	j.fetched.Reset()
	for _, row := range rows {
		vec.DecodeRow(row, j.fetched.Cols)
		j.fetched.EndRow(vec.Insert)
	}
	j.selection, err = j.filter.Select(j.selection[:0], j.fetched.Cols, len(rows))
	if len(j.selection) == 0 {
		return err
	}
	j.kept.Reset()
	j.kept.Gather(j.fetched, j.selection)
	values, err := j.projections.Eval(j.kept.Cols, j.kept.Len())
	for n := 0; n < j.kept.Len() && err == nil; n++ {
		j.candidates = append(j.candidates, vec.EncodeRow(nil, values, n))
	}
	return err
}
