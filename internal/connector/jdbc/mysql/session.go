package mysql

import (
	"cmp"
	"context"
	"database/sql/driver"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/go-sql-driver/mysql"

	"sluice/internal/connector"
	"sluice/internal/connector/jdbc"
	mysqlspec "sluice/internal/connector/jdbc/mysql/spec"
	jdbcspec "sluice/internal/connector/jdbc/spec"
	"sluice/internal/connector/spec"
)

type server struct {
	driver.Connector
	parameters spec.Options
	use        jdbc.Use
	timeout    time.Duration

	// mu guards the first reading of facts, which never change afterwards.
	mu    sync.Mutex
	facts *facts
	// pinsZone says that a writer's transactions run at a fixed offset. Insert sets it, before any value is written.
	pinsZone bool
}

// facts are what the first session has found out. Every session gets the same mode, so that a literal means the same in all.
type facts struct {
	modes     []string
	maxPacket int
	// ends2038 says that the server cannot convert a later instant.
	ends2038 bool
	isTiDB   bool
}

func (f *facts) backslashEscapes() bool { return !slices.Contains(f.modes, "NO_BACKSLASH_ESCAPES") }

func newServer(address jdbcspec.Address, access connector.Access, use jdbc.Use) (jdbc.Server, error) {
	parameters := address.Parameters
	config := mysql.NewConfig()
	config.Net = "tcp"
	config.Addr = address.Host
	config.DBName = address.Database
	config.User = address.User
	config.Passwd = address.Password
	config.DialFunc = access.Dial
	config.TLSConfig = tlsMode(parameters)
	config.Timeout = cmp.Or(time.Duration(mysqlspec.ConnectTimeout.Get(parameters))*time.Millisecond, jdbc.ConnectTimeout)
	config.ReadTimeout = time.Duration(mysqlspec.SocketTimeout.Get(parameters)) * time.Millisecond
	config.MaxAllowedPacket = 0 // The driver asks the server.
	config.InterpolateParams = true
	config.Logger = &mysql.NopLogger{}

	sessions, err := mysql.NewConnector(config)
	return &server{Connector: sessions, parameters: parameters, use: use, timeout: 2 * config.Timeout}, err
}

func tlsMode(parameters spec.Options) string {
	switch mode := mysqlspec.SSLMode.Get(parameters); {
	case mode == "DISABLED", mode == "" && !mysqlspec.UseSSL.Get(parameters):
		return ""
	case strings.HasPrefix(mode, "VERIFY"), mysqlspec.VerifyServer.Get(parameters):
		return "true"
	case mode == "REQUIRED", mysqlspec.RequireSSL.Get(parameters):
		return "skip-verify"
	}
	return "preferred"
}

func (s *server) Connect(ctx context.Context) (driver.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, s.timeout)
	defer cancel()
	conn, err := s.Connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	if err := s.setUp(ctx, conn.(session)); err != nil {
		_ = conn.Close()
		return nil, err
	}
	return conn, nil
}

type session interface {
	driver.ExecerContext
	driver.QueryerContext
}

// homeZone holds the time zone that a session begins in, since a writer may move to another.
const homeZone = "@sluice_time_zone"

// settings override the server's defaults, and its init_connect.
var settings = []string{
	"NAMES utf8mb4",
	"autocommit = 1",
	"sql_select_limit = 18446744073709551615",
	"sql_quote_show_create = 1",
	"net_write_timeout = 86400", // The server would drop a scan that back-pressure holds up for a minute.
	homeZone + " = @@session.time_zone",
}

// settingsBeyondTiDB are those that TiDB has only in name.
var settingsBeyondTiDB = []string{"completion_type = 0", "sql_auto_is_null = 0", "sql_safe_updates = 0", "sql_big_selects = 1"}

func (s *server) setUp(ctx context.Context, conn session) error {
	if own := mysqlspec.SessionVariables.Get(s.parameters); own != nil {
		if _, err := conn.ExecContext(ctx, "SET "+strings.Join(own, ", "), nil); err != nil {
			return err
		}
	}
	found, err := s.learn(ctx, conn)
	if err != nil {
		return err
	}

	all := append(slices.Clone(settings), "sql_mode = '"+strings.Join(found.modes, ",")+"'")
	if !found.isTiDB {
		all = append(all, settingsBeyondTiDB...)
	}
	if _, err := conn.ExecContext(ctx, "SET "+strings.Join(all, ", "), nil); err != nil {
		return err
	}
	if s.use == jdbc.ReadOnly && !found.isTiDB { // TiDB refuses both.
		_, err = conn.ExecContext(ctx, "SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED, READ ONLY", nil)
	}
	return err
}

func (s *server) learn(ctx context.Context, conn session) (*facts, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.facts != nil {
		return s.facts, nil
	}
	const query = "SELECT CAST(@@session.sql_mode AS BINARY), CAST(VERSION() AS BINARY), " +
		"@@max_allowed_packet, FROM_UNIXTIME(4294967296) IS NULL LIMIT 1"
	rows, err := conn.QueryContext(ctx, query, nil)
	if err != nil {
		return nil, err
	}
	defer func() { _ = rows.Close() }()
	row := make([]driver.Value, len(rows.Columns()))
	if err := rows.Next(row); err != nil {
		return nil, err
	}

	maxPacket, err := strconv.Atoi(fmt.Sprint(row[2]))
	if err != nil {
		return nil, err
	}
	s.facts = &facts{
		modes:     strictModes(fmt.Sprintf("%s", row[0]), s.use),
		isTiDB:    strings.Contains(fmt.Sprintf("%s", row[1]), "TiDB"),
		maxPacket: maxPacket,
		ends2038:  fmt.Sprint(row[3]) == "1",
	}
	return s.facts, nil
}

// strictModes keeps the server's modes, for which the user's own SQL is written, except those that change values.
func strictModes(servers string, use jdbc.Use) []string {
	// ORACLE and TRADITIONAL stand for several, which the server lists as well.
	dropped := []string{"", "PAD_CHAR_TO_FULL_LENGTH", "EMPTY_STRING_IS_NULL", "ORACLE", "TRADITIONAL"}
	if use == jdbc.Copying {
		dropped = append(dropped, "NO_ZERO_DATE", "NO_ZERO_IN_DATE")
	}
	modes := slices.DeleteFunc(strings.Split(servers, ","), func(mode string) bool { return slices.Contains(dropped, mode) })
	return append(modes, "STRICT_ALL_TABLES", "NO_AUTO_VALUE_ON_ZERO")
}
