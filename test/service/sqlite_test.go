//go:build !services

package service

import (
	"database/sql"
	"path/filepath"
	"testing"

	"github.com/pressly/goose/v3"
)

// newStore gives the setting for an empty store that several servers can share.
func newStore(t *testing.T) string { return "data: " + t.TempDir() }

// emptyStore is newStore with a connection, and the folder of its migrations.
func emptyStore(t *testing.T) (string, *sql.DB, goose.Dialect, string) {
	dir := t.TempDir()
	db := must(sql.Open("sqlite", filepath.Join(dir, "sluice.db")))
	t.Cleanup(func() { _ = db.Close() })
	return "data: " + dir, db, goose.DialectSQLite3, "sqlite"
}
