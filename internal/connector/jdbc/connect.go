// Package jdbc scans, looks up and writes MySQL tables as Flink's jdbc connector does.
package jdbc

import (
	"cmp"
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"net"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/go-sql-driver/mysql"

	"sluice/internal/base/hosts"
	"sluice/internal/connector"
	"sluice/internal/connector/spec"
	"sluice/internal/sql/plan"
	"sluice/internal/sql/syntax/ast"
)

const connectTimeout = 5 * time.Second

// database is a connection to where a table's options lead.
type database struct {
	*sql.DB
	config *mysql.Config
	access connector.Access
}

func configure(options spec.Options) (*mysql.Config, error) {
	address, query, _ := strings.Cut(strings.TrimPrefix(spec.JDBCURL.Get(options), "jdbc:"), "?")
	u, err := url.Parse(address)
	if err != nil || u.Scheme != "mysql" || u.Hostname() == "" || strings.Contains(u.Host, ",") {
		return nil, errors.New("the 'url' must look like jdbc:mysql://host:3306/database")
	}
	parameters, _ := url.ParseQuery(query) // What it cannot read is none of the few that matter here.
	config := mysql.NewConfig()
	inURL, _ := u.User.Password()
	config.Net = "tcp"
	config.Addr = net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), "3306"))
	config.DBName = strings.TrimPrefix(u.Path, "/")
	config.User = cmp.Or(spec.JDBCUser.Get(options), parameters.Get("user"), u.User.Username())
	config.Passwd = cmp.Or(spec.JDBCPassword.Get(options), parameters.Get("password"), inURL)
	config.Timeout = connectTimeout
	config.InterpolateParams = true
	config.Logger = &mysql.NopLogger{}
	switch mode := strings.ToUpper(parameters.Get("sslMode")); {
	case mode == "DISABLED", mode == "" && parameters.Get("useSSL") == "false":
	case strings.HasPrefix(mode, "VERIFY"), parameters.Get("verifyServerCertificate") == "true":
		config.TLSConfig = "true"
	case mode == "REQUIRED", parameters.Get("requireSSL") == "true":
		config.TLSConfig = "skip-verify"
	default:
		config.TLSConfig = "preferred"
	}
	return config, nil
}

// connect logs in. With readOnly, the server itself refuses any change.
func connect(ctx context.Context, env connector.Env, options spec.Options, readOnly bool) (*database, error) {
	access, err := env.Access(ctx, options)
	if err != nil {
		return nil, err
	}
	config, err := configure(access.Options)
	if err != nil {
		return nil, err
	}
	config.DialFunc = access.Dial
	// The server would otherwise drop a scan that back-pressure holds up for a minute.
	config.Params = map[string]string{"net_write_timeout": "86400"}
	if readOnly {
		config.Params["transaction_read_only"] = "1"
	}
	connector, err := mysql.NewConnector(config)
	if err != nil {
		return nil, err
	}
	d := &database{sql.OpenDB(connector), config, access}
	bounded, cancel := context.WithTimeout(ctx, 2*connectTimeout)
	defer cancel()
	if err := d.PingContext(bounded); err != nil {
		_ = d.Close()
		return nil, cmp.Or(context.Cause(ctx), d.explain(err))
	}
	return d, nil
}

// ErrNoTable is the cause of a failure to find a table.
var ErrNoTable = errors.New("there is no such table")

// MySQL's numbers for its errors.
const (
	tooManyConnections = 1040
	wrongPassword      = 1045
	shuttingDown       = 1053
	noSuchTable        = 1146
	lockTimeout        = 1205
	deadlock           = 1213
)

func (d *database) explain(err error) error {
	refusal, refused := errors.AsType[*mysql.MySQLError](err)
	switch {
	case err == nil:
		return nil
	case errors.Is(err, hosts.ErrRefused):
		return err
	case !refused:
		return fmt.Errorf("MySQL at %s does not answer: %w", d.config.Addr, err)
	case refusal.Number == wrongPassword:
		return fmt.Errorf("MySQL at %s refuses the user %q or the password", d.config.Addr, d.config.User)
	case refusal.Number == noSuchTable:
		return fmt.Errorf("MySQL at %s: %w: %s", d.config.Addr, ErrNoTable, refusal.Message)
	}
	return d.access.Hide(fmt.Errorf("MySQL at %s: %s", d.config.Addr, refusal.Message))
}

// retry repeats work that has failed in a way that may pass, waiting a second longer each time, as Flink does.
func (d *database) retry(ctx context.Context, retries int64, work func() error) error {
	for attempt := int64(0); ; attempt++ {
		err := work()
		refusal, refused := errors.AsType[*mysql.MySQLError](err)
		_, network := errors.AsType[net.Error](err)
		passing := network || errors.Is(err, driver.ErrBadConn) || errors.Is(err, mysql.ErrInvalidConn)
		if !passing && !refused {
			return err
		}
		if attempt >= retries || refused && !slices.Contains([]uint16{deadlock, lockTimeout, shuttingDown, tooManyConnections}, refusal.Number) {
			return d.explain(err)
		}
		select {
		case <-time.After(time.Duration(attempt) * time.Second):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// rows gives each field as its bytes, or nil.
func (d *database) rows(ctx context.Context, query string, args ...any) (all [][][]byte, err error) {
	rows, err := d.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, d.explain(err)
	}
	defer func() { _ = rows.Close() }()
	names, err := rows.Columns()
	for err == nil && rows.Next() {
		fields := make([][]byte, len(names))
		targets := make([]any, len(names))
		for i := range targets {
			targets[i] = &fields[i]
		}
		err = rows.Scan(targets...)
		all = append(all, fields)
	}
	return all, d.explain(cmp.Or(err, rows.Err()))
}

func tableOf(t *plan.Table) string { return ast.Backtick(spec.JDBCTable.Get(t.Options)) }

// open connects, and makes sure that the table and these of its columns are there.
func open(ctx context.Context, env connector.Env, t *plan.Table, columns []int, readOnly bool) (*database, error) {
	d, err := connect(ctx, env, t.Options, readOnly)
	if err != nil {
		return nil, err
	}
	if _, err := d.ExecContext(ctx, selection(t, columns)+" LIMIT 0"); err != nil {
		_ = d.Close()
		return nil, fmt.Errorf("table %s: %w", tableOf(t), d.explain(err))
	}
	return d, nil
}

// Check says why a table cannot be reached, if it cannot.
func Check(ctx context.Context, t *plan.Table, env connector.Env) error {
	d, err := open(ctx, env, t, plan.Range(0, len(t.Columns)), true)
	if err != nil {
		return err
	}
	return d.Close()
}
