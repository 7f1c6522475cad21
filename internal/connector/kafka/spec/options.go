package kafkaspec

import (
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"sluice/internal/connector/spec"
	"sluice/internal/sql/types"
)

// Mechanisms are the ways to log in that the embedded engine has.
var Mechanisms = []string{"PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"}

// Options that say where to connect, and how.
var (
	Servers      = spec.Text("properties.bootstrap.servers", "Broker addresses, separated by commas.", spec.Required, spec.Address)
	Topics       = spec.List("topic", "The topic, or several separated by semicolons.")
	TopicPattern = spec.Text("topic-pattern", "A regular expression that selects the topics.")
	Group        = spec.Text("properties.group.id",
		"The consumer group whose offsets are read, and committed with each checkpoint.", spec.Only(spec.Scan))
	protocol = spec.Text("properties.security.protocol", "How to connect.",
		spec.Offering("PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL"))
	mechanism  = spec.Text("properties.sasl.mechanism", "How to log in.", spec.Offering(Mechanisms...))
	login      = spec.Text("properties.sasl.jaas.config", "The login module, with the user and the password.", spec.Secret)
	Properties = spec.Text("properties.*",
		"Passed to Flink's Kafka client, without the prefix. The embedded engine obeys those listed in kafka.md, and warns of others.")
)

// Options that say how a row becomes a message.
var (
	Format      = spec.FormatChoice("format", "The format of a message's value.")
	valueFormat = spec.FormatChoice("value.format", "The same as format, with options prefixed by value.")
	KeyFormat   = spec.FormatChoice("key.format", "The format of a message's key.")
	keyFields   = spec.List("key.fields", "The columns that make up the key.")
	KeyPrefix   = spec.Text("key.fields-prefix", "A prefix of the key's columns that the key's format does not see.")
	valueFields = spec.Enum("value.fields-include", "Whether the value repeats the key's columns.",
		[]string{"ALL", "EXCEPT_KEY"}, spec.Default("ALL"))
)

var offsets = spec.Custom("offsets", parseOffsets)

// Options of the source.
var (
	StartMode = spec.Enum("scan.startup.mode", "Where reading begins.",
		[]string{"group-offsets", "earliest-offset", "latest-offset", "timestamp", "specific-offsets"},
		spec.Default("group-offsets"), spec.Only(spec.Scan))
	StartTime    = spec.Long("scan.startup.timestamp-millis", "The start in mode timestamp.", spec.Only(spec.Scan))
	StartOffsets = offsets("scan.startup.specific-offsets", "The start in mode specific-offsets.", spec.Only(spec.Scan))

	EndMode = spec.Enum("scan.bounded.mode", "Where reading ends.",
		[]string{"unbounded", "latest-offset", "group-offsets", "timestamp", "specific-offsets"},
		spec.Default("unbounded"), spec.Only(spec.Scan))
	EndTime    = spec.Long("scan.bounded.timestamp-millis", "The end in mode timestamp.", spec.Only(spec.Scan))
	EndOffsets = offsets("scan.bounded.specific-offsets", "The end in mode specific-offsets.", spec.Only(spec.Scan))

	Discovery = spec.Duration("scan.topic-partition-discovery.interval",
		"How often to look for new topics and partitions; 0 never looks.", spec.Default("5min"), spec.Only(spec.Scan))
)

var guarantees = []string{"at-least-once", "none", "exactly-once"}

// Options of the sink.
var (
	Partitioner = spec.Text("sink.partitioner", "How messages are spread over partitions; a class name works only on Flink.",
		spec.Offering("default", "fixed", "round-robin"), spec.Default("default"), spec.Only(spec.Sink))
	guarantee = spec.Enum("sink.delivery-guarantee",
		"exactly-once commits a transaction with each checkpoint. "+
			"Without checkpoints the embedded engine warns, and writes without transactions.",
		guarantees, spec.Default("at-least-once"), spec.Only(spec.Sink))
	semantic = spec.Enum("sink.semantic", "Overrides sink.delivery-guarantee.", guarantees, spec.Deprecated, spec.Only(spec.Sink))

	TransactionPrefix = spec.Text("sink.transactional-id-prefix",
		"Starts the ids of transactions; unique to the job.", spec.Only(spec.Sink))
	transactionNaming = spec.Enum("sink.transaction-naming-strategy", "How Flink names transactions.",
		[]string{"INCREMENTING", "POOLING"}, spec.Default("INCREMENTING"), spec.Only(spec.Sink), spec.NoEffect)

	FlushRows = spec.Integer("sink.buffer-flush.max-rows", "How many keys to buffer, keeping the last change of each.",
		spec.Default("0"), spec.Only(spec.Sink))
	FlushInterval = spec.Duration("sink.buffer-flush.interval", "How long to buffer them.", spec.Default("0s"), spec.Only(spec.Sink))
)

var (
	sharedOptions = spec.Declare(
		Servers, Topics, TopicPattern, Group, protocol, mechanism, login, Properties,
		KeyPrefix, valueFields,
		EndMode, EndTime, EndOffsets, Discovery, spec.ScanParallelism,
		spec.SinkParallelism, guarantee, TransactionPrefix, transactionNaming,
	)
	plainOptions = slices.Concat(sharedOptions, spec.Declare(
		Format, valueFormat, KeyFormat, keyFields,
		StartMode, StartTime, StartOffsets,
		Partitioner, semantic,
	))
	upsertOptions = slices.Concat(sharedOptions, spec.Declare(
		spec.FormatChoice(KeyFormat.Key, KeyFormat.Doc, spec.Required),
		spec.FormatChoice(valueFormat.Key, Format.Doc, spec.Required),
		FlushRows, FlushInterval,
	))
)

// ValueFormat returns the option that selects the format of this table's values.
func ValueFormat(options spec.Options) spec.Typed[string] {
	if Format.IsSet(options) {
		return Format
	}
	return valueFormat
}

// ExactlyOnce reports whether the sink writes in transactions.
func ExactlyOnce(options spec.Options) bool {
	return guaranteeOption(options).Get(options) == "exactly-once"
}

func guaranteeOption(options spec.Options) spec.Typed[string] {
	if semantic.IsSet(options) {
		return semantic
	}
	return guarantee
}

// Layout returns the indexes of the physical columns that make up a message's key and its value.
func Layout(options spec.Options, columns []types.Field, primaryKey []string) (key, value []int) {
	names := keyFields.Get(options)
	if spec.ConnectorName.Get(options) == UpsertName {
		names = primaryKey
	}
	for _, name := range names {
		if i := columnIndex(columns, name); i >= 0 {
			key = append(key, i)
		}
	}
	for i := range columns {
		if valueFields.Get(options) == "ALL" || !slices.Contains(key, i) {
			value = append(value, i)
		}
	}
	return key, value
}

func columnIndex(columns []types.Field, name string) int {
	return slices.IndexFunc(columns, func(f types.Field) bool { return f.Name == name })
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
