package planner

import (
	"sluice/catalog"
	"sluice/internal/base/jar"
	"sluice/internal/connector/spec"
	"sluice/internal/sql/diag"
	"sluice/internal/sql/plan"
	"sluice/internal/sql/settings"
	"sluice/internal/sql/syntax"
	"sluice/internal/sql/syntax/ast"
	"sluice/planner/flinksql"
)

func newFlinkWriter(s *session, source *syntax.Source) *flinksql.Writer {
	return flinksql.NewWriter(flinksql.Config{
		Planner:     flinkPlanner{s: s},
		Catalog:     s.catalog,
		Source:      source,
		Home:        s.home(),
		Debug:       s.Mode == Debug,
		SkipQueries: s.Mode == Job,
	})
}

// statementForFlink plans a statement, and passes it on to be written for Flink.
func (s *session) statementForFlink(st syntax.Statement) {
	redundant := s.flink.Prepare(st)
	reached := s.awaited
	diagsBefore := len(s.diags)
	queriesBefore := len(s.result.queries)
	s.statement(st)
	if s.awaited > reached {
		return
	}

	planned := flinksql.Planned{Statement: st, Invalid: st.Broken || s.failedSince(diagsBefore), Redundant: redundant}
	for _, q := range s.result.queries[queriesBefore:] {
		sink := q.logical.Op.(*plan.Sink)
		planned.Outputs = append(planned.Outputs, flinksql.Output{Name: sink.Output, Table: sink.Table})
	}
	if n, ok := st.Node.(*ast.CreateTable); ok && n.As != nil {
		planned.QueryColumns = s.queryColumns[s.catalog.Get(s.tableID(n.Name))]
	}
	s.flink.Add(planned)
}

// flinkPlanner implements flinksql.Planner.
type flinkPlanner struct{ s *session }

func (p flinkPlanner) Database() catalog.ID      { return p.s.database }
func (p flinkPlanner) Settings() settings.Values { return p.s.settings }
func (p flinkPlanner) Library() jar.Library      { return p.s.library() }
func (p flinkPlanner) Report(d diag.Diagnostic)  { p.s.diags.Add(d) }

func (p flinkPlanner) Reach(options map[string]string, at diag.Span, idle bool) {
	p.s.reach(options, at, idle)
}

func (p flinkPlanner) BindDefinition(o *catalog.Object, at diag.Span) {
	s := p.s
	before := len(s.diags)
	switch {
	case o.View != nil:
		s.view(o, at)
	case o.Table != nil:
		s.definition(o, at)
		clear(s.views) // Flink is about to get the table's own options back, so its next use must be seen.
	case o.Function != nil:
		s.class(o, at)
	}
	s.diags = s.diags[:before]
}

func (p flinkPlanner) BindName(name *ast.Name) {
	s := p.s
	before := len(s.diags)
	switch o := s.catalog.Get(s.tableID(name)); {
	case o != nil && o.Table != nil:
		s.connect(o, spec.Scan, name.Span, nil)
	case o != nil:
		s.resolver().Table(name, nil)
	case s.catalog.Get(s.functionID(name)) != nil:
		s.resolver().Function(name)
	}
	s.diags = s.diags[:before]
}
