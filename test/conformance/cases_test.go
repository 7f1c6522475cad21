// Package conformance holds Sluice to the answers recorded from Flink, and to itself.
package conformance

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"sluice/executor/local"
	"sluice/internal/debug"
	"sluice/internal/diag"
	"sluice/internal/flinkcase"
	"sluice/internal/fn"
	"sluice/internal/types"
	"sluice/planner"
)

func TestRecordedAnswers(t *testing.T) {
	for _, c := range flinkcase.All(t) {
		t.Run(c.Name, func(t *testing.T) {
			t.Parallel()
			if !c.Runs() {
				checkVerdict(t, c)
				return
			}
			for _, size := range []int{1, 3, local.DefaultBatchSize} {
				checkRows(t, c, size)
			}
		})
	}
}

func checkColumns(t *testing.T, c flinkcase.Case, fields []types.Field) {
	t.Helper()
	got := debug.Columns(fields)
	if c.Expect.Columns != nil && !slices.EqualFunc(got, c.Expect.Columns, func(a debug.Column, b flinkcase.Column) bool { return flinkcase.Column(a) == b }) {
		t.Errorf("columns %v, want %v", got, c.Expect.Columns)
	}
}

func checkVerdict(t *testing.T, c flinkcase.Case) {
	result, err := planner.Plan(planner.Request{SQL: c.Script()})
	if err != nil || result.Valid() != (c.Expect.Error == nil) {
		t.Fatalf("%s\nvalid is %v: %v %+v", c.Statements[len(c.Statements)-1], result.Valid(), err, result.Diagnostics)
	}
	if result.Valid() {
		if slices.ContainsFunc(result.Diagnostics, func(d diag.Diagnostic) bool { return d.Code == diag.Unverified }) {
			t.Errorf("left unverified: %+v", result.Diagnostics)
		}
		checkColumns(t, c, result.Statements[len(result.Statements)-1].Columns)
		return
	}
	before, through := c, c
	before.Statements, through.Statements = c.Statements[:c.Expect.Error.Statement], c.Statements[:c.Expect.Error.Statement+1]
	said := ""
	for _, d := range result.Diagnostics {
		if d.Severity != diag.Error {
			continue
		}
		if said += d.Message + " " + d.Hint + "\n"; d.Span.Start < len(before.Script()) || d.Span.Start > len(through.Script())+1 {
			t.Errorf("%q lies outside statement %d", d.Message, c.Expect.Error.Statement)
		}
	}
	if !strings.Contains(strings.ToLower(said), strings.ToLower(c.Mentions)) {
		t.Errorf("%q does not name %q", said, c.Mentions)
	}
}

func checkRows(t *testing.T, c flinkcase.Case, batchSize int) {
	result := plan(t, c.Script())
	got, err := changes(result, local.Options{BatchSize: batchSize})
	if (err != nil) != (c.Expect.Error != nil) {
		t.Fatalf("at batch size %d the run's error is %v, and Flink's %v", batchSize, err, c.Expect.Error)
	}
	if err != nil {
		return
	}
	checkColumns(t, c, result.Outputs[len(result.Outputs)-1].Columns)
	var want [][]string
	for _, row := range c.Expect.Rows {
		want = append(want, texts(row))
	}
	if c.Mode == "table" {
		got, want = table(t, got), table(t, want)
	}
	if !slices.EqualFunc(got, want, func(a, b []string) bool { return sameRow(a, b, c.Expect.Columns) }) {
		t.Fatalf("at batch size %d got\n%swant\n%s", batchSize, quoted(got), quoted(want))
	}
}

// sameRow lets a DOUBLE differ in its last digits, where Go's and Java's mathematics do.
func sameRow(got, want []string, columns []flinkcase.Column) bool {
	for i, c := range columns {
		a, _ := strconv.ParseFloat(got[i+1], 64)
		b, _ := strconv.ParseFloat(want[i+1], 64)
		near := strings.HasPrefix(c.Type, "DOUBLE") && a != b && math.Abs(a-b) <= 1e-12*math.Abs(b)
		if got[i+1] != want[i+1] && !near {
			return false
		}
	}
	return got[0] == want[0]
}

func TestFunctionExamples(t *testing.T) {
	for _, f := range fn.All() {
		for _, example := range f.Examples {
			rows, err := changes(plan(t, "SELECT "+example.SQL), local.Options{})
			if err != nil || len(rows) != 1 || strings.Replace(rows[0][1], null, "NULL", 1) != example.Want {
				t.Errorf("%s gives %q, %v; want %s", example.SQL, rows, err, example.Want)
			}
		}
	}
}
