// Package bind gives a query its meaning: it resolves names, derives types as Flink does, and turns the
// syntax tree into logical operators. Subqueries leave it as joins.
//
// Binding never stops at an error. What is wrong gets the Invalid type, which every rule accepts in
// silence, so that one mistake gives one message.
package bind

import (
	gocontext "context"

	"sluice/internal/sql/diag"
	"sluice/internal/sql/expr"
	"sluice/internal/sql/plan"
	"sluice/internal/sql/settings"
	"sluice/internal/sql/syntax/ast"
	"sluice/internal/sql/types"
)

// Env is what the meaning of a statement depends on, and where its findings go.
type Env struct {
	// Context ends the binding by way of package abandon.
	Context  gocontext.Context
	Catalog  Catalog
	Settings settings.Values
	Diags    *diag.List
	// Index, if set, collects what an editor needs.
	Index *Index
}

// Limits that keep a small script from growing into a huge plan.
const (
	MaxColumns        = 10000 // Of one query or join.
	MaxJoinedTables   = 200   // In one FROM clause.
	MaxExpressionSize = 20000 // Parts of an expression or a type, once shorthands are spelt out.
)

// binder holds the state of one statement.
type binder struct {
	Env
	// partial says that the plan being built does not carry the query's whole meaning.
	partial bool
	// reported counts the diagnostics.
	reported int
}

// Query binds a query whose rows go to a client or a table. Its column names are unique.
func Query(env Env, q ast.Query) Relation { return bindWhole(env, q, true) }

// View is Query for one that other queries read, where ORDER BY without LIMIT means nothing.
func View(env Env, q ast.Query) Relation { return bindWhole(env, q, false) }

func bindWhole(env Env, q ast.Query, ordered bool) Relation {
	b := &binder{Env: env}
	r := b.query(q, &scope{}, ordered)
	r.Partial = b.partial
	return r
}

// Scalar binds the expression of a computed column or a watermark over the given columns. The result
// is never nil; after an error its type is Invalid.
func Scalar(env Env, e ast.Expr, columns []types.Field) *expr.Expr {
	b := &binder{Env: env}
	in := newScope(nil, Relation{Node: &plan.Node{Columns: columns}}, "", diag.Span{})
	b.recordScope(e.Pos(), in, nil)
	return b.value(e, &context{scope: in, clause: "a computed column or a watermark"})
}

// Type resolves a type as written. After an error it is Invalid.
func Type(diags *diag.List, t *ast.Type) types.Type {
	return (&binder{Env: Env{Context: gocontext.Background(), Diags: diags}}).dataType(t)
}

func (b *binder) report(d diag.Diagnostic) *expr.Expr {
	b.Diags.Add(d)
	b.reported++
	b.partial = true
	return expr.Invalid(d.Span)
}

func (b *binder) errorf(code diag.Code, at diag.Span, format string, args ...any) *expr.Expr {
	return b.report(diag.Errorf(code, at, format, args...))
}

// checked takes the two results of package expr's constructors.
func (b *binder) checked(e *expr.Expr, problem *diag.Diagnostic) *expr.Expr {
	if problem != nil {
		return b.report(*problem)
	}
	return e
}

// unverified reports something whose meaning Sluice does not model, and gives a value for it.
func (b *binder) unverified(at diag.Span, format string, args ...any) *expr.Expr {
	b.report(diag.Warnf(diag.Unverified, at, format+"; Flink will judge it", args...))
	return unknown(at)
}

func unknown(at diag.Span) *expr.Expr { return expr.External(at, "?", types.Unknown) }

// opaque is a relation of which nothing is known.
func (b *binder) opaque(at diag.Span) Relation {
	b.partial = true
	return Relation{Node: plan.New(&plan.Values{}, nil, at), Open: true}
}

// oneRow is the input of a SELECT without FROM.
func oneRow(at diag.Span) *plan.Node {
	return plan.New(&plan.Values{Rows: [][]*expr.Expr{{}}}, nil, at)
}

// Constant binds a value that is written on its own, such as that of a partition.
func Constant(env Env, e ast.Expr) *expr.Expr {
	return (&binder{Env: env}).expr(e, &context{scope: &scope{}, clause: "PARTITION"})
}
