package jdbc

import (
	"cmp"
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"net"
	"time"

	"sluice/internal/base/hosts"
	"sluice/internal/connector"
	jdbcspec "sluice/internal/connector/jdbc/spec"
	"sluice/internal/connector/spec"
)

// ConnectTimeout is how long a database has to take a connection, unless its URL says.
const ConnectTimeout = 5 * time.Second

// Database is a pool of sessions where a table's options lead.
type Database struct {
	Server
	pool    *sql.DB
	dialect *Dialect
	address jdbcspec.Address
	access  connector.Access
	use     Use
}

func connect(ctx context.Context, env connector.Env, options spec.Options, use Use) (*Database, error) {
	access, err := env.Access(ctx, options)
	if err != nil {
		return nil, err
	}
	d := &Database{access: access, use: use}
	d.dialect, err = dialectOf(access.Options)
	if err != nil {
		return nil, err
	}
	d.address, err = d.dialect.Spec.ParseAddress(access.Options)
	if err != nil {
		return nil, err
	}
	access.Dial = d.dialWatched
	d.Server, err = d.dialect.NewServer(d.address, access, use)
	if err != nil {
		return nil, access.Hide(err)
	}

	d.pool = sql.OpenDB(d.Server)
	if err := d.pool.PingContext(ctx); err != nil {
		d.close()
		return nil, cmp.Or(context.Cause(ctx), d.explain(err))
	}
	return d, nil
}

func (d *Database) close() { _ = d.pool.Close() } // A session that cannot be closed is gone already.

func (d *Database) judge(err error) Failure {
	failure := d.Judge(err)
	network, onNetwork := errors.AsType[net.Error](err)
	switch {
	case failure.Outage == connector.ReadOnly && d.use == ReadOnly: // It is this session that may not write.
		failure.Outage = ""
	case failure.Message != "", errors.Is(err, hosts.ErrRefused):
	case isMisconfigured(err):
		failure.Outage = ""
	case onNetwork && network.Timeout():
		failure.Outage = connector.TimedOut
	case onNetwork, errors.Is(err, driver.ErrBadConn), errors.Is(err, io.ErrUnexpectedEOF):
		failure.Outage = connector.Refused
	}
	return failure
}

// isMisconfigured knows the errors of the network that no waiting mends: an alert of TLS, and a malformed address.
func isMisconfigured(err error) bool {
	_, malformed := errors.AsType[*net.AddrError](err)
	operation, failed := errors.AsType[*net.OpError](err)
	return malformed || failed && (operation.Op == "remote error" || operation.Op == "local error")
}

// explain words an error of the driver for the user.
func (d *Database) explain(err error) error {
	if err == nil || errors.Is(err, hosts.ErrRefused) {
		return err
	}
	who := d.dialect.Spec.Title + " at " + d.address.Host
	failure := d.judge(err)
	switch {
	case failure.Kind == WrongLogin:
		err = fmt.Errorf("%s refuses the user %q or the password", who, d.address.User)
	case failure.Kind == NoSuchTable:
		err = missingTable{fmt.Errorf("%s: there is no such table: %s", who, failure.Message)}
	case failure.Message != "":
		err = fmt.Errorf("%s: %s", who, failure.Message)
	default:
		err = fmt.Errorf("%s does not answer: %w", who, err)
	}
	err = d.access.Hide(err)
	if failure.Outage != "" {
		return &connector.Outage{System: who, Kind: failure.Outage, Cause: err}
	}
	return err
}

type missingTable struct{ error }

func (missingTable) Is(target error) bool { return target == connector.ErrNotFound }

// dropIdleSessions has the next attempt connect anew, since after a failover the address leads to another server.
func (d *Database) dropIdleSessions() {
	const usualIdle = 2
	d.pool.SetMaxIdleConns(0)
	d.pool.SetMaxIdleConns(usualIdle)
}

// Exec runs a statement.
func (d *Database) Exec(ctx context.Context, statement string) error {
	_, err := d.pool.ExecContext(ctx, statement)
	return d.explain(err)
}

// Row is a row of a small result, by the names of its columns. NULL is absent.
type Row map[string]string

// Rows runs a query whose result is small.
func (d *Database) Rows(ctx context.Context, query string, args ...any) ([]Row, error) {
	rows, err := d.pool.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, d.explain(err)
	}
	defer func() { _ = rows.Close() }()
	names, err := rows.Columns()
	if err != nil {
		return nil, d.explain(err)
	}
	fields := make([]sql.NullString, len(names))
	targets := make([]any, len(names))
	for i := range fields {
		targets[i] = &fields[i]
	}

	var all []Row
	for rows.Next() {
		if err := rows.Scan(targets...); err != nil {
			return nil, err
		}
		row := Row{}
		for i, field := range fields {
			if field.Valid {
				row[names[i]] = field.String
			}
		}
		all = append(all, row)
	}
	return all, d.explain(rows.Err())
}

// ColumnTypes describes the result of a query that gives no rows.
func (d *Database) ColumnTypes(ctx context.Context, query string) ([]*sql.ColumnType, error) {
	rows, err := d.pool.QueryContext(ctx, query)
	if err != nil {
		return nil, d.explain(err)
	}
	defer func() { _ = rows.Close() }()
	columns, err := rows.ColumnTypes()
	return columns, d.explain(cmp.Or(err, rows.Err()))
}
