// Package syntax reads Flink SQL: it expands variables, splits a script into
// statements, parses them into the trees of package ast, and formats scripts.
//
// It accepts what the parser of Flink 2.2 accepts. Every position refers to the
// text as the user sent it.
package syntax

import (
	"sluice/internal/diag"
	"sluice/internal/syntax/ast"
)

// Limits on what is read. Input past one is refused with diag.LimitExceeded.
const (
	MaxScriptBytes = 4 << 20 // Before and after expansion.
	MaxNesting     = 200     // Of expressions, queries, types and patterns in one another.
	MaxChain       = 5000    // Operators, joins and set operations stacked on one another.
	MaxNameLength  = 256     // In UTF-16 units, as in Flink.
	MaxErrors      = 100     // Reading stops after as many.
)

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

// Fragment is a piece of the expanded script, comments and hints included.
type Fragment struct {
	Text   string
	Offset int // Of Text in Source.Text; Source.Origin maps it back.
}

// Category is the broad class of a statement.
type Category string

// The categories.
const (
	DDL     Category = "ddl"
	DML     Category = "dml"
	Query   Category = "query"
	Session Category = "session"
)

// STUBS
// Parse expands the variables of a script, splits it and parses every statement.
func Parse(text string, variables map[string]string) *Script { panic("the parser is not written yet") }

// ParseExpr parses one expression. Like the functions below, it expands no variables.
func ParseExpr(text string) (ast.Expr, diag.List) { panic("the parser is not written yet") }

// ParseQuery parses one query.
func ParseQuery(text string) (ast.Query, diag.List) { panic("the parser is not written yet") }

// ParseType parses one data type.
func ParseType(text string) (*ast.Type, diag.List) { panic("the parser is not written yet") }

// ParseName parses a name with dots.
func ParseName(text string) (*ast.Name, diag.List) { panic("the parser is not written yet") }

// Format lays out a script.
func Format(text string) (string, diag.List) { panic("the parser is not written yet") }

// Keywords lists the keywords that may stand at offset.
func Keywords(text string, offset int) []string { panic("the parser is not written yet") }
