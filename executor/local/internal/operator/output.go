package operator

import (
	"sluice/internal/connector"
	"sluice/internal/data/vec"
	"sluice/internal/sql/types"
)

// Output takes an operator's rows. Append a field to each of Cols and call
// EndRow, or hand over a whole batch with Emit. The runtime flushes it after
// every call of the operator.
//
// Nothing here returns an error. When the job fails downstream or is cancelled,
// the call does not return: the runtime unwinds the task.
type Output struct {
	// Cols has a vector for each of the node's columns. They stay the same vectors.
	Cols []*vec.Vector
	// SkipUpdateBefore says that nothing downstream reads -U rows, so that they need not be made.
	SkipUpdateBefore bool

	batch *vec.Batch
	limit int
	send  func(*vec.Batch)
}

// NewOutput returns an Output that hands batches of about limit rows to send.
func NewOutput(columns []types.Type, limit int, send func(*vec.Batch)) *Output {
	batch := vec.NewBatch(columns)
	return &Output{Cols: batch.Cols, batch: batch, limit: limit, send: send}
}

// Copy appends row i of b to the first columns, for the caller to complete and end.
func (o *Output) Copy(b *vec.Batch, i int) {
	for c, col := range b.Cols {
		o.Cols[c].AppendFrom(col, i)
	}
}

// EndRow completes the row whose fields were appended to Cols. It may flush.
func (o *Output) EndRow(kind vec.RowKind) {
	o.batch.EndRow(kind)
	if connector.Full(o.batch, o.limit) {
		o.Flush()
	}
}

// Row emits a row that vec.EncodeRow wrote, in one or more parts.
func (o *Output) Row(kind vec.RowKind, parts ...[]byte) {
	if kind == vec.UpdateBefore && o.SkipUpdateBefore {
		return
	}
	o.decode(parts...)
	o.EndRow(kind)
}

// Update emits a -U and its +U, each after the same prefix. They stay in one batch, so that no row of another
// instance can come between them downstream.
func (o *Output) Update(prefix, before, after []byte) {
	if !o.SkipUpdateBefore {
		o.decode(prefix, before)
		o.batch.EndRow(vec.UpdateBefore)
	}
	o.decode(prefix, after)
	o.EndRow(vec.UpdateAfter)
}

func (o *Output) decode(parts ...[]byte) {
	cols := o.Cols
	for _, part := range parts {
		for ; len(part) > 0; cols = cols[1:] {
			part = cols[0].Decode(part)
		}
	}
}

// Emit passes on a batch with the node's columns, after the rows before it. The
// batch is the caller's again when Emit returns.
func (o *Output) Emit(b *vec.Batch) {
	o.Flush()
	if b.Len() > 0 {
		o.send(b)
	}
}

// Flush passes on the rows that were ended.
func (o *Output) Flush() {
	if o.batch.Len() > 0 {
		o.send(o.batch)
		o.batch.Reset()
	}
}
