package spec

import (
	"slices"
	"strings"

	"sluice/internal/sql/diag"
	"sluice/internal/sql/types"
)

// IgnoreParseErrors belongs to csv, json and the formats built on json.
var IgnoreParseErrors = boolean("ignore-parse-errors", "Read a bad field as NULL and skip a bad record, instead of failing.", byDefault("false"), only(reading))

// Options of csv.
var (
	CSVDelimiter      = typed("character", parseEscapedCharacter)("field-delimiter", `Separates fields; Java escapes such as \t are read.`, byDefault(","))
	CSVQuote          = character("quote-character", "Encloses a field.", byDefault(`"`))
	CSVDisableQuote   = boolean("disable-quote-character", "Treat quotes as ordinary text.", byDefault("false"))
	CSVComments       = boolean("allow-comments", "Skip lines that start with #.", byDefault("false"), only(reading))
	CSVArrayDelimiter = character("array-element-delimiter", "Separates the elements of an array or a row.", byDefault(";"))
	CSVEscape         = character("escape-character", "Takes the next character literally.")
	CSVNullLiteral    = text("null-literal", "The text that stands for NULL.")
	CSVScientific     = boolean("write-bigdecimal-in-scientific-notation", "Write the DECIMAL 1000 as 1E+3.", byDefault("true"), only(Sink))
)

var csvFormat = Format{
	Name: "csv", Doc: "Separated values, without a header.", Changelog: types.Insert,
	Options: declare(CSVDelimiter, CSVQuote, CSVDisableQuote, CSVComments, IgnoreParseErrors, CSVArrayDelimiter, CSVEscape, CSVNullLiteral, CSVScientific),
	rules: func(c *check, f formatUse, columns []types.Field) {
		if CSVDisableQuote.Get(f.options) && CSVQuote.isSet(f.options) {
			c.conflict(f.prefix+CSVQuote.Key, f.prefix+CSVDisableQuote.Key)
		}
		c.checkTypes("format 'csv'", columns, func(t types.Type, depth int) string {
			switch {
			case t.Kind == types.KindMap, t.Kind == types.KindMultiset, t.IsInterval(), t.Kind == types.KindOpaque:
				return "it has no way to write a " + t.Kind.String()
			case t.IsNested() && depth > 0:
				return "arrays and rows may hold only simple values"
			}
			return ""
		})
	},
}

// Options of json, most of which the change formats share.
var (
	JSONFailOnMissing   = boolean("fail-on-missing-field", "Fail when a record lacks a column.", byDefault("false"), only(reading))
	JSONParser          = boolean("decode.json-parser.enabled", "Use Flink's streaming decoder; its older tree decoder coerces a few values differently.", byDefault("true"), only(reading))
	JSONTimestamps      = exactEnum("timestamp-format.standard", "SQL puts a space between date and time, ISO-8601 a T.", []string{"SQL", "ISO-8601"}, byDefault("SQL"))
	JSONNullKeyMode     = text("map-null-key.mode", "What to do with a map's NULL key.", offering("FAIL", "DROP", "LITERAL"), byDefault("FAIL"), only(Sink))
	JSONNullKeyLiteral  = text("map-null-key.literal", "The key written for NULL in mode LITERAL.", byDefault("null"), only(Sink))
	JSONPlainDecimals   = boolean("encode.decimal-as-plain-number", "Never write a DECIMAL in scientific notation.", byDefault("false"), only(Sink))
	JSONIgnoreNulls     = boolean("encode.ignore-null-fields", "Leave out fields that are NULL.", byDefault("false"), only(Sink))
	DebeziumWithSchema  = boolean("schema-include", "Messages wrap their change in schema and payload.", byDefault("false"), only(reading))
	CanalDatabaseFilter = text("database.include", "Read only the databases that match this regular expression.", only(reading))
	CanalTableFilter    = text("table.include", "Read only the tables that match this regular expression.", only(reading))

	sharedJSONOptions = declare(IgnoreParseErrors, JSONTimestamps, JSONNullKeyMode, JSONNullKeyLiteral, JSONPlainDecimals, JSONIgnoreNulls)
)

var jsonFormat = Format{
	Name: "json", Doc: "One JSON object for each row.", Changelog: types.Insert,
	Options: slices.Concat(declare(JSONFailOnMissing, JSONParser), sharedJSONOptions),
	rules: func(c *check, f formatUse, columns []types.Field) {
		if c.role != Sink && JSONFailOnMissing.Get(f.options) && IgnoreParseErrors.Get(f.options) {
			c.conflict(f.prefix+IgnoreParseErrors.Key, f.prefix+JSONFailOnMissing.Key)
		}
		jsonRules(c, f, columns)
	},
}

func jsonRules(c *check, f formatUse, columns []types.Field) {
	if mode := JSONNullKeyMode.Get(f.options); c.role == Sink && !slices.Contains(JSONNullKeyMode.Values, strings.ToUpper(mode)) {
		c.badValue(f.prefix+JSONNullKeyMode.Key, "one of %s", quoteAll(JSONNullKeyMode.Values)).suggest(mode, JSONNullKeyMode.Values)
	}
	c.checkTypes("format '"+f.name+"'", columns, keysMustBeText)
}

func keysMustBeText(t types.Type, _ int) string {
	if (t.Kind == types.KindMap || t.Kind == types.KindMultiset) && !t.Key().IsText() {
		return "the keys of a map must be strings"
	}
	return ""
}

var (
	instant   = types.TimestampLTZ(3)
	ingestion = Metadata{Key: "ingestion-timestamp", Type: instant, Doc: "When the capturing tool saw the change."}
	database  = Metadata{Key: "database", Type: types.String, Doc: "The database that changed."}
	table     = Metadata{Key: "table", Type: types.String, Doc: "The table that changed."}
)

var debeziumFormat = Format{
	Name: "debezium-json", Doc: "Debezium's change events: before, after and op.", Changelog: types.AllChanges,
	Options: slices.Concat(declare(DebeziumWithSchema), sharedJSONOptions),
	Metadata: []Metadata{
		{Key: "schema", Type: types.String, Doc: "The message's schema, as JSON."},
		ingestion,
		{Key: "source.timestamp", Type: instant, Doc: "When the database made the change."},
		{Key: "source.database", Type: types.String, Doc: database.Doc},
		{Key: "source.schema", Type: types.String, Doc: "The schema that changed."},
		{Key: "source.table", Type: types.String, Doc: table.Doc},
		{Key: "source.properties", Type: types.Map(types.String, types.String), Doc: "All fields of source."},
	},
	rules: func(c *check, f formatUse, columns []types.Field) {
		if c.role == Sink && DebeziumWithSchema.Get(f.options) {
			c.badValue(f.prefix+DebeziumWithSchema.Key, "'false' on a table that is written")
		}
		jsonRules(c, f, columns)
	},
}

var canalFormat = Format{
	Name: "canal-json", Doc: "Canal's change events: data, old and type.", Changelog: types.AllChanges,
	Options: slices.Concat(declare(CanalDatabaseFilter, CanalTableFilter), sharedJSONOptions),
	Metadata: []Metadata{
		database, table, ingestion,
		{Key: "event-timestamp", Type: instant, Doc: "When the database made the change."},
		{Key: "sql-type", Type: types.Map(types.String, types.Int), Doc: "The JDBC type of each column."},
		{Key: "pk-names", Type: types.Array(types.String), Doc: "The columns of the primary key."},
	},
	rules: func(c *check, f formatUse, columns []types.Field) {
		if c.role != Sink {
			c.checkPattern(f.prefix + CanalDatabaseFilter.Key)
			c.checkPattern(f.prefix + CanalTableFilter.Key)
		}
		jsonRules(c, f, columns)
	},
}

var maxwellFormat = Format{
	Name: "maxwell-json", Doc: "Maxwell's change events: data, old and type.", Changelog: types.AllChanges,
	Options: sharedJSONOptions,
	Metadata: []Metadata{
		database, table, ingestion,
		{Key: "primary-key-columns", Type: types.Array(types.String), Doc: "The columns of the primary key."},
	},
	rules: jsonRules,
}

// Options of raw.
var (
	RawCharset    = text("charset", "The encoding of a string.", byDefault("UTF-8"))
	RawEndianness = enum("endianness", "The byte order of a number.", []string{"big-endian", "little-endian"}, byDefault("big-endian"))
)

var rawFormat = Format{
	Name: "raw", Doc: "A message or a line as the value of the only column.", Changelog: types.Insert,
	Options: declare(RawCharset, RawEndianness),
	rules: func(c *check, _ formatUse, columns []types.Field) {
		if len(columns) != 1 {
			c.fail(diag.ConnectorSchema, AtUse, "", "format 'raw' needs exactly one physical column, but table %q gives it %d", c.Name, len(columns))
			return
		}
		c.checkTypes("format 'raw'", columns, func(t types.Type, _ int) string {
			if t.IsText() || t.IsBinary() || t.IsInteger() || t.IsApproximate() || t.Kind == types.KindBoolean || t.Kind == types.KindOpaque {
				return ""
			}
			return "it takes a string, bytes, a boolean, an integer or a floating-point number"
		})
	},
}

// Options of avro.
var (
	AvroEncoding     = enum("encoding", "How a message is encoded.", []string{"binary", "json"}, byDefault("binary"), flinkOnly)
	AvroLegacyStamps = boolean("timestamp_mapping.legacy", "Give TIMESTAMP Avro's type for instants, which leaves none for TIMESTAMP_LTZ.", byDefault("true"))
	avroCodec        = text("codec", "Compression of files.", byDefault("snappy"), only(Sink), noEffect)
)

var avroFormat = Format{
	Name: "avro", Doc: "Avro records, with the schema derived from the table.", Changelog: types.Insert,
	Options: declare(AvroEncoding, AvroLegacyStamps, avroCodec),
	rules: func(c *check, f formatUse, columns []types.Field) {
		c.checkTypes("format 'avro'", columns, func(t types.Type, depth int) string {
			switch {
			case t.Kind == types.KindTimestampLTZ && AvroLegacyStamps.Get(f.options):
				return "TIMESTAMP_LTZ needs '" + f.prefix + AvroLegacyStamps.Key + "' = 'false'"
			case t.IsTimestamp() && t.Precision > 6:
				return "a timestamp may have at most 6 fractional digits"
			case t.Kind == types.KindTime && t.Precision > 3:
				return "a time may have at most 3 fractional digits"
			case t.IsInterval(), t.Kind == types.KindOpaque:
				return "Avro has no such type"
			}
			return keysMustBeText(t, depth)
		})
	},
}

// checkTypes reports each column in which objection finds fault with a type, at any depth.
func (c *check) checkTypes(who string, columns []types.Field, objection func(t types.Type, depth int) string) {
	var search func(t types.Type, depth int) string
	search = func(t types.Type, depth int) string {
		if t.IsUnchecked() {
			return ""
		}
		reason := objection(t, depth)
		for i := 0; reason == "" && i < len(t.Fields); i++ {
			reason = search(t.Fields[i].Type, depth+1)
		}
		return reason
	}
	for _, column := range columns {
		if reason := search(column.Type, 0); reason != "" {
			c.fail(diag.ConnectorSchema, AtColumn, column.Name, "%s cannot carry column %q of type %s: %s", who, column.Name, column.Type, reason)
		}
	}
}
