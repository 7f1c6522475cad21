package connector

import "sluice/internal/data/vec"

const (
	// MaxBatchBytes is the size at which a batch takes no further row, however few it has.
	MaxBatchBytes = 1 << 20
	// DefaultBufferBytes is the most that one table's buffers should hold, even under a large budget.
	DefaultBufferBytes = 64 << 20
)

// Full reports whether a batch should take no further row. Measuring it after each would be slow,
// so that is done at two neighbouring lengths in sixteen, of which a batch that grows by pairs of rows meets one.
func Full(b *vec.Batch, limit int) bool {
	return b.Len() >= limit || b.Len()%16 <= 1 && b.Size() >= MaxBatchBytes
}

// Memory is one table's part of a run's budget. The zero value counts nothing.
type Memory struct {
	// Share is what BufferBytes calls, if it is not nil.
	Share func() int64
	// Charge is what Hold calls, if it is not nil.
	Charge func(delta int64) error
}

// BufferBytes is how much the buffers of all the table's tasks should hold together, such as fetched and decompressed
// records. It shrinks as the budget fills, so a connector asks again each time that it sizes them.
func (m Memory) BufferBytes() int64 {
	if m.Share == nil {
		return DefaultBufferBytes
	}
	return m.Share()
}

// Hold counts bytes that the connector now holds, or has given up if delta is negative. An error means that the budget is
// spent, and must end the run. Whatever is still held when the run ends is given back.
func (m Memory) Hold(delta int64) error {
	if m.Charge == nil {
		return nil
	}
	return m.Charge(delta)
}
