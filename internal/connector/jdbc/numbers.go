package jdbc

import (
	"bytes"
	"strconv"
)

// number is the text of a number, reduced to what decides its value.
type number struct {
	// digits has no zero at either end. It is empty for zero.
	digits []byte
	// exponent is the power of ten of the last digit.
	exponent int
}

// parseNumber reads decimal digits, with perhaps a sign, a point and an exponent. It keeps the digits in buffer.
func parseNumber(buffer, text []byte) (n number, ok bool) {
	if at := bytes.IndexAny(text, "eE"); at >= 0 {
		exponent, err := strconv.ParseInt(string(text[at+1:]), 10, 16)
		if err != nil {
			return n, false
		}
		n.exponent = int(exponent)
		text = text[:at]
	}
	if len(text) > 0 && (text[0] == '-' || text[0] == '+') {
		text = text[1:]
	}
	whole, fraction, _ := bytes.Cut(text, []byte("."))
	all := append(append(buffer[:0], whole...), fraction...)
	for _, c := range all {
		if c < '0' || c > '9' {
			return n, false
		}
	}

	significant := bytes.TrimRight(all, "0")
	n.digits = bytes.TrimLeft(significant, "0")
	n.exponent += len(all) - len(significant) - len(fraction)
	if len(n.digits) == 0 {
		n.exponent = 0
	}
	return n, len(all) > 0
}

// IsNumber reports whether a text is a number in SQL too.
func IsNumber(text []byte) bool {
	var buffer [80]byte
	_, ok := parseNumber(buffer[:0], text)
	return ok
}

// scaleOf gives the fractional digits that a number needs, or zero for any other text.
func scaleOf(text []byte) int {
	var buffer [80]byte
	n, ok := parseNumber(buffer[:0], text)
	if !ok {
		return 0
	}
	return max(-n.exponent, 0)
}

// fitsFloat reports whether a number comes back as it is from a floating-point type of so many bits.
func fitsFloat(text []byte, bits int) bool {
	var own, back, spelt [80]byte
	n, isNumber := parseNumber(own[:0], text)
	f, err := strconv.ParseFloat(string(text), bits)
	if !isNumber || err != nil {
		return true // That is no rounding.
	}
	// The shortest text will do, and so will the one with as many digits as the number has.
	for _, precision := range []int{-1, max(len(n.digits)-1, 0)} {
		m, _ := parseNumber(back[:0], strconv.AppendFloat(spelt[:0], f, 'e', precision, bits))
		if bytes.Equal(m.digits, n.digits) && m.exponent == n.exponent {
			return true
		}
	}
	return false
}

// fractionOf gives the digits that the seconds of a time or a timestamp need.
func fractionOf(text []byte) int {
	_, rest, _ := bytes.Cut(text, []byte("."))
	needed := 0
	for i := 0; i < len(rest) && rest[i] >= '0' && rest[i] <= '9'; i++ {
		if rest[i] != '0' {
			needed = i + 1
		}
	}
	return needed
}

// cutMidnight gives the date of a timestamp, and whether that is all there is to it.
func cutMidnight(text []byte) (date []byte, whole bool) {
	at := bytes.IndexAny(text, " T")
	if at < 0 {
		return text, true
	}
	return text[:at], len(bytes.Trim(text[at+1:], "0:. ")) == 0
}

// ShortenFloat takes every digit of a float of 32 bits, and gives its first six if those stand for no other.
func ShortenFloat(text []byte) []byte {
	exact, err := strconv.ParseFloat(string(text), 64)
	short, _ := strconv.ParseFloat(strconv.FormatFloat(exact, 'e', 5, 64), 64)
	if err != nil || float64(float32(short)) != exact || short == exact {
		return text
	}
	return strconv.AppendFloat(nil, short, 'g', -1, 64)
}
