// Package registry joins the connectors' implementations to their names. The
// engine opens every table through it.
package registry

import (
	"context"
	"fmt"

	"sluice/internal/connector"
	"sluice/internal/connector/blackhole"
	"sluice/internal/plan"
)

// implementation holds a connector's constructors, each nil for a role that it lacks.
type implementation struct {
	source func(*plan.Scan, connector.Env) (connector.Source, error)
	lookup func(context.Context, *plan.Scan, []int, connector.Env) (connector.Lookup, error)
	sink   func(*plan.Sink, connector.Env) (connector.Sink, error)
	test   func(context.Context, *plan.Table, connector.Env) error
}

var implementations = map[string]implementation{
	"blackhole": {sink: blackhole.NewSink},
}

// Source prepares a scan. It reaches nothing outside before Open.
func Source(scan *plan.Scan, env connector.Env) (connector.Source, error) {
	if open := implementations[scan.Table.Connector].source; open != nil {
		return open(scan, env)
	}
	return nil, lacks(scan.Table, "read")
}

// Lookup opens one task's lookup. keys index the table's physical columns, and
// the rows found have the scan's columns.
func Lookup(ctx context.Context, scan *plan.Scan, keys []int, env connector.Env) (connector.Lookup, error) {
	if open := implementations[scan.Table.Connector].lookup; open != nil {
		return open(ctx, scan, keys, env)
	}
	return nil, lacks(scan.Table, "look up")
}

// Sink prepares a write. It reaches nothing outside before Open or Commit.
func Sink(sink *plan.Sink, env connector.Env) (connector.Sink, error) {
	if open := implementations[sink.Table.Connector].sink; open != nil {
		return open(sink, env)
	}
	return nil, lacks(sink.Table, "write")
}

// Test checks, without changing anything, that what the table names can be
// reached and fits its columns. It uses only env's Files, Dial and Zone.
func Test(ctx context.Context, table *plan.Table, env connector.Env) error {
	impl, known := implementations[table.Connector]
	switch {
	case !known:
		return lacks(table, "test")
	case impl.test == nil:
		return nil
	}
	return impl.test(ctx, table, env)
}

func lacks(table *plan.Table, verb string) error {
	return fmt.Errorf("the embedded engine cannot %s table %s with connector '%s'", verb, table.Path(), table.Connector)
}
