// Package mysqlspec declares the jdbc dialect of MySQL, MariaDB and TiDB.
package mysqlspec

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"

	jdbcspec "sluice/internal/connector/jdbc/spec"
	"sluice/internal/connector/spec"
	"sluice/internal/sql/types"
)

// The values of ZeroDates.
const (
	ZeroIsError = "exception"
	ZeroIsNull  = "convertToNull"
	ZeroIsFirst = "round"
)

// The parameters of Connector/J that the embedded engine obeys.
var (
	SSLMode        = spec.Enum("sslMode", "", []string{"DISABLED", "PREFERRED", "REQUIRED", "VERIFY_CA", "VERIFY_IDENTITY"})
	UseSSL         = flag("useSSL", "", spec.Default("true"))
	RequireSSL     = flag("requireSSL", "")
	VerifyServer   = flag("verifyServerCertificate", "")
	ConnectTimeout = spec.Integer("connectTimeout", "")
	SocketTimeout  = spec.Integer("socketTimeout", "")
	TinyIntIsBit   = flag("tinyInt1isBit", "", spec.Default("true"))
	YearIsDate     = flag("yearIsDateType", "", spec.Default("true"))
	ZeroDates      = spec.Custom("enum", parseZeroDates)("zeroDateTimeBehavior", "", spec.Default(ZeroIsError))
	// SessionVariables reads as assignments, such as "foreign_key_checks=0".
	SessionVariables = spec.Custom("list", parseAssignments)("sessionVariables", "")
)

var flag = spec.Custom("boolean", func(raw string) (bool, error) {
	word := strings.ToLower(raw)
	if !slices.Contains([]string{"true", "false", "yes", "no"}, word) {
		return false, errors.New("true or false")
	}
	return word == "true" || word == "yes", nil
})

func parseZeroDates(raw string) (string, error) {
	for _, value := range []string{ZeroIsError, ZeroIsNull, ZeroIsFirst} {
		if strings.EqualFold(strings.ReplaceAll(raw, "_", ""), value) {
			return value, nil
		}
	}
	return "", errors.New("EXCEPTION, CONVERT_TO_NULL or ROUND")
}

// assignment takes no expression, so that a URL cannot make a reader change anything but its session.
var assignment = regexp.MustCompile(`^\s*(@?\w+\s*=\s*(?:[\w.+-]+|'[^'\\]*'|"[^"\\]*"))\s*(?:[,;]|$)`)

func parseAssignments(raw string) (assignments []string, err error) {
	for raw != "" {
		match := assignment.FindStringSubmatch(raw)
		if match == nil {
			return nil, errors.New("a list like name=1,other='text'")
		}
		assignments = append(assignments, match[1])
		raw = raw[len(match[0]):]
	}
	return assignments, nil
}

var harmless = strings.Fields(`
	allowLoadLocalInfile allowMultiQueries allowPublicKeyRetrieval allowUrlInLocalInfile alwaysSendSetIsolation autoDeserialize
	autoReconnect autoReconnectForPools cacheCallableStmts cachePrepStmts cacheResultSetMetadata cacheServerConfiguration
	characterEncoding characterSetResults connectionAttributes connectionTimeZone defaultFetchSize elideSetAutoCommits
	failOverReadOnly initialTimeout interactiveClient logger maintainTimeStats maxAllowedPacket maxReconnects
	netTimeoutForStreamingResults nullCatalogMeansCurrent nullDatabaseMeansCurrent prepStmtCacheSize prepStmtCacheSqlLimit
	profileSQL rewriteBatchedStatements serverTimezone tcpKeepAlive tcpNoDelay useAffectedRows useCompression useCursorFetch
	useInformationSchema useJDBCCompliantTimezoneShift useLegacyDatetimeCode useLocalSessionState useLocalTransactionState
	useOldAliasMetadataBehavior useServerPrepStmts useUnicode`)

// Dialect is the declaration.
var Dialect = &jdbcspec.Dialect{
	Name:  "mysql",
	Title: "MySQL",
	Port:  "3306",
	Parameters: jdbcspec.Parameters{
		Obeyed: spec.Declare(SSLMode, UseSSL, RequireSSL, VerifyServer, ConnectTimeout, SocketTimeout,
			TinyIntIsBit, YearIsDate, ZeroDates, SessionVariables),
		Harmless: harmless,
	},
	Rules:    rules,
	TwinName: func(table string) (string, bool) { return table + spec.TwinSuffix, true },
	Sync: jdbcspec.Sync{
		Plugins: []string{"mysql", "tidb"},
		Locate:  locate,
		// Java's driver would give these as a BOOLEAN and a DATE.
		FlinkParameters: []string{TinyIntIsBit.Key + "=false", YearIsDate.Key + "=false"},
		MySQLSyntax:     true,
	},
}

func locate(url, schema, table string) (string, string) {
	table = strings.ReplaceAll(table, "`", "")
	if database, name, qualified := strings.Cut(table, "."); qualified {
		schema = database
		table = name
	}
	return InDatabase(url, schema), table
}

// InDatabase gives a URL that leads to another database of the same server, or for no name the URL itself.
func InDatabase(url, database string) string {
	const scheme = "jdbc:mysql://"
	if database == "" {
		return url
	}
	location, query, hasQuery := strings.Cut(url, "?")
	host, _, _ := strings.Cut(strings.TrimPrefix(location, scheme), "/")
	if hasQuery {
		query = "?" + query
	}
	return scheme + host + "/" + database + query
}

func rules(c *spec.Check) {
	c.CheckTypes("MySQL", c.Columns, func(t types.Type, _ int) string {
		switch {
		case t.IsNested(), t.IsInterval(), t.Kind == types.KindOpaque:
			return "it has no such type"
		case t.IsTimestamp() && t.Precision > 6:
			return "a timestamp may have at most 6 fractional digits"
		}
		return ""
	})

	parameters := jdbcspec.ParametersOf(c.Options)
	zone := cmp.Or(parameters["connectionTimeZone"], parameters["serverTimezone"])
	hasTimestamps := slices.ContainsFunc(c.Columns, func(f types.Field) bool { return f.Type.Kind == types.KindTimestamp })
	if hasTimestamps && zone != "" && !strings.EqualFold(zone, "LOCAL") {
		c.FlinkDiffers(spec.AtValue, jdbcspec.URL.Key,
			"Flink shifts TIMESTAMP values between the URL's time zone and its JVM's; the embedded engine keeps MySQL's wall clock").
			WithHint("both give the same if Flink's JVM runs in %s, or with connectionTimeZone=LOCAL in the URL", zone)
	}

	encoding := strings.ToLower(strings.ReplaceAll(parameters["characterEncoding"], "-", ""))
	if encoding != "" && encoding != "utf8" {
		c.FlinkDiffers(spec.AtValue, jdbcspec.URL.Key,
			"Flink sends text in the URL's characterEncoding, where what that lacks becomes ?; the embedded engine sends UTF-8").
			WithHint("write characterEncoding=UTF-8, which MySQL converts to each column's character set")
	}

	for _, column := range c.Columns {
		if column.Type.Kind == types.KindTimestampLTZ {
			c.FlinkRefuses(spec.AtColumn, column.Name, "its MySQL dialect has no TIMESTAMP_LTZ").
				WithHint("declare column %q as TIMESTAMP", column.Name)
		}
		if column.Type.Kind == types.KindTime && column.Type.Precision > 0 && c.Role == spec.Sink {
			c.FlinkDiffers(spec.AtColumn, column.Name, "Flink writes column %q without its fraction of a second", column.Name).
				WithHint("declare it as STRING to keep that on both engines")
		}
	}
}
