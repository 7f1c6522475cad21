// Package postgresspec declares the jdbc dialect of PostgreSQL.
package postgresspec

import (
	"regexp"
	"strings"

	jdbcspec "sluice/internal/connector/jdbc/spec"
	"sluice/internal/connector/spec"
	"sluice/internal/sql/types"
)

// The parameters of PostgreSQL's Java driver that the embedded engine obeys.
var (
	SSL             = spec.Enum("ssl", "", []string{"true", "false", ""}, spec.Default("false"))
	SSLMode         = spec.Enum("sslmode", "", []string{"disable", "allow", "prefer", "require", "verify-ca", "verify-full"})
	CurrentSchema   = spec.Text("currentSchema", "")
	ApplicationName = spec.Text("ApplicationName", "", spec.Default("Sluice"))
	ConnectTimeout  = spec.Integer("connectTimeout", "")
)

var harmless = strings.Fields(`
	assumeMinServerVersion autosave binaryTransfer defaultRowFetchSize loggerLevel loginTimeout logUnclosedConnections
	preferQueryMode preparedStatementCacheQueries preparedStatementCacheSizeMiB prepareThreshold reWriteBatchedInserts
	stringtype tcpKeepAlive tcpNoDelay useUnicode characterEncoding`)

// Dialect is the declaration.
var Dialect = &jdbcspec.Dialect{
	Name:  "postgresql",
	Title: "PostgreSQL",
	Port:  "5432",
	Parameters: jdbcspec.Parameters{
		Obeyed:   spec.Declare(SSL, SSLMode, CurrentSchema, ApplicationName, ConnectTimeout),
		Harmless: harmless,
	},
	Rules:         rules,
	TwinName:      twinName,
	ExactEquality: true,
	Sync: jdbcspec.Sync{
		Plugins: []string{"postgresql"},
		Locate:  locate,
		// Without it Java's driver cannot write text to a uuid, a json or an enum.
		FlinkParameters: []string{"stringtype=unspecified"},
	},
}

const identifier = `"(?:[^"]|"")+"|[\pL_][\pL\pN_$]*`

var (
	qualifiedName = regexp.MustCompile(`^(?:(?:` + identifier + `)\.){0,2}(?:` + identifier + `)$`)
	namePart      = regexp.MustCompile(identifier)
	plainName     = regexp.MustCompile(`^[a-z_][a-z0-9_$]*$`)
)

// SplitName gives the parts of a 'table-name'. Flink puts that into its SQL as it is, so a name without quotes is in
// lower case. What is no name in SQL is taken as it stands.
func SplitName(name string) []string {
	if !qualifiedName.MatchString(name) {
		return []string{name}
	}
	parts := namePart.FindAllString(name, -1)
	for i, part := range parts {
		if quoted, isQuoted := strings.CutPrefix(part, `"`); isQuoted {
			parts[i] = strings.ReplaceAll(strings.TrimSuffix(quoted, `"`), `""`, `"`)
		} else {
			parts[i] = strings.Map(lowerASCII, part)
		}
	}
	return parts
}

func lowerASCII(r rune) rune {
	if r >= 'A' && r <= 'Z' {
		return r + 'a' - 'A'
	}
	return r
}

// Quote gives the SQL for a name.
func Quote(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

// NeedsQuotes reports whether a name would be another without them.
func NeedsQuotes(name string) bool {
	return SplitName(name)[0] != name || !qualifiedName.MatchString(name)
}

func joinName(parts ...string) string {
	for i, part := range parts {
		if !plainName.MatchString(part) {
			parts[i] = Quote(part)
		}
	}
	return strings.Join(parts, ".")
}

// maxName is in bytes. The server cuts a longer name short, which could make it that of another table.
const maxName = 63

func twinName(table string) (string, bool) {
	parts := SplitName(table)
	last := len(parts) - 1
	parts[last] += spec.TwinSuffix
	fits := len(parts[last]) <= maxName
	return joinName(parts...), fits
}

// locate keeps the letter case of a job's names, since FlinkX quotes them.
func locate(url, schema, table string) (string, string) {
	if table == "" || strings.Contains(table, `"`) && schema == "" {
		return url, table
	}
	parts := strings.SplitN(table, ".", 2)
	if len(parts) == 1 && schema != "" {
		parts = []string{schema, table}
	}
	for i, part := range parts {
		parts[i] = strings.Trim(part, `"`)
	}
	return url, joinName(parts...)
}

func rules(c *spec.Check) {
	c.CheckTypes("PostgreSQL", c.Columns, func(t types.Type, depth int) string {
		switch {
		case t.Kind == types.KindArray && depth > 0:
			return "an array may hold only simple values"
		case t.IsNested() && t.Kind != types.KindArray, t.IsInterval(), t.Kind == types.KindOpaque:
			return "it has no such type"
		case t.IsTimestamp() && t.Precision > 6:
			return "a timestamp may have at most 6 fractional digits"
		}
		return ""
	})

	for _, column := range c.Columns {
		switch t := column.Type; {
		case t.Kind == types.KindTimestampLTZ, t.Kind == types.KindArray && t.Elem().Kind == types.KindTimestampLTZ:
			c.FlinkRefuses(spec.AtColumn, column.Name, "its PostgreSQL dialect has no TIMESTAMP_LTZ").
				WithHint("declare column %q with TIMESTAMP, which on Flink is the wall clock in its JVM's time zone", column.Name)
		case t.Kind == types.KindTimestamp && t.Precision == 0:
			c.FlinkRefuses(spec.AtColumn, column.Name, "its PostgreSQL dialect has no TIMESTAMP(0)").
				WithHint("declare column %q as TIMESTAMP(6)", column.Name)
		case t.Kind == types.KindArray && c.Role == spec.Sink:
			c.FlinkRefuses(spec.AtColumn, column.Name, "it reads PostgreSQL's arrays, but cannot write them").
				WithHint("write column %q as a STRING such as '{1,2}', with stringtype=unspecified in the URL", column.Name)
		}
	}
}
