// Package givenspec declares the connector of a debug run's own rows.
package givenspec

import "sluice/internal/connector/spec"

// Name is the connector's. A script cannot use it.
const Name = "sluice-rows"

// The keys of its options, which the planner sets.
const (
	// Rows has the rows, a JSON object a line.
	Rows = "rows"
	// Changes has the kinds of change that the table may produce.
	Changes = "changes"
	// MetadataPrefix comes before a metadata key. The value is the member of a row that holds that metadata.
	MetadataPrefix = "metadata."
)

// Connector is the declaration.
var Connector = &spec.Connector{
	Name:       Name,
	Doc:        "Rows that are given with a request, in a table's place.",
	Internal:   true,
	Roles:      spec.Reading,
	DebugInput: spec.DebugLive,
	Shipped:    true, // Sluice's runner has it.
}
