package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"net/url"
	"strings"
	"time"

	mysqldriver "github.com/go-sql-driver/mysql"
	"gorm.io/driver/mysql"
)

func (s *Store) openMySQL(dsn string) error {
	config, err := parseMySQL(dsn, impatience)
	if err != nil {
		return err
	}
	s.pool, err = connectMySQL(config)
	if err != nil {
		return err
	}
	s.pool.SetMaxOpenConns(32)
	s.pool.SetMaxIdleConns(8)
	s.pool.SetConnMaxLifetime(5 * time.Minute)
	s.pool.SetConnMaxIdleTime(maxIdle)
	s.now = mysqlNow
	s.ignore = "IGNORE"
	return s.attach(mysql.New(mysql.Config{Conn: s.pool}))
}

// mysqlSession sets what the store relies on, whatever the server's defaults and its init_connect say.
var mysqlSession = url.Values{
	"timeout":          {"5s"},
	"maxAllowedPacket": {"0"}, // The driver asks the server.
	"charset":          {"utf8mb4"},
	"time_zone":        {"'+00:00'"},
	"autocommit":       {"1"},
	"completion_type":  {"0"},
	"sql_mode":         {"'STRICT_ALL_TABLES,NO_ENGINE_SUBSTITUTION'"},
	"sql_auto_is_null": {"0"},
	"sql_safe_updates": {"0"},
	"sql_select_limit": {"18446744073709551615"},
}

// parseMySQL never quotes dsn in an error, since it holds a password. Its parameters override defaults.
func parseMySQL(dsn, defaults string) (*mysqldriver.Config, error) {
	u, err := url.Parse(dsn)
	if err != nil || u.Scheme != "mysql" || u.Host == "" || len(u.Path) < 2 {
		return nil, errors.New("its address must look like mysql://user:password@host:port/database, " +
			"with any of / ? # % in the password percent-encoded")
	}
	config, err := mysqldriver.ParseDSN("/?" + mysqlSession.Encode() + "&" + defaults + u.RawQuery)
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

func connectMySQL(config *mysqldriver.Config) (*sql.DB, error) {
	connector, err := mysqldriver.NewConnector(config)
	if err != nil {
		return nil, err
	}
	return sql.OpenDB(isolated{connector}), nil
}

// isolated sets the isolation level with a statement, since its variable has another name on each kind of server.
type isolated struct{ driver.Connector }

func (c isolated) Connect(ctx context.Context) (driver.Conn, error) {
	conn, err := c.Connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	if _, err := conn.(driver.ExecerContext).ExecContext(ctx, "SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ", nil); err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return conn, nil
}
