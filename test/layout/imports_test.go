// Package layout holds the code to the floor plan of docs/architecture.md, and to the rules of style that no linter has.
package layout

import (
	"os/exec"
	"path"
	"strings"
	"testing"
)

// floor says what the packages in a folder may import, besides each other and the standard library.
type floor struct {
	// folder stands for its subfolders too, and may have a * for one name. The first that fits a package counts.
	folder string
	// imports are folders of Sluice, and prefixes of libraries. One that ends in ! leaves out its subfolders.
	imports string
}

// Every floor but the lowest may use these.
const ground = " internal/base internal/data internal/sql internal/mask! "

// Planning sees the declarations of connectors, and never a client library.
const declarations = " internal/connector/spec internal/connector/*/spec "

var floors = []floor{
	{"cli", ground + "server sqlgateway control planner! executor/debug internal/connector! internal/mask internal/translate " +
		"github.com/spf13/cobra github.com/gorilla github.com/peterh/liner github.com/dustin golang.org/x/term"},
	{"server", ground + "sqlgateway control executor/debug internal/connector! web " +
		"github.com/gin-gonic github.com/gorilla github.com/prometheus"},
	{"sqlgateway", ground + "control planner executor catalog examples internal/mask internal/translate internal/state/checkpoint " +
		"internal/connector! internal/connector/spec internal/connector/all internal/connector/given github.com/google/uuid go.yaml.in"},

	{"control/store", ground + "control/access catalog executor! internal/connector! migrations " +
		"gorm.io github.com/glebarez github.com/go-sql-driver github.com/pressly/goose github.com/google/uuid"},
	{"control", ground + "catalog executor! internal/connector! internal/connector/spec internal/state/checkpoint " +
		"github.com/knadh/koanf github.com/go-viper github.com/coreos/go-oidc github.com/wneessen/go-mail github.com/dustin " +
		"github.com/KimMachineGun golang.org/x"},
	{"planner", ground + "catalog internal/mask internal/translate internal/connector/spec internal/connector/given/spec"},
	{"executor", ground + "internal/connector! internal/connector/spec internal/connector/all internal/state " +
		"github.com/knadh/koanf github.com/dustin"},

	{"internal/mask/scriptmask", ground + "catalog internal/translate"},
	{"internal/translate", ground + declarations + "github.com/pingcap/tidb"},
	{"catalog", ground},

	{"internal/connector/all", "internal/connector"},
	{"internal/connector/spec", ground},
	{"internal/connector/*/spec", ground + declarations},
	{"internal/connector/*/*/spec", ground + declarations},
	// A connector chooses its own client library, so that adding one touches no other file.
	{"internal/connector/*", ground + "internal/connector internal/format internal/state/checkpoint *.*"},
	{"internal/connector", ground + "internal/connector/spec"},
	{"internal/format", ground + "internal/connector/spec golang.org/x/text"},
	{"internal/state", ground},

	{"internal/sql/plan", "internal/base internal/data internal/sql/diag internal/sql/expr internal/sql/types"},
	{"internal/sql/expr", "internal/base internal/data internal/sql/diag internal/sql/fn internal/sql/types"},
	{"internal/sql/fn", "internal/base internal/data internal/sql/types " +
		"github.com/dlclark/regexp2 github.com/google/uuid golang.org/x/text"},
	{"internal/sql/settings", "internal/base internal/data internal/sql/diag"},
	{"internal/sql/syntax", "internal/base internal/sql/diag golang.org/x/text"},
	{"internal/sql/diag", "internal/base golang.org/x/text"},
	{"internal/data", "internal/base internal/sql/types"},
	{"internal/sql/types", "internal/base"},
	{"internal/mask", "internal/base"},
	{"internal/base", "golang.org/x/text"},

	{"migrations", "github.com/pressly/goose"},
	{"examples", ""},
	{"web", ""},
}

// tools are no part of the binary, and may import anything.
const tools = "bench scripts test"

func within(name, folder string) bool {
	folder, alone := strings.CutSuffix(folder, "!")
	for ; name != "."; name = path.Dir(name) {
		if fits, _ := path.Match(folder, name); fits || alone {
			return fits
		}
	}
	return false
}

func withinAny(name, folders string) bool {
	for folder := range strings.FieldsSeq(folders) {
		if within(name, folder) {
			return true
		}
	}
	return false
}

func floorOf(name string) (floor, bool) {
	for _, f := range floors {
		if within(name, f.folder) {
			return f, true
		}
	}
	return floor{}, false
}

func TestImportsAreOnTheList(t *testing.T) {
	listing, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "sluice/...").Output()
	if err != nil {
		t.Fatal(err)
	}
	inhabited := map[string]bool{}
	for line := range strings.Lines(string(listing)) {
		paths := strings.Fields(line)
		name, isFolder := strings.CutPrefix(paths[0], "sluice/")
		if !isFolder || withinAny(name, tools) {
			continue
		}
		f, found := floorOf(name)
		if !found {
			t.Errorf("%s is on no floor", name)
		}
		inhabited[f.folder] = true

		for _, imported := range paths[1:] {
			own, isOwn := strings.CutPrefix(imported, "sluice/")
			isStandard := !isOwn && !within(imported, "*.*")
			if !isStandard && !withinAny(own, f.folder+" "+f.imports) {
				t.Errorf("%s may not import %s", name, imported)
			}
		}
	}
	for _, f := range floors {
		if !inhabited[f.folder] {
			t.Errorf("the floor %s holds no package", f.folder)
		}
	}
}
