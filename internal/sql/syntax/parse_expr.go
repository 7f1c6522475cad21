package syntax

import (
	"cmp"
	"slices"

	"sluice/internal/sql/diag"
	"sluice/internal/sql/syntax/ast"
)

// The levels at which operators bind, loosest first. They are Flink's, where || binds as * does.
const (
	precOr = iota + 1
	precAnd
	precNot
	precIs
	precCompare
	precMember
	precAdd
	precMultiply
	precSign
)

func (p *parser) expr() ast.Expr { return p.exprAbove(0) }

func (p *parser) exprList() []ast.Expr { return commaList(p, p.expr) }

// exprAbove reads an expression whose operators all bind tighter than level.
func (p *parser) exprAbove(level int) ast.Expr {
	defer p.leave(p.nest())
	return p.operators(p.prefixed(), level)
}

func (p *parser) prefixed() ast.Expr {
	start := p.pos
	op := p.tok().Key
	level := precSign
	switch {
	case op == "-" && p.peek(1).Kind == Number:
		p.next()
		return p.numberLiteral(start, "-")
	case op == "-" || op == "+":
		p.next()
	case p.accept("NOT"):
		level = precNot
	case p.inMatch && (op == "RUNNING" || op == "FINAL") && p.peek(1).Kind == Word:
		p.accept(op)
	default:
		return p.postfixed(p.primary())
	}
	x := p.exprAbove(level)
	return &ast.Unary{Span: p.since(start), Op: op, X: x}
}

func (p *parser) postfixed(x ast.Expr) ast.Expr {
	for {
		switch {
		case p.accept("["):
			index := p.expr()
			p.expect("]")
			x = &ast.Index{Span: p.extend(x), X: x, Index: index}
		case p.accept("."):
			field := p.ident()
			x = &ast.Dot{Span: p.extend(x), X: x, Field: field}
		default:
			return x
		}
		p.stack()
	}
}

func (p *parser) operatorLevel() int {
	key := p.tok().Key
	if key == "NOT" {
		key = p.peek(1).Key
		if !slices.Contains([]string{"BETWEEN", "IN", "LIKE", "ILIKE", "RLIKE", "SIMILAR"}, key) {
			return 0
		}
	}
	switch key {
	case "OR":
		return precOr
	case "AND":
		return precAnd
	case "IS":
		if p.peek(1).Key == "DISTINCT" || p.peek(2).Key == "DISTINCT" {
			return precCompare
		}
		return precIs
	case "=", "<>", "<", "<=", ">", ">=", "!=", "==", "OVERLAPS":
		return precCompare
	case "BETWEEN", "IN", "LIKE", "ILIKE", "RLIKE", "SIMILAR":
		return precMember
	case "+", "-":
		return precAdd
	case "*", "/", "%", "||":
		return precMultiply
	}
	for _, word := range [...]string{"AND", "OR", "IS", "IN", "LIKE", "BETWEEN"} {
		p.want(word, 0)
	}
	return 0
}

func (p *parser) operators(x ast.Expr, above int) ast.Expr {
	for {
		level := p.operatorLevel()
		if level <= above {
			return x
		}
		p.stack()
		switch level {
		case precOr, precAnd:
			n := &ast.Logical{Op: p.tok().Key, Args: []ast.Expr{x}}
			for p.accept(n.Op) {
				n.Args = append(n.Args, p.exprAbove(level))
			}
			n.Span = p.extend(x)
			x = n
		case precIs:
			x = p.is(x)
		case precMember:
			x = p.membership(x)
		default:
			x = p.binary(x, level)
		}
	}
}

func (p *parser) binary(left ast.Expr, level int) ast.Expr {
	start := p.pos
	op := p.tok().Key
	p.accept(op)
	switch op {
	case "!=", "==":
		at := p.since(start)
		meant := map[string]string{"!=": "<>", "==": "="}[op]
		p.report(diag.Errorf(diag.SyntaxError, at, "Flink SQL has no %s operator", op).WithHint("write %s", meant).WithFix(at, meant))
		op = meant
	case "IS":
		op = "IS DISTINCT FROM"
		if p.accept("NOT") {
			op = "IS NOT DISTINCT FROM"
		}
		p.expect("DISTINCT", "FROM")
	}
	if level == precCompare && p.peek(1).Key == "(" {
		if quantifier := p.acceptAny("ALL", "SOME", "ANY"); quantifier != "" {
			n := &ast.Quantified{X: left, Op: op, All: quantifier == "ALL"}
			n.List, n.Query = p.listOrQuery()
			n.Span = p.extend(left)
			return n
		}
	}
	right := p.exprAbove(level)
	return &ast.Binary{Span: p.extend(left), Op: op, L: left, R: right}
}

func (p *parser) is(x ast.Expr) ast.Expr {
	p.expect("IS")
	n := &ast.Is{X: x, Not: p.accept("NOT")}
	n.What = p.expectAny("NULL", "TRUE", "FALSE", "UNKNOWN", "JSON", "EMPTY")
	if n.What == "JSON" {
		n.What += " " + cmp.Or(p.acceptAny("VALUE", "OBJECT", "ARRAY", "SCALAR"), "VALUE")
	}
	n.Span = p.extend(x)
	return n
}

func (p *parser) membership(x ast.Expr) ast.Expr {
	not := p.accept("NOT")
	switch op := p.expectAny("BETWEEN", "IN", "LIKE", "ILIKE", "RLIKE", "SIMILAR"); op {
	case "BETWEEN":
		n := &ast.Between{X: x, Not: not, Symmetric: p.acceptAny("SYMMETRIC", "ASYMMETRIC") == "SYMMETRIC"}
		n.Low = p.exprAbove(precMember)
		p.expect("AND")
		n.High = p.exprAbove(precMember)
		n.Span = p.extend(x)
		return n
	case "IN":
		n := &ast.In{X: x, Not: not}
		n.List, n.Query = p.listOrQuery()
		n.Span = p.extend(x)
		return n
	default:
		if op == "SIMILAR" {
			p.expect("TO")
			op += " TO"
		}
		n := &ast.Like{Op: op, Not: not, X: x, Pattern: p.exprAbove(precMember)}
		if p.accept("ESCAPE") {
			n.Escape = p.exprAbove(precMember)
		}
		n.Span = p.extend(x)
		return n
	}
}

// listOrQuery reads parentheses that hold either. Which it is may show only after the first item,
// as in ((SELECT 1) UNION (SELECT 2)).
func (p *parser) listOrQuery() (list []ast.Expr, q ast.Query) {
	p.expect("(")
	if p.atQuery() {
		q = p.query()
		p.expect(")")
		return nil, q
	}
	list = p.exprList()
	if sub, ok := list[0].(*ast.Subquery); ok && len(list) == 1 {
		list = nil
		q = p.queryFrom(sub.Query)
	}
	p.closeList(")")
	return list, q
}

func (p *parser) primary() ast.Expr {
	start := p.pos
	t := p.tok()
	switch t.Kind {
	case Number:
		return p.numberLiteral(start, "")
	case String:
		return p.stringLiteral()
	case Word:
		if x := p.keywordPrimary(); x != nil {
			return x
		}
		fallthrough
	case QuotedName:
		return p.nameOrCall()
	}
	switch {
	case p.at("("):
		list, q := p.listOrQuery()
		switch {
		case q != nil:
			return &ast.Subquery{Span: p.since(start), Query: q}
		case len(list) > 1:
			return &ast.Row{Span: p.since(start), Args: list}
		}
		return list[0]
	case p.accept("?"):
		return &ast.Param{Span: t.Span}
	case p.at("CASE"), p.at("CAST"), p.at("INTERVAL"), p.at("NULL"), p.at("EXISTS"): // Offered for completion.
	}
	p.unexpected("an expression")
	return nil
}

// keywordPrimary reads an expression that starts with a keyword of its own, or returns nil.
func (p *parser) keywordPrimary() ast.Expr {
	start := p.pos
	t := p.tok()
	after := p.peek(1).Key
	switch t.Key {
	case "NULL":
		p.accept(t.Key)
		return &ast.Literal{Span: t.Span, Kind: ast.NullLit}
	case "TRUE", "FALSE", "UNKNOWN":
		p.accept(t.Key)
		return &ast.Literal{Span: t.Span, Kind: ast.BoolLit, Value: t.Key}
	case "DATE", "TIME", "TIMESTAMP":
		return p.timeLiteral()
	case "INTERVAL":
		return p.interval()
	case "CASE":
		return p.caseExpr()
	case "CAST", "TRY_CAST":
		p.expect(t.Key, "(")
		n := &ast.Cast{X: p.expr(), Try: t.Key == "TRY_CAST"}
		p.expect("AS")
		n.Type = p.dataType()
		p.expect(")")
		n.Span = p.since(start)
		return n
	case "EXISTS":
		p.expect("EXISTS", "(")
		q := p.query()
		p.expect(")")
		return &ast.Exists{Span: p.since(start), Query: q}
	case "ROW":
		if after == "(" {
			p.accept("ROW")
			args := parenList(p, p.expr)
			return &ast.Row{Span: p.since(start), Args: args, Explicit: true}
		}
	case "ARRAY", "MAP", "MULTISET":
		if after == "[" || after == "(" && t.Key != "MAP" {
			return p.collection()
		}
	}
	return nil
}

func (p *parser) collection() ast.Expr {
	start := p.pos
	n := &ast.Collection{Kind: p.expectAny("ARRAY", "MAP", "MULTISET")}
	switch {
	case p.at("("):
		n.Args, n.Query = p.listOrQuery()
		if n.Query == nil {
			p.fail(diag.Errorf(diag.SyntaxError, p.since(start), "the elements of %s go in square brackets", n.Kind))
		}
	case !p.accept("[", "]"):
		p.expect("[")
		n.Args = p.exprList()
		p.closeList("]")
	}
	n.Span = p.since(start)
	return n
}

func (p *parser) caseExpr() ast.Expr {
	start := p.pos
	p.expect("CASE")
	n := &ast.Case{}
	if !p.at("WHEN") {
		n.Operand = p.expr()
	}
	for len(n.Whens) == 0 || p.at("WHEN") {
		from := p.pos
		p.expect("WHEN")
		w := &ast.When{Conds: []ast.Expr{p.expr()}}
		for n.Operand != nil && p.accept(",") {
			w.Conds = append(w.Conds, p.expr())
		}
		p.expect("THEN")
		w.Then = p.expr()
		w.Span = p.since(from)
		n.Whens = append(n.Whens, w)
	}
	if p.accept("ELSE") {
		n.Else = p.expr()
	}
	p.expect("END")
	n.Span = p.since(start)
	return n
}
