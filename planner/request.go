package planner

import (
	"sluice/catalog"
	"sluice/internal/diag"
	"sluice/internal/jar"
	"sluice/internal/plan"
	"sluice/internal/settings"
	"sluice/internal/types"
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
)

// Request is a script with all that its meaning depends on.
type Request struct {
	SQL       string
	Variables map[string]string
	Mode      Mode
	// Embedded makes an error, and not a warning, of what the embedded engine cannot run.
	Embedded bool
	// Catalog holds the stored objects; nil is an empty one. Only Execute's changes are meant for
	// it: in the other modes DDL is private, and shadows a stored object of the same name.
	Catalog catalog.Catalog
	// DefaultCatalog and DefaultDatabase are where the script starts. They exist even if Catalog
	// does not hold them. Empty means Flink's defaults.
	DefaultCatalog, DefaultDatabase string
	// Settings are in force until the script's SET statements change them.
	Settings settings.Values
	// Jars are the uploaded jars, by the names that ADD JAR and USING JAR give them.
	Jars map[string]*jar.Info
	// Attached names those of Jars that the job has without the script asking for them.
	Attached []string
	// Watch names views, as in SQL, that a Debug request shows as further outputs.
	Watch []string
}

// Result is the verdict on a script, and how to run it.
type Result struct {
	Statements []Statement
	// Diagnostics are in the order of the text, and hold no secret.
	Diagnostics diag.List
	// Outputs are the results that a client sees, in the order of the text.
	Outputs []Output
	// Dataflows run one after another: one for a streaming script, and in batch mode one for each
	// INSERT, statement set or query. There are none unless the script is valid, and a step that
	// Sluice cannot see into has a nil one. They may hold secrets.
	Dataflows []*plan.Dataflow
	// NeedsFlink says that the embedded engine cannot run the script; a diagnostic says why.
	NeedsFlink bool
	// Changes is what a valid Execute request does to the stored catalog.
	Changes []catalog.Change
	// Stored lists the stored objects that the script depends on. Planning on a snapshot of them
	// gives the same result, so a job version keeps them.
	Stored []*catalog.Object
	// Flink is the script as a cluster receives it. It is there for an invalid script too, so that
	// the verdict can be left to Flink.
	Flink []plan.FlinkStatement
	// Tables are the tables that the script reads or writes.
	Tables []TableUse
	// Jars are the uploaded jars that the script needs, by name.
	Jars []string
	// Secrets are the values in the script and in Stored that must never be shown.
	Secrets []string
	// Settings are those in force at the end of the script.
	Settings settings.Values
	// Database is the current one at the end of the script.
	Database catalog.ID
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
	// Name is unique in the script. The dataflows' sinks and Flink's statements carry it.
	Name    string
	Span    diag.Span
	Columns []types.Field
	// Static marks a result that planning has found already: it is Rows, with nil for NULL.
	Static bool
	Rows   [][]*string
}

// TableUse is a table that a script reads or writes.
type TableUse struct {
	ID      catalog.ID
	Written bool
	// Options are in their modern form, with hints applied and secrets in clear.
	Options map[string]string
}
