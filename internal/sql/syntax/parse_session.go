package syntax

import (
	"cmp"
	"slices"

	"sluice/internal/sql/syntax/ast"
)

func (p *parser) sessionCommand() ast.Stmt {
	start := p.pos
	switch word := p.acceptAny("USE", "SET", "RESET", "ADD", "REMOVE"); word {
	case "USE":
		n := &ast.Use{Catalog: p.peek(1).Key != "." && p.peek(1).Key != ";" && p.accept("CATALOG")}
		n.Name = p.name()
		n.Span = p.since(start)
		return n
	case "SET":
		return p.set(start)
	case "RESET":
		n := &ast.Reset{}
		if !p.atEndOfStatement() {
			n.Key = p.settingPart("")
		}
		n.Span = p.since(start)
		return n
	case "ADD", "REMOVE":
		p.expect("JAR")
		path := p.str()
		return &ast.Jar{Span: p.since(start), Remove: word == "REMOVE", Path: path}
	}
	p.unexpected("a statement")
	return nil
}

func (p *parser) set(start int) ast.Stmt {
	n := &ast.Set{}
	if !p.atEndOfStatement() {
		n.Key = p.settingPart("=")
		p.expect("=")
		n.Value = p.settingPart("")
	}
	n.Span = p.since(start)
	return n
}

// settingPart reads a string or, as Flink's own client allows, a run of text without spaces.
func (p *parser) settingPart(stop string) *ast.String {
	if t := p.tok(); t.Kind != Word && t.Kind != Number && t.Key != "-" {
		return p.str()
	}
	start := p.pos
	for p.next(); !p.atEndOfStatement() && int(p.tok().offset) == p.tokens[p.pos-1].end() && (stop == "" || p.tok().Key != stop); {
		p.next()
	}
	return &ast.String{Span: p.since(start), Value: p.fragment(start).Text}
}

func (p *parser) show() ast.Stmt {
	start := p.pos
	p.expect("SHOW")
	n := &ast.Show{
		What: p.expectAny("CATALOGS", "DATABASES", "TABLES", "VIEWS", "COLUMNS", "FUNCTIONS", "USER", "PARTITIONS", "JARS",
			"CURRENT", "CREATE"),
	}
	switch n.What {
	case "CREATE":
		object := ast.Object(p.expectAny("TABLE", "VIEW", "CATALOG"))
		name := p.name()
		return &ast.ShowCreate{Span: p.since(start), Object: object, Name: name}
	case "CURRENT":
		n.What += " " + p.expectAny("CATALOG", "DATABASE")
	case "JARS":
	case "PARTITIONS":
		n.In = p.name()
		if p.at("PARTITION") {
			n.Partition = p.partition()
		}
	default:
		if n.What == "USER" {
			n.What += " " + p.expectAny("FUNCTIONS")
		}
		if n.What == "COLUMNS" || n.What != "CATALOGS" && (p.at("FROM") || p.at("IN")) {
			p.expectAny("FROM", "IN")
			n.In = p.name()
		}
		n.Like = p.showLike(!slices.Contains([]string{"TABLES", "VIEWS", "COLUMNS"}, n.What))
	}
	n.Span = p.since(start)
	return n
}

func (p *parser) showLike(mayIgnoreCase bool) *ast.ShowLike {
	start := p.pos
	if !p.at("NOT") && !p.at("LIKE") && !p.at("ILIKE") {
		return nil
	}
	n := &ast.ShowLike{Not: p.accept("NOT"), IgnoreCase: mayIgnoreCase && p.accept("ILIKE")}
	if !n.IgnoreCase {
		p.expect("LIKE")
	}
	n.Pattern = p.str()
	n.Span = p.since(start)
	return n
}

func (p *parser) describeStatement(start int) ast.Stmt {
	n := &ast.Describe{Object: ast.TableObject}
	if p.peek(1).isName() || p.peek(1).Key == "EXTENDED" {
		n.Object = ast.Object(cmp.Or(p.acceptAny("CATALOG", "DATABASE"), "TABLE"))
	}
	n.Extended = p.accept("EXTENDED")
	n.Name = p.name()
	n.Span = p.since(start)
	return n
}
