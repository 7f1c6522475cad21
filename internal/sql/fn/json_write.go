package fn

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"sluice/internal/data/calendar"
	"sluice/internal/data/vec"
	"sluice/internal/sql/types"
)

// AppendJSONString appends s in quotes, escaped as Jackson escapes it.
func AppendJSONString(dst []byte, s string) []byte {
	dst = append(dst, '"')
	done := 0
	for i := range len(s) {
		c := s[i]
		if c >= ' ' && c != '"' && c != '\\' {
			continue
		}
		dst = append(dst, s[done:i]...)
		done = i + 1
		if at := strings.IndexByte("\"\\\b\f\n\r\t", c); at >= 0 {
			dst = append(dst, '\\', `"\bfnrt`[at])
		} else {
			dst = fmt.Appendf(dst, `\u%04X`, c)
		}
	}
	return append(append(dst, s[done:]...), '"')
}

// rawJSON is text that is JSON already.
type rawJSON string

// appendJSON writes a parsed value, with the members of objects in the order of their names.
func appendJSON(dst []byte, v any) []byte {
	switch v := v.(type) {
	case string:
		return AppendJSONString(dst, v)
	case json.Number:
		return append(dst, bigDecimalText(string(v))...)
	case rawJSON:
		return append(dst, v...)
	case bool:
		return strconv.AppendBool(dst, v)
	case []any:
		dst = append(dst, '[')
		for _, element := range v {
			dst = append(appendJSON(dst, element), ',')
		}
		return append(bytes.TrimSuffix(dst, []byte(",")), ']')
	case map[string]any:
		dst = append(dst, '{')
		for _, name := range slices.Sorted(maps.Keys(v)) {
			dst = append(AppendJSONString(dst, name), ':')
			dst = append(appendJSON(dst, v[name]), ',')
		}
		return append(bytes.TrimSuffix(dst, []byte(",")), '}')
	}
	return append(dst, "null"...)
}

// AppendJSON appends row i of v, which has type t, as JSON_STRING writes it.
func AppendJSON(dst []byte, v *vec.Vector, t types.Type, i int) []byte {
	return appendJSON(dst, toJSON(v, t, i))
}

// bigDecimalText prints a number as Java does once it has made a BigDecimal of it.
func bigDecimalText(number string) string {
	unsigned := strings.TrimPrefix(number, "-")
	mantissa, power, scientific := strings.Cut(strings.ToUpper(unsigned), "E")
	exponent, err := strconv.ParseInt(power, 10, 32)
	if !scientific || err != nil {
		return number
	}
	whole, fraction, _ := strings.Cut(mantissa, ".")
	sign := number[:len(number)-len(unsigned)]
	digits := cmp.Or(strings.TrimLeft(whole+fraction, "0"), "0")
	scale := len(fraction) - int(exponent)
	if magnitude := len(digits) - 1 - scale; scale < 0 || magnitude < -6 {
		return fmt.Sprintf("%s%sE%+d", sign, strings.TrimSuffix(digits[:1]+"."+digits[1:], "."), magnitude)
	}
	digits = strings.Repeat("0", max(scale+1-len(digits), 0)) + digits
	return sign + strings.TrimSuffix(digits[:len(digits)-scale]+"."+digits[len(digits)-scale:], ".")
}

func toJSON(v *vec.Vector, t types.Type, i int) any {
	switch {
	case v.IsNull(i):
		return nil
	case t.Kind == types.KindBoolean:
		return v.Bools()[i]
	case t.IsText():
		return string(v.BytesAt(i))
	case t.IsBinary():
		return base64.StdEncoding.EncodeToString(v.BytesAt(i))
	case t.Kind == types.KindTimestamp:
		return string(calendar.AppendTimestamp(nil, v.Timestamps()[i], 'T', 0))
	case t.Kind == types.KindTimestampLTZ:
		return string(calendar.AppendTimestamp(nil, v.Timestamps()[i], 'T', 0)) + "Z"
	case t.IsNumeric():
		text := string(AppendText(nil, v, t, i, time.UTC))
		if strings.ContainsAny(text, "NI") {
			return text // NaN and Infinity are not JSON numbers.
		}
		if t.IsApproximate() {
			text = bigDecimalText(string(AppendFloat(nil, v.Float64s()[i], 64)))
		}
		return rawJSON(text)
	case t.Kind == types.KindRow:
		object := map[string]any{}
		for f, field := range t.Fields {
			object[field.Name] = toJSON(v.Child(f), field.Type, i)
		}
		return object
	}
	elements := []any{}
	object := map[string]any{}
	for e, end := v.Range(i); e < end; e++ {
		if t.Kind == types.KindArray {
			elements = append(elements, toJSON(v.Child(0), t.Elem(), e))
		} else {
			object[string(v.Child(0).BytesAt(e))] = toJSON(v.Child(1), t.Value(), e)
		}
	}
	if t.Kind == types.KindArray {
		return elements
	}
	return object
}

// checkJSONType says why values of t cannot be written as JSON, if they cannot.
func checkJSONType(t types.Type) error {
	if t.Kind == types.KindDate || t.Kind == types.KindTime || t.IsInterval() || t.Kind == types.KindOpaque {
		return fmt.Errorf("%s has no form in JSON; CAST it to STRING", t.WithNotNull(false))
	}
	if (t.Kind == types.KindMap || t.Kind == types.KindMultiset) && !t.Key().IsText() {
		return fmt.Errorf("the keys of a JSON object are strings, and those of %s are not", t.WithNotNull(false))
	}
	for _, f := range t.Fields {
		if err := checkJSONType(f.Type); err != nil {
			return err
		}
	}
	return nil
}
