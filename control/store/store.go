// Package store keeps everything that outlives a server, in SQLite or MySQL.
//
// A field with JSON names is stored as JSON, so those names are a stored format. The API has types of its own.
package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	sqlitedriver "github.com/glebarez/go-sqlite"
	"github.com/glebarez/sqlite"
	mysqldriver "github.com/go-sql-driver/mysql"
	"gorm.io/driver/mysql"
	"gorm.io/gorm"
	"gorm.io/gorm/clause"
	"gorm.io/gorm/logger"

	"sluice/internal/base/fault"
	"sluice/migrations"
)

// DefaultWorkspace holds whatever is not placed elsewhere.
const DefaultWorkspace = "default"

// Store is an open database.
type Store struct {
	db   *gorm.DB
	pool *sql.DB
	// now is SQL for the database's clock in milliseconds. Leases use it, so
	// that servers need not agree on the time.
	now string
	// ignore makes an INSERT skip a row that is there already.
	ignore string

	// DefaultQuotas hold where a workspace has none of its own.
	DefaultQuotas Quotas

	catalogs sync.Map // Workspace name -> *Catalog, the newest that was read.
	jars     sync.Map // ID -> *jar.File.

}

// Open connects to dsn, or to SQLite in dir if dsn is empty, and brings the schema up to date.
func Open(ctx context.Context, dsn, dir string) (*Store, error) {
	s := &Store{}
	place := Place{DSN: dsn, Dir: dir}
	err := place.changeSchema(ctx, func(*sql.DB) migrations.Work { return migrations.Update })
	if err == nil && dsn == "" {
		err = s.openSQLite(place)
	} else if err == nil {
		err = s.openMySQL(dsn)
	}
	if err == nil {
		err = s.db.WithContext(ctx).Clauses(clause.OnConflict{DoNothing: true}).Create(&workspace{Name: DefaultWorkspace}).Error
	}
	if err != nil {
		if s.pool != nil {
			_ = s.pool.Close()
		}
		return nil, fmt.Errorf("cannot open the store: %w", err)
	}
	return s, nil
}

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
	sqlitedriver.MustRegisterDeterministicScalarFunction("lower", 1, func(_ *sqlitedriver.FunctionContext, args []driver.Value) (driver.Value, error) {
		if text, ok := args[0].(string); ok {
			return strings.ToLower(text), nil
		}
		return args[0], nil
	})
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

func (s *Store) openMySQL(dsn string) error {
	config, err := parseMySQL(dsn, impatience)
	if err != nil {
		return err
	}
	connector, err := mysqldriver.NewConnector(config)
	if err != nil {
		return err
	}
	s.pool = sql.OpenDB(connector)
	s.pool.SetMaxOpenConns(32)
	s.pool.SetMaxIdleConns(8)
	s.pool.SetConnMaxLifetime(5 * time.Minute)
	s.pool.SetConnMaxIdleTime(maxIdle)
	s.now = mysqlNow
	s.ignore = "IGNORE"
	return s.attach(mysql.New(mysql.Config{Conn: s.pool}))
}

// parseMySQL never quotes dsn in an error, since it holds a password. Its parameters override defaults.
func parseMySQL(dsn, defaults string) (*mysqldriver.Config, error) {
	u, err := url.Parse(dsn)
	if err != nil || u.Scheme != "mysql" || u.Host == "" || len(u.Path) < 2 {
		return nil, errors.New("its address must look like mysql://user:password@host:port/database, " +
			"with any of / ? # % in the password percent-encoded")
	}
	config, err := mysqldriver.ParseDSN("/?timeout=5s&time_zone=%27%2B00%3A00%27&" + defaults + u.RawQuery)
	if err != nil {
		return nil, err
	}
	config.Net = "tcp"
	config.Addr = u.Host
	config.DBName = strings.TrimPrefix(u.Path, "/")
	config.User = u.User.Username()
	config.Passwd, _ = u.User.Password()
	config.ClientFoundRows = true // An update counts the rows it matched, as in SQLite.
	config.Logger = &mysqldriver.NopLogger{}
	return config, nil
}

func (s *Store) attach(dialect gorm.Dialector) (err error) {
	// gorm's log would quote statements with their values, passwords among them.
	s.db, err = gorm.Open(dialect, &gorm.Config{Logger: logger.Discard, SkipDefaultTransaction: true, TranslateError: true})
	return err
}

// Close disconnects.
func (s *Store) Close() error { return s.pool.Close() }

// transact runs work in a transaction in which each statement sees what others have committed.
func (s *Store) transact(ctx context.Context, work func(tx *gorm.DB) error) error {
	return s.db.WithContext(ctx).Transaction(work, &sql.TxOptions{Isolation: sql.LevelReadCommitted})
}

// in starts a query on the rows of one workspace.
func (s *Store) in(ctx context.Context, workspace string) *gorm.DB {
	return s.db.WithContext(ctx).Where("workspace = ?", workspace)
}

// one reads the row that query selects, and names it if there is none.
func one[T any](query *gorm.DB, what string, name any) (*T, error) {
	var row T
	err := query.Take(&row).Error
	if errors.Is(err, gorm.ErrRecordNotFound) {
		return nil, fault.NotFound.New("there is no %s %#v", what, name)
	}
	return &row, err
}

// all reads the rows that query selects.
func all[T any](query *gorm.DB) (rows []*T, err error) {
	err = query.Find(&rows).Error
	return rows, err
}

// nameTaken explains the failure of a write under a name that another row has.
func nameTaken(err error, what, name string) error {
	if errors.Is(err, gorm.ErrDuplicatedKey) {
		return fault.Conflict.New("there is a %s %q already", what, name)
	}
	return err
}

var (
	forUpdate = clause.Locking{Strength: clause.LockingStrengthUpdate}
	upsert    = clause.OnConflict{UpdateAll: true}
)
