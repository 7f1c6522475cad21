// Package diag describes what is wrong with a script, and where. The command
// line, the HTTP API and the editor all render the same values.
package diag

import (
	"fmt"
	"slices"
)

// Span is a range of byte offsets in the text as the user sent it, before
// variables were expanded. End is exclusive.
type Span struct{ Start, End int }

// Pos returns s, so that embedding a Span gives a syntax node its position.
func (s Span) Pos() Span { return s }

// To returns the span from the start of s to the end of last.
func (s Span) To(last Span) Span { return Span{s.Start, max(s.End, last.End)} }

// Contains reports whether a cursor at offset touches s; both ends count.
func (s Span) Contains(offset int) bool { return s.Start <= offset && offset <= s.End }

// Severity says whether a diagnostic makes its script invalid.
type Severity string

// The severities. Only Error makes a script invalid.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
	Info    Severity = "info"
)

// Code names a kind of diagnostic. Clients match on codes, so they never change.
type Code string

// Edit replaces Span with Text. An empty span inserts.
type Edit struct {
	Span Span
	Text string
}

// Diagnostic is one finding about a script.
type Diagnostic struct {
	Severity Severity
	Code     Code
	Message  string
	Hint     string
	Span     Span
	Fix      *Edit // Applies the hint, where a machine can.
}

// Errorf returns a diagnostic that makes the script invalid.
func Errorf(code Code, span Span, format string, args ...any) Diagnostic {
	return Diagnostic{Severity: Error, Code: code, Span: span, Message: fmt.Sprintf(format, args...)}
}

// Warnf returns a diagnostic that leaves the script valid.
func Warnf(code Code, span Span, format string, args ...any) Diagnostic {
	return Diagnostic{Severity: Warning, Code: code, Span: span, Message: fmt.Sprintf(format, args...)}
}

// WithHint returns d with advice on how to mend it.
func (d Diagnostic) WithHint(format string, args ...any) Diagnostic {
	d.Hint = fmt.Sprintf(format, args...)
	return d
}

// WithFix returns d with the edit that mends it.
func (d Diagnostic) WithFix(span Span, text string) Diagnostic {
	d.Fix = &Edit{Span: span, Text: text}
	return d
}

// List collects diagnostics. The zero value is empty and ready to use.
type List []Diagnostic

// Add appends to the list.
func (l *List) Add(ds ...Diagnostic) { *l = append(*l, ds...) }

// HasErrors reports whether any diagnostic makes the script invalid.
func (l List) HasErrors() bool {
	return slices.ContainsFunc(l, func(d Diagnostic) bool { return d.Severity == Error })
}

// Sorted returns the diagnostics in the order of the text, each only once.
func (l List) Sorted() List {
	type identity struct {
		span    Span
		code    Code
		message string
	}
	seen := make(map[identity]bool, len(l))
	out := make(List, 0, len(l))
	for _, d := range l {
		if id := (identity{d.Span, d.Code, d.Message}); !seen[id] {
			seen[id] = true
			out = append(out, d)
		}
	}
	slices.SortStableFunc(out, func(a, b Diagnostic) int { return a.Span.Start - b.Span.Start })
	return out
}
