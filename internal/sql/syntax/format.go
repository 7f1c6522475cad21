package syntax

import (
	"bytes"
	"slices"
	"strings"

	"sluice/internal/sql/diag"
)

// lineWidth is the width within which the formatter keeps a list on one line.
const lineWidth = 100

// Format lays out a script: a clause to a line, long lists an item to a line, and keywords in upper case.
// Comments and variables stay as they are. A script with a syntax error is returned unchanged.
func Format(text string) (string, diag.List) {
	if len(text) > MaxScriptBytes {
		return text, diag.List{tooLarge(diag.Span{}, "the script")}
	}
	src, _ := Expand(text, nil)
	p := newParser(&Source{Text: text, Uses: src.Uses})
	p.statements()
	if p.diags.HasErrors() {
		return text, p.diags.Sorted()
	}
	// The parser gives up at a variable, so it reads once more with a name in the place of each. Where a
	// variable stands for something else, the rest of its statement keeps its letter case.
	for i := range p.tokens {
		if p.tokens[i].Kind == Variable {
			p.tokens[i].Kind = QuotedName
			p.pos = 0
		}
	}
	p.statements()
	tokens := Tokens(text)
	code := 0
	for i, t := range tokens {
		if t.Kind != Comment {
			tokens[i] = p.tokens[code]
			code = code + 1
			tokens[i].Kind = t.Kind
		}
	}
	f := &formatter{text: text, tokens: tokens}
	f.script()
	return strings.TrimSpace(string(f.out)) + "\n", nil
}

type formatter struct {
	text   string
	tokens []Token
	out    []byte
	// indent is that of the next line; broken says that the next token starts one.
	indent int
	broken bool
}

func (f *formatter) key(i int) string {
	if i < 0 || i >= len(f.tokens) {
		return ""
	}
	if t := &f.tokens[i]; t.keyword || t.reserved || t.Kind == Symbol {
		return t.Key
	}
	return ""
}

// gap is the white space that was before token i.
func (f *formatter) gap(i int) string {
	if i == 0 {
		return "\n"
	}
	return f.text[f.tokens[i-1].End:f.tokens[i].Start]
}

func (f *formatter) newline(indent int) { f.indent, f.broken = indent, true }

func (f *formatter) script() {
	inSet := false
	for from := 0; from < len(f.tokens); {
		to := from
		for to < len(f.tokens)-1 && f.key(to) != ";" && (f.key(to) != "BEGIN" || f.key(to-1) != "SET") {
			to++
		}
		first := from
		for first < to && f.tokens[first].Kind == Comment {
			first++
		}
		for ; from < first && !strings.ContainsAny(f.gap(from), "\r\n"); from++ {
			f.write(from, false) // A comment after the last statement stays on its line.
		}
		inSet = inSet && f.key(first) != "END"
		if len(f.out) > 0 && !inSet && f.key(first) != "END" {
			f.out = append(f.out, '\n')
		}
		indent := map[bool]int{true: 2}[inSet]
		f.newline(indent)
		if f.key(first) == "SET" || f.key(first) == "RESET" {
			for i := from; i <= to; i++ {
				f.write(i, i > first+1 && f.gap(i) == "" && f.key(i) != "=" && f.key(i-1) != "=")
			}
		} else {
			f.clauses(from, to+1, indent)
		}
		inSet = inSet || f.key(to) == "BEGIN" || f.key(first) == "BEGIN"
		from = to + 1
	}
}

var clauseStarts = []string{
	"SELECT", "FROM", "WHERE", "GROUP", "HAVING", "WINDOW", "QUALIFY", "ORDER", "LIMIT", "OFFSET", "FETCH", "UNION",
	"INTERSECT", "EXCEPT", "VALUES",
	"JOIN", "INNER", "LEFT", "RIGHT", "FULL", "CROSS", "NATURAL", "MEASURES", "ONE", "AFTER", "PATTERN", "DEFINE",
}

func (f *formatter) startsClause(i int) bool {
	key, before := f.key(i), f.key(i-1)
	switch {
	case key == "FROM":
		return before != "DISTINCT" && before != "METADATA" && before != "COLUMNS" && before != "TABLES"
	case key == "AFTER":
		return f.key(i+1) == "MATCH"
	case (key == "LEFT" || key == "RIGHT") && f.key(i+1) == "(", before == "WITHIN":
		return false
	}
	return slices.Contains(clauseStarts, key) && !slices.Contains([]string{
		"INNER", "LEFT", "RIGHT", "FULL", "CROSS", "NATURAL", "OUTER",
	}, before)
}

// next is the token after the one at i, or after the brackets that it opens.
func (f *formatter) next(i int) int {
	for depth := 0; ; {
		switch key := f.key(i); {
		case key == "(" || key == "[" || key == "/*+" || f.isAngle(i, "<"):
			depth++
		case key == ")" || key == "]" || key == "*/" || depth > 0 && f.isAngle(i, ">"):
			depth--
		}
		i++
		if depth <= 0 || i >= len(f.tokens) {
			return i
		}
	}
}

// isAngle tells the brackets of a type from comparisons, by the parser's mark.
func (f *formatter) isAngle(i int, key string) bool { return f.key(i) == key && f.tokens[i].bracket }

func (f *formatter) clauses(from, to, indent int) {
	for start, i := from, from; start < to; {
		i = min(f.next(i), to)
		if i == to || f.startsClause(i) {
			if start > from {
				f.newline(indent)
			}
			f.clause(start, i, indent)
			start = i
		}
	}
}

// fits reports whether tokens can stand on one line, from a column on.
func (f *formatter) fits(from, to, column int) bool {
	for i := from; i < to && column <= lineWidth; i++ {
		if t := f.tokens[i]; t.Kind == Comment && i < to-1 || i > from && (f.key(i) == "SELECT" || f.key(i) == "PATTERN") {
			return false
		}
		column += len(f.tokens[i].Text)
		if f.spaced(i) {
			column++
		}
	}
	return column <= lineWidth
}

// clause writes one clause, with its items or conditions on their own lines if it is long.
func (f *formatter) clause(from, to, indent int) {
	long := !f.fits(from, to, indent)
	list := long && slices.Contains([]string{"SELECT", "VALUES", "MEASURES", "DEFINE"}, f.key(from))
	head := from + 1
	between := false
	for head < to && (f.key(head) == "DISTINCT" || f.key(head) == "/*+") {
		head = f.next(head)
	}
	for i := from; i < to; i = f.next(i) {
		switch key := f.key(i); {
		case list && (i == head || f.key(i-1) == ",") && f.tokens[i].Kind != Comment,
			long && !list && (key == "OR" || key == "AND" && !between):
			f.newline(indent + 2)
		case key == "AND" || key == "BETWEEN":
			between = key == "BETWEEN"
		}
		f.item(i, min(f.next(i), to))
	}
}

// item writes one token, or brackets with what they hold.
func (f *formatter) item(from, to int) {
	column := len(f.out) - bytes.LastIndexByte(f.out, '\n')
	definition := f.key(from-1) == "WITH" || f.key(from-2) == "TABLE" && f.key(from-3) != "(" && f.key(from-1) != "(" ||
		f.key(from-2) == "EXISTS"
	if f.key(from) != "(" || f.key(to-1) != ")" || to-from <= 2 || !definition && f.fits(from, to, column) {
		for i := from; i < to; i++ {
			f.write(i, false)
		}
		return
	}
	f.write(from, false)
	indent := f.indent
	f.newline(indent + 2)
	if first := f.key(from + 1); first == "SELECT" || first == "WITH" || first == "PARTITION" || first == "ORDER" ||
		f.key(from-1) == "MATCH_RECOGNIZE" {
		f.clauses(from+1, to-1, indent+2)
	} else {
		for i := from + 1; i < to-1; i = f.next(i) {
			if f.key(i-1) == "," && f.tokens[i].Kind != Comment {
				f.newline(indent + 2)
			}
			f.item(i, min(f.next(i), to-1))
		}
	}
	f.newline(indent)
	f.write(to-1, false)
}

// spaced reports whether token i follows the one before it after a space.
func (f *formatter) spaced(i int) bool {
	if i == 0 {
		return false
	}
	before, t := f.tokens[i-1], f.tokens[i]
	switch {
	case before.Kind == Variable || t.Kind == Variable:
		return f.gap(i) != "" || before.Key == "=" || t.Key == "="
	case before.Kind == Comment || t.Kind == Comment, before.Kind == Number && t.Key == ".", before.Key == "." && t.Kind == Number:
		return true
	case t.bracket || before.bracket && before.Key == "<":
		return false
	case slices.Contains([]string{",", ";", ")", "]", "[", ".", "}"}, t.Key), slices.Contains([]string{"(", "[", ".", "{"}, before.Key):
		return false
	case t.Key == "(" && before.Kind != Symbol:
		return f.gap(i) != "" && f.key(i-2) != "" && !before.keyword || slices.Contains(spacedBeforeParenthesis, f.key(i-1))
	case before.Key == "-" || before.Key == "+":
		return f.gap(i) != "" || t.Kind == Symbol && t.Key != "(" || i > 1 && f.key(i-2) == "" || f.key(i-2) == ")"
	}
	return true
}

var spacedBeforeParenthesis = []string{
	"AS", "IN", "ON", "AND", "OR", "NOT", "WITH", "FROM", "JOIN", "WHERE", "SELECT", "VALUES", "OVER", "FILTER", "EXISTS", "USING", "KEY",
	"BY", "SET", "RESET", "ALL",
	"PARTITION", "PATTERN", "MATCH_RECOGNIZE", "WHEN", "THEN", "ELSE", "HAVING", "UNION", "SETS", "ROLLUP", "CUBE", "LATERAL", "ADD",
	"MODIFY", "DROP", "DISTINCT",
}

func (f *formatter) write(i int, attached bool) {
	t := f.tokens[i]
	startedLine := strings.ContainsAny(f.gap(i), "\r\n")
	if i > 0 {
		before := f.tokens[i-1]
		// A line comment runs to its end, and two strings are one only across lines.
		f.broken = f.broken || before.Kind == Comment && (startedLine || !strings.HasPrefix(before.Text, "/*")) ||
			startedLine && (t.Kind == Comment || t.Kind == String && before.Kind == String)
	}
	switch {
	case f.broken:
		f.out = append(append(f.out, '\n'), strings.Repeat(" ", f.indent)...)
	case !attached && f.spaced(i):
		f.out = append(f.out, ' ')
	}
	f.broken = false
	if t.keyword && t.Kind == Word {
		t.Text = t.Key
	}
	f.out = append(f.out, t.Text...)
}
