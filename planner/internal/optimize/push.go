package optimize

import (
	"math"
	"slices"

	"sluice/internal/sql/diag"
	"sluice/internal/sql/expr"
	"sluice/internal/sql/fn"
	"sluice/internal/sql/plan"
	"sluice/internal/sql/types"
	"sluice/planner/internal/abandon"
)

// Bounds on moving conditions and merging projections, which keep planning linear in stacked views.
const (
	maxPending     = 64
	maxInlinedSize = 256
)

func (o *optimizer) fold(e *expr.Expr) *expr.Expr { return expr.Fold(e, o.env) }

// push copies n into a tree whose rows satisfy the conditions, each applied as early as it can be.
func (o *optimizer) push(n *plan.Node, conditions []*expr.Expr) *plan.Node {
	abandon.IfDone(o.ctx)
	o.copied++
	if o.copied > MaxOperators {
		refuse(diag.Errorf(diag.LimitExceeded, n.Span,
			"with its views spelt out, the query has more than the limit of %d operators", MaxOperators))
	}
	var below, above []*expr.Expr
	split := func(passes func(*expr.Expr) bool) {
		for _, c := range conditions {
			if len(below) < maxPending && expr.Deterministic(c) && passes(c) {
				below = append(below, c)
			} else {
				above = append(above, c)
			}
		}
	}
	var result *plan.Node
	switch op := n.Op.(type) {
	case *plan.Calc:
		projections := expr.Map(op.Projections, o.fold)
		split(func(c *expr.Expr) bool {
			inlined := expr.Inline(c, projections)
			return expr.Size(inlined, maxInlinedSize) <= max(maxInlinedSize, expr.Size(c, math.MaxInt)) && expr.Deterministic(inlined)
		})
		below = expr.Map(below, func(c *expr.Expr) *expr.Expr { return o.fold(expr.Inline(c, projections)) })
		result = with(n, &plan.Calc{Projections: projections}, o.push(n.Input(), append(factored(o.fold(op.Filter)), below...)))
	case *plan.Union:
		split(func(*expr.Expr) bool { return true })
		result = with(n, op, mapped(n.Inputs, func(input *plan.Node) *plan.Node { return o.push(input, below) })...)
	case *plan.Aggregate:
		split(func(c *expr.Expr) bool { return len(op.Keys) > 0 && within(c, 0, len(op.Keys)) })
		below = expr.Map(below, func(c *expr.Expr) *expr.Expr { return expr.Renumber(c, func(i int) int { return op.Keys[i] }) })
		result = with(n, op, o.push(n.Input(), below))
	case *plan.Correlate:
		split(func(c *expr.Expr) bool { return within(c, 0, len(n.Input().Columns)) })
		folded := *op
		folded.Args = expr.Map(op.Args, o.fold)
		result = with(n, &folded, o.push(n.Input(), below))
	case *plan.Join:
		return o.pushJoin(n, op, conditions)
	case *plan.SetOp:
		return o.push(lowerSetOp(n, op), conditions)
	case *plan.Over:
		result, above = o.recogniseRank(with(n, op, o.push(n.Input(), nil)), conditions)
	case *plan.Watermark:
		if o.batch {
			return o.push(n.Input(), conditions)
		}
		result = with(n, op, o.push(n.Input(), nil))
		above = conditions
	default:
		result = with(n, op, mapped(n.Inputs, func(input *plan.Node) *plan.Node { return o.push(input, nil) })...)
		above = conditions
	}
	return result.Filter(n.Span, above...)
}

// within reports whether e reads only the columns from first up to end.
func within(e *expr.Expr, first, end int) bool {
	return expr.Find(e, func(part *expr.Expr) bool {
		return part.Op == expr.OpColumn && (part.Index < first || part.Index >= end)
	}) == nil
}

// factored lists the conjuncts of e, taking what all the branches of an OR share out of it.
func factored(e *expr.Expr) (conjuncts []*expr.Expr) {
	for _, c := range expr.Conjuncts(e) {
		if !c.IsCall("OR") || len(c.Args) > maxPending {
			conjuncts = append(conjuncts, c)
			continue
		}
		in := func(list []*expr.Expr) func(*expr.Expr) bool {
			return func(x *expr.Expr) bool {
				return slices.ContainsFunc(list, func(y *expr.Expr) bool { return expr.Equal(x, y) })
			}
		}
		shared := expr.Conjuncts(c.Args[0])
		for _, branch := range c.Args[1:] {
			has := in(expr.Conjuncts(branch))
			shared = slices.DeleteFunc(shared, func(x *expr.Expr) bool { return !has(x) })
		}
		rests := expr.Map(c.Args, func(branch *expr.Expr) *expr.Expr {
			return expr.And(slices.DeleteFunc(expr.Conjuncts(branch), in(shared))...)
		})
		conjuncts = append(conjuncts, shared...)
		if !slices.ContainsFunc(rests, (*expr.Expr).IsTrue) {
			conjuncts = append(conjuncts, expr.Or(rests...))
		}
	}
	return conjuncts
}

// rejectsNulls reports whether c cannot hold when the columns from first up to end are all NULL.
func rejectsNulls(c *expr.Expr, first, end int) bool {
	var isNull func(e *expr.Expr) bool
	isNull = func(e *expr.Expr) bool {
		if e.Op == expr.OpCall {
			f := fn.Lookup(e.Name)
			return e.IsCall("IN") && isNull(e.Args[0]) || f.Prepare != nil && !f.SeesNulls && slices.ContainsFunc(e.Args, isNull)
		}
		return e.Op == expr.OpColumn && first <= e.Index && e.Index < end
	}
	return isNull(c) || (c.IsCall("IS NOT NULL") || c.IsCall("IS TRUE")) && isNull(c.Args[0])
}

// narrowedKind is the kind of an outer join whose padded rows the conditions would drop anyway.
func narrowedKind(kind plan.JoinKind, conditions []*expr.Expr, width int) plan.JoinKind {
	if !kind.KeepsRight() {
		return kind
	}
	rejected := func(first, end int) bool {
		return slices.ContainsFunc(conditions, func(c *expr.Expr) bool { return rejectsNulls(c, first, end) })
	}
	switch left, right := kind.PadsLeft() && !rejected(0, width), kind.PadsRight() && !rejected(width, math.MaxInt); {
	case left && right:
		return plan.Full
	case left:
		return plan.Right
	case right:
		return plan.Left
	}
	return plan.Inner
}

func (o *optimizer) pushJoin(n *plan.Node, op *plan.Join, conditions []*expr.Expr) *plan.Node {
	width := len(n.Inputs[0].Columns)
	join := &plan.Join{Kind: narrowedKind(op.Kind, conditions, width), AsOf: op.AsOf}
	eventTime := op.AsOf != nil && n.Inputs[0].Columns[op.AsOf.LeftTime].Type.Time != types.ProcTime
	var left, right, on, above []*expr.Expr
	place := func(c *expr.Expr, toLeft, toRight bool, otherwise *[]*expr.Expr) {
		switch movable := expr.Deterministic(c); {
		case movable && toLeft && within(c, 0, width):
			left = append(left, c)
		case movable && toRight && op.AsOf == nil && within(c, width, math.MaxInt):
			right = append(right, expr.Shift(c, -width))
		default:
			*otherwise = append(*otherwise, c)
		}
	}
	for _, c := range factored(o.fold(op.Condition)) {
		place(c, !join.Kind.PadsRight() && join.Kind != plan.Anti && !eventTime, !join.Kind.PadsLeft(), &on)
	}
	for _, c := range conditions {
		rest := &above
		if join.Kind == plan.Inner && !eventTime {
			rest = &on
		}
		place(c, !join.Kind.PadsLeft() && !eventTime, !join.Kind.PadsRight(), rest)
	}
	join.Condition = expr.And(on...)
	return with(n, join, o.push(n.Inputs[0], left), o.push(n.Inputs[1], right)).Filter(n.Span, above...)
}

// lowerSetOp spells INTERSECT and EXCEPT with joins and aggregates.
func lowerSetOp(n *plan.Node, op *plan.SetOp) *plan.Node {
	left := n.Inputs[0]
	right := n.Inputs[1]
	width := len(n.Columns)
	if !op.All {
		join := &plan.Join{Kind: plan.Semi}
		if op.Except {
			join.Kind = plan.Anti
		}
		for i := range width {
			join.Condition = expr.And(join.Condition,
				expr.MustCall("IS NOT DISTINCT FROM", left.Column(i), expr.Shift(right.Column(i), width)))
		}
		return left.Join(n.Span, join, right).Distinct(n.Span)
	}
	count := types.BigInt.WithNotNull(true)
	left = left.Extend(n.Span, expr.Bool(true), expr.Bool(false))
	right = right.Extend(n.Span, expr.Bool(false), expr.Bool(true))
	both := plan.New(&plan.Union{}, slices.Concat(n.Columns, left.Columns[width:]), n.Span, left, right)
	counted := plan.New(&plan.Aggregate{Keys: plan.Range(0, width), Calls: []plan.AggCall{
		{Function: "COUNT", Filter: new(width), Type: count}, {Function: "COUNT", Filter: new(width + 1), Type: count},
	}}, append(slices.Clip(n.Columns), types.Field{Name: "$left", Type: count}, types.Field{Name: "$right", Type: count}), n.Span, both)
	times := expr.MustCall(map[bool]string{true: "-", false: "LEAST"}[op.Except], counted.Column(width), counted.Column(width+1))
	repeated := plan.New(&plan.Correlate{Function: plan.Replicate, Args: []*expr.Expr{times}}, counted.Columns, n.Span, counted)
	return repeated.Project(n.Span, repeated.Identity()[:width])
}
