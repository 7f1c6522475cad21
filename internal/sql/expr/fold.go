package expr

import (
	"slices"

	"sluice/internal/sql/fn"
	"sluice/internal/sql/types"
)

// maxFoldedBytes keeps large values out of plans; they are computed when the job runs.
const maxFoldedBytes = 4096

// Fold computes the constant parts of e, with the evaluator that runs rows. A part that fails is left
// to fail when a row reaches it.
func Fold(e *Expr, env fn.Env) *Expr {
	return Rewrite(e, func(part *Expr) *Expr {
		switch {
		case part.IsCall("AND"):
			return simplified(part, And(part.Args...), false)
		case part.IsCall("OR"):
			return simplified(part, Or(part.Args...), true)
		case part.Op != OpCall && part.Op != OpField, part.buildsJSON(), part.Type.Time != types.NoTime:
			return part
		case part.Op == OpCall && fn.Lookup(part.Name).Volatility != fn.Immutable:
			return part
		case slices.ContainsFunc(part.Args, func(a *Expr) bool { return a.Op != OpConstant && a.Op != OpSymbol }):
			return part
		}
		evaluate, err := compile(env, part)
		if err != nil {
			return part
		}
		v, err := evaluate(input{n: 1}, nil)
		if err != nil || v.Size() > maxFoldedBytes {
			return part
		}
		if part.Type.IsApproximate() && v.Float64s()[0] == 0 { // Flink keeps constants as decimals, which have no -0.
			v = v.Clone()
			v.Float64s()[0] = 0
		}
		return &Expr{Op: OpConstant, Type: part.Type, Value: fn.ValueAt(v, 0), Span: part.Span}
	})
}

// simplified gives the constant that decides an AND or an OR, or else the reduced form.
func simplified(junction, reduced *Expr, decisive bool) *Expr {
	for _, a := range junction.Args {
		if value, ok := a.AsBool(); ok && value == decisive {
			return a
		}
	}
	return reduced
}
