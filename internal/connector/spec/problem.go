package spec

import (
	"fmt"

	"sluice/internal/base/suggest"
	"sluice/internal/sql/diag"
)

// Place says which part of a script a problem is about.
type Place uint8

const (
	AtOptions Place = iota // the WITH clause
	AtKey                  // the key Problem.Key
	AtValue                // the value of Problem.Key
	AtColumn               // the column Problem.Key
	AtUse                  // the table's name where it is used
)

// Problem is a diagnostic that still lacks its span.
type Problem struct {
	Severity      diag.Severity
	Code          diag.Code
	Message, Hint string
	At            Place
	// Key is an option's key as the user wrote it, or a column's name.
	Key string
	// Fix replaces the key or the value, and is not quoted.
	Fix string
}

// WithHint says how to mend the problem.
func (p *Problem) WithHint(format string, args ...any) *Problem {
	p.Hint = fmt.Sprintf(format, args...)
	return p
}

// Suggest offers the candidate nearest to what was written, and reports whether there was one.
func (p *Problem) Suggest(written string, candidates []string) bool {
	near, found := suggest.Closest(written, candidates)
	if found {
		p.ReplaceWith(near)
	}
	return found
}

// ReplaceWith offers a text in place of the key or the value.
func (p *Problem) ReplaceWith(text string) {
	p.WithHint("did you mean '%s'?", text)
	p.Fix = text
}
