package connector

import (
	"context"

	"sluice/internal/data/vec"
)

// Sink is a table that can be written. One value serves a whole run.
type Sink interface {
	// Open is called once for each task, concurrently.
	Open(ctx context.Context, task Task) (Writer, error)
}

// Writer writes one task's rows. It is called from one goroutine, and closed if it is an io.Closer.
type Writer interface {
	// Write borrows b until it returns.
	Write(ctx context.Context, b *vec.Batch) error
	// Flush is called between batches and at least once a second, to send what has waited long enough, and with final
	// set at each checkpoint and at the end of the input, to make everything durable.
	Flush(ctx context.Context, final bool) error
}

// WatermarkFollower is a Writer that is told of its input's watermark, in epoch milliseconds.
type WatermarkFollower interface {
	Advance(watermark int64)
}

// Committer is a Sink whose rows are hidden until a checkpoint has them, or the run has ended well. While any of
// these methods runs, the writers are at rest after a final Flush.
type Committer interface {
	// Recover comes before Open, with what Prepare gave for the checkpoint that is restored. It publishes that,
	// unless committed says that it has been, and discards what was written afterwards. It may be repeated.
	Recover(ctx context.Context, prepared []byte, committed bool) error
	// Prepare describes all that is not published. It is stored, so later versions must read it. If the
	// checkpoint fails, no Commit follows, and the writers go on. With last, the input has ended.
	Prepare(last bool) ([]byte, error)
	// Commit publishes what was prepared.
	Commit(ctx context.Context) error
	// Close ends the run. With discard it removes what no checkpoint has.
	Close(discard bool)
}

// Final is a failure after which the job is not restarted, since that would not mend it, or would hide it.
type Final struct{ Cause error }

func (f Final) Error() string { return f.Cause.Error() }
func (f Final) Unwrap() error { return f.Cause }
