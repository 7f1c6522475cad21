package spec

import (
	"errors"
	"regexp"

	"sluice/internal/sql/diag"
	"sluice/internal/sql/types"
)

var (
	cdcStartMode = enum("scan.startup.mode", "Where reading begins.",
		[]string{"initial", "snapshot", "earliest-offset", "latest-offset", "specific-offset", "timestamp"}, byDefault("initial"))
	cdcFile        = text("scan.startup.specific-offset.file", "The binlog file in mode specific-offset.")
	cdcPosition    = long("scan.startup.specific-offset.pos", "The position in that file.")
	cdcGTIDs       = text("scan.startup.specific-offset.gtid-set", "The GTID set, instead of a file and a position.")
	cdcStartTime   = long("scan.startup.timestamp-millis", "The start in mode timestamp.")
	cdcIncremental = boolean("scan.incremental.snapshot.enabled", "Take the snapshot in chunks, without locks.", byDefault("true"))
	cdcChunkKey    = text("scan.incremental.snapshot.chunk.key-column", "The column that splits chunks; by default the primary key's first.")
	cdcChunkSize   = integer("scan.incremental.snapshot.chunk.size", "Rows in a chunk.", byDefault("8096"))

	serverIDs = regexp.MustCompile(`^\s*\d+\s*(-\s*\d+\s*)?$`)
)

func parseServerID(raw string) (string, error) {
	if !serverIDs.MatchString(raw) {
		return "", errors.New("a number such as '6001' or a range such as '6001-6008'")
	}
	return raw, nil
}

var mysqlCDC = Connector{
	Name: "mysql-cdc", Doc: "A snapshot of MySQL tables, followed by their binlog.", Roles: Scan, openEnded: true,
	Options: declare(
		text("hostname", "The MySQL server.", required),
		integer("port", "Its port.", byDefault("3306")),
		text("username", "The user to log in as.", required),
		text("password", "That user's password.", required, secret),
		text("database-name", "A regular expression that selects databases.", required),
		text("table-name", "A regular expression that selects tables.", required),
		typed("string", parseServerID)("server-id", "The replica id, or a range with one for each reader."),
		text("server-time-zone", "The server's time zone."),
		cdcStartMode, cdcFile, cdcPosition, cdcGTIDs,
		long("scan.startup.specific-offset.skip-events", "Events to skip after that offset."),
		long("scan.startup.specific-offset.skip-rows", "Rows to skip after that offset."),
		cdcStartTime, cdcIncremental, cdcChunkSize, cdcChunkKey,
		integer("scan.snapshot.fetch.size", "Rows fetched at a time.", byDefault("1024")),
		duration("connect.timeout", "How long to wait for a connection.", byDefault("30s")),
		integer("connect.max-retries", "How often to try again.", byDefault("3")),
		integer("connection.pool.size", "Connections kept open.", byDefault("20")),
		duration("heartbeat.interval", "How often an idle reader advances its offset.", byDefault("30s")),
		text("debezium.*", "Passed to Debezium, without the prefix."),
		text("jdbc.properties.*", "Passed to the JDBC driver, without the prefix."),
	),
	Metadata: []Metadata{
		{Key: "database_name", Type: types.String.WithNotNull(true), Doc: database.Doc},
		{Key: "table_name", Type: types.String.WithNotNull(true), Doc: table.Doc},
		{Key: "row_kind", Type: types.String.WithNotNull(true), Doc: "+I, -U, +U or -D."},
		{Key: "op_ts", Type: instant.WithNotNull(true), Doc: "When the change was made; 1970 for the snapshot's rows."},
	},
	rules: mysqlCDCRules,
}

func mysqlCDCRules(c *check) {
	c.match.Changelog = types.AllChanges
	switch cdcStartMode.Get(c.Options) {
	case "snapshot":
		c.match.Bounded = true
	case "timestamp":
		c.needs(cdcStartMode, cdcStartTime.Option)
	case "specific-offset":
		if !cdcGTIDs.isSet(c.Options) {
			c.needs(cdcStartMode, cdcFile.Option)
			c.needs(cdcStartMode, cdcPosition.Option)
		}
	}
	if cdcIncremental.Get(c.Options) {
		c.atLeast(cdcChunkSize, 2)
		if len(c.PrimaryKey) == 0 && !cdcChunkKey.isSet(c.Options) {
			c.fail(diag.ConnectorSchema, AtUse, "", "table %q needs a PRIMARY KEY or option '%s' to take its snapshot in chunks", c.Name, cdcChunkKey.Key)
		}
	}
}
