// Package executor defines what the reconciler needs of an engine. The
// embedded engine (local) and Apache Flink (flink) both provide it.
package executor

import (
	"context"
	"errors"

	"sluice/internal/diag"
)

// Executor starts, watches and ends runs. Every method may be repeated, by
// this server or another, without doing its work twice.
//
// Any method may fail with ErrUnreachable, and those that take an id with
// ErrNotFound. Text from an engine can quote the script, so callers pass
// failures, graphs and logs through Mask before they store or show them.
type Executor interface {
	// Submit starts the run under its ID, and returns nil as well when the
	// engine already knows that ID. A *Refusal means that the run did not
	// start and never will; after any other error it may have started.
	Submit(ctx context.Context, run *Run) error
	// Status reports on a run, also after it has ended.
	Status(ctx context.Context, id string) (Status, error)
	// Cancel asks a run to end, and returns nil if it has ended already.
	Cancel(ctx context.Context, id string) error
	// Savepoint asks for a savepoint under a trigger id chosen beforehand.
	Savepoint(ctx context.Context, id string, request SavepointRequest) error
	// SavepointStatus fails with ErrNotFound when the engine does not know the
	// trigger id: it was never asked for, or has been forgotten.
	SavepointStatus(ctx context.Context, id, triggerID string) (SavepointStatus, error)
	// Inspect gathers what a person wants to see of a run.
	Inspect(ctx context.Context, id string) (Details, error)
	// Logs returns at most the last limit lines that concern a run.
	Logs(ctx context.Context, id string, limit int) ([]string, error)
	// Release frees what an ended run still holds, such as a cluster of its
	// own. Call it once the outcome is stored; checkpoints stay.
	Release(ctx context.Context, id string) error
}

var (
	// ErrNotFound means that the engine answered, and does not know the id.
	ErrNotFound = errors.New("not known to the engine")
	// ErrUnreachable means that the engine gave no answer. It says nothing
	// about the run, which may be running well.
	ErrUnreachable = errors.New("the engine does not answer")
)

// Refusal is an engine's final no to a submission or a request.
type Refusal struct {
	// Message is the root cause, without secrets.
	Message string `json:"message"`
	// Span is the place in the script as sent, where one is known.
	Span *diag.Span `json:"span,omitempty"`
	// Restore is set when the state to restore is the cause.
	Restore bool `json:"restore,omitempty"`
}

func (r *Refusal) Error() string { return r.Message }

// SavepointRequest asks for a savepoint.
type SavepointRequest struct {
	// TriggerID comes from NewID.
	TriggerID string
	// Dir is the folder to put the savepoint under; empty means the engine's.
	Dir string
	// Stop ends the run at the savepoint. The run then reports Finished.
	Stop bool
}

// SavepointStatus is the progress of a SavepointRequest. Once it is Done,
// exactly one of Path and Failure is set.
type SavepointStatus struct {
	Done    bool
	Path    string
	Failure string
}
