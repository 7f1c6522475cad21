package planner

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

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
	statements    int
}

// flow is one query or INSERT, planned.
type flow struct {
	// logical is the sink over the binder's operators, and physical the same once optimised. That is
	// nil if the query is wrong, or if Sluice cannot see into it.
	logical, physical *plan.Node
	target            *catalog.ID
	partial           bool
}

// unsupported reports valid SQL that the embedded engine cannot run.
func (s *session) unsupported(at diag.Span, format string, args ...any) {
	kind := s.result.Statements[s.current].Kind
	if s.stores() || s.Mode == Job && kind == "select" || kind == "explain" || strings.HasSuffix(kind, "_view") {
		return
	}
	d := diag.Warnf(diag.Unsupported, at, "not supported by the embedded engine: "+format, args...).WithHint("the script is valid, and needs Apache Flink: name a cluster")
	s.result.NeedsFlink = true
	if s.Engine == Embedded {
		d.Severity = diag.Error
	}
	if s.Engine != Flink {
		s.diags.Add(d)
	}
}

func (s *session) optimised(sink *plan.Node, partial bool, diagsBefore int) *flow {
	f := &flow{logical: sink, partial: partial}
	if s.diags[diagsBefore:].HasErrors() {
		return f
	}
	if partial {
		if !s.diags.HasErrors() {
			s.unsupported(sink.Span, "the statement uses something that only Flink knows")
		}
		return f
	}
	if v := s.settings; settings.MiniBatch.Get(v) && !v.Batch() && (settings.MiniBatchLatency.Get(v) <= 0 || settings.MiniBatchSize.Get(v) <= 0) {
		s.diags.Add(diag.Warnf(diag.InvalidSetting, sink.Span, "Flink refuses mini-batches without a latency and a size").
			WithHint("SET '%s' and '%s'", settings.MiniBatchLatency.Name, settings.MiniBatchSize.Name))
	}
	var found diag.List
	f.physical, found = optimize.Query(sink, s.settings)
	s.diags.Add(found...)
	if f.physical != nil {
		s.checkSupport(f.physical)
	}
	return f
}

func (s *session) checkSupport(sink *plan.Node) {
	for _, n := range plan.Sorted(sink) {
		for _, e := range plan.Expressions(n.Op) {
			if e == nil || e.Args == nil && e.Op != expr.OpExternal {
				continue
			}
			if problem := expr.Unsupported(e); problem != nil {
				what, _ := errors.AsType[*fn.UnsupportedError](problem)
				s.unsupported(cmp.Or(problem.Span, n.Span), "%s (%s)", what.What, problem.Function)
			}
		}
		if over, ok := n.Op.(*plan.Over); ok && slices.ContainsFunc(over.Calls, func(c plan.AggCall) bool { return c.Type.IsUnchecked() }) {
			s.unsupported(n.Span, "a user-defined function")
		}
	}
	if slices.ContainsFunc(sink.Columns, func(c types.Field) bool { return c.Type.Kind == types.KindOpaque || c.Type.IsUnchecked() }) {
		s.unsupported(sink.Span, "a column has a type that only Flink has")
	}
}

func (s *session) outputName(base string) string {
	for s.outputNames[base]++; s.outputNames[base] > 1; s.outputNames[base]++ {
		base += "_" + strconv.Itoa(s.outputNames[base])
	}
	return base
}

func (s *session) planQuery(q ast.Query) *flow {
	before := len(s.diags)
	r := bind.Query(s.env(), q)
	if !r.Open && !s.diags[before:].HasErrors() && s.result.Statements[s.current].Kind == "select" {
		s.result.Statements[s.current].Columns = r.Node.Columns
	}
	return s.optimised(plan.New(&plan.Sink{Output: "query"}, r.Node.Columns, q.Pos(), r.Node), r.Partial, before)
}

func (s *session) query(q ast.Query) {
	if f := s.planQuery(q); s.Mode != Job {
		s.schedule(q.Pos(), f)
	} else {
		s.diags.Add(diag.Warnf(diag.NoEffect, q.Pos(), "a job has nobody to show this query to, so it is left out"))
	}
}

// schedule adds the flows of one statement to the script's dataflows.
func (s *session) schedule(at diag.Span, flows ...*flow) {
	if s.Mode == Save {
		return
	}
	if s.Mode == Execute {
		s.diags.Add(diag.Errorf(diag.WrongMode, at, "this request only changes the catalog, and this statement reads or writes rows").WithHint("debug it, or submit it as a job"))
		return
	}
	if s.awaited > s.current && slices.ContainsFunc(flows, func(f *flow) bool { return f.partial }) {
		return
	}
	st := s.step(at)
	for _, f := range flows {
		sink := f.logical.Op.(*plan.Sink)
		sink.Output = s.outputName(sink.Output)
		s.result.Outputs = append(s.result.Outputs, Output{Name: sink.Output, Span: f.logical.Span, Columns: f.logical.Columns, Key: upsertKey(sink.Table)})
		s.result.traced = append(s.result.traced, traced{f.logical, f.target, f.partial})
		if f.physical != nil {
			st.sinks = append(st.sinks, f.physical)
			s.noteTables(st, f.physical)
		}
	}
	if len(flows) > 0 && flows[0].target != nil {
		st.statements++
		if st.statements == 2 {
			d := diag.Warnf(diag.OneJob, flows[0].logical.Span, "this INSERT runs in one job with those before it")
			d.Severity = diag.Info
			s.diags.Add(d)
		}
	}
}

func upsertKey(sink *plan.Table) []int {
	if sink == nil || !sink.Changelog.Has(types.UpdateAfter) || sink.Changelog.Has(types.UpdateBefore) {
		return nil
	}
	return sink.PrimaryKey
}

// step gives the dataflow that the current statement joins: a new one in batch mode, else the last.
func (s *session) step(at diag.Span) *step {
	n := len(s.steps)
	joins := n > 0 && !s.settings.Batch() && !s.steps[n-1].settings.Batch()
	if joins && settings.TimeZone.Get(s.settings) != settings.TimeZone.Get(s.steps[n-1].settings) {
		joins = s.Mode != Debug
		if s.Mode == Job && s.flink == nil {
			s.checkOneJob(at, settings.TimeZone.Name)
		}
	}
	if joins {
		s.steps[n-1].settings = s.settings
		return s.steps[n-1]
	}
	s.steps = append(s.steps, &step{settings: s.settings, read: map[string]bool{}, written: map[string]bool{}})
	return s.steps[len(s.steps)-1]
}

// checkOneJob refuses a statement that joins a job although a setting has changed, unless the key is empty.
func (s *session) checkOneJob(at diag.Span, changed string) {
	if changed != "" {
		s.diags.Add(diag.Errorf(diag.Unsupported, at, "this statement runs in one job with an earlier one, and '%s' has changed in between", changed).
			WithHint("a job has one value of it: move the SET above both, or make two scripts"))
	}
}

func (s *session) noteTables(st *step, sink *plan.Node) {
	for _, n := range plan.Sorted(sink) {
		if source := s.result.sourceAt(n); source != nil {
			source.Scanned, source.LookedUp = source.Scanned || is[*plan.Scan](n.Op), source.LookedUp || is[*plan.LookupJoin](n.Op)
		}
		table := n.Table()
		if table == nil {
			continue
		}
		if is[*plan.Scan](n.Op) {
			st.read[table.Path()] = true
			if s.Mode == Debug && slices.ContainsFunc(s.steps, func(earlier *step) bool { return earlier != st && earlier.written[table.Path()] }) {
				s.diags.Add(diag.Warnf(diag.ReadsOwnOutput, n.Span, "a debug run writes nothing, so table %q lacks the rows of the INSERT above", table.Name))
			}
		} else {
			st.written[table.Path()] = true
		}
		if st.read[table.Path()] && st.written[table.Path()] {
			s.diags.Add(diag.Warnf(diag.ReadsOwnOutput, n.Span, "table %q is read and written at the same time, so the reader may not see the new rows", table.Name).
				WithHint("in batch mode, statements run one after another"))
		}
	}
}
