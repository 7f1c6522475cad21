package flinkx

import (
	"regexp"
	"strings"

	"sluice/internal/mask"
	"sluice/internal/sql/diag"
	"sluice/internal/sql/syntax"
)

var variable = regexp.MustCompile(`\$\{([\pL\p{Nd}_.-]+)\}`)

// Substitute follows the rules of FlinkX's launcher: a value replaces its ${name} as it is, wherever that
// stands, and a name without a value stays. It also gives the places of those that stay.
func Substitute(text string, variables map[string]string) (source *syntax.Source, unknown []syntax.VariableUse) {
	var out strings.Builder
	var origins diag.Origins
	done := 0
	for _, m := range variable.FindAllStringSubmatchIndex(text, -1) {
		use := syntax.VariableUse{Name: text[m[2]:m[3]], Span: diag.Span{Start: m[0], End: m[1]}}
		with, known := variables[use.Name]
		if !known {
			unknown = append(unknown, use)
		} else if out.Len() <= syntax.MaxScriptBytes { // Past that, the text is refused anyway.
			out.WriteString(text[done:m[0]])
			origins = append(origins, diag.Origin{Part: diag.Span{Start: out.Len(), End: out.Len() + len(with)}, From: use.Span})
			done = m[1]
			out.WriteString(with)
		}
	}
	return syntax.Generated(out.String()+text[done:], origins), unknown
}

// Parses reports whether a job file is well-formed, whatever it says.
func Parses(text string, variables map[string]string) bool {
	source, _ := Substitute(text, variables)
	_, problem := parseJSON(source)
	return problem == nil
}

// Verbatim writes SQL so that no ${name} in it is taken for a variable.
func Verbatim(sql string) string { return variable.ReplaceAllString(sql, "$$$0") }

// A job that is shown need not be valid, and people comment passwords out, so secrets are found without parsing.
var (
	memberKey   = regexp.MustCompile(`["']([\w.-]+)["']\s*[:=]?\s*`)
	memberValue = regexp.MustCompile(`^(?s:"((?:[^"\\]|\\.)*)|'([^'\r\n]*)|(\$\{[^}]*\}|[^\s,{}\[\]]+))`)
	// reference is a value that only names a secret.
	reference = regexp.MustCompile(`^(?:\$\{[^}]*\}|null)$`)
	quoted    = regexp.MustCompile(`"((?:[^"\\\r\n]|\\.)*)"`)
)

// Mask hides the secrets in a job file.
func Mask(text string) string { return hide(text, func(_, masked string) string { return masked }) }

// Blank is Mask for a file whose lines and columns must not move.
func Blank(text string) string {
	return hide(text, func(secret, _ string) string {
		return strings.Map(func(r rune) rune {
			if r == '\n' || r == '\r' {
				return r
			}
			return '*'
		}, secret)
	})
}

func hide(text string, replace func(secret, masked string) string) string {
	var out strings.Builder
	done := 0
	for _, m := range memberKey.FindAllStringSubmatchIndex(text, -1) {
		if m[0] < done || mask.Value(text[m[2]:m[3]], "?") != mask.Placeholder {
			continue
		}
		found := memberValue.FindStringSubmatchIndex(text[m[1]:])
		for i := 2; i < len(found); i += 2 {
			if start, end := m[1]+found[i], m[1]+found[i+1]; start < end && !reference.MatchString(text[start:end]) {
				masked := mask.Placeholder
				if start == m[1] { // It has no quotes, and the text stays JSON.
					masked = `"` + masked + `"`
				}
				out.WriteString(text[done:start] + replace(text[start:end], masked))
				done = end
			}
		}
	}
	return quoted.ReplaceAllStringFunc(out.String()+text[done:], func(literal string) string {
		inner := literal[1 : len(literal)-1]
		if masked := mask.Value("url", inner); masked != inner {
			return `"` + replace(inner, masked) + `"`
		}
		return literal
	})
}

// Unmask undoes Mask in an edited copy of a job: a value that is left masked gets what before had at its path.
func Unmask(text, before string) string {
	shown := Mask(before)
	var out strings.Builder
	done := 0
	var walk func(edited, masked, old *value)
	walk = func(edited, masked, old *value) {
		written := text[edited.span.Start:edited.span.End]
		if edited.kind == scalar && old.kind == scalar && strings.Contains(written, mask.Placeholder) &&
			written == shown[masked.span.Start:masked.span.End] {
			out.WriteString(text[done:edited.span.Start] + before[old.span.Start:old.span.End])
			done = edited.span.End
		}
		for _, item := range edited.items {
			walk(item, masked.get(item.key), old.get(item.key))
		}
	}
	walk(outline(text), outline(shown), outline(before))
	return out.String() + text[done:]
}

// outline parses a job whose variables have no values.
func outline(text string) *value {
	_, uses := Substitute(text, nil)
	zeros := map[string]string{}
	for _, use := range uses {
		zeros[use.Name] = "0"
	}
	source, _ := Substitute(text, zeros)
	if root, problem := parseJSON(source); problem == nil {
		return root
	}
	return &value{}
}
