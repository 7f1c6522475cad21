package bind

import (
	"strings"

	"sluice/internal/sql/diag"
	"sluice/internal/sql/expr"
	"sluice/internal/sql/fn"
	"sluice/internal/sql/settings"
	"sluice/internal/sql/syntax/ast"
	"sluice/internal/sql/types"
	"sluice/planner/internal/abandon"
)

// context is where an expression stands.
type context struct {
	scope *scope
	// clause names the place, for messages.
	clause string
	// block takes the subqueries and, where they are allowed, the aggregates and OVER windows.
	block             *block
	aggregates, overs bool
	// inAggregate says that this is the argument of an aggregate, which sees rows before grouping.
	inAggregate bool
	// aliases are the select list's names, which ORDER BY and QUALIFY see before the columns.
	aliases []item
	match   *matchContext
}

// value binds an expression that must have a type of its own.
func (b *binder) value(x ast.Expr, c *context) *expr.Expr {
	e := b.expr(x, c)
	if e.Type.Kind == types.KindNull {
		return b.report(expr.UntypedNull(x.Pos()))
	}
	return e
}

func (b *binder) values(xs []ast.Expr, c *context) []*expr.Expr {
	bound := make([]*expr.Expr, len(xs))
	for i, x := range xs {
		bound[i] = b.expr(x, c)
	}
	return bound
}

func (b *binder) condition(x ast.Expr, c *context) *expr.Expr {
	switch e := b.expr(x, c); {
	case e.Type.Kind == types.KindNull:
		return expr.Null(types.Boolean)
	case e.Type.Kind == types.KindBoolean || e.Type.IsUnchecked():
		return e
	default:
		return b.errorf(diag.TypeMismatch, x.Pos(), "%s needs a condition, and this is of type %s", c.clause, e.Type.WithNotNull(false))
	}
}

func (b *binder) expr(x ast.Expr, c *context) *expr.Expr {
	abandon.IfDone(b.Context)
	e := b.form(x, c)
	if c.block != nil && c.aggregates && !c.inAggregate {
		e = c.block.typedAsKey(e)
	}
	return e
}

func (b *binder) call(at diag.Span, name string, args ...*expr.Expr) *expr.Expr {
	e := b.checked(expr.Call(at, name, args...))
	if e.Type.Fields != nil && typeSize(e.Type, MaxExpressionSize) > MaxExpressionSize {
		return b.errorf(diag.LimitExceeded, at, "the type of this value has more than the limit of %d parts", MaxExpressionSize)
	}
	return e
}

func (b *binder) negated(not bool, e *expr.Expr) *expr.Expr {
	if not {
		return b.call(e.Span, "NOT", e)
	}
	return e
}

// repeated checks an operand that a shorthand is about to use several times.
func (b *binder) repeated(e *expr.Expr, times int) *expr.Expr {
	if len(e.Args) > 0 && expr.Size(e, MaxExpressionSize)*times > MaxExpressionSize {
		return b.errorf(diag.LimitExceeded, e.Span, "spelt out, this expression has more than the limit of %d parts", MaxExpressionSize)
	}
	return e
}

func (b *binder) form(x ast.Expr, c *context) *expr.Expr {
	switch n := x.(type) {
	case *ast.Name:
		return b.name(n, c)
	case *ast.Literal:
		return b.literal(n)
	case *ast.Interval:
		return b.interval(n, c)
	case *ast.Keyword:
		return expr.Symbol(n.Word)
	case *ast.Unary:
		return b.unary(n, c)
	case *ast.Binary:
		return b.binary(n, c)
	case *ast.Logical:
		return b.call(n.Span, n.Op, b.values(n.Args, c)...)
	case *ast.Is:
		return b.is(n, c)
	case *ast.Between:
		return b.negated(n.Not, b.between(n, c))
	case *ast.Like:
		return b.negated(n.Not, b.like(n, c))
	case *ast.In:
		if n.Query != nil {
			return b.negated(n.Not, b.subquery(&subquery{kind: inQuery, span: n.Span}, n.X, n.Query, c))
		}
		return b.negated(n.Not, b.inList(n.Span, b.expr(n.X, c), b.values(n.List, c)))
	case *ast.Quantified:
		return b.quantified(n, c)
	case *ast.Exists:
		return b.subquery(&subquery{kind: existsQuery, span: n.Span}, nil, n.Query, c)
	case *ast.Subquery:
		return b.subquery(&subquery{kind: scalarQuery, span: n.Span}, nil, n.Query, c)
	case *ast.Case:
		return b.caseExpr(n, c)
	case *ast.Cast:
		return b.cast(n, c)
	case *ast.Index:
		return b.index(n, c)
	case *ast.Dot:
		return b.field(b.value(n.X, c), n.Field)
	case *ast.Row:
		return b.call(n.Span, "ROW", b.values(n.Args, c)...)
	case *ast.Collection:
		if n.Query != nil || n.Kind == "MULTISET" {
			return b.errorf(diag.NotInFlink, n.Span,
				"Flink cannot make a collection in this way; use ARRAY[...], or an aggregate such as ARRAY_AGG or COLLECT")
		}
		return b.call(n.Span, n.Kind, b.values(n.Args, c)...)
	case *ast.Call:
		return b.function(n, c)
	case *ast.Param:
		return b.report(diag.Errorf(diag.NotInFlink, n.Span, "Flink has no ? parameters").WithHint("use a variable, as in ${name}"))
	case *ast.Bad:
		b.partial = true
		return expr.Invalid(n.Span)
	}
	return b.errorf(diag.TypeMismatch, x.Pos(), "this is not a value, and %s needs one", c.clause)
}

func (b *binder) name(n *ast.Name, c *context) *expr.Expr {
	if c.match != nil {
		return b.matchColumn(n, c)
	}
	if len(n.Parts) == 1 && !c.inAggregate {
		var found *expr.Expr
		for _, it := range c.aliases {
			if it.name != n.Parts[0].Name {
				continue
			}
			if found != nil && !expr.Equal(found, it.value) {
				return b.errorf(diag.AmbiguousColumn, n.Span, "column %q is ambiguous: the select list has it twice", it.name)
			}
			found = it.value
		}
		if found != nil {
			return found
		}
	}
	return b.column(n, c.scope)
}

func (b *binder) literal(n *ast.Literal) *expr.Expr {
	switch n.Kind {
	case ast.NullLit:
		return expr.Null(types.Null).At(n.Span)
	case ast.BoolLit:
		if n.Value == "UNKNOWN" {
			return expr.Null(types.Boolean).At(n.Span)
		}
		return expr.Bool(n.Value == "TRUE").At(n.Span)
	case ast.StringLit:
		return expr.String(n.Value).At(n.Span)
	case ast.BinaryLit:
		return expr.Binary(n.Value).At(n.Span)
	case ast.DateLit:
		return b.checked(expr.DateTime(n.Span, types.KindDate, n.Value))
	case ast.TimeLit:
		return b.checked(expr.DateTime(n.Span, types.KindTime, n.Value))
	case ast.TimestampLit:
		return b.checked(expr.DateTime(n.Span, types.KindTimestamp, n.Value))
	case ast.TimestampLTZLit:
		wall := b.checked(expr.DateTime(n.Span, types.KindTimestamp, n.Value))
		return expr.Convert(wall, types.TimestampLTZ(int(wall.Type.Precision)))
	}
	return b.checked(expr.Number(n.Span, n.Value))
}

func (b *binder) interval(n *ast.Interval, c *context) *expr.Expr {
	var e *expr.Expr
	if l, ok := n.Value.(*ast.Literal); ok && l.Kind == ast.StringLit {
		precision := n.Unit.Precision
		if precision < 0 {
			precision = 2
		}
		e = b.checked(expr.Interval(n.Span, l.Value, n.Unit.From, n.Unit.To, precision))
	} else {
		e = b.call(n.Span, "*", b.expr(n.Value, c), b.checked(expr.Interval(n.Span, "1", n.Unit.From, n.Unit.To, 1)))
	}
	if n.Negative {
		e = b.call(n.Span, "NEGATE", e)
	}
	return expr.Fold(e, fn.Env{})
}

func (b *binder) unary(n *ast.Unary, c *context) *expr.Expr {
	x := b.expr(n.X, c)
	switch n.Op {
	case "NOT":
		return b.call(n.Span, "NOT", x)
	case "-":
		return b.call(n.Span, "NEGATE", x)
	case "+":
		if !x.Type.IsNumeric() && !x.Type.IsInterval() && !x.Type.IsUnchecked() {
			return b.errorf(diag.InvalidArguments, n.Span, "a sign cannot be applied to %s", x.Type.WithNotNull(false))
		}
	}
	return x
}

func (b *binder) binary(n *ast.Binary, c *context) *expr.Expr {
	l, r := b.expr(n.L, c), b.expr(n.R, c)
	if n.Op == "OVERLAPS" {
		return b.overlaps(n.Span, l, r)
	}
	if n.Op == "=" && l.IsCall("ROW") {
		return b.compareEach(n.Span, "AND", "=", l, []*expr.Expr{r})
	}
	return b.call(n.Span, n.Op, l, r)
}

func (b *binder) overlaps(at diag.Span, periods ...*expr.Expr) *expr.Expr {
	var starts, ends [2]*expr.Expr
	for i, p := range periods {
		if p.Type.IsUnchecked() {
			return p
		}
		if !p.IsCall("ROW") || len(p.Args) != 2 || !p.Args[0].Type.IsDateTime() {
			return b.errorf(diag.InvalidArguments, p.Span, "OVERLAPS takes periods, written (start, end) or (start, interval)")
		}
		from := b.repeated(p.Args[0], 4)
		to := b.repeated(p.Args[1], 2)
		if to.Type.IsInterval() {
			to = b.call(at, "+", from, to)
		}
		starts[i] = b.call(at, "LEAST", from, to)
		ends[i] = b.call(at, "GREATEST", from, to)
	}
	return b.call(at, "AND", b.call(at, ">=", ends[0], starts[1]), b.call(at, ">=", ends[1], starts[0]))
}

func (b *binder) is(n *ast.Is, c *context) *expr.Expr {
	x := b.expr(n.X, c)
	what := n.What
	switch {
	case what == "EMPTY":
		return b.errorf(diag.NotInFlink, n.Span, "Flink has no IS EMPTY; compare CARDINALITY(...) with 0")
	case strings.HasPrefix(what, "JSON"):
		return b.negated(n.Not, b.call(n.Span, "IS "+what, x))
	case what == "UNKNOWN":
		what = "NULL"
		if b.call(n.Span, "IS TRUE", x).Op == expr.OpInvalid {
			return expr.Invalid(n.Span)
		}
	}
	if n.Not {
		what = "NOT " + what
	}
	return b.call(n.Span, "IS "+what, x)
}

func (b *binder) between(n *ast.Between, c *context) *expr.Expr {
	x := b.repeated(b.expr(n.X, c), 2)
	low := b.expr(n.Low, c)
	high := b.expr(n.High, c)
	within := func(low, high *expr.Expr) *expr.Expr {
		above := b.call(n.Span, ">=", x, low)
		if above.Op == expr.OpInvalid {
			return above
		}
		return b.call(n.Span, "AND", above, b.call(n.Span, "<=", x, high))
	}
	if n.Symmetric {
		low = b.repeated(low, 2)
		high = b.repeated(high, 2)
		return b.call(n.Span, "OR", within(low, high), within(high, low))
	}
	return within(low, high)
}

func (b *binder) like(n *ast.Like, c *context) *expr.Expr {
	args := []*expr.Expr{b.expr(n.X, c), b.expr(n.Pattern, c)}
	if n.Escape != nil {
		args = append(args, b.expr(n.Escape, c))
	}
	if fn.Lookup(n.Op) == nil {
		return b.report(diag.Errorf(diag.NotInFlink, n.Span, "Flink has no %s", n.Op).
			WithHint("use LOWER(text) LIKE pattern, or REGEXP(text, expression)"))
	}
	return b.call(n.Span, n.Op, args...)
}

func (b *binder) inList(at diag.Span, x *expr.Expr, list []*expr.Expr) *expr.Expr {
	for i, item := range list { // Unlike =, IN converts between numbers and strings.
		if x.Type.IsText() && item.Type.IsNumeric() {
			list[i] = expr.Convert(item, types.String.WithNotNull(item.Type.NotNull))
		} else if x.Type.IsNumeric() && item.Type.IsText() {
			list[i] = expr.Convert(item, x.Type.WithNotNull(item.Type.NotNull))
		}
	}
	if !x.IsCall("ROW") {
		if e, problem := expr.Call(at, "IN", append([]*expr.Expr{x}, list...)...); problem == nil {
			return e
		}
	}
	return b.compareEach(at, "OR", "=", x, list)
}

// compareEach joins the comparisons of x with each of a list. Rows as written are equated field by field.
func (b *binder) compareEach(at diag.Span, junction, op string, x *expr.Expr, list []*expr.Expr) *expr.Expr {
	x = b.repeated(x, len(list))
	tests := make([]*expr.Expr, len(list))
	for i, other := range list {
		if op == "=" && x.IsCall("ROW") && other.IsCall("ROW") && len(x.Args) == len(other.Args) {
			tests[i] = b.call(at, "AND", b.pairwise(at, x.Args, other.Args)...)
		} else {
			tests[i] = b.call(at, op, x, other)
		}
		if tests[i].Op == expr.OpInvalid {
			return tests[i]
		}
	}
	if len(tests) == 1 {
		return tests[0]
	}
	return b.call(at, junction, tests...)
}

func (b *binder) pairwise(at diag.Span, left, right []*expr.Expr) []*expr.Expr {
	tests := make([]*expr.Expr, len(left))
	for i := range left {
		tests[i] = b.call(at, "=", left[i], right[i])
	}
	return tests
}

func (b *binder) quantified(n *ast.Quantified, c *context) *expr.Expr {
	switch {
	case n.Query == nil:
		return b.compareEach(n.Span, map[bool]string{true: "AND", false: "OR"}[n.All], n.Op, b.expr(n.X, c), b.values(n.List, c))
	case n.Op == "=" && !n.All, n.Op == "<>" && n.All:
		return b.negated(n.All, b.subquery(&subquery{kind: inQuery, span: n.Span}, n.X, n.Query, c))
	}
	op := n.Op
	if n.All { // It holds for all if its opposite holds for none.
		op = map[string]string{"=": "<>", "<": ">=", "<=": ">", ">": "<=", ">=": "<"}[op]
	}
	return b.negated(n.All, b.subquery(&subquery{kind: someQuery, op: op, span: n.Span}, n.X, n.Query, c))
}

func (b *binder) caseExpr(n *ast.Case, c *context) *expr.Expr {
	var operand *expr.Expr
	if n.Operand != nil {
		operand = b.repeated(b.expr(n.Operand, c), len(n.Whens))
	}
	var args []*expr.Expr
	for _, w := range n.Whens {
		conditions := b.values(w.Conds, c)
		if operand != nil {
			conditions[0] = b.compareEach(w.Conds[0].Pos(), "OR", "=", operand, conditions)
		}
		args = append(args, conditions[0], b.expr(w.Then, c))
	}
	if n.Else == nil {
		return b.call(n.Span, "CASE", append(args, expr.Null(types.Null))...)
	}
	return b.call(n.Span, "CASE", append(args, b.expr(n.Else, c))...)
}

func (b *binder) cast(n *ast.Cast, c *context) *expr.Expr {
	how := fn.Cast
	if n.Try {
		how = fn.TryCast
	} else if settings.LegacyCast.Get(b.Settings) == "ENABLED" {
		how = fn.LegacyCast
	}
	return b.checked(expr.Cast(n.Span, how, b.expr(n.X, c), b.dataType(n.Type)))
}

func (b *binder) index(n *ast.Index, c *context) *expr.Expr {
	x, index := b.expr(n.X, c), b.expr(n.Index, c)
	if x.Type.Kind == types.KindRow {
		if name, ok := index.AsText(); ok {
			return b.field(x, &ast.Ident{Span: index.Span, Name: name})
		}
		if i, ok := index.AsInt(); ok && i >= 1 && i <= int64(len(x.Type.Fields)) {
			return expr.Field(x, int(i-1))
		}
	}
	return b.call(n.Span, "ITEM", x, index)
}
