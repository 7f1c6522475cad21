package diag

import (
	"sort"
	"strings"
	"unicode/utf8"
)

// BOM is the byte order mark that some editors put at the start of a file.
const BOM = "\uFEFF"

// markEvery is the distance in bytes between the marks within a line. It bounds
// the cost of one look-up, even in a script that is a single line.
const markEvery = 256

// Position is a line and a column, both from 1. Columns count characters.
type Position struct{ Line, Column int }

// mark is an offset whose position is known.
type mark struct {
	offset int
	Position
}

// Locator converts between byte offsets and positions in one text. A line ends
// with LF, CRLF or CR, and a leading byte order mark takes no column.
type Locator struct {
	text  string
	marks []mark
}

// NewLocator indexes text in one pass.
func NewLocator(text string) *Locator {
	at := mark{len(text) - len(strings.TrimPrefix(text, BOM)), Position{1, 1}}
	marks := []mark{at}
	for at.offset < len(text) {
		c := text[at.offset]
		size := 1
		if c >= utf8.RuneSelf {
			_, size = utf8.DecodeRuneInString(text[at.offset:])
		}
		at.offset += size
		at.Column++
		if c == '\n' || c == '\r' && !strings.HasPrefix(text[at.offset:], "\n") {
			at.Position = Position{at.Line + 1, 1}
		}
		if at.Column == 1 || at.offset-marks[len(marks)-1].offset >= markEvery {
			marks = append(marks, at)
		}
	}
	return &Locator{text, marks}
}

// Position locates a byte offset. Offsets outside the text go to its ends.
func (l *Locator) Position(offset int) Position {
	offset = l.clamp(offset)
	m := l.marks[sort.Search(len(l.marks), func(i int) bool { return l.marks[i].offset > offset })-1]
	m.Column += utf8.RuneCountInString(l.text[m.offset:offset])
	return m.Position
}

// Offset is the inverse of Position. A column past the end of its line gives
// the end of that line.
func (l *Locator) Offset(p Position) int {
	after := sort.Search(len(l.marks), func(i int) bool {
		m := l.marks[i]
		return m.Line > p.Line || m.Line == p.Line && m.Column > p.Column
	})
	m := l.marks[max(after-1, 0)]
	if m.Line < p.Line {
		return len(l.text)
	}
	for m.Line == p.Line && m.Column < p.Column && m.offset < len(l.text) && !isLineEnd(l.text[m.offset]) {
		_, size := utf8.DecodeRuneInString(l.text[m.offset:])
		m.offset += size
		m.Column++
	}
	return m.offset
}

func (l *Locator) clamp(offset int) int { return min(max(offset, l.marks[0].offset), len(l.text)) }

func isLineEnd(c byte) bool { return c == '\n' || c == '\r' }

// Range is a span as lines and columns. The end is exclusive.
type Range struct {
	Line      int `json:"line"`
	Column    int `json:"column"`
	EndLine   int `json:"endLine"`
	EndColumn int `json:"endColumn"`
}

// Range locates a span.
func (l *Locator) Range(s Span) Range {
	start := l.Position(s.Start)
	end := l.Position(max(s.Start, s.End))
	return Range{start.Line, start.Column, end.Line, end.Column}
}

// Located is a diagnostic in the form that clients receive.
type Located struct {
	Severity Severity `json:"severity"`
	Code     Code     `json:"code"`
	Message  string   `json:"message"`
	Hint     string   `json:"hint,omitempty"`
	Range
	Fix *LocatedEdit `json:"fix,omitempty"`
}

// LocatedEdit is an edit in the form that clients receive.
type LocatedEdit struct {
	Range
	Text string `json:"text"`
}

// Locate converts diagnostics for clients, in the order of the text and without
// repeats. The result is never nil, so that it encodes as a JSON array.
func (l *Locator) Locate(list List) []Located {
	out := make([]Located, 0, len(list))
	for _, d := range list.Sorted() {
		located := Located{Severity: d.Severity, Code: d.Code, Message: d.Message, Hint: d.Hint, Range: l.Range(d.Span)}
		if d.Fix != nil {
			located.Fix = &LocatedEdit{l.Range(d.Fix.Span), d.Fix.Text}
		}
		out = append(out, located)
	}
	return out
}
