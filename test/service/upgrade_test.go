package service

import (
	"fmt"
	"os"
	"testing"

	"github.com/pressly/goose/v3"
)

// storeAt gives the setting for a store as an earlier release has left it.
func storeAt(t *testing.T, version int64) string {
	setting, db, dialect, folder := emptyStore(t)
	provider := must(goose.NewProvider(dialect, db, os.DirFS("../../migrations/"+folder), goose.WithTableName("schema_versions")))
	must(provider.UpTo(t.Context(), version))
	rows := string(must(os.ReadFile(fmt.Sprintf("../../testdata/stores/%d.sql", version))))
	if dialect == goose.DialectMySQL {
		rows = "SET sql_mode = 'NO_BACKSLASH_ESCAPES';" + rows
	}
	must(db.Exec(rows))
	return setting
}

func TestStoreOfSchema2OpensWhole(t *testing.T) {
	s := serve(t, storeAt(t, 2))
	jobs := s.expect(200, "GET jobs", nil)
	equal(t, jobs.names(), []string{"pending", "running", "finished"})
	for i, want := range []string{`"printed":["+I[43]"]`, `"state":"failed"`, `"printed":["+I[42]"]`} {
		contains(t, s.expect(200, "GET jobs/"+jobs.Items[i].ID+"?wait=1m", nil).text, want)
	}
	first := object{"name": "finished", "parallelism": 1, "sql": "CREATE TABLE p (n INT) WITH ('connector' = 'print'); INSERT INTO p SELECT n FROM answer"}
	equal(t, s.expect(201, "POST jobs", first, "Idempotency-Key", "first").ID, jobs.Items[2].ID)
	equal(t, s.debug(script("SELECT * FROM answer")).rows, []string{"+I 42"})
}
