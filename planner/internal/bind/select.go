package bind

import (
	"slices"
	"strconv"

	"sluice/internal/sql/diag"
	"sluice/internal/sql/expr"
	"sluice/internal/sql/plan"
	"sluice/internal/sql/syntax/ast"
	"sluice/internal/sql/types"
)

// While a SELECT is bound, its aggregates, OVER calls and subqueries stand in expressions as columns
// of these depths, numbered within their kind. Once the operators that compute them are built, lower
// turns them into real columns.
const (
	aggregateSlot = -1 - iota
	overSlot
	subquerySlot
)

func slot(depth, index int, t types.Type, at diag.Span) *expr.Expr {
	return &expr.Expr{Op: expr.OpColumn, Depth: depth, Index: index, Type: t, Span: at}
}

// block is one SELECT being turned into operators.
type block struct {
	*binder
	node  *plan.Node
	input *scope
	grouping
	windows     []*ast.WindowDef
	overs       []*overCall
	oversByExpr exprIndex
	subqueries  []*subquery
}

// item is a column of a select list.
type item struct {
	name  string
	value *expr.Expr
	span  diag.Span
	// starred marks a column that * gave.
	starred bool
}

func (b *binder) selectBlock(n *ast.Select, order *ast.Ordered, around *scope, ordered bool) Relation {
	node := oneRow(n.Span)
	in := around
	if n.From != nil {
		node, in = b.from(n.From, around, n.Hints)
	}
	b.checkHints(n.Hints, in)
	return b.selectFrom(n, order, node, in, ordered)
}

func (b *binder) selectFrom(n *ast.Select, order *ast.Ordered, node *plan.Node, in *scope, ordered bool) Relation {
	q := &block{binder: b, node: node, input: in, windows: n.Windows}
	b.recordScope(n.Span, in, nil)
	if n.Where != nil {
		q.filter(b.condition(n.Where, &context{scope: in, clause: "WHERE", block: q}), n.Where.Pos())
	}
	q.bindKeys(n.GroupBy)
	c := context{scope: in, clause: "the select list", block: q, aggregates: true, overs: true}
	items, open := q.items(n, &c)
	var having, qualify *expr.Expr
	if n.Having != nil {
		having = b.condition(n.Having, &context{scope: in, clause: "HAVING", block: q, aggregates: true})
	}
	c.aliases = items
	if n.Qualify != nil {
		c.clause = "QUALIFY"
		qualify = q.qualify(n.Qualify, &c)
	}
	c.clause = "ORDER BY"
	c.aggregates = n.GroupBy != nil || having != nil || len(q.calls) > 0
	values, keys := q.sortKeys(order, n.Distinct, items, open, &c)

	if n.GroupBy != nil || having != nil || len(q.calls) > 0 {
		q.group(n)
	}
	if having != nil {
		q.filter(having, n.Having.Pos())
	}
	q.buildOvers()
	if qualify != nil {
		q.filter(qualify, n.Qualify.Pos())
	}
	r := Relation{Open: open}
	names := r.uniqueNames(items)
	values = expr.Map(values, q.lower)
	r.Node = q.node.Project(n.Span, values, names...)
	if n.Distinct {
		r.Node = r.Node.Distinct(n.Span)
	}
	r.Node = b.sorted(r.Node, order, keys, ordered)
	if len(values) > len(items) {
		r.Node = r.Node.Project(n.Span, r.Node.Identity()[:len(items)])
	}
	return r
}

// uniqueNames numbers the repeats among the names of items, as Flink does: first those that * gave,
// then all. It notes their spans.
func (r *Relation) uniqueNames(items []item) []string {
	names := make([]string, len(items))
	expansion := newNameSet()
	all := newNameSet()
	for i, it := range items {
		if it.starred {
			it.name = expansion.add(it.name)
		} else {
			if all.taken[it.name] {
				r.Repeated = append(r.Repeated, it.name)
			}
			expansion.taken[it.name] = true
		}
		names[i] = all.add(it.name)
		r.Spans = append(r.Spans, it.span)
	}
	return names
}

type nameSet struct {
	taken map[string]bool
	tried map[string]int
}

func newNameSet() nameSet { return nameSet{map[string]bool{}, map[string]int{}} }

// add takes a name, with the lowest number after it that makes it new.
func (s nameSet) add(name string) string {
	unique := name
	for ; s.taken[unique]; s.tried[name]++ {
		unique = name + strconv.Itoa(s.tried[name])
	}
	s.taken[unique] = true
	return unique
}

func (q *block) items(n *ast.Select, c *context) (items []item, open bool) {
	for _, written := range n.Items {
		if star, ok := written.X.(*ast.Star); ok {
			expanded, incomplete := q.star(star, n.From != nil || len(q.input.tables) > 0)
			items = append(items, expanded...)
			open = open || incomplete
			if len(items) > MaxColumns {
				q.errorf(diag.LimitExceeded, star.Span, "the query has more than the limit of %d columns", MaxColumns)
				return nil, true
			}
			continue
		}
		it := item{name: generatedName(len(items)), value: q.value(written.X, c), span: written.Span}
		switch x := written.X.(type) {
		case *ast.Name:
			it.name = x.Last().Name
		case *ast.Call:
			if x.Bare {
				it.name = x.Name.String()
			}
		}
		if written.Alias != nil {
			it.name = written.Alias.Name
		}
		items = append(items, it)
	}
	return items, open
}

func (q *block) star(n *ast.Star, hasFrom bool) (items []item, open bool) {
	s := q.input
	among := s.visible
	open = s.isOpen()
	switch {
	case !hasFrom:
		q.errorf(diag.UnknownTable, n.Span, "* needs a FROM clause")
		return nil, true
	case n.Qualifier != nil:
		t, used := s.qualifier(n.Qualifier.Parts, 0)
		if used != len(n.Qualifier.Parts) {
			return q.rowStar(n)
		}
		among = plan.Range(t.first, t.end)
		open = t.open
	}
	for _, i := range among {
		if !slices.Contains(s.hidden, i) {
			items = append(items, item{s.columns[i].Name, q.typedAsKey(expr.Column(i, s.columns[i].Type).At(n.Span)), n.Span, true})
		}
	}
	return items, open
}

func (q *block) rowStar(n *ast.Star) (items []item, open bool) {
	row := q.column(n.Qualifier, q.input)
	if row.Type.Kind != types.KindRow {
		if !row.Type.IsUnchecked() {
			q.errorf(diag.TypeMismatch, n.Span, "%s is neither a table nor a row, so it has no *", n.Qualifier)
		}
		return nil, true
	}
	for i, f := range row.Type.Fields {
		items = append(items, item{f.Name, expr.Field(row, i), n.Span, true})
	}
	return items, false
}

func (q *block) qualify(x ast.Expr, c *context) *expr.Expr {
	e := q.condition(x, c)
	if !e.Type.IsUnchecked() && expr.Find(e, func(part *expr.Expr) bool { return part.Depth == overSlot }) == nil {
		return q.report(diag.Errorf(diag.MisplacedCall, x.Pos(), "QUALIFY needs a function with OVER").
			WithHint("use WHERE for other conditions"))
	}
	return e
}

// filter keeps the rows for which a condition holds. IN and EXISTS become semi-joins where they can.
func (q *block) filter(condition *expr.Expr, at diag.Span) {
	var plain, nested []*expr.Expr
	for _, e := range expr.Conjuncts(condition) {
		if expr.Find(e, func(part *expr.Expr) bool { return part.Depth == subquerySlot }) == nil {
			plain = append(plain, q.lower(e))
		} else {
			nested = append(nested, e)
		}
	}
	q.node = q.node.Filter(at, plain...)
	for _, e := range nested {
		if !q.semiJoin(e) {
			e = q.lower(e)
			q.node = q.node.Filter(at, e)
		}
	}
}

// lower rewrites an expression over the FROM clause into one over the block's current node, which it
// may extend.
func (q *block) lower(e *expr.Expr) *expr.Expr {
	if q.grouped {
		if column := q.groupedColumn(e); column != nil {
			return column
		}
	}
	switch {
	case e.Op != expr.OpColumn:
		return e.MapArgs(q.lower)
	case e.Depth == overSlot:
		return q.overs[e.Index].result
	case e.Depth == subquerySlot:
		return q.attach(q.subqueries[e.Index])
	case e.Depth == 0 && q.grouped:
		name := q.input.columns[e.Index].Name
		return q.report(diag.Errorf(diag.NotGrouped, e.Span, "column %q is neither grouped nor aggregated", name).
			WithHint("add it to GROUP BY, or aggregate it, as in MAX(%s)", ast.QuoteIdent(name)))
	}
	return e
}

// sortKeys binds ORDER BY. It gives the select list's values, then those that only the order needs.
func (q *block) sortKeys(
	order *ast.Ordered,
	distinct bool,
	items []item,
	open bool,
	c *context,
) (values []*expr.Expr, keys []plan.SortKey) {
	var aliases []types.Field
	for _, it := range items {
		values = append(values, it.value)
		if order.OrderBy != nil {
			aliases = append(aliases, types.Field{Name: it.name, Type: it.value.Type})
		}
	}
	p := &projection{values: values}
	for _, o := range order.OrderBy {
		q.recordScope(o.Span, q.input, aliases)
		e := q.value(o.X, c)
		column := p.find(e)
		if l, ok := o.X.(*ast.Literal); ok && l.Kind == ast.IntLit {
			position, _ := e.AsInt()
			column = int(position - 1)
			if position < 1 || position > int64(len(items)) {
				if !open {
					q.errorf(diag.InvalidOrder, o.Span, "ORDER BY %d is not one of the %d columns", position, len(items))
				}
				continue
			}
		}
		if column < 0 {
			if distinct && !e.Type.IsUnchecked() {
				q.errorf(diag.InvalidOrder, o.X.Pos(), "with DISTINCT, ORDER BY can only use what the select list has")
			}
			column = p.column(e)
		}
		keys = append(keys, sortKey(o, column))
	}
	return p.values, keys
}

func sortKey(o *ast.OrderItem, column int) plan.SortKey {
	return plan.SortKey{Column: column, Descending: o.Desc, NullsFirst: o.Nulls == "FIRST" || o.Nulls == "" && !o.Desc}
}

func (b *binder) sorted(node *plan.Node, order *ast.Ordered, keys []plan.SortKey, ordered bool) *plan.Node {
	if order.Limit == nil && order.Offset == nil && (keys == nil || !ordered) {
		return node
	}
	count := func(x ast.Expr) int64 {
		e := b.expr(x, &context{})
		n, ok := e.AsInt()
		if !ok && !e.Type.IsUnchecked() {
			b.errorf(diag.InvalidOrder, x.Pos(), "a number of rows must be whole")
		}
		return n
	}
	op := &plan.Sort{Order: keys}
	at := order.Span
	if order.OrderBy != nil {
		at = order.OrderBy[0].To(order.Span)
	}
	if order.Offset != nil {
		op.Offset = count(order.Offset)
	}
	if order.Limit != nil {
		op.Limit = new(count(order.Limit))
	}
	return plan.New(op, node.Columns, at, node)
}
