// Package bind gives a query its meaning: it resolves names, derives types as Flink does, and turns the
// syntax tree into logical operators. Subqueries leave it as joins.
//
// Binding never stops at an error. What is wrong gets the Invalid type, which every rule accepts in
// silence, so that one mistake gives one message.
package bind

import (
	"sluice/internal/diag"
	"sluice/internal/expr"
	"sluice/internal/settings"
	"sluice/internal/syntax/ast"
	"sluice/internal/types"
)

// Env is what the meaning of a statement depends on, and where its findings go.
type Env struct {
	Catalog  Catalog
	Settings settings.Values
	Diags    *diag.List
	// Index, if set, collects what an editor needs.
	Index *Index
}

// Query binds a query. The result always has a Node, whose column names are unique.
func Query(env Env, q ast.Query) Relation { return Source(env, q, nil) }

// Source binds the query of an INSERT. A bare NULL takes the type of the target in its position; no
// other value is converted.
func Source(env Env, q ast.Query, targets []types.Type) Relation { panic("bind") }

// Scalar binds the expression of a computed column or a watermark over the given columns. The result
// is never nil; after an error its type is Invalid.
func Scalar(env Env, e ast.Expr, columns []types.Field) *expr.Expr { panic("bind") }

// Type resolves a type as written. After an error it is Invalid.
func Type(diags *diag.List, t *ast.Type) types.Type { panic("bind") }
