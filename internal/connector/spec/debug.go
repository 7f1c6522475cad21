package spec

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"sluice/internal/sql/plan"
)

// DebugInput is what a debug run reads of a table when the user has chosen nothing. Its zero value is not a choice.
type DebugInput uint8

const (
	// DebugNotRead is for a connector that is only a sink.
	DebugNotRead DebugInput = iota + 1
	// DebugLive reads the table as a job would. It suits data that is made up, or is cheap and harmless to read.
	DebugLive
	// DebugFirstRows scans a limited number of rows. Lookups see the whole table.
	DebugFirstRows
	// DebugLatestRows reads the table's twin if that exists, and else a limited number of the latest records.
	DebugLatestRows
)

// DebugInputOf gives a connector's default debug input. One with no declaration runs only on Flink, which reads it live.
func DebugInputOf(connector string) DebugInput {
	if c := Named(connector); c != nil {
		return c.DebugInput
	}
	return DebugLive
}

// Sampled reports whether a part of a connector's tables can be read.
func Sampled(connector string) bool {
	c := Named(connector)
	return c != nil && c.Sampled
}

// ReadOnly gives a source's options for reading it on Flink without disturbing any other reader.
func ReadOnly(options Options) Options {
	options = maps.Clone(options)
	if change := declarationOf(options).ReadOnly; change != nil {
		change(options)
	}
	return options
}

// TwinSuffix makes the name of a table's twin: a copy for test data, which debug runs may read instead.
const TwinSuffix = "_debug"

// TwinRequest says where twins lie, and how one is to be read.
type TwinRequest struct {
	// Servers has the server's debug settings by their keys, such as "kafka". Without one, a twin lies beside its table.
	Servers map[string]string
	// Bounded stops reading at the twin's present end.
	Bounded bool
}

// TwinTable is what differs between a table and its twin, which is read from its start.
type TwinTable struct {
	Options Options
	Bounded bool
}

// TwinOf gives a table's twin, whether or not that exists yet.
func TwinOf(table *plan.Table, request TwinRequest) (*plan.Table, error) {
	var found *TwinTable
	if c := Named(table.Connector); c != nil && c.Twin != nil {
		found = c.Twin(maps.Clone(table.Options), request)
	}
	if found == nil {
		return nil, fmt.Errorf("only %s, can have a twin", strings.Join(tablesWithTwins(), ", or "))
	}

	twin := *table
	twin.Options = found.Options
	twin.Bounded = found.Bounded
	return &twin, nil
}

func tablesWithTwins() (kinds []string) {
	for _, c := range connectors {
		if c.TwinDoc != "" && !slices.Contains(kinds, c.TwinDoc) {
			kinds = append(kinds, c.TwinDoc)
		}
	}
	return kinds
}
