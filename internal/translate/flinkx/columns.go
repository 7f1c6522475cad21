package flinkx

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// column is an entry of a plugin's "column", and then what is known of it.
type column struct {
	name string
	// kind is its Flink type, which is empty until it is known.
	kind string
	// value is the SQL that gives it.
	value string
	at    *value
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
	items := t.list(v)
	if len(items) == 1 && (items[0].text == "*" || items[0].get("name").text == "*") {
		return nil
	}
	for i, item := range items {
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

var typeName = regexp.MustCompile(`^(?:unsigned )?(\w+)\s*(?:\(\s*(\d{1,9})\s*(?:,\s*(\d{1,9})\s*)?\))?`)

// integers gives the Flink types that hold each of these, signed and unsigned.
var integers = map[string][2]string{
	"tinyint": {"TINYINT", "SMALLINT"}, "byte": {"TINYINT", "SMALLINT"}, "smallint": {"SMALLINT", "INT"}, "short": {"SMALLINT", "INT"},
	"year": {"SMALLINT", "SMALLINT"}, "mediumint": {"INT", "INT"}, "int": {"INT", "BIGINT"}, "integer": {"INT", "BIGINT"},
	"bigint": {"BIGINT", "DECIMAL(20, 0)"}, "long": {"BIGINT", "DECIMAL(20, 0)"}, "id": {"BIGINT", "BIGINT"},
}

var binaries = strings.Fields("bit binary varbinary bytes blob tinyblob mediumblob longblob geometry point linestring polygon " +
	"multipoint multilinestring multipolygon geomcollection geometrycollection")

const (
	maxDecimal = 38
	// anyDecimal stands for a decimal whose digits are not given.
	anyDecimal = "DECIMAL(38, 18)"
)

// flinkType gives the type that holds a type of MySQL's or of a plugin's. What is unknown is text.
func flinkType(declared string) string {
	declared = strings.ToLower(strings.TrimSpace(declared))
	m := typeName.FindStringSubmatch(declared)
	if m == nil {
		return map[bool]string{true: text}[declared != ""]
	}
	size, _ := strconv.Atoi(m[2]) // No digits are zero.
	switch base := m[1]; base {
	case "boolean", "bool":
		return "BOOLEAN"
	case "float", "double", "date":
		return strings.ToUpper(base)
	case "real":
		return "DOUBLE"
	case "time":
		return "TIME(0)"
	case "datetime", "timestamp":
		return "TIMESTAMP(" + cmp.Or(m[2], "6") + ")"
	case "decimal", "numeric", "bigdecimal":
		if m[2] == "" {
			return anyDecimal
		} else if size <= maxDecimal {
			return "DECIMAL(" + m[2] + ", " + cmp.Or(m[3], "0") + ")"
		}
	default:
		if kinds, ok := integers[base]; ok && strings.Contains(declared, "unsigned") {
			return kinds[1]
		} else if ok {
			return kinds[0]
		} else if base == "bit" && size == 1 {
			return "BOOLEAN"
		} else if slices.Contains(binaries, base) {
			return "BYTES"
		}
	}
	return text
}

func family(kind string) string {
	base, _, _ := strings.Cut(kind, "(")
	return base
}

func isDated(kind string) bool { return kind == "DATE" || family(kind) == "TIMESTAMP" }

func isNumeric(kind string) bool {
	return strings.HasSuffix(kind, "INT") || slices.Contains([]string{"FLOAT", "DOUBLE", "DECIMAL"}, family(kind))
}

func cast(sql, kind string) string { return "CAST(" + sql + " AS " + kind + ")" }

// asText writes a value as Java would.
func asText(sql, kind string) string {
	switch kind {
	case text:
		return sql
	case "BOOLEAN":
		return "LOWER(" + cast(sql, text) + ")"
	}
	return cast(sql, text)
}

// usualTime rewrites the other forms in which FlinkX takes a time: milliseconds since the epoch, and ISO 8601's.
func usualTime(sql string) string {
	return "CASE WHEN REGEXP(" + sql + ", '^[0-9]{13}$') THEN " + cast("TO_TIMESTAMP_LTZ(TRY_CAST("+sql+" AS BIGINT), 3)", text) +
		" ELSE REPLACE(" + sql + ", 'T', ' ') END"
}

// fromText gives a column the value that SQL gives as text, in the column's type.
func (t *translator) fromText(c column, sql string) column {
	c.kind = cmp.Or(c.kind, text)
	pattern := c.at.get("parseFormat")
	if isDated(c.kind) && !pattern.given() {
		pattern = c.at.get("format")
	}
	usual := sql
	if pattern.given() {
		usual = "NULLIF(" + sql + ", '')"
	} else if isDated(c.kind) {
		usual = usualTime(sql)
	}
	convert := func(word string) string { return word + "(" + usual + " AS " + c.kind + ")" }
	if pattern.given() {
		sql = usual
		if !isDated(c.kind) {
			c.kind = "TIMESTAMP(3)"
		}
		// What does not fit the pattern would be NULL. The plain cast takes it in the usual form, or fails.
		parsed := "TO_TIMESTAMP(" + sql + ", " + literal(t.text(pattern)) + ")"
		plain := convert
		convert = func(word string) string {
			return "CASE WHEN " + parsed + " IS NULL THEN " + plain(word) + " ELSE " + cast(parsed, c.kind) + " END"
		}
	}
	c.value = sql
	if c.kind != text {
		c.value = convert("CAST")
		if !c.isConstant() && c.kind != "BYTES" {
			t.faults = append(t.faults, fault{c, sql + " IS NOT NULL AND " + convert("TRY_CAST") + " IS NULL"})
		}
	}
	if pattern.key == "format" {
		return c
	}
	return t.formatted(c)
}

// formatted applies a column's "format" to a date.
func (t *translator) formatted(c column) column {
	if pattern := c.at.get("format"); pattern.given() && isDated(c.kind) {
		c.value = "DATE_FORMAT(" + cast(c.value, "TIMESTAMP(6)") + ", " + literal(t.text(pattern)) + ")"
		c.kind = text
	}
	return c
}

// field gives a reader's column its constant, or else what read makes of it.
func (t *translator) field(c column, read func(column) column) column {
	if c.isConstant() {
		return t.fromText(c, cast(literal(t.text(c.at.get("value"))), text))
	}
	return read(c)
}
