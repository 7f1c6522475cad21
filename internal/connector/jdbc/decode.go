package jdbc

import (
	"bytes"
	"cmp"
	"database/sql"
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"sluice/internal/data/calendar"
	"sluice/internal/data/decimal"
	"sluice/internal/data/vec"
	"sluice/internal/sql/fn"
	"sluice/internal/sql/types"
)

// fetcher turns the rows of a query into those of a batch.
type fetcher struct {
	columns []*binding
	// fields has the row that was scanned last, through targets.
	fields  []sql.RawBytes
	targets []any
}

// newFetcher prepares for some of a table's columns, in rows that have so many more fields after them.
func newFetcher(t *table, columns []int, more int) (*fetcher, error) {
	f := &fetcher{fields: make([]sql.RawBytes, max(len(columns), 1)+more)}
	for i := range f.fields {
		f.targets = append(f.targets, &f.fields[i])
	}
	for _, i := range columns {
		b, err := t.bind(t.Columns[i], ReadOnly)
		if err != nil {
			return nil, err
		}
		f.columns = append(f.columns, b)
	}
	return f, nil
}

func (f *fetcher) selectList() string {
	var list []string
	for _, c := range f.columns {
		list = append(list, c.Select)
	}
	return cmp.Or(strings.Join(list, ", "), "1")
}

// tuple shows the row that was scanned last.
func (f *fetcher) tuple() string {
	values := make([]string, len(f.columns))
	for i := range values {
		values[i] = showText(f.fields[i])
	}
	return "(" + strings.Join(values, ",") + ")"
}

func showText(text []byte) string {
	if text == nil {
		return "NULL"
	}
	return "'" + strings.ReplaceAll(string(text), "'", "''") + "'"
}

// appendRow appends the row that was scanned last, or nothing of it.
func (f *fetcher) appendRow(b *vec.Batch) error {
	for i, c := range f.columns {
		if !c.decode(b.Cols[i], f.fields[i]) {
			b.Truncate(b.Len())
			return fmt.Errorf("column %q has %.60q, which is no %s", c.stored.Name, f.fields[i], c.declared)
		}
	}
	b.EndRow(vec.Insert)
	return nil
}

func keep[T vec.Fixed](v *vec.Vector, value T, ok bool) bool {
	vec.Append(v, value)
	return ok
}

// decode appends the value of a text, or NULL for nil. It reports false if the declared type has no such value.
func (b *binding) decode(v *vec.Vector, text []byte) bool {
	if text != nil && b.Decode != nil {
		text = b.Decode(text)
	}
	if text == nil {
		v.AppendNull()
		return true
	}

	switch b.family {
	case Boolean:
		value, err := strconv.ParseBool(string(withoutZeroFraction(text)))
		return keep(v, value, err == nil)
	case Integer:
		n, err := strconv.ParseInt(string(withoutZeroFraction(text)), 10, 64)
		return keep(v, n, err == nil && fn.Wrap(n, b.declared) == n)
	case Decimal:
		return b.decodeDecimal(v, text)
	case Float, Double:
		return b.decodeFloat(v, text)
	case Date:
		date, whole := cutMidnight(text)
		days, ok := calendar.ParseISODate(string(date))
		return keep(v, days, ok && whole)
	case Time:
		nanos, ok := calendar.ParseISOTime(string(text), false)
		if ok && nanos%1e6 != 0 {
			b.noteRounding(text, "Flink's TIME")
		}
		return keep(v, nanos/1e6, ok)
	case Timestamp, Instant:
		return b.decodeTimestamp(v, text)
	case Array:
		return b.decodeArray(v, text)
	}
	v.AppendBytes(text)
	return b.family == Bytes || b.stored.Class != BinaryColumn || utf8.Valid(text)
}

func withoutZeroFraction(text []byte) []byte {
	if at := bytes.IndexByte(text, '.'); at >= 0 && len(bytes.TrimRight(text, "0")) == at+1 {
		return text[:at]
	}
	return text
}

func (b *binding) decodeDecimal(v *vec.Vector, text []byte) bool {
	scale := int(b.declared.Scale)
	d, err := decimal.Parse(text, int(b.declared.Precision), scale)
	fits := b.stored.Class == DecimalColumn && b.stored.Scale != AnyScale && b.stored.Scale <= scale
	if err == nil && !fits && scaleOf(text) > scale {
		b.noteRounding(text, b.declared)
	}
	return keep(v, d, err == nil)
}

func (b *binding) decodeFloat(v *vec.Vector, text []byte) bool {
	bits := floatBits(b.family == Float)
	f, err := strconv.ParseFloat(string(text), bits)
	if err != nil || math.IsNaN(f) || math.IsInf(f, 0) {
		return keep(v, f, err == nil && b.stored.IsNumeric())
	}
	asWide := b.stored.Class == FloatColumn || b.stored.Class == DoubleColumn && b.family == Double
	if asWide || fitsFloat(text, bits) {
		return keep(v, f, true)
	}
	if b.stored.IsWhole() { // It may be an id, which would become its neighbour.
		return false
	}
	b.noteRounding(text, b.declared)
	return keep(v, f, true)
}

func floatBits(single bool) int {
	if single {
		return 32
	}
	return 64
}

func (b *binding) decodeTimestamp(v *vec.Vector, text []byte) bool {
	spelt := string(text)
	if len(text) == len("2024-02-29") {
		spelt += " 00:00:00"
	}
	exact, ok := calendar.ParseISOTimestamp(spelt, ' ')
	kept := calendar.Truncate(exact, int(b.declared.Precision))
	if ok && kept != exact {
		b.noteRounding(text, b.declared)
	}
	return keep(v, kept, ok)
}

func (b *binding) decodeArray(v *vec.Vector, text []byte) bool {
	var elements []*string
	ok := json.Unmarshal(text, &elements) == nil
	for _, element := range elements {
		var text []byte
		if element != nil {
			text = []byte(*element)
		}
		ok = ok && b.element.decode(v.Child(0), text)
	}
	v.EndNested()
	return ok
}

func typesOf(columns []*binding) []types.Type {
	all := make([]types.Type, len(columns))
	for i, c := range columns {
		all[i] = c.declared
	}
	return all
}
