package bind

import (
	"slices"
	"strings"

	"sluice/internal/base/jar"
	"sluice/internal/sql/diag"
	"sluice/internal/sql/expr"
	"sluice/internal/sql/fn"
	"sluice/internal/sql/syntax/ast"
	"sluice/internal/sql/types"
)

// Function is a function that a user declared.
type Function struct {
	// Name is in lower case, so that it never equals the name of a built-in function.
	Name string
	// System marks a temporary system function, which hides a built-in one.
	System bool
	Kind   jar.Kind
	// Signatures is empty if they are not known.
	Signatures []Signature
}

// Signature is one way to call a user's function.
type Signature struct {
	Args    []types.Type
	VarArgs bool
	Result  types.Type
}

func (s Signature) String() string {
	names := make([]string, len(s.Args))
	for i, t := range s.Args {
		names[i] = t.String()
		if t.IsUnchecked() {
			names[i] = jar.AnyType
		}
	}
	if s.VarArgs {
		names[len(names)-1] += "..."
	}
	return "(" + strings.Join(names, ", ") + ")"
}

func (s Signature) takes(args []*expr.Expr, fits func(from, to types.Type) bool) bool {
	if len(args) != len(s.Args) && (!s.VarArgs || len(args) < len(s.Args)-1) {
		return false
	}
	for i, arg := range args {
		if to := s.Args[min(i, len(s.Args)-1)]; !arg.Type.IsUnchecked() && !to.IsUnchecked() && !fits(arg.Type, to) {
			return false
		}
	}
	return true
}

// mayPass errs on the side of Flink accepting the argument.
func mayPass(from, to types.Type) bool {
	return fn.CanAssign(from, to) || from.IsNumeric() && to.IsNumeric() || from.IsDateTime() && to.IsDateTime() ||
		from.IsNested() && to.IsNested()
}

// external is a call of a user's function. Its type is Unknown unless the signatures leave no doubt.
func (b *binder) external(n *ast.Call, f *Function, c *context) *expr.Expr {
	args := make([]*expr.Expr, len(n.Args))
	named := false
	for i, x := range n.Args {
		if arg, ok := x.(*ast.NamedArg); ok {
			x = arg.Value
			named = true
		}
		args[i] = b.expr(x, c)
	}
	matching := func(fits func(from, to types.Type) bool) []Signature {
		return slices.DeleteFunc(slices.Clone(f.Signatures), func(s Signature) bool { return !s.takes(args, fits) })
	}
	found := matching(func(from, to types.Type) bool { return from.Kind == to.Kind && !from.IsNested() })
	if len(found) == 0 {
		found = matching(mayPass)
	}
	switch {
	case named || len(f.Signatures) == 0:
	case len(found) == 0:
		var given Signature
		for _, arg := range args {
			given.Args = append(given.Args, arg.Type)
		}
		var accepted []string
		for _, s := range f.Signatures {
			accepted = append(accepted, s.String())
		}
		return b.report(diag.Errorf(diag.InvalidArguments, n.Span, "function %q does not take %s", f.Name, given).
			WithHint("it takes %s", strings.Join(accepted, " or ")))
	case !found[0].Result.IsUnchecked() && !slices.ContainsFunc(found, func(s Signature) bool { return !s.Result.Equal(found[0].Result) }):
		return expr.External(n.Span, f.Name, found[0].Result, args...)
	}
	b.Diags.Add(diag.Warnf(diag.Unverified, n.Name.Span,
		"the arguments and the result of function %q are not checked; Flink will judge them", f.Name))
	return expr.External(n.Span, f.Name, types.Unknown, args...)
}

func (b *binder) userFunction(n *ast.Call, f *Function, c *context) *expr.Expr {
	aggregates := n.Over != nil || n.Distinct || n.Filter != nil
	switch {
	case f.Kind == jar.Table:
		return b.report(diag.Errorf(diag.MisplacedCall, n.Span, "%q is a table function", f.Name).
			WithHint("join it: FROM t, LATERAL TABLE(%s(...))", n.Name))
	case f.Kind == jar.TableAggregate:
		return b.errorf(diag.MisplacedCall, n.Span, "%q is a table aggregate function, which Flink's SQL cannot call", f.Name)
	case f.Kind == jar.Scalar && aggregates:
		return b.errorf(diag.MisplacedCall, n.Span, "%q is not an aggregate, so it takes no DISTINCT, FILTER or OVER", f.Name)
	case f.Kind == jar.Aggregate || aggregates:
		b.partial = true
		return b.aggregateCall(n, f.Name, c, func(inner *context, _ bool) *expr.Expr { return b.external(n, f, inner) })
	}
	e := b.external(n, f, c)
	if f.Kind == jar.Unknown && c.aggregates && !c.inAggregate {
		c.block.perhapsAggregates = append(c.block.perhapsAggregates, e)
	}
	return e
}

// userTable gives the columns of a user's table function.
func (b *binder) userTable(n *ast.Call, f *Function, c *context) Relation {
	r := b.opaque(n.Span)
	if f.Kind != jar.Table && f.Kind != jar.Unknown && f.Kind != jar.Scalar { // Flink joins a scalar function as one row.
		b.errorf(diag.MisplacedCall, n.Name.Span, "%s is not a table function", n.Name)
	} else if t := b.external(n, f, c).Type; !t.IsUnchecked() {
		r.Node.Columns = spread(t)
		r.Open = false
	}
	return r
}
