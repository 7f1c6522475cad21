package testservice

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"os"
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

	dialect string
}

var (
	sharedMySQL = shared("mysql", startMySQL)
	lastName    atomic.Int64
)

// MySQLKind is the server under test: MYSQL_SERVER, which scripts/mysql.sh describes.
func MySQLKind() string { return cmp.Or(os.Getenv("MYSQL_SERVER"), "8.4") }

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
	config.Params = map[string]string{ // A test's own statements mean the same on every server.
		"autocommit":               "1",
		"completion_type":          "0",
		"sql_mode":                 "'STRICT_ALL_TABLES'",
		"sql_safe_updates":         "0",
		"sql_auto_is_null":         "0",
		"sql_select_limit":         "18446744073709551615",
		"character_set_client":     "utf8mb4",
		"character_set_connection": "utf8mb4",
		"character_set_results":    "utf8mb4",
	}
	connector, err := mysql.NewConnector(config)
	if err != nil {
		return nil, err
	}
	return sql.OpenDB(connector), nil
}

// AsRoot runs statements that a test's own user may not.
func (m *MySQLServer) AsRoot(t Owner, statements string) {
	t.Helper()
	if err := m.execAsRoot(context.Background(), statements); err != nil {
		t.Fatal(err)
	}
}

// rights leave out SUPER, whose holders the server spares init_connect and read_only.
const rights = "SELECT, INSERT, UPDATE, DELETE, CREATE, DROP, ALTER, INDEX, REFERENCES, CREATE VIEW, SHOW VIEW, TRIGGER, " +
	"CREATE ROUTINE, EXECUTE, CREATE TEMPORARY TABLES, LOCK TABLES, PROCESS, RELOAD"

// NewDatabase creates a database for one test, with a user who may change any.
func (m *MySQLServer) NewDatabase(t Owner) *Database {
	t.Helper()
	name := fmt.Sprintf("test%d", lastName.Add(1))
	d := &Database{Addr: m.Addr, Name: name, User: name, Password: "planted-" + name + "-password", dialect: "mysql"}
	const create = "CREATE DATABASE %[1]s; CREATE USER %[1]s IDENTIFIED BY '%s'; GRANT %s ON *.* TO %[1]s"
	m.AsRoot(t, fmt.Sprintf(create, name, d.Password, rights))
	d.DB = must(t, func() (*sql.DB, error) { return m.open(d.User, d.Password, name) })
	t.Cleanup(func() { _ = d.Close() })
	return d
}

// URL is the value for a jdbc table's 'url'.
func (d *Database) URL() string { return "jdbc:" + d.dialect + "://" + d.Addr + "/" + d.Name }

// Options lead a jdbc table to the database.
func (d *Database) Options() map[string]string {
	return map[string]string{"url": d.URL(), "username": d.User, "password": d.Password}
}

// StoreURL is the value for the flag --store.
func (d *Database) StoreURL() string {
	return fmt.Sprintf("mysql://%s:%s@%s/%s", d.User, d.Password, d.Addr, d.Name)
}
