package syntax

import (
	"slices"

	"sluice/internal/sql/diag"
	"sluice/internal/sql/syntax/ast"
)

func (p *parser) from() ast.TableExpr {
	defer p.leave(p.nest())
	return p.joins(p.table())
}

// joins reads the joins that follow a first table. In Flink a comma binds as JOIN does.
func (p *parser) joins(left ast.TableExpr) ast.TableExpr {
	for {
		start := p.pos
		n := &ast.Join{L: left, Natural: p.accept("NATURAL")}
		applied := false
		switch word := p.acceptAny(",", "INNER", "LEFT", "RIGHT", "FULL", "CROSS", "OUTER"); {
		case word == ",":
			n.Kind = ast.CommaJoin
		case word == "OUTER" || word == "CROSS" && p.at("APPLY"):
			p.expect("APPLY")
			n.Kind = joinKinds[word]
			applied = true
		case word != "" || n.Natural || p.at("JOIN"):
			n.Kind = joinKinds[word]
			if n.Kind != ast.InnerJoin && n.Kind != ast.CrossJoin {
				p.accept("OUTER")
			}
			p.expect("JOIN")
		default:
			return left
		}
		p.stack()
		n.OpSpan = p.since(start)
		n.R = p.table()
		switch {
		case applied:
			makeLateral(n.R)
			if n.Kind == ast.LeftJoin {
				n.On = &ast.Literal{Span: n.OpSpan, Kind: ast.BoolLit, Value: "TRUE"}
			}
		case n.Kind == ast.CommaJoin:
		case p.accept("ON"):
			n.On = p.expr()
		case p.accept("USING"):
			n.Using = p.identList()
		}
		n.Span = p.extend(left)
		left = n
	}
}

var joinKinds = map[string]ast.JoinKind{
	"LEFT": ast.LeftJoin, "OUTER": ast.LeftJoin, "RIGHT": ast.RightJoin, "FULL": ast.FullJoin, "CROSS": ast.CrossJoin,
}

func makeLateral(t ast.TableExpr) {
	switch t := t.(type) {
	case *ast.Aliased:
		makeLateral(t.Table)
	case *ast.DerivedTable:
		t.Lateral = true
	}
}

func (p *parser) table() ast.TableExpr { return p.tableSuffix(p.tablePrimary()) }

func (p *parser) tableSuffix(t ast.TableExpr) ast.TableExpr {
	if p.at("MATCH_RECOGNIZE") {
		t = p.match(t)
	}
	t = p.opaqueClause(t, "PIVOT", "UNPIVOT")
	if alias := p.alias(); alias != nil {
		n := &ast.Aliased{Table: t, Alias: alias}
		if p.at("(") {
			n.Columns = p.identList()
		}
		n.Span = p.extend(t)
		t = n
	}
	return p.opaqueClause(t, "TABLESAMPLE")
}

// opaqueClause skips a clause that ends with its first parentheses.
func (p *parser) opaqueClause(t ast.TableExpr, words ...string) ast.TableExpr {
	if !slices.Contains(words, p.tok().Key) {
		return t
	}
	n := &ast.OpaqueTable{Table: t, Keyword: p.acceptAny(words...)}
	for depth := 0; ; {
		switch tok := p.tok(); {
		case tok.Kind == EOF || tok.Key == ";":
			p.unexpected(`")"`)
		case tok.Key == "(":
			depth++
		case tok.Key == ")":
			depth--
		}
		if p.next().Key == ")" && depth <= 0 {
			n.Span = p.extend(t)
			return n
		}
	}
}

func (p *parser) tablePrimary() ast.TableExpr {
	start := p.pos
	lateral := p.accept("LATERAL")
	switch {
	case p.at("("):
		return p.parenthesizedTable(start, lateral)
	case p.accept("UNNEST"):
		n := &ast.Unnest{Args: parenList(p, p.expr), Ordinality: p.accept("WITH", "ORDINALITY")}
		n.Span = p.since(start)
		return n
	case p.accept("TABLE", "("):
		call := p.call(p.name(), "")
		p.expect(")")
		return &ast.TableFunc{Span: p.since(start), Call: call}
	}
	name := p.name()
	if lateral || p.at("(") {
		call := p.call(name, "")
		return &ast.TableFunc{Span: p.since(start), Call: call}
	}
	n := &ast.TableRef{Name: name, Hints: p.hints()}
	if p.accept("FOR") {
		p.expect("SYSTEM_TIME", "AS", "OF")
		n.AsOf = p.expr()
	}
	n.Span = p.since(start)
	return n
}

// parenthesizedTable reads a query or a join in parentheses.
func (p *parser) parenthesizedTable(start int, lateral bool) ast.TableExpr {
	defer p.leave(p.nest())
	p.expect("(")
	var q ast.Query
	if p.atQuery() {
		q = p.query()
	} else {
		inner := p.joins(p.table())
		derived, ok := inner.(*ast.DerivedTable)
		if !ok {
			if _, joined := inner.(*ast.Join); !joined {
				p.fail(diag.Errorf(diag.SyntaxError, inner.Pos(), "parentheses in FROM hold a query or a join, not a single table"))
			}
			p.expect(")")
			return inner
		}
		q = p.queryFrom(derived.Query)
	}
	p.expect(")")
	return &ast.DerivedTable{Span: p.since(start), Lateral: lateral, Query: q}
}
