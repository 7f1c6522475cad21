// Package conformance holds Sluice to the answers recorded from Flink, and to itself.
package conformance

import (
	"cmp"
	"slices"
	"strings"
	"testing"

	"sluice/executor/debug"
	"sluice/executor/local"
	"sluice/internal/sql/diag"
	"sluice/internal/sql/fn"
	"sluice/internal/sql/types"
	"sluice/planner"
	"sluice/test/support/flinkcase"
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
				got := flinkcase.Run(c.Script(), local.Options{BatchSize: size})
				if difference := flinkcase.Difference(c.Mode, got, c.Expect); difference != "" {
					t.Fatalf("at batch size %d %s", size, difference)
				}
			}
		})
	}
}

func checkColumns(t *testing.T, c flinkcase.Case, fields []types.Field) {
	t.Helper()
	got := debug.Columns(fields)
	same := func(a debug.Column, b flinkcase.Column) bool { return flinkcase.Column(a) == b }
	if c.Expect.Columns != nil && !slices.EqualFunc(got, c.Expect.Columns, same) {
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
	before := c
	before.Statements = c.Statements[:c.Expect.Error.Statement]
	through := c
	through.Statements = c.Statements[:c.Expect.Error.Statement+1]
	said := ""
	for _, d := range result.Diagnostics {
		if d.Severity != diag.Error {
			continue
		}
		said += d.Message + " " + d.Hint + "\n"
		if d.Span.Start < len(before.Script()) || d.Span.Start > len(through.Script())+1 {
			t.Errorf("%q lies outside statement %d", d.Message, c.Expect.Error.Statement)
		}
	}
	if !strings.Contains(strings.ToLower(said), strings.ToLower(c.Mentions)) {
		t.Errorf("%q does not name %q", said, c.Mentions)
	}
}

func TestFunctionExamples(t *testing.T) {
	for _, f := range fn.All() {
		for _, example := range f.Examples {
			a := flinkcase.Run("SELECT "+example.SQL, local.Options{})
			if len(a.Rows) != 1 || *cmp.Or(a.Rows[0][1], new("NULL")) != example.Want {
				t.Errorf("%s gives %q, %v; want %s", example.SQL, a.Changes(), a.Error, example.Want)
			}
		}
	}
}
