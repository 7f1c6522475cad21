//go:build services

package service

import (
	"database/sql"
	"strings"
	"testing"

	"github.com/pressly/goose/v3"

	"sluice/test/support/testservice"
)

// newStore gives the setting for an empty store that several servers can share.
func newStore(t *testing.T) string {
	return "store: " + testservice.MySQL(t).NewDatabase(t).StoreURL()
}

func TestStoreOutage(t *testing.T) {
	mysql := testservice.MySQL(t)
	database := mysql.NewDatabase(t)
	s := serve(t, "store: "+database.StoreURL())
	s.execute("CREATE VIEW v AS SELECT 1")
	mysql.Kill()
	refusal := s.expect(503, "POST validate", script("SELECT * FROM v"))
	mysql.Restart(t)
	s.expect(200, "GET /healthz", nil)
	if strings.Contains(refusal.text+s.stop(), database.Password) {
		t.Fatal("the store's password is shown")
	}
}

// emptyStore is newStore with a connection, and the folder of its migrations.
func emptyStore(t *testing.T) (string, *sql.DB, goose.Dialect, string) {
	database := testservice.MySQL(t).NewDatabase(t)
	return "store: " + database.StoreURL(), database.DB, goose.DialectMySQL, "mysql"
}
