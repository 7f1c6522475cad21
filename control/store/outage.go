package store

import (
	"context"
	"database/sql/driver"
	"errors"
	"net"
	"slices"
	"syscall"
	"time"

	sqlitedriver "github.com/glebarez/go-sqlite"
	mysqldriver "github.com/go-sql-driver/mysql"
)

const (
	// impatience is for a network that drops packets and says nothing. Sluice gives up on a statement, and
	// MySQL on a connection, which frees the locks of a transaction that was cut short.
	impatience = "readTimeout=10s&writeTimeout=10s&wait_timeout=30&"
	// maxIdle closes a connection before MySQL's wait_timeout does.
	maxIdle = 20 * time.Second
	// probeTimeout bounds the questions of health checks and scrapes.
	probeTimeout = 3 * time.Second
)

// outageCodes are MySQL's errors for too many connections, a shutdown, a lock that is not given up, a
// server that a failover has left read-only, and a connection that it has killed or found idle.
var outageCodes = []uint16{1040, 1053, 1205, 1290, 1317, 1836, 4031}

// IsOutage reports whether an error of this package means that the database is away.
func IsOutage(err error) bool {
	if refusal, ok := errors.AsType[*mysqldriver.MySQLError](err); ok {
		return slices.Contains(outageCodes, refusal.Number)
	}
	_, network := errors.AsType[*net.OpError](err)
	return network || errors.Is(err, driver.ErrBadConn) || errors.Is(err, mysqldriver.ErrInvalidConn)
}

// fullCodes are MySQL's errors for a disk, and for a table, that is full.
var fullCodes = []uint16{1021, 1114}

// sqliteFull is SQLite's.
const sqliteFull = 13

// IsFull reports whether an error of the database, or of a file, means that a disk has no room left.
func IsFull(err error) bool {
	if refusal, ok := errors.AsType[*mysqldriver.MySQLError](err); ok {
		return slices.Contains(fullCodes, refusal.Number)
	}
	if refusal, ok := errors.AsType[*sqlitedriver.Error](err); ok {
		return refusal.Code() == sqliteFull
	}
	return errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT)
}

// Ping checks that the database answers.
func (s *Store) Ping(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	return s.pool.PingContext(ctx)
}
