package format

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"sluice/internal/connector/spec"
	"sluice/internal/data/vec"
	"sluice/internal/sql/fn"
	"sluice/internal/sql/types"
)

type jsonEncoder struct {
	columns                   []types.Field
	style                     timeStyle
	plainDecimals, skipsNulls bool
	nullKeyMode, nullKey      string
	scalar                    []byte
}

func newJSONEncoder(c Config) *jsonEncoder {
	return &jsonEncoder{
		columns:       c.Columns,
		style:         jsonTimeStyle(c),
		plainDecimals: spec.JSONPlainDecimals.Get(c.Options),
		skipsNulls:    spec.JSONIgnoreNulls.Get(c.Options),
		nullKeyMode:   strings.ToUpper(spec.JSONNullKeyMode.Get(c.Options)),
		nullKey:       spec.JSONNullKeyLiteral.Get(c.Options),
	}
}

func (e *jsonEncoder) Encode(dst []byte, cols []*vec.Vector, row int, _ vec.RowKind) ([]byte, error) {
	return e.object(dst, e.columns, cols, row)
}

// closed ends a list whose every item is followed by a comma.
func closed(dst []byte, closer byte) []byte {
	return append(bytes.TrimSuffix(dst, []byte(",")), closer)
}

func (e *jsonEncoder) object(dst []byte, fields []types.Field, cols []*vec.Vector, i int) (_ []byte, err error) {
	dst = append(dst, '{')
	for f := 0; f < len(fields) && err == nil; f++ {
		if !e.skipsNulls || !cols[f].IsNull(i) {
			dst, err = e.value(append(fn.AppendJSONString(dst, fields[f].Name), ':'), cols[f], &fields[f].Type, i)
			dst = append(dst, ',')
		}
	}
	return closed(dst, '}'), err
}

func (e *jsonEncoder) value(dst []byte, v *vec.Vector, t *types.Type, i int) (_ []byte, err error) {
	switch {
	case v.IsNull(i):
		return append(dst, "null"...), nil
	case t.Kind == types.KindChar || t.Kind == types.KindVarChar:
		return fn.AppendJSONString(dst, view(v.BytesAt(i))), nil
	case t.Kind == types.KindRow:
		return e.object(dst, t.Fields, v.Children(), i)
	case t.Kind == types.KindArray:
		dst = append(dst, '[')
		for at, end := v.Range(i); at < end && err == nil; at++ {
			dst, err = e.value(dst, v.Child(0), &t.Fields[0].Type, at)
			dst = append(dst, ',')
		}
		return closed(dst, ']'), err
	case t.Fields != nil:
		return e.entries(dst, v, t.Value(), i)
	}
	var quoted bool
	e.scalar, quoted = appendScalar(e.scalar[:0], v, t, i, e.style, e.plainDecimals)
	if quoted {
		return append(append(append(dst, '"'), e.scalar...), '"'), nil
	}
	return append(dst, e.scalar...), nil
}

func (e *jsonEncoder) entries(dst []byte, v *vec.Vector, value types.Type, i int) (_ []byte, err error) {
	dst = append(dst, '{')
	for at, end := v.Range(i); at < end && err == nil; at++ {
		key := view(v.Child(0).BytesAt(at))
		switch {
		case !v.Child(0).IsNull(at):
		case e.nullKeyMode == "DROP":
			continue
		case e.nullKeyMode == "LITERAL":
			key = e.nullKey
		default:
			return nil, fmt.Errorf("a map has a NULL key, which JSON cannot hold; set '%s' to 'DROP' or 'LITERAL'",
				spec.JSONNullKeyMode.Key)
		}
		dst, err = e.value(append(fn.AppendJSONString(dst, key), ':'), v.Child(1), &value, at)
		dst = append(dst, ',')
	}
	return closed(dst, '}'), err
}

// appendRewritten appends valid, compact JSON as Flink writes it after reading it: with the fewest
// escapes, and with each fraction as a double.
func appendRewritten(dst, compact []byte) []byte {
	for len(compact) > 0 {
		size := 1
		switch c := compact[0]; {
		case c == '"':
			for ; compact[size] != '"'; size++ {
				if compact[size] == '\\' {
					size++
				}
			}
			size++
			var text string
			if bytes.IndexByte(compact[:size], '\\') >= 0 && json.Unmarshal(compact[:size], &text) == nil {
				dst = fn.AppendJSONString(dst, text)
				compact = compact[size:]
				continue
			}
		case c == '-' || isDigit(c):
			size = bytes.IndexAny(compact, ",]}")
			if f, err := strconv.ParseFloat(view(compact[:size]), 64); err == nil && bytes.ContainsAny(compact[:size], ".eE") {
				dst = fn.AppendFloat(dst, f, 64)
				compact = compact[size:]
				continue
			}
		}
		dst = append(dst, compact[:size]...)
		compact = compact[size:]
	}
	return dst
}
