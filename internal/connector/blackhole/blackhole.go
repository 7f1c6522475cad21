// Package blackhole is the sink that discards every row.
package blackhole

import (
	"context"

	"sluice/internal/connector"
	"sluice/internal/plan"
	"sluice/internal/vec"
)

type sink struct{}

// NewSink returns the sink.
func NewSink(*plan.Sink, connector.Env) (connector.Sink, error) { return sink{}, nil }

func (s sink) Open(context.Context, connector.Task) (connector.Writer, error) { return s, nil }
func (sink) Write(context.Context, *vec.Batch) error                          { return nil }
func (sink) Flush(context.Context, bool) error                                { return nil }
