// Package mysqlcdcspec declares the connector mysql-cdc.
package mysqlcdcspec

import (
	"cmp"
	"errors"
	"regexp"

	"sluice/internal/base/jar"
	"sluice/internal/connector/spec"
	"sluice/internal/sql/diag"
	"sluice/internal/sql/types"
)

const (
	name        = "mysql-cdc"
	defaultPort = "3306"
)

var (
	Hostname = spec.Text("hostname", "The MySQL server.", spec.Required, spec.Address)
	Port     = spec.Integer("port", "Its port.", spec.Default(defaultPort))
	Database = spec.Text("database-name", "A regular expression that selects databases.", spec.Required)
	Table    = spec.Text("table-name", "A regular expression that selects tables.", spec.Required)
	serverID = spec.Custom("string", parseServerID)("server-id", "The replica id, or a range with one for each reader.")

	startMode = spec.Enum("scan.startup.mode", "Where reading begins.",
		[]string{"initial", "snapshot", "earliest-offset", "latest-offset", "specific-offset", "timestamp"}, spec.Default("initial"))
	startFile     = spec.Text("scan.startup.specific-offset.file", "The binlog file in mode specific-offset.")
	startPosition = spec.Long("scan.startup.specific-offset.pos", "The position in that file.")
	startGTIDs    = spec.Text("scan.startup.specific-offset.gtid-set", "The GTID set, instead of a file and a position.")
	startTime     = spec.Long("scan.startup.timestamp-millis", "The start in mode timestamp.")

	chunked   = spec.Boolean("scan.incremental.snapshot.enabled", "Take the snapshot in chunks, without locks.", spec.Default("true"))
	chunkSize = spec.Integer("scan.incremental.snapshot.chunk.size", "Rows in a chunk.", spec.Default("8096"))
	chunkKey  = spec.Text("scan.incremental.snapshot.chunk.key-column",
		"The column that splits chunks; by default the primary key's first.")
)

// Connector is the declaration.
var Connector = &spec.Connector{
	Name:  name,
	Doc:   "A snapshot of MySQL tables, followed by their binlog.",
	Roles: spec.Scan,
	Options: spec.Declare(
		Hostname, Port,
		spec.Text("username", "The user to log in as.", spec.Required),
		spec.Text("password", "That user's password.", spec.Required, spec.Secret),
		Database, Table, serverID,
		spec.Text("server-time-zone", "The server's time zone."),
		startMode, startFile, startPosition, startGTIDs,
		spec.Long("scan.startup.specific-offset.skip-events", "Events to skip after that offset."),
		spec.Long("scan.startup.specific-offset.skip-rows", "Rows to skip after that offset."),
		startTime, chunked, chunkSize, chunkKey,
		spec.Integer("scan.snapshot.fetch.size", "Rows fetched at a time.", spec.Default("1024")),
		spec.Duration("connect.timeout", "How long to wait for a connection.", spec.Default("30s")),
		spec.Integer("connect.max-retries", "How often to try again.", spec.Default("3")),
		spec.Integer("connection.pool.size", "Connections kept open.", spec.Default("20")),
		spec.Duration("heartbeat.interval", "How often an idle reader advances its offset.", spec.Default("30s")),
		spec.Text("debezium.*", "Passed to Debezium, without the prefix."),
		spec.Text("jdbc.properties.*", "Passed to the JDBC driver, without the prefix."),
	),
	OpenEnded: true,
	Metadata: []spec.Metadata{
		{Key: "database_name", Type: types.String.WithNotNull(true), Doc: "The database that changed."},
		{Key: "table_name", Type: types.String.WithNotNull(true), Doc: "The table that changed."},
		{Key: "row_kind", Type: types.String.WithNotNull(true), Doc: "+I, -U, +U or -D."},
		{Key: "op_ts", Type: types.TimestampLTZ(3).WithNotNull(true), Doc: "When the change was made; 1970 for the snapshot's rows."},
	},
	Rules:       rules,
	DebugInput:  spec.DebugLive, // Only Flink can read it, and Flink cannot read just a part.
	ReadOnly:    readOnly,
	Location:    location,
	DefaultPort: defaultPort,
	Jars:        jars,
	Artifact:    artifact,
}

var serverIDs = regexp.MustCompile(`^\s*\d+\s*(-\s*\d+\s*)?$`)

func parseServerID(raw string) (string, error) {
	if !serverIDs.MatchString(raw) {
		return "", errors.New("a number such as '6001' or a range such as '6001-6008'")
	}
	return raw, nil
}

func rules(c *spec.Check) {
	c.Match.Changelog = types.AllChanges
	switch startMode.Get(c.Options) {
	case "snapshot":
		c.Match.Bounded = true
	case "timestamp":
		c.Requires(startMode, startTime.Option)
	case "specific-offset":
		if !startGTIDs.IsSet(c.Options) {
			c.Requires(startMode, startFile.Option)
			c.Requires(startMode, startPosition.Option)
		}
	}

	if !chunked.Get(c.Options) {
		return
	}
	c.AtLeast(chunkSize, 2)
	if len(c.PrimaryKey) == 0 && !chunkKey.IsSet(c.Options) {
		c.Fail(diag.ConnectorSchema, spec.AtUse, "",
			"table %q needs a PRIMARY KEY or option '%s' to take its snapshot in chunks", c.Name, chunkKey.Key)
	}
}

// readOnly leaves the replica id to chance, because MySQL drops the older of two readers with one id.
func readOnly(options spec.Options) { delete(options, serverID.Key) }

func location(options spec.Options) string {
	server := Hostname.Get(options) + ":" + cmp.Or(options[Port.Key], defaultPort)
	return "mysql://" + server + "/" + Database.Get(options) + "/" + Table.Get(options)
}

func jars(spec.Options) []jar.Need {
	return []jar.Need{{Kind: jar.Connector, Name: name}, {Kind: jar.Driver, Name: "mysql"}}
}

func artifact(need jar.Need, _ jar.Release) string {
	if need.Name == name {
		return jar.FlinkGroup + "flink-sql-connector-mysql-cdc"
	}
	return ""
}
