package syntax

import (
	"cmp"
	"slices"
	"strings"

	"sluice/internal/sql/syntax/ast"
)

// bareFunctions are written without parentheses.
var bareFunctions = []string{
	"CURRENT_DATE", "CURRENT_TIME", "CURRENT_TIMESTAMP", "LOCALTIME", "LOCALTIMESTAMP",
}

func (p *parser) nameOrCall() ast.Expr {
	t := p.tok()
	called := p.peek(1).Key == "("
	if t.reserved && slices.Contains(clauseWords, t.Key) || t.Key == "END" && p.peek(1).Key != "," {
		p.unexpected("an expression")
	}
	if bare := slices.Contains(bareFunctions, t.Key); t.reserved && (called || bare) {
		id := p.takeIdent(t.Text, false)
		name := &ast.Name{Span: id.Span, Parts: []*ast.Ident{id}}
		if !called {
			return &ast.Call{Span: id.Span, Name: name, Bare: true}
		}
		return p.call(name, t.Key)
	}
	name := p.name()
	switch {
	case p.at("(") && len(name.Parts) == 1:
		return p.call(name, t.Key)
	case p.at("("):
		return p.call(name, "")
	case p.accept(".", "*"):
		return &ast.Star{Span: p.extend(name), Qualifier: name}
	}
	return name
}

// call reads what follows a function's name; key is that name if it may have a syntax of its own.
func (p *parser) call(name *ast.Name, key string) *ast.Call {
	c := &ast.Call{Name: name}
	p.expect("(")
	if !p.specialArgs(c, key) && !p.at(")") {
		c.Distinct = p.acceptAny("DISTINCT", "ALL") == "DISTINCT"
		c.Args = commaList(p, p.argument)
		c.Nulls = p.nullTreatment()
	}
	p.closeList(")")
	c.Nulls = cmp.Or(p.nullTreatment(), c.Nulls)
	if p.accept("WITHIN", "GROUP") {
		p.expect("(", "ORDER", "BY")
		c.WithinGroup = commaList(p, p.orderItem)
		p.closeList(")")
	}
	if p.accept("FILTER") {
		p.expect("(", "WHERE")
		c.Filter = p.expr()
		p.expect(")")
	}
	if p.accept("OVER") {
		if p.at("(") {
			c.Over = p.window()
		} else {
			ref := p.ident()
			c.Over = &ast.Window{Span: ref.Span, Ref: ref}
		}
	}
	c.Span = p.extend(name)
	return c
}

func (p *parser) nullTreatment() string {
	for _, word := range [...]string{"IGNORE", "RESPECT"} {
		if p.accept(word, "NULLS") {
			return word
		}
	}
	return ""
}

func (p *parser) argument() ast.Expr {
	if p.peek(1).Key != "=>" {
		return p.argumentValue()
	}
	n := &ast.NamedArg{Name: p.takeIdent(strings.Trim(p.tok().Text, "`"), false)}
	p.next()
	n.Value = p.argumentValue()
	n.Span = p.extend(n.Name)
	return n
}

func (p *parser) argumentValue() ast.Expr {
	start := p.pos
	switch {
	case p.accept("*"):
		return &ast.Star{Span: p.since(start)}
	case p.accept("TABLE"):
		if p.at("(") {
			p.next()
			q := p.query()
			p.expect(")")
			return p.tableArg(start, &ast.TableArg{Query: q})
		}
		return p.tableArg(start, &ast.TableArg{Name: p.name()})
	case p.peek(1).isName() && p.accept("MODEL"):
		name := p.name()
		return &ast.ModelArg{Span: p.since(start), Name: name}
	case p.peek(1).Key == "(" && p.accept("DESCRIPTOR"):
		columns := optionalParenList(p, p.ident)
		return &ast.Descriptor{Span: p.since(start), Columns: columns}
	case p.at("SELECT"):
		q := p.query()
		return &ast.Subquery{Span: p.since(start), Query: q}
	}
	x := p.expr()
	if sub, ok := x.(*ast.Subquery); ok && (p.at("PARTITION") || p.at("ORDER")) {
		return p.tableArg(start, &ast.TableArg{Query: sub.Query})
	}
	return x
}

func (p *parser) tableArg(start int, n *ast.TableArg) ast.Expr {
	if p.accept("PARTITION", "BY") {
		n.PartitionBy = oneOrParenList(p, func() ast.Expr { return p.name() })
	}
	if p.accept("ORDER", "BY") {
		n.OrderBy = oneOrParenList(p, p.orderItem)
	}
	n.Span = p.since(start)
	return n
}

func oneOrParenList[T any](p *parser, item func() T) []T {
	if p.at("(") {
		return parenList(p, item)
	}
	return []T{item()}
}

// specialArgs reads the arguments of a function with a syntax of its own, if key names one.
func (p *parser) specialArgs(c *ast.Call, key string) bool {
	add := func(x ast.Expr) { c.Args = append(c.Args, x) }
	after := func(words ...string) bool {
		found := p.acceptAny(words...) != ""
		if found {
			add(p.expr())
		}
		return found
	}
	must := func(word string) {
		p.expect(word)
		add(p.expr())
	}
	switch key {
	case "EXTRACT":
		add(p.timeUnit())
		must("FROM")
	case "FLOOR", "CEIL", "CEILING":
		add(p.expr())
		if p.accept("TO") {
			add(p.timeUnit())
		}
	case "TIMESTAMPADD", "TIMESTAMPDIFF":
		add(p.timeUnit())
		must(",")
		must(",")
	case "POSITION":
		add(p.exprAbove(precMember))
		must("IN")
		after("FROM")
	case "SUBSTRING":
		add(p.expr())
		_ = after("FROM", ",") && after("FOR", ",")
	case "OVERLAY":
		add(p.expr())
		must("PLACING")
		must("FROM")
		after("FOR")
	case "TRIM":
		c.Args = p.trimArgs()
	case "JSON_EXISTS", "JSON_VALUE", "JSON_QUERY":
		add(p.expr())
		must(",")
		c.JSON = p.jsonPathClauses()
	case "JSON_OBJECT", "JSON_OBJECTAGG", "JSON_ARRAY", "JSON_ARRAYAGG":
		p.jsonMembers(c, strings.HasPrefix(key, "JSON_OBJECT"))
	default:
		return false
	}
	return true
}

var timeUnits = []string{
	"MILLENNIUM", "CENTURY", "DECADE", "YEAR", "ISOYEAR", "QUARTER", "MONTH", "WEEK", "DAY", "DOW", "ISODOW", "DOY",
	"HOUR", "MINUTE", "SECOND", "MILLISECOND", "MICROSECOND", "NANOSECOND", "EPOCH",
}

var timeUnitSynonyms = map[string]string{"DAYOFWEEK": "DOW", "DAYOFYEAR": "DOY", "FRAC_SECOND": "MICROSECOND"}

func (p *parser) timeUnit() ast.Expr {
	t := p.tok()
	word := strings.TrimPrefix(t.Key, "SQL_TSI_")
	word = cmp.Or(timeUnitSynonyms[word], word)
	if slices.Contains(timeUnits, word) {
		p.accept(t.Key)
	} else {
		word = p.expectAny(timeUnits...)
	}
	return &ast.Keyword{Span: t.Span, Word: word}
}

func (p *parser) trimArgs() []ast.Expr {
	at := p.tok().Span
	written := p.acceptAny("BOTH", "LEADING", "TRAILING")
	side := &ast.Keyword{Span: at, Word: cmp.Or(written, "BOTH")}
	var characters ast.Expr = &ast.Literal{Span: at, Kind: ast.StringLit, Value: " "}
	if written == "" || !p.accept("FROM") {
		first := p.expr()
		if !p.accept("FROM") {
			return []ast.Expr{side, characters, first}
		}
		characters = first
	}
	return []ast.Expr{side, characters, p.expr()}
}

func (p *parser) jsonPathClauses() *ast.JSONClauses {
	c := &ast.JSONClauses{}
	if p.accept("RETURNING") {
		c.Returning = p.dataType()
	}
	if with := p.acceptAny("WITH", "WITHOUT"); with != "" {
		c.Wrapper = with
		if with == "WITH" {
			c.Wrapper = cmp.Or(p.acceptAny("CONDITIONAL", "UNCONDITIONAL"), "UNCONDITIONAL")
		}
		p.accept("ARRAY")
		p.expect("WRAPPER")
	}
	for {
		start := p.pos
		b := &ast.JSONBehavior{Kind: p.acceptAny("NULL", "ERROR", "TRUE", "FALSE", "UNKNOWN", "EMPTY", "DEFAULT")}
		switch b.Kind {
		case "":
			return c
		case "EMPTY":
			b.Kind += " " + p.expectAny("ARRAY", "OBJECT")
		case "DEFAULT":
			b.Default = p.expr()
		}
		b.Span = p.since(start)
		p.expect("ON")
		if p.expectAny("EMPTY", "ERROR") == "EMPTY" {
			c.OnEmpty = b
		} else {
			c.OnError = b
		}
	}
}

func (p *parser) jsonMembers(c *ast.Call, pairs bool) {
	c.JSON = &ast.JSONClauses{}
	atEnd := func() bool { return p.at(")") || p.at("NULL", "ON") || p.at("ABSENT", "ON") }
	for more := !atEnd(); more; more = p.accept(",") {
		if pairs {
			if after := p.peek(1).Key; after != "VALUE" && after != ":" {
				p.accept("KEY")
			}
			c.Args = append(c.Args, p.expr())
			p.expectAny("VALUE", ":")
		}
		c.Args = append(c.Args, p.expr())
	}
	c.JSON.OnNull = p.acceptAny("NULL", "ABSENT")
	if c.JSON.OnNull != "" {
		p.expect("ON", "NULL")
	}
}

func (p *parser) window() *ast.Window {
	start := p.pos
	p.expect("(")
	w := &ast.Window{}
	if p.tok().isName() {
		w.Ref = p.ident()
	}
	if p.accept("PARTITION", "BY") {
		w.PartitionBy = flattenRow(p.exprList())
	}
	if p.accept("ORDER", "BY") {
		w.OrderBy = commaList(p, p.orderItem)
	}
	if from, unit := p.pos, p.acceptAny("ROWS", "RANGE"); unit != "" {
		between := p.accept("BETWEEN")
		w.Frame = (&ast.Frame{Rows: unit == "ROWS", Lower: p.bound()})
		if between {
			p.expect("AND")
			w.Frame.Upper = p.bound()
		}
		w.Frame.Span = p.since(from)
	}
	p.expect(")")
	w.Span = p.since(start)
	return w
}

// flattenRow reads the list (a, b) as a, b.
func flattenRow(list []ast.Expr) []ast.Expr {
	if row, ok := list[0].(*ast.Row); ok && len(list) == 1 && !row.Explicit {
		return row.Args
	}
	return list
}

func (p *parser) bound() *ast.Bound {
	start := p.pos
	b := &ast.Bound{Kind: ast.CurrentRow}
	if !p.accept("CURRENT", "ROW") {
		before := ast.UnboundedPreceding
		after := ast.UnboundedFollowing
		if !p.accept("UNBOUNDED") {
			b.Offset = p.exprAbove(precMember)
			before = ast.Preceding
			after = ast.Following
		}
		b.Kind = after
		if p.expectAny("PRECEDING", "FOLLOWING") == "PRECEDING" {
			b.Kind = before
		}
	}
	b.Span = p.since(start)
	return b
}

func (p *parser) orderItem() *ast.OrderItem {
	n := &ast.OrderItem{X: p.expr()}
	n.Desc = p.acceptAny("ASC", "DESC") == "DESC"
	if p.accept("NULLS") {
		n.Nulls = p.expectAny("FIRST", "LAST")
	}
	n.Span = p.extend(n.X)
	return n
}
