package jdbc

import (
	"context"
	"errors"
	"net"
	"syscall"
	"time"
)

// quietLimit is how long a read or a write may be blocked before the database is asked for a sign of life.
const quietLimit = 10 * time.Second

// watchedConn is closed when its database has frozen. A statement may rightly take hours, so no plain deadline would do.
type watchedConn struct {
	net.Conn
	database *Database
}

// probing marks the context of a connection that only looks for a sign of life, and has a deadline of its own.
type probing struct{}

func (d *Database) dialWatched(ctx context.Context, network, address string) (net.Conn, error) {
	conn, err := d.access.Dial(ctx, network, address)
	if err != nil || ctx.Value(probing{}) != nil {
		return conn, err
	}
	return &watchedConn{Conn: conn, database: d}, nil
}

// answers reports whether the database says anything to a new connection, be it a refusal.
func (d *Database) answers(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(context.WithValue(ctx, probing{}, true), quietLimit)
	defer cancel()
	session, err := d.Connect(ctx)
	if err == nil {
		_ = session.Close() // It has served its purpose.
		return true
	}
	return d.judge(err).Message != ""
}

func (c *watchedConn) Read(p []byte) (int, error)  { return c.watch(c.Conn.Read, p) }
func (c *watchedConn) Write(p []byte) (int, error) { return c.watch(c.Conn.Write, p) }

func (c *watchedConn) watch(transfer func([]byte) (int, error), p []byte) (int, error) {
	blocked, unblock := context.WithCancel(context.Background())
	defer unblock()
	defer time.AfterFunc(quietLimit, func() { c.closeIfFrozen(blocked) }).Stop()
	return transfer(p)
}

func (c *watchedConn) closeIfFrozen(blocked context.Context) {
	for c.database.answers(blocked) {
		select {
		case <-time.After(quietLimit):
		case <-blocked.Done():
			return
		}
	}
	if blocked.Err() == nil {
		_ = c.Close() // The blocked call reports it.
	}
}

// SyscallConn lets a driver see that an idle connection has been closed.
func (c *watchedConn) SyscallConn() (syscall.RawConn, error) {
	if raw, ok := c.Conn.(syscall.Conn); ok {
		return raw.SyscallConn()
	}
	return nil, errors.ErrUnsupported
}
