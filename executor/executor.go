// Package executor defines what the reconciler needs of an engine.
package executor

import (
	"context"
	"errors"

	"sluice/internal/diag"
	"sluice/internal/plan"
)

// Executor starts, watches and ends runs. Every method may be repeated without doing its work twice.
type Executor interface {
	// Submit starts the run under its ID, and returns nil as well when the engine already knows that ID.
	Submit(ctx context.Context, run *Run) error
	// Status reports on a run, also after it has ended. It fails with ErrNotFound for an unknown id.
	Status(ctx context.Context, id string) (Status, error)
	// Release cancels a run if it has not ended, waits for that, and returns its last status. The engine
	// then forgets it.
	Release(ctx context.Context, id string) (Status, error)
}

// ErrNotFound means that the engine does not know the id.
var ErrNotFound = errors.New("not known to the engine")

// Run is one job for an engine.
type Run struct {
	ID string
	// Dataflows run one after another.
	Dataflows []*plan.Dataflow
	// Parallelism applies where the script sets none.
	Parallelism int
}

// State is what an engine says of a run.
type State string

// The states.
const (
	Running   State = "running"
	Finished  State = "finished"
	Failed    State = "failed"
	Cancelled State = "cancelled"
)

// Status is a run's condition. Its texts can quote the script, so callers mask secrets in them.
type Status struct {
	State State
	// Failure is the cause of the state Failed, and Span its place in the script, if that is known.
	Failure  string
	Span     diag.Span
	Rows     RowCounts
	Warnings []string
	// Printed is the end of what the print connector wrote.
	Printed []string
}

// RowCounts sums the rows of all sources and of all sinks.
type RowCounts struct{ Read, Written int64 }

// Vertex is an operator with its metrics.
type Vertex struct {
	ID          string   `json:"id"`
	Name        string   `json:"name"`
	Parallelism int      `json:"parallelism"`
	Inputs      []string `json:"inputs,omitempty"`
	RowsIn      int64    `json:"rowsIn"`
	RowsOut     int64    `json:"rowsOut"`
	// Metrics holds further figures by name, such as "lateRows".
	Metrics map[string]float64 `json:"metrics,omitempty"`
}
