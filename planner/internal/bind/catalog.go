package bind

import (
	"sluice/internal/sql/diag"
	"sluice/internal/sql/plan"
	"sluice/internal/sql/syntax/ast"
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
