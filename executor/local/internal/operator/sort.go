package operator

import (
	"sluice/internal/data/vec"
	"sluice/internal/sql/plan"
)

func newSort(c *Context, op *plan.Sort) Operator {
	if c.Settings.Batch {
		return &batchSort{collected: newCollected(c), Sort: op}
	}
	s := &timeSort{
		buffer: newBuffer(),
		order:  op.Order[1:],
		row:    wholeRow(c.Node.Input()),
		due:    vec.NewBatch(c.Node.Types()),
		last:   BeforeTime,
	}
	s.clock = inputClock(c, op.Order[0].Column, s.fireDue)
	return s
}

// collected holds a whole input, for an operator of batch mode.
type collected struct {
	*Context
	rows *vec.Batch
}

func newCollected(c *Context) collected {
	return collected{Context: c, rows: vec.NewBatch(c.Node.Input().Types())}
}

// Size allows for spare capacity and for the sort keys to come.
func (c *collected) Size() int64 { return 2 * int64(c.rows.Size()) }

func (c *collected) Process(_ int, b *vec.Batch) error {
	c.rows.AppendRange(b, 0, b.Len())
	return nil
}

// batchSort emits all its rows in order at the end of the input.
type batchSort struct {
	collected
	*plan.Sort
}

func (s *batchSort) Process(input int, b *vec.Batch) error {
	const slack = 1 << 16
	// With a limit, what cannot be among the first rows is dropped now and then.
	if s.Limit != nil && int64(s.rows.Len()-slack)/2-s.Offset > *s.Limit {
		order, _ := sortedRows(s.rows, s.Order)
		kept := vec.NewBatch(s.Node.Types())
		kept.Gather(s.rows, order[:s.Offset+*s.Limit])
		s.rows = kept
	}
	return s.collected.Process(input, b)
}

func (s *batchSort) Advance(watermark int64) error {
	if watermark != EndOfTime {
		return nil
	}
	order, _ := sortedRows(s.rows, s.Order)
	order = order[min(s.Offset, int64(len(order))):]
	if s.Limit != nil {
		order = order[:min(*s.Limit, int64(len(order)))]
	}
	for _, i := range order {
		s.Out.Copy(s.rows, int(i))
		s.Out.EndRow(vec.Insert)
	}
	return nil
}

// timeSort emits rows in the order of a time attribute, as that time passes.
type timeSort struct {
	clock
	buffer
	order []plan.SortKey
	row   rowEncoder
	due   *vec.Batch
	last  int64
}

func (s *timeSort) Process(_ int, b *vec.Batch) error {
	if s.processing && len(s.order) == 0 {
		s.Out.Emit(b)
		return nil
	}
	for i := range b.Kinds {
		if t := s.timeOf(b, i); t > s.last {
			s.put(nil, t, byte(vec.Insert), s.row.of(b, i))
		} else {
			s.LateRows++
		}
	}
	return nil
}

func (s *timeSort) fireDue(now int64) error {
	return s.drain(now, func(_ []byte, t int64, packed []byte) error {
		s.last = t
		decodePacked(s.due, packed)
		order, _ := sortedRows(s.due, s.order)
		for _, i := range order {
			s.Out.Copy(s.due, int(i))
			s.Out.EndRow(vec.Insert)
		}
		return nil
	})
}
