package planner

import (
	"context"
	"slices"
	"strings"

	"sluice/catalog"
	"sluice/internal/connector/spec"
	"sluice/internal/mask"
	"sluice/internal/sql/diag"
	"sluice/internal/sql/settings"
	"sluice/internal/sql/syntax"
	"sluice/internal/sql/syntax/ast"
	"sluice/planner/flinksql"
	"sluice/planner/internal/abandon"
	"sluice/planner/internal/bind"
	"sluice/planner/internal/optimize"
	"sluice/planner/internal/qualify"
)

// session is the state of planning one script.
type session struct {
	Request
	environment
	ctx     context.Context
	catalog *catalog.Overlay
	result  Result
	diags   diag.List
	// embeddedOnly is kept apart from diags, since it makes no statement wrong in itself.
	embeddedOnly diag.List

	// broken holds the objects whose definitions were wrong, so that their uses are not blamed too.
	broken   map[catalog.ID]bool
	suspects suspects

	// definitions holds the bound schemas of tables.
	definitions map[*catalog.Object]*definition
	// views caches bound views. It is cleared by whatever could change their meaning.
	views map[*catalog.Object]boundView
	// flinkOnly is the first thing that only Flink can do in the view that is being bound.
	flinkOnly string
	viewDepth int
	// temporaryRead is the last temporary table or view that a query has read.
	temporaryRead *catalog.Object
	// queryColumns holds the columns that the query of each CREATE TABLE AS gives.
	queryColumns map[*catalog.Object][]string
	// replaced holds the options that each table with a debug input had at its first use.
	replaced map[*catalog.Object]spec.Options
	// addedJars are the references of ADD JAR.
	addedJars []string

	steps       []*step
	outputNames map[string]int
	repeats     optimize.Repeats

	// current is the index of the statement being planned.
	current int
	// creators says which statement is the last to create each name.
	creators map[string]int
	// awaited is one of those, if the current statement must wait for it.
	awaited int

	// flink is nil unless the script is for Flink, and index is nil unless it is for Analyze.
	flink *flinksql.Writer
	index *bind.Index
}

// environment is what USE and SET change.
type environment struct {
	database catalog.ID
	settings settings.Values
}

func newSession(ctx context.Context, request Request) *session {
	home := request.home()
	stored := request.Catalog
	if stored == nil {
		stored = catalog.Snapshot{}
	}
	s := &session{
		Request:      request,
		ctx:          ctx,
		environment:  environment{database: home, settings: request.Settings},
		catalog:      catalog.NewOverlay(catalog.WithHome(stored, home)),
		broken:       map[catalog.ID]bool{},
		suspects:     suspects{},
		definitions:  map[*catalog.Object]*definition{},
		views:        map[*catalog.Object]boundView{},
		queryColumns: map[*catalog.Object][]string{},
		replaced:     map[*catalog.Object]spec.Options{},
		outputNames:  map[string]int{},
		creators:     map[string]int{},
	}
	s.enterScope()
	return s
}

// pending is a statement with the environment that it was written in.
type pending struct {
	index       int
	environment environment
}

// run plans the statements in order, except that a query waits for a later statement that creates what it uses.
func (s *session) run(statements []syntax.Statement) {
	s.result.Statements = make([]Statement, len(statements))
	for i, st := range statements {
		s.result.Statements[i] = Statement{Kind: st.Kind, Category: string(st.Category), Span: st.Span}
		if name := createdName(st.Node); name != nil {
			s.creators[name.Last().Name] = i
		}
	}
	apply := s.statement
	if s.flink != nil {
		apply = s.statementForFlink
	}

	waiting := map[int][]pending{}
	attempt := func(p pending, reached int) {
		abandon.IfDone(s.ctx)
		result := s.result
		before := len(s.diags)
		s.current = p.index
		s.awaited = reached
		apply(statements[p.index])
		if s.awaited > reached {
			s.result = result
			s.diags = s.diags[:before]
			clear(s.views)
			waiting[s.awaited] = append(waiting[s.awaited], p)
		}
	}
	for i := range statements {
		attempt(pending{index: i, environment: s.environment}, i)
		here := s.environment
		for _, p := range waiting[i] {
			s.environment = p.environment
			s.diags.Add(forwardReference(statements[p.index]))
			attempt(p, i)
		}
		s.environment = here
	}
}

func forwardReference(st syntax.Statement) diag.Diagnostic {
	const message = "this statement uses something that a later one creates, so it runs after that"
	return diag.Warnf(diag.ForwardReference, st.FirstWord(), message).
		WithHint("move it down: Flink's own client would refuse this order")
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
	switch s.currentKind() {
	case "select", "insert", "statement_set":
		s.awaited = max(s.awaited, s.creators[name])
	}
}

func (s *session) currentKind() string { return s.result.Statements[s.current].Kind }

// appended plans something that the request asks for, as if a statement at the end of the script did.
func (s *session) appended(kind string, work func()) {
	s.current = len(s.result.Statements)
	s.awaited = s.current
	s.result.Statements = append(s.result.Statements, Statement{Kind: kind})
	work()
	s.result.Statements = s.result.Statements[:s.current]
}

func (s *session) statement(st syntax.Statement) {
	before := len(s.diags)
	s.screen(st)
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

	// What is wrong with using a view is reported where it is used.
	for i := before; i < len(s.diags); i++ {
		if d := &s.diags[i]; d.Severity == diag.Error && (d.Span.Start < st.Start || d.Span.End > st.End) {
			d.Span = st.Span
		}
	}
	if s.failedSince(before) && s.awaited <= s.current {
		s.skip(st)
	}
}

// skip records what a wrong statement meant to define.
func (s *session) skip(st syntax.Statement) {
	s.suspects.add(st)
	switch n := st.Node.(type) {
	case *ast.StatementSet:
		if st.Broken { // The INSERTs that could be read are checked all the same.
			s.writes(n)
		}
	case *ast.CreateFunction:
		unchecked := &catalog.Object{ID: qualify.SystemFunction(n.Name), Function: &catalog.Function{}}
		s.catalog.Put(unchecked, true)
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

func (s *session) opaque(n *ast.Opaque) {
	changesRows := n.What == "UPDATE" || n.What == "DELETE FROM" || n.What == "TRUNCATE TABLE"
	if changesRows && !s.settings.Batch() {
		s.errorf(diag.Unsupported, n.Span, "Flink runs %s only in batch mode, and only on connectors that support it", n.What)
		return
	}
	s.unverified(n.Span, "%s is not checked", n.What)
	switch {
	case s.flink != nil && s.Mode == Debug && s.flink.ChangesOutside(n):
		s.errorf(diag.Unsupported, n.Span, "%s may change something outside, so it is not supported in a debug run", n.What)
	case s.flink != nil || s.Mode == Validate:
		s.result.NeedsFlink = true
	default:
		s.errorf(diag.Unsupported, n.Span, "%s is not supported outside Flink", n.What)
	}
	if n.Name != nil && len(n.Name.Parts) <= 3 && strings.HasPrefix(n.What, "CREATE") {
		s.broken[s.tableID(n.Name)] = true
	}
}

func (s *session) finish(source *syntax.Source) *Result {
	runsSomething := len(s.steps) > 0 || s.flink != nil && s.flink.HasSteps()
	if s.Mode == Job && !runsSomething && !s.diags.HasErrors() {
		s.diags.Add(diag.Errorf(diag.WrongMode, diag.Span{}, "a job needs an INSERT, and this script has none").
			WithHint("to see the rows of a query, debug the script"))
	}

	r := &s.result
	r.Stored = s.catalog.Read()
	r.Settings = s.settings
	if s.flink != nil {
		r.Script = s.flink.Finish(s.diags, r.Jars)
		r.Script.Reaches = r.Reaches
	}
	r.Secrets = append(r.Secrets, mask.Secrets(s.Settings)...)
	slices.Sort(r.Secrets)
	r.Secrets = slices.Compact(r.Secrets)
	r.Diagnostics = s.report(source)
	slices.SortStableFunc(r.Outputs, func(a, b Output) int { return a.Span.Start - b.Span.Start })
	if !r.Valid() {
		return r
	}

	for _, step := range s.steps {
		abandon.IfDone(s.ctx)
		r.Dataflows = append(r.Dataflows, optimize.Dataflow(step.sinks, step.settings))
	}
	s.leaveScope()
	if s.stores() {
		r.Changes = s.catalog.Changes()
	}
	return r
}

func is[T any](v any) bool {
	_, ok := v.(T)
	return ok
}
