package testservice

import (
	"context"
	"database/sql"
	"fmt"

	_ "github.com/jackc/pgx/v5/stdlib" // It registers the driver.
)

// PostgreSQLServer is a running PostgreSQL server.
type PostgreSQLServer struct {
	*Process
	// Addr is its host and port.
	Addr string
}

var sharedPostgreSQL = shared("postgres", startPostgreSQL)

// PostgreSQL returns the package's shared server.
func PostgreSQL(t Owner) *PostgreSQLServer {
	t.Helper()
	return must(t, sharedPostgreSQL)
}

func startPostgreSQL(s *site) (*PostgreSQLServer, error) {
	ports, err := FreePorts(1)
	if err != nil {
		return nil, err
	}
	p := &PostgreSQLServer{Addr: "127.0.0.1:" + ports[0]}
	ready := func(ctx context.Context) error { return p.execAsAdmin(ctx, "SELECT 1") }
	p.Process = s.add("postgres", ready, "postgres.sh", s.dir, ports[0])
	return p, start(p.Process)
}

func (p *PostgreSQLServer) open(login, name string) (*sql.DB, error) {
	// A test's own statements do not depend on the server's unusual defaults.
	const session = "sslmode=disable&default_query_exec_mode=simple_protocol&standard_conforming_strings=on&" +
		"datestyle=ISO&timezone=UTC&extra_float_digits=3&bytea_output=hex"
	return sql.Open("pgx", "postgresql://"+login+"@"+p.Addr+"/"+name+"?"+session)
}

func (p *PostgreSQLServer) execAsAdmin(ctx context.Context, statements ...string) error {
	db, err := p.open("postgres", "postgres")
	if err != nil {
		return err
	}
	defer func() { _ = db.Close() }()
	for _, statement := range statements {
		if _, err := db.ExecContext(ctx, statement); err != nil {
			return err
		}
	}
	return nil
}

// NewDatabase creates a database for one test, with a user who owns it.
func (p *PostgreSQLServer) NewDatabase(t Owner) *Database {
	t.Helper()
	name := fmt.Sprintf("test%d", lastName.Add(1))
	d := &Database{Addr: p.Addr, Name: name, User: name, Password: "planted-" + name + "-password", dialect: "postgresql"}
	err := p.execAsAdmin(t.Context(), "CREATE USER "+name+" PASSWORD '"+d.Password+"'", "CREATE DATABASE "+name+" OWNER "+name)
	if err != nil {
		t.Fatal(err)
	}
	d.DB = must(t, func() (*sql.DB, error) { return p.open(d.User+":"+d.Password, name) })
	t.Cleanup(func() { _ = d.Close() })
	return d
}
