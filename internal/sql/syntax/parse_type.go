package syntax

import (
	"slices"
	"strings"

	"sluice/internal/sql/diag"
	"sluice/internal/sql/syntax/ast"
)

// typeWords maps the first word of a type to its name, and the number of parameters that it takes.
var typeWords = map[string]struct {
	name   string
	params int
}{
	"BOOLEAN": {"BOOLEAN", 0}, "TINYINT": {"TINYINT", 0}, "SMALLINT": {"SMALLINT", 0}, "INT": {"INT", 0},
	"INTEGER": {"INT", 0}, "BIGINT": {"BIGINT", 0}, "FLOAT": {"FLOAT", 0}, "REAL": {"FLOAT", 0},
	"DOUBLE": {"DOUBLE", 0}, "DECIMAL": {"DECIMAL", 2}, "DEC": {"DECIMAL", 2}, "NUMERIC": {"DECIMAL", 2},
	"CHAR": {"CHAR", 1}, "CHARACTER": {"CHAR", 1}, "VARCHAR": {"VARCHAR", 1}, "STRING": {"STRING", 0},
	"BINARY": {"BINARY", 1}, "VARBINARY": {"VARBINARY", 1}, "BYTES": {"BYTES", 0}, "DATE": {"DATE", 0},
	"TIME": {"TIME", 1}, "TIMESTAMP": {"TIMESTAMP", 1}, "TIMESTAMP_LTZ": {"TIMESTAMP_LTZ", 1},
	"VARIANT": {"VARIANT", 0},
}

func isTypeWord(key string) bool { return typeWords[key].name != "" }

func (p *parser) dataType() *ast.Type {
	defer p.leave(p.nest())
	start := p.pos
	t := p.baseType()
	for {
		t.Span = p.since(start)
		t.NotNull = p.accept("NOT", "NULL")
		if !t.NotNull {
			p.accept("NULL")
		}
		collection := p.acceptAny("ARRAY", "MULTISET")
		if collection == "" {
			return t
		}
		p.nest()
		defer func() { p.depth-- }()
		t = &ast.Type{Name: collection, Elems: []*ast.Type{t}}
	}
}

func (p *parser) baseType() *ast.Type {
	t := &ast.Type{Name: p.acceptAny("ARRAY", "MULTISET", "ROW", "INTERVAL", "RAW", "STRUCTURED")}
	if t.Name == "" && p.peek(1).Key == "<" {
		t.Name = p.acceptAny("MAP")
	}
	switch t.Name {
	case "ARRAY", "MULTISET", "MAP":
		p.angle("<")
		t.Elems = []*ast.Type{p.dataType()}
		if t.Name == "MAP" {
			p.expect(",")
			t.Elems = append(t.Elems, p.dataType())
		}
		p.angle(">")
	case "ROW":
		t.Fields = p.rowFields()
	case "INTERVAL":
		t.Interval = p.intervalUnit()
	case "RAW":
		t.Strings = parenList(p, func() string { return p.str().Value })
	case "STRUCTURED":
		p.angle("<")
		for t.Strings = []string{p.str().Value}; p.accept(","); {
			t.Fields = append(t.Fields, p.field())
		}
		p.angle(">")
	default:
		p.atomicType(t)
	}
	return t
}

func (p *parser) rowFields() []*ast.Field {
	if p.accept("<>") {
		return nil
	}
	if p.at("(") {
		return parenList(p, p.field)
	}
	p.angle("<")
	fields := commaList(p, p.field)
	p.angle(">")
	return fields
}

func (p *parser) field() *ast.Field {
	f := &ast.Field{Name: p.ident()}
	f.Type = p.dataType()
	if p.tok().Kind == String {
		f.Comment = p.str()
	}
	f.Span = p.extend(f.Name)
	return f
}

func (p *parser) atomicType(t *ast.Type) {
	word := typeWords[p.tok().Key]
	if word.name == "" {
		p.unknownType(t)
		return
	}
	p.next().keyword = true
	t.Name = word.name
	switch t.Name {
	case "DOUBLE":
		p.accept("PRECISION")
	case "CHAR", "BINARY":
		if p.accept("VARYING") {
			t.Name = "VAR" + t.Name
		}
	}
	if start := p.pos; p.at("(") {
		t.Params = parenList(p, p.integer)
		if len(t.Params) > word.params {
			d := diag.Errorf(diag.SyntaxError, p.since(start), "%s takes no more than %d parameters", t.Name, word.params)
			if word.params == 0 {
				d = diag.Errorf(diag.SyntaxError, d.Span, "%s takes no width in Flink", t.Name).WithHint("remove it").WithFix(d.Span, "")
			}
			p.report(d)
		}
	}
	switch t.Name {
	case "TIME", "TIMESTAMP":
		if !p.accept("WITHOUT", "TIME", "ZONE") && t.Name == "TIMESTAMP" && p.at("WITH") && p.peek(1).Key != "(" {
			p.expect("WITH", "LOCAL", "TIME", "ZONE")
			t.Name = "TIMESTAMP_LTZ"
		}
	case "CHAR", "VARCHAR":
		if p.accept("CHARACTER", "SET") {
			p.ident()
		}
	}
}

// unknownType takes any other word, so that the binder can say what to write in its place.
func (p *parser) unknownType(t *ast.Type) {
	for word := range typeWords {
		p.want(word, 0)
	}
	if p.tok().Kind != Word && p.tok().Kind != QuotedName || slices.Contains(clauseWords, p.tok().Key) {
		p.unexpected("a data type")
	}
	id := p.takeIdent(strings.Trim(p.tok().Text, "`"), false)
	t.Unknown = &ast.Name{Span: id.Span, Parts: []*ast.Ident{id}}
	if p.at("(") {
		t.Params = parenList(p, p.integer)
	}
}

func (p *parser) angle(key string) {
	p.expect(key)
	p.tokens[p.pos-1].bracket = true
}
