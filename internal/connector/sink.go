package connector

import (
	"context"

	"sluice/internal/vec"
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
	// Flush is called about every PollInterval, to send what has waited long enough, and with final
	// set at the end of the input, to make everything durable.
	Flush(ctx context.Context, final bool) error
}

// Committer is a Sink whose rows are hidden until the run has ended well.
type Committer interface {
	// Commit publishes what the writers made durable.
	Commit() error
	// Abort discards whatever is not published. It comes after the writers have stopped.
	Abort()
}
