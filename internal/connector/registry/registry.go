// Package registry joins the connectors' implementations to their names. The
// engine opens every table through it.
package registry

import (
	"fmt"

	"sluice/internal/connector"
	"sluice/internal/connector/blackhole"
	"sluice/internal/connector/datagen"
	"sluice/internal/connector/filesystem"
	"sluice/internal/connector/printer"
	"sluice/internal/plan"
)

var (
	sources = map[string]func(*plan.Scan, connector.Env) (connector.Source, error){"filesystem": filesystem.NewSource, "datagen": datagen.NewSource}
	sinks   = map[string]func(*plan.Sink, connector.Env) (connector.Sink, error){"filesystem": filesystem.NewSink, "print": printer.NewSink, "blackhole": blackhole.NewSink}
)

// Source prepares a scan. It reads nothing before Open.
func Source(scan *plan.Scan, env connector.Env) (connector.Source, error) {
	if open := sources[scan.Table.Connector]; open != nil {
		return open(scan, env)
	}
	return nil, lacks(scan.Table, "read")
}

// Sink prepares a write. It changes nothing before Open or Commit.
func Sink(sink *plan.Sink, env connector.Env) (connector.Sink, error) {
	if open := sinks[sink.Table.Connector]; open != nil {
		return open(sink, env)
	}
	return nil, lacks(sink.Table, "write")
}

func lacks(table *plan.Table, verb string) error {
	return fmt.Errorf("the embedded engine cannot %s table %s with connector '%s'", verb, table.Path(), table.Connector)
}
