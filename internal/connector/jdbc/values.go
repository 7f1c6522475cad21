package jdbc

import (
	"bytes"
	"cmp"
	"database/sql"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"sluice/internal/connector/spec"
	"sluice/internal/data/calendar"
	"sluice/internal/data/decimal"
	"sluice/internal/data/vec"
	"sluice/internal/sql/fn"
	"sluice/internal/sql/plan"
	"sluice/internal/sql/syntax/ast"
	"sluice/internal/sql/types"
)

// Values travel as text, so that no digit is lost. A TIMESTAMP is the wall clock that MySQL shows, and a
// TIMESTAMP_LTZ is converted by MySQL itself, so no zone of this machine plays a part.

func selection(t *plan.Table, columns []int) string {
	return "SELECT " + selectList(t, columns) + " FROM " + relation(t)
}

func selectList(t *plan.Table, columns []int) string {
	list := []string{}
	for _, i := range columns {
		switch name := ast.Backtick(t.Columns[i].Name); t.Columns[i].Type.Kind {
		case types.KindTimestampLTZ: // What is out of range would read as 0, so it comes as text, and is refused.
			list = append(list, fmt.Sprintf("IF(UNIX_TIMESTAMP(%[1]s) > 0 OR %[1]s = FROM_UNIXTIME(0), CAST(UNIX_TIMESTAMP(%[1]s) AS CHAR), CAST(%[1]s AS CHAR))", name))
		case types.KindBoolean: // It may be a BIT.
			list = append(list, name+" <> 0")
		case types.KindFloat: // MySQL would show only six digits.
			list = append(list, name+" + 0e0")
		default:
			list = append(list, name)
		}
	}
	return cmp.Or(strings.Join(list, ", "), "1")
}

// fetcher reads the rows of a selection.
type fetcher struct {
	columns []types.Field
	fields  []sql.RawBytes
	targets []any
	// zeroIsNull reads the date 0000-00-00 as NULL.
	zeroIsNull bool
}

var zeroDatesAsNull = regexp.MustCompile(`(?i)[?&]zeroDateTimeBehavior=convert_?to_?null`)

// newFetcher prepares for rows that have so many fields after the scan's own.
func newFetcher(scan *plan.Scan, more int) *fetcher {
	f := &fetcher{fields: make([]sql.RawBytes, max(len(scan.Fields), 1)+more)}
	f.zeroIsNull = zeroDatesAsNull.MatchString(spec.JDBCURL.Get(scan.Table.Options))
	for i := range f.fields {
		f.targets = append(f.targets, &f.fields[i])
	}
	for _, i := range scan.Fields {
		f.columns = append(f.columns, scan.Table.Columns[i])
	}
	return f
}

// tuple shows the row that was scanned last.
func (f *fetcher) tuple() string {
	var values []string
	for _, field := range f.fields[:len(f.columns)] {
		values = append(values, orderColumn{}.literal(field))
	}
	return "(" + strings.Join(values, ",") + ")"
}

// appendRow appends the row that was scanned last, or nothing of it.
func (f *fetcher) appendRow(b *vec.Batch) error {
	for i := range f.columns {
		c := &f.columns[i]
		if f.fields[i] == nil || f.zeroIsNull && (c.Type.IsTimestamp() || c.Type.Kind == types.KindDate) && bytes.HasPrefix(f.fields[i], []byte("0000-00-00")) {
			b.Cols[i].AppendNull()
		} else if !parse(b.Cols[i], c.Type, f.fields[i]) {
			b.Truncate(b.Len())
			return fmt.Errorf("column %q has %.60q, which is no %s", c.Name, f.fields[i], c.Type.WithNotNull(false))
		}
	}
	b.EndRow(vec.Insert)
	return nil
}

func keep[T vec.Fixed](v *vec.Vector, value T, ok bool) bool {
	vec.Append(v, value)
	return ok
}

func parse(v *vec.Vector, t types.Type, field []byte) bool {
	switch t.Kind {
	case types.KindBoolean:
		return keep(v, string(field) == "1", true)
	case types.KindFloat, types.KindDouble:
		f, err := strconv.ParseFloat(string(field), 64)
		return keep(v, fn.Narrow(f, t), err == nil)
	case types.KindDecimal:
		d, err := decimal.Parse(field, int(t.Precision), int(t.Scale))
		return keep(v, d, err == nil)
	case types.KindDate:
		text := string(field)
		if len(text) == len("YYYY") { // Java's driver reads a YEAR as its first day.
			text += "-01-01"
		}
		days, ok := calendar.ParseISODate(text)
		return keep(v, days, ok)
	case types.KindTime:
		nanos, ok := calendar.ParseISOTime(string(field), false)
		return keep(v, nanos/1e6, ok)
	case types.KindTimestamp:
		stamp, ok := calendar.ParseISOTimestamp(string(field), ' ')
		return keep(v, calendar.Truncate(stamp, int(t.Precision)), ok)
	case types.KindTimestampLTZ:
		micros, err := decimal.Parse(field, 18, 6)
		return keep(v, calendar.Truncate(vec.Timestamp{Millis: int64(micros.Lo / 1000), Nanos: int64(micros.Lo % 1000 * 1000)}, int(t.Precision)), err == nil)
	}
	if t.IsInteger() {
		n, err := strconv.ParseInt(string(field), 10, 64)
		return keep(v, n, err == nil && fn.Wrap(n, t) == n)
	}
	v.AppendBytes(field)
	return true
}
