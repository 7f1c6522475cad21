package flinksql_test

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"sluice/catalog"
	"sluice/planner"
)

var update = flag.Bool("update", false, "rewrite testdata/scripts.golden")

func read(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func storedCatalog(t *testing.T) catalog.Snapshot {
	t.Helper()
	result, err := planner.Plan(planner.Request{SQL: read(t, "catalog.sql"), Mode: planner.Execute})
	if err != nil || !result.Valid() {
		t.Fatal(err, result.Diagnostics)
	}
	stored := catalog.Snapshot{}
	for _, change := range result.Changes {
		stored[change.ID] = change.New
	}
	return stored
}

// describe lists all that Flink gets for a request, with the places that each statement leads back to.
func describe(t *testing.T, request planner.Request) string {
	t.Helper()
	result, err := planner.Plan(request)
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	for _, st := range result.Script.Statements {
		fmt.Fprintf(&out, "-- %v, step %d, in %s.%s, output %q, from %v", st.Kind, st.Step, st.Catalog, st.Database, st.Output, st.Origins)
		fmt.Fprintf(&out, ", slots %v\n%s\n", st.Slots, strings.TrimSuffix(st.Text, "\n"))
	}
	fmt.Fprintf(&out, "-- valid %v, steps %d, needs %v", result.Valid(), len(result.Script.Steps), result.Script.Needs)
	fmt.Fprintf(&out, ", doubt %v\n", result.Script.Doubt)
	for _, reach := range result.Script.Reaches {
		fmt.Fprintf(&out, "-- reaches %v with %v\n", reach.Hosts, reach.Secrets)
	}
	return out.String()
}

// Each paragraph of scripts.sql is a script, and is written out as a job and as a debug run.
func TestTextForFlink(t *testing.T) {
	request := planner.Request{
		Engine:    planner.Flink,
		Catalog:   storedCatalog(t),
		Variables: map[string]string{"target": "INTO sink", "query": "AS SELECT id FROM source", "n": "10"},
	}
	var got strings.Builder
	for script := range strings.SplitSeq(strings.TrimSpace(read(t, "scripts.sql")), "\n\n") {
		request.SQL = script
		request.Mode = planner.Job
		fmt.Fprintf(&got, "==== script\n%s\n==== job\n%s", script, describe(t, request))
		request.Mode = planner.Debug
		fmt.Fprintf(&got, "==== debug\n%s\n", describe(t, request))
	}
	if *update {
		if err := os.WriteFile("testdata/scripts.golden", []byte(got.String()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if diff := cmp.Diff(read(t, "scripts.golden"), got.String()); diff != "" {
		t.Error(diff)
	}
}
