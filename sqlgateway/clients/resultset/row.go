package resultset

import (
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"time"

	"sluice/internal/data/calendar"
	"sluice/internal/data/vec"
	"sluice/internal/sql/fn"
	"sluice/internal/sql/types"
)

// Row is one change to a result.
type Row struct {
	// Kind is +I, -U, +U or -D.
	Kind string
	// Fields are nil, or the text that Flink's SQL client shows.
	Fields []*string
	// nested has the JSON of collections and rows by their columns, since their text is ambiguous.
	nested map[int]json.RawMessage
}

// Inserted is a row that is added.
func Inserted(fields ...*string) Row { return Row{Kind: vec.Insert.String(), Fields: fields} }

func (r Row) size() int {
	const overhead = 32
	size := overhead
	for i, field := range r.Fields {
		size += overhead + len(r.nested[i])
		if field != nil {
			size += len(*field)
		}
	}
	return size
}

// Rows copies a batch.
func Rows(b *vec.Batch, columns []types.Field, zone *time.Location) []Row {
	rows := make([]Row, b.Len())
	for i := range rows {
		row := Row{Kind: b.Kinds[i].String(), Fields: make([]*string, len(b.Cols))}
		for k, v := range b.Cols {
			if v.IsNull(i) {
				continue
			}
			t := columns[k].Type
			row.Fields[k] = new(textAt(v, t, i, zone))
			if t.IsNested() {
				if row.nested == nil {
					row.nested = map[int]json.RawMessage{}
				}
				row.nested[k] = appendValue(nil, v, t, i, zone)
			}
		}
		rows[i] = row
	}
	return rows
}

func textAt(v *vec.Vector, t types.Type, i int, zone *time.Location) string {
	return strings.ToValidUTF8(string(fn.AppendText(nil, v, t, i, zone)), "\uFFFD")
}

func appendValue(dst []byte, v *vec.Vector, t types.Type, i int, zone *time.Location) []byte {
	if v.IsNull(i) {
		return append(dst, "null"...)
	} else if !t.IsNested() {
		return appendScalar(dst, textAt(v, t, i, zone), t)
	}
	brackets := "{}"
	start := 0
	end := len(t.Fields)
	if t.Kind == types.KindArray {
		brackets = "[]"
	}
	if t.Kind != types.KindRow {
		start, end = v.Range(i)
	}
	dst = append(dst, brackets[0])
	for e := start; e < end; e++ {
		if e > start {
			dst = append(dst, ',')
		}
		switch t.Kind {
		case types.KindRow:
			dst = appendValue(append(fn.AppendJSONString(dst, t.Fields[e].Name), ':'), v.Child(e), t.Fields[e].Type, i, zone)
		case types.KindArray:
			dst = appendValue(dst, v.Child(0), t.Key(), e, zone)
		default:
			dst = appendValue(append(fn.AppendJSONString(dst, textAt(v.Child(0), t.Key(), e, zone)), ':'), v.Child(1), t.Value(), e, zone)
		}
	}
	return append(dst, brackets[1])
}

// appendScalar turns the text of a value into its JSON. Text is all that a cluster sends of one.
func appendScalar(dst []byte, text string, t types.Type) []byte {
	switch t.Kind {
	case types.KindBoolean:
		return strconv.AppendBool(dst, strings.EqualFold(text, "true"))
	case types.KindTinyInt, types.KindSmallInt, types.KindInt, types.KindBigInt, types.KindFloat, types.KindDouble, types.KindDecimal:
		if json.Valid([]byte(text)) { // NaN and the infinities are strings.
			return append(dst, text...)
		}
	case types.KindBinary, types.KindVarBinary:
		if raw, err := hex.DecodeString(strings.Trim(text, "x'")); err == nil {
			text = base64.StdEncoding.EncodeToString(raw)
		}
	case types.KindTimestamp, types.KindTimestampLTZ:
		text = strings.Replace(text, " ", "T", 1)
		if strings.Contains(text, ".") {
			text = strings.TrimSuffix(strings.TrimRight(text, "0"), ".")
		}
		if t.Kind == types.KindTimestampLTZ {
			text += "Z"
		}
	case types.KindIntervalYearMonth:
		if n, ok := interval(text, "%d-%d", 12, 1); ok {
			return strconv.AppendInt(dst, n, 10)
		}
	case types.KindIntervalDayTime:
		if n, ok := interval(text, "%d %d:%d:%d.%d", calendar.Day, 3_600_000, 60_000, 1000, 1); ok {
			return strconv.AppendInt(dst, n, 10)
		}
	}
	return fn.AppendJSONString(dst, text)
}

// interval adds up the parts of a signed text, each by its unit.
func interval(text, layout string, units ...int64) (total int64, ok bool) {
	parts := make([]any, len(units))
	for i := range parts {
		parts[i] = new(int64)
	}
	_, err := fmt.Sscanf(strings.TrimLeft(text, "+-"), layout, parts...)
	for i, unit := range units {
		total += *parts[i].(*int64) * unit
	}
	if strings.HasPrefix(text, "-") {
		total = -total
	}
	return total, err == nil
}
