package layout

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"
)

// headerEffects finds the headers of if and switch statements that do more than bind what they test.
func headerEffects(file *ast.File) []token.Pos {
	var found []token.Pos
	ast.Inspect(file, func(node ast.Node) bool {
		var header ast.Stmt
		switch statement := node.(type) {
		case *ast.IfStmt:
			header = statement.Init
		case *ast.SwitchStmt:
			header = statement.Init
		}

		assignment, assigns := header.(*ast.AssignStmt)
		binds := assigns && assignment.Tok == token.DEFINE
		if header != nil && !binds {
			found = append(found, header.Pos())
		}
		return true
	})
	return found
}

func TestHeadersOnlyBindWhatTheyTest(t *testing.T) {
	positions := token.NewFileSet()
	err := filepath.WalkDir("../..", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.Name() == "node_modules":
			return filepath.SkipDir
		case !strings.HasSuffix(path, ".go"):
			return nil
		}

		file, err := parser.ParseFile(positions, path, nil, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		for _, at := range headerEffects(file) {
			t.Errorf("%s: give this statement a line of its own", positions.Position(at))
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}
