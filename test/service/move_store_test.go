//go:build services

package service

import (
	"database/sql"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pressly/goose/v3"

	"sluice/test/support/testservice"
)

func TestMoveFromSQLiteToMySQL(t *testing.T) {
	dir := t.TempDir()
	file := filepath.Join(t.TempDir(), "backup.gz")
	versions := fixtures()
	sluice(t, 0, "", storeFlags(storeAt(t, versions[len(versions)-1]), "backup", file)...)
	sluice(t, 0, "", "restore", file, "--data", dir) // From MySQL to SQLite.
	s := serve(t, "data: "+dir, quickLease)
	s.fillAwkwardly()
	target := testservice.MySQL(t).NewDatabase(t)
	contains(t, sluice(t, 1, "", "move-store", target.StoreURL(), "--data", dir), "a server is using")
	s.stop()

	sluice(t, 0, "", "move-store", target.StoreURL(), "--data", dir)
	source := must(sql.Open("sqlite", filepath.Join(dir, "sluice.db")))
	defer func() { _ = source.Close() }()
	equal(t, contents(target.DB, goose.DialectMySQL), contents(source, goose.DialectSQLite3))
	refusal := sluice(t, 1, "", "move-store", target.StoreURL(), "--data", dir)
	contains(t, refusal, "has tables already")
	if strings.Contains(refusal, target.Password) {
		t.Fatal("the store's password is shown")
	}
	serve(t, "store: "+target.StoreURL(), quickLease).holdsFixture()
}
