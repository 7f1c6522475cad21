package jdbc

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"sluice/internal/connector/spec"
	"sluice/internal/sql/syntax/ast"
)

// orderColumn is one of those in whose order a scan reads, so that it can go on after a row.
type orderColumn struct{ name, kind string }

func (c orderColumn) is(kinds ...string) bool { return slices.Contains(kinds, c.kind) }

func (c orderColumn) numeric() bool {
	return c.is("tinyint", "smallint", "mediumint", "int", "bigint", "decimal", "float", "double")
}

func (c orderColumn) dated() bool { return c.is("date", "datetime", "timestamp") }

// ordinal says that the column is ordered by a number that it stands for.
func (c orderColumn) ordinal() bool { return c.is("enum", "set", "bit", "year") }

// collated says that two different values may be equal.
func (c orderColumn) collated() bool {
	return strings.HasSuffix(c.kind, "char") || strings.HasSuffix(c.kind, "text") || c.kind == "json"
}

// value is the SQL whose text compares as the column is ordered.
func (c orderColumn) value() string {
	switch {
	case c.ordinal():
		return "(" + ast.Backtick(c.name) + " + 0)"
	case c.is("float"): // MySQL would show only six digits.
		return "(" + ast.Backtick(c.name) + " + 0e0)"
	}
	return ast.Backtick(c.name)
}

var number = regexp.MustCompile(`^-?\d+(\.\d+)?([eE][-+]?\d+)?$`)

// literal writes a text of value, where nil is NULL.
func (c orderColumn) literal(text []byte) string {
	switch {
	case text == nil:
		return "NULL"
	case (c.numeric() || c.ordinal()) && number.Match(text):
		return string(text)
	case strings.HasSuffix(c.kind, "binary") || strings.HasSuffix(c.kind, "blob"):
		return string(appendBinary(nil, text))
	}
	return string(appendString(nil, text))
}

var (
	epoch = regexp.MustCompile(`^(\d{10})((?:\d{3}){0,3})$`)
	date  = regexp.MustCompile(`^\d{4}-\d\d?-\d\d?([ T]\d\d?:\d\d(:\d\d(\.\d+)?)?)?$`)
)

// location writes a place in an incremental read. As in FlinkX, a time may be given since the epoch.
func (c orderColumn) location(text string) (string, error) {
	switch m := epoch.FindStringSubmatch(text); {
	case c.dated() && m != nil:
		return "FROM_UNIXTIME(" + m[1] + "." + (m[2] + "000000")[:6] + ")", nil
	case c.dated() && text == "0":
		return "FROM_UNIXTIME(0)", nil
	case c.dated() && !date.MatchString(text), c.numeric() && !number.MatchString(text):
		return "", fmt.Errorf("the start %q is no value of column %q, which is of type %s", text, c.name, c.kind)
	}
	return c.literal([]byte(text)), nil
}

// ordering is the order of a scan.
type ordering struct {
	columns []orderColumn
	// unique says that no two rows are equal in it.
	unique bool
}

// orderOf reads by the column that the options ask for and then by the primary key, or else by the split column.
func orderOf(options spec.Options, table *spec.Description) (o ordering, err error) {
	var names []string
	for _, option := range []spec.Typed[string]{spec.JDBCIncrement, spec.JDBCOrder, spec.JDBCSplitKey, spec.JDBCSplitColumn} {
		name := option.Get(options)
		splits := option.Key == spec.JDBCSplitKey.Key || option.Key == spec.JDBCSplitColumn.Key
		if name != "" && storedType(table, name) == "" {
			return o, fmt.Errorf("there is no column %q, which '%s' names", name, option.Key)
		} else if name != "" && names == nil && (!splits || table.Key == nil) {
			names = append(names, name)
		}
	}
	for _, name := range table.Key {
		if names == nil || !strings.EqualFold(name, names[0]) {
			names = append(names, name)
		}
	}
	for _, name := range names {
		o.columns = append(o.columns, orderColumn{name, storedType(table, name)})
	}
	o.unique = table.Key != nil
	return o, nil
}

func (o ordering) names() (names []string) {
	for _, c := range o.columns {
		names = append(names, ast.Backtick(c.name))
	}
	return names
}

// after is the condition on the rows that follow the one with these literals. NULL comes first.
func (o ordering) after(literals []string) string {
	var choices []string
	same := ""
	for i, c := range o.columns {
		if literals[i] == "NULL" {
			choices = append(choices, same+c.value()+" IS NOT NULL")
			same = same + c.value() + " IS NULL AND "
		} else {
			choices = append(choices, same+c.value()+" > "+literals[i])
			same = same + c.value() + " = " + literals[i] + " AND "
		}
	}
	return "(" + strings.Join(choices, " OR ") + ")"
}
