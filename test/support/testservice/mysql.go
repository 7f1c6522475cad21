package testservice

import (
	"context"
	"database/sql"
	"fmt"
	"sync/atomic"

	"github.com/go-sql-driver/mysql"
)

// MySQLServer is a running MySQL server.
type MySQLServer struct {
	*Process
	// Addr is its host and port.
	Addr string
}

// Database is an empty database with a user of its own.
type Database struct {
	// DB is closed when the test ends.
	*sql.DB
	Addr, Name, User, Password string
}

var (
	sharedMySQL = shared("mysql", startMySQL)
	lastName    atomic.Int64
)

// MySQL returns the package's shared server.
func MySQL(t Owner) *MySQLServer {
	t.Helper()
	return must(t, sharedMySQL)
}

func startMySQL(s *site) (*MySQLServer, error) {
	ports, err := FreePorts(1)
	if err != nil {
		return nil, err
	}
	m := &MySQLServer{Addr: "127.0.0.1:" + ports[0]}
	ready := func(ctx context.Context) error { return m.execAsRoot(ctx, "DO 1") }
	m.Process = s.add("mysql", ready, "mysql.sh", s.dir, ports[0])
	return m, start(m.Process)
}

func (m *MySQLServer) execAsRoot(ctx context.Context, statements string) error {
	db, err := m.open("root", "", "")
	if err != nil {
		return err
	}
	defer func() { _ = db.Close() }()
	_, err = db.ExecContext(ctx, statements)
	return err
}

func (m *MySQLServer) open(user, password, name string) (*sql.DB, error) {
	config := mysql.NewConfig()
	config.Net = "tcp"
	config.Addr = m.Addr
	config.DBName = name
	config.User, config.Passwd = user, password
	config.MultiStatements = true
	connector, err := mysql.NewConnector(config)
	if err != nil {
		return nil, err
	}
	return sql.OpenDB(connector), nil
}

// NewDatabase creates a database for one test. Its user may do anything.
func (m *MySQLServer) NewDatabase(t Owner) *Database {
	t.Helper()
	name := fmt.Sprintf("test%d", lastName.Add(1))
	d := &Database{Addr: m.Addr, Name: name, User: name, Password: "planted-" + name + "-password"}
	create := fmt.Sprintf("CREATE DATABASE %[1]s; CREATE USER %[1]s IDENTIFIED BY '%s'; GRANT ALL ON *.* TO %[1]s", name, d.Password)
	if err := m.execAsRoot(t.Context(), create); err != nil {
		t.Fatal(err)
	}
	d.DB = must(t, func() (*sql.DB, error) { return m.open(d.User, d.Password, name) })
	t.Cleanup(func() { _ = d.Close() })
	return d
}

// StoreURL is the value for the flag --store.
func (d *Database) StoreURL() string {
	return fmt.Sprintf("mysql://%s:%s@%s/%s", d.User, d.Password, d.Addr, d.Name)
}
