package optimize

import (
	"math"
	"slices"

	"sluice/internal/data/calendar"
	"sluice/internal/sql/diag"
	"sluice/internal/sql/expr"
	"sluice/internal/sql/fn"
	"sluice/internal/sql/plan"
	"sluice/internal/sql/types"
)

// joining is a join being planned. Its sides may gain columns for keys that are computed.
type joining struct {
	*plan.Join
	logical *plan.Node
	sides   [2]*plan.Node
	// width is the number of the left side's own columns; rest is over both sides' own columns.
	width int
	rest  []*expr.Expr
	// extra are further conditions, over the sides with their added columns.
	extra []*expr.Expr
}

func (o *optimizer) join(n *plan.Node, op *plan.Join) *plan.Node {
	j := &joining{Join: &plan.Join{Kind: op.Kind}, logical: n, width: len(n.Inputs[0].Columns), rest: expr.Conjuncts(op.Condition)}
	j.sides[0] = o.physical(n.Inputs[0])
	if op.AsOf != nil && n.Inputs[0].Columns[op.AsOf.LeftTime].Type.Time == types.ProcTime {
		return o.lookupJoin(j)
	}
	right := n.Inputs[1]
	if op.AsOf != nil {
		right = versions(right)
	}
	j.sides[1] = o.physical(right)
	if op.AsOf == nil && !o.batch {
		j.findInterval()
	}
	o.findKeys(j)
	switch {
	case op.AsOf != nil:
		o.temporalJoin(j, op.AsOf.LeftTime)
	case j.Interval != nil:
		requireInserts(n, j.sides[0], "an interval join")
		requireInserts(n, j.sides[1], "an interval join")
	default:
		o.findWindows(j)
	}
	return o.finishJoin(j, j.Join, j.sides[1].Columns, j.sides[:]...)
}

// finishJoin makes the operator, and drops the columns that were added for its keys.
func (o *optimizer) finishJoin(j *joining, op plan.Op, right []types.Field, inputs ...*plan.Node) *plan.Node {
	added := len(j.sides[0].Columns) - j.width
	moved := func(i int) int {
		if i < j.width {
			return i
		}
		return i + added
	}
	if len(j.rest)+len(j.extra) > 0 {
		j.Condition = expr.And(append(j.extra, expr.Renumber(expr.And(j.rest...), moved))...)
	}
	if lookup, ok := op.(*plan.LookupJoin); ok {
		lookup.Condition = j.Condition
	}
	shape := *j.logical
	shape.Columns = plan.JoinColumns(j.Kind, j.sides[0].Columns, right)
	node := o.add(&shape, op, inputs...)
	if len(node.Columns) == len(j.logical.Columns) && slices.Equal(node.Names(), j.logical.Names()) {
		return node
	}
	return o.project(node, node.Pick(mapped(plan.Range(0, len(j.logical.Columns)), moved)), j.logical.Names()...)
}

// equated gives the left and the right value of a condition that equates one of each side.
func (j *joining) equated(c *expr.Expr) (left, right *expr.Expr, ok bool) {
	if !c.IsCall("=") && !c.IsCall("IS NOT DISTINCT FROM") || !expr.Deterministic(c) {
		return nil, nil, false
	}
	for i, l := range c.Args {
		if r := c.Args[1-i]; expr.Columns(l) != nil && expr.Columns(r) != nil && within(l, 0, j.width) && within(r, j.width, math.MaxInt) {
			return l, expr.Shift(r, -j.width), true
		}
	}
	return nil, nil, false
}

func (o *optimizer) findKeys(j *joining) {
	var computed [2][]*expr.Expr
	column := func(side int, e *expr.Expr) int {
		if e.Op == expr.OpColumn {
			return e.Index
		}
		computed[side] = append(computed[side], e)
		return len(j.sides[side].Columns) + len(computed[side]) - 1
	}
	j.rest = slices.DeleteFunc(j.rest, func(c *expr.Expr) bool {
		left, right, ok := j.equated(c)
		if !ok {
			return false
		}
		if left.Type.Kind == types.KindDecimal && left.Type.Scale != right.Type.Scale { // Keys are compared by their encoding.
			t := types.Decimal(types.MaxDecimalPrecision, int(max(left.Type.Scale, right.Type.Scale)))
			left = expr.Convert(left, t)
			right = expr.Convert(right, t)
		}
		j.Keys = append(j.Keys, plan.JoinKey{Left: column(0, left), Right: column(1, right), NullSafe: c.Name != "="})
		return true
	})
	for side, exprs := range computed {
		if exprs != nil {
			j.sides[side] = o.project(j.sides[side], append(j.sides[side].Identity(), exprs...))
		}
	}
}

// timeTerm reads a time attribute that is moved by constant intervals.
func (j *joining) timeTerm(e *expr.Expr) (column int, offset int64, ok bool) {
	if e.Op == expr.OpColumn {
		return e.Index, 0, j.columnType(e.Index).Time != types.NoTime
	}
	if e.IsCall(fn.Cast) && e.Type.IsTimestamp() && e.Type.Kind != e.Args[0].Type.Kind {
		return j.timeTerm(e.Args[0])
	}
	if !e.IsCall("+") && !e.IsCall("-") {
		return 0, 0, false
	}
	moved, by := e.Args[0], e.Args[1]
	if moved.Type.IsInterval() {
		moved, by = by, moved
	}
	length, constant := by.AsInt()
	if by.Type.Kind == types.KindIntervalYearMonth {
		length = calendar.AddMonths(0, length) // Flink measures months from 1970.
	}
	column, offset, ok = j.timeTerm(moved)
	if e.Name == "-" {
		length = -length
	}
	return column, offset + length, ok && constant
}

func (j *joining) columnType(column int) types.Type {
	if column < j.width {
		return j.sides[0].Columns[column].Type
	}
	return j.sides[1].Columns[column-j.width].Type
}

// findInterval looks for a lower and an upper bound on the distance between the sides' times.
func (j *joining) findInterval() {
	interval := plan.Interval{Lower: math.MinInt64, Upper: math.MaxInt64}
	var rest []*expr.Expr
	bounds := 0
	for _, c := range j.rest {
		op := mirrored[c.Name]
		if c.Op != expr.OpCall || op == "" {
			rest = append(rest, c)
			continue
		}
		right, rightOffset, rightOK := j.timeTerm(c.Args[0])
		left, leftOffset, leftOK := j.timeTerm(c.Args[1])
		if right < left {
			op, left, right, leftOffset, rightOffset = c.Name, right, left, rightOffset, leftOffset
		}
		if !leftOK || !rightOK || left >= j.width || right < j.width || j.columnType(left).Time != j.columnType(right).Time {
			rest = append(rest, c)
			continue
		}
		interval.LeftTime = left
		interval.RightTime = right - j.width
		distance := rightOffset - leftOffset + map[string]int64{"<": -1, ">": 1}[op]
		if op[0] != '<' {
			interval.Lower = distance
			bounds = bounds + 1
		}
		if op[0] != '>' {
			interval.Upper = distance
			bounds = bounds + 1
		}
	}
	if bounds != 2 || interval.Lower == math.MinInt64 || interval.Upper == math.MaxInt64 || !j.Kind.KeepsRight() {
		return
	}
	if l, r := j.columnType(interval.LeftTime), j.columnType(interval.RightTime+j.width); l.Kind != r.Kind {
		refuse(diag.Errorf(diag.InvalidJoin, j.logical.Span,
			"an interval join needs times of one type, and these are %s and %s", l.Kind, r.Kind))
	}
	j.Interval = &interval
	j.rest = rest
}

// findWindows looks for keys that equate the start and the end of the same windows.
func (o *optimizer) findWindows(j *joining) {
	left := o.windows[j.sides[0]]
	right := o.windows[j.sides[1]]
	if left == nil || !left.same(right) {
		return
	}
	var paired, rest []plan.JoinKey
	for _, k := range j.Keys {
		if role := left.roles[k.Left]; role != "" && role != plan.WindowTime && role == right.roles[k.Right] {
			paired = append(paired, k)
		} else {
			rest = append(rest, k)
		}
	}
	windows := &plan.Join{Keys: paired}
	l, _ := left.attach(windows.LeftKeys())
	if r, _ := right.attach(windows.RightKeys()); l != nil {
		o.checkAttached(j.logical, left, j.sides[0], "a join of windows")
		o.checkAttached(j.logical, right, j.sides[1], "a join of windows")
		j.Keys = rest
		j.Windows = &[2]plan.Attached{*l, *r}
	}
}
