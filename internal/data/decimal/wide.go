package decimal

import "math/bits"

// wide is an unsigned 256-bit number, least significant word first. It holds
// any product of two decimals.
type wide [4]uint64

// wordDigits is the most digits that always fit in one word.
const wordDigits = 19

var pow10 = func() (table [MaxPrecision + 1]wide) {
	table[0] = wide{1}
	for i := 1; i < len(table); i++ {
		table[i], _ = table[i-1].mul(10)
	}
	return table
}()

func magnitude(d Dec) wide {
	d = d.Abs()
	return wide{d.Lo, uint64(d.Hi)}
}

func (w wide) cmp(v wide) int {
	for i := len(w) - 1; i >= 0; i-- {
		if w[i] < v[i] {
			return -1
		} else if w[i] > v[i] {
			return 1
		}
	}
	return 0
}

func (w wide) add(v wide) wide {
	var carry uint64
	for i := range w {
		w[i], carry = bits.Add64(w[i], v[i], carry)
	}
	return w
}

func (w wide) sub(v wide) wide {
	var borrow uint64
	for i := range w {
		w[i], borrow = bits.Sub64(w[i], v[i], borrow)
	}
	return w
}

// mul returns w * m, and whether that fits.
func (w wide) mul(m uint64) (wide, bool) {
	var carry uint64
	for i := range w {
		hi, lo := bits.Mul64(w[i], m)
		sum, c := bits.Add64(lo, carry, 0)
		w[i] = sum
		carry = hi + c
	}
	return w, carry == 0
}

func (w wide) divideWord(d uint64) (wide, uint64) {
	var rest uint64
	for i := len(w) - 1; i >= 0; i-- {
		if rest != 0 || w[i] != 0 {
			w[i], rest = bits.Div64(rest, w[i], d)
		}
	}
	return w, rest
}

// divide returns the quotient and remainder by a divisor of at most 128 bits.
func (w wide) divide(d wide) (quotient, rest wide) {
	if d[1] == 0 {
		quotient, rest[0] = w.divideWord(d[0])
		return quotient, rest
	}
	// Schoolbook division, a word at a time. Each word is guessed from the top
	// 64 bits of the divisor, which is at most two too high.
	shift := uint(bits.LeadingZeros64(d[1]))
	top := d[1]<<shift | d[0]>>(64-shift)
	for i := len(w) - 1; i >= 0; i-- {
		rest = wide{w[i], rest[0], rest[1]}
		hi := rest[2]<<shift | rest[1]>>(64-shift)
		lo := rest[1]<<shift | rest[0]>>(64-shift)
		guess := ^uint64(0)
		if hi < top {
			guess, _ = bits.Div64(hi, lo, top)
		}
		product, _ := d.mul(guess)
		for product.cmp(rest) > 0 {
			guess--
			product = product.sub(d)
		}
		quotient[i] = guess
		rest = rest.sub(product)
	}
	return quotient, rest
}

// scaleUp returns w * 10^n, and whether that fits.
func (w wide) scaleUp(n int) (wide, bool) {
	ok := true
	for ; n > 0 && ok && w != (wide{}); n -= wordDigits {
		w, ok = w.mul(pow10[min(n, wordDigits)][0])
	}
	return w, ok
}

// scaleDown returns w / 10^n, truncated or rounded half up.
func (w wide) scaleDown(n int, round bool) wide {
	for ; n > wordDigits; n -= wordDigits {
		w, _ = w.divideWord(pow10[wordDigits][0])
	}
	if n == 0 {
		return w
	}
	unit := pow10[n][0]
	w, rest := w.divideWord(unit)
	if round && rest >= unit/2 {
		w = w.add(wide{1})
	}
	return w
}

// digits counts the digits of w, up to one more than MaxPrecision; zero has none.
func (w wide) digits() int {
	n := 0
	for n < len(pow10) && w.cmp(pow10[n]) >= 0 {
		n++
	}
	return n
}
