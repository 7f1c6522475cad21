// Package postgres is the jdbc dialect of PostgreSQL.
package postgres

import (
	"cmp"
	"context"
	"crypto/tls"
	"database/sql/driver"
	"errors"
	"net"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"

	"sluice/internal/connector"
	"sluice/internal/connector/jdbc"
	postgresspec "sluice/internal/connector/jdbc/postgres/spec"
	jdbcspec "sluice/internal/connector/jdbc/spec"
	"sluice/internal/connector/spec"
)

// Dialect is the registration.
var Dialect = &jdbc.Dialect{Spec: postgresspec.Dialect, NewServer: newServer, Pairs: pairs}

type server struct {
	driver.Connector
	copying bool
}

// noEnvironment names every setting that pgx would otherwise take from this machine's variables and files.
const noEnvironment = "host=none port=1 user=none password=none dbname=none sslmode=disable passfile='' " +
	"sslcert='' sslkey='' sslrootcert='' sslnegotiation=postgres target_session_attrs=any"

func newServer(address jdbcspec.Address, access connector.Access, use jdbc.Use) (jdbc.Server, error) {
	config, err := pgx.ParseConfig(noEnvironment)
	if err != nil {
		return nil, err
	}
	host, digits, _ := net.SplitHostPort(address.Host)
	port, err := strconv.ParseUint(digits, 10, 16)
	if err != nil {
		return nil, errors.New("the port in the 'url' must be at most 65535")
	}

	config.Host = host
	config.Port = uint16(port)
	config.Database = cmp.Or(address.Database, address.User)
	config.User = address.User
	config.Password = address.Password
	config.ConnectTimeout = cmp.Or(time.Duration(postgresspec.ConnectTimeout.Get(address.Parameters))*time.Second, 2*jdbc.ConnectTimeout)
	config.DialFunc = access.Dial
	config.LookupFunc = func(_ context.Context, host string) ([]string, error) { return []string{host}, nil } // Dial judges the name.
	config.DefaultQueryExecMode = pgx.QueryExecModeSimpleProtocol
	config.RuntimeParams = map[string]string{"application_name": postgresspec.ApplicationName.Get(address.Parameters)}
	secure(config, address.Parameters)

	setUp := func(ctx context.Context, conn *pgx.Conn) error {
		return conn.PgConn().Exec(ctx, settings(address.Parameters, use)).Close()
	}
	sessions := stdlib.GetConnector(*config, stdlib.OptionAfterConnect(setUp))
	return &server{Connector: sessions, copying: use == jdbc.Copying}, nil
}

// settings override the defaults of the server, the database and the user. A pooler would refuse them as start-up parameters.
func settings(parameters spec.Options, use jdbc.Use) string {
	statements := `SET client_encoding = 'UTF8'; SET standard_conforming_strings = on; SET datestyle = ISO;
		SET intervalstyle = postgres; SET extra_float_digits = 3; SET bytea_output = hex; SET array_nulls = on;`
	if path := postgresspec.CurrentSchema.Get(parameters); path != "" {
		statements += "SELECT set_config('search_path', " + string(appendString(nil, []byte(path))) + ", false);"
	}
	if use == jdbc.ReadOnly {
		statements += "SET default_transaction_read_only = on;"
	}
	return statements
}

// secure follows the Java driver, which by default takes TLS if it is offered, and checks no certificate.
func secure(config *pgx.ConnConfig, parameters spec.Options) {
	mode := postgresspec.SSLMode.Get(parameters)
	if mode == "" && postgresspec.SSL.Get(parameters) != "false" {
		mode = "verify-full"
	}
	unverified := &tls.Config{ServerName: config.Host, InsecureSkipVerify: true} //nolint:gosec // These modes ask for no more.
	switch mode {
	case "disable":
	case "require":
		config.TLSConfig = unverified
	case "verify-ca", "verify-full":
		config.TLSConfig = &tls.Config{ServerName: config.Host}
	default:
		config.TLSConfig = unverified
		config.Fallbacks = []*pgconn.FallbackConfig{{Host: config.Host, Port: config.Port}}
	}
}

// The server's codes for its errors, and their classes.
const (
	notNullViolation = "23502"
	uniqueViolation  = "23505"
	undefinedTable   = "42P01"
	// repeatedKey refuses a statement that would update one row twice, which its halves do not.
	repeatedKey      = "21000"
	raisedException  = "P0001"
	badAuthorization = "28"
	dataException    = "22"
	badConstraints   = "23"
	lostConnection   = "08"
)

var outages = map[connector.OutageKind][]string{
	connector.Busy: {
		"40001", "40P01", // A serialisation failure, or a deadlock.
		"53300", "55P03", // Too many connections, or a lock timeout.
	},
	connector.Refused:  {"57P01", "57P02", "57P03", "57P05"}, // The server shuts down or starts up, or has ended an idle session.
	connector.ReadOnly: {"25006"},                            // As it is during a failover.
	connector.DiskFull: {"53100"},
}

func (*server) Judge(err error) jdbc.Failure {
	refusal, refused := errors.AsType[*pgconn.PgError](err)
	if !refused {
		if pgconn.SafeToRetry(err) || errors.Is(err, pgconn.ErrConnClosed) {
			return jdbc.Failure{Outage: connector.Refused}
		}
		return jdbc.Failure{}
	}

	failure := jdbc.Failure{Message: refusal.Message, Outage: jdbc.OutageOf(outages, refusal.Code)}
	switch code, class := refusal.Code, refusal.Code[:min(2, len(refusal.Code))]; {
	case class == badAuthorization && refusal.Routine == "auth_failed":
		failure.Kind = jdbc.WrongLogin
	case code == undefinedTable:
		failure.Kind = jdbc.NoSuchTable
	case class == lostConnection:
		failure.Outage = connector.Refused
	case code == notNullViolation:
		failure.Dirt = connector.NullDirt
	case code == uniqueViolation:
		failure.Dirt = connector.DuplicateDirt
	case class == dataException:
		failure.Dirt = connector.ConversionDirt
	case class == badConstraints, code == repeatedKey, code == raisedException:
		failure.Dirt = connector.OtherDirt
	}
	return failure
}
