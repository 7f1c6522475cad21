package bind

import (
	"strings"

	"sluice/internal/sql/expr"
	"sluice/internal/sql/syntax/ast"
	"sluice/internal/sql/types"
)

// isVariance reports whether an aggregate is one that the binder spells with sums and a count.
func isVariance(name string) bool {
	return strings.HasPrefix(name, "VAR_") || strings.HasPrefix(name, "STDDEV_")
}

// term aggregates a function of a variance's argument.
type term func(function string, of func(x *expr.Expr) *expr.Expr) *expr.Expr

func (b *binder) variance(n *ast.Call, name string, c *context) *expr.Expr {
	var whole *expr.Expr
	argumentType := func() types.Type { return whole.Type }
	return b.varianceOf(n, name, argumentType, func(function string, of func(x *expr.Expr) *expr.Expr) *expr.Expr {
		return b.aggregateCall(n, name, c, func(inner *context, mayBeEmpty bool) *expr.Expr {
			if whole == nil {
				whole = b.checked(expr.CallAggregate(n.Span, name, mayBeEmpty, b.values(n.Args, inner)...))
			}
			if whole.Type.IsUnchecked() {
				return whole
			}
			return b.checked(expr.CallAggregate(n.Span, function, mayBeEmpty, of(whole.Args[0])))
		})
	})
}

// varianceOf uses Flink's formula, in the result's own type, so that its rounding is the same too. That
// type is known once the first term has been made.
func (b *binder) varianceOf(n *ast.Call, name string, result func() types.Type, part term) *expr.Expr {
	itself := func(x *expr.Expr) *expr.Expr { return x }
	squared := func(x *expr.Expr) *expr.Expr {
		x = expr.Convert(x, result())
		return b.call(n.Span, "*", x, x)
	}
	count := part("COUNT", itself)
	if count.Type.IsUnchecked() {
		return count
	}
	spread := b.call(n.Span, "-", part("SUM", squared), b.call(n.Span, "/", squared(part("SUM", itself)), count))
	if one := expr.Int(1, types.Int); strings.HasSuffix(name, "_SAMP") {
		count = b.call(n.Span, "CASE", b.call(n.Span, "=", count, one), expr.Null(types.Null), b.call(n.Span, "-", count, one))
	}
	value := b.call(n.Span, "/", spread, count)
	if strings.HasPrefix(name, "STDDEV") {
		value = b.call(n.Span, "SQRT", value)
	}
	return expr.Convert(value, result()).WithType(result())
}
