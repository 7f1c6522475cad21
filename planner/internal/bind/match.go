package bind

import (
	"slices"

	"sluice/internal/sql/diag"
	"sluice/internal/sql/expr"
	"sluice/internal/sql/fn"
	"sluice/internal/sql/plan"
	"sluice/internal/sql/syntax/ast"
	"sluice/internal/sql/types"
)

// matchContext is the state of binding one MATCH_RECOGNIZE.
type matchContext struct {
	op *plan.Match
	// reading is the FIRST, LAST or aggregate whose argument is being bound, and named says that a
	// column in it has fixed its variable.
	reading *plan.MatchRead
	named   bool
	time    types.Type
}

func (m *matchContext) has(variable string) bool {
	return slices.ContainsFunc(m.op.Pattern, func(s plan.PatternStep) bool { return s.Variable == variable })
}

func (m *matchContext) read(r plan.MatchRead, at diag.Span) *expr.Expr {
	m.op.Reads = append(m.op.Reads, r)
	return expr.Column(len(m.op.Reads)-1, r.Type).At(at)
}

func (b *binder) match(n *ast.Match, around *scope) Relation {
	input, in := b.from(n.Table, around, nil)
	b.recordScope(n.Span, in, nil)
	op := &plan.Match{Skip: plan.SkipToNextRow}
	m := &matchContext{op: op, time: types.Unknown}
	var columns []types.Field
	key := func(x ast.Expr) (int, bool) {
		e := b.value(x, &context{scope: in, clause: "MATCH_RECOGNIZE"})
		if e.Op != expr.OpColumn && !e.Type.IsUnchecked() {
			b.errorf(diag.InvalidPattern, x.Pos(), "MATCH_RECOGNIZE partitions and orders by plain columns")
		}
		return e.Index, e.Op == expr.OpColumn
	}
	for _, x := range n.PartitionBy {
		if i, ok := key(x); ok {
			op.Partition = append(op.Partition, i)
			columns = append(columns, in.columns[i])
		}
	}
	for k, o := range n.OrderBy {
		if i, ok := key(o.X); ok {
			op.Order = append(op.Order, sortKey(o, i))
			if k == 0 {
				m.time = in.columns[i].Type
			}
		}
	}
	if !b.matchClauses(n, m) {
		return b.opaque(n.Span)
	}
	c := &context{scope: in, clause: "DEFINE", match: m}
	for _, d := range n.Defines {
		condition := b.condition(d.Cond, c)
		switch i := slices.IndexFunc(op.Pattern, func(s plan.PatternStep) bool { return s.Variable == d.Variable.Name }); {
		case i < 0: // Flink ignores a variable that the pattern lacks.
		case op.Pattern[i].Condition != nil:
			b.errorf(diag.InvalidPattern, d.Variable.Span, "the variable %s is defined twice", d.Variable.Name)
		default:
			op.Pattern[i].Condition = condition
		}
	}
	c.clause = "MEASURES"
	for _, measure := range n.Measures {
		e := b.value(measure.X, c)
		op.Measures = append(op.Measures, e)
		columns = append(columns, types.Field{Name: measure.Alias.Name, Type: e.Type})
	}
	return Relation{Node: plan.New(op, columns, n.Pattern.Span, input)}
}

// matchClauses reads the pattern and its settings, and reports whether Flink has them.
func (b *binder) matchClauses(n *ast.Match, m *matchContext) bool {
	refuse := func(at diag.Span, format string, args ...any) bool {
		b.errorf(diag.InvalidPattern, at, format, args...)
		return false
	}
	switch {
	case n.OrderBy == nil:
		return refuse(n.Pattern.Span, "MATCH_RECOGNIZE needs ORDER BY a time attribute")
	case n.AllRows:
		return refuse(n.Pattern.Span, "Flink has no ALL ROWS PER MATCH; use ONE ROW PER MATCH")
	case n.Subsets != nil || n.AnchorStart || n.AnchorEnd:
		return refuse(n.Pattern.Span, "Flink's patterns have no SUBSET, ^ or $")
	case !b.patternSteps(n.Pattern, m):
		return false
	}
	if last := m.op.Pattern[len(m.op.Pattern)-1]; last.Min != last.Max && last.Max != 1 && !last.Reluctant {
		return refuse(n.Pattern.Span,
			"a pattern cannot end with the greedy quantifier on %s; add ? to it, or a variable after it", last.Variable)
	}
	if !slices.ContainsFunc(m.op.Pattern, func(s plan.PatternStep) bool { return s.Min > 0 }) {
		return refuse(n.Pattern.Span, "this pattern can match no rows at all; make one variable required")
	}
	if n.Within != nil {
		within := b.expr(n.Within, &context{scope: &scope{}, clause: "WITHIN"})
		m.op.Within, _ = within.AsInt()
		if within.Type.Kind == types.KindIntervalYearMonth {
			return refuse(n.Within.Span, "WITHIN cannot be measured in MONTH or YEAR")
		}
	}
	if n.Skip != nil {
		m.op.Skip = [...]plan.Skip{plan.SkipToNextRow, plan.SkipPastLastRow, plan.SkipToFirst, plan.SkipToLast}[n.Skip.Kind]
		if v := n.Skip.Variable; v != nil {
			m.op.SkipTo = v.Name
			if !m.has(v.Name) {
				return refuse(v.Span, "the pattern has no variable %s", v.Name)
			}
		}
	}
	return true
}

func (b *binder) patternSteps(p *ast.Pattern, m *matchContext) bool {
	step := plan.PatternStep{Min: 1, Max: 1}
	variable := p
	switch p.Kind {
	case ast.PatternSequence:
		return !slices.ContainsFunc(p.Items, func(item *ast.Pattern) bool { return !b.patternSteps(item, m) })
	case ast.PatternRepeat:
		step = plan.PatternStep{Min: max(p.Min, 0), Max: p.Max, Reluctant: p.Reluctant}
		variable = p.Items[0]
	}
	switch {
	case variable.Kind != ast.PatternVariable:
		b.errorf(diag.InvalidPattern, p.Span,
			"Flink's patterns are a sequence of variables, with no groups, alternatives, exclusions or PERMUTE")
	case m.has(variable.Variable.Name):
		b.errorf(diag.InvalidPattern, p.Span, "the pattern has the variable %s twice", variable.Variable.Name)
	case step.Max >= 0 && step.Max < max(step.Min, 1), step.Min == 0 && step.Max == 1 && step.Reluctant:
		b.errorf(diag.InvalidPattern, p.Span, "Flink does not take this quantifier")
	default:
		step.Variable = variable.Variable.Name
		m.op.Pattern = append(m.op.Pattern, step)
		return true
	}
	return false
}

func (b *binder) matchColumn(n *ast.Name, c *context) *expr.Expr {
	m := c.match
	variable := ""
	if first := n.Parts[0].Name; len(n.Parts) > 1 && m.has(first) {
		variable = first
		n = &ast.Name{Span: n.Span, Parts: n.Parts[1:]}
	}
	e := b.column(n, c.scope)
	if m.reading == nil {
		return m.read(plan.MatchRead{
			Function: plan.ReadLast,
			Variable: variable,
			Args:     []*expr.Expr{e},
			Type:     e.Type.WithTime(types.NoTime),
		}, n.Span)
	}
	if m.named && m.reading.Variable != variable {
		return b.errorf(diag.InvalidPattern, n.Span, "%s can read the rows of only one variable", m.reading.Function)
	}
	m.reading.Variable, m.named = variable, true
	return e
}

func isMatchRead(name string, builtin *fn.Function) bool {
	return slices.Contains([]string{
		plan.ReadFirst, plan.ReadLast, plan.ReadRowTime, plan.ReadProcTime, "PREV", "NEXT", "CLASSIFIER", "MATCH_NUMBER",
	}, name) ||
		builtin != nil && builtin.Kind == fn.Aggregate
}

func (b *binder) matchRead(n *ast.Call, name string, c *context) *expr.Expr {
	m := c.match
	r := plan.MatchRead{Function: name}
	if m.reading != nil {
		return b.errorf(diag.InvalidPattern, n.Span, "%s cannot stand inside %s", name, m.reading.Function)
	}
	written := n.Args
	if len(written) == 1 && name == "COUNT" {
		if star, ok := written[0].(*ast.Star); ok {
			written = nil
			if star.Qualifier != nil {
				r.Variable = star.Qualifier.String()
			}
		}
	}
	m.reading = &r
	m.named = false
	r.Args = b.values(written, c)
	m.reading = nil
	switch name {
	case plan.ReadRowTime:
		r.Args = nil
		r.Type = types.Type{Kind: m.time.Kind, Precision: 3, NotNull: true, Time: types.RowTime}
	case plan.ReadProcTime:
		r.Type = types.TimestampLTZ(3).WithNotNull(true).WithTime(types.ProcTime)
	case plan.ReadFirst, plan.ReadLast:
		offset := int64(0)
		constant := len(r.Args) == 1
		if len(r.Args) == 2 {
			offset, constant = r.Args[1].AsInt()
		}
		if !constant || offset < 0 {
			return b.errorf(diag.InvalidArguments, n.Span,
				"%[1]s is written %[1]s(variable.column [, rows]), with a whole number of rows", name)
		}
		r.Args, r.Offset, r.Type = r.Args[:1], int(offset), r.Args[0].Type.WithTime(types.NoTime)
	default:
		if fn.Lookup(name) == nil || n.Distinct || n.Over != nil || n.Filter != nil {
			return b.errorf(diag.NotInFlink, n.Span,
				"Flink's MATCH_RECOGNIZE does not have this form of %s; it has FIRST, LAST and plain aggregates", name)
		}
		e := b.checked(expr.CallAggregate(n.Span, name, true, r.Args...))
		if isVariance(name) && !e.Type.IsUnchecked() {
			argumentType := func() types.Type { return e.Type }
			return b.varianceOf(n, name, argumentType, func(function string, of func(x *expr.Expr) *expr.Expr) *expr.Expr {
				part := b.checked(expr.CallAggregate(n.Span, function, true, of(e.Args[0])))
				return m.read(plan.MatchRead{Function: part.Name, Variable: r.Variable, Args: part.Args, Type: part.Type}, n.Span)
			})
		}
		r.Function = e.Name
		r.Args = e.Args
		r.Type = e.Type
	}
	return m.read(r, n.Span)
}
