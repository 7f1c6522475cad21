package store

import (
	"context"
	"database/sql"
	"fmt"
	"path/filepath"

	"sluice/migrations"
)

// The databases' clocks, in milliseconds.
const (
	sqliteNow = "CAST(unixepoch('subsec') * 1000 AS INTEGER)"
	mysqlNow  = "CAST(UNIX_TIMESTAMP(NOW(3)) * 1000 AS SIGNED)"
)

// Place is where a store is: in MySQL at DSN, or without one in SQLite in Dir.
type Place struct{ DSN, Dir string }

// String has no password.
func (p Place) String() string {
	if p.DSN == "" {
		return p.file()
	}
	config, err := parseMySQL(p.DSN, "")
	if err != nil {
		return "MySQL"
	}
	return "MySQL at " + config.Addr + "/" + config.DBName
}

func (p Place) file() string { return filepath.Join(p.Dir, "sluice.db") }

// dialect picks the SQL that fits.
func (p Place) dialect(sqlite, mysql string) string {
	if p.DSN == "" {
		return sqlite
	}
	return mysql
}

// connect gives connections that wait as long as a statement takes.
func (p Place) connect() (*sql.DB, error) {
	if p.DSN == "" {
		db, err := connectSQLite(p.file())
		if err == nil { // One connection queues writers fairly, where SQLite would have them sleep and retry.
			db.SetMaxOpenConns(1)
		}
		return db, err
	}
	config, err := parseMySQL(p.DSN, "")
	if err != nil {
		return nil, err
	}
	config.ReadTimeout, config.WriteTimeout = 0, 0
	return connectMySQL(config)
}

// changeSchema does work while no other process changes the schema.
func (p Place) changeSchema(ctx context.Context, work func(*sql.DB) migrations.Work) error {
	db, err := p.connect()
	if err != nil {
		return err
	}
	defer func() { _ = db.Close() }()
	if p.DSN != "" {
		if err := migrations.MySQL(ctx, db, work(db)); err != nil {
			return fmt.Errorf("%s: %w", p, err)
		}
		return nil
	}
	lock, err := connectSQLite(p.file() + ".lock")
	if err != nil {
		return err
	}
	defer func() { _ = lock.Close() }()
	return migrations.SQLite(ctx, db, lock, work(db))
}

// querier is a pool, a connection or a transaction.
type querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

// tables asks the database itself, so that no table can be forgotten.
func (p Place) tables(ctx context.Context, db querier) (names []string, err error) {
	rows, err := db.QueryContext(ctx, p.dialect(
		"SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%' ORDER BY 1",
		"SELECT table_name FROM information_schema.tables WHERE table_schema = DATABASE() AND table_type = 'BASE TABLE' ORDER BY 1"))
	if err != nil {
		return nil, err
	}
	defer func() { _ = rows.Close() }()
	for rows.Next() {
		var name string
		if err := rows.Scan(&name); err != nil {
			return nil, err
		}
		names = append(names, name)
	}
	return names, rows.Err()
}
