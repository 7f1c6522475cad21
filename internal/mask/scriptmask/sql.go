package scriptmask

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"sluice/internal/mask"
	"sluice/internal/sql/diag"
	"sluice/internal/sql/syntax"
	"sluice/internal/sql/syntax/ast"
)

// secret is a value in SQL text that is, or holds, a secret.
type secret struct {
	diag.Span
	masked string // Without quotes.
}

var commentMarks = strings.NewReplacer("--", "  ", "/*", "  ", "*/", "  ")

func replaceSecrets(sql string, replacement func(secret) string) string {
	var code []syntax.Token
	var secrets []secret
	for _, t := range syntax.Tokens(sql) {
		if t.Kind == syntax.Comment {
			secrets = append(secrets, secretsInComment(t)...)
		} else {
			code = append(code, t)
		}
	}
	secrets = append(secrets, findSecrets(sql, code)...)
	slices.SortFunc(secrets, func(a, b secret) int { return a.Start - b.Start })

	var out strings.Builder
	copied := 0
	for _, s := range secrets {
		if s.Start >= copied {
			out.WriteString(sql[copied:s.Start] + replacement(s))
			copied = s.End
		}
	}
	return out.String() + sql[copied:]
}

// secretsInComment reads a comment as SQL, since people comment options out, password and all.
func secretsInComment(comment syntax.Token) []secret {
	uncommented := "  " + commentMarks.Replace(comment.Text[2:])
	secrets := findSecrets(uncommented, syntax.Tokens(uncommented))
	for i := range secrets {
		secrets[i].Start += comment.Start
		secrets[i].End += comment.Start
	}
	return secrets
}

// findSecrets looks at each key = value among the tokens of sql.
func findSecrets(sql string, tokens []syntax.Token) (secrets []secret) {
	for i := 2; i < len(tokens); i++ {
		if tokens[i-1].Key != "=" {
			continue
		}
		key, first := keyEndingAt(tokens, i-2)
		inList := first > 0 && tokens[first-1].PrecedesOption()
		value := tokens[i].Value()
		last := i
		switch {
		case tokens[i].Kind == syntax.String && (inList || tokens[first].Kind == syntax.String):
			for last+1 < len(tokens) && tokens[last+1].Kind == syntax.String { // Adjacent literals are one.
				last++
				value += tokens[last].Value()
			}
		case inList && tokens[first-1].Key == "SET" && tokens[i].Kind != syntax.Variable:
			for last+1 < len(tokens) && tokens[last+1].Key != ";" { // A value without quotes runs to the end.
				last++
			}
			value = sql[tokens[i].Start:tokens[last].End]
		default:
			continue
		}

		if masked := mask.Value(key, value); masked != value && hasLiteralSecret(key, value) {
			secrets = append(secrets, secret{Span: tokens[i].To(tokens[last].Span), masked: masked})
		}
		i = last
	}
	return secrets
}

// keyEndingAt gives a key and its first token. One without quotes, such as s3.secret-key, is several tokens.
func keyEndingAt(tokens []syntax.Token, last int) (key string, first int) {
	key = tokens[last].Value()
	for first = last; first > 0 && tokens[first].Kind != syntax.String; first-- {
		previous := tokens[first-1]
		if previous.End != tokens[first].Start || previous.PrecedesOption() {
			break
		}
		key = previous.Text + key
	}
	return key, first
}

var variableUse = regexp.MustCompile(`\$\{[\pL\p{Nd}_.-]+\}`)

// hasLiteralSecret is false where a ${name} stands for all that is secret, as a reference may.
func hasLiteralSecret(key, value string) bool {
	withReferences := variableUse.ReplaceAllLiteralString(value, mask.ReferenceStart+"x}")
	return mask.Value(key, withReferences) != withReferences
}

// site identifies a value across edits of its script.
type site struct {
	statement string // The words with which it begins.
	key       string
}

func unmaskSQL(edited, before string) (string, error) {
	type maskedValue struct {
		site
		text string
	}
	oldTokens := syntax.CodeTokens(before)
	oldSites := valueSites(oldTokens)
	originals := map[maskedValue][]string{}
	for _, s := range findSecrets(before, oldTokens) {
		shown := maskedValue{site: oldSites[s.Start], text: s.masked}
		originals[shown] = append(originals[shown], before[s.Start:s.End])
	}

	var out strings.Builder
	copied := 0
	tokens := syntax.CodeTokens(edited)
	sites := valueSites(tokens)
	for i, t := range tokens {
		at, isValue := sites[t.Start]
		if !isValue || t.Kind != syntax.String || !strings.Contains(t.Text, mask.Placeholder) {
			continue
		}
		candidates := slices.Compact(originals[maskedValue{site: at, text: t.Value()}])
		switch {
		case len(candidates) == 1:
			out.WriteString(edited[copied:t.Start] + candidates[0])
			copied = t.End
		case tokens[i-2].Kind == syntax.String: // Otherwise it is a comparison with some stars.
			line := diag.NewLocator(edited).Position(t.Start).Line
			return "", fmt.Errorf("line %d: the option %s holds the mask, and Sluice has no secret for it there; write the secret itself",
				line, ast.QuoteString(at.key))
		}
	}
	return out.String() + edited[copied:], nil
}

// valueSites gives the site of whatever follows an equals sign, by its offset.
func valueSites(tokens []syntax.Token) map[int]site {
	const maxHead = 12 // Enough for CREATE TEMPORARY TABLE IF NOT EXISTS and a full name.
	sites := map[int]site{}
	var head []string
	inHead := true
	for i, t := range tokens {
		switch {
		case t.Key == ";":
			head = nil
			inHead = true
		case t.Key == "(" || t.Key == "=" || t.Key == "SELECT" || len(head) == maxHead:
			inHead = false
		case inHead:
			head = append(head, strings.ToLower(t.Value()))
		}
		if i >= 2 && tokens[i-1].Key == "=" {
			sites[t.Start] = site{statement: strings.Join(head, " "), key: tokens[i-2].Value()}
		}
	}
	return sites
}
