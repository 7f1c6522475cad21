// Package blackholespec declares the connector blackhole.
package blackholespec

import (
	"sluice/internal/connector/spec"
	"sluice/internal/sql/types"
)

// Connector is the declaration.
var Connector = &spec.Connector{
	Name:         "blackhole",
	Doc:          "Discards every row. With an error limit each is a dirty record, and has two strings: its text and its error.",
	Roles:        spec.Sink,
	Options:      spec.Declare(spec.MaxErrors, spec.MaxErrorPercent),
	Rules:        rules,
	DebugInput:   spec.DebugNotRead,
	DiscardsRows: true,
	Shipped:      true,
}

func rules(c *spec.Check) {
	c.Match.Changelog = types.Upserts
	c.Match.Partitioning = true
	c.Match.Bucketing = true
}
