// Package registry has the former names of what is now in package connector.
package registry

import (
	"sluice/internal/connector"
	_ "sluice/internal/connector/all"
)

// The former names.
var (
	Finder = connector.NewLookup
	Check  = connector.Check
	Source = connector.NewSource
	Sink   = connector.NewSink
)
