// Package contract tests what every connector must do. A connector's folder has a test that calls Run with a Fixture,
// and a test of internal/connector/all fails for a connector that has none.
package contract

import (
	"testing"

	"sluice/internal/connector"
	_ "sluice/internal/connector/all"
	"sluice/internal/connector/spec"
	"sluice/internal/data/vec"
	"sluice/internal/sql/types"
)

// Fixture is what the suite must be told about a connector. Connector and NewTable are compulsory.
type Fixture struct {
	// Connector is its name, written as a string literal so that the fixture can be found.
	Connector string
	// NewTable makes an empty table in the outside system, and gives the options with which it is written and read to
	// its end. The columns are id BIGINT NOT NULL, and v of the type under test.
	NewTable func(t *testing.T, columns []types.Field) spec.Options
	// Keyed makes id the primary key.
	Keyed bool
	// KeepsChanges says that a scan of a keyed table gives every change that was written, and not the rows that they leave.
	KeepsChanges bool
	// Lacks reports the types that the system cannot hold. No connector may lack STRING.
	Lacks func(types.Type) bool

	// Seed puts rows in the table of a connector that is no sink. It may change the table's options.
	Seed func(t *testing.T, table *Table, rows *vec.Batch)
	// MakesUpValues says that the source gives the ids that were seeded, with values of its own.
	MakesUpValues bool
	// NoResume says why the source cannot go on from a position. Without it, it must.
	NoResume string

	// CountWritten says how many rows have arrived, for a connector that is no source and keeps its rows.
	CountWritten func(t *testing.T, table *Table) int

	// Outage makes the table unreachable until restore is called. It is for a system that is not on a network: the
	// suite itself refuses the connections that are made through connector.Env.
	Outage func(t *testing.T, table *Table) (restore func())
}

// Run tests a connector in each way that applies to its roles.
func Run(t *testing.T, fixture Fixture) {
	s := &suite{Fixture: fixture}
	for _, c := range connector.Registered() {
		if c.Spec.Name == fixture.Connector {
			s.registered = c
		}
	}
	if s.registered.Spec == nil {
		t.Fatalf("connector '%s' is not registered; add it to internal/connector/all", fixture.Connector)
	}

	t.Run("declaration", s.testDeclaration)
	if !s.registered.Spec.Embedded {
		return
	}
	s.checkFixture(t)
	t.Run("round trip", s.testRoundTrip)
	if s.has(spec.Scan) {
		t.Run("resume", s.testResume)
		t.Run("cancel a read", s.testCancelRead)
	}
	if s.has(spec.Lookup) {
		t.Run("lookup", s.testLookup)
	}
	if s.has(spec.Sink) {
		t.Run("cancel a write", s.testCancelWrite)
		if s.Keyed && s.has(spec.Scan) && !s.KeepsChanges {
			t.Run("upsert", s.testUpsert)
		}
		t.Run("no write in debug", s.testNoWriteInDebug)
	}
	if s.registered.Check != nil {
		t.Run("outage", s.testOutage)
	}
}

type suite struct {
	Fixture
	registered connector.Connector
}

func (s *suite) has(role spec.Role) bool { return s.registered.Spec.Roles&role != 0 }

// checkFixture refuses a fixture with which some test would check nothing.
func (s *suite) checkFixture(t *testing.T) {
	switch {
	case !s.has(spec.Sink) && s.Seed == nil:
		t.Fatal("the connector is no sink, so its fixture needs Seed")
	case !s.has(spec.Scan) && !s.registered.Spec.DiscardsRows && s.CountWritten == nil:
		t.Fatal("the connector is no source, so its fixture needs CountWritten")
	case s.Lacks != nil && s.Lacks(types.String):
		t.Fatal("the suite cannot test a connector that lacks STRING")
	}
}
