// Package connector is the embedded engine's side of a connector: how tables
// are scanned and written. Package registry opens the implementations, and what
// the planner knows of connectors is in package spec.
package connector

import (
	"context"
	"io"
	"time"
)

// Env is what a run offers to its connectors. All of it is safe for concurrent
// use, and the engine leaves no other fields than Admit and OnOutage nil.
type Env struct {
	// Zone is the session's time zone.
	Zone *time.Location
	// Batch is set in batch mode.
	Batch bool
	// Checkpointed says that checkpoints are taken at intervals, so that a sink can leave publishing to them.
	Checkpointed bool
	// Files says which paths may be read and written.
	Files Files
	// Admit, which may be nil, decides what Access gives.
	Admit func(ctx context.Context, options map[string]string) (Access, error)
	// Stdout receives what the print connector writes. Each Write stays whole.
	Stdout io.Writer
	// Warn reports something that the user should know, once per distinct text.
	Warn func(message string)
	// Count adds to a named counter in this operator's metrics.
	Count func(name string, delta int64)
	// Ledger has the run's bytes, dirty records and limits.
	Ledger *Ledger
	// Memory is the table's part of the run's budget.
	Memory Memory
	// Patient says that the run waits outages out, so that a call which meets one may be repeated until it succeeds.
	Patient bool
	// Proven says that an earlier attempt of the run has opened all its tables, so that their options are right.
	Proven bool
	// OnOutage is what ReportOutage calls.
	OnOutage func(waiter any, outage *Outage)
}
