package spec

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"sluice/internal/sql/diag"
	"sluice/internal/sql/types"
)

// Options of kafka and upsert-kafka.
var (
	KafkaServers      = text("properties.bootstrap.servers", "Broker addresses, separated by commas.", required)
	KafkaTopics       = list("topic", "The topic, or several separated by semicolons.")
	KafkaTopicPattern = text("topic-pattern", "A regular expression that selects the topics.")
	KafkaGroup        = text("properties.group.id", "The consumer group whose offsets are read, and committed with each checkpoint.", only(Scan))
	KafkaProperties   = text("properties.*", "Passed to Flink's Kafka client, without the prefix. The embedded engine reads those listed in kafka-mysql.md.")

	kafkaFormat      = formatChoice("format", "The format of a message's value.")
	kafkaValueFormat = formatChoice("value.format", "The same as format, with options prefixed by value.")
	KafkaKeyFormat   = formatChoice("key.format", "The format of a message's key.")
	kafkaKeyFields   = list("key.fields", "The columns that make up the key.")
	KafkaKeyPrefix   = text("key.fields-prefix", "A prefix of the key's columns that the key's format does not see.")
	kafkaValueFields = enum("value.fields-include", "Whether the value repeats the key's columns.", []string{"ALL", "EXCEPT_KEY"}, byDefault("ALL"))

	KafkaStartMode = enum("scan.startup.mode", "Where reading begins.",
		[]string{"group-offsets", "earliest-offset", "latest-offset", "timestamp", "specific-offsets"}, byDefault("group-offsets"), only(Scan))
	KafkaStartTime    = long("scan.startup.timestamp-millis", "The start in mode timestamp.", only(Scan))
	KafkaStartOffsets = offsets("scan.startup.specific-offsets", "The start in mode specific-offsets.", only(Scan))
	KafkaEndMode      = enum("scan.bounded.mode", "Where reading ends.",
		[]string{"unbounded", "latest-offset", "group-offsets", "timestamp", "specific-offsets"}, byDefault("unbounded"), only(Scan))
	KafkaEndTime    = long("scan.bounded.timestamp-millis", "The end in mode timestamp.", only(Scan))
	KafkaEndOffsets = offsets("scan.bounded.specific-offsets", "The end in mode specific-offsets.", only(Scan))
	KafkaDiscovery  = duration("scan.topic-partition-discovery.interval", "How often to look for new topics and partitions; 0 never looks.", byDefault("5min"), only(Scan))

	KafkaPartitioner = text("sink.partitioner", "How messages are spread over partitions; a class name works only on Flink.",
		offering("default", "fixed", "round-robin"), byDefault("default"), only(Sink))
	guarantees             = []string{"at-least-once", "none", "exactly-once"}
	kafkaGuarantee         = enum("sink.delivery-guarantee", "exactly-once commits a transaction with each checkpoint. Without checkpoints the embedded engine warns, and writes without transactions.", guarantees, byDefault("at-least-once"), only(Sink))
	kafkaSemantic          = enum("sink.semantic", "Overrides sink.delivery-guarantee.", guarantees, deprecated, only(Sink))
	KafkaTransactionPrefix = text("sink.transactional-id-prefix", "Starts the ids of transactions; unique to the job.", only(Sink))

	UpsertFlushRows     = integer("sink.buffer-flush.max-rows", "How many keys to buffer, keeping the last change of each.", byDefault("0"), only(Sink))
	UpsertFlushInterval = duration("sink.buffer-flush.interval", "How long to buffer them.", byDefault("0s"), only(Sink))

	offsets = typed("offsets", parseOffsets)

	sharedKafkaOptions = declare(
		KafkaServers, KafkaTopics, KafkaTopicPattern, KafkaGroup,
		text("properties.security.protocol", "How to connect.", offering("PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL")),
		text("properties.sasl.mechanism", "How to log in.", offering(KafkaMechanisms...)),
		text("properties.sasl.jaas.config", "The login module, with the user and the password.", secret),
		KafkaProperties, KafkaKeyPrefix, kafkaValueFields, KafkaEndMode, KafkaEndTime, KafkaEndOffsets, KafkaDiscovery,
		scanParallelism, sinkParallelism, kafkaGuarantee, KafkaTransactionPrefix,
		enum("sink.transaction-naming-strategy", "How Flink names transactions.", []string{"INCREMENTING", "POOLING"}, byDefault("INCREMENTING"), only(Sink), noEffect),
	)
)

// KafkaMechanisms are the ways to log in that the embedded engine has.
var KafkaMechanisms = []string{"PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"}

// valuePrefix starts the metadata keys that the value's format answers.
const valuePrefix = "value."

var kafkaMetadata = []Metadata{
	{Key: "topic", Type: types.String.WithNotNull(true), Writable: true, Doc: "The message's topic."},
	{Key: "partition", Type: types.Int.WithNotNull(true), Doc: "Its partition."},
	{Key: "offset", Type: types.BigInt.WithNotNull(true), Doc: "Its offset."},
	{Key: "timestamp", Type: instant.WithNotNull(true), Writable: true, Doc: "Its timestamp."},
	{Key: "timestamp-type", Type: types.String.WithNotNull(true), Doc: "CreateTime, LogAppendTime or NoTimestampType."},
	{Key: "headers", Type: types.Map(types.String, types.Bytes).WithNotNull(true), Writable: true, Doc: "Its headers."},
	{Key: "leader-epoch", Type: types.Int, Doc: "The leader's epoch when it was written."},
}

var kafkaOptions = slices.Concat(sharedKafkaOptions, declare(kafkaFormat, kafkaValueFormat, KafkaKeyFormat, kafkaKeyFields,
	KafkaStartMode, KafkaStartTime, KafkaStartOffsets, KafkaPartitioner, kafkaSemantic))

var kafka = Connector{
	Name: "kafka", Doc: "Kafka topics as a stream of rows, or of the changes that the format carries.",
	Roles: Scan | Sink, Embedded: true, Options: kafkaOptions, Metadata: kafkaMetadata,
	rules: func(c *check) {
		kafkaRules(c)
		if len(c.PrimaryKey) > 0 && c.match.Changelog == types.Insert && !c.match.Unverified && !c.failed() {
			c.fail(diag.ConnectorSchema, AtUse, "", "table %q cannot have a PRIMARY KEY: connector 'kafka' with format '%s' carries only inserts",
				c.Name, KafkaValueFormat(c.Options).Get(c.Options)).hint("remove the key, or use connector 'upsert-kafka'")
		}
	},
}

// The names of the Kafka connectors that do not write a changelog as it comes.
const (
	UpsertKafka       = "upsert-kafka"
	LegacyUpsertKafka = "sluice-legacy-upsert-kafka"
)

var legacyUpsertKafka = Connector{
	Name: LegacyUpsertKafka, Doc: "kafka with a sink that writes inserts and updates as plain messages and drops retractions. " +
		"It is what 'update-mode' = 'upsert' translates to. On Flink, Sluice adds it to the job.",
	Roles: Scan | Sink, Embedded: true, Options: kafkaOptions, Metadata: kafkaMetadata,
	rules: func(c *check) {
		kafkaRules(c)
		if c.role == Sink {
			c.match.Changelog = types.AllChanges
		}
	},
}

var upsertKafka = Connector{
	Name: UpsertKafka, Doc: "A topic as a table: the primary key is the message's key, and a null value deletes it.",
	Roles: Scan | Sink, Embedded: true, Metadata: kafkaMetadata,
	Options: slices.Concat(sharedKafkaOptions, declare(
		formatChoice(KafkaKeyFormat.Key, KafkaKeyFormat.Doc, required), formatChoice(kafkaValueFormat.Key, kafkaFormat.Doc, required),
		UpsertFlushRows, UpsertFlushInterval)),
	rules: upsertKafkaRules,
}

// KafkaValueFormat returns the option that selects the format of this table's values.
func KafkaValueFormat(options Options) Typed[string] {
	if kafkaFormat.isSet(options) {
		return kafkaFormat
	}
	return kafkaValueFormat
}

// KafkaExactlyOnce reports whether the sink writes in transactions.
func KafkaExactlyOnce(options Options) bool {
	return guaranteeOption(options).Get(options) == "exactly-once"
}

func guaranteeOption(options Options) Typed[string] {
	if kafkaSemantic.isSet(options) {
		return kafkaSemantic
	}
	return kafkaGuarantee
}

// KafkaLayout returns the indexes of the physical columns that make up a message's key and its value.
func KafkaLayout(options Options, columns []types.Field, primaryKey []string) (key, value []int) {
	names := kafkaKeyFields.Get(options)
	if ConnectorName.Get(options) == UpsertKafka {
		names = primaryKey
	}
	for _, name := range names {
		if i := columnIndex(columns, name); i >= 0 {
			key = append(key, i)
		}
	}
	for i := range columns {
		if kafkaValueFields.Get(options) == "ALL" || !slices.Contains(key, i) {
			value = append(value, i)
		}
	}
	return key, value
}

func columnIndex(columns []types.Field, name string) int {
	return slices.IndexFunc(columns, func(f types.Field) bool { return f.Name == name })
}

func kafkaRules(c *check) {
	switch {
	case !kafkaFormat.isSet(c.Options) && !kafkaValueFormat.isSet(c.Options):
		c.missing(kafkaFormat.Option, "connector 'kafka'")
		return
	case kafkaFormat.isSet(c.Options) && kafkaValueFormat.isSet(c.Options):
		c.warn(diag.IgnoredOption, AtKey, kafkaValueFormat.Key, "option 'value.format' is ignored, since 'format' is set")
	}
	c.together(KafkaKeyFormat.Option, kafkaKeyFields.Option)
	for _, name := range kafkaKeyFields.Get(c.Options) {
		if columnIndex(c.Columns, name) < 0 {
			p := c.fail(diag.InvalidOptionValue, AtValue, kafkaKeyFields.Key, "'key.fields' names %q, which is not a physical column", name)
			if strings.Contains(name, ",") {
				p.replaceWith(strings.ReplaceAll(c.Options[kafkaKeyFields.Key], ",", ";"))
			}
		}
	}
	c.match.Changelog = sharedKafkaRules(c)
	if c.role == Sink {
		checkPartitioner(c)
		return
	}
	checkPosition(c, KafkaStartMode, KafkaStartTime.Option, KafkaStartOffsets.Option)
}

func checkPartitioner(c *check) {
	switch name := KafkaPartitioner.Get(c.Options); {
	case name == "round-robin" && kafkaKeyFields.isSet(c.Options):
		c.conflict(KafkaPartitioner.Key, kafkaKeyFields.Key).hint("'round-robin' would scatter the messages of one key")
	case slices.Contains(KafkaPartitioner.Values, name):
	case strings.Contains(name, "."):
		c.needsFlink("a partitioner class works only on Flink")
	default:
		c.badValue(KafkaPartitioner.Key, "one of %s, or a class", quoteAll(KafkaPartitioner.Values)).suggest(name, KafkaPartitioner.Values)
	}
}

func upsertKafkaRules(c *check) {
	if len(c.PrimaryKey) == 0 {
		c.fail(diag.ConnectorSchema, AtUse, "", "table %q needs a PRIMARY KEY, which connector 'upsert-kafka' uses as the message's key", c.Name).
			hint("add PRIMARY KEY (...) NOT ENFORCED")
		return
	}
	if sharedKafkaRules(c) != types.Insert && !c.match.Unverified {
		c.badValue(kafkaValueFormat.Key, "a format of plain rows, such as 'json'")
	}
	c.match.Changelog = types.UpdateAfter | types.Delete
	if c.role == Sink {
		c.match.Changelog |= types.Insert
	}
	if (UpsertFlushRows.Get(c.Options) > 0) != (UpsertFlushInterval.Get(c.Options) > 0) {
		c.fail(diag.ConflictingOptions, AtOptions, "", "'%s' and '%s' must both be above zero, or neither", UpsertFlushRows.Key, UpsertFlushInterval.Key)
	}
}

// sharedKafkaRules returns the changes that the value's format carries.
func sharedKafkaRules(c *check) types.Changelog {
	switch topics, pattern := KafkaTopics.isSet(c.Options), KafkaTopicPattern.isSet(c.Options); {
	case topics && pattern:
		c.conflict(KafkaTopicPattern.Key, KafkaTopics.Key)
	case pattern:
		c.checkPattern(KafkaTopicPattern.Key)
	case !topics:
		c.missing(KafkaTopics.Option, "connector '"+c.connector.Name+"'")
	case len(KafkaTopics.Get(c.Options)) == 0:
		c.badValue(KafkaTopics.Key, "the name of a topic")
	}
	if c.role == Scan {
		checkPosition(c, KafkaEndMode, KafkaEndTime.Option, KafkaEndOffsets.Option)
		c.setBounded(KafkaEndMode.Get(c.Options) != "unbounded", "set '"+KafkaEndMode.Key+"' = 'latest-offset'")
	} else if KafkaExactlyOnce(c.Options) {
		c.needs(guaranteeOption(c.Options), KafkaTransactionPrefix.Option)
	}

	if mechanism := cmp.Or(c.Options["properties.sasl.mechanism"], "GSSAPI"); strings.HasPrefix(strings.ToUpper(c.Options["properties.security.protocol"]), "SASL") && !slices.Contains(KafkaMechanisms, strings.ToUpper(mechanism)) {
		c.needsFlink("the SASL mechanism %s works only on Flink", mechanism)
	}
	key, value := KafkaLayout(c.Options, c.Columns, c.PrimaryKey)
	checkKeyPrefix(c, key)
	if KafkaKeyFormat.isSet(c.Options) && len(key) > 0 && c.formatOf(KafkaKeyFormat, pick(c.Columns, key)) != types.Insert && !c.match.Unverified {
		c.badValue(KafkaKeyFormat.Key, "a format of plain rows, such as 'json'")
	}
	selector := KafkaValueFormat(c.Options)
	if format := c.formats[selector.Key].format; format != nil {
		c.match.Metadata = slices.Clone(c.match.Metadata)
		for _, m := range format.Metadata {
			m.Key = valuePrefix + m.Key
			c.match.Metadata = append(c.match.Metadata, m)
		}
	}
	return c.formatOf(selector, pick(c.Columns, value))
}

func pick(columns []types.Field, indexes []int) []types.Field {
	picked := make([]types.Field, len(indexes))
	for i, index := range indexes {
		picked[i] = columns[index]
	}
	return picked
}

func checkKeyPrefix(c *check, key []int) {
	prefix := KafkaKeyPrefix.Get(c.Options)
	if prefix == "" {
		return
	}
	if kafkaValueFields.Get(c.Options) == "ALL" {
		c.fail(diag.ConflictingOptions, AtKey, KafkaKeyPrefix.Key, "option '%s' needs '%s' = 'EXCEPT_KEY'", KafkaKeyPrefix.Key, kafkaValueFields.Key)
	}
	for _, column := range pick(c.Columns, key) {
		if !strings.HasPrefix(column.Name, prefix) {
			c.fail(diag.ConflictingOptions, AtValue, KafkaKeyPrefix.Key, "key column %q does not start with '%s', as '%s' demands", column.Name, prefix, KafkaKeyPrefix.Key)
		}
	}
}

func checkPosition(c *check, mode Typed[string], timestamp, specific Option) {
	switch mode.Get(c.Options) {
	case "timestamp":
		c.needs(mode, timestamp)
	case "specific-offsets":
		c.needs(mode, specific)
		if len(KafkaTopics.Get(c.Options)) != 1 {
			c.fail(diag.ConflictingOptions, AtValue, mode.Key, "'%s' = 'specific-offsets' needs a single 'topic'", mode.Key)
		}
	case "group-offsets":
		if !KafkaGroup.isSet(c.Options) {
			c.missing(KafkaGroup.Option, "'"+mode.Key+"' = 'group-offsets'").
				hint("name a consumer group, or set '%s' to another mode, such as '%s'", mode.Key, mode.Values[1])
		}
	}
}

var offsetPair = regexp.MustCompile(`^partition:(\d+),offset:(\d+)$`)

func parseOffsets(raw string) (map[int32]int64, error) {
	found := map[int32]int64{}
	malformed := errors.New("offsets such as 'partition:0,offset:42;partition:1,offset:300'")
	for pair := range strings.SplitSeq(strings.TrimRight(raw, ";"), ";") {
		parts := offsetPair.FindStringSubmatch(pair)
		if parts == nil {
			return nil, malformed
		}
		partition, badPartition := strconv.ParseInt(parts[1], 10, 32)
		offset, badOffset := strconv.ParseInt(parts[2], 10, 64)
		if badPartition != nil || badOffset != nil {
			return nil, malformed
		}
		found[int32(partition)] = offset
	}
	return found, nil
}
