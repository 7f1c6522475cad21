package optimize

import (
	"slices"

	"sluice/internal/sql/diag"
	"sluice/internal/sql/expr"
	"sluice/internal/sql/plan"
	"sluice/internal/sql/settings"
	"sluice/internal/sql/types"
	"sluice/planner/internal/abandon"
)

// physical chooses the operators that run, from the sources up.
func (o *optimizer) physical(n *plan.Node) *plan.Node {
	if join, ok := n.Op.(*plan.Join); ok {
		return o.join(n, join)
	}
	inputs := mapped(n.Inputs, o.physical)
	switch op := n.Op.(type) {
	case *plan.Aggregate:
		o.checkCalls(n, op.Calls)
		return o.aggregate(n, op, inputs[0])
	case *plan.WindowAggregate:
		o.checkCalls(n, op.Calls)
		if o.batch {
			o.checkWindow(n, *op.Window, n.Input())
			if slices.ContainsFunc(op.Calls, func(c plan.AggCall) bool {
				return c.Distinct && c.Function != "MIN" && c.Function != "MAX"
			}) {
				refuse(diag.Errorf(diag.InvalidWindow, n.Span, "in batch mode, a group window takes no DISTINCT").
					WithHint("use a window function, such as TABLE(TUMBLE(…))"))
			}
		} else {
			o.checkWindow(n, *op.Window, inputs[0].Project(n.Span, n.Input().Identity())) // Flink goes by the types as written.
		}
	case *plan.WindowTable:
		if o.batch {
			o.checkWindow(n, op.Window, n.Input())
		} else {
			o.checkWindow(n, op.Window, inputs[0])
		}
	case *plan.Rank:
		return o.rank(n, op, inputs[0])
	case *plan.Sort:
		return o.sort(n, op, inputs[0])
	case *plan.Over:
		return o.over(n, op, inputs[0])
	case *plan.Match:
		return o.match(n, op, inputs[0])
	}
	return o.add(n, n.Op, inputs...)
}

func (o *optimizer) match(n *plan.Node, op *plan.Match, input *plan.Node) *plan.Node {
	key := input.Columns[op.Order[0].Column]
	if op.Order[0].Descending || !key.Type.IsTimestamp() {
		refuse(diag.Errorf(diag.InvalidOrder, n.Span,
			"MATCH_RECOGNIZE must be ordered first by a time attribute, ascending, and not by %q as it is here", key.Name))
	}
	if !o.batch && key.Type.Time == types.NoTime {
		refuse(plan.NotTimeAttribute(n.Span, "MATCH_RECOGNIZE", key.Name))
	}
	requireInserts(n, input, "MATCH_RECOGNIZE")
	return o.add(n, op, input)
}

// add makes the operator that stands for the logical node n, with all that is inferred of it.
func (o *optimizer) add(n *plan.Node, op plan.Op, inputs ...*plan.Node) *plan.Node {
	abandon.IfDone(o.ctx)
	node := with(n, op, inputs...)
	node.Columns = slices.Clone(n.Columns)
	for i := range node.Columns {
		node.Columns[i].Type.Time = types.NoTime
		if !o.batch {
			node.Columns[i].Type.Time = timeAttribute(node, i, n.Columns[i].Type.Time)
		}
	}
	node.Exchanges = exchanges(node)
	node.Changelog, node.UpsertKeys = o.changelog(node), upsertKeys(node)
	o.windows[node] = o.windowsOf(node)
	o.setStateTTL(node)
	return node
}

// project adds a Calc to a physical node.
func (o *optimizer) project(input *plan.Node, exprs []*expr.Expr, names ...string) *plan.Node {
	n := input.Project(input.Span, exprs, names...)
	return o.add(n, n.Op, input)
}

// timeAttribute says whether a column still keeps time; declared is what the binder took it for.
func timeAttribute(n *plan.Node, column int, declared types.TimeAttribute) types.TimeAttribute {
	of := func(input, column int) types.TimeAttribute {
		if column < 0 || column >= len(n.Inputs[input].Columns) {
			return types.NoTime
		}
		return n.Inputs[input].Columns[column].Type.Time
	}
	switch op := n.Op.(type) {
	case *plan.Scan, *plan.Values, *plan.Aggregate:
		return types.NoTime
	case *plan.Watermark:
		if column == op.Column {
			return types.RowTime
		}
	case *plan.Calc:
		if op.Projections[column].IsCall("PROCTIME") {
			return types.ProcTime
		}
		return of(0, source(op.Projections[column]))
	case *plan.Expand:
		return of(0, source(op.Projections[0][column]))
	case *plan.WindowTable:
		if column == len(n.Columns)-1 {
			return of(0, op.Window.Time)
		}
	case *plan.WindowAggregate:
		if column < len(op.Keys)+len(op.Calls) {
			return types.NoTime
		}
		return declared
	case *plan.Match:
		return declared
	case *plan.Join:
		switch width := len(n.Inputs[0].Columns); {
		case op.Regular(), op.AsOf != nil && column >= width:
			return types.NoTime
		case column >= width:
			return of(1, column-width)
		}
	}
	return of(0, column)
}

func (o *optimizer) changelog(n *plan.Node) types.Changelog {
	kinds := types.Insert
	for _, input := range n.Inputs {
		kinds |= input.Changelog
	}
	updates := false
	switch op := n.Op.(type) {
	case *plan.Scan:
		return op.Table.Changelog
	case *plan.DropUpdateBefore:
		return kinds &^ types.UpdateBefore
	case *plan.WindowAggregate:
		return types.Insert
	case *plan.Aggregate:
		updates = true
		if kinds.InsertOnly() && !o.batch {
			return types.AllChanges &^ types.Delete
		}
	case *plan.Normalize, *plan.Materialize:
		updates = true
	case *plan.Rank:
		updates = op.Window == nil && len(op.Order) > 0 || !kinds.InsertOnly()
	case *plan.Deduplicate:
		updates = op.KeepLast || n.Columns[op.Time].Type.Time == types.RowTime && settings.MiniBatch.Get(o.settings)
	case *plan.Over:
		updates = len(op.Order) > 0 && n.Columns[op.Order[0].Column].Type.Time == types.NoTime
	case *plan.Join:
		if op.AsOf != nil {
			return n.Inputs[0].Changelog
		}
		updates = op.Regular() && (op.Kind != plan.Inner && op.Kind != plan.Semi || !kinds.InsertOnly())
	}
	if updates && !o.batch {
		return types.AllChanges
	}
	return kinds
}

// updater finds the operator from which the updates in n's rows come.
func updater(n *plan.Node) *plan.Node {
	for _, input := range n.Inputs {
		if !input.Changelog.InsertOnly() && !is[*plan.Aggregate](n.Op) {
			return updater(input)
		}
	}
	return n
}

func describeUpdates(input *plan.Node) string {
	switch op := updater(input).Op.(type) {
	case *plan.Scan:
		return "the changelog of table " + op.Table.Name
	case *plan.Aggregate:
		return "GROUP BY or DISTINCT without a window"
	case *plan.Join:
		return "a regular " + string(op.Kind) + " join"
	case *plan.Deduplicate:
		return "keeping one row of each key"
	case *plan.Over:
		return "OVER without a time attribute"
	}
	return "a top-N or LIMIT"
}

func requireInserts(n, input *plan.Node, what string) {
	if !input.Changelog.InsertOnly() {
		refuse(diag.Errorf(diag.UpdatesNotAccepted, n.Span,
			"%s takes only inserts, and gets updates from %s", what, describeUpdates(input)))
	}
}

func exchanges(n *plan.Node) []plan.Exchange {
	by := func(keys []int) plan.Exchange {
		if len(keys) == 0 {
			return plan.Exchange{Distribution: plan.Single}
		}
		return plan.Exchange{Distribution: plan.Hash, Keys: keys}
	}
	var keys []int
	switch op := n.Op.(type) {
	case *plan.Join:
		return []plan.Exchange{by(op.LeftKeys()), by(op.RightKeys())}
	case *plan.Aggregate:
		keys = op.Keys
	case *plan.WindowAggregate:
		keys = op.Keys
	case *plan.Over:
		keys = op.Partition
	case *plan.Rank:
		keys = op.Partition
	case *plan.Deduplicate:
		keys = op.Keys
	case *plan.Match:
		keys = op.Partition
	case *plan.Normalize:
		keys = op.Keys
	case *plan.Materialize:
		keys = op.Keys
	case *plan.Sort:
	default:
		if table, ok := op.(*plan.WindowTable); ok && table.Window.Kind == plan.Session {
			return []plan.Exchange{by(table.Window.Partition)}
		}
		return slices.Repeat([]plan.Exchange{{Distribution: plan.Forward}}, len(n.Inputs))
	}
	return []plan.Exchange{by(keys)}
}

// setStateTTL gives a TTL to the operators whose state no watermark clears, or warns that they have none.
func (o *optimizer) setStateTTL(n *plan.Node) {
	what := ""
	switch op := n.Op.(type) {
	case *plan.Aggregate:
		if slices.ContainsFunc(op.Calls, func(c plan.AggCall) bool { return c.Distinct }) {
			what = "every distinct value"
		}
		if len(op.Keys) > 0 {
			what = "a row for each group"
		}
	case *plan.Join:
		if !op.Regular() {
			return
		}
		what = "every row of both sides of this join"
	case *plan.Rank:
		if len(op.Partition) > 0 && op.Window == nil {
			what = "rows for each partition of this top-N"
		}
	case *plan.Over:
		if len(op.Partition) > 0 && op.Frame.Lower == nil {
			what = "a result for each partition of this OVER window"
		}
	case *plan.Deduplicate:
		what = "a row for each key"
	case *plan.Normalize, *plan.Materialize:
	default:
		return
	}
	ttl := settings.StateTTL.Get(o.settings).Milliseconds()
	if o.batch {
		n.StateTTL = nil
		return
	}
	ttls := slices.Repeat([]int64{ttl}, len(n.Inputs))
	for i, hinted := range n.StateTTL {
		if hinted >= 0 {
			ttls[i] = hinted
		}
	}
	n.StateTTL = ttls
	if slices.Max(ttls) == 0 {
		n.StateTTL = nil
	}
	if what != "" && slices.Contains(ttls, 0) && unbounded(n) && !slices.ContainsFunc(o.diags, func(d diag.Diagnostic) bool {
		return d.Code == diag.EndlessState
	}) {
		o.diags.Add(diag.Warnf(diag.EndlessState, n.Span, "the job keeps %s for ever, and its input has no end", what).
			WithHint("if keys keep coming, SET '%s', or use a window", settings.StateTTL.Name))
	}
}

func unbounded(n *plan.Node) bool {
	scan, ok := n.Op.(*plan.Scan)
	return ok && !scan.Table.Bounded || slices.ContainsFunc(n.Inputs, unbounded)
}
