package optimize

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"sluice/internal/sql/diag"
	"sluice/internal/sql/expr"
	"sluice/internal/sql/plan"
	"sluice/internal/sql/types"
)

// tableName names the first table that n reads, for messages.
func tableName(n *plan.Node) string {
	for len(n.Inputs) > 0 {
		n = n.Input()
	}
	if scan, ok := n.Op.(*plan.Scan); ok {
		return strconv.Quote(scan.Table.Name)
	}
	return "the right side"
}

// versions gives the right side of a temporal join, which takes upserts as they come.
func versions(n *plan.Node) *plan.Node {
	switch op := n.Op.(type) {
	case *plan.Normalize:
		return n.Input()
	case *plan.Calc:
		if op.Filter != nil {
			refuse(diag.Errorf(diag.InvalidTemporalJoin, n.Span,
				"the versions of %s cannot be filtered before a temporal join; filter after it", tableName(n)))
		}
		return with(n, op, versions(n.Input()))
	}
	return n
}

func (o *optimizer) temporalJoin(j *joining, leftTime int) {
	fail := func(hint, format string, args ...any) {
		refuse(diag.Errorf(diag.InvalidTemporalJoin, j.logical.Span, format, args...).WithHint("%s", hint))
	}
	left := j.sides[0].Columns[leftTime]
	right := j.sides[1]
	name := tableName(right)
	rightTime := slices.IndexFunc(right.Columns, func(c types.Field) bool { return c.Type.Time == types.RowTime })
	key := slices.IndexFunc(right.UpsertKeys, func(key []int) bool { return subset(key, j.RightKeys()) })
	switch {
	case o.batch:
		fail("use a regular join", "batch mode has no temporal join in event time")
	case left.Type.Time != types.RowTime:
		refuse(plan.NotTimeAttribute(j.logical.Span, "FOR SYSTEM_TIME AS OF", left.Name))
	case right.UpsertKeys == nil:
		fail("declare a PRIMARY KEY, or keep the last row of each key with ROW_NUMBER in a view",
			"a temporal join needs a primary key, and %s has none", name)
	case rightTime < 0:
		fail("declare a WATERMARK on it", "a temporal join needs to know when each version of %s began, and it has no event time", name)
	case right.Columns[rightTime].Type.Kind != left.Type.Kind:
		fail("give both sides the same type",
			"the event time of %s is %s, and the left side's is %s", name, right.Columns[rightTime].Type.Kind, left.Type.Kind)
	case key < 0:
		fail("equate each of its columns in ON", "the condition must cover the primary key of %s, which is %s", name,
			strings.Join(picked(right.Names(), right.UpsertKeys[0]), ", "))
	}
	// The versions are those of the primary key; any other equality is tested on the version found.
	j.Keys = slices.DeleteFunc(j.Keys, func(k plan.JoinKey) bool {
		other := !slices.Contains(right.UpsertKeys[key], k.Right)
		if other {
			j.extra = append(j.extra,
				expr.MustCall("=", j.sides[0].Column(k.Left), expr.Shift(right.Column(k.Right), len(j.sides[0].Columns))))
		}
		return other
	})
	for i := range j.Keys { // Flink finds the versions by their key, be that NULL or not.
		j.Keys[i].NullSafe = true
	}
	j.AsOf = &plan.AsOf{LeftTime: leftTime, RightTime: rightTime}
	j.sides[1] = o.withoutUpdateBefore(right)
}

// lookupJoin plans FOR SYSTEM_TIME AS OF a processing time.
func (o *optimizer) lookupJoin(j *joining) *plan.Node {
	right := j.logical.Inputs[1]
	calc := right.Project(right.Span, right.Identity())
	for below := calc.Input(); len(below.Inputs) == 1; below = calc.Input() {
		if is[*plan.Calc](below.Op) {
			calc = inlined(calc)
		} else if is[*plan.Watermark](below.Op) || is[*plan.Normalize](below.Op) {
			calc = with(calc, calc.Op, below.Input())
		} else {
			break
		}
	}
	scan, ok := calc.Input().Op.(*plan.Scan)
	if !ok || !scan.Table.Lookup {
		refuse(diag.Errorf(diag.InvalidTemporalJoin, j.logical.Span,
			"%s cannot be looked up by key, and Flink has no other join in processing time", tableName(right)).
			WithHint("use a connector that has lookups, such as jdbc, or join as of an event time"))
	}
	op := &plan.LookupJoin{Kind: j.Kind, Scan: *scan, Calc: *calc.Op.(*plan.Calc)}
	var computed []*expr.Expr
	j.rest = slices.DeleteFunc(j.rest, func(c *expr.Expr) bool {
		l, r, ok := j.equated(c)
		if !ok || !c.IsCall("=") || source(expr.Inline(r, op.Calc.Projections)) < 0 {
			return false
		}
		op.Keys = append(op.Keys, plan.JoinKey{Left: j.width + len(computed), Right: op.Calc.Projections[r.Index].Index})
		computed = append(computed, l)
		return true
	})
	filters := expr.Conjuncts(op.Calc.Filter)
	for _, c := range j.rest {
		if within(c, j.width, math.MaxInt) {
			filters = append(filters, expr.Inline(expr.Shift(c, -j.width), op.Calc.Projections))
		}
	}
	for _, c := range filters { // Failing that, a constant is the key.
		for i := 0; op.Keys == nil && c.IsCall("=") && i < len(c.Args); i++ {
			if column, value := c.Args[i], c.Args[1-i]; column.Op == expr.OpColumn && expr.Columns(value) == nil &&
				expr.Deterministic(value) {
				op.Keys = []plan.JoinKey{{Left: j.width, Right: column.Index}}
				computed = []*expr.Expr{value}
			}
		}
	}
	if op.Keys == nil {
		refuse(diag.Errorf(diag.InvalidTemporalJoin, j.logical.Span,
			"a lookup in %s needs an equality between one of its columns and the left side", tableName(right)))
	}
	j.sides[0] = o.project(j.sides[0], append(j.sides[0].Identity(), computed...))
	return o.finishJoin(j, op, right.Columns, j.sides[0])
}
