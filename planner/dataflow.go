package planner

import (
	"cmp"
	"errors"
	"slices"
	"strconv"

	"sluice/catalog"
	"sluice/internal/sql/diag"
	"sluice/internal/sql/expr"
	"sluice/internal/sql/fn"
	"sluice/internal/sql/plan"
	"sluice/internal/sql/settings"
	"sluice/internal/sql/syntax/ast"
	"sluice/internal/sql/types"
	"sluice/planner/internal/bind"
	"sluice/planner/internal/optimize"
)

// step is the queries that run together, as one dataflow.
type step struct {
	sinks    []*plan.Node
	settings settings.Values
	// read and written are its tables, by path.
	read, written map[string]bool
	// inserts counts the statements that write tables.
	inserts int
}

// queryPlan is the plan of one query or INSERT.
type queryPlan struct {
	// logical is the sink over the binder's operators, with every column and view as written.
	logical *plan.Node
	// physical is the same once optimised. It is nil if the query is wrong or partial.
	physical *plan.Node
	// target is the table that an INSERT writes.
	target *catalog.ID
	// partial says that the query uses something that Sluice cannot see into.
	partial bool
}

func (s *session) query(n ast.Query) {
	q := s.planQuery(n)
	if s.Mode == Job {
		s.warnf(diag.NoEffect, n.Pos(), "a job has nobody to show this query to, so it is left out")
		return
	}
	s.schedule(n.Pos(), q)
}

func (s *session) planQuery(n ast.Query) *queryPlan {
	before := len(s.diags)
	rows := bind.Query(s.env(), n)
	if !rows.Open && !s.failedSince(before) && s.currentKind() == "select" {
		s.result.Statements[s.current].Columns = rows.Node.Columns
	}
	sink := plan.New(&plan.Sink{Output: "query"}, rows.Node.Columns, n.Pos(), rows.Node)
	return s.optimize(sink, rows.Partial, before)
}

func (s *session) optimize(sink *plan.Node, partial bool, diagsBefore int) *queryPlan {
	q := &queryPlan{logical: sink, partial: partial}
	if s.failedSince(diagsBefore) {
		return q
	}
	if partial {
		if !s.diags.HasErrors() {
			s.unsupported(sink.Span, "the statement uses something that only Flink knows")
		}
		return q
	}
	if problem := s.repeats.Admit(sink); problem != nil {
		s.diags.Add(*problem)
		return q
	}
	s.checkMiniBatch(sink.Span)

	physical, diags := optimize.Query(s.ctx, sink, s.settings)
	s.diags.Add(diags...)
	if physical != nil {
		s.checkSupport(physical)
	}
	q.physical = physical
	return q
}

func (s *session) checkMiniBatch(at diag.Span) {
	if !settings.MiniBatch.Get(s.settings) || s.settings.Batch() {
		return
	}
	if settings.MiniBatchLatency.Get(s.settings) <= 0 || settings.MiniBatchSize.Get(s.settings) <= 0 {
		s.diags.Add(diag.Warnf(diag.InvalidSetting, at, "Flink refuses mini-batches without a latency and a size").
			WithHint("SET '%s' and '%s'", settings.MiniBatchLatency.Name, settings.MiniBatchSize.Name))
	}
}

// checkSupport reports the functions and types of a plan that the embedded engine lacks.
func (s *session) checkSupport(sink *plan.Node) {
	userDefined := func(c plan.AggCall) bool { return c.Type.IsUnchecked() }
	for _, n := range plan.Sorted(sink) {
		s.checkPushdown(n)
		for _, e := range plan.Expressions(n.Op) {
			if e == nil || e.Args == nil && e.Op != expr.OpExternal {
				continue
			}
			if problem := expr.Unsupported(e); problem != nil {
				what, _ := errors.AsType[*fn.UnsupportedError](problem)
				s.unsupported(cmp.Or(problem.Span, n.Span), "%s (%s)", what.What, problem.Function)
			}
		}
		if over, ok := n.Op.(*plan.Over); ok && slices.ContainsFunc(over.Calls, userDefined) {
			s.unsupported(n.Span, "a user-defined function")
		}
	}

	flinkOnly := func(c types.Field) bool { return c.Type.Kind == types.KindOpaque || c.Type.IsUnchecked() }
	if slices.ContainsFunc(sink.Columns, flinkOnly) {
		s.unsupported(sink.Span, "a column has a type that only Flink has")
	}
}

// outputName makes a name unique in the script, by appending a number.
func (s *session) outputName(name string) string {
	for {
		s.outputNames[name]++
		uses := s.outputNames[name]
		if uses == 1 {
			return name
		}
		name += "_" + strconv.Itoa(uses)
	}
}

// schedule adds the queries of one statement to the script's dataflows.
func (s *session) schedule(at diag.Span, queries ...*queryPlan) {
	switch s.Mode {
	case Save:
		return
	case Execute:
		s.diags.Add(diag.Errorf(diag.WrongMode, at, "this request only changes the catalog, and this statement reads or writes rows").
			WithHint("debug it, or submit it as a job"))
		return
	}
	if s.awaited > s.current && slices.ContainsFunc(queries, func(q *queryPlan) bool { return q.partial }) {
		return
	}

	step := s.step(at)
	for _, q := range queries {
		sink := q.logical.Op.(*plan.Sink)
		sink.Output = s.outputName(sink.Output)
		output := Output{Name: sink.Output, Span: q.logical.Span, Columns: q.logical.Columns, Key: upsertKey(sink.Table)}
		s.result.Outputs = append(s.result.Outputs, output)
		s.result.queries = append(s.result.queries, q)
		if q.physical != nil {
			step.sinks = append(step.sinks, q.physical)
			s.noteTables(step, q.physical)
		}
	}

	if len(queries) == 0 || queries[0].target == nil {
		return
	}
	step.inserts++
	if step.inserts == 2 {
		s.diags.Add(diag.Diagnostic{
			Severity: diag.Info,
			Code:     diag.OneJob,
			Span:     queries[0].logical.Span,
			Message:  "this INSERT runs in one job with those before it",
		})
	}
}

func upsertKey(sink *plan.Table) []int {
	if sink == nil || !isUpsert(sink.Changelog) {
		return nil
	}
	return sink.PrimaryKey
}

func isUpsert(kinds types.Changelog) bool {
	return kinds.Has(types.UpdateAfter) && !kinds.Has(types.UpdateBefore)
}

// step gives the dataflow that the current statement joins: a new one in batch mode, else the last.
func (s *session) step(at diag.Span) *step {
	if len(s.steps) == 0 || s.settings.Batch() {
		return s.newStep()
	}
	last := s.steps[len(s.steps)-1]
	if last.settings.Batch() {
		return s.newStep()
	}
	if settings.TimeZone.Get(s.settings) != settings.TimeZone.Get(last.settings) {
		if s.Mode == Debug {
			return s.newStep()
		}
		if s.Mode == Job && s.flink == nil { // For Flink, the writer compares all settings.
			s.diags.Add(settings.ChangedWithinJob(settings.TimeZone.Name, at))
		}
	}
	last.settings = s.settings
	return last
}

func (s *session) newStep() *step {
	next := &step{settings: s.settings, read: map[string]bool{}, written: map[string]bool{}}
	s.steps = append(s.steps, next)
	return next
}

// noteTables records what a query reads and writes, and warns where it would miss rows of the same script.
func (s *session) noteTables(current *step, sink *plan.Node) {
	for _, n := range plan.Sorted(sink) {
		s.result.noteAccess(n)
		table := n.Table()
		if table == nil {
			continue
		}
		path := table.Path()
		if is[*plan.Scan](n.Op) {
			current.read[path] = true
			writesIt := func(other *step) bool { return other != current && other.written[path] }
			if s.Mode == Debug && slices.ContainsFunc(s.steps, writesIt) {
				s.warnf(diag.ReadsOwnOutput, n.Span,
					"a debug run writes nothing, so table %q lacks the rows of the INSERT above", table.Name)
			}
		} else {
			current.written[path] = true
		}
		if current.read[path] && current.written[path] {
			const message = "table %q is read and written at the same time, so the reader may not see the new rows"
			s.diags.Add(diag.Warnf(diag.ReadsOwnOutput, n.Span, message, table.Name).
				WithHint("in batch mode, statements run one after another"))
		}
	}
}
