package connector

import (
	"context"

	"sluice/internal/data/vec"
	"sluice/internal/sql/expr"
)

// Task says which of a table's parallel readers or writers is meant.
type Task struct{ Index, Count int }

// Source is a table that can be scanned. One value serves a whole run.
type Source interface {
	// Open is called once for each task, concurrently. Each row must go to exactly one task.
	Open(ctx context.Context, task Task) (Reader, error)
}

// Pruner is a Source that can pass over rows which nobody wants.
type Pruner interface {
	// Prune is called before Open, with the condition on the scan's columns of each step that takes its rows.
	// The steps still apply them.
	Prune(filters []*expr.Expr)
}

// Reader reads one task's share of a table. It is called from one goroutine.
type Reader interface {
	// Read appends rows to the empty batch b until it is Full. It returns what it has, even nothing,
	// rather than wait longer than Pause or Poll allow. At the end it returns io.EOF. Rows appended in the
	// same call as any error are still processed.
	Read(ctx context.Context, b *vec.Batch, limit int) error
	Close() error
}

// Partitioned is a Reader whose rows come from partitions that each have their own event time. A Read gives
// rows of only one.
type Partitioned interface {
	// Partitions gives the number of the one that was read last, and says of each whether it has more to come.
	Partitions() (last int, open []bool)
	PartitionName(number int) string
}

// Lag names the counter of the records that a source has yet to read.
const Lag = "lag"

// Lookup fetches a table's rows by key. It is called from one goroutine.
type Lookup interface {
	// Find gives the rows that have the key in a row of these columns, as vec.EncodeRow writes them.
	Find(ctx context.Context, key []*vec.Vector, row int) ([][]byte, error)
	Close() error
}
