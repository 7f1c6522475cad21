package mysql

import (
	"bytes"
	"encoding/hex"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"sluice/internal/connector/jdbc"
	mysqlspec "sluice/internal/connector/jdbc/mysql/spec"
	"sluice/internal/data/calendar"
	"sluice/internal/data/decimal"
	"sluice/internal/sql/syntax/ast"
)

func (*server) Quote(name string) string { return ast.Backtick(name) }

func (*server) QuoteTable(name string) (table, alias string) {
	return ast.Backtick(name), ast.Backtick(name)
}

// A declared TIMESTAMP is the wall clock that MySQL shows in its own time zone, and a TIMESTAMP_LTZ is converted by
// MySQL itself, so no zone of this machine plays a part.

func (s *server) Syntax(c *jdbc.Column, declared jdbc.Family) jdbc.Syntax {
	name := s.Quote(c.Name)
	syntax := jdbc.Syntax{Select: name, Literal: s.appendText}
	switch {
	case declared == jdbc.Bytes && c.Class == jdbc.FloatColumn:
		return s.numberSyntax(c, name, jdbc.Text)
	case declared == jdbc.Bytes:
		syntax.Literal = s.appendBinary
	case declared == jdbc.Instant:
		return s.instantSyntax(c, name)
	case c.Class == jdbc.YearColumn:
		return yearSyntax(name, declared)
	case c.IsNumeric():
		return s.numberSyntax(c, name, declared)
	case c.Class == jdbc.InstantColumn:
		syntax.Literal = s.appendWallClock
	case c.Class == jdbc.BinaryColumn:
		syntax.Literal = s.appendBinary
	case c.Type == "json" && declared != jdbc.Text: // As a number or a truth value it is JSON, and as a string it is not.
		syntax.Literal = s.appendJSON(declared)
	}
	if base := parseType(c.Type).base; base == "enum" || base == "set" {
		syntax.Literal = membersOnly(c.Type, syntax.Literal)
	}
	if declared.In(jdbc.Float | jdbc.Double) { // Java's driver refuses NaN for any column.
		asText := syntax.Literal
		syntax.Literal = func(dst, text []byte) ([]byte, error) {
			if !jdbc.IsNumber(text) {
				return nil, errNoNumber
			}
			return asText(dst, text)
		}
	}
	if declared.In(jdbc.Dated) {
		syntax.Decode = s.decodeZeroDate(nil)
	}
	return syntax
}

// membersOnly refuses a number that is no member of an ENUM or a SET, since MySQL would store the member at that place.
func membersOnly(columnType string, literal func(dst, text []byte) ([]byte, error)) func(dst, text []byte) ([]byte, error) {
	return func(dst, text []byte) ([]byte, error) {
		if jdbc.IsNumber(bytes.TrimSpace(text)) && strings.Contains(columnType, "(") &&
			!strings.Contains(columnType, "'"+string(text)+"'") {
			return nil, errors.New("which is not one of the column's members")
		}
		return literal(dst, text)
	}
}

var errNoNumber = errors.New("which is no number that MySQL can store")

func appendNumber(dst, text []byte) ([]byte, error) {
	text = bytes.TrimSpace(text)
	if !jdbc.IsNumber(text) {
		return nil, errNoNumber
	}
	return append(dst, text...), nil
}

// appendInteger takes the text of an integer, which needs no check.
func appendInteger(dst, text []byte) ([]byte, error) { return append(dst, text...), nil }

// numberSyntax writes no quotes, since MySQL compares a text with a number as a DOUBLE, and gives a BIT the text's bytes.
func (s *server) numberSyntax(c *jdbc.Column, name string, declared jdbc.Family) jdbc.Syntax {
	syntax := jdbc.Syntax{Select: name, Literal: appendNumber}
	if declared.In(jdbc.Boolean | jdbc.Integer | jdbc.Decimal) {
		syntax.Literal = appendInteger
	}
	switch {
	case declared == jdbc.Boolean && parseType(c.Type).isFlag():
		syntax.Select = name + " <> 0"
	case c.Class == jdbc.BitsColumn:
		syntax.Select = "CAST(" + name + " AS UNSIGNED)"
	case c.Class == jdbc.FloatColumn:
		syntax.Select = name + " + 0e0" // MySQL would show only six digits.
		syntax.Equal = func(text []byte) string {
			stored, _ := strconv.ParseFloat(string(bytes.TrimSpace(text)), 32) // What is no number is not compared.
			return name + " + 0e0 = " + strconv.FormatFloat(stored, 'e', -1, 64)
		}
		if declared.In(jdbc.Text | jdbc.Decimal) {
			syntax.Decode = jdbc.ShortenFloat
		}
	}
	return syntax
}

var errNoYear = errors.New("which is no year with four digits")

func yearSyntax(name string, declared jdbc.Family) jdbc.Syntax {
	const newYear = "-01-01" // Java's driver reads a YEAR as its first day.
	syntax := jdbc.Syntax{Select: name}
	switch declared {
	case jdbc.Date:
		syntax.Select = "CONCAT(" + name + ", '" + newYear + "')"
	case jdbc.Text:
		syntax.Select = "CONCAT(" + name + ")"
	}
	syntax.Literal = func(dst, text []byte) ([]byte, error) {
		year, err := strconv.ParseFloat(string(bytes.TrimSuffix(text, []byte(newYear))), 64)
		if err != nil || year != 0 && !(year >= 1000 && year <= 9999) { // MySQL would store 5 as 2005.
			return nil, errNoYear
		}
		return strconv.AppendInt(dst, int64(year), 10), nil
	}
	return syntax
}

func (s *server) appendJSON(declared jdbc.Family) func(dst, text []byte) ([]byte, error) {
	return func(dst, text []byte) ([]byte, error) {
		if declared == jdbc.Boolean {
			text = strconv.AppendBool(nil, text[0] == '1')
		}
		return s.appendText(dst, text)
	}
}

func (s *server) appendText(dst, text []byte) ([]byte, error) {
	special := "'"
	if s.facts.backslashEscapes() {
		special = `'\`
	}
	dst = append(dst, '\'')
	for {
		at := bytes.IndexAny(text, special)
		if at < 0 {
			return append(append(dst, text...), '\''), nil
		}
		dst = append(append(dst, text[:at+1]...), text[at])
		text = text[at+1:]
	}
}

// maxHexBytes bounds the values that are written as digits, which can be read in a dirty record but take twice the room.
const maxHexBytes = 4 << 10

func (s *server) appendBinary(dst, data []byte) ([]byte, error) {
	if len(data) <= maxHexBytes {
		return appendHex(dst, "_binary", data), nil
	}
	return s.appendText(append(dst, "_binary"...), data)
}

func appendHex(dst []byte, charset string, data []byte) []byte {
	dst = append(append(dst, charset...), " x'"...)
	return append(hex.AppendEncode(dst, data), '\'')
}

// decodeZeroDate applies the URL's rule for the date 0000-00-00, and leaves any other text to rest, which may be nil.
func (s *server) decodeZeroDate(rest func([]byte) []byte) func([]byte) []byte {
	behaviour := mysqlspec.ZeroDates.Get(s.parameters)
	if behaviour == mysqlspec.ZeroIsError {
		return rest
	}
	return func(text []byte) []byte {
		isZero := bytes.HasPrefix(text, []byte("0000-00-00"))
		switch {
		case isZero && behaviour == mysqlspec.ZeroIsNull:
			return nil
		case isZero:
			return []byte("0001-01-01")
		case rest != nil:
			return rest(text)
		}
		return text
	}
}

// instantSyntax goes by seconds since 1970, which a TIMESTAMP column holds as they are. Any other holds a wall clock.
func (s *server) instantSyntax(c *jdbc.Column, name string) jdbc.Syntax {
	// What is out of range would read as 0, so it comes as text with a remark, and is refused.
	const selectInstant = "IF(UNIX_TIMESTAMP(%[1]s) > 0 OR %[1]s = FROM_UNIXTIME(0), " +
		"CONCAT(UNIX_TIMESTAMP(%[1]s)), CONCAT(%[1]s, ' (out of range)'))"
	syntax := jdbc.Syntax{Select: fmt.Sprintf(selectInstant, name), Decode: s.decodeZeroDate(decodeSeconds)}
	syntax.Literal = func(dst, text []byte) ([]byte, error) {
		micros := microsOf(text)
		if err := s.checkInstant(micros); err != nil {
			return nil, err
		}
		if c.Class == jdbc.InstantColumn {
			return fmt.Appendf(dst, "FROM_UNIXTIME(%s)", seconds(micros)), nil
		}
		return fmt.Appendf(dst, "CONVERT_TZ('%s', '+00:00', %s)", text, homeZone), nil
	}
	if c.Class == jdbc.InstantColumn {
		syntax.Equal = func(text []byte) string { return compareInstant(name, "=", seconds(microsOf(text))) }
	}
	return syntax
}

func microsOf(utc []byte) int64 {
	stamp, ok := calendar.ParseISOTimestamp(string(utc), ' ')
	if !ok {
		return -1
	}
	return stamp.Millis*1000 + stamp.Nanos/1000
}

func seconds(micros int64) string { return fmt.Sprintf("%d.%06d", micros/1e6, micros%1e6) }

func decodeSeconds(text []byte) []byte {
	micros, err := decimal.Parse(text, 18, 6)
	if err != nil {
		return text
	}
	return time.UnixMicro(micros.Int64(0)).UTC().AppendFormat(nil, "2006-01-02 15:04:05.000000")
}

// checkInstant refuses what MySQL would convert to NULL, or not at all.
func (s *server) checkInstant(micros int64) error {
	last, lastYear := int64(32536771199), 3000
	if s.facts.ends2038 {
		last, lastYear = 1<<31-1, 2038
	}
	if micros < 0 || micros/1e6 > last {
		return fmt.Errorf("an instant outside the years 1970 to %d, which this server cannot convert; declare it as TIMESTAMP", lastYear)
	}
	return nil
}

// appendWallClock writes a time of the server's zone to a TIMESTAMP column, in whichever zone the session is.
func (s *server) appendWallClock(dst, text []byte) ([]byte, error) {
	if !s.pinsZone {
		return s.appendText(dst, text)
	}
	dst, _ = s.appendText(append(dst, "CONVERT_TZ("...), text)
	return append(dst, ", "+homeZone+", @@session.time_zone)"...), nil
}
