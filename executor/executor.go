// Package executor defines what the reconciler needs of an engine.
package executor

import (
	"context"
	"errors"

	"sluice/internal/sql/diag"
	"sluice/internal/sql/plan"
)

// Executor starts, watches and ends runs. Every method may be repeated without doing its work twice. An
// error other than ErrNotFound or a *Refusal means that the engine did not answer, and may have acted.
type Executor interface {
	// Epoch changes whenever the engine may have forgotten its runs.
	Epoch(ctx context.Context) (string, error)
	// Submit starts the run under its ID, and returns nil as well when the engine already knows that ID.
	Submit(ctx context.Context, run *Run) error
	// Status reports on a run, also after it has ended.
	Status(ctx context.Context, run *Run) (Status, error)
	// Measure gives a run's figures, which costs more than its status.
	Measure(ctx context.Context, run *Run) (Figures, error)
	// Savepoint asks for one, and gives its path once it is complete.
	Savepoint(ctx context.Context, run *Run, request SavepointRequest) (string, error)
	// Cancel asks a run to end, and does not wait.
	Cancel(ctx context.Context, run *Run) error
	// Release frees whatever the engine still holds for a run that has ended.
	Release(ctx context.Context, run *Run) error
}

// ErrNotFound means that the engine does not know the run.
var ErrNotFound = errors.New("not known to the engine")

// Refusal is an engine's final no. Like every text of an engine, it can quote secrets.
type Refusal struct {
	Message string
	// Span is its place in the script, if that is known.
	Span diag.Span
}

func (r *Refusal) Error() string { return r.Message }

// Run is one step of a job, for an engine.
type Run struct {
	// ID has 32 hexadecimal digits.
	ID, Name string
	// The embedded engine runs Dataflows[Step], and Flink that step of Script.
	Step      int
	Dataflows []*plan.Dataflow
	Script    *plan.Script
	// Parallelism applies where the script sets none, and Rescale even where it does.
	Parallelism, Rescale int
	// Restore is nil for a start with empty state.
	Restore *Restore
	// Folders are for the embedded engine.
	Folders Folders
}

// Folders are where a run's state lies. Without them it takes neither checkpoints nor savepoints.
type Folders struct {
	Checkpoints, Savepoints string
	// Within, if set, holds all that the run may restore.
	Within string
}

// Restore says which state a run starts with.
type Restore struct {
	Path string `json:"path"`
	// Step is the one whose state it is.
	Step int `json:"step,omitempty"`
	// Folders may hold something newer, which was written unseen. The first that does is used instead.
	Folders []string `json:"folders,omitempty"`
	// SkipUnclaimed drops the state of operators that the run does not have.
	SkipUnclaimed bool `json:"skipUnclaimed,omitempty"`
	// Keep, if set, drops all state but that of these operators, and gives their new ids.
	Keep map[string]string `json:"keep,omitempty"`
}

// SavepointRequest asks for a savepoint in Folder. A repeat with the same Trigger is the same request.
type SavepointRequest struct {
	Trigger, Folder string
	// Stop ends the run with it, and Drain first fires every window.
	Stop, Drain bool
}
