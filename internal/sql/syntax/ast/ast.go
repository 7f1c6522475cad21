// Package ast declares the syntax tree of Flink SQL and prints expressions back as SQL.
//
// Every node embeds the span of the text that it came from. Parentheses leave
// no node. Optional parts are nil. Only the tree of a statement with a syntax
// error is incomplete.
package ast

import (
	"maps"
	"strings"

	"sluice/internal/sql/diag"
)

// Node is any part of the tree.
type Node interface{ Pos() diag.Span }

// Expr is a node that has a value.
type Expr interface {
	Node
	expr()
}

// Stmt is a whole statement.
type Stmt interface {
	Node
	stmt()
}

// Query is a node that yields rows. Every query is also a statement.
type Query interface {
	Stmt
	query()
}

// TableExpr is an item of a FROM clause.
type TableExpr interface {
	Node
	tableExpr()
}

// Range is a stretch of the script after its variables were expanded. A span says where the user sees
// a node; a range says what to copy when part of a statement is passed on to Flink.
type Range struct{ Start, End int }

// Bad stands for an expression, query, table or statement that did not parse.
// Its error has been reported already.
type Bad struct{ diag.Span }

// Ident is one identifier, without its backticks and in the case as written.
type Ident struct {
	diag.Span
	Name   string
	Quoted bool
}

// Name is one or more identifiers joined by dots. As an expression it refers to
// a column, or to a field of one.
type Name struct {
	diag.Span
	Parts []*Ident
}

// Last returns the part after the last dot.
func (n *Name) Last() *Ident { return n.Parts[len(n.Parts)-1] }

// Strings returns the text of each part.
func (n *Name) Strings() []string {
	out := make([]string, len(n.Parts))
	for i, part := range n.Parts {
		out[i] = part.Name
	}
	return out
}

// String joins the parts without quotes, for messages.
func (n *Name) String() string { return strings.Join(n.Strings(), ".") }

// String is a string literal in a place that takes nothing else.
type String struct {
	diag.Span
	Value string
}

// OrEmpty returns the value of a string that may be absent.
func (s *String) OrEmpty() string {
	if s == nil {
		return ""
	}
	return s.Value
}

// Option is 'key' = 'value'.
type Option struct {
	diag.Span
	Key, Value *String
}

// Options is a list of options in parentheses; it may be empty or repeat a key.
type Options struct {
	diag.Span
	List []*Option
}

// Map gives the last value of each key. It is nil if the list is absent or empty.
func (o *Options) Map() map[string]string {
	if o == nil {
		return nil
	}
	return Override(nil, o.List)
}

// Override gives base with the options applied in order. It does not modify base, but may return it.
func Override(base map[string]string, options []*Option) map[string]string {
	if len(options) == 0 {
		return base
	}
	merged := make(map[string]string, len(base)+len(options))
	maps.Copy(merged, base)
	for _, o := range options {
		merged[o.Key.Value] = o.Value.Value
	}
	return merged
}

// Hint is one entry of a /*+ ... */ comment. It has Args, as in BROADCAST(a, b),
// or Options, as in OPTIONS('k' = 'v'), or neither.
type Hint struct {
	diag.Span
	Name    *Ident
	Args    []*String // Identifiers and literals alike.
	Options []*Option
}

// Type is a data type as written, with synonyms resolved.
//
// Name is one of BOOLEAN, TINYINT, SMALLINT, INT, BIGINT, FLOAT, DOUBLE, DECIMAL,
// CHAR, VARCHAR, STRING, BINARY, VARBINARY, BYTES, DATE, TIME, TIMESTAMP,
// TIMESTAMP_LTZ, ARRAY, MULTISET, MAP, ROW, INTERVAL, RAW, STRUCTURED or VARIANT.
// It is empty for any other name, which is then in Unknown.
type Type struct {
	diag.Span
	Name     string
	Unknown  *Name
	Params   []int         // Length, or precision and scale; not checked for range.
	Elems    []*Type       // ARRAY and MULTISET have one; MAP has key and value.
	Fields   []*Field      // ROW and STRUCTURED.
	Strings  []string      // RAW has a class and a snapshot; STRUCTURED has a class.
	Interval *IntervalUnit // INTERVAL.
	NotNull  bool
}

// Field is a field of a ROW type.
type Field struct {
	diag.Span
	Name    *Ident
	Type    *Type
	Comment *String
}

// IntervalUnit is the DAY(3) TO SECOND(3) of an interval. Units are singular and
// upper case: YEAR, QUARTER, MONTH, WEEK, DAY, HOUR, MINUTE, SECOND.
type IntervalUnit struct {
	diag.Span
	From, To  string // To is empty for a single unit.
	Precision int    // Of the leading field; -1 if not given.
	Fraction  int    // Of the seconds; -1 if not given.
}
