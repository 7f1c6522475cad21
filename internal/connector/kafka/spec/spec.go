// Package kafkaspec declares the connectors kafka and upsert-kafka, and the one that legacy upserts translate to.
package kafkaspec

import (
	"cmp"
	"slices"
	"strings"

	"sluice/internal/base/jar"
	"sluice/internal/connector/spec"
	"sluice/internal/sql/types"
)

// The names of the three connectors.
const (
	Name             = "kafka"
	UpsertName       = "upsert-kafka"
	LegacyUpsertName = "sluice-legacy-upsert-kafka"
)

// The three declarations.
var (
	Connector = withKafkaAbilities(spec.Connector{
		Name:    Name,
		Doc:     "Kafka topics as a stream of rows, or of the changes that the format carries.",
		Options: plainOptions,
		Rules:   plainRules,
		Legacy:  legacy,
		Starter: spec.Options{spec.ConnectorName.Key: Name, Format.Key: "json"},
	})
	Upsert = withKafkaAbilities(spec.Connector{
		Name:    UpsertName,
		Doc:     "A topic as a table: the primary key is the message's key, and a null value deletes it.",
		Options: upsertOptions,
		Rules:   upsertRules,
	})
	LegacyUpsert = withKafkaAbilities(spec.Connector{
		Name: LegacyUpsertName,
		Doc: "kafka with a sink that writes inserts and updates as plain messages and drops retractions. " +
			"It is what 'update-mode' = 'upsert' translates to. On Flink, Sluice adds it to the job.",
		Options: plainOptions,
		Rules:   legacyUpsertRules,
		// Sluice's runner has this factory, and hands the work to kafka's.
		Jars: func(spec.Options) []jar.Need { return []jar.Need{{Kind: jar.Connector, Name: Name}} },
	})
)

// withKafkaAbilities adds what the three have in common.
func withKafkaAbilities(c spec.Connector) *spec.Connector {
	c.Roles = spec.Scan | spec.Sink
	c.Metadata = metadata
	c.DebugInput = spec.DebugLatestRows
	c.Sampled = true
	c.Twin = twin
	c.TwinDoc = "a table that names its topics"
	c.ReadOnly = readOnly
	c.Location = location
	c.Place = place
	c.Artifact = artifact
	return &c
}

var metadata = []spec.Metadata{
	{Key: "topic", Type: types.String.WithNotNull(true), Writable: true, Doc: "The message's topic."},
	{Key: "partition", Type: types.Int.WithNotNull(true), Doc: "Its partition."},
	{Key: "offset", Type: types.BigInt.WithNotNull(true), Doc: "Its offset."},
	{Key: "timestamp", Type: types.TimestampLTZ(3).WithNotNull(true), Writable: true, Doc: "Its timestamp."},
	{Key: "timestamp-type", Type: types.String.WithNotNull(true), Doc: "CreateTime, LogAppendTime or NoTimestampType."},
	{Key: "headers", Type: types.Map(types.String, types.Bytes).WithNotNull(true), Writable: true, Doc: "Its headers."},
	{Key: "leader-epoch", Type: types.Int, Doc: "The leader's epoch when it was written."},
}

func topicsOrPattern(options spec.Options) string {
	return cmp.Or(options[Topics.Key], options[TopicPattern.Key])
}

func location(options spec.Options) string {
	servers := strings.FieldsFunc(Servers.Get(options), func(r rune) bool { return r == ',' || r == ' ' })
	slices.Sort(servers)
	return "kafka://" + strings.Join(servers, ",") + "/" + topicsOrPattern(options)
}

func place(options spec.Options) string { return "topic " + topicsOrPattern(options) }

func artifact(need jar.Need, flink jar.Release) string {
	if need.Name == Name || need.Name == UpsertName {
		return flink.ConnectorArtifact("flink-sql-connector-kafka")
	}
	return ""
}

func readOnly(options spec.Options) {
	options["properties.enable.auto.commit"] = "false"
	options["properties.commit.offsets.on.checkpoint"] = "false"
	options["properties.allow.auto.create.topics"] = "false"
}

// twinServers is the debug setting that names the brokers for twins.
const twinServers = "kafka"

func twin(options spec.Options, request spec.TwinRequest) *spec.TwinTable {
	if !Topics.IsSet(options) {
		return nil
	}
	if brokers := request.Servers[twinServers]; brokers != "" {
		options = spec.WithoutPrefixes(options, "properties.")
		options[Servers.Key] = brokers
	}

	options[Topics.Key] = strings.Join(Topics.Get(options), spec.TwinSuffix+";") + spec.TwinSuffix
	options = spec.WithoutPrefixes(options, Group.Key, guarantee.Key, semantic.Key)
	return &spec.TwinTable{Options: FromStart(options, request.Bounded), Bounded: request.Bounded}
}

// FromStart gives a table's options for reading it from its start, and with bounded set, to its present end.
func FromStart(options spec.Options, bounded bool) spec.Options {
	options = spec.WithoutPrefixes(options, "scan.startup.", "scan.bounded.")
	if spec.ConnectorName.Get(options) != UpsertName {
		options[StartMode.Key] = "earliest-offset"
	}
	if bounded {
		options[EndMode.Key] = "latest-offset"
	}
	return options
}
