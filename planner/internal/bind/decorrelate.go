package bind

import (
	"slices"

	"sluice/internal/sql/diag"
	"sluice/internal/sql/expr"
	"sluice/internal/sql/plan"
	"sluice/internal/sql/types"
)

func isOuter(e *expr.Expr) bool { return e.Op == expr.OpColumn && e.Depth > 0 }

func correlated(exprs ...*expr.Expr) bool {
	return slices.ContainsFunc(exprs, func(e *expr.Expr) bool { return expr.Find(e, isOuter) != nil })
}

// lifting moves the conditions that refer to an outer query from within a plan to its top.
type lifting struct {
	// plain holds the nodes that are known to refer to no outer query.
	plain  map[*plan.Node]bool
	failed bool
}

// decorrelate returns a node with the columns of n, then others that the lifted conditions need.
func (b *binder) decorrelate(n *plan.Node, at diag.Span) (*plan.Node, []*expr.Expr) {
	l := &lifting{plain: map[*plan.Node]bool{}}
	lifted, conditions := l.lift(n)
	if l.failed {
		b.unverified(at, "Sluice cannot turn this correlated subquery into a join")
		return n, nil
	}
	return lifted, conditions
}

func (l *lifting) lift(n *plan.Node) (*plan.Node, []*expr.Expr) {
	if l.plain[n] || l.failed {
		return n, nil
	}
	inputs := make([]*plan.Node, len(n.Inputs))
	conditions := make([][]*expr.Expr, len(n.Inputs))
	lifted := 0
	for i, input := range n.Inputs {
		inputs[i], conditions[i] = l.lift(input)
		lifted += len(conditions[i])
	}
	l.plain[n] = lifted == 0 && !correlated(plan.Expressions(n.Op)...)
	if l.plain[n] {
		return n, nil
	}
	switch op := n.Op.(type) {
	case *plan.Calc:
		if !correlated(op.Projections...) {
			return liftCalc(n, op, inputs[0], conditions[0])
		}
	case *plan.Join:
		if op.AsOf == nil && !op.Kind.PadsLeft() && (op.Kind == plan.Inner || conditions[1] == nil && !correlated(op.Condition)) {
			return liftJoin(n, op, inputs, conditions)
		}
	case *plan.Aggregate:
		if keys, ok := equatedColumns(conditions[0]); ok {
			return liftAggregate(n, op, inputs[0], conditions[0], keys)
		}
	case *plan.Sort:
		if keys, ok := equatedColumns(conditions[0]); ok && op.Limit != nil {
			return liftLimit(n, op, inputs[0], keys), conditions[0]
		}
	}
	l.failed = true
	return n, nil
}

func splitCorrelated(condition *expr.Expr) (own, outer []*expr.Expr) {
	for _, e := range expr.Conjuncts(condition) {
		if correlated(e) {
			outer = append(outer, e)
		} else {
			own = append(own, e)
		}
	}
	return own, outer
}

// carry projects values from input, then the largest parts of the conditions that use only its columns.
func carry(n, input *plan.Node, values, conditions []*expr.Expr) (*plan.Node, []*expr.Expr) {
	p := &projection{values: slices.Clone(values), indexed: len(values)}
	var replace func(e *expr.Expr) *expr.Expr
	replace = func(e *expr.Expr) *expr.Expr {
		if !correlated(e) && len(expr.Columns(e)) > 0 {
			return expr.Column(p.column(e), e.Type)
		}
		return e.MapArgs(replace)
	}
	conditions = expr.Map(conditions, replace)
	return input.Project(n.Span, p.values, n.Names()...), conditions
}

func liftCalc(n *plan.Node, op *plan.Calc, input *plan.Node, below []*expr.Expr) (*plan.Node, []*expr.Expr) {
	own, outer := splitCorrelated(op.Filter)
	return carry(n, input.Filter(n.Span, own...), op.Projections, append(outer, below...))
}

func liftJoin(n *plan.Node, op *plan.Join, inputs []*plan.Node, below [][]*expr.Expr) (*plan.Node, []*expr.Expr) {
	width := len(n.Inputs[0].Columns)
	newWidth := len(inputs[0].Columns)
	moved := func(e *expr.Expr) *expr.Expr {
		return expr.Renumber(e, func(i int) int {
			if i < width {
				return i
			}
			return i - width + newWidth
		})
	}
	own, outer := splitCorrelated(moved(op.Condition))
	joined := inputs[0].Join(n.Span, &plan.Join{Kind: op.Kind, Condition: expr.And(own...)}, inputs[1])
	right := expr.Map(below[1], func(e *expr.Expr) *expr.Expr { return expr.Shift(e, newWidth) })
	return carry(n, joined, expr.Map(n.Identity(), moved), slices.Concat(outer, below[0], right))
}

// equatedColumns lists the columns of the conditions, if each equates one with a value of the outer row.
func equatedColumns(conditions []*expr.Expr) ([]int, bool) {
	for _, e := range conditions {
		if len(expr.Columns(e)) == 0 {
			continue
		}
		own := slices.IndexFunc(e.Args, func(a *expr.Expr) bool { return a.Op == expr.OpColumn && a.Depth == 0 })
		if !e.IsCall("=") && !e.IsCall("IS NOT DISTINCT FROM") || own < 0 || len(expr.Columns(e.Args[1-own])) > 0 {
			return nil, false
		}
	}
	return expr.Columns(conditions...), true
}

func liftAggregate(n *plan.Node, op *plan.Aggregate, input *plan.Node, conditions []*expr.Expr, keys []int) (*plan.Node, []*expr.Expr) {
	var columns []types.Field
	for _, k := range keys {
		columns = append(columns, input.Columns[k])
	}
	grouped := plan.New(&plan.Aggregate{Keys: slices.Concat(keys, op.Keys), Calls: op.Calls}, append(columns, n.Columns...), n.Span, input)
	return carry(n, grouped, grouped.Identity()[len(keys):], expr.Map(conditions, func(e *expr.Expr) *expr.Expr {
		return expr.Renumber(e, func(i int) int { return slices.Index(keys, i) })
	}))
}

// liftLimit turns a limit for each outer row into a top-N for each key.
func liftLimit(n *plan.Node, op *plan.Sort, input *plan.Node, keys []int) *plan.Node {
	over := &plan.Over{
		Partition: keys,
		Order:     op.Order,
		Frame:     plan.Frame{Rows: true, Upper: new(int64(0))},
		Calls:     []plan.AggCall{{Function: "ROW_NUMBER", Type: countType}},
	}
	numbered := plan.New(over, append(slices.Clip(input.Columns), types.Field{Name: "$number", Type: countType}), n.Span, input)
	number := numbered.Column(len(input.Columns))
	return numbered.Filter(n.Span,
		expr.MustCall(">", number, expr.Int(op.Offset, types.BigInt)), expr.MustCall("<=", number, expr.Int(op.Last(), types.BigInt)))
}
