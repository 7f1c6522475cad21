package ast

import "sluice/internal/sql/diag"

// Select is one SELECT block. Its ORDER BY and LIMIT are in an Ordered above it.
type Select struct {
	diag.Span
	Hints    []*Hint
	Distinct bool
	Items    []*SelectItem
	From     TableExpr // A list with commas is a Join of kind CommaJoin.
	Where    Expr
	GroupBy  []Expr // GROUP BY () has one empty Row.
	Having   Expr
	Windows  []*WindowDef
	Qualify  Expr
}

// SelectItem is an expression or a Star, with its alias.
type SelectItem struct {
	diag.Span
	X     Expr
	Alias *Ident
}

// WindowDef is name AS (...) in a WINDOW clause.
type WindowDef struct {
	diag.Span
	Name   *Ident
	Window *Window
}

// SetOp is UNION, INTERSECT or EXCEPT. A chain of them leans left.
type SetOp struct {
	diag.Span
	Op     string
	OpSpan diag.Span
	All    bool
	L, R   Query
}

// Values is VALUES. A row written as a bare expression is a Row of one.
type Values struct {
	diag.Span
	Rows []*Row
}

// TableQuery is the query TABLE t.
type TableQuery struct {
	diag.Span
	Name *Name
}

// Ordered is a query with ORDER BY, LIMIT (or FETCH) or OFFSET.
type Ordered struct {
	diag.Span
	Query         Query
	OrderBy       []*OrderItem
	Limit, Offset Expr // A numeric Literal.
}

// With is a query with common table expressions. An ORDER BY at its end belongs
// to its Body.
type With struct {
	diag.Span
	Recursive bool
	Tables    []*CommonTable
	Body      Query
}

// CommonTable is name [(columns)] AS (query).
type CommonTable struct {
	diag.Span
	Name    *Ident
	Columns []*Ident
	Query   Query
}

// TableRef names a table or a view.
type TableRef struct {
	diag.Span
	Name  *Name
	Hints []*Hint
	AsOf  Expr // FOR SYSTEM_TIME AS OF.
}

// DerivedTable is a query in parentheses.
type DerivedTable struct {
	diag.Span
	Lateral bool
	Query   Query
}

// TableFunc is [LATERAL] TABLE(f(...)) or plain f(...), window functions included.
type TableFunc struct {
	diag.Span
	Call *Call
}

// Unnest is UNNEST(...) [WITH ORDINALITY].
type Unnest struct {
	diag.Span
	Args       []Expr
	Ordinality bool
}

// Aliased is table [AS] alias [(columns)].
type Aliased struct {
	diag.Span
	Table   TableExpr
	Alias   *Ident
	Columns []*Ident
}

// JoinKind says which rows a join keeps.
type JoinKind uint8

// The kinds of join. CROSS APPLY is read as a CrossJoin, and OUTER APPLY as a
// LeftJoin ON TRUE, each with a lateral right side.
const (
	InnerJoin JoinKind = iota
	LeftJoin
	RightJoin
	FullJoin
	CrossJoin
	CommaJoin
)

// Join joins two tables. The parser does not check that its condition suits its kind.
type Join struct {
	diag.Span
	Kind    JoinKind
	OpSpan  diag.Span
	Natural bool
	L, R    TableExpr
	On      Expr
	Using   []*Ident
}

// OpaqueTable is a table followed by PIVOT, UNPIVOT or TABLESAMPLE, clauses that
// Sluice does not model.
type OpaqueTable struct {
	diag.Span
	Table   TableExpr
	Keyword string
}

// Match is table MATCH_RECOGNIZE (...). RUNNING x and FINAL x in its
// expressions are a Unary with that Op.
type Match struct {
	diag.Span
	Table       TableExpr
	PartitionBy []Expr
	OrderBy     []*OrderItem
	Measures    []*SelectItem // Each has an alias.
	AllRows     bool          // ALL ROWS PER MATCH.
	Skip        *MatchSkip
	AnchorStart bool // The pattern starts with ^.
	AnchorEnd   bool // The pattern ends with $.
	Pattern     *Pattern
	Within      *Interval
	Subsets     []*MatchSubset
	Defines     []*MatchDefine
}

// SkipKind says where matching resumes after a match.
type SkipKind uint8

// The forms of AFTER MATCH SKIP. TO v is read as TO LAST v.
const (
	SkipToNextRow SkipKind = iota
	SkipPastLastRow
	SkipToFirst
	SkipToLast
)

// MatchSkip is AFTER MATCH SKIP. SkipToFirst and SkipToLast have a Variable.
type MatchSkip struct {
	diag.Span
	Kind     SkipKind
	Variable *Ident
}

// MatchSubset is name = (variables) after SUBSET.
type MatchSubset struct {
	diag.Span
	Name      *Ident
	Variables []*Ident
}

// MatchDefine is variable AS condition after DEFINE.
type MatchDefine struct {
	diag.Span
	Variable *Ident
	Cond     Expr
}

// PatternKind says which fields of a Pattern are set.
type PatternKind uint8

// The kinds of pattern.
const (
	PatternVariable PatternKind = iota // Variable.
	PatternSequence                    // Two or more Items, one after another.
	PatternChoice                      // Two or more Items, with | between.
	PatternRepeat                      // One item, with Min, Max and Reluctant.
	PatternExclude                     // One item in {- -}.
	PatternPermute                     // PERMUTE(Items).
)

// Pattern is a row pattern.
type Pattern struct {
	diag.Span
	Kind      PatternKind
	Variable  *Ident
	Items     []*Pattern
	Min, Max  int // Max is -1 for no bound; Min is -1 in {,n}.
	Reluctant bool
}

func (*Bad) query()        {}
func (*Select) query()     {}
func (*SetOp) query()      {}
func (*Values) query()     {}
func (*TableQuery) query() {}
func (*Ordered) query()    {}
func (*With) query()       {}

func (*Bad) tableExpr()          {}
func (*TableRef) tableExpr()     {}
func (*DerivedTable) tableExpr() {}
func (*TableFunc) tableExpr()    {}
func (*Unnest) tableExpr()       {}
func (*Aliased) tableExpr()      {}
func (*Join) tableExpr()         {}
func (*OpaqueTable) tableExpr()  {}
func (*Match) tableExpr()        {}
