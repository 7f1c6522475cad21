package postgres

import (
	"bytes"
	"encoding/hex"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"sluice/internal/connector/jdbc"
	postgresspec "sluice/internal/connector/jdbc/postgres/spec"
)

func (*server) Quote(name string) string { return postgresspec.Quote(name) }

func (s *server) QuoteTable(name string) (table, alias string) {
	parts := postgresspec.SplitName(name)
	for i, part := range parts {
		parts[i] = s.Quote(part)
	}
	return strings.Join(parts, "."), parts[len(parts)-1]
}

// unnamed keeps an item of SELECT from taking its column's name, which ORDER BY would then mean.
const unnamed = ` AS "?"`

func (s *server) Syntax(c *jdbc.Column, declared jdbc.Family) jdbc.Syntax {
	syntax := syntaxOf(s.Quote(c.Name), c, declared)
	syntax.Select += unnamed
	return syntax
}

func (s *server) ArraySyntax(c *jdbc.Column, declared jdbc.Family) jdbc.Syntax {
	element := syntaxOf("element", c.Element, declared)
	// An array of several dimensions comes as its own text, which is no JSON, and so is refused.
	const selectArray = "CASE WHEN array_ndims(%[1]s) > 1 THEN %[1]s::text WHEN %[1]s IS NOT NULL THEN " +
		"to_json(ARRAY(SELECT %[2]s FROM unnest(%[1]s) WITH ORDINALITY AS elements (element, place) ORDER BY place))::text END"
	literal := func(dst, elements []byte) ([]byte, error) {
		return fmt.Appendf(dst, "ARRAY[%s]::%s[]", elements, c.Element.Type), nil
	}
	return jdbc.Syntax{Select: fmt.Sprintf(selectArray, s.Quote(c.Name), element.Select) + unnamed, Literal: literal, Element: &element}
}

// syntaxOf is for any value but an array. A literal in quotes takes the type of its column.
func syntaxOf(value string, c *jdbc.Column, declared jdbc.Family) jdbc.Syntax {
	syntax := jdbc.Syntax{Select: value + "::text", Literal: appendText}
	switch {
	case c.Class == jdbc.BinaryColumn:
		syntax.Select = "encode(" + value + ", 'hex')"
		syntax.Decode = decodeHex
		syntax.Literal = appendBytes
	case declared == jdbc.Instant:
		syntax.Select = "(" + value + "::timestamptz AT TIME ZONE 'UTC')::text"
		syntax.Literal = appendInstant
	case c.Class == jdbc.InstantColumn && declared != jdbc.Text:
		syntax.Select = value + "::timestamp::text"
	case c.Class == jdbc.BooleanColumn && declared == jdbc.Integer:
		syntax.Select = value + "::int::text"
	case c.Class == jdbc.IntegerColumn:
		syntax.Literal = appendInteger
	case c.Class == jdbc.FloatColumn && declared == jdbc.Double:
		syntax.Select = value + "::float8::text"
	case c.Class == jdbc.FloatColumn && declared != jdbc.Float:
		syntax.Select = value + "::float8::text"
		syntax.Decode = jdbc.ShortenFloat
	case c.Class == jdbc.DoubleColumn && declared == jdbc.Float: // Its text is the shortest for a float, which is another double.
		syntax.Literal = func(dst, text []byte) ([]byte, error) { return append(appendString(dst, text), "::real"...), nil }
	case isPadded(c): // A cast would take away the padding of a char(n).
		syntax.Select = "textin(bpcharout(" + value + "))"
	case c.Type == "uuid":
		syntax.Equal = func(text []byte) string { return equalUUID(value, text) }
	case c.Class == jdbc.OtherColumn: // A text that is no value of the type would be an error, and json has no equality.
		syntax.Equal = func(text []byte) string { return value + "::text = " + string(appendString(nil, text)) }
	}
	return syntax
}

func isPadded(c *jdbc.Column) bool {
	return c.Type == "bpchar" || strings.HasPrefix(c.Type, "character") && !strings.HasPrefix(c.Type, "character varying")
}

var uuid = regexp.MustCompile(`^(?i)[0-9a-f]{8}(-?[0-9a-f]{4}){3}-?[0-9a-f]{12}$`)

func equalUUID(column string, text []byte) string {
	if !uuid.Match(text) {
		return "FALSE"
	}
	return column + " = '" + string(text) + "'"
}

func decodeHex(text []byte) []byte {
	data, _ := hex.AppendDecode([]byte{}, text) // The server has written it.
	return data
}

var errNoText = errors.New("which has a zero byte or is not UTF-8, so that PostgreSQL cannot store it as text")

func appendText(dst, text []byte) ([]byte, error) {
	if bytes.IndexByte(text, 0) >= 0 || !utf8.Valid(text) {
		return nil, errNoText
	}
	return appendString(dst, text), nil
}

// appendString writes a literal that means the same whether or not standard_conforming_strings is on.
func appendString(dst, text []byte) []byte {
	if bytes.IndexByte(text, '\\') >= 0 {
		dst = append(dst, 'E')
	}
	dst = append(dst, '\'')
	for {
		at := bytes.IndexAny(text, `'\`)
		if at < 0 {
			return append(append(dst, text...), '\'')
		}
		dst = append(append(dst, text[:at+1]...), text[at])
		text = text[at+1:]
	}
}

func appendBytes(dst, data []byte) ([]byte, error) {
	return append(hex.AppendEncode(append(dst, `E'\\x`...), data), '\''), nil
}

func appendInstant(dst, utc []byte) ([]byte, error) {
	return fmt.Appendf(dst, "'%s+00'::timestamptz", utc), nil
}

// appendInteger writes no quotes, so that 1.0 is a value, and a key that is too large finds no row.
func appendInteger(dst, text []byte) ([]byte, error) {
	if !jdbc.IsNumber(text) {
		return appendText(dst, text)
	}
	return append(dst, text...), nil
}

func (s *server) Order(c *jdbc.Column) jdbc.Order {
	name := s.Quote(c.Name)
	order := jdbc.Order{
		By:       name,
		Reverse:  name + " DESC",
		Position: name + "::text" + unnamed,
		Number:   name + "::numeric",
		Literal:  func(text []byte) string { return string(appendString(nil, text)) },
		Compare:  func(operator, literal string) string { return name + " " + operator + " " + literal },
		// 1.0 equals 1.00, and a type of an extension may ignore letter case.
		Loose: c.Class == jdbc.DecimalColumn && c.Scale == jdbc.AnyScale || c.Class == jdbc.OtherColumn && c.Type != "uuid",
	}
	order.Epoch = func(micros int64) string {
		literal, _ := appendInstant(nil, time.UnixMicro(micros).UTC().AppendFormat(nil, "2006-01-02 15:04:05.000000"))
		return string(literal)
	}
	if c.Class == jdbc.IntegerColumn {
		order.Literal = func(text []byte) string {
			if _, err := strconv.ParseInt(string(text), 10, 64); err != nil {
				return string(appendString(nil, text))
			}
			return string(text)
		}
	}
	if !c.NotNull { // Otherwise these words would only keep an index from being used.
		order.By += " NULLS FIRST"
		order.Reverse += " NULLS LAST"
	}
	return order
}
