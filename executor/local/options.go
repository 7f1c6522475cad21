// Package local is the embedded engine: it runs a plan.Dataflow in this process.
//
// Start runs one dataflow, for a debug session or an attached run. Executor
// runs detached jobs for the reconciler.
package local

import (
	"context"
	"time"

	"sluice/executor"
	"sluice/internal/connector"
	"sluice/internal/data/vec"
	"sluice/internal/state/checkpoint"
)

// DefaultBatchSize is the number of rows that operators take at a time.
const DefaultBatchSize = 1024

// Options say how to run a dataflow. The zero value has no limit on memory.
type Options struct {
	// Parallelism applies when the script sets none, and Rescale even when it does. The default is 1.
	Parallelism, Rescale int
	// BatchSize changes speed, never results.
	BatchSize int
	// Memory bounds the run's state, and Pool the state and the buffers of all runs that share it.
	// Zero and nil are no bound.
	Memory int64
	Pool   *Pool
	// Env is what connectors get. The caller sets Files, Stdout and Warn.
	Env connector.Env
	// Attended says that someone is waiting for the run's outcome.
	Attended bool
	// Debug opens no sink: the rows of every sink go to Output.
	Debug bool
	// Output receives the rows that go to the client, under their Sink's Output
	// name. Calls do not overlap. It borrows b; while it blocks the run waits, and
	// an error from it ends the run with that error. It must return when ctx ends.
	Output func(ctx context.Context, output string, b *vec.Batch) error
	// Clock is processing time. The default is time.Now.
	Clock func() time.Time
	// Checkpoints is nil for a run that takes none, and restores none.
	Checkpoints *Checkpoints
}

// Checkpoints say where a run's state comes from and goes. The dataflow's settings say how often.
type Checkpoints struct {
	Folder *checkpoint.Folder
	// Step is the dataflow's place in its script.
	Step int
	// From is nil for a start with empty state.
	From *checkpoint.Snapshot
	// SkipUnclaimed drops state that fits no operator, and SourcesOnly all but the sources' positions.
	SkipUnclaimed, SourcesOnly bool
	// Report, if set, is told of each checkpoint as it begins and as it ends.
	Report func(executor.Checkpoint)
	// LayersFrom is the size of an instance's state from which its checkpoints hold only the changes. 0 is defaultLayersFrom.
	LayersFrom int64
	// StopAfterRows, if set, stops the run with a checkpoint as soon as a reader has given so many rows.
	StopAfterRows int64
}
