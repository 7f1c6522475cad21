package expr

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"unicode"

	"sluice/internal/sql/diag"
	"sluice/internal/sql/fn"
	"sluice/internal/sql/types"
)

// Call applies a built-in function or operator, converting its arguments as that asks. It gives the
// diagnostic if they do not fit, and then the expression is Invalid.
func Call(span diag.Span, name string, args ...*Expr) (*Expr, *diag.Diagnostic) {
	return call(span, name, false, args)
}

// CallAggregate is Call for an aggregate or OVER function, which may see no rows if mayBeEmpty.
func CallAggregate(span diag.Span, name string, mayBeEmpty bool, args ...*Expr) (*Expr, *diag.Diagnostic) {
	return call(span, name, mayBeEmpty, args)
}

// MustCall is Call for arguments that are known to fit.
func MustCall(name string, args ...*Expr) *Expr {
	e, problem := Call(spanOf(args), name, args...)
	if problem != nil {
		panic("expr: " + problem.Message)
	}
	return e
}

func call(span diag.Span, name string, mayBeEmpty bool, args []*Expr) (*Expr, *diag.Diagnostic) {
	f := fn.Lookup(name)
	c := &fn.Call{Name: f.Name, Args: make([]fn.Arg, len(args)), MayBeEmpty: mayBeEmpty}
	e := &Expr{Op: OpCall, Name: f.Name, Args: args, Span: span}
	for i, a := range args {
		c.Args[i] = a.arg()
		switch a.Type.Kind {
		case types.KindInvalid:
			return Invalid(span), nil
		case types.KindUnknown:
			e.Type = types.Unknown
		}
	}
	if e.Type.Kind == types.KindUnknown {
		return e, nil
	}
	t, err := f.Type(c)
	if err != nil {
		return Invalid(span), refusal(span, f, args, err)
	}
	e.Type = t
	if f.Name != "PROCTIME" {
		e.Type.Time = types.NoTime
	}
	for i, a := range args {
		if a.Op != OpSymbol && !c.Args[i].Type.SameValues(a.Type) {
			if &e.Args[0] == &args[0] { // The caller's slice is copied before its first change.
				e.Args = slices.Clone(args)
			}
			e.Args[i] = Convert(a, c.Args[i].Type)
		}
	}
	return e, nil
}

func refusal(span diag.Span, f *fn.Function, args []*Expr, err error) *diag.Diagnostic {
	name := f.Name
	if f.Operator && !unicode.IsLetter(rune(name[0])) {
		name = "the operator " + name
	}
	d := diag.Errorf(diag.InvalidArguments, span, "%s: %v", name, err)
	var given []string
	for _, a := range args {
		if a.Type.Kind == types.KindNull && errors.Is(err, fn.ErrUntypedNull) {
			d = UntypedNull(cmp.Or(a.Span, span))
			return &d
		}
		if a.Op != OpSymbol && a.Span != (diag.Span{}) {
			given = append(given, a.Type.WithNotNull(false).String())
		}
	}
	if errors.Is(err, fn.ErrArguments) {
		d = diag.Errorf(diag.InvalidArguments, span, "%s cannot be applied to (%s)", name, strings.Join(given, ", ")).
			WithHint("it is written %s", strings.ReplaceAll(f.Syntax, "\n", " or "))
		if f.Operator {
			d = d.WithHint("Flink converts nothing here by itself; use CAST")
		}
	}
	return &d
}

// UntypedNull is the error for a bare NULL in a place where Flink cannot infer its type.
func UntypedNull(at diag.Span) diag.Diagnostic {
	return diag.Errorf(diag.TypeMismatch, at, "NULL needs a type here").
		WithHint("write CAST(NULL AS STRING), with the type that you mean")
}

// Convert gives e the values of type t, to which it is known to convert. It stays as nullable as it was.
func Convert(e *Expr, t types.Type) *Expr { return convert(fn.Cast, e, t) }

// Assign is Convert for a column of a sink, which leaves the length of a string as it is.
func Assign(e *Expr, t types.Type) *Expr { return convert(fn.Assign, e, t) }

func convert(how string, e *Expr, t types.Type) *Expr {
	t = t.WithNotNull(e.Type.NotNull).WithTime(types.NoTime)
	switch {
	case e.Type.IsUnchecked() || t.IsUnchecked() || e.Type.Equal(t):
		return e
	case e.IsNull(), e.Op == OpConstant && fn.KeepsValues(e.Type, t):
		return e.WithType(t)
	}
	return &Expr{Op: OpCall, Name: how, Type: t, Args: []*Expr{e}, Span: e.Span}
}

// Cast is a cast as written: fn.Cast, fn.TryCast or fn.LegacyCast.
func Cast(span diag.Span, how string, e *Expr, t types.Type) (*Expr, *diag.Diagnostic) {
	from := e.Type
	if from.Kind == types.KindInvalid || t.Kind == types.KindInvalid {
		return Invalid(span), nil
	}
	if !fn.CanCast(from, t) {
		d := diag.Errorf(diag.InvalidCast, span, "%s cannot be cast to %s", from.WithNotNull(false), t.WithNotNull(false))
		switch {
		case from.IsNumeric() && t.IsTimestamp():
			d = d.WithHint("use TO_TIMESTAMP_LTZ(seconds, 0) or TO_TIMESTAMP_LTZ(milliseconds, 3)")
		case from.IsTimestamp() && t.IsNumeric():
			d = d.WithHint("use UNIX_TIMESTAMP(CAST(time AS STRING)) or EXTRACT(EPOCH FROM time)")
		}
		return Invalid(span), &d
	}
	t = t.WithNotNull(from.NotNull && how != fn.TryCast)
	if e.IsNull() {
		return Null(t).At(span), nil
	}
	return &Expr{Op: OpCall, Name: how, Type: t, Args: []*Expr{e}, Span: span}, nil
}
