package syntax

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"sluice/internal/base/suggest"
	"sluice/internal/sql/diag"
	"sluice/internal/sql/syntax/ast"
)

// report records an error, after which the rule reads on.
func (p *parser) report(d diag.Diagnostic) {
	t := p.tok()
	if name := p.src.variableIn(int(t.offset), t.end()); name != "" && d.Span == t.Span {
		d = inVariable(d.Span, name)
	}
	p.diags.Add(d)
}

// fail records an error and abandons the rule.
func (p *parser) fail(d diag.Diagnostic) {
	p.report(d)
	panic(bailout{})
}

func alternatives(keys []string) string {
	shown := make([]string, len(keys))
	for i, key := range keys {
		shown[i] = key
		if !ast.IsLetter(rune(key[0])) {
			shown[i] = strconv.Quote(key)
		}
	}
	if last := len(shown) - 1; last > 0 {
		return strings.Join(shown[:last], ", ") + " or " + shown[last]
	}
	return shown[0]
}

// unexpected fails at the current token, which is not what the grammar wants.
func (p *parser) unexpected(wanted string) {
	t := p.tok()
	switch t.Kind {
	case Variable:
		if len(p.src.Uses) > 0 {
			panic(bailout{}) // Its missing value has been reported.
		}
	case Invalid:
		panic(bailout{}) // The lexer has said why.
	case Misquoted:
		p.fail(misquoted(t, wanted))
	}
	d := diag.Errorf(diag.SyntaxError, t.Span, "expected %s, found %s", wanted, p.describe(t))
	if t.Kind == EOF && p.pos > 0 {
		d.Span = p.tokens[p.pos-1].Span
	}
	p.fail(p.advise(d, t, wanted))
}

func (p *parser) describe(t *Token) string {
	switch t.Kind {
	case EOF:
		return "the end of the script"
	case String:
		return "a string" // It may be a password.
	}
	return strconv.Quote(t.Text)
}

// habits are the words and symbols of other dialects, with what Flink has in their place.
var habits = map[string]string{
	"AUTO_INCREMENT": "Flink has no AUTO_INCREMENT; remove it",
	"UNSIGNED":       "Flink has no unsigned types; use the next larger one",
	"DEFAULT":        "Flink's columns have no DEFAULT; use COALESCE in the query",
	"ENGINE":         "a table's storage is given by WITH ('connector' = ...)",
	"CHARSET":        "Flink's text is always Unicode; remove this",
	"COLLATE":        "Flink has no collations; remove this",
	"REGEXP":         "write REGEXP(text, pattern)",
	"DIV":            "write /, which divides integers without a remainder",
	"::":             "write CAST(value AS type)",
	"&&":             "write AND",
	"SEPARATOR":      "write LISTAGG(value, 'separator')",
	"IGNORE":         "Flink has no INSERT IGNORE; a table with a primary key overwrites the row",
	"ORDER":          "write ORDER BY, after HAVING and before LIMIT",
	"WHERE":          "the clauses go in the order FROM, WHERE, GROUP BY, HAVING, ORDER BY, LIMIT",
}

var habitFixes = map[string]string{"AUTO_INCREMENT": "", "DIV": "/", "&&": "AND", "IGNORE": ""}

var statementWords = []string{"SELECT", "INSERT", "CREATE", "DROP", "ALTER", "USE", "SET", "SHOW", "EXECUTE", "BEGIN", "EXPLAIN"}

func (p *parser) advise(d diag.Diagnostic, t *Token, wanted string) diag.Diagnostic {
	if hint, ok := habits[t.Key]; ok {
		if text, mendable := habitFixes[t.Key]; mendable {
			d = d.WithFix(t.Span, text)
		}
		return d.WithHint("%s", hint)
	}
	if p.pos > 0 {
		end := p.tokens[p.pos-1].End
		gap := diag.Span{Start: end, End: end}
		switch {
		case strings.Contains(wanted, `";"`) && (t.Key == "END" || slices.Contains(statementWords, t.Key)):
			return d.WithHint("is a semicolon missing before it?").WithFix(gap, ";")
		case strings.HasPrefix(wanted, `","`) && (t.isName() || t.Kind == String):
			d = d.WithHint("is a comma missing before it?").WithFix(gap, ",")
		}
	}
	if t.Kind == Word && p.wantedAt == p.pos {
		if near, ok := suggest.Closest(t.Text, p.wanted); ok && len(t.Text) > 3 && !t.reserved {
			return d.WithHint("did you mean %s?", near).WithFix(t.Span, near)
		}
	}
	return d
}

func misquoted(t *Token, wanted string) diag.Diagnostic {
	opening, size := utf8.DecodeRuneInString(t.Text)
	_, closing := utf8.DecodeLastRuneInString(t.Text)
	inner := t.Text[size : len(t.Text)-closing]
	meant := ast.QuoteString(inner)
	if wanted == "a name" {
		meant = ast.Backtick(inner)
	}
	return diag.Errorf(diag.SyntaxError, t.Span, "Flink SQL does not quote with %c", opening).
		WithHint("strings go in single quotes, and names in backticks").WithFix(t.Span, meant)
}

// clauseWords begin a clause, so one in the place of a name means that the name is missing.
var clauseWords = []string{"FROM", "WHERE", "SELECT", "AS", "ON", "WITH", "HAVING", "UNION", "AND", "OR", "THEN", "ELSE", "WHEN", "JOIN"}

// reservedName reports that the current word needs backticks, and leaves it to be taken as a name.
func (p *parser) reservedName() {
	t := p.tok()
	if after := p.peek(1).Key; slices.Contains(clauseWords, t.Key) && after != "," && after != ")" && !isTypeWord(after) {
		p.unexpected("a name")
	}
	quoted := ast.Backtick(t.Text)
	p.report(diag.Errorf(diag.ReservedWord, t.Span, "%q is a reserved word", t.Text).
		WithHint("to use it as a name, write %s", quoted).WithFix(t.Span, quoted))
}

func (p *parser) refuseTrailingComma() {
	if key := p.tok().Key; key == ")" || key == "]" || key == "FROM" && p.peek(1).Key != "," && !isTypeWord(p.peek(1).Key) {
		comma := p.tokens[p.pos-1].Span
		p.fail(diag.Errorf(diag.SyntaxError, comma, "this comma has nothing after it, before %q", p.tok().Text).
			WithHint("remove it").WithFix(comma, ""))
	}
}
