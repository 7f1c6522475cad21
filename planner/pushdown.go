package planner

import (
	"cmp"
	"slices"

	"sluice/internal/connector/spec"
	"sluice/internal/sql/diag"
	"sluice/internal/sql/expr"
	"sluice/internal/sql/plan"
)

// checkPushdown reports where the engines differ because Flink hands a table's filters to its outside system.
func (s *session) checkPushdown(n *plan.Node) {
	switch op := n.Op.(type) {
	case *plan.Calc:
		below := n.Input()
		if _, assigns := below.Op.(*plan.Watermark); assigns {
			below = below.Input()
		}
		if scan, ok := below.Op.(*plan.Scan); ok {
			s.checkPushedFilter(scan.Table, op.Filter, n.Span)
		}
	case *plan.LookupJoin:
		s.checkPushedFilter(op.Scan.Table, op.Calc.Filter, n.Span)
		pushdown := spec.PushdownOf(op.Scan.Table.Options)
		varies := func(key plan.JoinKey) bool { return !isConstant(n.Input(), key.Left) }
		if pushdown == nil || slices.ContainsFunc(op.Keys, varies) {
			return
		}
		d := diag.Warnf(diag.FlinkDiffers, n.Span, "Flink refuses this lookup in %q: its key is a constant, which it takes for a filter",
			op.Scan.Table.Name).WithHint("%s", pushdown.Cure)
		if s.Engine == Flink && s.Mode != Debug { // A debug run may yet give the table another input.
			d.Severity = diag.Error
		}
		s.diags.Add(d)
	}
}

func (s *session) checkPushedFilter(table *plan.Table, filter *expr.Expr, at diag.Span) {
	pushdown := spec.PushdownOf(table.Options)
	if pushdown == nil || filter == nil {
		return
	}
	if found := textComparison(filter, pushdown.CollatedOperators); found != nil {
		const message = "on Flink the database compares this text of %q, " +
			"by a collation that may ignore letter case or order it otherwise; " +
			"the embedded engine compares it exactly"
		s.diags.Add(diag.Warnf(diag.FlinkDiffers, cmp.Or(found.Span, at), message, table.Name).WithHint("%s", pushdown.Cure))
	}
}

// textComparison finds in a filter a plain comparison of a column of text, which is all that Flink pushes down.
func textComparison(e *expr.Expr, operators []string) *expr.Expr {
	if e.IsCall("AND") || e.IsCall("OR") || e.IsCall("NOT") {
		for _, arg := range e.Args {
			if found := textComparison(arg, operators); found != nil {
				return found
			}
		}
	}
	isTextColumn := func(arg *expr.Expr) bool { return arg.Op == expr.OpColumn && arg.Type.IsText() }
	isComputed := func(arg *expr.Expr) bool { return arg.Op != expr.OpColumn && arg.Op != expr.OpConstant }
	if e.Op == expr.OpCall && slices.Contains(operators, e.Name) && slices.ContainsFunc(e.Args, isTextColumn) &&
		!slices.ContainsFunc(e.Args, isComputed) {
		return e
	}
	return nil
}

// isConstant reports whether a projection or a filter gives a column one value in all rows.
func isConstant(n *plan.Node, column int) bool {
	calc, ok := n.Op.(*plan.Calc)
	if !ok {
		return false
	}
	value := calc.Projections[column]
	if value.Op != expr.OpColumn {
		return value.Op == expr.OpConstant
	}
	for _, c := range expr.Conjuncts(calc.Filter) {
		for i := 0; c.IsCall("=") && i < len(c.Args); i++ {
			if expr.Equal(c.Args[i], value) && c.Args[1-i].Op == expr.OpConstant {
				return true
			}
		}
	}
	return isConstant(n.Input(), value.Index)
}
