// Package store keeps everything that outlives a server, in SQLite or MySQL.
//
// A field with JSON names is stored as JSON, so those names are a stored format. The API has types of its own.
package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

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

	renewal    atomic.Pointer[renewal]
	statements atomic.Int64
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

func (s *Store) attach(dialect gorm.Dialector) (err error) {
	// gorm's log would quote statements with their values, passwords among them.
	counter := statementCounter{Interface: logger.Discard, count: &s.statements}
	s.db, err = gorm.Open(dialect, &gorm.Config{Logger: counter, SkipDefaultTransaction: true, TranslateError: true})
	return err
}

// Close disconnects.
func (s *Store) Close() error { return s.pool.Close() }

// transact runs work in a transaction in which each statement sees what others have committed.
func (s *Store) transact(ctx context.Context, work func(tx *gorm.DB) error) error {
	s.statements.Add(2) // Its beginning and its end.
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
