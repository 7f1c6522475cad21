package local

import (
	"context"

	"sluice/internal/data/vec"
)

// readMetered reads from the task's source as far as a rate of bytes a second allows, and counts the bytes.
func (t *task) readMetered(ctx context.Context, rows *vec.Batch, want int, rate int64) error {
	ledger := t.head.env.Ledger
	want = ledger.Allowance(ctx, want, rate)
	if want == 0 {
		return nil
	}
	err := t.reader.Read(ctx, rows, want)
	ledger.Read(rows.Len(), rows.Size(), rate)
	return err
}
