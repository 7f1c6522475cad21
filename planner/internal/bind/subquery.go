package bind

import (
	"strconv"

	"sluice/internal/sql/diag"
	"sluice/internal/sql/expr"
	"sluice/internal/sql/plan"
	"sluice/internal/sql/syntax/ast"
	"sluice/internal/sql/types"
)

type subqueryKind uint8

const (
	scalarQuery subqueryKind = iota
	existsQuery
	inQuery
	someQuery // x op SOME (query), for an op other than =.
)

// subquery is a query within an expression. Its node refers to the enclosing block at depth 1.
type subquery struct {
	kind     subqueryKind
	op       string
	span     diag.Span
	operands []*expr.Expr
	node     *plan.Node
	// result stands for the subquery once it has been joined, to the block before or after grouping.
	result  *expr.Expr
	grouped bool
	typ     types.Type
}

func (b *binder) subquery(s *subquery, operand ast.Expr, q ast.Query, c *context) *expr.Expr {
	if c.block == nil {
		return b.errorf(diag.InvalidSubquery, s.span, "a subquery cannot stand in %s", c.clause)
	}
	if operand != nil {
		s.operands = []*expr.Expr{b.value(operand, c)}
		if s.operands[0].IsCall("ROW") && s.kind == inQuery {
			s.operands = s.operands[0].Args
		}
	}
	r := b.query(q, c.scope.inner(), false)
	s.node = r.Node
	s.typ = types.Boolean.WithNotNull(true)
	switch want := max(len(s.operands), 1); {
	case s.kind == existsQuery:
	case r.Open:
		return unknown(s.span)
	case len(r.Node.Columns) != want:
		return b.errorf(diag.ColumnCount, q.Pos(), "this subquery has %d columns, and must have %d", len(r.Node.Columns), want)
	case s.kind == scalarQuery:
		s.typ = r.Node.Columns[0].Type.WithNotNull(false).WithTime(types.NoTime)
	default:
		s.typ = b.call(s.span, "AND", b.pairwise(s.span, s.operands, r.Node.Identity())...).Type
	}
	if s.typ.IsUnchecked() {
		b.partial = true
		return expr.External(s.span, "?", s.typ)
	}
	c.block.subqueries = append(c.block.subqueries, s)
	return slot(subquerySlot, len(c.block.subqueries)-1, s.typ, s.span)
}

// outward makes an expression of the enclosing block into one that a subquery can hold.
func outward(e *expr.Expr) *expr.Expr {
	return expr.Rewrite(e, func(part *expr.Expr) *expr.Expr {
		if part.Op != expr.OpColumn {
			return part
		}
		return slot(part.Depth+1, part.Index, part.Type, part.Span)
	})
}

// unnested makes an expression of a subquery into one over a join, whose right side starts at offset.
func unnested(e *expr.Expr, offset int, lower func(*expr.Expr) *expr.Expr) *expr.Expr {
	return expr.Rewrite(e, func(part *expr.Expr) *expr.Expr {
		switch {
		case part.Op != expr.OpColumn:
			return part
		case part.Depth == 0:
			return expr.Column(part.Index+offset, part.Type)
		}
		return lower(slot(part.Depth-1, part.Index, part.Type, part.Span))
	})
}

// decorrelated takes the conditions on the block's columns out of a subquery. They refer to the block's
// current node at depth 1.
func (q *block) decorrelated(s *subquery, node *plan.Node) (*plan.Node, []*expr.Expr) {
	node, conditions := q.decorrelate(node, s.span)
	return node, expr.Map(conditions, func(e *expr.Expr) *expr.Expr { return q.lowerOuter(e) })
}

func (q *block) lowerOuter(e *expr.Expr) *expr.Expr {
	return unnested(e, 0, func(outer *expr.Expr) *expr.Expr { return outward(q.lower(outer)) })
}

func (q *block) joinWith(s *subquery, kind plan.JoinKind, right *plan.Node, conditions []*expr.Expr) (offset int) {
	offset = len(q.node.Columns)
	condition := unnested(expr.And(conditions...), offset, func(outer *expr.Expr) *expr.Expr { return outer })
	q.node = q.node.Join(s.span, &plan.Join{Kind: kind, Condition: condition}, right)
	return offset
}

// semiJoin applies a condition that is [NOT] IN or [NOT] EXISTS, and reports whether it was one.
func (q *block) semiJoin(e *expr.Expr) bool {
	kind := plan.Semi
	if e.IsCall("NOT") {
		kind = plan.Anti
		e = e.Args[0]
	}
	if e.Op != expr.OpColumn || e.Depth != subquerySlot {
		return false
	}
	s := q.subqueries[e.Index]
	if s.kind != inQuery && s.kind != existsQuery {
		return false
	}
	right, conditions := q.decorrelated(s, s.node)
	if s.kind == existsQuery && len(conditions) == 0 {
		counted := countRows(right, s.span)
		right = counted.Filter(s.span, expr.MustCall(">", counted.Column(0), expr.Int(0, types.BigInt))).Project(s.span, nil)
	}
	for i, operand := range s.operands {
		equal := q.call(s.span, "=", outward(q.lower(operand)), right.Column(i))
		if kind == plan.Anti && !equal.Type.NotNull {
			equal = q.call(s.span, "IS NOT FALSE", equal)
		}
		conditions = append(conditions, equal)
	}
	q.joinWith(s, kind, right, conditions)
	return true
}

var countType = types.BigInt.WithNotNull(true)

func summarised(node *plan.Node, at diag.Span, calls ...plan.AggCall) *plan.Node {
	columns := make([]types.Field, len(calls))
	for i, call := range calls {
		columns[i] = types.Field{Name: "$f" + strconv.Itoa(i), Type: call.Type}
	}
	return plan.New(&plan.Aggregate{Calls: calls}, columns, at, node)
}

func countRows(node *plan.Node, at diag.Span) *plan.Node {
	return summarised(node, at, plan.AggCall{Function: "COUNT", Type: countType})
}

// joinSummary joins each row to its row of an aggregate without keys, and gives that row's columns.
// A count is 0, not NULL, for a row that the subquery's conditions match with nothing.
func (q *block) joinSummary(s *subquery, summary *plan.Node, extra ...*expr.Expr) []*expr.Expr {
	right, conditions := q.decorrelated(s, summary)
	offset := q.joinWith(s, plan.Left, right, append(conditions, extra...))
	results := q.node.Identity()[offset:]
	for i, call := range summary.Op.(*plan.Aggregate).Calls {
		if call.Function == "COUNT" && (len(conditions) > 0 || s.kind != scalarQuery) {
			results[i] = expr.MustCall("COALESCE", results[i], expr.Int(0, types.BigInt))
		}
	}
	return results
}

// attach joins a subquery to the block, and gives its value.
func (q *block) attach(s *subquery) *expr.Expr {
	if s.result == nil || s.grouped != q.grouped {
		var e *expr.Expr
		switch s.kind {
		case scalarQuery:
			e = q.attachScalar(s)
		case existsQuery:
			e = q.call(s.span, ">", q.joinSummary(s, countRows(s.node, s.span))[0], expr.Int(0, types.BigInt))
		default:
			e = q.attachComparison(s)
		}
		s.result = e.WithType(s.typ)
		s.grouped = q.grouped
	}
	return s.result
}

func (q *block) attachScalar(s *subquery) *expr.Expr {
	if calc, ok := s.node.Op.(*plan.Calc); ok && calc.Filter == nil {
		if inner, ok := s.node.Input().Op.(*plan.Aggregate); ok && len(inner.Keys) == 0 {
			results := q.joinSummary(s, s.node.Input())
			value := expr.Inline(calc.Projections[0], results)
			return unnested(value, 0, q.lower)
		}
	}
	return q.joinSummary(s, summarised(s.node, s.span, plan.AggCall{Function: "SINGLE_VALUE", Args: []int{0}, Type: s.typ}))[0]
}

// attachComparison gives IN or SOME its three values: TRUE with a match, else NULL if a NULL was compared.
func (q *block) attachComparison(s *subquery) *expr.Expr {
	operands, columns := expr.Map(s.operands, q.lower), plan.Range(0, len(s.operands))
	zero := expr.Int(0, types.BigInt)
	valueType := s.node.Columns[0].Type.WithNotNull(false)
	var found *expr.Expr
	if s.kind == inQuery {
		keyed := plan.New(&plan.Aggregate{Keys: columns}, s.node.Columns, s.span, s.node)
		right, conditions := q.decorrelated(s, keyed)
		offset := q.joinWith(s, plan.Left, right, append(conditions, q.pairwise(s.span, expr.Map(operands, outward), keyed.Identity())...))
		found = q.call(s.span, "IS NOT NULL", q.node.Column(offset))
	} else {
		ends := q.joinSummary(s, summarised(s.node, s.span,
			plan.AggCall{Function: "MIN", Args: columns, Type: valueType}, plan.AggCall{Function: "MAX", Args: columns, Type: valueType}))
		found = q.call(s.span, "IS TRUE", q.compareEach(s.span, "OR", s.op, operands[0], ends[:2]))
	}
	if s.typ.NotNull {
		return found
	}
	counts := q.joinSummary(s, summarised(s.node, s.span,
		plan.AggCall{Function: "COUNT", Type: countType}, plan.AggCall{Function: "COUNT", Args: columns, Type: countType}))
	undecided := []*expr.Expr{q.call(s.span, "<", counts[1], counts[0])}
	for _, e := range operands {
		undecided = append(undecided, q.call(s.span, "IS NULL", e))
	}
	return q.call(s.span, "CASE", found, expr.Bool(true), q.call(s.span, "=", counts[0], zero), expr.Bool(false),
		expr.Or(undecided...), expr.Null(types.Boolean), expr.Bool(false))
}
