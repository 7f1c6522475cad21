package plan

import "sluice/internal/sql/expr"

// Calc keeps the rows for which Filter (if any) is true, and computes its columns from them.
type Calc struct {
	Filter      *expr.Expr   `json:"filter,omitempty"`
	Projections []*expr.Expr `json:"projections"`
}

// Expand emits each row once per list of projections; grouping sets are built on it.
type Expand struct {
	Projections [][]*expr.Expr `json:"projections"`
}

// The table functions that Correlate runs besides those of package fn.
const (
	// Unnest takes a collection. A row element gives a column per field, a map entry two columns.
	Unnest = "UNNEST"
	// Replicate takes a BIGINT, and gives that many rows without columns.
	Replicate = "$REPLICATE"
)

// Correlate joins each row to the rows that a table function gives for it. Its columns are the
// input's, the function's, then the ordinality.
type Correlate struct {
	Function   string       `json:"function"`
	Args       []*expr.Expr `json:"args"`
	Ordinality bool         `json:"ordinality,omitempty"`
	// Outer pads a row for which the function gives nothing.
	Outer bool `json:"outer,omitempty"`
}

// Union is UNION ALL of any number of inputs, which have its column types.
type Union struct{}

// SetOp is INTERSECT or EXCEPT of two inputs, which have its column types. It is logical only.
type SetOp struct {
	Except bool `json:"except,omitempty"`
	All    bool `json:"all,omitempty"`
}
