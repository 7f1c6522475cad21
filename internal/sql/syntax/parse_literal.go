package syntax

import (
	"encoding/hex"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"sluice/internal/sql/diag"
	"sluice/internal/sql/syntax/ast"
)

func (p *parser) numberLiteral(start int, sign string) *ast.Literal {
	text := p.next().Text
	kind := ast.IntLit
	switch {
	case strings.ContainsAny(text, "eE"):
		kind = ast.DoubleLit
	case strings.Contains(text, "."):
		kind = ast.DecimalLit
	}
	return &ast.Literal{Span: p.since(start), Kind: kind, Value: sign + text}
}

// stringLiteral reads a string, with the pieces that continue it on later lines.
func (p *parser) stringLiteral() *ast.Literal {
	start := p.pos
	prefix, _, _ := strings.Cut(p.tok().Text, "'")
	prefix = strings.ToUpper(prefix)
	value := unquote(p.next().Text)
	for p.tok().Kind == String && p.tok().Text[0] == '\'' {
		if gap := p.src.Text[p.tokens[p.pos-1].end():p.tok().offset]; !strings.ContainsAny(gap, "\r\n") {
			p.fail(diag.Errorf(diag.SyntaxError, p.tok().Span, "a string follows another on the same line").
				WithHint("put a comma or || between them, or write '' for a quote inside a string"))
		}
		value += unquote(p.next().Text)
	}
	l := &ast.Literal{Kind: ast.StringLit, Value: value}
	var err error
	switch prefix {
	case "X":
		var raw []byte
		raw, err = hex.DecodeString(strings.Join(strings.Fields(value), ""))
		if err != nil {
			err = errors.New("a binary literal needs an even number of hexadecimal digits")
		}
		l.Kind = ast.BinaryLit
		l.Value = string(raw)
	case "U&":
		escape := `\`
		if p.accept("UESCAPE") {
			escape = p.str().Value
		}
		l.Value, err = unescapeUnicode(value, escape)
	case "E":
		l.Value, err = unescapeC(value)
	}
	l.Span = p.since(start)
	if err != nil {
		p.report(diag.Errorf(diag.InvalidLiteral, l.Span, "%v", err))
	}
	return l
}

func unquote(text string) string {
	return strings.ReplaceAll(text[strings.IndexByte(text, '\'')+1:len(text)-1], "''", "'")
}

func unescapeUnicode(text, escape string) (string, error) {
	if utf8.RuneCountInString(escape) != 1 {
		return "", errors.New("UESCAPE takes a single character")
	}
	var units []uint16
	for {
		plain, rest, found := strings.Cut(text, escape)
		units = append(units, utf16.Encode([]rune(plain))...)
		if !found {
			return string(utf16.Decode(units)), nil
		}
		if after, doubled := strings.CutPrefix(rest, escape); doubled {
			units = append(units, utf16.Encode([]rune(escape))...)
			text = after
			continue
		}
		unit, err := strconv.ParseUint(rest[:min(4, len(rest))], 16, 16)
		if err != nil || len(rest) < 4 {
			return "", fmt.Errorf("%s must be followed by four hexadecimal digits", escape)
		}
		units = append(units, uint16(unit))
		text = rest[4:]
	}
}

func unescapeC(text string) (string, error) {
	var out []rune
	for text != "" {
		r, _, rest, err := strconv.UnquoteChar(text, 0)
		if err != nil {
			if len(text) < 2 || strings.ContainsRune("uU", rune(text[1])) {
				return "", errors.New("this string has a malformed escape")
			}
			var size int
			r, size = utf8.DecodeRuneInString(text[1:])
			rest = text[1+size:]
		}
		out = append(out, r)
		text = rest
	}
	return string(out), nil
}

// timeLiteral reads DATE '...' and its like, or returns nil.
func (p *parser) timeLiteral() ast.Expr {
	start := p.pos
	kind, known := timeLiteralKinds[p.tok().Key]
	switch {
	case p.accept("TIMESTAMP", "WITH", "LOCAL", "TIME", "ZONE"):
		kind = ast.TimestampLTZLit
	case known && p.peek(1).Kind == String:
		p.next().keyword = true
	default:
		return nil
	}
	value := p.str().Value
	return &ast.Literal{Span: p.since(start), Kind: kind, Value: value}
}

var timeLiteralKinds = map[string]ast.LiteralKind{"DATE": ast.DateLit, "TIME": ast.TimeLit, "TIMESTAMP": ast.TimestampLit}

func (p *parser) interval() *ast.Interval {
	start := p.pos
	p.expect("INTERVAL")
	n := &ast.Interval{Negative: p.acceptAny("-", "+") == "-"}
	switch t := p.tok(); {
	case t.Kind == String:
		n.Value = p.stringLiteral()
	case t.Kind == Number:
		n.Value = p.numberLiteral(p.pos, "")
	case p.accept("("):
		n.Value = p.expr()
		p.expect(")")
	default:
		n.Value = p.name()
	}
	n.Unit = p.intervalUnit()
	n.Span = p.since(start)
	return n
}

var intervalUnits = []string{"YEAR", "QUARTER", "MONTH", "WEEK", "DAY", "HOUR", "MINUTE", "SECOND"}

var intervalEnds = map[string][]string{
	"YEAR": {"MONTH"}, "DAY": {"HOUR", "MINUTE", "SECOND"}, "HOUR": {"MINUTE", "SECOND"}, "MINUTE": {"SECOND"},
}

func (p *parser) unitWord(units []string) string {
	for _, unit := range units {
		if p.accept(unit) || p.accept(unit+"S") {
			return unit
		}
	}
	p.unexpected(alternatives(units))
	return ""
}

func (p *parser) intervalUnit() *ast.IntervalUnit {
	start := p.pos
	u := &ast.IntervalUnit{From: p.unitWord(intervalUnits), Precision: -1, Fraction: -1}
	if p.accept("(") {
		u.Precision = p.integer()
		if u.From == "SECOND" && p.accept(",") {
			u.Fraction = p.integer()
		}
		p.expect(")")
	}
	if ends := intervalEnds[u.From]; ends != nil && p.accept("TO") {
		u.To = p.unitWord(ends)
		if u.To == "SECOND" && p.accept("(") {
			u.Fraction = p.integer()
			p.expect(")")
		}
	}
	u.Span = p.since(start)
	return u
}
