package bind

import (
	"slices"
	"strconv"
	"strings"

	"sluice/internal/sql/diag"
	"sluice/internal/sql/expr"
	"sluice/internal/sql/fn"
	"sluice/internal/sql/plan"
	"sluice/internal/sql/syntax/ast"
	"sluice/internal/sql/types"
)

// MaxGroupingSets is the most grouping sets of one query.
const MaxGroupingSets = 4096

// grouping is the GROUP BY of a block.
type grouping struct {
	keys       []*expr.Expr
	keysByExpr exprIndex
	// sets lists the keys of each grouping set. A plain GROUP BY has one.
	sets        [][]int
	window      *groupWindow
	calls       []*aggregateCall
	callsByExpr exprIndex
	// perhapsAggregates are calls of users' functions, whose kind is not known.
	perhapsAggregates []*expr.Expr
	// grouped says that the block's node is past the aggregation, and setColumn numbers its sets.
	grouped   bool
	setColumn int
}

// aggregateCall is an aggregate, a property of a group window, or GROUPING of some keys.
type aggregateCall struct {
	call, filter          *expr.Expr
	distinct, ignoreNulls bool
	property              plan.WindowProperty
	grouping              []int
	result                *expr.Expr
}

func (a *aggregateCall) same(o *aggregateCall) bool {
	return expr.Equal(a.call, o.call) && expr.Equal(a.filter, o.filter) && a.distinct == o.distinct && a.ignoreNulls == o.ignoreNulls &&
		a.property == o.property && slices.Equal(a.grouping, o.grouping)
}

// indexKey is one expression that holds those of the call.
func (a *aggregateCall) indexKey(more ...*expr.Expr) *expr.Expr {
	return &expr.Expr{Args: append([]*expr.Expr{a.call, a.filter}, more...)}
}

func (q *block) bindKeys(items []ast.Expr) {
	q.sets = [][]int{nil}
	for _, x := range items {
		if call, ok := x.(*ast.Call); ok && isGroupWindow(strings.ToUpper(call.Name.String())) {
			q.bindGroupWindow(call)
			continue
		}
		sets := q.groupingSets(x)
		if len(sets) == 1 && len(q.sets) == 1 { // A plain key is added in place.
			q.sets[0] = append(q.sets[0], sets[0]...)
			continue
		}
		var product [][]int
		for _, set := range sets {
			for _, earlier := range q.sets {
				product = append(product, slices.Concat(earlier, set))
			}
			if len(product) > MaxGroupingSets {
				q.errorf(diag.LimitExceeded, x.Pos(), "the query has more than the limit of %d grouping sets", MaxGroupingSets)
				return
			}
		}
		q.sets = product
	}
	// Flink emits a row's sets in this order: those with the first key come first, and so on.
	slices.SortStableFunc(q.sets, func(a, b []int) int {
		for key := range q.keys {
			if inA := slices.Contains(a, key); inA != slices.Contains(b, key) {
				return map[bool]int{true: -1, false: 1}[inA]
			}
		}
		return 0
	})
}

func (q *block) groupingSets(x ast.Expr) (sets [][]int) {
	n, ok := x.(*ast.GroupingSets)
	if !ok {
		return [][]int{q.keySet(x)}
	}
	if n.Kind == "GROUPING SETS" {
		for i := 0; i < len(n.Items) && len(sets) <= MaxGroupingSets; i++ {
			sets = append(sets, q.groupingSets(n.Items[i])...)
		}
		return sets
	}
	sets = [][]int{nil}
	for _, x := range n.Items {
		keys := q.keySet(x)
		extended := sets[:1]
		if n.Kind == "CUBE" && len(sets) <= MaxGroupingSets {
			extended = sets
		}
		var next [][]int
		for _, set := range extended {
			next = append(next, slices.Concat(set, keys))
		}
		sets = append(next, sets...)
	}
	return sets
}

func (q *block) keySet(x ast.Expr) (set []int) {
	if row, ok := x.(*ast.Row); ok {
		for _, arg := range row.Args {
			set = append(set, q.keySet(arg)...)
		}
		return set
	}
	e := q.value(x, &context{scope: q.input, clause: "GROUP BY", block: q})
	if q.keyIndex(e) < 0 {
		q.keysByExpr.add(e, len(q.keys))
		q.keys = append(q.keys, e)
	}
	return []int{q.keyIndex(e)}
}

func (g *grouping) keyIndex(e *expr.Expr) int {
	return g.keysByExpr.find(e, func(k int) bool { return expr.Equal(g.keys[k], e) })
}

// typedAsKey makes e nullable if it is a key that some grouping set leaves out.
func (g *grouping) typedAsKey(e *expr.Expr) *expr.Expr {
	if len(g.sets) > 1 && e.Type.NotNull {
		if k := g.keyIndex(e); k >= 0 && slices.ContainsFunc(g.sets, func(set []int) bool { return !slices.Contains(set, k) }) {
			return e.WithType(e.Type.WithNotNull(false))
		}
	}
	return e
}

func (b *binder) aggregate(n *ast.Call, f *fn.Function, c *context) *expr.Expr {
	if f.Kind == fn.Over && n.Over == nil {
		return b.errorf(diag.MisplacedCall, n.Span, "%s needs an OVER clause", f.Name)
	}
	if isVariance(f.Name) {
		return b.variance(n, f.Name, c)
	}
	return b.aggregateCall(n, f.Name, c, func(inner *context, mayBeEmpty bool) *expr.Expr {
		written := n.Args
		if f.Name == "COUNT" && len(written) == 0 {
			return b.errorf(diag.InvalidArguments, n.Span, "COUNT needs * or a value")
		}
		if f.Name == "COUNT" && len(written) == 1 && isStar(written[0]) && !n.Distinct {
			written = nil
		}
		args := b.values(written, inner)
		if f.Name == "LISTAGG" && len(args) == 2 && args[1].Op != expr.OpConstant && !args[1].Type.IsUnchecked() {
			return b.errorf(diag.InvalidArguments, args[1].Span, "the separator of LISTAGG must be a literal")
		}
		return b.checked(expr.CallAggregate(n.Span, f.Name, mayBeEmpty, args...))
	})
}

func isStar(x ast.Expr) bool {
	star, ok := x.(*ast.Star)
	return ok && star.Qualifier == nil
}

// aggregateCall gives a slot to the call that bind makes, in a group or in an OVER window.
func (b *binder) aggregateCall(n *ast.Call, name string, c *context, bind func(inner *context, mayBeEmpty bool) *expr.Expr) *expr.Expr {
	a := &aggregateCall{distinct: n.Distinct, ignoreNulls: n.Nulls == "IGNORE" || n.JSON != nil && onNull(name, n.JSON) == "ABSENT"}
	switch {
	case n.WithinGroup != nil:
		return b.errorf(diag.NotInFlink, n.Span, "Flink has no WITHIN GROUP")
	case n.Over != nil:
		return b.over(n, a, c, bind)
	case c.inAggregate:
		return b.report(diag.Errorf(diag.MisplacedCall, n.Span, "the aggregate %s is inside another", name).
			WithHint("aggregate in a subquery first"))
	case !c.aggregates:
		d := diag.Errorf(diag.MisplacedCall, n.Span, "the aggregate %s cannot stand in %s", name, c.clause)
		if c.clause == "WHERE" {
			d = d.WithHint("filter groups with HAVING")
		}
		return b.report(d)
	}
	q := c.block
	inner := &context{scope: c.scope, clause: "an aggregate", block: q, inAggregate: true}
	if n.Filter != nil {
		a.filter = b.condition(n.Filter, &context{scope: c.scope, clause: "FILTER", block: q, inAggregate: true})
	}
	global := q.window == nil && len(q.keys) == 0
	a.call = bind(inner, global || a.filter != nil)
	return q.addCall(a, a.call.Type, n.Span)
}

func (q *block) addCall(a *aggregateCall, t types.Type, at diag.Span) *expr.Expr {
	key := a.indexKey()
	index := q.callsByExpr.find(key, func(i int) bool { return a.same(q.calls[i]) })
	if index < 0 {
		index = len(q.calls)
		q.callsByExpr.add(key, index)
		q.calls = append(q.calls, a)
	}
	return slot(aggregateSlot, index, t, at)
}

func (b *binder) groupingCall(n *ast.Call, name string, c *context) *expr.Expr {
	if !c.aggregates || c.inAggregate || len(c.block.keys) == 0 || (name == "GROUP_ID") != (n.Args == nil) {
		return b.errorf(diag.MisplacedCall, n.Span, "%s belongs in a query with GROUP BY, and takes keys of it", name)
	}
	a := &aggregateCall{grouping: []int{}}
	for _, e := range b.values(n.Args, c) {
		k := c.block.keyIndex(e)
		if k < 0 && !e.Type.IsUnchecked() {
			return b.errorf(diag.NotGrouped, e.Span, "the argument of %s must be a key of GROUP BY", name)
		}
		a.grouping = append(a.grouping, k)
	}
	return c.block.addCall(a, types.BigInt.WithNotNull(true), n.Span)
}

func (q *block) planCall(a *aggregateCall, p *projection) plan.AggCall {
	call := plan.AggCall{Function: a.call.Name, Distinct: a.distinct, IgnoreNulls: a.ignoreNulls, Type: a.call.Type}
	for _, arg := range a.call.Args {
		call.Args = append(call.Args, p.column(q.lower(arg)))
	}
	if a.filter != nil {
		call.Filter = new(p.column(q.lower(a.filter)))
	}
	return call
}

// group builds the aggregation.
func (q *block) group(n *ast.Select) {
	p := &projection{values: expr.Map(q.keys, q.lower)}
	if len(q.sets) > 1 {
		p.indexed = len(q.keys) // Grouping sets blank the keys, and must not blank the arguments.
	}
	var calls []plan.AggCall
	var results []*aggregateCall
	for _, a := range q.calls {
		if a.call != nil {
			calls = append(calls, q.planCall(a, p))
			results = append(results, a)
		}
	}
	keys := plan.Range(0, len(q.keys))
	at := n.Span
	if n.GroupBy != nil {
		at = n.GroupBy[0].Pos().To(n.GroupBy[len(n.GroupBy)-1].Pos())
	}
	var op plan.Op
	windowed := &plan.WindowAggregate{Keys: keys, Calls: calls}
	if q.window != nil {
		window := q.window.Window
		window.Time = p.column(q.window.time)
		windowed.Window = &window
		op = windowed
	}
	input := q.node.Project(at, p.values)
	if len(q.sets) > 1 {
		input = q.expand(input)
		q.setColumn = len(keys)
		keys = append(keys, len(p.values))
		windowed.Keys = keys
	}
	var columns []types.Field
	for _, k := range keys {
		columns = append(columns, input.Columns[k])
	}
	for _, a := range results {
		a.result = expr.Column(len(columns), a.call.Type)
		columns = append(columns, types.Field{Name: "$f" + strconv.Itoa(len(columns)), Type: a.call.Type})
	}
	for _, a := range q.calls {
		if a.property != "" {
			t := q.window.propertyType(a.property)
			a.result, columns = expr.Column(len(columns), t), append(columns, types.Field{Name: "window_" + string(a.property), Type: t})
			windowed.Properties = append(windowed.Properties, a.property)
		}
	}
	if op == nil {
		op = &plan.Aggregate{Keys: keys, Calls: calls}
	}
	q.node = plan.New(op, columns, at, input)
	q.grouped = true
	q.node.StateTTL = stateTTL(n.Hints, q.input)
}

// expand repeats each row for every grouping set, with the set's number and only its keys.
func (q *block) expand(input *plan.Node) *plan.Node {
	op := &plan.Expand{}
	columns := append(slices.Clone(input.Columns), types.Field{Name: "$e", Type: types.BigInt.WithNotNull(true)})
	for number, set := range q.sets {
		row := append(input.Identity(), expr.Int(int64(number), types.BigInt))
		for k := range q.keys {
			if !slices.Contains(set, k) {
				row[k] = expr.Null(row[k].Type)
				columns[k].Type.NotNull = false
			}
		}
		op.Projections = append(op.Projections, row)
	}
	return plan.New(op, columns, input.Span, input)
}

// groupedColumn is what stands for e after the aggregation, if it is a key or an aggregate.
func (q *block) groupedColumn(e *expr.Expr) *expr.Expr {
	if e.Op == expr.OpColumn && e.Depth == aggregateSlot {
		a := q.calls[e.Index]
		if a.grouping != nil {
			return q.groupingValue(a.grouping)
		}
		return a.result.At(e.Span)
	}
	if k := q.keyIndex(e); k >= 0 && (e.Op != expr.OpConstant || len(q.sets) > 1) {
		return q.node.Column(k).At(e.Span)
	}
	// With a key that is wrong, or a function that may be an aggregate, nothing can be said.
	if slices.Contains(q.perhapsAggregates, e) ||
		e.Op == expr.OpColumn && e.Depth == 0 && slices.ContainsFunc(q.keys, func(k *expr.Expr) bool {
			return k.Type.IsUnchecked()
		}) {
		q.partial = true
		return expr.External(e.Span, "?", e.Type)
	}
	return nil
}

// groupingValue has a bit for each of keys, set where the row's grouping set lacks it. With no keys it
// counts the earlier sets that are equal to the row's.
func (q *block) groupingValue(keys []int) *expr.Expr {
	var branches []*expr.Expr
	for number, set := range q.sets {
		var value int64
		for _, k := range keys {
			value <<= 1
			if !slices.Contains(set, k) {
				value++
			}
		}
		for i := 0; len(keys) == 0 && i < number; i++ {
			if slices.Equal(q.sets[i], set) {
				value++
			}
		}
		if number < len(q.sets)-1 {
			branches = append(branches, expr.MustCall("=", q.node.Column(q.setColumn), expr.Int(int64(number), types.BigInt)))
		}
		branches = append(branches, expr.Int(value, types.BigInt))
	}
	if len(branches) == 1 {
		return branches[0]
	}
	return expr.MustCall("CASE", branches...)
}
