package syntax

import "sluice/internal/sql/syntax/ast"

func (p *parser) match(table ast.TableExpr) ast.TableExpr {
	defer func(outer bool) { p.inMatch = outer }(p.inMatch)
	p.inMatch = true
	p.expect("MATCH_RECOGNIZE", "(")
	n := &ast.Match{Table: table}
	if p.accept("PARTITION", "BY") {
		n.PartitionBy = flattenRow(p.exprList())
	}
	if p.accept("ORDER", "BY") {
		n.OrderBy = commaList(p, p.orderItem)
	}
	if p.accept("MEASURES") {
		n.Measures = commaList(p, func() *ast.SelectItem {
			m := &ast.SelectItem{X: p.expr()}
			p.expect("AS")
			m.Alias = p.ident()
			m.Span = p.extend(m.X)
			return m
		})
	}
	n.AllRows = p.accept("ALL", "ROWS")
	if n.AllRows || p.accept("ONE", "ROW") {
		p.expect("PER", "MATCH")
	}
	if p.at("AFTER") {
		n.Skip = p.matchSkip()
	}
	p.expect("PATTERN", "(")
	n.AnchorStart = p.accept("^")
	n.Pattern = p.pattern()
	n.AnchorEnd = p.accept("$")
	p.expect(")")
	if p.accept("WITHIN") {
		n.Within = p.interval()
	}
	if p.accept("SUBSET") {
		n.Subsets = commaList(p, func() *ast.MatchSubset {
			s := &ast.MatchSubset{Name: p.ident()}
			p.expect("=")
			s.Variables = p.identList()
			s.Span = p.extend(s.Name)
			return s
		})
	}
	p.expect("DEFINE")
	n.Defines = commaList(p, func() *ast.MatchDefine {
		d := &ast.MatchDefine{Variable: p.ident()}
		p.expect("AS")
		d.Cond = p.expr()
		d.Span = p.extend(d.Variable)
		return d
	})
	p.closeList(")")
	n.Span = p.extend(table)
	return n
}

func (p *parser) matchSkip() *ast.MatchSkip {
	start := p.pos
	p.expect("AFTER", "MATCH", "SKIP")
	n := &ast.MatchSkip{}
	switch {
	case p.expectAny("PAST", "TO") == "PAST":
		p.expect("LAST", "ROW")
		n.Kind = ast.SkipPastLastRow
	case p.accept("NEXT", "ROW"):
	default:
		n.Kind = ast.SkipToLast
		if p.acceptAny("FIRST", "LAST") == "FIRST" {
			n.Kind = ast.SkipToFirst
		}
		n.Variable = p.ident()
	}
	n.Span = p.since(start)
	return n
}

func (p *parser) pattern() *ast.Pattern {
	defer p.leave(p.nest())
	return p.patternList(ast.PatternChoice, func() bool { return p.accept("|") }, func() *ast.Pattern {
		return p.patternList(ast.PatternSequence, func() bool {
			t := p.tok()
			return t.isName() && t.Key != "$" || t.Key == "(" || t.Key == "{" || t.Key == "PERMUTE"
		}, p.patternFactor)
	})
}

func (p *parser) patternList(kind ast.PatternKind, more func() bool, item func() *ast.Pattern) *ast.Pattern {
	items := []*ast.Pattern{item()}
	for more() {
		items = append(items, item())
	}
	if len(items) == 1 {
		return items[0]
	}
	return &ast.Pattern{Span: p.extend(items[0]), Kind: kind, Items: items}
}

func (p *parser) patternFactor() *ast.Pattern {
	start := p.pos
	item := p.patternPrimary()
	n := &ast.Pattern{Kind: ast.PatternRepeat, Items: []*ast.Pattern{item}, Max: -1}
	switch {
	case p.accept("*"):
	case p.accept("+"):
		n.Min = 1
	case p.accept("?"):
		n.Max = 1
	case p.peek(1).Key != "-" && p.accept("{"):
		n.Min = -1
		if !p.at(",") {
			n.Min = p.integer()
		}
		if !p.accept(",") {
			n.Max = n.Min
		} else if !p.at("}") {
			n.Max = p.integer()
		}
		p.expect("}")
	default:
		return item
	}
	n.Reluctant = p.accept("?")
	n.Span = p.since(start)
	return n
}

func (p *parser) patternPrimary() *ast.Pattern {
	start := p.pos
	n := &ast.Pattern{}
	switch {
	case p.accept("("):
		n = p.pattern()
		p.expect(")")
		return n
	case p.accept("{", "-"):
		n.Kind = ast.PatternExclude
		n.Items = []*ast.Pattern{p.pattern()}
		p.expect("-", "}")
	case p.accept("PERMUTE"):
		n.Kind = ast.PatternPermute
		n.Items = parenList(p, p.pattern)
	default:
		n.Variable = p.ident()
	}
	n.Span = p.since(start)
	return n
}
