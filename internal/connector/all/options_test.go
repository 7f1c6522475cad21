package all

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"sluice/internal/connector/spec"
)

// readOptions finds the keys of the options whose value some code takes, whether a rule, a connector or the engine.
func readOptions(t *testing.T) map[string]bool {
	keys := map[string][]string{} // By the name of the variable.
	read := map[string]bool{}     // The same names.
	err := filepath.WalkDir("../../..", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Name() == "node_modules" || entry.Name() == "translate" { // A translation only writes options.
			return filepath.SkipDir
		}
		if !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return nil
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		ast.Inspect(file, func(node ast.Node) bool {
			if declared, ok := node.(*ast.ValueSpec); ok && len(declared.Values) == 1 && firstText(declared.Values[0]) != "" {
				keys[declared.Names[0].Name] = append(keys[declared.Names[0].Name], firstText(declared.Values[0]))
				return false
			}
			if call, ok := node.(*ast.CallExpr); ok && lastName(call.Fun) == "Declare" {
				return false
			}
			if name, ok := node.(*ast.Ident); ok {
				read[name.Name] = true
			}
			return true
		})
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}

	found := map[string]bool{}
	for name := range read {
		for _, key := range keys[name] {
			found[key] = true
		}
	}
	return found
}

// firstText gives the first argument of a call, if that is a string.
func firstText(e ast.Expr) string {
	if call, ok := e.(*ast.CallExpr); ok && len(call.Args) > 0 {
		if literal, ok := call.Args[0].(*ast.BasicLit); ok {
			text, _ := strconv.Unquote(literal.Value)
			return text
		}
	}
	return ""
}

func lastName(e ast.Expr) string {
	switch name := e.(type) {
	case *ast.SelectorExpr:
		return name.Sel.Name
	case *ast.Ident:
		return name.Name
	}
	return ""
}

// An option that is declared and never read would be accepted and not obeyed.
func TestEveryOptionIsReadOrSaysWhyNot(t *testing.T) {
	read := readOptions(t)
	check := func(owner string, options []spec.Option) {
		for _, o := range options {
			if !read[o.Key] && !o.FlinkOnly && !o.NoEffect {
				t.Errorf("nothing reads option '%s' of %s; obey it, or declare it as FlinkOnly or, if it changes no row, NoEffect", o.Key,
					owner)
			}
		}
	}
	for _, c := range spec.Connectors() {
		if c.Embedded {
			check(c.Name, c.Options)
		}
	}
	for _, f := range spec.Formats() {
		check(f.Name, f.Options)
	}
}
