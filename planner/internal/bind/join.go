package bind

import (
	"cmp"
	"slices"
	"strings"

	"sluice/internal/sql/diag"
	"sluice/internal/sql/expr"
	"sluice/internal/sql/plan"
	"sluice/internal/sql/syntax/ast"
	"sluice/internal/sql/types"
)

var joinKinds = map[ast.JoinKind]plan.JoinKind{ast.LeftJoin: plan.Left, ast.RightJoin: plan.Right, ast.FullJoin: plan.Full}

// joining is a join whose sides have been bound.
type joining struct {
	*ast.Join
	kind        plan.JoinKind
	left, right *plan.Node
	// both has the columns of both sides, as ON sees them.
	leftScope, rightScope, both *scope
}

func (b *binder) join(n *ast.Join, around *scope, hints []*ast.Hint) (*plan.Node, *scope) {
	j := &joining{Join: n, kind: cmp.Or(joinKinds[n.Kind], plan.Inner)}
	j.left, j.leftScope = b.from(n.L, around, hints)
	if len(j.leftScope.tables) >= MaxJoinedTables || len(j.left.Columns) > MaxColumns {
		b.errorf(diag.LimitExceeded, n.OpSpan, "the join has more than the limit of %d tables or %d columns", MaxJoinedTables, MaxColumns)
		return b.aliased(b.opaque(n.Span), n, nil, around)
	}
	correlate, asOf, lateral := b.joinRight(j, around, hints)
	j.both = j.leftScope.joined(j.rightScope, plan.Inner)
	for _, t := range j.rightScope.tables {
		if t.name != "" && slices.ContainsFunc(j.leftScope.tables, func(l table) bool {
			return l.name == t.name && (l.path == nil || t.path == nil || slices.Equal(l.path, t.path) || l.path[2] != l.name)
		}) {
			b.report(diag.Errorf(diag.RepeatedAlias, t.span, "two tables in FROM are called %q", t.name).
				WithHint("give one another name with AS"))
			return b.aliased(b.opaque(n.Span), n, nil, around)
		}
	}
	q := &block{binder: b, input: j.both}
	condition, merged := q.joinCondition(j)
	result := j.leftScope.joined(j.rightScope, j.kind)
	if (correlate != nil || asOf != nil || lateral) && j.kind.PadsLeft() {
		b.errorf(diag.InvalidJoin, n.OpSpan, "a temporal or lateral join can only be inner or left")
	}
	switch {
	case correlate != nil:
		correlate.Outer = j.kind == plan.Left
		if correlate.Outer && !condition.IsTrue() && !condition.Type.IsUnchecked() {
			b.errorf(diag.InvalidJoin, n.On.Pos(), "a left join with a table function takes only ON TRUE")
		}
		q.node = plan.New(correlate, result.columns, n.R.Pos(), j.left)
		q.filter(condition, n.OpSpan)
	case len(q.subqueries) > 0 && j.kind == plan.Inner && asOf == nil && !lateral:
		q.node = j.left.Join(n.OpSpan, &plan.Join{Kind: plan.Inner}, j.right)
		q.filter(condition, n.On.Pos())
	case len(q.subqueries) > 0:
		b.unverified(q.subqueries[0].span, "a subquery in the condition of this join is not checked")
		q.node = plan.New(&plan.Values{}, result.columns, n.Span)
	default:
		q.node = b.joinNode(j, condition, asOf, lateral)
		q.node.StateTTL = stateTTL(hints, j.leftScope, j.rightScope)
	}
	if len(q.node.Columns) > len(result.columns) {
		q.node = q.node.Project(n.OpSpan, q.node.Identity()[:len(result.columns)])
	}
	return b.mergeColumns(q.node, result, merged, n.OpSpan), result
}

// joinRight binds the right side, which may depend on the left one in three ways.
func (b *binder) joinRight(j *joining, around *scope, hints []*ast.Hint) (correlate *plan.Correlate, asOf *expr.Expr, lateral bool) {
	inner, alias := unaliased(j.R)
	var r Relation
	switch n := inner.(type) {
	case *ast.Unnest:
		correlate, r = b.correlate(n, j.leftScope)
	case *ast.TableFunc:
		if windowLengths[plan.WindowKind(strings.ToUpper(n.Call.Name.String()))] == nil {
			correlate, r = b.correlate(n, j.leftScope)
		}
	case *ast.DerivedTable:
		lateral = n.Lateral
		if lateral {
			r = b.relation(n, j.leftScope.inner())
		}
	case *ast.TableRef:
		if n.AsOf != nil {
			asOf = b.asOf(n.AsOf, j.leftScope)
			r = b.table(n, around)
		}
	}
	if r.Node == nil {
		j.right, j.rightScope = b.from(j.R, around, hints)
	} else {
		j.right, j.rightScope = b.aliased(r, j.R, alias, around)
	}
	return correlate, asOf, lateral
}

func (b *binder) asOf(x ast.Expr, left *scope) *expr.Expr {
	e := b.value(x, &context{scope: left, clause: "FOR SYSTEM_TIME AS OF"})
	if !e.Type.IsUnchecked() && (!e.Type.IsTimestamp() || e.Op != expr.OpColumn && !e.IsCall("PROCTIME")) {
		return b.errorf(diag.InvalidTemporalJoin, x.Pos(), "FOR SYSTEM_TIME AS OF takes a time attribute of the left table")
	}
	return e
}

// joinCondition binds ON, USING or NATURAL, and lists the pairs of columns that the last two merge.
func (q *block) joinCondition(j *joining) (condition *expr.Expr, merged [][2]int) {
	unconditional := j.Kind == ast.CrossJoin || j.Kind == ast.CommaJoin
	switch given := j.On != nil || j.Using != nil; {
	case unconditional && (given || j.Natural), j.Natural && given:
		return q.errorf(diag.InvalidJoin, j.OpSpan, "a CROSS or NATURAL join takes no ON or USING"), nil
	case !unconditional && !given && !j.Natural:
		return q.report(diag.Errorf(diag.InvalidJoin, j.OpSpan, "this join needs ON or USING").
			WithHint("to pair every row with every other, write CROSS JOIN")), nil
	case j.On != nil:
		q.recordScope(j.On.Pos(), j.both, nil)
		return q.condition(j.On, &context{scope: j.both, clause: "ON", block: q}), nil
	}
	names := j.Using
	for _, name := range j.leftScope.names(j.leftScope.visible) {
		if j.Natural && j.rightScope.named(name, nil) != nil {
			names = append(names, &ast.Ident{Span: j.OpSpan, Name: name})
		}
	}
	left, right := *j.leftScope, *j.rightScope
	left.outer, right.outer = nil, nil
	var tests []*expr.Expr
	for _, id := range names {
		name := &ast.Name{Span: id.Span, Parts: []*ast.Ident{id}}
		l := q.column(name, &left)
		r := expr.Shift(q.column(name, &right), len(left.columns))
		tests = append(tests, q.call(id.Span, "=", l, r))
		if !tests[len(tests)-1].Type.IsUnchecked() {
			merged = append(merged, [2]int{l.Index, r.Index})
		}
	}
	return expr.And(tests...), merged
}

func (b *binder) joinNode(j *joining, condition, asOf *expr.Expr, lateral bool) *plan.Node {
	op := &plan.Join{Kind: j.kind, Condition: condition}
	width := len(j.left.Columns)
	switch {
	case lateral:
		right, conditions := b.decorrelate(j.right, j.R.Pos())
		op.Condition = expr.And(append(expr.Map(conditions, func(e *expr.Expr) *expr.Expr {
			return unnested(e, width, func(outer *expr.Expr) *expr.Expr { return outer })
		}), condition)...)
		return j.left.Join(j.OpSpan, op, right)
	case asOf != nil && asOf.Op != expr.OpColumn:
		op.AsOf = &plan.AsOf{LeftTime: width}
		op.Condition = expr.Renumber(condition, func(i int) int { return i + min(i/max(width, 1), 1) })
		joined := j.left.Extend(asOf.Span, asOf).Join(j.R.Pos(), op, j.right)
		return joined.Project(j.OpSpan, slices.Delete(joined.Identity(), width, width+1))
	case asOf != nil:
		op.AsOf = &plan.AsOf{LeftTime: asOf.Index}
		return j.left.Join(j.R.Pos(), op, j.right)
	}
	return j.left.Join(j.OpSpan, op, j.right)
}

// mergeColumns adds one column for each pair of USING, and puts those first in s.
func (b *binder) mergeColumns(node *plan.Node, s *scope, pairs [][2]int, at diag.Span) *plan.Node {
	var values []*expr.Expr
	var first []int
	for _, pair := range pairs {
		e := b.call(at, "COALESCE", node.Column(pair[0]), node.Column(pair[1]))
		s.visible = slices.DeleteFunc(s.visible, func(i int) bool { return i == pair[0] || i == pair[1] })
		first = append(first, len(s.columns))
		values = append(values, e)
		s.columns = append(slices.Clip(s.columns), types.Field{Name: s.columns[pair[0]].Name, Type: e.Type})
	}
	s.visible = append(first, s.visible...)
	s.byName = nameIndex{}
	return node.Extend(at, values...)
}
