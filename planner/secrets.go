package planner

import (
	"regexp"
	"slices"
	"strings"

	"sluice/internal/connector/spec"
	"sluice/internal/sql/diag"
	"sluice/internal/sql/syntax"
	"sluice/internal/sql/syntax/ast"
	"sluice/internal/translate/flinkx"
)

// MaskScript hides the secrets in the options, hints and settings of SQL text, which need not be valid.
func MaskScript(sql string) string {
	if syntax.IsSyncJob(sql) {
		return flinkx.Mask(sql)
	}
	return replaceSecrets(sql, func(_, masked string) string { return ast.QuoteString(masked) })
}

// BlankSecrets is MaskScript for text whose lines and columns must not move.
func BlankSecrets(sql string) string {
	if syntax.IsSyncJob(sql) {
		return flinkx.Blank(sql)
	}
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
	var tokens []syntax.Token
	var edits []diag.Edit
	for _, t := range syntax.Tokens(sql) {
		if t.Kind != syntax.Comment {
			tokens = append(tokens, t)
			continue
		}
		// People comment options out, password and all. Comments within it are read as its text.
		inner := "  " + commentMarks.Replace(t.Text[2:])
		for _, e := range secretEdits(inner, syntax.Tokens(inner), replace) {
			edits = append(edits, diag.Edit{Span: diag.Span{Start: t.Start + e.Span.Start, End: t.Start + e.Span.End}, Text: e.Text})
		}
	}
	edits = append(edits, secretEdits(sql, tokens, replace)...)
	slices.SortFunc(edits, func(a, b diag.Edit) int { return a.Span.Start - b.Span.Start })
	var b strings.Builder
	done := 0
	for _, e := range edits {
		if e.Span.Start >= done {
			b.WriteString(sql[done:e.Span.Start] + e.Text)
			done = e.Span.End
		}
	}
	return b.String() + sql[done:]
}

var commentMarks = strings.NewReplacer("--", "  ", "/*", "  ", "*/", "  ")

// secretEdits finds each key = value whose value is, or holds, a secret.
func secretEdits(sql string, tokens []syntax.Token, replace func(literal, masked string) string) (edits []diag.Edit) {
	for i := 2; i < len(tokens); i++ {
		if tokens[i-1].Key != "=" {
			continue
		}
		key := tokens[i-2].Value()
		first := i - 2
		last := i
		for first > 0 && tokens[first].Kind != syntax.String && tokens[first-1].End == tokens[first].Start && !opensKey(tokens[first-1]) {
			first--
			key = tokens[first].Text + key
		}
		value := tokens[i].Value()
		quoted := tokens[i].Kind == syntax.String
		switch named := first > 0 && opensKey(tokens[first-1]); {
		case quoted && (named || tokens[first].Kind == syntax.String):
			for ; last+1 < len(tokens) && tokens[last+1].Kind == syntax.String; last++ {
				value += tokens[last+1].Value()
			}
		case named && tokens[first-1].Key == "SET" && tokens[i].Kind != syntax.Variable:
			for last+1 < len(tokens) && tokens[last+1].Key != ";" {
				last++
			}
			value = sql[tokens[i].Start:tokens[last].End]
		default:
			continue
		}
		if masked, at := spec.MaskValue(key, value), tokens[i].To(tokens[last].Span); masked != value && hasTypedSecret(key, value) {
			edits = append(edits, diag.Edit{Span: at, Text: replace(sql[at.Start:at.End], masked)})
		}
		i = last
	}
	return edits
}

var variableUse = regexp.MustCompile(`\$\{[\pL\p{Nd}_.-]+\}`)

// hasTypedSecret is false where a ${name} stands for all that is secret, as a named secret may.
func hasTypedSecret(key, value string) bool {
	named := variableUse.ReplaceAllLiteralString(value, spec.ReferenceStart+"x}")
	return spec.MaskValue(key, named) != named
}

// FillsSecret reports whether a script uses a variable as a secret, or as part of one.
func FillsSecret(sql, variable string) bool {
	const marker = "SluiceMarksThisVariable"
	marked := strings.ReplaceAll(sql, "${"+variable+"}", marker)
	return marked != sql && strings.Count(MaskScript(marked), marker) < strings.Count(marked, marker)
}

func opensKey(t syntax.Token) bool { return t.Key == "(" || t.Key == "," || t.Key == "SET" }

func (s *session) noteSecrets(node ast.Node) {
	if !is[ast.Query](node) {
		ast.Walk(node, func(n ast.Node) bool {
			switch n := n.(type) {
			case *ast.Options:
				s.result.Secrets = append(s.result.Secrets, spec.Secrets(optionMap(n))...)
			case *ast.Set:
				if n.Key != nil {
					s.result.Secrets = append(s.result.Secrets, spec.Secrets(spec.Options{n.Key.Value: n.Value.Value})...)
				}
			}
			return !is[ast.Query](n)
		})
	}
}

// checkMasks reports the options and hints that were copied from where they are shown masked.
func (s *session) checkMasks(st syntax.Statement) {
	if !strings.Contains(st.Text, spec.Masked) {
		return
	}
	ast.Walk(st.Node, func(node ast.Node) bool {
		if n, ok := node.(*ast.Option); ok && n.Value != nil && strings.Contains(n.Value.Value, spec.Masked) {
			d := diag.Warnf(diag.InvalidOptionValue, n.Value.Span, "this value holds the mask that Sluice shows in place of a secret").WithHint("write the secret itself")
			if s.Mode == Job {
				d.Severity = diag.Error
			}
			s.diags.Add(d)
		}
		return true
	})
}
