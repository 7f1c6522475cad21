package plan

import (
	"slices"
	"strconv"

	"sluice/internal/sql/diag"
	"sluice/internal/sql/expr"
	"sluice/internal/sql/types"
)

// Column refers to one of n's columns.
func (n *Node) Column(i int) *expr.Expr { return expr.Column(i, n.Columns[i].Type) }

// Identity refers to each of n's columns in turn.
func (n *Node) Identity() []*expr.Expr { return n.Pick(Range(0, len(n.Columns))) }

// Pick refers to some of n's columns.
func (n *Node) Pick(columns []int) []*expr.Expr {
	refs := make([]*expr.Expr, len(columns))
	for k, i := range columns {
		refs[k] = n.Column(i)
	}
	return refs
}

// Range lists the columns from first up to end.
func Range(first, end int) []int {
	columns := make([]int, end-first)
	for i := range columns {
		columns[i] = first + i
	}
	return columns
}

// Project computes expressions over n. Those beyond the given names are named after the column that
// they copy, or else by their position.
func (n *Node) Project(span diag.Span, exprs []*expr.Expr, names ...string) *Node {
	columns := make([]types.Field, len(exprs))
	for i, e := range exprs {
		columns[i].Type = e.Type
		switch {
		case i < len(names):
			columns[i].Name = names[i]
		case e.Op == expr.OpColumn && e.Depth == 0:
			columns[i].Name = n.Columns[e.Index].Name
		default:
			columns[i].Name = "$f" + strconv.Itoa(i)
		}
	}
	return New(&Calc{Projections: exprs}, columns, span, n)
}

// Extend adds columns after those of n.
func (n *Node) Extend(span diag.Span, exprs ...*expr.Expr) *Node {
	if len(exprs) == 0 {
		return n
	}
	return n.Project(span, append(n.Identity(), exprs...))
}

// Filter keeps the rows of n for which every condition holds.
func (n *Node) Filter(span diag.Span, conditions ...*expr.Expr) *Node {
	condition := expr.And(conditions...)
	if condition.IsTrue() {
		return n
	}
	return New(&Calc{Filter: condition, Projections: n.Identity()}, n.Columns, span, n)
}

// Distinct keeps one of each row of n.
func (n *Node) Distinct(span diag.Span) *Node {
	return New(&Aggregate{Keys: Range(0, len(n.Columns))}, n.Columns, span, n)
}

// Join joins n with another node.
func (n *Node) Join(span diag.Span, op *Join, right *Node) *Node {
	return New(op, JoinColumns(op.Kind, n.Columns, right.Columns), span, n, right)
}

// JoinColumns are the columns of a join, nullable where it pads them.
func JoinColumns(kind JoinKind, left, right []types.Field) []types.Field {
	if !kind.KeepsRight() {
		return left
	}
	columns := slices.Concat(left, right)
	for i := range columns {
		if i < len(left) && kind.PadsLeft() || i >= len(left) && kind.PadsRight() {
			columns[i].Type.NotNull = false
		}
	}
	return columns
}

// Names lists the names of n's columns.
func (n *Node) Names() []string { return types.Names(n.Columns) }

// NotTimeAttribute is the error for an operator that is given a plain timestamp to keep time by.
func NotTimeAttribute(at diag.Span, operator, column string) diag.Diagnostic {
	const hint = "use a column that has a WATERMARK, or PROCTIME(). " +
		"Arithmetic, CAST, GROUP BY and regular joins make it plain; after a window, use window_time"
	problem := diag.Errorf(diag.NotTimeAttribute, at, "%s needs a time attribute, and %q is a plain timestamp", operator, column)
	return problem.WithHint(hint)
}
