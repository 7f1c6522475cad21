package syntax

import (
	"maps"
	"slices"
	"sort"
	"strings"
	"unicode"

	"sluice/internal/base/suggest"
	"sluice/internal/sql/diag"
)

// Source is a script with its variables expanded, and the way back to the text as sent.
type Source struct {
	Text string
	Uses []VariableUse // In the order of the text, missing variables included.

	splices []splice
}

// VariableUse is one ${name} in a script.
type VariableUse struct {
	Name string
	Span diag.Span
}

// splice is a stretch of the expanded text that differs from the text as sent.
type splice struct {
	start, end int
	origin     diag.Span
	variable   string // Empty for the escape $${.
}

// Expand replaces each ${name} outside comments by its value, which is not
// expanded again. Inside quotes a value's own quotes are doubled, so that it
// stays one literal or one name. $${ stands for ${. A missing variable is
// reported and left as written.
func Expand(text string, variables map[string]string) (*Source, diag.List) {
	if len(text) > MaxScriptBytes {
		return &Source{}, diag.List{tooLarge(diag.Span{}, "the script")}
	}
	if !strings.Contains(text, "${") {
		return &Source{Text: text}, nil
	}
	var (
		src    Source
		diags  diag.List
		out    strings.Builder
		copied int
		quote  byte
	)
	replace := func(origin diag.Span, variable, with string) {
		out.WriteString(text[copied:origin.Start])
		src.splices = append(src.splices, splice{out.Len(), out.Len() + len(with), origin, variable})
		out.WriteString(with)
		copied = origin.End
	}
	for i := 0; i < len(text); {
		c := text[i]
		size := 1
		switch {
		case c == quote:
			quote = 0
		case quote == 0 && (c == '\'' || c == '`'):
			quote = c
		case quote == 0 && (c == '-' || c == '/'):
			size = max(commentLength(text[i:]), 1)
		case strings.HasPrefix(text[i:], "$${"):
			size = len("$${")
			replace(diag.Span{Start: i, End: i + size}, "", "${")
		case c == '$' && variableLength(text[i:]) > 0:
			size = variableLength(text[i:])
			use := VariableUse{text[i+len("${") : i+size-1], diag.Span{Start: i, End: i + size}}
			src.Uses = append(src.Uses, use)
			value, ok := variables[use.Name]
			if !ok {
				if len(diags) < MaxErrors {
					diags.Add(missingVariable(use, variables))
				}
				break
			}
			if quote != 0 {
				value = strings.ReplaceAll(value, string(quote), string([]byte{quote, quote}))
			}
			replace(use.Span, use.Name, value)
			if out.Len()+len(text)-copied > MaxScriptBytes {
				return &Source{}, diag.List{tooLarge(use.Span, "with its variables expanded, the script")}
			}
		}
		i += size
	}
	out.WriteString(text[copied:])
	src.Text = out.String()
	return &src, diags
}

// EscapeVariables writes text so that Expand gives it back as it is, outside comments.
func EscapeVariables(text string) string { return strings.ReplaceAll(text, "${", "$${") }

// variableLength returns the length of the ${name} that s starts with, or 0.
func variableLength(s string) int {
	name, ok := strings.CutPrefix(s, "${")
	if !ok {
		return 0
	}
	end := strings.IndexFunc(name, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' && r != '.' && r != '-'
	})
	if end < 1 || name[end] != '}' {
		return 0
	}
	return end + len("${}")
}

// IsVariableName reports whether a script can refer to name as ${name}.
func IsVariableName(name string) bool { return variableLength("${"+name+"}") == len(name)+len("${}") }

func missingVariable(use VariableUse, variables map[string]string) diag.Diagnostic {
	d := diag.Errorf(diag.MissingVariable, use.Span, "variable %q has no value", use.Name)
	if near, ok := suggest.Closest(use.Name, slices.Sorted(maps.Keys(variables))); ok {
		return d.WithHint("did you mean ${%s}?", near).WithFix(use.Span, "${"+near+"}")
	}
	return d.WithHint("give it one, as in -p %[1]s=VALUE, or write $${%[1]s} for the text ${%[1]s} itself", use.Name)
}

func tooLarge(at diag.Span, what string) diag.Diagnostic {
	return diag.Errorf(diag.LimitExceeded, at, "%s is larger than the limit of %d MiB", what, MaxScriptBytes>>20)
}

// Origin maps a range of s.Text to the text as sent. An end that lies in the
// value of a variable moves outward to cover its ${name}.
func (s *Source) Origin(start, end int) diag.Span {
	if len(s.splices) == 0 {
		return diag.Span{Start: start, End: end}
	}
	first := s.originOfByte(start)
	if end <= start {
		return diag.Span{Start: first.Start, End: first.Start}
	}
	return first.To(s.originOfByte(end - 1))
}

func (s *Source) originOfByte(offset int) diag.Span {
	if sp := s.spliceFrom(offset); sp != nil {
		if offset < sp.end {
			return sp.origin
		}
		offset += sp.origin.End - sp.end
	}
	return diag.Span{Start: offset, End: offset + 1}
}

// spliceFrom returns the last splice that starts at or before offset, if any.
func (s *Source) spliceFrom(offset int) *splice {
	i := sort.Search(len(s.splices), func(i int) bool { return s.splices[i].start > offset })
	if i == 0 {
		return nil
	}
	return &s.splices[i-1]
}

// variableIn names a variable whose value overlaps a range of s.Text, if one does.
func (s *Source) variableIn(start, end int) string {
	if sp := s.spliceFrom(end - 1); sp != nil && sp.end > start {
		return sp.variable
	}
	return ""
}

// Origins says where a range of s.Text came from, for a copy of it that starts at the offset at.
func (s *Source) Origins(start, end, at int) (origins diag.Origins) {
	for shift := at - start; start < end; {
		next := end
		if i := sort.Search(len(s.splices), func(i int) bool { return s.splices[i].end > start }); i < len(s.splices) {
			next = min(s.splices[i].start, end)
			if next <= start {
				next = min(s.splices[i].end, end)
			}
		}
		origins = append(origins, diag.Origin{Part: diag.Span{Start: start + shift, End: next + shift}, From: s.Origin(start, next)})
		start = next
	}
	return origins
}
