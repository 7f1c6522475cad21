package store

import (
	"database/sql"
	"database/sql/driver"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	sqlitedriver "github.com/glebarez/go-sqlite"
	"github.com/glebarez/sqlite"
)

func (s *Store) openSQLite(place Place) (err error) {
	s.pool, err = place.connect()
	if err != nil {
		return err
	}
	s.now = sqliteNow
	s.ignore = "OR IGNORE"
	return s.attach(&sqlite.Dialector{Conn: s.pool})
}

// SQLite's own LOWER knows only ASCII, where MySQL's knows every alphabet.
func init() {
	lower := func(_ *sqlitedriver.FunctionContext, args []driver.Value) (driver.Value, error) {
		if text, ok := args[0].(string); ok {
			return strings.ToLower(text), nil
		}
		return args[0], nil
	}
	sqlitedriver.MustRegisterDeterministicScalarFunction("lower", 1, lower)
}

func connectSQLite(path string) (*sql.DB, error) {
	// The file holds passwords, so it is made private before SQLite makes it. An
	// existing file is not opened: closing it would drop this process's locks on it.
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return nil, err
	}
	if file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o600); err == nil {
		_ = file.Close()
	}
	escaped := (&url.URL{Path: filepath.ToSlash(path)}).EscapedPath()
	return sql.Open(sqlite.DriverName, "file:"+escaped+"?_txlock=immediate&_pragma=busy_timeout(60000)")
}
