package expr

import (
	"slices"

	"sluice/internal/data/vec"
	"sluice/internal/sql/types"
)

// lazyForms compute an argument only for the rows that still need it, so that a guard such as
// a <> 0 AND b / a > 1 works.
var lazyForms = map[string]func(e *Expr, args []node) node{
	"AND":      junctionNode,
	"OR":       junctionNode,
	"CASE":     choiceNode,
	"IF":       choiceNode,
	"COALESCE": choiceNode,
	"IFNULL":   choiceNode,
}

// bitmap has a bit for each row of a batch.
type bitmap []uint64

func (b bitmap) has(i int) bool { return b[i>>6]>>(i&63)&1 != 0 }
func (b bitmap) set(i int)      { b[i>>6] |= 1 << (i & 63) }

// reset makes b a copy of from, for n rows.
func (b *bitmap) reset(from []uint64, n int) {
	*b = slices.Grow((*b)[:0], (n+63)/64)[:(n+63)/64]
	clear((*b)[copy(*b, from):])
}

func junctionNode(e *Expr, args []node) node {
	decisive := e.Name == "OR"
	out := vec.New(types.Boolean)
	var decided bitmap
	return func(in input, skip []uint64) (*vec.Vector, error) {
		decided.reset(skip, in.n)
		out.Reset()
		out.Resize(in.n)
		for _, arg := range args {
			v, err := arg(in, decided)
			if err != nil {
				return nil, err
			}
			out.OrNulls(v)
			for i, value := range v.Bools() {
				if value == decisive && !v.IsNull(i) {
					decided.set(i)
				}
			}
		}
		dst := out.Bools()
		for i := range dst {
			dst[i] = decided.has(i) == decisive
			if decided.has(i) {
				out.ClearNull(i)
			}
		}
		return out, nil
	}
}

// choiceNode picks each row's value from one argument: the result after the first condition that
// holds, or for COALESCE, the first that is not NULL. The last argument takes the rest.
func choiceNode(e *Expr, args []node) node {
	conditional := e.Name == "CASE" || e.Name == "IF"
	out := vec.New(e.Type)
	var decided, others bitmap
	var picks []*vec.Vector
	return func(in input, skip []uint64) (*vec.Vector, error) {
		decided.reset(skip, in.n)
		picks = slices.Grow(picks[:0], in.n)[:in.n]
		clear(picks)
		for k := 0; k < len(args); k++ {
			others.reset(decided, in.n)
			if conditional && k < len(args)-1 {
				condition, err := args[k](in, decided)
				if err != nil {
					return nil, err
				}
				for i, holds := range condition.Bools() {
					if !holds || condition.IsNull(i) {
						others.set(i)
					}
				}
				k++
			}
			v, err := args[k](in, others)
			if err != nil {
				return nil, err
			}
			for i := range picks {
				if !others.has(i) && (conditional || !v.IsNull(i)) {
					picks[i] = v
					decided.set(i)
				}
			}
		}
		out.Reset()
		for i, v := range picks {
			if v == nil {
				out.AppendNull()
			} else {
				out.AppendFrom(v, i)
			}
		}
		return out, nil
	}
}
