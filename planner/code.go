package planner

import (
	"fmt"
	"strings"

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

func (s *session) noteCode(st syntax.Statement) {
	if what := codeIn(st); what != "" && s.result.Code == nil {
		s.result.Code = &Code{what, st.Span}
	}
}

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
		if !strings.HasPrefix(n.What, "SHOW") && !strings.HasPrefix(n.What, "DESC") && !strings.HasSuffix(n.What, "MODEL") {
			return n.What
		}
	}
	if st.Kind == "create_function" || st.Kind == "alter_function" {
		return "defining a function"
	}
	return ""
}
