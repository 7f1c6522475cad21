package syntax

import (
	"cmp"
	"slices"
	"strings"

	"sluice/internal/sql/diag"
	"sluice/internal/sql/syntax/ast"
)

func (p *parser) statements() []Statement {
	var statements []Statement
	for {
		for p.accept(";") {
		}
		if p.tok().Kind == EOF {
			return statements
		}
		if len(p.diags) >= MaxErrors {
			p.diags.Add(TooManyErrors(p.tok().Span))
			return statements
		}
		start := p.pos
		errors := len(p.diags)
		p.partial, p.inserts = nil, nil
		var node ast.Stmt
		complete := p.try(func() {
			node = p.statement()
			p.endOfStatement()
		})
		if !complete {
			p.skipStatement()
			node = cmp.Or(p.partial, node, ast.Stmt(&ast.Bad{Span: p.since(start)}))
		}
		s := Statement{
			Span:     p.since(start),
			Node:     node,
			Fragment: p.fragment(start),
			Inserts:  p.inserts,
			Broken:   !complete || slices.ContainsFunc(p.diags[errors:], misleads),
		}
		s.Kind, s.Category = classify(node, p.tokens[start].Key)
		statements = append(statements, s)
	}
}

func (p *parser) endOfStatement() {
	if !p.atEndOfStatement() {
		p.unexpected(`";"`)
	}
}

func (p *parser) atEndOfStatement() bool { return p.tok().Key == ";" || p.tok().Kind == EOF }

func (p *parser) skipStatement() {
	for !p.atEndOfStatement() {
		p.next()
	}
}

func (p *parser) statement() ast.Stmt {
	start := p.pos
	if n := p.opaque(); n != nil {
		return n
	}
	switch {
	case p.atQuery() || p.at("("):
		return p.query()
	case p.at("INSERT"), p.at("EXECUTE", "INSERT"):
		return p.insert()
	case p.accept("BEGIN"):
		p.expect("STATEMENT", "SET", ";")
		return p.statementSet(start)
	case p.accept("EXECUTE"):
		if p.atQuery() {
			return p.query()
		}
		p.expect("STATEMENT", "SET", "BEGIN")
		return p.statementSet(start)
	case p.at("CREATE"), p.at("REPLACE"):
		return p.create()
	case p.at("ALTER"):
		return p.alter()
	case p.at("DROP"):
		return p.drop()
	case p.at("EXPLAIN"):
		return p.explain()
	case p.at("SHOW"):
		return p.show()
	case p.acceptAny("DESCRIBE", "DESC") != "":
		return p.describeStatement(start)
	}
	return p.sessionCommand()
}

// opaqueStatements are the leading words of what Flink has and Sluice does not model.
var opaqueStatements = func() (all [][]string) {
	for _, words := range []string{
		"CREATE MATERIALIZED TABLE", "CREATE OR ALTER MATERIALIZED TABLE", "ALTER MATERIALIZED TABLE", "DROP MATERIALIZED TABLE",
		"SHOW MATERIALIZED TABLES", "SHOW CREATE MATERIALIZED TABLE", "CREATE MODEL", "CREATE TEMPORARY MODEL", "ALTER MODEL",
		"DROP MODEL", "DROP TEMPORARY MODEL", "SHOW MODELS", "SHOW CREATE MODEL", "DESCRIBE MODEL", "DESC MODEL",
		"LOAD MODULE", "UNLOAD MODULE", "USE MODULES", "SHOW MODULES", "SHOW FULL MODULES", "CALL", "SHOW PROCEDURES",
		"SHOW JOBS", "STOP JOB", "DESCRIBE JOB", "DESC JOB", "DESCRIBE FUNCTION", "DESC FUNCTION", "ANALYZE TABLE",
		"TRUNCATE TABLE", "UPDATE", "DELETE FROM", "COMPILE PLAN", "COMPILE AND EXECUTE PLAN", "EXECUTE PLAN",
	} {
		all = append(all, strings.Fields(words))
	}
	return all
}()

func (p *parser) opaque() ast.Stmt {
	start := p.pos
	for _, words := range opaqueStatements {
		// DESCRIBE model is about a table of that name.
		if after := p.peek(2); strings.HasPrefix(words[0], "DESC") && (after.Kind == EOF || after.Key == ";" || after.Key == ".") {
			continue
		}
		if p.tok().Key == words[0] && p.accept(words...) {
			n := &ast.Opaque{What: strings.Join(words, " ")}
			_ = p.accept("IF", "NOT", "EXISTS") || p.accept("IF", "EXISTS")
			if p.tok().isName() {
				n.Name = p.name()
			}
			p.skipOpaque()
			n.Span = p.since(start)
			return n
		}
	}
	return nil
}

// skipOpaque goes to the end of a statement, which may hold a statement set.
func (p *parser) skipOpaque() {
	for !p.atEndOfStatement() {
		if start := p.pos; p.accept("STATEMENT", "SET", "BEGIN") {
			p.statementSet(start)
			return
		}
		p.next()
	}
}

func (p *parser) insert() *ast.Insert {
	start := p.pos
	p.accept("EXECUTE")
	n := &ast.Insert{}
	n.Body.Start = int(p.tok().offset)
	p.expect("INSERT")
	n.Overwrite = p.expectAny("INTO", "OVERWRITE") == "OVERWRITE"

	n.Target.Start = p.consumed()
	if t := p.tok(); t.Key == "TABLE" && p.peek(1).isName() {
		p.fail(diag.Errorf(diag.SyntaxError, t.Span, "Flink's INSERT has no word TABLE").WithHint("remove it").WithFix(t.Span, ""))
	}
	n.Table = p.name()
	n.Hints = p.hints()
	n.Target.End = p.consumed()

	if p.at("PARTITION") {
		n.Partition = p.partition()
	}
	if after := p.peek(1).Key; p.at("(") && !slices.Contains([]string{"SELECT", "WITH", "VALUES", "TABLE", "("}, after) {
		n.Columns = parenList(p, p.name)
	}
	n.Query = p.query()
	n.Body.End = p.consumed()
	n.Span = p.since(start)
	return n
}

func (p *parser) partition() *ast.Partition {
	start := p.pos
	p.expect("PARTITION")
	values := parenList(p, func() *ast.PartitionValue {
		v := &ast.PartitionValue{Column: p.ident()}
		p.expect("=")
		v.Value = p.prefixed()
		v.Span = p.extend(v.Column)
		return v
	})
	return &ast.Partition{Span: p.since(start), Values: values}
}

// statementSet reads the INSERTs up to END. An error in one does not hide those in the others.
func (p *parser) statementSet(start int) *ast.StatementSet {
	n := &ast.StatementSet{}
	p.partial = n
	complete := true
	for !p.accept("END") {
		if p.tok().Kind == EOF {
			if !complete {
				panic(bailout{})
			}
			p.fail(diag.Errorf(diag.SyntaxError, p.tokens[start].Span, "this statement set has no END"))
		}
		from := p.pos
		if !p.try(func() {
			if !p.at("INSERT") && !p.at("EXECUTE", "INSERT") {
				p.unexpected("INSERT or END in a statement set")
			}
			before := len(p.diags)
			insert := p.insert()
			text := p.fragment(from)
			// A set holds only the INSERTs that were read well, so that those can be checked.
			p.expect(";")
			if !slices.ContainsFunc(p.diags[before:], misleads) {
				n.Inserts = append(n.Inserts, insert)
				p.inserts = append(p.inserts, text)
			} else {
				complete = false
			}
		}) {
			complete = false
			if p.tok().Key != "END" || p.peek(1).Key != ";" && p.peek(1).Kind != EOF {
				p.skipStatement()
				p.accept(";")
			}
		}
	}
	n.Span = p.since(start)
	if !complete {
		panic(bailout{})
	}
	if len(n.Inserts) == 0 {
		p.fail(diag.Errorf(diag.SyntaxError, n.Span, "a statement set needs at least one INSERT"))
	}
	return n
}

func (p *parser) explain() ast.Stmt {
	start := p.pos
	p.expect("EXPLAIN")
	n := &ast.Explain{}
	details := []string{"ESTIMATED_COST", "CHANGELOG_MODE", "JSON_EXECUTION_PLAN", "PLAN_ADVICE"}
	if !p.accept("PLAN", "FOR") && slices.Contains(details, p.tok().Key) {
		commaList(p, func() string { return p.expectAny(details...) })
	}
	switch from := p.pos; {
	case p.accept("STATEMENT", "SET", "BEGIN"), p.accept("EXECUTE", "STATEMENT", "SET", "BEGIN"):
		n.Stmt = p.statementSet(from)
	case p.at("INSERT"), p.at("EXECUTE", "INSERT"):
		n.Stmt = p.insert()
	case p.at("CREATE"), p.at("REPLACE"):
		n.Stmt = p.create()
		if table, ok := n.Stmt.(*ast.CreateTable); !ok || table.As == nil {
			p.partial = nil
			p.fail(diag.Errorf(diag.SyntaxError, p.since(from), "EXPLAIN takes a query, an INSERT, a statement set or CREATE TABLE AS"))
		}
	default:
		n.Stmt = p.query()
	}
	n.Span = p.since(start)
	p.partial = n
	return n
}

// classify names the kind of a statement. One that did not parse is known by its first word.
func classify(node ast.Stmt, firstWord string) (string, Category) {
	word := func(s ...string) string { return strings.ToLower(strings.ReplaceAll(strings.Join(s, " "), " ", "_")) }
	switch n := node.(type) {
	case *ast.Bad:
		return cmp.Or(map[string]string{
			"SELECT": "select",
			"WITH":   "select",
			"INSERT": "insert",
		}[firstWord], "unknown"), categoryOf(firstWord)
	case ast.Query:
		return "select", Query
	case *ast.Insert:
		return "insert", DML
	case *ast.StatementSet:
		return "statement_set", DML
	case *ast.CreateCatalog:
		return "create_catalog", DDL
	case *ast.CreateDatabase:
		return "create_database", DDL
	case *ast.CreateTable:
		if n.As != nil {
			return "create_table_as", DML
		}
		return "create_table", DDL
	case *ast.CreateView:
		return "create_view", DDL
	case *ast.CreateFunction:
		return "create_function", DDL
	case *ast.Drop:
		return word("drop", string(n.Object)), DDL
	case *ast.Alter:
		return word("alter", string(n.Object)), DDL
	case *ast.Use:
		if n.Catalog {
			return "use_catalog", Session
		}
	case *ast.Jar:
		return word(firstWord, "jar"), Session
	case *ast.ShowCreate:
		return "show_create", Query
	case *ast.Describe:
		return "describe", Query
	case *ast.Opaque:
		return word(n.What), categoryOf(firstWord)
	}
	return word(firstWord), categoryOf(firstWord)
}

func categoryOf(firstWord string) Category {
	switch firstWord {
	case "CREATE", "ALTER", "DROP", "ANALYZE":
		return DDL
	case "INSERT", "UPDATE", "DELETE", "TRUNCATE", "EXECUTE", "COMPILE", "BEGIN", "CALL", "REPLACE":
		return DML
	case "USE", "SET", "RESET", "ADD", "REMOVE", "LOAD", "UNLOAD", "STOP":
		return Session
	}
	return Query
}
