package conformance

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sluice/internal/sql/plan"
	"sluice/planner"
)

// dataflowOf plans a script for a debug run, and jobOf for a run that writes to its sinks.
func dataflowOf(t testing.TB, sql string) *plan.Dataflow {
	t.Helper()
	return firstDataflow(t, planner.Request{SQL: sql, Mode: planner.Debug, Engine: planner.Embedded})
}

func jobOf(t testing.TB, sql string) *plan.Dataflow {
	t.Helper()
	return firstDataflow(t, planner.Request{SQL: sql, Mode: planner.Job, Engine: planner.Embedded})
}

func firstDataflow(t testing.TB, request planner.Request) *plan.Dataflow {
	t.Helper()
	result, err := planner.Plan(request)
	if err != nil {
		t.Fatal(err)
	}
	if !result.Valid() {
		t.Fatalf("%s\nis refused: %+v", request.SQL, result.Diagnostics)
	}
	return result.Dataflows[0]
}

// sortedWords gives the words of all the files that match a pattern.
func sortedWords(t testing.TB, pattern string) (words []string) {
	t.Helper()
	paths, err := filepath.Glob(pattern)
	if err != nil {
		t.Fatal(err)
	}
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		words = append(words, strings.Fields(string(text))...)
	}
	slices.Sort(words)
	return words
}
