package operator

import (
	"iter"

	"sluice/internal/data/vec"
	"sluice/internal/sql/expr"
	"sluice/internal/sql/plan"
	"sluice/internal/sql/types"
)

// forward passes its rows on unchanged.
type forward struct{ *Context }

func (f forward) Process(_ int, b *vec.Batch) error {
	f.Out.Emit(b)
	return nil
}

// filter keeps some rows of a batch, and copies only if it drops any.
type filter struct {
	*Context
	selection []int32
	kept      *vec.Batch
	// columns are those that are read afterwards.
	columns []int
	// fields lists, for a ROW that is not read whole, those that are.
	fields map[int][]int
}

func newFilter(c *Context) filter {
	return filter{Context: c, kept: vec.NewBatch(c.Node.Input().Types()), columns: plan.Range(0, len(c.Node.Input().Columns))}
}

func (f *filter) apply(b *vec.Batch) *vec.Batch {
	if len(f.selection) == b.Len() {
		return b
	}
	f.kept.Kinds = f.kept.Kinds[:0]
	for _, i := range f.selection {
		f.kept.EndRow(b.Kinds[i])
	}
	for _, c := range f.columns {
		f.kept.Cols[c].Reset()
		if f.fields[c] != nil {
			f.kept.Cols[c].GatherFields(b.Cols[c], f.selection, f.fields[c])
		} else {
			f.kept.Cols[c].Gather(b.Cols[c], f.selection)
		}
	}
	return f.kept
}

type dropUpdateBefore struct{ filter }

func (d *dropUpdateBefore) Process(_ int, b *vec.Batch) error {
	d.selection = d.selection[:0]
	for i, kind := range b.Kinds {
		if kind != vec.UpdateBefore {
			d.selection = append(d.selection, int32(i))
		}
	}
	d.Out.Emit(d.apply(b))
	return nil
}

// calc filters and projects.
type calc struct {
	filter
	condition, projections *expr.Program
	result, part           *vec.Batch
}

func newCalc(c *Context, op *plan.Calc) (_ Operator, err error) {
	k := &calc{filter: newFilter(c), result: &vec.Batch{}, part: vec.NewBatch(c.Node.Input().Types())}
	k.columns = expr.Columns(op.Projections...)
	k.fields = expr.Fields(op.Projections...)
	env := c.env()
	env.Splits = true
	if op.Filter != nil {
		k.condition, err = expr.Compile(env, op.Filter)
		if err != nil {
			return nil, err
		}
	}
	k.projections, err = expr.Compile(env, op.Projections...)
	return k, err
}

func (k *calc) Process(_ int, b *vec.Batch) error { return k.computeRange(b, 0, b.Len()) }

// computeRange halves rows that fail. So those before a bad one come out, whatever the size of the batch, and
// large values are made for a few rows at a time.
func (k *calc) computeRange(b *vec.Batch, from, to int) error {
	rows := b
	if to-from < b.Len() {
		rows = k.part
		rows.Reset()
		rows.AppendRange(b, from, to)
	}
	err := k.compute(rows)
	if err == nil || to-from == 1 {
		return err
	}

	middle := (from + to) / 2
	if b.Kinds[middle-1] == vec.UpdateBefore && middle+1 < to {
		middle++
	}
	if err := k.computeRange(b, from, middle); err != nil {
		return err
	}
	return k.computeRange(b, middle, to)
}

func (k *calc) compute(b *vec.Batch) (err error) {
	if k.condition != nil {
		k.selection, err = k.condition.Select(k.selection[:0], b.Cols, b.Len())
		if len(k.selection) == 0 {
			return err
		}
		b = k.apply(b)
	}
	k.result.Cols, err = k.projections.Eval(b.Cols, b.Len())
	if err == nil {
		k.result.Kinds = b.Kinds
		k.Out.Emit(k.result)
	}
	return err
}

// expand emits each row once for each list of projections.
type expand struct {
	*Context
	programs []*expr.Program
	results  []vec.Batch
}

func newExpand(c *Context, op *plan.Expand) (Operator, error) {
	e := &expand{Context: c, results: make([]vec.Batch, len(op.Projections))}
	for _, row := range op.Projections {
		program, err := c.Compile(row...)
		if err != nil {
			return nil, err
		}
		e.programs = append(e.programs, program)
	}
	return e, nil
}

func (e *expand) Process(_ int, b *vec.Batch) (err error) {
	for k, program := range e.programs {
		e.results[k].Cols, err = program.Eval(b.Cols, b.Len())
		if err != nil {
			return err
		}
	}
	for i, kind := range b.Kinds {
		for k := range e.results {
			e.Out.Copy(&e.results[k], i)
			e.Out.EndRow(kind)
		}
	}
	return nil
}

// correlate joins each row to the rows that a table function gives for it.
type correlate struct {
	*Context
	*plan.Correlate
	program *expr.Program
}

func newCorrelate(c *Context, op *plan.Correlate) (Operator, error) {
	program, err := c.Compile(op.Args...)
	return &correlate{Context: c, Correlate: op, program: program}, err
}

func (u *correlate) Process(_ int, b *vec.Batch) error {
	args, err := u.program.Eval(b.Cols, b.Len())
	if err != nil {
		return err
	}
	arg := args[0]
	added := u.Out.Cols[len(b.Cols):]
	for i, kind := range b.Kinds {
		position := int64(0)
		for e, times := range u.elements(arg, i) {
			for range times {
				u.Out.Copy(b, i)
				position++
				if u.Function == plan.Unnest {
					u.appendElement(added, arg, e, position)
				}
				u.Out.EndRow(kind)
			}
		}
		if position == 0 && u.Outer {
			u.Out.Copy(b, i)
			for _, v := range added {
				v.AppendNull()
			}
			u.Out.EndRow(kind)
		}
	}
	return nil
}

// elements yields the elements of row i, each with the number of rows that it gives.
func (u *correlate) elements(arg *vec.Vector, i int) iter.Seq2[int, int64] {
	return func(yield func(int, int64) bool) {
		switch {
		case arg.IsNull(i):
		case u.Function == plan.Replicate:
			yield(0, arg.Int64s()[i])
		default:
			for e, end := arg.Range(i); e < end; e++ {
				times := int64(1)
				if u.Args[0].Type.Kind == types.KindMultiset {
					times = arg.Child(1).Int64s()[e]
				}
				if !yield(e, times) {
					return
				}
			}
		}
	}
}

func (u *correlate) appendElement(out []*vec.Vector, list *vec.Vector, e int, position int64) {
	element := list.Child(0)
	parts := list.Children()
	if u.Args[0].Type.Kind != types.KindMap {
		parts = parts[:1]
		if element.Layout() == vec.Struct {
			parts = element.Children()
		}
	}
	for k, part := range parts {
		out[k].AppendFrom(part, e)
	}
	if u.Ordinality {
		vec.Append(out[len(parts)], position)
	}
}
