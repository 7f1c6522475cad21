package planner

import (
	"fmt"
	"strings"

	"sluice/internal/mask"
	"sluice/internal/sql/diag"
	"sluice/internal/sql/settings"
	"sluice/internal/sql/syntax"
	"sluice/internal/sql/syntax/ast"
)

// Code is a statement by which a script could make a cluster run code of its choice.
type Code struct {
	What string
	Span diag.Span
}

// screen looks at a statement, which may be broken, for secrets and for code.
func (s *session) screen(st syntax.Statement) {
	s.result.Secrets = append(s.result.Secrets, secretsIn(st.Node)...)
	if mayContain(st, mask.Placeholder) {
		s.diags.Add(checkMasks(st.Node, s.Mode)...)
	}
	if mayContain(st, mask.ReferenceStart) {
		s.diags.Add(checkReferences(st.Node)...)
	}
	if what := codeIn(st); what != "" && s.result.Code == nil {
		s.result.Code = &Code{What: what, Span: st.Span}
	}
}

// mayContain spares most statements a walk of their tree. One that was built as a tree has no text.
func mayContain(st syntax.Statement, text string) bool {
	return st.Text == "" || strings.Contains(st.Text, text)
}

// secretsIn lists the secrets in WITH clauses and settings. Those in hints are found as their tables are used.
func secretsIn(statement ast.Stmt) (secrets []string) {
	ast.Walk(statement, func(node ast.Node) bool {
		switch n := node.(type) {
		case *ast.Options:
			secrets = append(secrets, mask.Secrets(n.Map())...)
		case *ast.Set:
			if n.Key != nil {
				secrets = append(secrets, mask.Secrets(map[string]string{n.Key.Value: n.Value.Value})...)
			}
		}
		return !is[ast.Query](node)
	})
	return secrets
}

// checkMasks reports the options and hints that were copied from where they are shown masked.
func checkMasks(statement ast.Stmt, mode Mode) (diags diag.List) {
	ast.Walk(statement, func(node ast.Node) bool {
		if n, ok := node.(*ast.Option); ok && strings.Contains(n.Value.OrEmpty(), mask.Placeholder) {
			d := diag.Warnf(diag.InvalidOptionValue, n.Value.Span, "this value holds the mask that Sluice shows in place of a secret")
			if mode == Job {
				d.Severity = diag.Error
			}
			diags.Add(d.WithHint("write the secret itself"))
		}
		return true
	})
	return diags
}

// checkReferences reports the references to named secrets that would not be resolved.
func checkReferences(statement ast.Stmt) (diags diag.List) {
	refuse := func(value *ast.String, where string) {
		if strings.Contains(value.OrEmpty(), mask.ReferenceStart) {
			d := diag.Errorf(diag.MisplacedSecret, value.Span, "a secret cannot be given in %s, which Flink shows to everyone", where)
			diags.Add(d.WithHint("put it in the table's WITH clause"))
		}
	}
	ast.Walk(statement, func(node ast.Node) bool {
		switch n := node.(type) {
		case *ast.Options:
			options := n.Map()
			for _, o := range n.List {
				if err := mask.CheckReferences(options, o.Key.Value); err != nil {
					diags.Add(diag.Errorf(diag.MisplacedSecret, o.Value.Span, "option '%s': %v", o.Key.Value, err))
				}
			}
		case *ast.Hint:
			for _, o := range n.Options {
				refuse(o.Value, "a hint")
			}
		case *ast.Set:
			refuse(n.Value, "a setting")
		case *ast.Literal:
			if mask.References(n.Value) != nil {
				diags.Add(diag.Warnf(diag.MisplacedSecret, n.Span,
					"this is only text: a secret is resolved in a connector's option, and no query can read it"))
			}
		}
		return true
	})
	return diags
}

// codeIn says how a statement could run code on a cluster. It is empty if it cannot.
func codeIn(st syntax.Statement) string {
	if st.Broken {
		return "a statement that Sluice cannot read"
	}
	switch n := st.Node.(type) {
	case *ast.Jar:
		if !n.Remove {
			return "ADD JAR"
		}
	case *ast.Set:
		if n.Key != nil && settings.MayRunCode(n.Key.Value, n.Value.Value) {
			return fmt.Sprintf("the setting %q", n.Key.Value)
		}
	case *ast.Opaque:
		if !n.OnlyShows() && !strings.HasSuffix(n.What, "MODEL") {
			return n.What
		}
	}
	if st.Kind == "create_function" || st.Kind == "alter_function" {
		return "defining a function"
	}
	return ""
}
