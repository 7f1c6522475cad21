package format

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unsafe"

	"sluice/internal/data/calendar"
	"sluice/internal/data/decimal"
	"sluice/internal/data/vec"
	"sluice/internal/sql/fn"
	"sluice/internal/sql/types"
)

// Reasons why a text is no value of its column.
var (
	errNotWhole = errors.New("it is not a whole number that fits")
	errNumber   = errors.New("it is not a number")
	errEmpty    = errors.New("it is empty; to read empty fields as NULL, set 'csv.null-literal' = ''")
	errDate     = errors.New("a date is written 2024-03-01")
	errTime     = errors.New("a time is written 13:05:09")
	errBase64   = errors.New("bytes are written in Base64")
)

func view(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

// timeStyle is how a format writes timestamps.
type timeStyle struct {
	separator byte
	// option is the key that chooses the other style, if the format has one.
	option string
}

func (s timeStyle) mismatch(text []byte, instant bool) error {
	form := "2024-03-01" + string(s.separator) + "13:05:09.123"
	if instant {
		form += "Z"
	}
	if s.option != "" && s.separator == ' ' && bytes.IndexByte(text, 'T') > 0 {
		return fmt.Errorf("it is written %s here; for a T between date and time, set %s = 'ISO-8601'", form, s.option)
	}
	return fmt.Errorf("it is written %s here; read other forms as STRING, and convert with TO_TIMESTAMP", form)
}

// fromText appends the value that a text stands for, in any column that is not nested.
func (c *column) fromText(v *vec.Vector, text []byte, style timeStyle) error {
	switch c.typ.Kind {
	case types.KindChar, types.KindVarChar:
		v.AppendBytes(text)
		return nil
	case types.KindBinary, types.KindVarBinary:
		decoded, err := base64.StdEncoding.AppendDecode(v.BeginBytes(), text)
		if err != nil {
			return c.bad(v, text, errBase64)
		}
		v.EndBytes(decoded)
		return nil
	}
	trimmed := text
	if len(text) == 0 || text[0] <= ' ' || text[len(text)-1] <= ' ' {
		trimmed = bytes.TrimFunc(text, func(r rune) bool { return r <= ' ' })
	}
	err := c.parse(v, trimmed, style)
	if err == nil {
		return nil
	}
	if len(trimmed) == 0 && c.format == "csv" {
		err = errEmpty
	}
	return c.bad(v, text, err)
}

func appendOr[T vec.Fixed](v *vec.Vector, value T, ok bool, otherwise error) error {
	if !ok {
		return otherwise
	}
	vec.Append(v, value)
	return nil
}

func (c *column) parse(v *vec.Vector, text []byte, style timeStyle) error {
	t := &c.typ
	s := view(text)
	switch t.Kind {
	case types.KindBoolean:
		value := strings.EqualFold(s, "true")
		vec.Append(v, value)
		if !value && !strings.EqualFold(s, "false") {
			c.warnValue(warnCoerced, text, "is read as FALSE, as is all but true")
		}
		return nil
	case types.KindFloat, types.KindDouble:
		f, ok := fn.ParseFloat(s, fn.FloatBits(*t))
		if math.IsInf(f, 0) && ok && !strings.Contains(s, "Inf") {
			c.warnValue(warnOverflow, text, "does not fit, and is read as infinite")
		}
		return appendOr(v, f, ok, errNumber)
	case types.KindDecimal:
		return c.parseDecimal(v, text)
	case types.KindDate:
		days, ok := calendar.ParseISODate(s)
		if !ok && c.format == "csv" && strings.Count(s, "-") == 2 && !strings.Contains(s, " ") {
			days, ok = calendar.ParseDate(s)
		}
		return appendOr(v, days, ok, errDate)
	case types.KindTime:
		nanos, ok := calendar.ParseISOTime(s, c.format == "csv")
		if ok && nanos%1e9 != 0 {
			c.warnValue(warnRounded, text, "loses its fraction; to keep it, read the field as STRING")
		}
		return appendOr(v, nanos/1e9*calendar.Second, ok, errTime)
	case types.KindTimestamp, types.KindTimestampLTZ:
		wall, zoned := strings.CutSuffix(s, "Z")
		instant := t.Kind == types.KindTimestampLTZ
		stamp, ok := calendar.ParseISOTimestamp(wall, style.separator)
		if !ok || zoned != instant {
			return style.mismatch(text, instant)
		}
		kept := calendar.Truncate(stamp, int(t.Precision))
		vec.Append(v, kept)
		if kept != stamp {
			c.warnValue(warnRounded, text, "loses digits of its fraction; to keep them, give the column a greater precision")
		}
		return nil
	}
	n, ok := parseInt(text)
	return appendOr(v, n, ok && (c.typ.Kind == types.KindBigInt || fn.Wrap(n, c.typ) == n), errNotWhole)
}

func parseInt(text []byte) (n int64, ok bool) {
	const safeDigits = 18
	for i, c := range text {
		if !isDigit(c) || i == safeDigits {
			n, err := strconv.ParseInt(view(text), 10, 64)
			return n, err == nil
		}
		n = n*10 + int64(c-'0')
	}
	return n, len(text) > 0
}

func (c *column) parseDecimal(v *vec.Vector, text []byte) error {
	d, err := decimal.Parse(text, int(c.typ.Precision), int(c.typ.Scale))
	if errors.Is(err, decimal.ErrOverflow) {
		c.warnValue(warnOverflow, text, "has too many digits, and is read as NULL")
		v.AppendNull()
		return nil
	}
	if err == nil && exceedsScale(text, int(c.typ.Scale)) {
		c.warnValue(warnRounded, text, "is rounded")
	}
	return appendOr(v, d, err == nil, errNumber)
}

// exceedsScale reports whether a number without an exponent has more than scale significant digits after its point.
func exceedsScale(number []byte, scale int) bool {
	point := bytes.IndexByte(number, '.')
	fraction := number[point+1:]
	if point < 0 || len(fraction) <= scale {
		return false
	}
	return skipDigits(fraction, 0) == len(fraction) && len(bytes.TrimRight(fraction, "0")) > scale
}

// appendScalar writes a value that is neither text nor nested, and reports whether JSON quotes it.
func appendScalar(dst []byte, v *vec.Vector, t *types.Type, i int, style timeStyle, plainDecimals bool) (_ []byte, quoted bool) {
	switch t.Kind {
	case types.KindBoolean:
		return strconv.AppendBool(dst, v.Bools()[i]), false
	case types.KindBinary, types.KindVarBinary:
		return base64.StdEncoding.AppendEncode(dst, v.BytesAt(i)), true
	case types.KindDecimal:
		return appendDecimal(dst, v.Decimals()[i], int(t.Scale), plainDecimals), false
	case types.KindTime:
		return calendar.AppendFraction(calendar.AppendTime(dst, v.Int64s()[i]), v.Int64s()[i]%calendar.Second*1e6, 0), true
	case types.KindTimestamp:
		return calendar.AppendTimestamp(dst, v.Timestamps()[i], style.separator, 0), true
	case types.KindTimestampLTZ:
		return append(calendar.AppendTimestamp(dst, v.Timestamps()[i], style.separator, 0), 'Z'), true
	case types.KindFloat, types.KindDouble:
		f := v.Float64s()[i]
		return fn.AppendFloat(dst, f, fn.FloatBits(*t)), math.IsNaN(f) || math.IsInf(f, 0)
	case types.KindDate:
		return calendar.AppendDate(dst, v.Int64s()[i]), true
	}
	return strconv.AppendInt(dst, v.Int64s()[i], 10), false
}

// appendDecimal writes d in full if plain, and else as Java does once trailing zeros are gone: 100.00 is 1E+2.
func appendDecimal(dst []byte, d decimal.Dec, scale int, plain bool) []byte {
	if plain {
		return decimal.Append(dst, d, scale)
	}
	var buf [decimal.MaxPrecision + 2]byte
	all := decimal.Append(buf[:0], d.Abs(), 0)
	digits := bytes.TrimRight(all, "0")
	kept := scale - (len(all) - len(digits))
	exponent := len(digits) - 1 - kept
	switch {
	case len(digits) == 0:
		return append(dst, '0')
	case kept >= 0 && exponent >= -6:
		d, _ = decimal.Rescale(d, scale, decimal.MaxPrecision, kept)
		return decimal.Append(dst, d, kept)
	case d.Sign() < 0:
		dst = append(dst, '-')
	}
	dst = append(dst, digits[0])
	if len(digits) > 1 {
		dst = append(append(dst, '.'), digits[1:]...)
	}
	return fmt.Appendf(dst, "E%+d", exponent)
}
