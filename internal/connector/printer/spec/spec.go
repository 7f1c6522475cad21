// Package printerspec declares the connector print.
package printerspec

import (
	"sluice/internal/connector/spec"
	"sluice/internal/sql/types"
)

// The options.
var (
	Identifier = spec.Text("print-identifier", "Text put before each row.")
	ToStderr   = spec.Boolean("standard-error", "Print to standard error.", spec.Default("false"))
)

// Connector is the declaration.
var Connector = &spec.Connector{
	Name:       "print",
	Doc:        "Prints each change, as in +I[7, pear].",
	Aliases:    []string{"console", "stdout"},
	Roles:      spec.Sink,
	Options:    spec.Declare(Identifier, ToStderr, spec.SinkParallelism),
	Rules:      rules,
	DebugInput: spec.DebugNotRead,
	Shipped:    true,
}

func rules(c *spec.Check) {
	c.Match.Changelog = types.AllChanges
	c.Match.Partitioning = true
	c.AtLeast(spec.SinkParallelism, 1)
}
