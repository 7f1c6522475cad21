package vec

import "sluice/internal/sql/types"

// RowKind says what a row of a changelog does to the table. The values are stored.
type RowKind uint8

// The four kinds of change.
const (
	Insert RowKind = iota
	UpdateBefore
	UpdateAfter
	Delete
)

// String returns Flink's short form: +I, -U, +U or -D.
func (k RowKind) String() string { return [...]string{"+I", "-U", "+U", "-D"}[k] }

// Adds reports whether the row enters the table, rather than leaving it.
func (k RowKind) Adds() bool { return k&1 == 0 }

// Batch is a run of rows. Its length is that of Kinds, since it may have no columns.
type Batch struct {
	Cols  []*Vector
	Kinds []RowKind
}

// NewBatch returns an empty batch with a column for each type.
func NewBatch(columns []types.Type) *Batch {
	b := &Batch{Cols: make([]*Vector, len(columns))}
	for i, t := range columns {
		b.Cols[i] = New(t)
	}
	return b
}

// Len returns the number of rows.
func (b *Batch) Len() int { return len(b.Kinds) }

// Size returns the bytes that the rows take up.
func (b *Batch) Size() int {
	size := len(b.Kinds)
	for _, c := range b.Cols {
		size += c.Size()
	}
	return size
}

// Reset empties the batch and keeps its buffers.
func (b *Batch) Reset() { b.Truncate(0) }

// Truncate keeps the first n rows, and drops any part of a row after them.
func (b *Batch) Truncate(n int) {
	b.Kinds = b.Kinds[:n]
	for _, c := range b.Cols {
		c.Truncate(n)
	}
}

// EndRow completes a row whose fields were appended to the columns.
func (b *Batch) EndRow(kind RowKind) { b.Kinds = append(b.Kinds, kind) }

// Pad fills with NULLs the columns that are shorter than the batch.
func (b *Batch) Pad() {
	for _, c := range b.Cols {
		c.AppendNulls(b.Len() - c.n)
	}
}

// AppendFrom adds row i of src.
func (b *Batch) AppendFrom(src *Batch, i int) {
	for c, col := range b.Cols {
		col.AppendFrom(src.Cols[c], i)
	}
	b.EndRow(src.Kinds[i])
}

// AppendRange adds rows [from, to) of src.
func (b *Batch) AppendRange(src *Batch, from, to int) {
	for c, col := range b.Cols {
		col.AppendRange(src.Cols[c], from, to)
	}
	b.Kinds = append(b.Kinds, src.Kinds[from:to]...)
}

// Gather adds the rows of src that sel lists, in that order.
func (b *Batch) Gather(src *Batch, sel []int32) {
	for c, col := range b.Cols {
		col.Gather(src.Cols[c], sel)
	}
	for _, i := range sel {
		b.Kinds = append(b.Kinds, src.Kinds[i])
	}
}

// Clone returns a copy that shares nothing with b.
func (b *Batch) Clone() *Batch {
	c := &Batch{Cols: make([]*Vector, len(b.Cols)), Kinds: append([]RowKind(nil), b.Kinds...)}
	for i, col := range b.Cols {
		c.Cols[i] = col.Clone()
	}
	return c
}

// Pick appends to dst the columns at the given positions, without copying them.
func (b *Batch) Pick(dst []*Vector, positions []int) []*Vector {
	for _, p := range positions {
		dst = append(dst, b.Cols[p])
	}
	return dst
}
