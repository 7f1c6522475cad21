// Package syntax reads Flink SQL: it expands variables, splits a script into
// statements, parses them into the trees of package ast, and formats scripts.
//
// It accepts what the parser of Flink 2.2 accepts. Every position refers to the
// text as the user sent it.
package syntax

import (
	"maps"
	"slices"
	"sort"
	"strings"
	"unicode"

	"sluice/internal/sql/diag"
	"sluice/internal/sql/syntax/ast"
)

// Limits on what is read. Input past one is refused with diag.LimitExceeded.
const (
	MaxScriptBytes = 4 << 20 // Before and after expansion.
	MaxNesting     = 200     // Of expressions, queries, types and patterns in one another.
	MaxChain       = 5000    // Operators, joins and set operations stacked on one another.
	MaxNameLength  = 256     // In UTF-16 units, as in Flink.
	MaxErrors      = 100     // Reading stops after as many.
)

// TooManyErrors stands for all the diagnostics from a place on, once MaxErrors have been reported.
func TooManyErrors(at diag.Span) diag.Diagnostic {
	return diag.Errorf(diag.LimitExceeded, at, "reading stops here, after %d errors", MaxErrors)
}

// Script is a parsed script.
type Script struct {
	Source      *Source
	Statements  []Statement
	Diagnostics diag.List
}

// Statement is one statement of a script. A statement set, in either syntax, is one.
type Statement struct {
	diag.Span          // Without the comments around it and its semicolon.
	Node      ast.Stmt // Never nil.
	Kind      string   // Such as select, insert, statement_set or create_table.
	Category  Category

	Fragment
	Inserts []Fragment // The text of each INSERT, if Node is an *ast.StatementSet.

	// Broken says that an error in it has been reported. Node then holds what
	// could be read, for completion and to spare later statements knock-on errors.
	Broken bool
}

// FirstWord is where a remark about the whole statement is shown.
func (s Statement) FirstWord() diag.Span {
	length := strings.IndexFunc(s.Text+" ", unicode.IsSpace)
	return diag.Span{Start: s.Start, End: min(s.Start+length, s.End)}
}

// Fragment is a piece of the expanded script, comments and hints included.
type Fragment struct {
	Text   string
	Offset int // Of Text in Source.Text; Source.Origin maps it back.
}

// EndOffset is where Text ends in Source.Text.
func (f Fragment) EndOffset() int { return f.Offset + len(f.Text) }

// Category is the broad class of a statement.
type Category string

// The categories.
const (
	DDL     Category = "ddl"
	DML     Category = "dml"
	Query   Category = "query"
	Session Category = "session"
)

// Parse expands the variables of a script, splits it and parses every statement.
func Parse(text string, variables map[string]string) *Script {
	return ParseSource(Expand(text, variables))
}

// ParseSource is Parse for a script that is expanded already, with what was wrong in that.
func ParseSource(source *Source, diags diag.List) *Script {
	p := newParser(source)
	p.diags = append(diags, p.diags...)
	statements := p.statements()
	markBroken(statements, p.diags)
	return &Script{Source: source, Statements: statements, Diagnostics: p.diags.Sorted()}
}

// ParseVerbatim parses statements whose variables have been expanded already.
func ParseVerbatim(text string) []Statement {
	p := newParser(&Source{Text: text})
	statements := p.statements()
	markBroken(statements, p.diags)
	return statements
}

// misleads reports whether the tree that was read past an error may not be what was meant. It is, where
// the parser has read on as if the error's fix had been applied.
func misleads(d diag.Diagnostic) bool {
	return d.Severity == diag.Error && (d.Fix == nil || d.Fix.Text == "" || d.Code != diag.ReservedWord && len(d.Fix.Text) > 1)
}

// markBroken flags the statements in which the lexer found an error and read on.
func markBroken(statements []Statement, diags diag.List) {
	for _, d := range diags {
		i := sort.Search(len(statements), func(i int) bool { return statements[i].End > d.Span.Start })
		if misleads(d) && i < len(statements) && statements[i].Start <= d.Span.Start {
			statements[i].Broken = true
		}
	}
}

// ParseExpr parses one expression. Like the functions below, it expands no variables.
func ParseExpr(text string) (ast.Expr, diag.List) {
	return parseWhole[ast.Expr](text, (*parser).expr, &ast.Bad{})
}

// ParseQuery parses one query.
func ParseQuery(text string) (ast.Query, diag.List) {
	return parseWhole[ast.Query](text, (*parser).query, &ast.Bad{})
}

// ParseType parses one data type.
func ParseType(text string) (*ast.Type, diag.List) {
	return parseWhole(text, (*parser).dataType, &ast.Type{})
}

func parseWhole[N any](text string, rule func(*parser) N, failed N) (N, diag.List) {
	p := newParser(&Source{Text: text})
	var node N
	if !p.try(func() {
		node = rule(p)
		if p.tok().Kind != EOF {
			p.unexpected("the end")
		}
	}) {
		return failed, p.diags
	}
	return node, p.diags
}

// Keywords lists the keywords that may follow text.
func Keywords(text string) []string {
	p := newParser(&Source{Text: text})
	p.wantedAtEnd = map[string]bool{}
	p.statements()
	if n := len(p.tokens); n == 1 || p.tokens[n-2].Key == ";" {
		p.try(func() { p.statement() })
	}
	return slices.Sorted(maps.Keys(p.wantedAtEnd))
}

// Parses reports whether a script has no syntax error.
func Parses(text string, variables map[string]string) bool {
	return !Parse(text, variables).Diagnostics.HasErrors()
}
