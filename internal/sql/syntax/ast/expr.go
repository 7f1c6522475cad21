package ast

import "sluice/internal/sql/diag"

// LiteralKind says how to read the Value of a Literal.
type LiteralKind uint8

// The kinds of literal, with the form of their values.
const (
	NullLit         LiteralKind = iota // Empty.
	BoolLit                            // TRUE, FALSE or UNKNOWN.
	IntLit                             // Digits of any length; may start with a minus.
	DecimalLit                         // As written, with a point; may start with a minus.
	DoubleLit                          // As written, with an exponent; may start with a minus.
	StringLit                          // The characters, with escapes resolved.
	BinaryLit                          // The bytes.
	DateLit                            // The text in quotes, not checked; so too the rest.
	TimeLit                            // TIME '...'
	TimestampLit                       // TIMESTAMP '...'
	TimestampLTZLit                    // TIMESTAMP WITH LOCAL TIME ZONE '...'
)

// Literal is a constant. As in Flink, a minus before a number is part of it.
type Literal struct {
	diag.Span
	Kind  LiteralKind
	Value string
}

// Interval is INTERVAL [-] '1 02' DAY TO HOUR, where Value is a string literal
// whose text is not checked, or INTERVAL n DAY, where it is any other expression.
type Interval struct {
	diag.Span
	Negative bool
	Value    Expr
	Unit     *IntervalUnit
}

// Star is * or t.* in a select list, or the argument of COUNT(*).
type Star struct {
	diag.Span
	Qualifier *Name
}

// Param is the placeholder ?.
type Param struct{ diag.Span }

// Keyword is a word that is an argument, such as a unit of time, in upper case.
type Keyword struct {
	diag.Span
	Word string
}

// Unary is a prefix operator: NOT, - or +.
type Unary struct {
	diag.Span
	Op string
	X  Expr
}

// Binary is an infix operator: + - * / % || = <> < <= > >=, IS DISTINCT FROM,
// IS NOT DISTINCT FROM or OVERLAPS. A chain of them leans left.
type Binary struct {
	diag.Span
	Op   string
	L, R Expr
}

// Logical is a whole chain of AND, or of OR, with two or more operands.
type Logical struct {
	diag.Span
	Op   string
	Args []Expr
}

// Is is x IS [NOT] What, where What is NULL, TRUE, FALSE, UNKNOWN, JSON VALUE
// (also for plain JSON), JSON OBJECT, JSON ARRAY, JSON SCALAR or EMPTY.
type Is struct {
	diag.Span
	X    Expr
	Not  bool
	What string
}

// Between is x [NOT] BETWEEN [SYMMETRIC] low AND high.
type Between struct {
	diag.Span
	X, Low, High   Expr
	Not, Symmetric bool
}

// Like is x [NOT] Op pattern [ESCAPE e], where Op is LIKE, SIMILAR TO, ILIKE or RLIKE.
type Like struct {
	diag.Span
	Op                 string
	Not                bool
	X, Pattern, Escape Expr
}

// In is x [NOT] IN followed by either a List or a Query.
type In struct {
	diag.Span
	X     Expr
	Not   bool
	List  []Expr
	Query Query
}

// Quantified is x Op ALL (...), or x Op SOME (...) and its synonym ANY, over
// either a List or a Query.
type Quantified struct {
	diag.Span
	X     Expr
	Op    string
	All   bool
	List  []Expr
	Query Query
}

// Exists is EXISTS (query).
type Exists struct {
	diag.Span
	Query Query
}

// Subquery is a query in the place of a value, or as the argument of a table function.
type Subquery struct {
	diag.Span
	Query Query
}

// Case is CASE [operand] WHEN ... THEN ... [ELSE ...] END.
type Case struct {
	diag.Span
	Operand Expr
	Whens   []*When
	Else    Expr
}

// When is one branch of a Case. It has several Conds only in CASE x WHEN 1, 2.
type When struct {
	diag.Span
	Conds []Expr
	Then  Expr
}

// Cast is CAST or TRY_CAST.
type Cast struct {
	diag.Span
	X    Expr
	Type *Type
	Try  bool
}

// Index is x[i].
type Index struct {
	diag.Span
	X, Index Expr
}

// Dot is a field of something other than a Name, as in a[1].b or f(x).b.
type Dot struct {
	diag.Span
	X     Expr
	Field *Ident
}

// Row is ROW(a, b), or (a, b) when not Explicit. In GROUP BY it may be empty.
type Row struct {
	diag.Span
	Args     []Expr
	Explicit bool
}

// Collection is ARRAY[...], MAP[...] or MULTISET[...] with Args, or ARRAY(query)
// and the like with a Query.
type Collection struct {
	diag.Span
	Kind  string
	Args  []Expr
	Query Query
}

// Call is a call of a function, whose name keeps the case as written.
//
// Functions with a syntax of their own have plain arguments here:
//
//	EXTRACT(unit FROM x)                   Keyword, x
//	FLOOR(x TO unit), CEIL, CEILING        x, Keyword
//	TIMESTAMPADD(unit, n, x), TIMESTAMPDIFF  Keyword, n, x
//	TRIM([side] [chars] FROM x), TRIM(x)   Keyword (BOTH, LEADING, TRAILING), chars, x; always all three
//	POSITION(a IN b [FROM c])              a, b[, c]
//	SUBSTRING(a FROM b [FOR c])            a, b[, c]
//	OVERLAY(a PLACING b FROM c [FOR d])    a, b, c[, d]
//	JSON_OBJECT(KEY k VALUE v, ...)        k, v, ...; so too JSON_OBJECTAGG
type Call struct {
	diag.Span
	Name        *Name
	Args        []Expr // COUNT(*) has one Star.
	Bare        bool   // Written without parentheses, as CURRENT_DATE is.
	Distinct    bool
	Nulls       string       // IGNORE or RESPECT, from "IGNORE NULLS".
	JSON        *JSONClauses // Set for the JSON_ functions that have clauses, even if none is given.
	WithinGroup []*OrderItem
	Filter      Expr
	Over        *Window
}

// JSONClauses holds what may follow the arguments of JSON_EXISTS, JSON_VALUE,
// JSON_QUERY, JSON_OBJECT, JSON_OBJECTAGG, JSON_ARRAY and JSON_ARRAYAGG.
type JSONClauses struct {
	Returning        *Type
	Wrapper          string // WITHOUT, CONDITIONAL or UNCONDITIONAL.
	OnNull           string // NULL or ABSENT.
	OnEmpty, OnError *JSONBehavior
}

// JSONBehavior is NULL, ERROR, TRUE, FALSE, UNKNOWN, EMPTY ARRAY, EMPTY OBJECT,
// or DEFAULT with a value.
type JSONBehavior struct {
	diag.Span
	Kind    string
	Default Expr
}

// NamedArg is the argument name => value.
type NamedArg struct {
	diag.Span
	Name  *Ident
	Value Expr
}

// TableArg is the argument TABLE t or (query), with its PARTITION BY and ORDER BY.
// A query with neither is a plain Subquery.
type TableArg struct {
	diag.Span
	Name        *Name // Either Name or Query is set.
	Query       Query
	PartitionBy []Expr
	OrderBy     []*OrderItem
}

// ModelArg is the argument MODEL m.
type ModelArg struct {
	diag.Span
	Name *Name
}

// Descriptor is the argument DESCRIPTOR(a, b).
type Descriptor struct {
	diag.Span
	Columns []*Ident
}

// Window is what follows OVER, or the body of a definition in a WINDOW clause.
type Window struct {
	diag.Span
	Ref         *Ident // The w of OVER w and of OVER (w ORDER BY ...).
	PartitionBy []Expr
	OrderBy     []*OrderItem
	Frame       *Frame
}

// Frame is ROWS or RANGE with its bounds. Upper is nil without BETWEEN.
type Frame struct {
	diag.Span
	Rows         bool
	Lower, Upper *Bound
}

// BoundKind says where a frame starts or ends.
type BoundKind uint8

// The bounds, from earliest to latest.
const (
	UnboundedPreceding BoundKind = iota
	Preceding
	CurrentRow
	Following
	UnboundedFollowing
)

// Bound is one end of a Frame. Preceding and Following have an Offset.
type Bound struct {
	diag.Span
	Kind   BoundKind
	Offset Expr
}

// OrderItem is one key of an ORDER BY.
type OrderItem struct {
	diag.Span
	X     Expr
	Desc  bool
	Nulls string // FIRST or LAST, if given.
}

// GroupingSets is ROLLUP, CUBE or GROUPING SETS in a GROUP BY. An item in
// parentheses with no or several columns is a Row.
type GroupingSets struct {
	diag.Span
	Kind  string
	Items []Expr
}

func (*Bad) expr()          {}
func (*Name) expr()         {}
func (*Literal) expr()      {}
func (*Interval) expr()     {}
func (*Star) expr()         {}
func (*Param) expr()        {}
func (*Keyword) expr()      {}
func (*Unary) expr()        {}
func (*Binary) expr()       {}
func (*Logical) expr()      {}
func (*Is) expr()           {}
func (*Between) expr()      {}
func (*Like) expr()         {}
func (*In) expr()           {}
func (*Quantified) expr()   {}
func (*Exists) expr()       {}
func (*Subquery) expr()     {}
func (*Case) expr()         {}
func (*Cast) expr()         {}
func (*Index) expr()        {}
func (*Dot) expr()          {}
func (*Row) expr()          {}
func (*Collection) expr()   {}
func (*Call) expr()         {}
func (*NamedArg) expr()     {}
func (*TableArg) expr()     {}
func (*ModelArg) expr()     {}
func (*Descriptor) expr()   {}
func (*GroupingSets) expr() {}
