package bind

import (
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

// query binds q in its surroundings. Unless ordered, its order is seen by nobody.
func (b *binder) query(q ast.Query, around *scope, ordered bool) Relation {
	abandon.IfDone(b.Context)
	switch n := q.(type) {
	case *ast.Select:
		return b.selectBlock(n, &ast.Ordered{}, around, ordered)
	case *ast.Ordered:
		if inner, ok := n.Query.(*ast.Select); ok {
			return b.selectBlock(inner, n, around, ordered)
		}
		r := b.query(n.Query, around, false)
		r.Path, r.Hidden = nil, nil
		return b.selectFrom(&ast.Select{
			Span:  n.Span,
			Items: []*ast.SelectItem{{X: &ast.Star{Span: n.Span}}},
		}, n, r.Node, newScope(around, r, "", n.Span), ordered)
	case *ast.SetOp:
		return b.setOperation(n, around)
	case *ast.Values:
		return b.valuesQuery(n, around)
	case *ast.TableQuery:
		return b.table(&ast.TableRef{Span: n.Span, Name: n.Name}, around)
	case *ast.With:
		return b.with(n, around, ordered)
	}
	return b.opaque(q.Pos())
}

func (b *binder) with(n *ast.With, around *scope, ordered bool) Relation {
	if n.Recursive {
		b.errorf(diag.NotInFlink, n.Tables[0].Span, "Flink has no recursive queries")
		return b.opaque(n.Span)
	}
	inner := *around
	for _, t := range n.Tables {
		visible := inner
		r := b.renamed(b.query(t.Query, &visible, false), t.Columns)
		r.Path = nil
		inner.common = &commonTable{t.Name.Name, r, inner.common}
	}
	return b.query(n.Body, &inner, ordered)
}

// renamed gives the columns of r the names of a list, if there is one.
func (b *binder) renamed(r Relation, list []*ast.Ident) Relation {
	if list == nil {
		return r
	}
	at := list[0].To(list[len(list)-1].Span)
	values := r.Node.Identity()
	names := make([]string, len(list))
	if len(values) != len(list) && !r.Open {
		b.errorf(diag.ColumnCount, at, "the list names %d columns, and the table has %d", len(list), len(values))
	}
	if len(values) != len(list) || r.Open {
		values = slices.Repeat([]*expr.Expr{unknown(at)}, len(list))
	}
	listed := map[string]bool{}
	for i, id := range list {
		names[i] = id.Name
		if listed[id.Name] {
			b.errorf(diag.RepeatedColumn, id.Span, "the list names %q twice", id.Name)
			return b.opaque(at)
		}
		listed[id.Name] = true
	}
	return Relation{Node: r.Node.Project(at, values, names...), Spans: r.Spans}
}

func (b *binder) setOperation(n *ast.SetOp, around *scope) Relation {
	// A chain of UNION ALL is one operator, whose type is common to all its inputs.
	terms := []ast.Query{n.R}
	first := n.L
	for l, ok := first.(*ast.SetOp); ok && n.Op == "UNION" && l.Op == n.Op && l.All == n.All; l, ok = first.(*ast.SetOp) {
		terms = append(terms, l.R)
		first = l.L
	}
	terms = append(terms, first)
	slices.Reverse(terms)
	sides := make([]Relation, len(terms))
	for i, term := range terms {
		sides[i] = b.query(term, around, false)
	}
	result := Relation{Spans: sides[0].Spans, Repeated: sides[0].Repeated}
	columns := slices.Clone(sides[0].Node.Columns)
	for i, side := range sides {
		if side.Open {
			return b.opaque(n.Span)
		}
		if len(side.Node.Columns) != len(columns) {
			b.errorf(diag.ColumnCount, terms[i].Pos(),
				"the first query of this %s has %d columns, and this one has %d", n.Op, len(columns), len(side.Node.Columns))
			return b.opaque(n.Span)
		}
		b.widen(columns, side.Node.Types(), n.Op, func(c int) diag.Span { return side.SpanOf(c, terms[i].Pos()) })
	}
	inputs := make([]*plan.Node, len(sides))
	for i, side := range sides {
		inputs[i] = converted(side.Node, columns)
	}
	if n.Op != "UNION" {
		result.Node = plan.New(&plan.SetOp{Except: n.Op == "EXCEPT", All: n.All}, columns, n.OpSpan, inputs...)
		return result
	}
	result.Node = plan.New(&plan.Union{}, columns, n.OpSpan, inputs...)
	if !n.All {
		result.Node = result.Node.Distinct(n.OpSpan)
	}
	return result
}

// SpanOf is where the query gives a column, or else whole.
func (r Relation) SpanOf(column int, whole diag.Span) diag.Span {
	if column < len(r.Spans) {
		return r.Spans[column]
	}
	return whole
}

// widen makes each column's type common to it and another. A time attribute survives where it need not change.
func (b *binder) widen(columns []types.Field, others []types.Type, what string, spanOf func(int) diag.Span) {
	for c := range columns {
		old := columns[c].Type
		t, err := fn.Common(old, others[c])
		if err != nil {
			b.errorf(diag.TypeMismatch, spanOf(c), "column %d of this %s: %v", c+1, what, err)
		}
		columns[c].Type = t
		if t.SameValues(old) {
			columns[c].Type.Time = old.Time
		}
	}
}

func converted(n *plan.Node, columns []types.Field) *plan.Node {
	values := n.Identity()
	changed := false
	for i, v := range values {
		if !v.Type.SameValues(columns[i].Type) {
			values[i] = expr.Convert(v, columns[i].Type)
			changed = true
		}
	}
	if !changed {
		return n
	}
	return n.Project(n.Span, values, n.Names()...)
}

func (b *binder) valuesQuery(n *ast.Values, around *scope) Relation {
	c := &context{scope: around, clause: "VALUES"}
	rows := make([][]*expr.Expr, len(n.Rows))
	var r Relation
	var columns []types.Field
	for i, row := range n.Rows {
		if len(row.Args) != len(n.Rows[0].Args) {
			b.errorf(diag.ColumnCount, row.Span,
				"the first row of VALUES has %d values, and this one has %d", len(n.Rows[0].Args), len(row.Args))
			return b.opaque(n.Span)
		}
		rowTypes := make([]types.Type, len(row.Args))
		for k, x := range row.Args {
			e := b.value(x, c)
			rows[i] = append(rows[i], e)
			rowTypes[k] = e.Type
			if i == 0 {
				columns = append(columns, types.Field{Name: generatedName(k), Type: e.Type})
				r.Spans = append(r.Spans, x.Pos())
			}
		}
		b.widen(columns, rowTypes, "VALUES", func(k int) diag.Span { return row.Args[k].Pos() })
	}
	for _, row := range rows {
		for k, e := range row {
			row[k] = expr.Convert(e, columns[k].Type)
		}
	}
	r.Node = plan.New(&plan.Values{Rows: rows}, columns, n.Span)
	return r
}

func generatedName(position int) string { return "EXPR$" + strconv.Itoa(position) }
