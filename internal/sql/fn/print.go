package fn

import (
	"bytes"
	"cmp"
	"encoding/hex"
	"errors"
	"fmt"
	"math"
	"math/bits"
	"strconv"
	"strings"
	"time"

	"sluice/internal/data/calendar"
	"sluice/internal/data/decimal"
	"sluice/internal/data/vec"
	"sluice/internal/sql/types"
)

// AppendText appends row i of v, which has type t, as Flink's SQL client shows it.
func AppendText(dst []byte, v *vec.Vector, t types.Type, i int, zone *time.Location) []byte {
	return printer{zone: zone}.append(dst, v, t, i)
}

// printer turns values into text. Legacy is the style of table.exec.legacy-cast-behaviour.
type printer struct {
	zone   *time.Location
	legacy bool
}

func (p printer) word(dst []byte, upper, lower string) []byte {
	if p.legacy {
		return append(dst, lower...)
	}
	return append(dst, upper...)
}

func (p printer) append(dst []byte, v *vec.Vector, t types.Type, i int) []byte {
	if v.IsNull(i) {
		return p.word(dst, "NULL", "null")
	}
	switch t.Kind {
	case types.KindBoolean:
		if v.Bools()[i] {
			return p.word(dst, "TRUE", "true")
		}
		return p.word(dst, "FALSE", "false")
	case types.KindFloat:
		return AppendFloat(dst, v.Float64s()[i], 32)
	case types.KindDouble:
		return AppendFloat(dst, v.Float64s()[i], 64)
	case types.KindDecimal:
		return decimal.Append(dst, v.Decimals()[i], int(t.Scale))
	case types.KindChar, types.KindVarChar:
		return append(dst, v.BytesAt(i)...)
	case types.KindBinary, types.KindVarBinary:
		return append(hex.AppendEncode(append(dst, "x'"...), v.BytesAt(i)), '\'')
	case types.KindDate:
		return calendar.AppendDate(dst, v.Int64s()[i])
	case types.KindTime:
		return calendar.AppendTime(dst, v.Int64s()[i])
	case types.KindTimestamp:
		return calendar.AppendTimestamp(dst, v.Timestamps()[i], ' ', int(t.Precision))
	case types.KindTimestampLTZ:
		return calendar.AppendTimestamp(dst, calendar.ToLocal(v.Timestamps()[i], p.zone), ' ', int(t.Precision))
	case types.KindIntervalYearMonth, types.KindIntervalDayTime:
		return appendInterval(dst, v.Int64s()[i], t.Kind)
	case types.KindRow:
		dst = append(dst, '(')
		for f, field := range t.Fields {
			if f > 0 {
				dst = p.word(dst, ", ", ",")
			}
			dst = p.append(dst, v.Child(f), field.Type, i)
		}
		return append(dst, ')')
	case types.KindArray, types.KindMap, types.KindMultiset:
		return p.appendList(dst, v, t, i)
	}
	return strconv.AppendInt(dst, v.Int64s()[i], 10)
}

func (p printer) appendList(dst []byte, v *vec.Vector, t types.Type, i int) []byte {
	brackets := "{}"
	if t.Kind == types.KindArray {
		brackets = "[]"
	}
	dst = append(dst, brackets[0])
	start, end := v.Range(i)
	for e := start; e < end; e++ {
		if e > start {
			dst = append(dst, ", "...)
		}
		dst = p.append(dst, v.Child(0), t.Key(), e)
		if t.Kind != types.KindArray {
			dst = p.append(append(dst, '='), v.Child(1), t.Value(), e)
		}
	}
	return append(dst, brackets[1])
}

func appendInterval(dst []byte, n int64, kind types.Kind) []byte {
	sign := '+'
	if n < 0 {
		sign, n = '-', -n
	}
	if kind == types.KindIntervalYearMonth {
		return fmt.Appendf(dst, "%c%d-%02d", sign, n/12, n%12)
	}
	dst = calendar.AppendTime(fmt.Appendf(dst, "%c%d ", sign, n/calendar.Day), n%calendar.Day)
	return fmt.Appendf(dst, ".%03d", n%1000)
}

// AppendFloat appends a FLOAT (32 bits) or a DOUBLE (64) in Java's notation.
func AppendFloat(dst []byte, f float64, bitSize int) []byte {
	switch size := math.Abs(f); {
	case math.IsNaN(f):
		return append(dst, "NaN"...)
	case math.IsInf(f, -1):
		return append(dst, "-Infinity"...)
	case math.IsInf(f, 1):
		return append(dst, "Infinity"...)
	case size == 0 || size >= 1e-3 && size < 1e7:
		dst = strconv.AppendFloat(dst, f, 'f', -1, bitSize)
		if f == math.Trunc(f) {
			dst = append(dst, ".0"...)
		}
		return dst
	case size < 1<<63 && f == math.Trunc(f):
		return appendLargeWhole(dst, int64(f), bitSize)
	}
	var buf [32]byte
	mantissa, exponent, _ := bytes.Cut(strconv.AppendFloat(buf[:0], f, 'e', -1, bitSize), []byte("e"))
	if bytes.IndexByte(mantissa, '.') < 0 { // Java gives at least two digits.
		mantissa, exponent, _ = bytes.Cut(strconv.AppendFloat(buf[:0], f, 'e', 1, bitSize), []byte("e"))
	}
	power, _ := strconv.Atoi(string(exponent))
	dst = append(dst, mantissa...)
	dst = append(dst, 'E')
	return strconv.AppendInt(dst, int64(power), 10)
}

// appendLargeWhole prints as Java did before release 19: with all the digits of the number, but for
// those that lie well below the precision of its type.
func appendLargeWhole(dst []byte, n int64, bitSize int) []byte {
	if n < 0 {
		dst = append(dst, '-')
		n = -n
	}
	precision := 53
	dropped := 0
	unit := int64(1)
	if bitSize == 32 {
		precision = 24
	}
	for spare := bits.Len64(uint64(n)) - precision - 2; spare > 0 && unit*10 <= 1<<spare; dropped++ {
		unit *= 10
	}
	digits := strconv.FormatInt(n/unit+n%unit*2/unit, 10)
	fraction := cmp.Or(strings.TrimRight(digits[1:], "0"), "0")
	dst = append(dst, digits[0], '.')
	dst = append(dst, fraction...)
	dst = append(dst, 'E')
	return strconv.AppendInt(dst, int64(len(digits)-1+dropped), 10)
}

// ParseFloat reads what Java's parseFloat (32 bits) or parseDouble (64) reads.
func ParseFloat(s string, bitSize int) (float64, bool) {
	s = trimControls(s)
	unsigned := strings.TrimLeft(s, "+-")
	if unsigned == "" {
		return 0, false
	}
	if unsigned == "NaN" {
		return math.NaN(), true
	}
	// Go also reads words such as "inf", and digits with underscores.
	startsAsNumber := unsigned[0] == '.' || unsigned[0] >= '0' && unsigned[0] <= '9'
	if unsigned != "Infinity" && (!startsAsNumber || strings.IndexByte(s, '_') >= 0) {
		return 0, false
	}
	if last := s[len(s)-1] | 0x20; last == 'd' || last == 'f' {
		s = s[:len(s)-1]
	}
	f, err := strconv.ParseFloat(s, bitSize)
	return f, err == nil || errors.Is(err, strconv.ErrRange)
}

// trimControls is Java's String.trim.
func trimControls(s string) string { return strings.TrimFunc(s, func(r rune) bool { return r <= ' ' }) }
