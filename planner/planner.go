// Package planner gives a script its meaning: it applies the statements in order to an overlay on
// the stored catalog, and returns diagnostics, results and plans. It runs nothing and stores nothing.
package planner

import (
	"slices"
	"strings"
	"unicode"

	"sluice/catalog"
	"sluice/internal/connector/spec"
	"sluice/internal/sql/diag"
	"sluice/internal/sql/plan"
	"sluice/internal/sql/settings"
	"sluice/internal/sql/syntax"
	"sluice/internal/sql/syntax/ast"
	"sluice/planner/internal/bind"
	"sluice/planner/internal/optimize"
)

// session is the state of planning one script.
type session struct {
	Request
	place
	result Result
	diags  diag.List
	// embeddedOnly is kept apart, since it makes no statement wrong in itself.
	embeddedOnly diag.List
	catalog      *catalog.Overlay
	// broken holds the objects whose definitions were wrong, so that their uses are not blamed too.
	broken map[catalog.ID]bool
	// doubted holds the names in such definitions, each with the offset from which it is in doubt.
	doubted map[string]int
	// temporary is the last temporary table or view that a query has read.
	temporary *catalog.Object
	// definitions holds what the script itself says of its tables, with the places where it says it.
	definitions map[*catalog.Object]*definition
	views       map[*catalog.Object]bind.Relation
	viewDepth   int
	index       *bind.Index
	// flink is nil unless the script is for Flink.
	flink *forFlink
	// replaced holds the options that each table with an input had at its first use.
	replaced map[*catalog.Object]spec.Options
	// addedJars are the references of ADD JAR.
	addedJars []string
	// tableAsColumns holds the columns that the query of each CREATE TABLE AS gives.
	tableAsColumns map[*catalog.Object][]string

	steps       []*step
	outputNames map[string]int

	// current is the statement being planned. creators says which is the last to create each name,
	// and awaited is one of those, if the current statement must wait for it.
	current  int
	creators map[string]int
	awaited  int
}

// place is what USE and SET change.
type place struct {
	database catalog.ID
	settings settings.Values
}

// Plan plans a script. Whatever is wrong with the script is in the result's diagnostics; the error
// is a failure to read the stored catalog.
func Plan(request Request) (*Result, error) {
	s := newSession(request)
	script := s.parse()
	s.diags = script.Diagnostics
	if request.Engine == Flink {
		s.flink = &forFlink{Script: plan.Script{Tables: map[string]diag.Span{}}, source: script.Source, hinted: map[[2]string]bool{}, defined: map[*catalog.Object]*map[string]string{}}
	}
	for _, f := range request.Jars {
		s.attach(f, diag.Span{})
	}
	s.run(script.Statements)
	for _, view := range request.Watch {
		s.asQuery(func() { s.watch(view) })
	}
	if request.Inspect != "" {
		s.asQuery(func() { s.inspect(request.Inspect) })
	}
	s.finish(script.Source)
	return &s.result, s.catalog.Err()
}

func newSession(request Request) *session {
	home := request.home()
	stored := request.Catalog
	if stored == nil {
		stored = catalog.Snapshot{}
	}
	s := &session{
		Request: request, place: place{home, request.Settings}, tableAsColumns: map[*catalog.Object][]string{}, catalog: catalog.NewOverlay(catalog.WithHome(stored, home)),
		broken: map[catalog.ID]bool{}, definitions: map[*catalog.Object]*definition{}, views: map[*catalog.Object]bind.Relation{},
		replaced: map[*catalog.Object]spec.Options{}, doubted: map[string]int{}, outputNames: map[string]int{}, creators: map[string]int{},
	}
	s.enterScope()
	return s
}

// postponed is a query that waits for a later statement, with the place that it was written in.
type postponed struct {
	index int
	place place
}

func (s *session) run(statements []syntax.Statement) {
	s.result.Statements = make([]Statement, len(statements))
	for i, st := range statements {
		s.result.Statements[i] = Statement{Kind: st.Kind, Category: string(st.Category), Span: st.Span}
		if name := createdName(st.Node); name != nil {
			s.creators[name.Last().Name] = i
		}
	}
	waiting := map[int][]postponed{}
	apply := s.statement
	if s.flink != nil {
		apply = s.translate
	}

	attempt := func(p postponed, reached int) {
		before := s.result
		diags := len(s.diags)
		s.current = p.index
		s.awaited = reached
		apply(statements[p.index])
		if s.awaited > reached {
			s.result = before
			s.diags = s.diags[:diags]
			waiting[s.awaited] = append(waiting[s.awaited], p)
			clear(s.views)
		}
	}
	for i := range statements {
		attempt(postponed{i, s.place}, i)
		here := s.place
		for _, p := range waiting[i] {
			s.place = p.place
			s.diags.Add(diag.Warnf(diag.ForwardReference, firstWord(statements[p.index]), "this statement uses something that a later one creates, so it runs after that").
				WithHint("move it down: Flink's own client would refuse this order"))
			attempt(p, i)
		}
		s.place = here
	}
}

func firstWord(st syntax.Statement) diag.Span {
	end := strings.IndexFunc(st.Text+" ", unicode.IsSpace)
	return diag.Span{Start: st.Start, End: min(st.Start+end, st.End)}
}

func createdName(node ast.Stmt) *ast.Name {
	switch n := node.(type) {
	case *ast.CreateTable:
		return n.Name
	case *ast.CreateView:
		return n.Name
	case *ast.CreateFunction:
		return n.Name
	}
	return nil
}

// await notes that a name is missing. A query is then planned again after the statement that creates it.
func (s *session) await(name string) {
	if kind := s.result.Statements[s.current].Kind; kind == "select" || kind == "insert" || kind == "statement_set" {
		s.awaited = max(s.awaited, s.creators[name])
	}
}

func (s *session) statement(st syntax.Statement) {
	before := len(s.diags)
	s.noteSecrets(st.Node)
	s.checkMasks(st)
	s.noteCode(st)
	s.checkReferences(st)
	if st.Broken {
		s.skip(st)
		return
	}
	switch n := st.Node.(type) {
	case ast.Query:
		s.query(n)
	case *ast.Insert, *ast.StatementSet:
		s.schedule(st.Span, s.writes(n)...)
	case *ast.Explain:
		s.explain(n)
	case *ast.Show:
		s.show(n)
	case *ast.ShowCreate:
		s.showCreate(n)
	case *ast.Describe:
		s.describe(n)
	case *ast.Use:
		s.use(n)
	case *ast.Set:
		s.set(n)
	case *ast.Reset:
		s.reset(n)
	case *ast.Jar:
		s.addJar(n)
	case *ast.Opaque:
		s.opaque(n)
	default:
		s.define(n)
	}
	for i := before; i < len(s.diags); i++ { // What is wrong with using a view is reported where it is used.
		if d := &s.diags[i]; d.Severity == diag.Error && (d.Span.Start < st.Start || d.Span.End > st.End) {
			d.Span = st.Span
		}
	}
	if s.diags[before:].HasErrors() && s.awaited <= s.current {
		s.skip(st)
	}
}

// skip records what a wrong statement meant to define.
func (s *session) skip(st syntax.Statement) {
	s.doubt(st)
	switch n := st.Node.(type) {
	case *ast.StatementSet:
		if st.Broken { // The INSERTs that could be read are checked all the same.
			s.writes(n)
		}
	case *ast.CreateFunction:
		s.catalog.Put(&catalog.Object{ID: systemFunctionID(n.Name), Function: &catalog.Function{}}, true)
	case *ast.CreateCatalog:
		s.broken[catalog.CatalogID(n.Name.Name)] = true
	case *ast.CreateDatabase:
		s.broken[s.databaseID(n.Name)] = true
	default:
		if name := createdName(n); name != nil && len(name.Parts) <= 3 && s.catalog.Get(s.tableID(name)) == nil {
			s.broken[s.tableID(name)] = true
		}
	}
}

func (s *session) errorf(code diag.Code, at diag.Span, format string, args ...any) {
	s.diags.Add(diag.Errorf(code, at, format, args...))
}

// unverified reports something whose rules Sluice does not model.
func (s *session) unverified(at diag.Span, format string, args ...any) {
	s.diags.Add(diag.Warnf(diag.Unverified, at, format+"; Flink will judge it", args...))
}

func (s *session) opaque(n *ast.Opaque) {
	at := n.Span
	if (n.What == "UPDATE" || n.What == "DELETE FROM" || n.What == "TRUNCATE TABLE") && !s.settings.Batch() {
		s.errorf(diag.Unsupported, at, "Flink runs %s only in batch mode, and only on connectors that support it", n.What)
		return
	}
	s.unverified(at, "%s is not checked", n.What)
	if s.flink != nil && s.Mode == Debug && s.changesOutside(n) {
		s.errorf(diag.Unsupported, at, "%s may change something outside, so it is not supported in a debug run", n.What)
	} else if s.Mode == Validate || s.flink != nil {
		s.result.NeedsFlink = true
	} else {
		s.errorf(diag.Unsupported, at, "%s is not supported outside Flink", n.What)
	}
	if n.Name != nil && len(n.Name.Parts) <= 3 && strings.HasPrefix(n.What, "CREATE") {
		s.broken[s.tableID(n.Name)] = true
	}
}

func is[T any](v any) bool {
	_, ok := v.(T)
	return ok
}

func (s *session) finish(source *syntax.Source) {
	if s.Mode == Job && len(s.steps) == 0 && !s.diags.HasErrors() && (s.flink == nil || len(s.flink.Steps) == 0) {
		s.diags.Add(diag.Errorf(diag.WrongMode, diag.Span{}, "a job needs an INSERT, and this script has none").WithHint("to see the rows of a query, debug the script"))
	}
	r := &s.result
	r.Stored = s.catalog.Read()
	r.Settings = s.settings
	if s.flink != nil {
		r.Script = s.script()
	}
	r.Secrets = append(r.Secrets, spec.Secrets(s.Settings)...)
	r.Secrets = slices.Compact(slices.Sorted(slices.Values(r.Secrets)))
	r.Diagnostics = s.report(source)
	slices.SortStableFunc(r.Outputs, func(a, b Output) int { return a.Span.Start - b.Span.Start })
	if !r.Valid() {
		return
	}
	for _, step := range s.steps {
		r.Dataflows = append(r.Dataflows, optimize.Dataflow(step.sinks, step.settings))
	}
	s.leaveScope()
	if s.stores() {
		r.Changes = s.catalog.Changes()
	}
}

// FlinkOnlyFunctions lists the built-in functions that only Flink can check and run.
func FlinkOnlyFunctions() []string { return bind.FlinkOnlyFunctions() }
