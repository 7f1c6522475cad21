// Package blackhole is the sink that discards every row.
package blackhole

import (
	"context"

	"sluice/internal/connector"
	blackholespec "sluice/internal/connector/blackhole/spec"
	"sluice/internal/connector/spec"
	"sluice/internal/data/vec"
	"sluice/internal/sql/plan"
)

// Connector is the registration.
var Connector = connector.Connector{Spec: blackholespec.Connector, NewSink: NewSink}

type sink struct{}

// NewSink returns the sink.
func NewSink(op *plan.Sink, env connector.Env) (connector.Sink, error) {
	if spec.LimitsErrors(op.Table.Options) {
		return newDirtySink(op.Table, env.Ledger)
	}
	return sink{}, nil
}

func (s sink) Open(context.Context, connector.Task) (connector.Writer, error) { return s, nil }
func (sink) Write(context.Context, *vec.Batch) error                          { return nil }
func (sink) Flush(context.Context, bool) error                                { return nil }
