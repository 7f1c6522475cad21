// Package filesystem reads and writes tables that are files in a folder.
package filesystem

import (
	"sluice/internal/connector"
	filesystemspec "sluice/internal/connector/filesystem/spec"
)

// Connector is the registration.
var Connector = connector.Connector{
	Spec:      filesystemspec.Connector,
	NewSource: NewSource,
	NewSink:   NewSink,
	Check:     Check,
}
