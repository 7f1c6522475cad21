package optimize

import (
	"slices"

	"sluice/internal/sql/expr"
	"sluice/internal/sql/plan"
	"sluice/internal/sql/types"
	"sluice/planner/internal/abandon"
)

// selection is the columns that are kept of a node, in ascending order.
type selection []int

func selecting(lists ...[]int) selection {
	s := slices.Concat(lists...)
	slices.Sort(s)
	return slices.Compact(s)
}

// at is the new position of a column.
func (s selection) at(column int) int {
	i, _ := slices.BinarySearch(s, column)
	return i
}

func (s selection) has(column int) bool {
	_, found := slices.BinarySearch(s, column)
	return found
}

func (s selection) all(columns []int) []int { return mapped(columns, s.at) }

func (s selection) expr(e *expr.Expr) *expr.Expr { return expr.Renumber(e, s.at) }

// split gives the columns before end, and the others.
func (s selection) split(end int) (below, from selection) { return s[:s.at(end)], s[s.at(end):] }

func (s selection) order(keys []plan.SortKey) []plan.SortKey {
	return mapped(keys, func(k plan.SortKey) plan.SortKey {
		k.Column = s.at(k.Column)
		return k
	})
}

func (s selection) calls(calls []plan.AggCall) []plan.AggCall {
	return mapped(calls, func(c plan.AggCall) plan.AggCall {
		c.Args = s.all(c.Args)
		if c.Filter != nil {
			c.Filter = new(s.at(*c.Filter))
		}
		return c
	})
}

func (s selection) window(w plan.Window) plan.Window {
	w.Time, w.Partition = s.at(w.Time), s.all(w.Partition)
	return w
}

// neededCalls keeps the calls whose columns, which start at first, are needed.
func neededCalls(calls []plan.AggCall, first int, needed selection) (kept []plan.AggCall, columns []int) {
	for i, c := range calls {
		if needed.has(first + i) {
			kept = append(kept, c)
			columns = append(columns, first+i)
		}
	}
	return kept, columns
}

// prune gives a node with exactly the needed columns of n.
func (o *optimizer) prune(n *plan.Node, needed selection) *plan.Node {
	abandon.IfDone(o.ctx)
	if calc, ok := n.Op.(*plan.Calc); ok {
		projections := picked(calc.Projections, needed)
		used := selection(expr.Columns(append(projections, calc.Filter)...))
		op := &plan.Calc{Filter: used.expr(calc.Filter), Projections: expr.Map(projections, used.expr)}
		return merged(plan.New(op, picked(n.Columns, needed), n.Span, o.prune(n.Input(), used)))
	}
	op, inputs, has := o.pruneOperator(n, needed)
	if op == nil {
		return inputs[0]
	}
	result := with(n, op, inputs...)
	result.Columns = picked(n.Columns, has)
	if len(has) > len(needed) {
		return merged(result.Project(n.Span, result.Pick(has.all(needed))))
	}
	return result
}

// pruneOperator rebuilds an operator over fewer columns, and says which of n's columns it still has.
// A nil operator leaves just its input.
func (o *optimizer) pruneOperator(n *plan.Node, needed selection) (op plan.Op, inputs []*plan.Node, has selection) {
	var used selection
	use := func(lists ...[]int) {
		used = selecting(lists...)
		inputs = mapped(n.Inputs, func(input *plan.Node) *plan.Node { return o.prune(input, used) })
	}
	// pass is use for an operator that copies its input's columns, and adds all of its own.
	pass := func(lists ...[]int) {
		width := len(n.Input().Columns)
		copied, _ := needed.split(width)
		use(append(lists, copied)...)
		has = selecting(used, plan.Range(width, len(n.Columns)))
	}
	switch old := n.Op.(type) {
	case *plan.Scan:
		physical, metadata := needed.split(len(old.Fields))
		return &plan.Scan{Table: old.Table, Fields: picked(old.Fields, physical),
			Metadata: mapped(metadata, func(i int) string { return old.Metadata[i-len(old.Fields)] })}, nil, needed
	case *plan.Values:
		return &plan.Values{Rows: mapped(old.Rows, func(row []*expr.Expr) []*expr.Expr {
			return expr.Map(picked(row, needed), o.fold)
		})}, nil, needed
	case *plan.Union:
		use(needed)
		op, has = old, needed
	case *plan.Watermark:
		pass([]int{old.Column}, expr.Columns(old.Expr))
		op = &plan.Watermark{Column: used.at(old.Column), Expr: used.expr(old.Expr), IdleTimeout: old.IdleTimeout}
	case *plan.Normalize:
		pass(old.Keys)
		op = &plan.Normalize{Keys: used.all(old.Keys)}
	case *plan.Expand:
		rows := mapped(old.Projections, func(row []*expr.Expr) []*expr.Expr { return picked(row, needed) })
		use(expr.Columns(slices.Concat(rows...)...))
		op = &plan.Expand{Projections: mapped(rows, func(row []*expr.Expr) []*expr.Expr { return expr.Map(row, used.expr) })}
		has = needed
	case *plan.Correlate:
		pass(expr.Columns(old.Args...))
		op = &plan.Correlate{Function: old.Function, Args: expr.Map(old.Args, used.expr), Ordinality: old.Ordinality, Outer: old.Outer}
	case *plan.Aggregate:
		calls, columns := neededCalls(old.Calls, len(old.Keys), needed)
		use(old.Keys, plan.CallColumns(calls...))
		op = &plan.Aggregate{Keys: used.all(old.Keys), Calls: used.calls(calls)}
		has = selecting(plan.Range(0, len(old.Keys)), columns)
	case *plan.WindowAggregate:
		use(old.Keys, plan.CallColumns(old.Calls...), []int{old.Window.Time})
		op = &plan.WindowAggregate{
			Keys:       used.all(old.Keys),
			Calls:      used.calls(old.Calls),
			Properties: old.Properties,
			Window:     new(used.window(*old.Window)),
		}
		has = plan.Range(0, len(n.Columns))
	case *plan.WindowTable:
		pass([]int{old.Window.Time}, old.Window.Partition)
		op = &plan.WindowTable{Window: used.window(old.Window)}
	case *plan.Sort:
		pass(plan.SortColumns(old.Order))
		op = &plan.Sort{Order: used.order(old.Order), Offset: old.Offset, Limit: old.Limit}
	case *plan.Over:
		return o.pruneOver(n, old, needed)
	case *plan.Rank:
		rank := *old
		var last []int
		if old.LastColumn != nil {
			last = []int{*old.LastColumn}
		}
		pass(old.Partition, plan.SortColumns(old.Order), last)
		if last != nil {
			rank.LastColumn = new(used.at(last[0]))
		}
		rank.Numbered = slices.Contains(needed, len(n.Input().Columns))
		if !rank.Numbered {
			has = used
		}
		rank.Partition = used.all(old.Partition)
		rank.Order = used.order(old.Order)
		op = &rank
	case *plan.Join:
		return o.pruneJoin(n, old, needed)
	case *plan.Match:
		use(plan.Range(0, len(n.Input().Columns)))
		op = old
		has = plan.Range(0, len(n.Columns))
	}
	return op, inputs, has
}

func (o *optimizer) pruneOver(n *plan.Node, old *plan.Over, needed selection) (plan.Op, []*plan.Node, selection) {
	width := len(n.Input().Columns)
	calls, columns := neededCalls(old.Calls, width, needed)
	if calls == nil && !o.lasting[old] {
		return nil, []*plan.Node{o.prune(n.Input(), needed)}, needed
	}
	copied, _ := needed.split(width)
	used := selecting(copied, old.Partition, plan.SortColumns(old.Order), plan.CallColumns(calls...))
	op := &plan.Over{Partition: used.all(old.Partition), Order: used.order(old.Order), Frame: old.Frame, Calls: used.calls(calls)}
	for below := n.Input(); is[*plan.Over](below.Op); below = below.Input() {
		_, own := used.split(len(below.Input().Columns))
		op.Stacked = len(own) > 0
	}
	return op, []*plan.Node{o.prune(n.Input(), used)}, selecting(used, columns)
}

func (o *optimizer) pruneJoin(n *plan.Node, old *plan.Join, needed selection) (plan.Op, []*plan.Node, selection) {
	width := len(n.Inputs[0].Columns)
	used := selecting(needed, expr.Columns(old.Condition))
	if old.AsOf != nil {
		used = selecting(used, []int{old.AsOf.LeftTime})
		// An event-time join needs the right side's key and time, which are not known yet.
		if n.Columns[old.AsOf.LeftTime].Type.Time != types.ProcTime {
			used = selecting(used, plan.Range(width, len(n.Columns)))
		}
	}
	op := &plan.Join{Kind: old.Kind, Condition: used.expr(old.Condition)}
	if old.AsOf != nil {
		op.AsOf = &plan.AsOf{LeftTime: used.at(old.AsOf.LeftTime)}
	}
	left, right := used.split(width)
	inputs := []*plan.Node{o.prune(n.Inputs[0], left), o.prune(n.Inputs[1], mapped(right, func(i int) int { return i - width }))}
	if !old.Kind.KeepsRight() {
		return op, inputs, left
	}
	return op, inputs, used
}

// merged joins a Calc with one below it, unless that would compute something twice, and drops one that
// does nothing.
func merged(n *plan.Node) *plan.Node {
	upper := n.Op.(*plan.Calc)
	if lower, ok := n.Input().Op.(*plan.Calc); ok {
		uses := make([]int, len(lower.Projections))
		size := expr.Size(lower.Filter, maxInlinedSize)
		for _, e := range plan.Expressions(upper) {
			expr.Walk(e, func(part *expr.Expr) bool {
				if i := source(part); i >= 0 && lower.Projections[i].Op != expr.OpColumn && lower.Projections[i].Op != expr.OpConstant {
					uses[i]++
					size = max(size, expr.Size(lower.Projections[i], maxInlinedSize))
				}
				return true
			})
		}
		if size <= maxInlinedSize && !slices.ContainsFunc(uses, func(count int) bool { return count > 1 }) {
			n = inlined(n)
			upper = n.Op.(*plan.Calc)
		}
	}
	if upper.Filter != nil || len(upper.Projections) != len(n.Input().Columns) {
		return n
	}
	for i, e := range upper.Projections {
		if source(e) != i {
			return n
		}
	}
	renamed := *n.Input()
	renamed.Columns = n.Columns
	return &renamed
}

// inlined joins a Calc with the one below it.
func inlined(n *plan.Node) *plan.Node {
	upper := n.Op.(*plan.Calc)
	lower := n.Input().Op.(*plan.Calc)
	op := &plan.Calc{Projections: expr.Map(upper.Projections, func(e *expr.Expr) *expr.Expr { return expr.Inline(e, lower.Projections) })}
	if filter := expr.And(lower.Filter, expr.Inline(upper.Filter, lower.Projections)); !filter.IsTrue() {
		op.Filter = filter
	}
	return with(n, op, n.Input().Input())
}
