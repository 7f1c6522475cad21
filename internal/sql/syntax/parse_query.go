package syntax

import (
	"sluice/internal/base/suggest"
	"sluice/internal/sql/diag"
	"sluice/internal/sql/syntax/ast"
)

func (p *parser) atQuery() bool {
	return p.at("SELECT") || p.at("WITH") || p.at("VALUES") || p.at("TABLE") && p.peek(1).Key != "("
}

func (p *parser) query() ast.Query {
	defer p.leave(p.nest())
	start := p.pos
	if !p.accept("WITH") {
		return p.queryFrom(p.queryTerm())
	}
	n := &ast.With{Recursive: p.accept("RECURSIVE")}
	n.Tables = commaList(p, p.commonTable)
	n.Body = p.queryFrom(p.queryTerm())
	n.Span = p.since(start)
	return n
}

func (p *parser) commonTable() *ast.CommonTable {
	n := &ast.CommonTable{Name: p.ident()}
	if p.at("(") {
		n.Columns = p.identList()
	}
	p.expect("AS", "(")
	n.Query = p.query()
	p.expect(")")
	n.Span = p.extend(n.Name)
	return n
}

// queryFrom reads the set operations, ORDER BY and LIMIT that follow a first term.
func (p *parser) queryFrom(first ast.Query) ast.Query {
	q := p.setOperations(p.setOperations(first, p.queryTerm, "INTERSECT"), func() ast.Query {
		return p.setOperations(p.queryTerm(), p.queryTerm, "INTERSECT")
	}, "UNION", "EXCEPT")
	if p.tok().Key == "MINUS" {
		at := p.tok().Span
		p.fail(diag.Errorf(diag.SyntaxError, at, "Flink SQL has no MINUS").WithHint("write EXCEPT").WithFix(at, "EXCEPT"))
	}
	return p.ordered(q)
}

func (p *parser) setOperations(q ast.Query, term func() ast.Query, ops ...string) ast.Query {
	for {
		start := p.pos
		op := p.acceptAny(ops...)
		if op == "" {
			return q
		}
		p.stack()
		n := &ast.SetOp{Op: op, All: p.acceptAny("ALL", "DISTINCT") == "ALL", L: q}
		n.OpSpan = p.since(start)
		n.R = term()
		n.Span = p.extend(q)
		q = n
	}
}

func (p *parser) ordered(q ast.Query) ast.Query {
	start := p.pos
	n := &ast.Ordered{Query: q}
	if p.accept("ORDER", "BY") {
		n.OrderBy = commaList(p, p.orderItem)
	}
	if p.accept("LIMIT") && !p.accept("ALL") {
		n.Limit = p.rowCount()
		if p.at(",") {
			d := diag.Errorf(diag.SyntaxError, p.tok().Span, "Flink SQL has no LIMIT start, count").
				WithHint("write LIMIT count OFFSET start")
			if start, count := p.tokens[p.pos-1], p.peek(1); count.Kind == Number {
				d = d.WithFix(start.To(count.Span), count.Text+" OFFSET "+start.Text)
			}
			p.fail(d)
		}
	}
	if p.accept("OFFSET") {
		n.Offset = p.rowCount()
		p.acceptAny("ROW", "ROWS")
	}
	if n.Limit == nil && p.accept("FETCH") {
		p.expectAny("FIRST", "NEXT")
		n.Limit = p.rowCount()
		p.expectAny("ROW", "ROWS")
		p.expect("ONLY")
	}
	if p.pos == start {
		return q
	}
	n.Span = p.extend(q)
	return n
}

func (p *parser) rowCount() ast.Expr {
	if p.tok().Kind != Number {
		p.unexpected("a number of rows")
	}
	return p.numberLiteral(p.pos, "")
}

func (p *parser) queryTerm() ast.Query {
	start := p.pos
	switch {
	case p.at("SELECT"):
		return p.selectBlock()
	case p.accept("VALUES"):
		rows := commaList(p, p.valuesRow)
		return &ast.Values{Span: p.since(start), Rows: rows}
	case p.accept("TABLE"):
		name := p.name()
		return &ast.TableQuery{Span: p.since(start), Name: name}
	case p.accept("("):
		q := p.query()
		p.expect(")")
		return q
	}
	p.unexpected("a query")
	return nil
}

func (p *parser) valuesRow() *ast.Row {
	start := p.pos
	var args []ast.Expr
	p.accept("ROW")
	if p.at("(") {
		args = parenList(p, p.expr)
	} else {
		args = []ast.Expr{p.expr()}
	}
	return &ast.Row{Span: p.since(start), Args: args}
}

func (p *parser) selectBlock() *ast.Select {
	start := p.pos
	p.expect("SELECT")
	n := &ast.Select{Hints: p.hints()}
	n.Distinct = p.acceptAny("DISTINCT", "ALL") == "DISTINCT"
	n.Items = commaList(p, p.selectItem)
	if p.accept("FROM") {
		n.From = p.from()
		p.selectClauses(n)
	}
	n.Span = p.since(start)
	return n
}

func (p *parser) selectClauses(n *ast.Select) {
	if p.accept("WHERE") {
		n.Where = p.expr()
	}
	if p.accept("GROUP") {
		p.expect("BY")
		p.acceptAny("DISTINCT", "ALL")
		n.GroupBy = commaList(p, p.groupItem)
	}
	if p.accept("HAVING") {
		n.Having = p.expr()
	}
	if p.accept("WINDOW") {
		n.Windows = commaList(p, func() *ast.WindowDef {
			def := &ast.WindowDef{Name: p.ident()}
			p.expect("AS")
			def.Window = p.window()
			def.Span = p.extend(def.Name)
			return def
		})
	}
	if p.accept("QUALIFY") {
		n.Qualify = p.expr()
	}
}

func (p *parser) selectItem() *ast.SelectItem {
	start := p.pos
	if p.accept("*") {
		return &ast.SelectItem{Span: p.since(start), X: &ast.Star{Span: p.since(start)}}
	}
	n := &ast.SelectItem{X: p.expr()}
	if _, star := n.X.(*ast.Star); !star {
		n.Alias = p.alias()
	}
	n.Span = p.since(start)
	return n
}

// alias reads [AS] name, or returns nil.
func (p *parser) alias() *ast.Ident {
	explicit := p.accept("AS")
	switch t := p.tok(); {
	case t.Kind == String && p.tokens[p.pos-1].Kind != String:
		meant := ast.QuoteIdent(unquote(t.Text))
		p.fail(diag.Errorf(diag.SyntaxError, t.Span, "the alias %s is a string, and must be a name", t.Text).
			WithHint("write %s", meant).WithFix(t.Span, meant))
	case explicit, t.isName() && !p.atMisspeltClause(), t.reserved && p.peek(1).Key == ",":
		return p.ident()
	}
	return nil
}

// atMisspeltClause spots FORM in SELECT a FORM t, which would pass for an alias and move the error.
func (p *parser) atMisspeltClause() bool {
	if p.tok().Kind != Word || !p.peek(1).isName() {
		return false
	}
	_, near := suggest.Closest(p.tok().Key, []string{"FROM", "WHERE", "HAVING"})
	return near
}

func (p *parser) groupItem() ast.Expr {
	defer p.leave(p.nest())
	start := p.pos
	kind := p.acceptAny("ROLLUP", "CUBE")
	switch {
	case p.accept("GROUPING", "SETS"):
		kind = "GROUPING SETS"
	case kind == "" && p.accept("(", ")"):
		return &ast.Row{Span: p.since(start)}
	case kind == "":
		return p.expr()
	}
	items := parenList(p, p.groupItem)
	return &ast.GroupingSets{Span: p.since(start), Kind: kind, Items: items}
}
