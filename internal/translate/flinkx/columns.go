package flinkx

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"sluice/internal/connector/spec"
)

// column is an entry of a plugin's "column", and then what is known of it.
type column struct {
	name string
	// kind is its Flink type, which is empty until it is known.
	kind string
	// value is the SQL that gives it.
	value string
	at    *value
	// stored is what the database says of it, if that was asked.
	stored spec.StoredColumn
}

// isConstant reports whether a "value" replaces the data. The empty one that job templates leave does not,
// unless the column says nothing else of where its data is.
func (c column) isConstant() bool {
	constant := c.at.get("value")
	return constant.given() || constant.kind != absent && !c.at.get("name").given() && !c.at.get("index").given()
}

const text = "STRING"

func itoa(n int64) string { return strconv.FormatInt(n, 10) }

// columns reads a plugin's list. It is nil for ["*"], and if there is none.
func (t *translator) columns(v *value) (columns []column) {
	if v.isStar() {
		return nil
	}
	for i, item := range t.list(v) {
		c := column{name: item.text, at: item}
		if item.kind == object {
			c.name = t.text(item.get("name"))
			c.kind = flinkType(t.text(item.get("type")))
		} else if item.kind != scalar || item.text == "" || item.text == "*" {
			t.bad(item, `a column is a name or an object, and "*" stands alone`)
		}
		c.name = cmp.Or(strings.Trim(strings.TrimSpace(c.name), "`"), "f"+strconv.Itoa(i))
		columns = append(columns, c)
	}
	return columns
}

// writersColumns gives a reader's "*" as many columns of text as the writer lists, under its names.
func (t *translator) writersColumns(at *value) (columns []column) {
	for _, c := range distinct(t.columns(t.content.get("writer").get("parameter").get("tableFields", "column"))) {
		columns = append(columns, column{name: c.name, at: at})
	}
	return columns
}

// distinct renames the columns that repeat a name.
func distinct(columns []column) []column {
	taken := map[string]bool{}
	for i := range columns {
		for taken[columns[i].name] {
			columns[i].name += "_" + strconv.Itoa(i)
		}
		taken[columns[i].name] = true
	}
	return columns
}

func find(columns []column, name string) int {
	return slices.IndexFunc(columns, func(c column) bool { return strings.EqualFold(c.name, name) })
}

// field gives a reader's column its constant, or else what read makes of it.
func (t *translator) field(c column, read func(column) column) column {
	if c.isConstant() {
		return t.fromText(c, cast(literal(t.text(c.at.get("value"))), text))
	}
	return read(c)
}
