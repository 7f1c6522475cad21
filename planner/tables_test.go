package planner_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"sluice/catalog"
	"sluice/planner"
)

func TestAGivenTableIsStoredAsItsDDLWouldBe(t *testing.T) {
	const ddl = `CREATE TABLE u (
		id INT COMMENT 'key', ts TIMESTAMP(3) METADATA FROM 'timestamp' VIRTUAL, twice AS id * 2,
		WATERMARK FOR ts AS ts, PRIMARY KEY (id) NOT ENFORCED
	) COMMENT 'costs $${price}' DISTRIBUTED INTO 2 BUCKETS PARTITIONED BY (id) WITH ('password' = 'abc')`
	want := plan(t, planner.Request{SQL: ddl, Mode: planner.Execute}).Changes[0].New
	want.Role = "source"

	got := plan(t, planner.Request{Tables: []*catalog.Object{want}, Mode: planner.Execute})
	if diff := cmp.Diff([]catalog.Change{{ID: want.ID, New: want}}, got.Changes); diff != "" {
		t.Error(diff, got.Diagnostics)
	}
	if diff := cmp.Diff([]string{"abc"}, got.Secrets); diff != "" {
		t.Error(diff)
	}
}

func TestAWrongGivenTableChangesNothing(t *testing.T) {
	table := func(name string, columns ...catalog.Column) *catalog.Object {
		id := catalog.TableID(catalog.DefaultCatalog, catalog.DefaultDatabase, name)
		return &catalog.Object{ID: id, Table: &catalog.Table{Columns: columns}}
	}
	n := catalog.Column{Name: "n", Type: "INT"}
	leaking := table("u", n)
	leaking.Options = map[string]string{"topic": "${secret:db}"}

	for code, wrong := range map[string]*catalog.Object{
		"already_exists":     table("good", n),
		"invalid_definition": table("u"),
		"invalid_name":       table(" ", n),
		"misplaced_secret":   leaking,
		"repeated_column":    table("u", n, n),
		"syntax_error":       table("u", catalog.Column{Name: "n", Type: "INT, m INT"}),
		"unknown_column":     table("u", n, catalog.Column{Name: "m", Expr: "absent"}),
		"unknown_type":       table("u", catalog.Column{Name: "n", Type: "INTT"}),
	} {
		result := plan(t, planner.Request{Tables: []*catalog.Object{table("good", n), wrong}, Mode: planner.Execute})
		if result.Valid() || result.Changes != nil {
			t.Errorf("%s is accepted", code)
			continue
		}
		if d := result.Diagnostics[0]; string(d.Code) != code || !strings.HasPrefix(d.Message, `table "`+wrong.ID.Name) {
			t.Errorf("got %+v, want %s", d, code)
		}
	}
}
