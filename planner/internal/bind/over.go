package bind

import (
	"cmp"
	"reflect"
	"slices"
	"strconv"

	"sluice/internal/sql/diag"
	"sluice/internal/sql/expr"
	"sluice/internal/sql/fn"
	"sluice/internal/sql/plan"
	"sluice/internal/sql/syntax/ast"
	"sluice/internal/sql/types"
	"sluice/planner/internal/abandon"
)

// overCall is a function with its OVER window.
type overCall struct {
	*aggregateCall
	partition, order []*expr.Expr
	// keys give the directions of order.
	keys  []plan.SortKey
	frame plan.Frame
	span  diag.Span
}

func (o *overCall) sameWindow(other *overCall) bool {
	return slices.EqualFunc(o.partition, other.partition, expr.Equal) && slices.EqualFunc(o.order, other.order, expr.Equal) &&
		slices.Equal(o.keys, other.keys) && reflect.DeepEqual(o.frame, other.frame)
}

func (b *binder) over(n *ast.Call, a *aggregateCall, c *context, bind func(*context, bool) *expr.Expr) *expr.Expr {
	if !c.overs {
		return b.report(diag.Errorf(diag.MisplacedCall, n.Span, "OVER cannot stand in %s", c.clause).
			WithHint("compute it in a subquery, and use its column here"))
	}
	if n.Filter != nil {
		return b.errorf(diag.NotInFlink, n.Filter.Pos(), "Flink has no FILTER with OVER; aggregate a CASE instead")
	}
	q := c.block
	inner := *c
	inner.overs = false
	inner.clause = "another OVER"
	inner.aliases = nil
	w := q.resolveWindow(n.Over)
	o := &overCall{aggregateCall: a, partition: b.values(w.PartitionBy, &inner), span: n.Span}
	for _, key := range w.OrderBy {
		o.order, o.keys = append(o.order, b.value(key.X, &inner)), append(o.keys, sortKey(key, 0))
	}
	o.frame = b.frame(w, o.order, &inner)
	// Flink takes any frame with a distance for one that may be empty.
	a.call = bind(&inner, o.frame.Lower != nil && *o.frame.Lower != 0 || o.frame.Upper != nil && *o.frame.Upper != 0)
	if f := fn.Lookup(a.call.Name); a.call.Op == expr.OpCall && f.Kind == fn.Over {
		switch {
		case w.Frame != nil:
			return b.errorf(diag.InvalidWindow, w.Frame.Span, "%s takes no ROWS or RANGE", f.Name)
		case w.OrderBy == nil:
			return b.errorf(diag.InvalidWindow, n.Over.Span, "%s needs ORDER BY in its window", f.Name)
		}
		o.frame.Rows = f.Name == "ROW_NUMBER"
	}
	key := o.indexKey(slices.Concat(o.partition, o.order)...)
	index := q.oversByExpr.find(key, func(i int) bool { return o.same(q.overs[i].aggregateCall) && o.sameWindow(q.overs[i]) })
	if index < 0 {
		index = len(q.overs)
		q.oversByExpr.add(key, index)
		q.overs = append(q.overs, o)
	}
	return slot(overSlot, index, a.call.Type, n.Span)
}

// resolveWindow fills in what a window takes from those of the WINDOW clause.
func (q *block) resolveWindow(w *ast.Window) ast.Window {
	resolved := *w
	for hops := 0; resolved.Ref != nil; hops++ {
		i := slices.IndexFunc(q.windows, func(def *ast.WindowDef) bool { return def.Name.Name == resolved.Ref.Name })
		if i < 0 || hops > len(q.windows) {
			q.errorf(diag.InvalidWindow, resolved.Ref.Span, "the WINDOW clause does not define %q", resolved.Ref.Name)
			break
		}
		base := q.windows[i].Window
		if resolved.PartitionBy != nil || resolved.OrderBy != nil && base.OrderBy != nil || resolved.Frame != nil && base.Frame != nil {
			q.errorf(diag.InvalidWindow, w.Span, "a window can add to %q, but not change it", resolved.Ref.Name)
		}
		if resolved.OrderBy == nil {
			resolved.OrderBy = base.OrderBy
		}
		resolved.Ref, resolved.PartitionBy, resolved.Frame = base.Ref, base.PartitionBy, cmp.Or(resolved.Frame, base.Frame)
	}
	return resolved
}

func (b *binder) frame(w ast.Window, order []*expr.Expr, c *context) plan.Frame {
	written := w.Frame
	switch {
	case written == nil && order == nil:
		return plan.Frame{}
	case written == nil:
		return plan.Frame{Upper: new(int64(0))}
	}
	upper := cmp.Or(written.Upper, &ast.Bound{Kind: ast.CurrentRow})
	f := plan.Frame{
		Rows:  written.Rows,
		Lower: b.bound(written.Lower, written.Rows, order, c),
		Upper: b.bound(upper, written.Rows, order, c),
	}
	if written.Lower.Kind > upper.Kind || written.Lower.Kind == ast.UnboundedFollowing || upper.Kind == ast.UnboundedPreceding {
		b.errorf(diag.InvalidWindow, written.Span, "this frame starts after it ends")
	}
	return f
}

func (b *binder) bound(n *ast.Bound, rows bool, order []*expr.Expr, c *context) *int64 {
	if n.Offset == nil {
		if n.Kind == ast.CurrentRow {
			return new(int64(0))
		}
		return nil
	}
	e := b.value(n.Offset, c)
	distance, constant := e.AsInt()
	switch {
	case e.Type.IsUnchecked() || len(order) > 0 && order[0].Type.IsUnchecked():
	case rows && (!constant || !e.Type.IsInteger() || distance < 0):
		b.errorf(diag.InvalidWindow, n.Span, "ROWS takes a whole number that is not negative")
	case rows:
	case len(order) != 1:
		b.errorf(diag.InvalidWindow, n.Span, "a RANGE with a distance needs exactly one key in ORDER BY")
	case order[0].Type.IsNumeric() && e.Type.Kind == types.KindDecimal:
		b.unverified(n.Span, "a RANGE with a fraction is not checked")
	case !constant || !(order[0].Type.IsNumeric() && e.Type.IsInteger() ||
		order[0].Type.IsDateTime() && e.Type.Kind == types.KindIntervalDayTime):
		b.errorf(diag.InvalidWindow, n.Span,
			"this RANGE does not suit a key of type %s: a time takes a constant interval of days or less, and a number a number",
			order[0].Type.WithNotNull(false))
	}
	if n.Kind == ast.Preceding {
		distance = -distance
	}
	return &distance
}

// buildOvers adds an operator for each window, with all the calls that share it.
func (q *block) buildOvers() {
	if len(q.overs) == 0 {
		return
	}
	for _, o := range q.overs { // Subqueries are joined first, since they add columns.
		for _, e := range slices.Concat(o.partition, o.order, o.call.Args) {
			if expr.Find(e, func(part *expr.Expr) bool { return part.Depth == subquerySlot }) != nil {
				q.lower(e)
			}
		}
	}
	p := &projection{values: q.node.Identity()}
	var ops []*plan.Over
	var members [][]*overCall
	for _, o := range q.overs {
		abandon.IfDone(q.Context)
		i := slices.IndexFunc(members, func(group []*overCall) bool { return o.sameWindow(group[0]) })
		if i < 0 {
			op := &plan.Over{Frame: o.frame, Order: slices.Clone(o.keys)}
			for _, e := range o.partition {
				op.Partition = append(op.Partition, p.column(q.lower(e)))
			}
			for k, e := range o.order {
				op.Order[k].Column = p.column(q.lower(e))
			}
			i = len(ops)
			ops = append(ops, op)
			members = append(members, nil)
		}
		ops[i].Calls = append(ops[i].Calls, q.planCall(o.aggregateCall, p))
		members[i] = append(members[i], o)
	}
	q.node = q.node.Project(q.overs[0].span, p.values)
	for i, op := range ops {
		abandon.IfDone(q.Context)
		columns := slices.Clone(q.node.Columns)
		for _, o := range members[i] {
			o.result = expr.Column(len(columns), o.call.Type)
			columns = append(columns, types.Field{Name: "$o" + strconv.Itoa(len(columns)), Type: o.call.Type})
		}
		q.node = plan.New(op, columns, members[i][0].span, q.node)
	}
}
