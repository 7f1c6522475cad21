// Package flinkcase reads the scripts in testdata/conformance, with the answers recorded from Flink, and
// holds answers to one another.
package flinkcase

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sluice/test/support/testservice"
)

// Case is a script whose last statement is under test.
type Case struct {
	Name string `json:"name"`
	// Mode is what must agree: "validate" the verdict and columns, "changelog" also every row in
	// order, and "table" also the rows that the changes leave.
	Mode       string   `json:"mode"`
	Statements []string `json:"statements"`
	// Mentions is a name that the error must contain.
	Mentions string `json:"mentions,omitempty"`
	Expect   Answer `json:"expect"`
}

// Answer is what an engine makes of a script.
type Answer struct {
	Columns []Column `json:"columns,omitempty"`
	// Rows start with their kind.
	Rows  [][]*string `json:"rows,omitempty"`
	Error *Failure    `json:"error,omitempty"`
}

// Failure is an error in the phase "validate" or "run".
type Failure struct {
	Phase     string `json:"phase"`
	Statement int    `json:"statement"`
	Message   string `json:"flink"`
}

// Column is a column as Flink spells it.
type Column struct {
	Name string `json:"name"`
	Type string `json:"type"`
}

// Script joins the statements, and points them at the data folder.
func (c Case) Script() string {
	return strings.ReplaceAll(strings.Join(c.Statements, "\n;\n"), "${data}", filepath.Join(Folder(), "data"))
}

// Runs reports whether Flink's answer comes from running the script, and not from checking it.
func (c Case) Runs() bool {
	return c.Mode != "validate" && (c.Expect.Error == nil || c.Expect.Error.Phase != "validate")
}

// Folder holds the folders "cases" and "data".
func Folder() string {
	return testservice.Path("testdata", "conformance")
}

// All reads every case.
func All(t testing.TB) (cases []Case) {
	t.Helper()
	files, _ := filepath.Glob(filepath.Join(Folder(), "cases", "*.jsonl"))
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
		t.Fatalf("there are no cases in %s", Folder())
	}
	return cases
}
