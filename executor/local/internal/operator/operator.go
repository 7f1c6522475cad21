// Package operator holds the embedded engine's operators, and their contract with
// its runtime. The runtime owns goroutines, edges, budgets and
// metrics; an operator only turns rows and time into rows.
package operator

import (
	"context"
	"math"
	"time"

	"sluice/internal/data/vec"
	"sluice/internal/sql/plan"
	"sluice/internal/state"
)

// The least and the greatest watermark.
const (
	// BeforeTime holds until the first watermark arrives.
	BeforeTime int64 = math.MinInt64
	// EndOfTime arrives once, after the last row of all inputs, in batch mode too.
	EndOfTime int64 = math.MaxInt64
)

// Operator is one parallel instance of a plan node. It is called from one
// goroutine, and emits through its Context's Out. What it emits must not depend
// on how its input is cut into batches.
//
// Whatever else an operator needs, it asks for by implementing the interfaces
// below, and io.Closer if it holds a resource.
type Operator interface {
	// Process borrows b, which is not empty, until it returns. Other operators
	// may read the same batch, so it must not be changed.
	Process(input int, b *vec.Batch) error
}

// EventTimed is an operator that acts on watermarks.
type EventTimed interface {
	// Advance emits what is due at watermark, which is the least of the inputs'
	// and always rises. The runtime passes the watermark on afterwards.
	Advance(watermark int64) error
}

// Delayed is an operator whose output lags behind its input in event time.
type Delayed interface {
	// WatermarkDelay is subtracted from the watermarks that are passed on.
	WatermarkDelay() int64
}

// Clocked is an operator that acts on processing time.
type Clocked interface {
	// Tick emits what is due at now. It is called before every Process, and about
	// every connector.PollInterval if it reads processing time. As in Flink, the end of the input fires nothing.
	Tick(now int64) error
}

// Stateful is an operator that remembers.
type Stateful interface {
	// Size returns the bytes that the state holds on to. It is called after every
	// batch, so it must be quick.
	Size() int64
	// Save writes the state and timers for a checkpoint, and Load reads them, before any other call. A table writes only the
	// keys that were looked up since the last time, so whoever changes a key's state without that must Touch its slot.
	Save(w *state.Writer)
	Load(r *state.Reader)
}

// Context is what the runtime gives an operator.
type Context struct {
	// Context ends when the run does.
	context.Context
	Node     *plan.Node
	Settings plan.Settings
	// Zone is the session's time zone.
	Zone *time.Location
	// QueryStart is when a batch job began, and 0 for a streaming one.
	QueryStart int64
	Out        *Output

	// Watermark is the input's current one; within Advance, the new one.
	Watermark int64
	// Now is processing time in epoch milliseconds. It stands still during a call.
	Now int64

	// LateRows is for the operator to count the rows that it drops as late.
	LateRows int64
	// UnappliedChanges is for it to count the retractions of rows that it does not have.
	UnappliedChanges int64
}

// TTL returns how long idle state of an input is kept in milliseconds, or 0 for ever.
func (c *Context) TTL(input int) int64 {
	if input >= len(c.Node.StateTTL) {
		return 0
	}
	return max(c.Node.StateTTL[input], 0)
}
