package syntax

import (
	"sluice/internal/sql/diag"
	"sluice/internal/sql/syntax/ast"
)

func (p *parser) create() ast.Stmt {
	start := p.pos
	created := p.accept("CREATE")
	replace := p.accept("OR", "REPLACE") || !created && p.accept("REPLACE")
	temporary := p.accept("TEMPORARY")
	system := temporary && p.accept("SYSTEM")
	objects := []string{"FUNCTION", "TABLE", "VIEW", "DATABASE", "CATALOG"}
	switch {
	case system:
		objects = objects[:1]
	case !created:
		objects = objects[1:2]
	case replace:
		objects = objects[1:3]
	case temporary:
		objects = objects[:3]
	}
	object := p.expectAny(objects...)
	lenient := p.accept("IF", "NOT", "EXISTS")
	switch object {
	case "CATALOG":
		n := &ast.CreateCatalog{IfNotExists: lenient, Name: p.ident()}
		p.partial = n
		n.Comment = p.comment()
		n.Options = p.with()
		n.Span = p.since(start)
		return n
	case "DATABASE":
		n := &ast.CreateDatabase{IfNotExists: lenient, Name: p.name()}
		p.partial = n
		n.Comment = p.comment()
		n.Options = p.with()
		n.Span = p.since(start)
		return n
	case "VIEW":
		n := &ast.CreateView{Temporary: temporary, IfNotExists: lenient, Name: p.name()}
		p.partial = n
		if p.at("(") {
			n.Columns = p.identList()
		}
		n.Comment = p.comment()
		p.expect("AS")
		n.Query, n.Text = p.queryWithText()
		n.Span = p.since(start)
		return n
	case "FUNCTION":
		n := &ast.CreateFunction{Temporary: temporary, System: system, IfNotExists: lenient, Name: p.name()}
		p.partial = n
		n.Class, n.Language = p.functionClass()
		if p.accept("USING") {
			n.Jars = commaList(p, func() *ast.String {
				p.expect("JAR")
				return p.str()
			})
		}
		n.Options = p.with()
		n.Span = p.since(start)
		return n
	}
	n := &ast.CreateTable{Temporary: temporary, IfNotExists: lenient, Replace: replace, OrCreate: replace && created, Name: p.name()}
	p.partial = n
	p.tableDefinition(n)
	n.Span = p.since(start)
	return n
}

func (p *parser) queryWithText() (ast.Query, string) {
	start := p.pos
	q := p.query()
	return q, p.fragment(start).Text
}

func (p *parser) functionClass() (class *ast.String, language string) {
	p.expect("AS")
	class = p.str()
	if p.accept("LANGUAGE") {
		language = p.expectAny("JAVA", "SCALA", "PYTHON", "SQL")
	}
	return class, language
}

func (p *parser) comment() *ast.String {
	if p.accept("COMMENT") {
		return p.str()
	}
	return nil
}

func (p *parser) with() *ast.Options {
	if p.accept("WITH") {
		return p.options()
	}
	return nil
}

func (p *parser) tableDefinition(n *ast.CreateTable) {
	switch after := p.peek(2).Key; {
	case p.at("(") && (after == "," || after == ")") && p.peek(1).isName():
		n.ColumnOrder = p.identList()
	case p.at("("):
		p.schema(&n.Schema, false)
	}
	n.Comment = p.comment()
	if start := p.pos; p.accept("DISTRIBUTED") {
		n.Distribution = p.distribution(start)
	}
	if p.accept("PARTITIONED") {
		p.expect("BY")
		n.PartitionedBy = p.identList()
	}
	n.Options = p.with()
	switch start := p.pos; {
	case !n.Replace && n.ColumnOrder == nil && p.accept("LIKE"):
		n.Like = (&ast.TableLike{Source: p.name()})
		if p.accept("(") {
			for !p.accept(")") {
				n.Like.Options = append(n.Like.Options, p.likeOption())
			}
		}
		n.Like.Span = p.since(start)
	case n.ColumnOrder != nil && !p.at("AS"):
		p.fail(diag.Errorf(diag.SyntaxError, n.ColumnOrder[0].Span, "column %q has no type", n.ColumnOrder[0].Name))
	case n.Replace || p.at("AS"):
		p.expect("AS")
		n.AfterAs.Start = p.consumed()
		n.As = p.query()
		n.AfterAs.End = p.consumed()
	}
}

func (p *parser) likeOption() *ast.LikeOption {
	start := p.pos
	n := &ast.LikeOption{
		Strategy: p.expectAny("INCLUDING", "EXCLUDING", "OVERWRITING"),
		Feature:  p.expectAny("ALL", "CONSTRAINTS", "DISTRIBUTION", "GENERATED", "METADATA", "OPTIONS", "PARTITIONS", "WATERMARKS"),
	}
	n.Span = p.since(start)
	return n
}

func (p *parser) distribution(start int) *ast.Distribution {
	n := &ast.Distribution{}
	if !p.at("INTO") {
		p.expect("BY")
		n.Kind = p.acceptAny("HASH", "RANGE")
		n.Columns = p.identList()
	}
	if p.accept("INTO") {
		n.Buckets = p.integer()
		if n.Buckets == 0 {
			p.fail(diag.Errorf(diag.SyntaxError, p.tokens[p.pos-1].Span, "a table needs at least one bucket"))
		}
		p.expect("BUCKETS")
	}
	n.Span = p.since(start)
	return n
}

// schema reads the list in parentheses; positioned allows FIRST and AFTER.
func (p *parser) schema(s *ast.Schema, positioned bool) {
	parenList(p, func() bool {
		p.schemaItem(s, positioned)
		return true
	})
}

func (p *parser) schemaItem(s *ast.Schema, positioned bool) {
	start := p.pos
	switch t := p.tok(); {
	case p.accept("WATERMARK", "FOR"):
		w := &ast.Watermark{Column: p.name()}
		p.expect("AS")
		w.Expr = p.expr()
		w.Span = p.since(start)
		s.Watermarks = append(s.Watermarks, w)
	case p.atConstraint():
		s.Constraints = append(s.Constraints, p.constraint(nil))
	case (t.Key == "KEY" || t.Key == "INDEX") && (p.peek(1).Key == "(" || p.peek(1).isName() && p.peek(2).Key == "("):
		p.fail(diag.Errorf(diag.SyntaxError, t.Span, "Flink's tables have no indexes").WithHint("remove this %s", t.Key))
	default:
		c := p.column(s)
		if positioned {
			c.First = p.accept("FIRST")
			if !c.First && p.accept("AFTER") {
				c.After = p.ident()
			}
		}
		c.Span = p.since(start)
		s.Columns = append(s.Columns, c)
	}
}

func (p *parser) atConstraint() bool {
	return p.at("PRIMARY", "KEY") || (p.at("CONSTRAINT") || p.at("UNIQUE")) && !isTypeWord(p.peek(1).Key)
}

// constraint reads a table's constraint, or that of the given column.
func (p *parser) constraint(column *ast.Ident) *ast.Constraint {
	start := p.pos
	n := &ast.Constraint{Columns: []*ast.Ident{column}}
	if p.accept("CONSTRAINT") {
		n.Name = p.ident()
	}
	n.Unique = p.expectAny("PRIMARY", "UNIQUE") == "UNIQUE"
	if !n.Unique {
		p.expect("KEY")
	}
	if column == nil {
		n.Columns = p.identList()
	}
	n.NotEnforced = p.accept("NOT", "ENFORCED")
	if !n.NotEnforced {
		p.accept("ENFORCED")
	}
	n.Span = p.since(start)
	return n
}

func (p *parser) column(s *ast.Schema) *ast.Column {
	c := &ast.Column{Name: p.ident()}
	if p.accept("AS") {
		c.Expr = p.expr()
	} else {
		c.Type = p.dataType()
		c.Metadata = p.accept("METADATA")
		if c.Metadata {
			if p.accept("FROM") {
				c.MetadataKey = p.str()
			}
			c.Virtual = p.accept("VIRTUAL")
		} else if p.atConstraint() {
			s.Constraints = append(s.Constraints, p.constraint(c.Name))
		}
	}
	c.Comment = p.comment()
	return c
}
