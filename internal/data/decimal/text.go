package decimal

import (
	"errors"
	"math"
	"strconv"
)

// The ways in which Parse fails.
var (
	ErrSyntax   = errors.New("not a decimal number")
	ErrOverflow = errors.New("too many digits for its DECIMAL type")
)

// Append writes d in plain notation, with exactly scale fractional digits.
func Append(dst []byte, d Dec, scale int) []byte {
	if d.Hi < 0 {
		dst = append(dst, '-')
	}
	var buf [MaxPrecision + 2]byte
	at := len(buf)
	high, low := magnitude(d).divideWord(pow10[wordDigits][0])
	for n := 0; low != 0 || high[0] != 0 || n <= scale; n++ {
		at--
		buf[at] = byte('0' + low%10)
		low /= 10
		if n == wordDigits-1 {
			low = high[0]
			high[0] = 0
		}
	}
	point := len(buf) - scale
	dst = append(dst, buf[at:point]...)
	if scale > 0 {
		dst = append(append(dst, '.'), buf[point:]...)
	}
	return dst
}

// Parse reads what Java's BigDecimal reads (a sign, digits with a point, an
// exponent, and no spaces), and rounds it to a DECIMAL(precision, scale).
func Parse(text []byte, precision, scale int) (Dec, error) {
	negative := len(text) > 0 && text[0] == '-'
	if negative || len(text) > 0 && text[0] == '+' {
		text = text[1:]
	}
	m, from, rest, ok := parseDigits(text)
	if !ok {
		return Dec{}, ErrSyntax
	}
	if len(rest) > 0 {
		exponent, err := strconv.ParseInt(string(rest[1:]), 10, 32)
		if err != nil || rest[0]|0x20 != 'e' {
			return Dec{}, ErrSyntax
		}
		from -= int(exponent)
	}
	const beyondAnyDigit = 200
	d, ok := finish(m, negative, min(from, beyondAnyDigit), precision, scale)
	if !ok {
		return Dec{}, ErrOverflow
	}
	return d, nil
}

// parseDigits reads digits with at most one point. Digits too far to the right
// to affect the rounding of any decimal are dropped.
func parseDigits(text []byte) (m wide, scale int, rest []byte, ok bool) {
	inFraction := false
	for i, c := range text {
		switch {
		case c == '.' && !inFraction:
			inFraction = true
			continue
		case c < '0' || c > '9':
			return m, scale, text[i:], ok
		case m[0] < 1e18 && m[1]|m[2]|m[3] == 0:
			m[0] = m[0]*10 + uint64(c-'0')
		case m[3] == 0:
			m, _ = m.mul(10)
			m = m.add(wide{uint64(c - '0')})
		default:
			scale--
		}
		ok = true
		if inFraction {
			scale++
		}
	}
	return m, scale, nil, ok
}

// Float64 converts a DECIMAL(precision, scale) as Flink does: by one division
// up to 18 digits, and to the nearest double beyond.
func (d Dec) Float64(precision, scale int) float64 {
	const compact, exact = 18, 1 << 53
	v := int64(d.Lo)
	bothExact := scale <= 22 && -exact < v && v < exact // A double holds v and the power of ten exactly.
	if d.small() && (precision <= compact || bothExact) {
		return float64(v) / math.Pow10(scale)
	}
	var buf [MaxPrecision + 4]byte
	f, _ := strconv.ParseFloat(string(Append(buf[:0], d, scale)), 64)
	return f
}
