package planner

import (
	"slices"
	"strings"

	"sluice/internal/connector/spec"
	"sluice/internal/syntax"
	"sluice/internal/syntax/ast"
)

// MaskScript hides the secrets in the options, hints and settings of SQL text, which need not be valid.
func MaskScript(sql string) string {
	return replaceSecrets(sql, func(_, masked string) string { return ast.QuoteString(masked) })
}

// BlankSecrets is MaskScript for text whose lines and columns must not move.
func BlankSecrets(sql string) string {
	return replaceSecrets(sql, func(literal, _ string) string {
		return strings.Map(func(r rune) rune {
			if r == '\n' || r == '\r' || r == '\'' {
				return r
			}
			return '*'
		}, literal)
	})
}

func replaceSecrets(sql string, replace func(literal, masked string) string) string {
	tokens := slices.DeleteFunc(syntax.Tokens(sql), func(t syntax.Token) bool { return t.Kind == syntax.Comment })
	var b strings.Builder
	done := 0
	for i := 2; i < len(tokens); i++ {
		key, value := tokens[i-2], tokens[i]
		if tokens[i-1].Key != "=" || value.Kind != syntax.String || key.Kind != syntax.String && (i < 3 || !slices.Contains([]string{"(", ",", ".", "SET"}, tokens[i-3].Key)) {
			continue
		}
		if masked := spec.MaskValue(key.Value(), value.Value()); masked != value.Value() {
			b.WriteString(sql[done:value.Start] + replace(value.Text, masked))
			done = value.End
		}
	}
	return b.String() + sql[done:]
}
