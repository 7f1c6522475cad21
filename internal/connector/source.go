package connector

import (
	"context"
	"time"

	"sluice/internal/vec"
)

// PollInterval is the longest that a Reader waits for rows. Between reads the
// engine takes checkpoints, fires timers and notices idle splits.
const PollInterval = 50 * time.Millisecond

// Task says which of a table's parallel readers or writers is meant.
type Task struct {
	Index, Count int
	// Restored is the checkpoint that the run resumes from, or 0 on a first start.
	Restored int64
}

// Position is how far one split (a file or part of one, a partition, a range of
// keys) has been read. Checkpoints store it, so State's format must stay readable.
type Position struct {
	Split string
	State []byte
}

// Source is a table that can be scanned. One value serves a whole run.
type Source interface {
	// Open is called once for each task, concurrently. Every task is given the
	// restored positions of all splits, because the number of tasks may have
	// changed; the source must give each split to exactly one task.
	Open(ctx context.Context, task Task, restored []Position) (Reader, error)
}

// Reader reads one task's splits. It is called from one goroutine.
type Reader interface {
	// Read appends at most limit rows of one split to the empty batch b, and
	// names that split. It returns what it has, even nothing, rather than wait
	// longer than PollInterval. At the end it returns io.EOF. Rows appended in
	// the same call as any error are still processed.
	Read(ctx context.Context, b *vec.Batch, limit int) (split string, err error)
	// Positions tells where to resume after the rows returned so far, for all of
	// the task's splits, the finished ones too. It is also called after io.EOF.
	Positions() []Position
	Close() error
}

// SplitWatermarks is a Reader whose splits are read side by side, like Kafka's
// partitions. The engine then keeps a watermark for each, and emits the least
// among those that are not idle.
type SplitWatermarks interface {
	// ActiveSplits lists the splits that may still give rows, and is called
	// after every Read. A task with none holds back no watermark.
	ActiveSplits() []string
}

// Acknowledger is a Source that tells the outside what has been consumed.
type Acknowledger interface {
	// Acknowledge receives the positions of a completed checkpoint, while the
	// readers run. An error is only a warning. A debug run never calls it.
	Acknowledge(ctx context.Context, positions []Position) error
}

// Lookup finds a table's rows by key. Each task has its own.
type Lookup interface {
	// Find appends to out the rows that match each of the n keys, key by key,
	// and to owners the index of the key that each of them matched. A key with
	// a NULL in it matches nothing.
	Find(ctx context.Context, keys []*vec.Vector, n int, out *vec.Batch, owners []int32) ([]int32, error)
	Close() error
}
