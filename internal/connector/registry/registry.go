// Package registry joins the connectors' implementations to their names. The
// engine opens every table through it.
package registry

import (
	"context"
	"fmt"

	"sluice/internal/connector"
	"sluice/internal/connector/blackhole"
	"sluice/internal/connector/datagen"
	"sluice/internal/connector/filesystem"
	"sluice/internal/connector/given"
	"sluice/internal/connector/jdbc"
	"sluice/internal/connector/kafka"
	"sluice/internal/connector/printer"
	"sluice/internal/connector/spec"
	"sluice/internal/sql/plan"
)

// implementation is what the engine has of a connector. What it lacks is nil.
type implementation struct {
	source func(*plan.Scan, connector.Env) (connector.Source, error)
	sink   func(*plan.Sink, connector.Env) (connector.Sink, error)
	finder func(context.Context, *plan.Scan, []int, connector.Env) (connector.Finder, error)
	check  func(context.Context, *plan.Table, connector.Env) error
}

var (
	topics     = implementation{source: kafka.NewSource, sink: kafka.NewSink, check: kafka.Check}
	connectors = map[string]implementation{
		"filesystem": {source: filesystem.NewSource, sink: filesystem.NewSink, check: filesystem.Check},
		"datagen":    {source: datagen.NewSource},
		"print":      {sink: printer.NewSink},
		"blackhole":  {sink: blackhole.NewSink},
		"kafka":      topics, spec.UpsertKafka: topics, spec.LegacyUpsertKafka: topics,
		"jdbc":     {jdbc.NewSource, jdbc.NewSink, jdbc.NewFinder, jdbc.Check},
		spec.Given: {source: given.NewSource, finder: given.NewFinder},
	}
)

// Finder opens a table for lookups by some of a scan's columns.
func Finder(ctx context.Context, scan *plan.Scan, keys []int, env connector.Env) (connector.Finder, error) {
	if open := connectors[scan.Table.Connector].finder; open != nil {
		return open(ctx, scan, keys, env)
	}
	return nil, lacks(scan.Table, "look up")
}

// Check says why a table cannot be reached, if it cannot. It changes nothing.
func Check(ctx context.Context, table *plan.Table, env connector.Env) error {
	c, known := connectors[table.Connector]
	if !known {
		return lacks(table, "reach")
	} else if c.check == nil {
		return nil
	}
	return c.check(ctx, table, env)
}

// Source prepares a scan. It reads nothing before Open.
func Source(scan *plan.Scan, env connector.Env) (connector.Source, error) {
	if open := connectors[scan.Table.Connector].source; open != nil {
		return open(scan, env)
	}
	return nil, lacks(scan.Table, "read")
}

// Sink prepares a write. It changes nothing before Open or Commit.
func Sink(sink *plan.Sink, env connector.Env) (connector.Sink, error) {
	if open := connectors[sink.Table.Connector].sink; open != nil {
		return open(sink, env)
	}
	return nil, lacks(sink.Table, "write")
}

func lacks(table *plan.Table, verb string) error {
	return fmt.Errorf("the embedded engine cannot %s table %s with connector '%s'", verb, table.Path(), table.Connector)
}
