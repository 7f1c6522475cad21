// Package expr is the typed scalar expression that the planner builds and the engine evaluates:
// plain, serialisable data, with one evaluator for constants and for rows.
package expr

import (
	"bytes"
	"slices"

	"sluice/internal/sql/diag"
	"sluice/internal/sql/fn"
	"sluice/internal/sql/types"
)

// Op is a kind of expression. Its values are stored in plans.
type Op string

const (
	// OpInvalid stands for an expression that was reported as wrong.
	OpInvalid Op = "invalid"
	// OpColumn is column Index of the input or, while binding, of the query Depth levels out.
	OpColumn Op = "column"
	// OpConstant is Value.
	OpConstant Op = "constant"
	// OpSymbol is the keyword Name as an argument, such as the unit of EXTRACT.
	OpSymbol Op = "symbol"
	// OpField is field Index of the row Args[0].
	OpField Op = "field"
	// OpCall applies the function or operator Name of package fn. A CAST converts to Type.
	OpCall Op = "call"
	// OpExternal calls a user-defined function, which only Flink can run.
	OpExternal Op = "external"
)

// Expr is an expression. It is never changed once made, so parts may be shared.
type Expr struct {
	Op    Op         `json:"op"`
	Type  types.Type `json:"type"`
	Index int        `json:"index,omitempty"`
	Depth int        `json:"depth,omitempty"`
	Name  string     `json:"name,omitempty"`
	Args  []*Expr    `json:"args,omitempty"`
	Value fn.Value   `json:"value,omitempty"`
	Span  diag.Span  `json:"span,omitzero"`
}

// Invalid stands for an expression whose error has been reported. Every rule accepts it silently.
func Invalid(span diag.Span) *Expr { return &Expr{Op: OpInvalid, Span: span} }

// Column refers to a column of the input.
func Column(index int, t types.Type) *Expr { return &Expr{Op: OpColumn, Index: index, Type: t} }

// Symbol is a keyword as an argument, in upper case.
func Symbol(word string) *Expr { return &Expr{Op: OpSymbol, Name: word, Type: types.Opaque("SYMBOL")} }

// Field takes a field of a row. It is nullable if the row is.
func Field(row *Expr, index int) *Expr {
	t := row.Type.Fields[index].Type
	t.NotNull = t.NotNull && row.Type.NotNull
	return &Expr{Op: OpField, Index: index, Type: t, Args: []*Expr{row}, Span: row.Span}
}

// External calls a user-defined function whose result has type t, which may be Unknown.
func External(span diag.Span, name string, t types.Type, args ...*Expr) *Expr {
	return &Expr{Op: OpExternal, Name: name, Type: t, Args: args, Span: span}
}

// At returns e with another span.
func (e *Expr) At(span diag.Span) *Expr {
	c := *e
	c.Span = span
	return &c
}

// WithType returns e with another type, which must have the same values. It converts nothing.
func (e *Expr) WithType(t types.Type) *Expr {
	c := *e
	c.Type = t
	return &c
}

// WithArgs returns e with other arguments, which must have the same types but for nullability.
func (e *Expr) WithArgs(args ...*Expr) *Expr {
	c := *e
	c.Args = args
	return &c
}

// IsCall reports whether e calls the built-in function or operator of that name.
func (e *Expr) IsCall(name string) bool { return e.Op == OpCall && e.Name == name }

// Walk visits e and then, if visit returns true, its arguments. A nil e has nothing to visit.
func Walk(e *Expr, visit func(*Expr) bool) {
	if e != nil && visit(e) {
		for _, a := range e.Args {
			Walk(a, visit)
		}
	}
}

// Rewrite replaces each part of e by what f returns for it, arguments first. What f returns is not
// visited again, and unchanged parts are shared. A nil e stays nil.
func Rewrite(e *Expr, f func(*Expr) *Expr) *Expr {
	if e == nil {
		return nil
	}
	return f(e.MapArgs(func(a *Expr) *Expr { return Rewrite(a, f) }))
}

// MapArgs replaces each argument of e by what f gives for it.
func (e *Expr) MapArgs(f func(*Expr) *Expr) *Expr {
	var args []*Expr
	for i, a := range e.Args {
		if b := f(a); b != a {
			if args == nil {
				args = slices.Clone(e.Args)
			}
			args[i] = b
		}
	}
	if args == nil {
		return e
	}
	return e.WithArgs(args...)
}

// Equal reports whether a and b compute the same thing in the same way. Spans, nullability and time
// attributes do not count.
func Equal(a, b *Expr) bool {
	if a == b || a == nil || b == nil {
		return a == b
	}
	return a.Op == b.Op && a.Index == b.Index && a.Depth == b.Depth && a.Name == b.Name &&
		bytes.Equal(a.Value, b.Value) && a.Type.SameValues(b.Type) && slices.EqualFunc(a.Args, b.Args, Equal)
}

// Deterministic reports whether e always gives the same result for the same row. A user-defined
// function is taken to, as it is by default in Flink.
func Deterministic(e *Expr) bool { return Volatility(e) == fn.Immutable }

// Volatility is that of the most volatile function in e.
func Volatility(e *Expr) fn.Volatility {
	most := fn.Immutable
	Walk(e, func(part *Expr) bool {
		if part.Op == OpCall {
			if f := fn.Lookup(part.Name); f != nil {
				most = max(most, f.Volatility)
			}
		}
		return true
	})
	return most
}
