// Package flinkcase reads the scripts in testdata/conformance, with the answers recorded from Flink.
package flinkcase

import (
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// Case is a script whose last statement is under test.
type Case struct {
	Name string
	// Mode is what must agree: "validate" the verdict and columns, "changelog" also every row in
	// order, and "table" also the rows that the changes leave.
	Mode       string
	Statements []string
	// Mentions is a name that the error must contain.
	Mentions string
	Expect   struct {
		Columns []Column
		// Rows start with their kind.
		Rows  [][]*string
		Error *struct {
			Phase     string
			Statement int
		}
	}
}

// Column is a column as Flink spells it.
type Column struct{ Name, Type string }

// Script joins the statements, and points them at the data folder.
func (c Case) Script() string {
	return strings.ReplaceAll(strings.Join(c.Statements, "\n;\n"), "${data}", filepath.Join(folder(), "data"))
}

// Runs reports whether Flink's answer comes from running the script, and not from checking it.
func (c Case) Runs() bool {
	return c.Mode != "validate" && (c.Expect.Error == nil || c.Expect.Error.Phase != "validate")
}

func folder() string {
	_, source, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(source), "..", "..", "testdata", "conformance")
}

// All reads every case.
func All(t testing.TB) (cases []Case) {
	t.Helper()
	files, _ := filepath.Glob(filepath.Join(folder(), "cases", "*.jsonl"))
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for line := range strings.Lines(string(text)) {
			var c Case
			if err := json.Unmarshal([]byte(line), &c); err != nil {
				t.Fatalf("%s: %v", file, err)
			}
			cases = append(cases, c)
		}
	}
	if len(cases) == 0 {
		t.Fatalf("there are no cases in %s", folder())
	}
	return cases
}
