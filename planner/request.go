package planner

import (
	"cmp"

	"sluice/catalog"
	"sluice/internal/base/jar"
	"sluice/internal/connector/spec"
	"sluice/internal/sql/diag"
	"sluice/internal/sql/plan"
	"sluice/internal/sql/settings"
	"sluice/internal/sql/types"
	"sluice/internal/translate"
)

// Mode says what a script is planned for.
type Mode uint8

const (
	// Validate checks every statement. Its dataflows are a job's, with an output for each query.
	Validate Mode = iota
	// Execute applies DDL to the stored catalog, and refuses statements that run something.
	Execute
	// Debug replaces every sink by an output, and refuses statements that change anything outside.
	Debug
	// Job runs the INSERTs. Queries are checked and left out.
	Job
	// Save is Execute for a whole script, whose queries and INSERTs are checked and left out.
	Save
)

// Engine says where a script is to run.
type Engine uint8

const (
	// Undecided warns of what the embedded engine cannot run.
	Undecided Engine = iota
	// Embedded refuses that.
	Embedded
	// Flink gives the result a Script.
	Flink
)

// Request is a script with all that its meaning depends on.
type Request struct {
	SQL       string
	Variables map[string]string
	Mode      Mode
	Engine    Engine
	// Settings are in force until the script changes them.
	Settings settings.Values
	// Library gives the jars that a script can name, and may be nil. Jars are on the class path in any case.
	Library func() jar.Library
	Jars    jar.Library
	// Catalog holds the stored objects; nil is an empty one. Only Execute's changes are meant for
	// it: in the other modes DDL is private, and shadows a stored object of the same name.
	Catalog catalog.Catalog
	// DefaultCatalog and DefaultDatabase are where the script starts. They exist even if Catalog
	// does not hold them. Empty means Flink's defaults.
	DefaultCatalog, DefaultDatabase string
	// Scope is what earlier statements of a client's session have left, or nil for a script on its own.
	Scope *Scope
	// Tables are created after the script, each with the checks of CREATE TABLE. Their diagnostics have
	// no span, and name the table.
	Tables []*catalog.Object
	// Inputs, by a table's path, and Watch, which names views to show, are for a debug run.
	Inputs map[string]Input
	Watch  []string
	// Inspect names a table, which is then the only source of a debug run's result.
	Inspect string
	// Describe, which may be nil, gives a job file the columns of a database's table.
	Describe func(spec.Options) (*spec.Description, error)
}

// Result is the verdict on a script, and how to run it.
type Result struct {
	Statements []Statement
	// Diagnostics are in the order of the text, and hold no secret.
	Diagnostics diag.List
	// Outputs are the results that a client sees, in the order of the text.
	Outputs []Output
	// Dataflows run one after another: one for a streaming script, and in batch mode one for each
	// INSERT, statement set or query. There are none unless the script is valid, and they leave out
	// what Sluice cannot see into. They may hold secrets.
	Dataflows []*plan.Dataflow
	// NeedsFlink says that the embedded engine cannot run the script; a diagnostic says why.
	NeedsFlink bool
	// Script is for Flink, if that is the engine. An invalid script has one too, for Flink to judge.
	Script *plan.Script
	// SyncJob is set if the request's text is a job file.
	SyncJob *translate.Job
	// Sources are the tables that a debug run reads.
	Sources []*Source
	// Stored and Jars are what the script has used of the catalog and of the library.
	Stored []*catalog.Object
	Jars   jar.Library
	// OutsideJars says that the script also names jars that are not in the library.
	OutsideJars bool
	// Code is the first statement that could run code on a cluster, or nil.
	Code *Code
	// Settings are those in force at the end of the script.
	Settings settings.Values
	// Scope is what the script leaves, if the request had one, and Preamble the statements with which it needs none.
	Scope    *Scope
	Preamble string
	// Changes is what a valid Execute request does to the stored catalog.
	Changes []catalog.Change
	// Secrets are the values in the script and in the tables that it uses that must never be shown.
	Secrets []string
	// Reaches name the secrets that the script needs, and for Flink, all its hosts.
	Reaches []plan.Reach

	queries []*queryPlan
}

// Valid reports whether the script has no errors.
func (r *Result) Valid() bool { return !r.Diagnostics.HasErrors() }

// Statement describes one statement of a script.
type Statement struct {
	Kind     string // Such as "create_table" or "select".
	Category string // "ddl", "dml", "query" or "session".
	Span     diag.Span
	// Columns are those of a query, SHOW, DESCRIBE or EXPLAIN, where they are known.
	Columns []types.Field
}

// Output is the result of a SELECT, INSERT, SHOW, DESCRIBE or EXPLAIN, or a watched view.
type Output struct {
	// Name is unique in the script. The dataflows' sinks carry it.
	Name    string
	Span    diag.Span
	Columns []types.Field
	// Key indexes the columns by which a row replaces another, for a sink that takes upserts.
	Key []int
	// Static marks a result that planning has found already: it is Rows, with nil for NULL.
	Static bool
	Rows   [][]*string
}

// home is the database in which the script starts.
func (r Request) home() catalog.ID {
	return catalog.DatabaseID(
		cmp.Or(r.DefaultCatalog, catalog.DefaultCatalog),
		cmp.Or(r.DefaultDatabase, catalog.DefaultDatabase))
}

// isHome reports whether id is that database or its catalog.
func (r Request) isHome(id catalog.ID) bool { return id == r.home() || id == r.home().Parent() }

// stores reports whether the request's DDL is meant for the stored catalog.
func (r Request) stores() bool { return r.Mode == Execute || r.Mode == Save }
