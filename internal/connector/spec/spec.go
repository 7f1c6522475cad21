// Package spec declares every connector and format once: options, rules, metadata and abilities.
// Validation, completion, masking, the console's forms and the reference all read these
// declarations, and so do the implementations. It imports no client library.
package spec

import (
	"encoding/json"
	"maps"
	"slices"

	"sluice/internal/sql/types"
)

// Role is a set of ways to use a table.
type Role uint8

const (
	Scan Role = 1 << iota
	Lookup
	Sink

	reading = Scan | Lookup
)

// Names lists the roles in the set.
func (r Role) Names() []string {
	names := []string{}
	for i, name := range []string{"source", "lookup", "sink"} {
		if r&(1<<i) != 0 {
			names = append(names, name)
		}
	}
	return names
}

// MarshalJSON lists the roles by name.
func (r Role) MarshalJSON() ([]byte, error) { return json.Marshal(r.Names()) }

// Metadata is something that a METADATA column can read, and perhaps write.
type Metadata struct {
	Key      string     `json:"key"`
	Type     types.Type `json:"-"`
	Writable bool       `json:"writable,omitempty"`
	Doc      string     `json:"doc"`
}

// MarshalJSON spells the type as SQL.
func (m Metadata) MarshalJSON() ([]byte, error) {
	type plain Metadata
	return json.Marshal(struct {
		plain
		Type string `json:"type"`
	}{plain(m), m.Type.String()})
}

// Connector declares a value of the 'connector' option.
type Connector struct {
	Name  string `json:"name"`
	Doc   string `json:"doc"`
	Roles Role   `json:"roles"`
	// Embedded says whether the embedded engine has it.
	Embedded bool       `json:"embedded"`
	Options  []Option   `json:"options"`
	Metadata []Metadata `json:"metadata,omitempty"`

	// rules checks what single options cannot say, and fills in the match. It runs only when every
	// option is known and well formed.
	rules func(*check)
	// schemaOptions lists the keys that exist because of the columns, with every # filled in.
	schemaOptions func(Options, []types.Field) []Option
	// strict connectors refuse even the keys that are common to the others.
	strict bool
	// laxFormatKeys lets unknown keys under the format's prefix pass, as Flink does.
	laxFormatKeys bool
	// openEnded connectors have more keys in some releases, so an unknown one is only a warning.
	openEnded bool
}

// Format declares a value of a format option.
type Format struct {
	Name      string          `json:"name"`
	Doc       string          `json:"doc"`
	Changelog types.Changelog `json:"-"`
	Options   []Option        `json:"options"`
	Metadata  []Metadata      `json:"metadata,omitempty"`

	// rules checks the options together, and that the format can carry the columns.
	rules func(c *check, f formatUse, columns []types.Field)
}

// Connectors lists the connectors whose rules are modelled.
func Connectors() []*Connector {
	return []*Connector{&filesystem, &kafka, &upsertKafka, &legacyUpsertKafka, &jdbc, &mysqlCDC, &datagen, &printer, &blackhole}
}

// Formats lists the formats whose rules are modelled.
func Formats() []*Format {
	return []*Format{&csvFormat, &jsonFormat, &rawFormat, &avroFormat, &debeziumFormat, &canalFormat, &maxwellFormat}
}

func connectorNamed(name string) *Connector {
	all := Connectors()
	if i := slices.IndexFunc(all, func(c *Connector) bool { return c.Name == name }); i >= 0 {
		return all[i]
	}
	return nil
}

func formatNamed(name string) *Format {
	all := Formats()
	if i := slices.IndexFunc(all, func(f *Format) bool { return f.Name == name }); i >= 0 {
		return all[i]
	}
	return nil
}

// wellKnownConnectors exist for Flink, but their rules are not modelled.
var wellKnownConnectors = []string{
	"cassandra", "clickhouse", "db2-cdc", "delta", "doris", "dynamic-kafka", "dynamodb",
	"elasticsearch-6", "elasticsearch-7", "elasticsearch-8", "faker", "firehose", "fluss",
	"hbase-1.4", "hbase-2.2", "hive", "http-sink", "hudi", "iceberg", "kinesis", "kudu", "mongodb",
	"mongodb-cdc", "oceanbase", "oceanbase-cdc", "opensearch", "opensearch-2", "oracle-cdc", "paimon",
	"postgres-cdc", "prometheus", "pulsar", "rabbitmq", "redis", "rest-lookup", "rocketmq", "savepoint",
	"sqlserver-cdc", "starrocks", "tidb-cdc", "upsert-pulsar", "vitess-cdc",
}

// wellKnownFormats exist for Flink, but only the changes that they carry are modelled.
var wellKnownFormats = map[string]types.Changelog{
	"avro-confluent": types.Insert, "orc": types.Insert, "parquet": types.Insert, "protobuf": types.Insert,
	"changelog-json": types.AllChanges, "debezium-avro-confluent": types.AllChanges, "ogg-json": types.AllChanges,
}

// ConnectorName is the option that selects a connector.
var ConnectorName = text("connector", "The connector.", required)

// The options that every connector but datagen takes.
var (
	// IdleTimeout overrides table.exec.source.idle-timeout for one table.
	IdleTimeout = duration("scan.watermark.idle-timeout", "How long an input may be silent before it stops holding back the watermark.", only(Scan))

	commonOptions = declare(
		integer("property-version", "Version of the option names.", noEffect),
		enum("scan.watermark.emit.strategy", "When watermarks are emitted.", []string{"on-periodic", "on-event"}, byDefault("on-periodic"), only(Scan)),
		IdleTimeout, ByteRate, Rebalance,
		text("scan.watermark.alignment.group", "Sources that keep their watermarks together.", only(Scan), noEffect),
		duration("scan.watermark.alignment.max-drift", "How far a source may run ahead of its group.", only(Scan), noEffect),
		duration("scan.watermark.alignment.update-interval", "How often the group compares watermarks.", byDefault("1s"), only(Scan), noEffect),
	)

	scanParallelism = integer("scan.parallelism", "Parallelism of the source.", only(Scan), noEffect)
	sinkParallelism = integer("sink.parallelism", "Parallelism of the sink.", only(Sink), noEffect)
)

// Unmodelled lists the connectors and formats that are known only by name.
func Unmodelled() (connectors, formats []string) {
	return wellKnownConnectors, slices.Sorted(maps.Keys(wellKnownFormats))
}
