package mysql

import (
	"bytes"
	"fmt"
	"strings"
	"unicode/utf8"

	"sluice/internal/connector/jdbc"
)

func (s *server) Order(c *jdbc.Column) jdbc.Order {
	name := s.Quote(c.Name)
	base := parseType(c.Type).base
	order := jdbc.Order{By: name, Reverse: name + " DESC", Position: name, Number: name, Literal: storedText}
	order.Epoch = func(micros int64) string { return "FROM_UNIXTIME(" + seconds(micros) + ")" }

	switch {
	case c.Class == jdbc.InstantColumn:
		return instantOrder(order, name)
	case base == "enum" || base == "set" || c.Class == jdbc.BitsColumn || c.Class == jdbc.YearColumn:
		order.Position = "(" + name + " + 0)" // It is ordered by the number that it stands for.
		order.Literal = storedNumber
	case c.Class == jdbc.FloatColumn: // MySQL would show only six digits.
		order.Position = "(" + name + " + 0e0)"
		order.Literal = storedNumber
	case c.IsNumeric():
		order.Literal = storedNumber
	case c.Class == jdbc.BinaryColumn:
		order.Literal = func(data []byte) string { return string(appendHex(nil, "_binary", data)) }
	default:
		order.Loose = c.Class == jdbc.TextColumn || base == "json"
	}
	order.Compare = func(operator, literal string) string { return order.Position + " " + operator + " " + literal }
	return order
}

// storedText writes a literal that means the same in every sql_mode.
func storedText(text []byte) string {
	switch {
	case !utf8.Valid(text):
		return string(appendHex(nil, "_binary", text))
	case bytes.Contains(text, []byte(`\`)):
		return string(appendHex(nil, "_utf8mb4", text))
	}
	return "'" + strings.ReplaceAll(string(text), "'", "''") + "'"
}

func storedNumber(text []byte) string {
	if !jdbc.IsNumber(text) {
		return storedText(text)
	}
	return string(text)
}

// instantOrder tells apart the two instants that share a wall clock when the clocks go back. A position is the wall
// clock where that is enough, and else the microseconds since 1970.
func instantOrder(order jdbc.Order, name string) jdbc.Order {
	const position = "IF(UNIX_TIMESTAMP(CONCAT(%[1]s)) = UNIX_TIMESTAMP(%[1]s), " +
		"CONCAT(%[1]s), CONCAT(FLOOR(UNIX_TIMESTAMP(%[1]s) * 1000000)))"
	order.Position = fmt.Sprintf(position, name)
	order.Literal = storedNumber
	order.Epoch = func(micros int64) string { return fmt.Sprint(micros) }
	order.Compare = func(operator, literal string) string {
		if jdbc.IsNumber([]byte(literal)) {
			return compareInstant(name, operator, "("+literal+" * 0.000001)")
		}
		return compareInstant(name, operator, "UNIX_TIMESTAMP("+literal+")")
	}
	return order
}

// compareInstant compares a TIMESTAMP column with some seconds since 1970. A coarser bound on its wall clock lets
// MySQL use an index.
func compareInstant(name, operator, seconds string) string {
	const margin = 3 * 60 * 60 // No clock goes back further.
	conditions := []string{fmt.Sprintf("UNIX_TIMESTAMP(%s) %s %s", name, operator, seconds)}
	if operator[0] != '<' {
		conditions = append(conditions, fmt.Sprintf("(%[2]s < %[3]d OR %[1]s >= FROM_UNIXTIME(%[2]s - %[3]d))", name, seconds, margin))
	}
	if operator[0] != '>' {
		const bound = "(FROM_UNIXTIME(%[2]s + %[3]d) IS NULL OR %[1]s <= FROM_UNIXTIME(%[2]s + %[3]d))"
		conditions = append(conditions, fmt.Sprintf(bound, name, seconds, margin))
	}
	return "(" + strings.Join(conditions, " AND ") + ")"
}
