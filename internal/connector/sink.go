package connector

import (
	"context"

	"sluice/internal/vec"
)

// Sink is a table that can be written. One value serves a whole run.
//
// Writing has two phases. At a checkpoint's barrier, and at the end of the
// input, each Writer prepares what it has. Once that checkpoint is stored (or at
// the end, in a run without checkpoints) a Committer makes it visible. A sink
// that is idempotent, or promises only at-least-once, just flushes in Prepare.
type Sink interface {
	// Open is called once for each task, concurrently. In a restored run the
	// checkpoint's pending commits have been made by then, so whatever else an
	// earlier run left unfinished may be thrown away.
	Open(ctx context.Context, task Task) (Writer, error)
}

// Writer writes one task's rows. It is called from one goroutine.
type Writer interface {
	// Write borrows b until it returns.
	Write(ctx context.Context, b *vec.Batch) error
	// Prepare makes the rows written so far durable, and returns what Commit
	// needs to publish them, or nil. Checkpoints store the result. Writing goes
	// on before it is committed, and a checkpoint that fails leaves it for the next.
	Prepare(ctx context.Context, checkpoint int64) (pending []byte, err error)
	// Close discards what was not prepared, and leaves alone what was. It comes
	// after the last Commit of the run.
	Close() error
}

// Flusher is a Writer that buffers rows which need not wait for a checkpoint.
type Flusher interface {
	// Flush is called about every PollInterval, so that the writer can send the
	// rows that have waited long enough.
	Flush(ctx context.Context) error
}

// Committer is a Sink with a second phase.
type Committer interface {
	// Commit publishes what the writers prepared, oldest first, while they go on
	// writing. It must be idempotent: a restored run repeats it before any Open.
	// final is set when the input has ended, even if nothing is pending.
	Commit(ctx context.Context, pending [][]byte, final bool) error
}

// Aborter is a Committer that can undo what was prepared.
type Aborter interface {
	// Abort discards prepared work that no checkpoint holds, when a run fails or
	// is cancelled. It comes before the writers are closed.
	Abort(ctx context.Context, pending [][]byte) error
}
