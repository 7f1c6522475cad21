package all

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"strconv"
	"testing"

	"sluice/internal/connector"
)

// The fixtures are in their connectors' own test programs, some behind a build tag, so they are found in the source.
func TestEveryConnectorHasAContractFixture(t *testing.T) {
	tested := map[string]bool{}
	err := filepath.WalkDir("..", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Name() != "contract_test.go" {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, 0)
		if err != nil {
			return err
		}
		for node := range ast.Preorder(file) {
			tested[connectorField(node)] = true
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}

	for _, c := range connector.Registered() {
		if name := c.Spec.Name; !tested[name] {
			t.Errorf("connector '%s' needs a contract_test.go in its folder that runs contract.Fixture{Connector: %q}", name, name)
		}
	}
}

// connectorField gives the name if node is the field Connector: "name".
func connectorField(node ast.Node) string {
	field, isField := node.(*ast.KeyValueExpr)
	if !isField {
		return ""
	}
	key, isName := field.Key.(*ast.Ident)
	value, isLiteral := field.Value.(*ast.BasicLit)
	if !isName || !isLiteral || key.Name != "Connector" {
		return ""
	}
	name, _ := strconv.Unquote(value.Value)
	return name
}
