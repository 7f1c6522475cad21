package aggregate

import (
	"math"

	"sluice/internal/data/decimal"
	"sluice/internal/data/vec"
	"sluice/internal/sql/fn"
	"sluice/internal/sql/types"
	"sluice/internal/state"
)

type count struct{ cells[int64] }

func (c *count) add(s state.Slot, args []*vec.Vector, i int, sign int64) {
	for _, v := range args {
		if v.IsNull(i) {
			return
		}
	}
	c.of[s] += sign
}

func (c *count) merge(dst, src state.Slot) { c.of[dst] += c.of[src] }

func (c *count) result(s state.Slot, out *vec.Vector) error {
	vec.Append(out, c.of[s])
	return nil
}

// rank is RANK or DENSE_RANK over rows that come in order.
type rank struct {
	cells[struct{ rows, rank int64 }]
	dense bool
}

func (r *rank) beginPeers(s state.Slot) {
	if c := &r.of[s]; r.dense {
		c.rank++
	} else {
		c.rank = c.rows + 1
	}
}

func (r *rank) add(s state.Slot, _ []*vec.Vector, _ int, _ int64) { r.of[s].rows++ }

func (r *rank) merge(_, _ state.Slot) { panic("aggregate: ranks cannot be merged") }

func (r *rank) result(s state.Slot, out *vec.Vector) error {
	vec.Append(out, r.of[s].rank)
	return nil
}

type total[T any] struct {
	sum   T
	count int64
}

// sum is SUM or AVG. With no values its result is NULL, as it is when finish fails.
type sum[T int64 | float64 | decimal.Dec] struct {
	cells[total[T]]
	plus   func(a, b T, sign int64) T
	finish func(total[T]) (T, bool)
}

func (a *sum[T]) add(s state.Slot, args []*vec.Vector, i int, sign int64) {
	if t := &a.of[s]; !args[0].IsNull(i) {
		t.sum = a.plus(t.sum, vec.Values[T](args[0])[i], sign)
		t.count += sign
	}
}

func (a *sum[T]) merge(dst, src state.Slot) {
	t := &a.of[dst]
	t.sum = a.plus(t.sum, a.of[src].sum, 1)
	t.count += a.of[src].count
}

func (a *sum[T]) result(s state.Slot, out *vec.Vector) error {
	if a.of[s].count != 0 {
		if value, ok := a.finish(a.of[s]); ok {
			vec.Append(out, value)
			return nil
		}
	}
	out.AppendNull()
	return nil
}

func newSum(arg, result types.Type, mean bool) accumulator {
	divisor := func(count int64) int64 {
		if mean {
			return count
		}
		return 1
	}
	switch vec.LayoutOf(arg) {
	case vec.Int64:
		return &sum[int64]{
			plus:   func(a, b, sign int64) int64 { return a + b*sign },
			finish: func(t total[int64]) (int64, bool) { return fn.Wrap(t.sum/divisor(t.count), result), true },
		}
	case vec.Float64:
		running := result
		if mean {
			running = types.Double
		}
		return &sum[float64]{
			plus: func(a, b float64, sign int64) float64 { return fn.Narrow(a+b*float64(sign), running) },
			finish: func(t total[float64]) (float64, bool) {
				return fn.Narrow(t.sum/float64(divisor(t.count)), result), true
			},
		}
	}
	scale := int(arg.Scale)
	overflowed := decimal.Dec{Hi: math.MaxInt64}
	return &sum[decimal.Dec]{
		plus: func(a, b decimal.Dec, sign int64) decimal.Dec {
			if a == overflowed { // Flink starts again from the next value.
				a = decimal.Dec{}
			}
			if sign < 0 {
				b = b.Neg()
			}
			if d, fits := decimal.Add(a, scale, b, scale, decimal.MaxPrecision, scale); fits {
				return d
			}
			return overflowed
		},
		finish: func(t total[decimal.Dec]) (decimal.Dec, bool) {
			if !mean || t.sum == overflowed {
				return t.sum, t.sum != overflowed
			}
			return decimal.Div(t.sum, scale, decimal.FromInt64(t.count), 0, decimal.MaxPrecision, int(result.Scale))
		},
	}
}
