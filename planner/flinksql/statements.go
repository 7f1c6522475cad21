package flinksql

import (
	"fmt"
	"strings"

	"sluice/catalog"
	"sluice/internal/connector/spec"
	"sluice/internal/sql/diag"
	"sluice/internal/sql/plan"
	"sluice/internal/sql/syntax"
	"sluice/internal/sql/syntax/ast"
	"sluice/planner/internal/qualify"
)

// Planned is a statement with what the planner has found out about it.
type Planned struct {
	syntax.Statement
	// Invalid says that it has an error. It is sent all the same, for Flink to judge.
	Invalid bool
	// Redundant is what Prepare said.
	Redundant bool
	// Outputs has one entry for each of its queries and INSERTs, as far as they could be planned.
	Outputs []Output
	// QueryColumns names the columns that the query of CREATE TABLE AS gives, if they are known.
	QueryColumns []string
}

// Output is where a debug run shows the rows of a query or an INSERT.
type Output struct {
	Name string
	// Table is the one that an INSERT writes, or nil.
	Table *plan.Table
}

// Add writes a statement, after Prepare and after the planner has applied it.
func (w *Writer) Add(st Planned) {
	if st.Invalid {
		w.sendMentioned(st.Statement)
	}
	switch n := st.Node.(type) {
	case *ast.Use, *ast.Set, *ast.Reset, *ast.Explain, *ast.Show, *ast.ShowCreate, *ast.Describe:
		// The planner has answered it, and each statement carries its own database and settings.
	case *ast.Jar:
		if !n.Remove && w.planner.Library().Find(n.Path.Value) == nil {
			w.emit(plan.Define, st.Span, whole(st.Fragment))
		}
	case *ast.StatementSet:
		w.addQueries(st, st.Inserts...)
	case *ast.Opaque:
		w.addOpaque(st.Statement, n)
	default:
		switch {
		case st.Redundant, st.Kind == "select" && w.config.SkipQueries:
		case st.Kind == "select", st.Kind == "insert", st.Kind == "create_table_as":
			w.addQueries(st, st.Fragment)
		default:
			w.addDefinition(st.Statement)
		}
	}
}

// AddWatch writes the query that shows a view in a debug run.
func (w *Writer) AddWatch(view catalog.ID, output string, at diag.Span) {
	w.inStep(at, func() {
		w.emit(plan.Query, at, generated(SelectAll(view))).Output = output
	})
}

// addQueries writes the queries or INSERTs of one statement, which run together.
func (w *Writer) addQueries(st Planned, fragments ...syntax.Fragment) {
	w.inStep(st.FirstWord(), func() {
		for i, fragment := range fragments {
			w.addQuery(st, i, fragment)
		}
	})
}

func (w *Writer) addQuery(st Planned, i int, fragment syntax.Fragment) {
	at := w.config.Source.Origin(fragment.Offset, fragment.EndOffset())
	if st.Broken {
		w.emit(plan.Insert, at, whole(fragment))
		return
	}
	var output Output
	if i < len(st.Outputs) {
		output = st.Outputs[i]
	}
	switch n := st.Node.(type) {
	case *ast.Insert:
		w.addInsert(n, output, at)
	case *ast.StatementSet:
		w.addInsert(n.Inserts[i], output, at)
	case *ast.CreateTable:
		w.addTableAs(n, st.QueryColumns, output, at)
	default:
		w.emit(plan.Query, at, whole(fragment)).Output = output.Name
	}
}

func (w *Writer) addInsert(n *ast.Insert, output Output, at diag.Span) {
	if !w.config.Debug {
		w.emit(plan.Insert, at, piece{Range: n.Body})
		return
	}
	// The table's hints go with its name, since a debug run has no sink to open.
	sink := w.defineDebugSink(w.tableID(n.Table), output, at)
	w.emit(plan.Insert, at,
		copied(n.Body.Start, n.Target.Start),
		generated(" "+fullName(sink)),
		copied(n.Target.End, n.Body.End))
}

// addTableAs splits CREATE TABLE AS in two, so that its INSERT joins the job like any other.
func (w *Writer) addTableAs(n *ast.CreateTable, columns []string, output Output, at diag.Span) {
	o := w.catalog.Get(w.tableID(n.Name))
	if o == nil || columns == nil {
		w.planner.Report(diag.Errorf(diag.Unsupported, at,
			"CREATE TABLE AS needs a query whose columns Sluice can tell; write CREATE TABLE, and then INSERT"))
		return
	}
	kind := plan.Define
	if w.catalog.External(o.ID) {
		kind = plan.Change
	}
	if n.Replace && (!w.config.Debug || kind == plan.Define) {
		w.emit(kind, at, generated("DROP TABLE IF EXISTS "+fullName(o.ID)))
	}

	target := o.ID
	if w.config.Debug {
		w.onFlink[o] = presence{}
		w.Send(o, at)
		target = w.defineDebugSink(o.ID, output, at)
	} else {
		w.reachDefinition(o, at)
		w.emit(kind, at, generated(create{Object: o}.String()))
	}
	head := "INSERT INTO " + fullName(target) + " (" + nameList(columns) + ")"
	w.emit(plan.Insert, at, generated(head), piece{Range: n.AfterAs})
}

const debugSinkDDL = "CREATE TEMPORARY TABLE %s WITH ('connector' = 'sluice-debug', 'output' = %s, 'changes' = %s) " +
	"LIKE %s (EXCLUDING ALL INCLUDING CONSTRAINTS INCLUDING PARTITIONS INCLUDING METADATA)"

// defineDebugSink defines a table that takes rows as another does, and sends them to a debug session.
func (w *Writer) defineDebugSink(like catalog.ID, output Output, at diag.Span) catalog.ID {
	changes := "any"
	if output.Table != nil {
		changes = output.Table.Changelog.String()
	}
	id := catalog.TableID(w.config.Home.Catalog, w.config.Home.Database, "$debug "+output.Name)
	ddl := fmt.Sprintf(debugSinkDDL, fullName(id), ast.QuoteString(output.Name), ast.QuoteString(changes), fullName(like))
	w.emit(plan.Define, at, generated(ddl))
	return id
}

func (w *Writer) addDefinition(st syntax.Statement) {
	text := whole(st.Fragment)
	if st.Broken {
		w.emit(plan.Define, st.Span, text)
		return
	}
	id, temporary := qualify.Subject(w.planner.Database(), st.Node)
	o := w.catalog.Get(id)
	if o != nil {
		switch st.Node.(type) {
		case *ast.CreateCatalog:
			w.needCatalog(o, st.Span)
		case *ast.CreateFunction:
			if stripped := w.withoutLibraryJars(o); len(stripped.Function.Jars) < len(o.Function.Jars) {
				text = generated(create{Object: stripped, temporary: temporary}.String())
			}
		}
	}

	external := w.catalog.External(id) && !temporary
	w.traceDefinition(st, o, external && !w.config.Debug)
	switch {
	case !external:
		w.emit(plan.Define, st.Span, text)
	case !w.config.Debug:
		w.emit(plan.Change, st.Span, text)
	case o != nil && (o.Table == nil || o.Options[spec.ConnectorName.Key] != ""):
		w.onFlink[o] = presence{} // A temporary one is sent when it is used.
	}
}

func (w *Writer) addOpaque(st syntax.Statement, n *ast.Opaque) {
	if n.OnlyShows() {
		return
	}
	if !strings.Contains(n.What, "MODULE") {
		w.doubt(st.Span, "Sluice does not check "+n.What)
	}
	if !w.ChangesOutside(n) {
		w.emit(plan.Define, st.Span, whole(st.Fragment))
		return
	}
	// It may start a job, so it is a step of its own.
	w.stepOpen = false
	w.emit(plan.Change, st.Span, whole(st.Fragment))
	w.script.Steps = append(w.script.Steps, w.planner.Settings())
}

// ChangesOutside reports whether a statement that Sluice does not model may change more than Flink's session.
func (w *Writer) ChangesOutside(n *ast.Opaque) bool {
	if strings.HasSuffix(n.What, "MODEL") && n.Name != nil {
		return w.catalog.External(w.tableID(n.Name)) && !strings.Contains(n.What, "TEMPORARY")
	}
	return !strings.Contains(n.What, "MODULE") && !n.OnlyShows()
}

func (w *Writer) tableID(name *ast.Name) catalog.ID { return qualify.Table(w.planner.Database(), name) }
