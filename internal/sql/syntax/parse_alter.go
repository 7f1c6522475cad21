package syntax

import (
	"sluice/internal/sql/diag"
	"sluice/internal/sql/syntax/ast"
)

// objectKind reads [TEMPORARY [SYSTEM]] and the kind of object; temporaries lists those that may be.
func (p *parser) objectKind(temporaries ...string) (object ast.Object, temporary, system bool) {
	objects := []string{"TABLE", "VIEW", "FUNCTION", "DATABASE", "CATALOG"}
	temporary = p.accept("TEMPORARY")
	if temporary {
		objects = temporaries
		system = p.accept("SYSTEM")
		if system {
			objects = []string{"FUNCTION"}
		}
	}
	return ast.Object(p.expectAny(objects...)), temporary, system
}

func (p *parser) drop() ast.Stmt {
	start := p.pos
	p.expect("DROP")
	n := &ast.Drop{}
	n.Object, n.Temporary, n.System = p.objectKind("TABLE", "VIEW", "FUNCTION")
	n.IfExists = p.accept("IF", "EXISTS")
	n.Name = p.name()
	n.Cascade = n.Object == ast.DatabaseObject && p.acceptAny("CASCADE", "RESTRICT") == "CASCADE"
	n.Span = p.since(start)
	return n
}

func (p *parser) alter() ast.Stmt {
	start := p.pos
	p.expect("ALTER")
	n := &ast.Alter{}
	n.Object, n.Temporary, n.System = p.objectKind("FUNCTION")
	n.IfExists = (n.Object == ast.TableObject || n.Object == ast.FunctionObject) && p.accept("IF", "EXISTS")
	n.Name = p.name()
	p.partial = n
	n.Action = p.alterAction(n.Object)
	n.Span = p.since(start)
	return n
}

var alterWords = map[ast.Object][]string{
	ast.CatalogObject:  {"SET", "RESET", "COMMENT"},
	ast.DatabaseObject: {"SET"},
	ast.ViewObject:     {"RENAME", "AS"},
	ast.TableObject:    {"ADD", "MODIFY", "DROP", "RENAME", "SET", "RESET"},
}

func (p *parser) alterAction(object ast.Object) ast.Action {
	start := p.pos
	if object == ast.FunctionObject {
		class, language := p.functionClass()
		return &ast.SetClass{Span: p.since(start), Class: class, Language: language}
	}
	switch word := p.expectAny(alterWords[object]...); word {
	case "SET":
		options := p.options()
		return &ast.SetOptions{Span: p.since(start), Options: options}
	case "RESET":
		keys := optionalParenList(p, p.str)
		return &ast.ResetOptions{Span: p.since(start), Keys: keys}
	case "COMMENT":
		comment := p.str()
		return &ast.SetComment{Span: p.since(start), Comment: comment}
	case "AS":
		q, text := p.queryWithText()
		return &ast.SetQuery{Span: p.since(start), Query: q, Text: text}
	case "RENAME":
		var from *ast.Name
		if object == ast.TableObject && !p.at("TO") {
			p.refuseColumnWord()
			from = p.name()
		}
		p.expect("TO")
		to := p.name()
		if from == nil {
			return &ast.Rename{Span: p.since(start), To: to}
		}
		return &ast.RenameColumn{Span: p.since(start), From: from, To: to}
	case "DROP":
		return p.dropAction(start)
	default:
		return p.schemaAction(start, word == "MODIFY")
	}
}

func (p *parser) refuseColumnWord() {
	if t := p.tok(); t.Key == "COLUMN" {
		p.fail(diag.Errorf(diag.SyntaxError, t.Span, "Flink's ALTER TABLE has no word COLUMN").WithHint("remove it").WithFix(t.Span, ""))
	}
}

func (p *parser) schemaAction(start int, modify bool) ast.Action {
	n := &ast.ChangeSchema{Modify: modify}
	switch from := p.pos; {
	case !modify && (p.at("PARTITION") || p.at("IF", "NOT")):
		p.accept("IF", "NOT", "EXISTS")
		return p.partitionAction(start, false)
	case p.accept("DISTRIBUTION"):
		n.Distribution = p.distribution(from)
	case p.at("("):
		p.schema(&n.Schema, true)
	default:
		p.refuseColumnWord()
		p.schemaItem(&n.Schema, true)
	}
	n.Span = p.since(start)
	return n
}

func (p *parser) dropAction(start int) ast.Action {
	switch {
	case p.at("PARTITION") || p.at("IF", "EXISTS"):
		p.accept("IF", "EXISTS")
		return p.partitionAction(start, true)
	case p.accept("PRIMARY", "KEY"):
		return &ast.DropConstraint{Span: p.since(start)}
	case p.accept("CONSTRAINT"):
		name := p.ident()
		return &ast.DropConstraint{Span: p.since(start), Name: name}
	case p.accept("WATERMARK"):
		return &ast.DropWatermark{Span: p.since(start)}
	case p.accept("DISTRIBUTION"):
		return &ast.DropDistribution{Span: p.since(start)}
	}
	p.refuseColumnWord()
	columns := oneOrParenList(p, p.name)
	return &ast.DropColumns{Span: p.since(start), Columns: columns}
}

func (p *parser) partitionAction(start int, drop bool) ast.Action {
	n := &ast.ChangePartitions{}
	for more := true; more; more = drop && p.accept(",") || !drop && p.at("PARTITION") {
		partition := p.partition()
		if !drop {
			partition.Options = p.with()
		}
		n.Partitions = append(n.Partitions, partition)
	}
	n.Span = p.since(start)
	return n
}
