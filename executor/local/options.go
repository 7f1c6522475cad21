// Package local is the embedded engine: it runs a plan.Dataflow in this process.
//
// Start runs one dataflow, for a debug session or an attached run. Executor
// runs detached jobs for the reconciler. docs/engine.md describes the design.
package local

import (
	"context"
	"time"

	"sluice/executor"
	"sluice/executor/local/internal/checkpoint"
	"sluice/internal/connector"
	"sluice/internal/plan"
	"sluice/internal/vec"
)

// DefaultBatchSize is the number of rows that operators take at a time.
const DefaultBatchSize = 1024

// Options say how to run a dataflow. The zero value runs it once, to its end,
// with no limit on memory and no checkpoints.
type Options struct {
	// Parallelism applies when the script sets none. The default is 1.
	Parallelism int
	// BatchSize changes speed, never results.
	BatchSize int
	// Memory bounds the run's state, and Pool that of all runs that share it.
	// Zero and nil are no bound.
	Memory int64
	Pool   *Pool

	// Env is what connectors get. The caller sets JobID, Debug, Files, Stdout, Warn
	// and whatever limits the network; the engine fills in the rest. With Debug
	// set, no sink is opened: the rows of every sink go to Output.
	Env connector.Env
	// Source, Lookup and Sink may stand in for a table's connector. Returning nil
	// leaves the table to its connector.
	Source func(scan *plan.Scan, env connector.Env) (connector.Source, error)
	Lookup func(scan *plan.Scan, keys []int, env connector.Env) (connector.Lookup, error)
	Sink   func(sink *plan.Sink, env connector.Env) (connector.Sink, error)
	// Output receives the rows that go to the client, under their Sink's Output
	// name. Calls do not overlap. It borrows b; while it blocks the run waits, and
	// an error from it ends the run with that error. It must return when ctx ends.
	Output func(ctx context.Context, output string, b *vec.Batch) error

	// Clock is processing time. The default is time.Now.
	Clock func() time.Time

	Checkpoints Checkpoints
	// Restart says what follows a failure. With no strategy, a run that takes
	// periodic checkpoints restarts a few times, and others fail.
	Restart executor.Restart
}

// Checkpoints say where a run keeps its state.
type Checkpoints struct {
	// Dir is the run's own folder. If it holds a checkpoint, the run resumes from
	// the newest, and whatever was still writing there can commit nothing more.
	Dir string
	// Interval is the time between checkpoints. With 0, Dir gets only the one at
	// the end of the input.
	Interval time.Duration
	// Retain is how many checkpoints are kept. The default is 3.
	Retain int
	// Restore is the state to start from when Dir holds none.
	Restore *executor.Restore

	// EveryRow is for tests: after each input row the run takes a checkpoint, in
	// memory if there is no Dir, throws its operators away and restores them.
	EveryRow bool

	// fs stands in for the disk in tests.
	fs checkpoint.FS
}

// Run runs a dataflow to its end.
func Run(ctx context.Context, d *plan.Dataflow, opts Options) error {
	return Start(ctx, d, opts).Wait()
}
