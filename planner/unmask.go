package planner

import (
	"fmt"
	"slices"
	"strings"

	"sluice/internal/connector/spec"
	"sluice/internal/sql/diag"
	"sluice/internal/sql/syntax"
	"sluice/internal/sql/syntax/ast"
	"sluice/internal/translate/flinkx"
)

// UnmaskScript undoes MaskScript in an edited copy of a script. A value that is left masked gets the secret
// that before had under the same key, in the statement that begins the same way. Any other mask is an error.
func UnmaskScript(sql, before string) (string, error) {
	if !strings.Contains(sql, spec.Masked) {
		return sql, nil
	} else if syntax.IsSyncJob(sql) {
		return flinkx.Unmask(sql, before), nil
	}
	type place struct{ site, masked string }
	secrets := map[place][]string{}
	old := codeTokens(before)
	oldSites := valueSites(old)
	for _, e := range secretEdits(before, old, func(_, masked string) string { return masked }) {
		at := place{oldSites[e.Span.Start], e.Text}
		secrets[at] = append(secrets[at], before[e.Span.Start:e.Span.End])
	}
	var b strings.Builder
	done := 0
	tokens := codeTokens(sql)
	sites := valueSites(tokens)
	for i, t := range tokens {
		site, isValue := sites[t.Start]
		if !isValue || t.Kind != syntax.String || !strings.Contains(t.Text, spec.Masked) {
			continue
		}
		key := tokens[i-2]
		switch known := slices.Compact(secrets[place{site, t.Value()}]); {
		case len(known) == 1:
			b.WriteString(sql[done:t.Start] + known[0])
			done = t.End
		case key.Kind == syntax.String: // Otherwise it is a comparison with some stars.
			return "", fmt.Errorf("line %d: the option %s holds the mask, and Sluice has no secret for it there; write the secret itself",
				diag.NewLocator(sql).Position(t.Start).Line, ast.QuoteString(key.Value()))
		}
	}
	return b.String() + sql[done:], nil
}

// codeTokens lists the tokens of a text without its comments.
func codeTokens(sql string) []syntax.Token {
	return slices.DeleteFunc(syntax.Tokens(sql), func(t syntax.Token) bool { return t.Kind == syntax.Comment })
}

// valueSites names the place of whatever follows an equals sign, by its offset: how its statement begins, and its key.
func valueSites(tokens []syntax.Token) map[int]string {
	const headTokens = 12 // Enough for CREATE TEMPORARY TABLE IF NOT EXISTS and a full name.
	sites := map[int]string{}
	head := []string{}
	inHead := true
	for i, t := range tokens {
		switch {
		case t.Key == ";":
			head, inHead = nil, true
		case t.Key == "(" || t.Key == "=" || t.Key == "SELECT" || len(head) == headTokens:
			inHead = false
		case inHead:
			head = append(head, strings.ToLower(t.Value()))
		}
		if i >= 2 && tokens[i-1].Key == "=" {
			sites[t.Start] = strings.Join(head, " ") + "\x00" + tokens[i-2].Value()
		}
	}
	return sites
}
