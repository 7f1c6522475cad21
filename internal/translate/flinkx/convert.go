package flinkx

import (
	"cmp"
	"fmt"
)

func cast(sql, kind string) string { return "CAST(" + sql + " AS " + kind + ")" }

func matches(sql, pattern string) string { return "REGEXP(" + sql + ", " + literal(pattern) + ")" }

// asText writes a value as Java would, and bytes in Base64.
func asText(sql, kind string) string {
	switch kind {
	case text:
		return sql
	case "BOOLEAN":
		return "LOWER(" + cast(sql, text) + ")"
	case "BYTES":
		return "TO_BASE64(" + sql + ")"
	}
	return cast(sql, text)
}

// usualTime rewrites the other forms in which FlinkX takes a time: milliseconds since the epoch, and ISO 8601's.
func usualTime(sql string) string {
	sinceEpoch := cast("TO_TIMESTAMP_LTZ(TRY_CAST("+sql+" AS BIGINT), 3)", text)
	return "CASE WHEN " + matches(sql, "^[0-9]{13}$") + " THEN " + sinceEpoch + " ELSE REPLACE(" + sql + ", 'T', ' ') END"
}

// fromText gives a column the value that SQL gives as text, in the column's type.
func (t *translator) fromText(c column, sql string) column {
	c.kind = cmp.Or(c.kind, text)
	pattern := c.at.get("parseFormat")
	if isDated(c.kind) && !pattern.given() {
		pattern = c.at.get("format")
	}

	// convert takes the word CAST or TRY_CAST.
	convert := func(word string) string { return word + "(" + sql + " AS " + c.kind + ")" }
	switch {
	case pattern.given():
		sql = "NULLIF(" + sql + ", '')"
		if !isDated(c.kind) {
			c.kind = "TIMESTAMP(3)"
		}
		// What does not fit the pattern would be NULL. The plain cast takes it in the usual form, or fails.
		parsed := "TO_TIMESTAMP(" + sql + ", " + literal(t.text(pattern)) + ")"
		plain := convert
		convert = func(word string) string {
			return "CASE WHEN " + parsed + " IS NULL THEN " + plain(word) + " ELSE " + cast(parsed, c.kind) + " END"
		}
	case isDated(c.kind):
		convert = func(word string) string { return word + "(" + usualTime(sql) + " AS " + c.kind + ")" }
	case c.kind == "BYTES" && !c.isConstant():
		convert = func(string) string { return cast("FROM_BASE64("+sql+")", c.kind) }
	}

	c.value = sql
	if c.kind != text {
		c.value = convert("CAST")
	}
	if c.kind != text && !c.isConstant() {
		t.addConversionFault(c, sql, convert("TRY_CAST"))
	}
	if pattern.key == "format" {
		return c
	}
	return t.formatted(c)
}

// addConversionFault notes when a text is no value of a column's type. Some casts would cut such a value short.
func (t *translator) addConversionFault(c column, sql, tried string) {
	f := fault{at: c.at, when: sql + " IS NOT NULL AND " + tried + " IS NULL", why: fmt.Sprintf("column %q is no %s", c.name, c.kind)}
	switch {
	case c.kind == "BYTES":
		f.when = "NOT " + matches(sql, "^[A-Za-z0-9+/]*={0,2}$") + " OR MOD(CHAR_LENGTH(" + sql + "), 4) <> 0"
		f.why = fmt.Sprintf("column %q is not in Base64", c.name)
	case isInteger(c.kind):
		f.when += " OR " + matches(sql, "[.][0-9]*[1-9]")
		f.silent = true
	case c.kind == anyDecimal:
		f.when += " OR " + matches(sql, "[.][0-9]{18,}[1-9]")
		f.why += "; give its digits, as in decimal(30,4)"
		f.silent = true
	case family(c.kind) == "DECIMAL":
		f.silent = true
	}
	t.faults = append(t.faults, f)
}

// formatted applies a column's "format" to a date.
func (t *translator) formatted(c column) column {
	if pattern := c.at.get("format"); pattern.given() && isDated(c.kind) {
		c.value = "DATE_FORMAT(" + cast(c.value, "TIMESTAMP(6)") + ", " + literal(t.text(pattern)) + ")"
		c.kind = text
	}
	return c
}
