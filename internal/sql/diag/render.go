package diag

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/width"
)

const (
	// excerptReach is how many characters of a long line show on each side of
	// the place of a diagnostic.
	excerptReach = 100
	tabAsSpaces  = "    "
)

// Render writes a diagnostic for a terminal: the file's name and the position,
// the message, the line with carets under the place, and the hint.
func (l *Locator) Render(file string, d Located) string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s:%d:%d: %s: %s [%s]\n", file, d.Line, d.Column, d.Severity, Printable(d.Message), d.Code)

	column := func(c int) int { return l.Offset(Position{d.Line, c}) }
	first := max(1, d.Column-excerptReach)
	last := d.Column + excerptReach
	end := last
	if d.EndLine == d.Line {
		end = min(max(d.EndColumn, d.Column), last)
	}
	before := Printable(l.text[column(first):column(d.Column)])
	marked := Printable(l.text[column(d.Column):column(end)])
	after := Printable(l.text[column(end):column(last)])
	if first > 1 {
		before = "..." + before
	}
	if column(last+1) > column(last) {
		after += "..."
	}

	number := strconv.Itoa(d.Line)
	gutter := strings.Repeat(" ", len(number))
	fmt.Fprintf(&b, " %s | %s%s%s\n", number, before, marked, after)
	fmt.Fprintf(&b, " %s | %s%s\n", gutter, strings.Repeat(" ", Width(before)), strings.Repeat("^", max(1, Width(marked))))
	if d.Hint != "" {
		fmt.Fprintf(&b, " %s = hint: %s\n", gutter, Printable(d.Hint))
	}
	return b.String()
}

// Printable keeps a script's control characters from acting on the terminal.
func Printable(s string) string {
	return strings.Map(func(r rune) rune {
		if r != '\n' && unicode.IsControl(r) || r > unicode.MaxASCII && unicode.Is(unicode.Bidi_Control, r) {
			return unicode.ReplacementChar
		}
		return r
	}, strings.ReplaceAll(s, "\t", tabAsSpaces))
}

// Width returns how many cells of a terminal s takes.
func Width(s string) int {
	cells := 0
	for _, r := range s {
		if r <= unicode.MaxASCII { // Most text needs none of the tables below.
			cells++
			continue
		}
		switch kind := width.LookupRune(r).Kind(); {
		case unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf):
		case kind == width.EastAsianWide || kind == width.EastAsianFullwidth:
			cells += 2
		default:
			cells++
		}
	}
	return cells
}
