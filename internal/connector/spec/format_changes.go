package spec

import (
	"slices"

	"sluice/internal/sql/types"
)

// Options of the formats that carry a database's changes as JSON.
var (
	DebeziumWithSchema  = Boolean("schema-include", "Messages wrap their change in schema and payload.", Default("false"), Only(Reading))
	CanalDatabaseFilter = Text("database.include", "Read only the databases that match this regular expression.", Only(Reading))
	CanalTableFilter    = Text("table.include", "Read only the tables that match this regular expression.", Only(Reading))
)

var (
	ingestionMetadata = Metadata{Key: "ingestion-timestamp", Type: types.TimestampLTZ(3), Doc: "When the capturing tool saw the change."}
	databaseMetadata  = Metadata{Key: "database", Type: types.String, Doc: "The database that changed."}
	tableMetadata     = Metadata{Key: "table", Type: types.String, Doc: "The table that changed."}
)

var debeziumFormat = &Format{
	Name:      "debezium-json",
	Doc:       "Debezium's change events: before, after and op.",
	Changelog: types.AllChanges,
	Options:   slices.Concat(Declare(DebeziumWithSchema), sharedJSONOptions),
	Metadata: []Metadata{
		{Key: "schema", Type: types.String, Doc: "The message's schema, as JSON."},
		ingestionMetadata,
		{Key: "source.timestamp", Type: types.TimestampLTZ(3), Doc: "When the database made the change."},
		{Key: "source.database", Type: types.String, Doc: databaseMetadata.Doc},
		{Key: "source.schema", Type: types.String, Doc: "The schema that changed."},
		{Key: "source.table", Type: types.String, Doc: tableMetadata.Doc},
		{Key: "source.properties", Type: types.Map(types.String, types.String), Doc: "All fields of source."},
	},
	Rules: func(c *Check, use FormatUse, columns []types.Field) {
		if c.Role == Sink && DebeziumWithSchema.Get(use.Options) {
			c.BadValue(use.Prefix+DebeziumWithSchema.Key, "'false' on a table that is written")
		}
		sharedJSONRules(c, use, columns)
	},
}

var canalFormat = &Format{
	Name:      "canal-json",
	Doc:       "Canal's change events: data, old and type.",
	Changelog: types.AllChanges,
	Options:   slices.Concat(Declare(CanalDatabaseFilter, CanalTableFilter), sharedJSONOptions),
	Metadata: []Metadata{
		databaseMetadata,
		tableMetadata,
		ingestionMetadata,
		{Key: "event-timestamp", Type: types.TimestampLTZ(3), Doc: "When the database made the change."},
		{Key: "sql-type", Type: types.Map(types.String, types.Int), Doc: "The JDBC type of each column."},
		{Key: "pk-names", Type: types.Array(types.String), Doc: "The columns of the primary key."},
	},
	Rules: func(c *Check, use FormatUse, columns []types.Field) {
		if c.Role != Sink {
			c.CheckPattern(use.Prefix + CanalDatabaseFilter.Key)
			c.CheckPattern(use.Prefix + CanalTableFilter.Key)
		}
		sharedJSONRules(c, use, columns)
	},
}

var maxwellFormat = &Format{
	Name:      "maxwell-json",
	Doc:       "Maxwell's change events: data, old and type.",
	Changelog: types.AllChanges,
	Options:   sharedJSONOptions,
	Metadata: []Metadata{
		databaseMetadata,
		tableMetadata,
		ingestionMetadata,
		{Key: "primary-key-columns", Type: types.Array(types.String), Doc: "The columns of the primary key."},
	},
	Rules: sharedJSONRules,
}
