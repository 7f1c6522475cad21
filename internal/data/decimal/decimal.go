// Package decimal is the arithmetic of SQL's DECIMAL: up to 38 digits in 128
// bits, rounded as Java's BigDecimal rounds them, with no allocation.
//
// A value does not know its scale: that is part of the column's type, and is
// passed beside it.
package decimal

import (
	"cmp"
	"math/bits"
)

// MaxPrecision is the largest number of digits in a decimal.
const MaxPrecision = 38

// Dec is an unscaled value in two's complement.
type Dec struct {
	Lo uint64
	Hi int64
}

// FromInt64 returns the decimal whose unscaled value is v.
func FromInt64(v int64) Dec { return Dec{Lo: uint64(v), Hi: v >> 63} }

// Sign returns -1, 0 or 1.
func (d Dec) Sign() int { return d.Cmp(Dec{}) }

// Cmp orders two values of the same scale.
func (d Dec) Cmp(e Dec) int {
	if d.Hi != e.Hi {
		return cmp.Compare(d.Hi, e.Hi)
	}
	return cmp.Compare(d.Lo, e.Lo)
}

// Neg returns -d.
func (d Dec) Neg() Dec { return Dec{}.minus(d) }

// Abs returns d without its sign.
func (d Dec) Abs() Dec {
	if d.Hi < 0 {
		return d.Neg()
	}
	return d
}

func (d Dec) plus(e Dec) Dec {
	lo, carry := bits.Add64(d.Lo, e.Lo, 0)
	return Dec{Lo: lo, Hi: d.Hi + e.Hi + int64(carry)}
}

func (d Dec) minus(e Dec) Dec {
	lo, borrow := bits.Sub64(d.Lo, e.Lo, 0)
	return Dec{Lo: lo, Hi: d.Hi - e.Hi - int64(borrow)}
}

// small reports whether d fits in 64 bits.
func (d Dec) small() bool { return d.Hi == int64(d.Lo)>>63 }

// Fits reports whether d has at most precision digits.
func (d Dec) Fits(precision int) bool {
	m := d.Abs()
	limit := &pow10[precision]
	return uint64(m.Hi) < limit[1] || uint64(m.Hi) == limit[1] && m.Lo < limit[0]
}

// Rescale converts d from scale from to DECIMAL(precision, scale), rounding
// half away from zero. Like all that follow, it reports false on overflow.
func Rescale(d Dec, from, precision, scale int) (Dec, bool) {
	if from == scale {
		return d, d.Fits(precision)
	}
	return finish(magnitude(d), d.Hi < 0, from, precision, scale)
}

// Add returns a + b as a DECIMAL(precision, scale).
func Add(a Dec, aScale int, b Dec, bScale, precision, scale int) (Dec, bool) {
	if aScale == scale && bScale == scale {
		// Two values of 38 digits can wrap, but never back into 38 digits.
		sum := a.plus(b)
		return sum, sum.Fits(precision)
	}
	x, y, common := align(a, aScale, b, bScale)
	switch {
	case (a.Hi < 0) == (b.Hi < 0):
		return finish(x.add(y), a.Hi < 0, common, precision, scale)
	case x.cmp(y) >= 0:
		return finish(x.sub(y), a.Hi < 0, common, precision, scale)
	default:
		return finish(y.sub(x), b.Hi < 0, common, precision, scale)
	}
}

// Mul returns a * b as a DECIMAL(precision, scale).
func Mul(a Dec, aScale int, b Dec, bScale, precision, scale int) (Dec, bool) {
	x, y := a.Abs(), b.Abs()
	var product wide
	if x.Hi == 0 && y.Hi == 0 {
		product[1], product[0] = bits.Mul64(x.Lo, y.Lo)
	} else {
		low, _ := magnitude(x).mul(y.Lo)
		high, _ := magnitude(x).mul(uint64(y.Hi))
		product = low.add(wide{0, high[0], high[1], high[2]})
	}
	return finish(product, (a.Hi < 0) != (b.Hi < 0), aScale+bScale, precision, scale)
}

// Div returns a / b as a DECIMAL(precision, scale); b must not be zero. As in
// Flink, the quotient is rounded twice: to 38 digits, then to the scale.
func Div(a Dec, aScale int, b Dec, bScale, precision, scale int) (Dec, bool) {
	negative := (a.Hi < 0) != (b.Hi < 0)
	shift := scale - aScale + bScale
	x, ok := magnitude(a).scaleUp(max(shift, 0))
	if !ok {
		return Dec{}, false
	}
	y := magnitude(b)
	q, r := x.divide(y)
	if shift < 0 {
		return finish(q, negative, -shift, precision, 0)
	}
	if twice := r.add(r); twice.cmp(y) >= 0 || nearlyHalf(q, y.sub(twice), y) {
		q = q.add(wide{1})
	}
	return finish(q, negative, scale, precision, scale)
}

// nearlyHalf reports whether a fraction that is gap/(2*divisor) short of one
// half becomes one half when the quotient is cut to 38 digits.
func nearlyHalf(quotient, gap, divisor wide) bool {
	if quotient[1]|quotient[2]|quotient[3]|divisor[1] == 0 && (quotient[0] < 1e18 || divisor[0] < 1e18) {
		return false
	}
	spare := MaxPrecision - quotient.digits()
	if spare <= 0 {
		return false
	}
	gap, _ = gap.scaleUp(spare)
	return gap.cmp(divisor) <= 0
}

// Mod returns the remainder of a / b, which has the sign of a; b must not be zero.
func Mod(a Dec, aScale int, b Dec, bScale, precision, scale int) (Dec, bool) {
	x, y, common := align(a, aScale, b, bScale)
	if x.cmp(y) >= 0 {
		// One side was not scaled up, so here the divisor is within 128 bits.
		_, x = x.divide(y)
	}
	return finish(x, a.Hi < 0, common, precision, scale)
}

// Compare orders two values of any scales.
func Compare(a Dec, aScale int, b Dec, bScale int) int {
	if aScale == bScale || (a.Hi < 0) != (b.Hi < 0) {
		return a.Cmp(b)
	}
	if apart := max(aScale-bScale, bScale-aScale); a.Hi == 0 && b.Hi == 0 && apart <= 18 {
		coarser := &a
		if aScale > bScale {
			coarser = &b
		}
		hi, lo := bits.Mul64(coarser.Lo, pow10[apart][0])
		*coarser = Dec{Lo: lo, Hi: int64(hi)}
		return a.Cmp(b)
	}
	x, y, _ := align(a, aScale, b, bScale)
	if a.Hi < 0 {
		return y.cmp(x)
	}
	return x.cmp(y)
}

// Rounding says where the digits that are dropped push a value.
type Rounding uint8

// The rounding modes.
const (
	HalfUp Rounding = iota // halves go away from zero
	Down                   // toward zero
	Floor
	Ceiling
)

// Round keeps places fractional digits of d (a negative number clears whole
// digits too), and returns the result as a DECIMAL(precision, scale).
func Round(d Dec, from, places int, mode Rounding, precision, scale int) (Dec, bool) {
	if places >= from {
		return Rescale(d, from, precision, scale)
	}
	places = max(places, -MaxPrecision-1)
	negative := d.Hi < 0
	m := magnitude(d)
	kept := m.scaleDown(from-places, mode == HalfUp)
	if mode == Floor && negative || mode == Ceiling && !negative {
		if back, _ := kept.scaleUp(from - places); back != m {
			kept = kept.add(wide{1})
		}
	}
	return finish(kept, negative, places, precision, scale)
}

// Int64 drops the fraction and returns the low 64 bits, as Java's longValue does.
func (d Dec) Int64(scale int) int64 {
	whole := int64(magnitude(d).scaleDown(scale, false)[0])
	if d.Hi < 0 {
		return -whole
	}
	return whole
}

// align returns the magnitudes of a and b at the larger of their scales.
func align(a Dec, aScale int, b Dec, bScale int) (x, y wide, scale int) {
	scale = max(aScale, bScale)
	x, _ = magnitude(a).scaleUp(scale - aScale)
	y, _ = magnitude(b).scaleUp(scale - bScale)
	return x, y, scale
}

// finish turns a magnitude of scale from into a DECIMAL(precision, scale).
func finish(m wide, negative bool, from, precision, scale int) (Dec, bool) {
	ok := true
	if from > scale {
		m = m.scaleDown(from-scale, true)
	} else if from < scale {
		m, ok = m.scaleUp(scale - from)
	}
	if !ok || m.cmp(pow10[precision]) >= 0 {
		return Dec{}, false
	}
	d := Dec{Lo: m[0], Hi: int64(m[1])}
	if negative {
		d = d.Neg()
	}
	return d, true
}
