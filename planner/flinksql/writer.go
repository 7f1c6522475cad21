// Package flinksql writes the SQL that Flink gets for a script, and the DDL of catalog objects.
//
// Flink gets the user's own statements, cut out of the script by the ranges in their trees. It starts
// with an empty catalog, so each stored object is defined just before its first use.
package flinksql

import (
	"maps"
	"slices"
	"strings"

	"sluice/catalog"
	"sluice/internal/base/jar"
	"sluice/internal/connector/spec"
	"sluice/internal/sql/diag"
	"sluice/internal/sql/plan"
	"sluice/internal/sql/settings"
	"sluice/internal/sql/syntax"
	"sluice/internal/sql/syntax/ast"
)

// Planner is what a Writer needs from the planner, whose progress through the script it follows.
type Planner interface {
	// Database and Settings are those of the current statement.
	Database() catalog.ID
	Settings() settings.Values
	Library() jar.Library
	Report(diag.Diagnostic)
	// Reach records the hosts and secrets of options. Idle says that nothing connects with them.
	Reach(options map[string]string, at diag.Span, idle bool)
	// BindDefinition binds an object and reports nothing, which sends all that the object depends on.
	BindDefinition(o *catalog.Object, at diag.Span)
	// BindName does the same for a use of whatever table, view or function has the name.
	BindName(name *ast.Name)
}

// Config is what stays the same throughout a script.
type Config struct {
	Planner Planner
	Catalog *catalog.Overlay
	Source  *syntax.Source
	// Home is the database in which the script starts.
	Home catalog.ID
	// Debug replaces every sink, and changes nothing outside Flink's session.
	Debug bool
	// SkipQueries leaves out the queries that are not part of an INSERT.
	SkipQueries bool
}

// Writer collects the statements for Flink. The methods by which the planner announces a use of an
// object (Send, SendID, UseTable, NoteHints and NoteUncheckedHints) do nothing on a nil Writer.
type Writer struct {
	config  Config
	planner Planner
	catalog *catalog.Overlay
	script  plan.Script
	// onFlink says how Flink has an object. One that is not listed is as the script left it, or else
	// is a stored one that has not been sent.
	onFlink map[*catalog.Object]presence
	// checkedHints are the options of the hints whose tables are known.
	checkedHints map[option]bool
	// stepOpen says that the last step can take more statements.
	stepOpen bool
}

// NewWriter starts an empty script.
func NewWriter(config Config) *Writer {
	return &Writer{
		config:       config,
		planner:      config.Planner,
		catalog:      config.Catalog,
		script:       plan.Script{Tables: map[string]diag.Span{}},
		onFlink:      map[*catalog.Object]presence{},
		checkedHints: map[option]bool{},
	}
}

// HasSteps reports whether any statement so far reads rows or may start a job.
func (w *Writer) HasSteps() bool { return len(w.script.Steps) > 0 }

// Finish returns the script, given the planner's diagnostics and the jars that travel with the job.
func (w *Writer) Finish(diags diag.List, jars jar.Library) *plan.Script {
	script := &w.script
	w.traceSecrets(diags)

	changesAfterLastStep := slices.ContainsFunc(script.Statements, func(st plan.Statement) bool {
		return st.Kind == plan.Change && st.Step == len(script.Steps)
	})
	if changesAfterLastStep {
		script.Steps = append(script.Steps, w.planner.Settings())
	}
	for i, values := range script.Steps {
		script.Steps[i] = settings.Values(values).
			With("table.builtin-catalog-name", w.config.Home.Catalog).
			With("table.builtin-database-name", w.config.Home.Database)
	}

	for _, file := range jars {
		script.Jars = append(script.Jars, file.Ref)
		script.Needs = slices.DeleteFunc(script.Needs, func(n plan.Need) bool { return file.Info.Meets(n.Need) })
	}
	return script
}

// piece is part of a statement: generated text, or else a range of the expanded script.
type piece struct {
	text string
	ast.Range
}

func generated(text string) piece { return piece{text: text} }

func copied(start, end int) piece { return piece{Range: ast.Range{Start: start, End: end}} }

func whole(f syntax.Fragment) piece { return copied(f.Offset, f.EndOffset()) }

// emit adds a statement that runs in the current database.
func (w *Writer) emit(kind plan.StatementKind, at diag.Span, pieces ...piece) *plan.Statement {
	database := w.planner.Database()
	w.SendID(database, at)
	return w.emitIn(database, kind, at, pieces...)
}

func (w *Writer) emitIn(database catalog.ID, kind plan.StatementKind, at diag.Span, pieces ...piece) *plan.Statement {
	st := plan.Statement{
		Kind:     kind,
		Step:     len(w.script.Steps),
		Catalog:  database.Catalog,
		Database: database.Database,
		Span:     at,
		Settings: maps.Clone(w.planner.Settings()),
	}
	maps.DeleteFunc(st.Settings, func(key, _ string) bool { return !shapesQueries(key) })
	if w.stepOpen {
		st.Step--
	}

	source := w.config.Source
	for _, p := range pieces {
		st.Origins = append(st.Origins, source.Origins(p.Start, p.End, len(st.Text))...)
		st.Text += p.text + source.Text[p.Start:p.End]
	}
	w.script.Statements = append(w.script.Statements, st)
	return &w.script.Statements[len(w.script.Statements)-1]
}

func shapesQueries(setting string) bool { return strings.HasPrefix(setting, "table.") }

// inStep runs emit for statements that read rows. They join the last step, or in batch mode make their own.
func (w *Writer) inStep(at diag.Span, emit func()) {
	current := w.planner.Settings()
	if w.stepOpen {
		last := len(w.script.Steps) - 1
		if key := changedSetting(w.script.Steps[last], current); key != "" {
			w.planner.Report(settings.ChangedWithinJob(key, at))
		}
		w.script.Steps[last] = current
	} else {
		w.script.Steps = append(w.script.Steps, current)
		w.stepOpen = true
	}
	emit()
	w.stepOpen = !current.Batch()
}

// changedSetting names a setting that shapes queries and differs between a and b, if there is one.
func changedSetting(a, b settings.Values) string {
	if a.Batch() != b.Batch() {
		return "execution.runtime-mode"
	}
	for _, key := range slices.Concat(slices.Sorted(maps.Keys(a)), slices.Sorted(maps.Keys(b))) {
		if shapesQueries(key) && a[key] != b[key] {
			return key
		}
	}
	return ""
}

func (w *Writer) need(at diag.Span, needs ...jar.Need) {
	for _, need := range needs {
		listed := slices.ContainsFunc(w.script.Needs, func(n plan.Need) bool { return n.Need == need })
		if !listed && !spec.Shipped(need) {
			w.script.Needs = append(w.script.Needs, plan.Need{Need: need, Span: at})
		}
	}
}
