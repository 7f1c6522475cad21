// Package layout holds the code to the import directions of docs/architecture.md.
package layout

import (
	"os/exec"
	"strings"
	"testing"
)

// forbidden lists what each folder may not depend on, even through other packages. A name stands for
// its subfolders too.
var forbidden = map[string][]string{
	"cli":                       {"sluice/test"},
	"server":                    {"sluice/cli"},
	"sqlgateway":                {"sluice/server", "github.com/gin-gonic", "github.com/gorilla"},
	"control/reconciler":        {"sluice/sqlgateway", "sluice/planner", "github.com/gin-gonic"},
	"planner":                   append([]string{"sluice/executor", "sluice/control/reconciler", "sluice/control/store", "sluice/internal/format", "sluice/internal/state"}, clients...),
	"executor":                  {"sluice/planner", "sluice/control/reconciler", "sluice/control/store", "sluice/sqlgateway", "gorm.io", "github.com/gin-gonic"},
	"internal/connector":        {"sluice/planner", "sluice/executor", "sluice/control/store"},
	"internal/connector/spec":   clients,
	"internal/translate/flinkx": append([]string{"sluice/planner", "sluice/executor", "sluice/control/store"}, clients...),
	"internal/format":           {"sluice/planner", "sluice/executor"},
	"control/store":             {"sluice/planner", "sluice/control/reconciler", "sluice/executor/local", "sluice/executor/flink"},
	"catalog":                   append([]string{"sluice/control/store", "sluice/planner"}, clients...),
	"internal/sql/syntax":       {"sluice/catalog", "sluice/internal/sql/plan", "sluice/internal/sql/expr"},
	"internal/sql/diag":         {"sluice/internal/sql/syntax"},
	"internal/sql/plan":         {"sluice/planner", "sluice/executor", "sluice/catalog"},
	"internal/sql/expr":         {"sluice/internal/sql/plan", "sluice/internal/sql/syntax"},
	"internal/sql/fn":           {"sluice/internal/sql/expr"},
	"internal/data/vec":         {"sluice/internal/sql/fn"},
	"internal/sql/types":        {"sluice/internal/data/vec"},
}

// clients are the libraries that reach the outside world, which planning does without.
var clients = []string{"github.com/gin-gonic", "gorm.io", "github.com/twmb/franz-go", "github.com/go-sql-driver"}

func within(path, folder string) bool {
	return path == folder || strings.HasPrefix(path, folder+"/")
}

func TestImportsPointOneWay(t *testing.T) {
	listing, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Deps " "}}`, "sluice/...").Output()
	if err != nil {
		t.Fatal(err)
	}
	found := map[string]bool{}
	for line := range strings.Lines(string(listing)) {
		paths := strings.Fields(line)
		for folder, bans := range forbidden {
			if !within(paths[0], "sluice/"+folder) {
				continue
			}
			found[folder] = true
			for _, dependency := range paths[1:] {
				for _, ban := range bans {
					if within(dependency, ban) {
						t.Errorf("%s depends on %s", paths[0], dependency)
					}
				}
			}
		}
	}
	for folder := range forbidden {
		if !found[folder] {
			t.Errorf("there is a rule for %s, which holds no package", folder)
		}
	}
}
