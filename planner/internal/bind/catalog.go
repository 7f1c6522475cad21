package bind

import (
	"sluice/internal/diag"
	"sluice/internal/plan"
	"sluice/internal/syntax/ast"
	"sluice/internal/types"
)

// Catalog gives the binder the objects that a query names.
type Catalog interface {
	// Table resolves a table or a view, with the options of its OPTIONS hints. It reports what is
	// wrong itself, and then returns a Relation with no Node, as it does for a table that it cannot see.
	Table(name *ast.Name, options []*ast.Option) Relation
	// Function finds a user's function. It returns nil, and reports nothing, if there is none.
	Function(name *ast.Name) *Function
	// FunctionNames lists the users' functions, for suggestions.
	FunctionNames() []string
	// CurrentDatabase is the value of CURRENT_DATABASE().
	CurrentDatabase() string
}

// Relation is a table, a view or a bound query.
type Relation struct {
	Node *plan.Node
	// Path is the catalog, database and name of a table or view, which may qualify its columns.
	Path []string
	// Hidden lists the columns that * leaves out, by table.column-expansion-strategy.
	Hidden []int
	// Spans tell where a query gives each of its columns.
	Spans []diag.Span
	// Repeated are the names that a query gave to several columns; the later ones got a number.
	Repeated []string
	// Open says that there may be more columns than Node's, in unknown places.
	Open bool
	// Partial says that Node gives the columns but not the meaning, so it must not be optimised: the
	// query is wrong, or reads something that Sluice cannot see into.
	Partial bool
}

// FunctionKind says where a user's function may be called.
type FunctionKind uint8

// The kinds of function. One whose class Sluice has not seen may be of any kind.
const (
	AnyFunction FunctionKind = iota
	ScalarFunction
	AggregateFunction
	TableFunction
)

// Function is a function that a user declared.
type Function struct {
	// Name is in lower case, so that it never equals the name of a built-in function.
	Name string
	Kind FunctionKind
	// System marks a temporary system function, which hides a built-in one.
	System bool
	// Signatures is empty when they are not known; calls are then reported as unverified.
	Signatures []Signature
}

// Signature is one way to call a Function. A type that is not known is types.Unknown.
type Signature struct {
	Params []types.Type
	// Variadic lets the last parameter occur any number of times.
	Variadic bool
	// Result is a table function's row, or its only column.
	Result types.Type
}
