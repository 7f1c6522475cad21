package kafkaspec

import (
	"maps"
	"slices"
	"strings"

	"sluice/internal/base/suggest"
	"sluice/internal/connector/spec"
	"sluice/internal/sql/diag"
)

const propertyPrefix = "properties."

// The properties of Java's client whose values the embedded engine checks and obeys. Their keys have no prefix.
var (
	OffsetReset    = spec.Enum("auto.offset.reset", "", []string{"earliest", "latest", "none"}, spec.Default("none"), spec.Only(spec.Scan))
	Isolation      = spec.ExactEnum("isolation.level", "", []string{"read_uncommitted", "read_committed"}, spec.Only(spec.Scan))
	CommitsOffsets = spec.Boolean("commit.offsets.on.checkpoint", "", spec.Default("true"), spec.Only(spec.Scan))
	autoCommit     = spec.Boolean("enable.auto.commit", "", spec.Default("false"), spec.Only(spec.Scan))

	Compression = spec.ExactEnum("compression.type", "", []string{"none", "gzip", "snappy", "lz4", "zstd"}, spec.Only(spec.Sink))

	Linger          = spec.Long("linger.ms", "", spec.Default("5"), spec.Only(spec.Sink))
	MaxMessageBytes = spec.Integer("max.request.size", "", spec.Default("1048576"), spec.Only(spec.Sink))
	BufferBytes     = spec.Long("buffer.memory", "", spec.Default("33554432"), spec.Only(spec.Sink))
	DeliveryTimeout = spec.Integer("delivery.timeout.ms", "", spec.Default("120000"), spec.Only(spec.Sink))
	// TransactionTimeout is by default the most that brokers allow by theirs.
	TransactionTimeout = spec.Integer("transaction.timeout.ms", "", spec.Default("900000"), spec.Only(spec.Sink))

	Protocol = spec.Enum("security.protocol", "", protocol.Values, spec.Default("PLAINTEXT"))
)

var typedProperties = spec.Declare(
	OffsetReset, Isolation, CommitsOffsets, autoCommit, Protocol,
	Compression, Linger, MaxMessageBytes, BufferBytes, DeliveryTimeout, TransactionTimeout,
)

// textProperties are obeyed too, and take any value.
var textProperties = strings.Fields(`
	bootstrap.servers client.id group.id sasl.mechanism sasl.jaas.config
	ssl.truststore.location ssl.truststore.password ssl.truststore.certificates ssl.keystore.location ssl.keystore.password
	ssl.keystore.key ssl.keystore.certificate.chain ssl.key.password ssl.endpoint.identification.algorithm`)

// harmlessProperties tune Java's client, or ask for no more than the embedded engine always does. They change no row.
var harmlessProperties = strings.Fields(`
	acks retries retry.backoff.ms retry.backoff.max.ms enable.idempotence max.in.flight.requests.per.connection batch.size max.block.ms
	compression.gzip.level compression.lz4.level compression.zstd.level metadata.max.age.ms metadata.max.idle.ms
	fetch.min.bytes fetch.max.bytes fetch.max.wait.ms max.partition.fetch.bytes max.poll.records max.poll.interval.ms check.crcs
	session.timeout.ms heartbeat.interval.ms auto.commit.interval.ms partition.assignment.strategy group.instance.id group.protocol
	request.timeout.ms default.api.timeout.ms connections.max.idle.ms reconnect.backoff.ms reconnect.backoff.max.ms
	socket.connection.setup.timeout.ms socket.connection.setup.timeout.max.ms receive.buffer.bytes send.buffer.bytes
	client.rack client.id.prefix client.dns.lookup allow.auto.create.topics zookeeper.connect
	metric.reporters metrics.num.samples metrics.recording.level metrics.sample.window.ms enable.metrics.push
	register.consumer.metrics register.producer.metrics ssl.truststore.type ssl.keystore.type`)

// ClientProperties gives a table's properties without their prefix. Like Java's client, it trims their values.
func ClientProperties(options spec.Options) spec.Options {
	properties := Properties.All(options)
	for _, o := range typedProperties {
		if o.IsSet(properties) {
			properties[o.Key] = strings.TrimSpace(properties[o.Key])
		}
	}
	return properties
}

// SkipsToLatest reports whether a partition is read from its end when the offset that was to be read next is gone.
func SkipsToLatest(options spec.Options) bool {
	return OffsetReset.Get(ClientProperties(options)) == "latest" && StartOf(options) == "group-offsets"
}

// StartOf gives a table's startup mode.
func StartOf(options spec.Options) string {
	if spec.ConnectorName.Get(options) == UpsertName {
		return "earliest-offset"
	}
	return StartMode.Get(options)
}

func checkProperties(c *spec.Check) {
	given := ClientProperties(c.Options)
	known := slices.Concat(textProperties, harmlessProperties)
	for _, o := range typedProperties {
		known = append(known, o.Key)
		if !o.AppliesTo(c.Role) { // Java's producer does not look at the consumer's, nor the other way round.
			continue
		}
		if err := o.Validate(given); err != nil {
			c.BadValue(propertyPrefix+o.Key, "%v", err).Suggest(given[o.Key], o.Values)
		} else if o.Values == nil && strings.HasPrefix(given[o.Key], "-") {
			c.BadValue(propertyPrefix+o.Key, "at least 0")
		}
	}
	if c.Failed() {
		return
	}

	if c.Role == spec.Sink && ExactlyOnce(c.Options) && !TransactionTimeout.IsSet(given) {
		const differs = "Flink asks for transactions of an hour, which a broker refuses by default; the embedded engine asks for 15 minutes"
		c.FlinkDiffers(spec.AtValue, guaranteeOption(c.Options).Key, differs).
			WithHint("set '%s%s' = '%s'", propertyPrefix, TransactionTimeout.Key, TransactionTimeout.Default)
	}
	if start := StartOf(c.Options); c.Role == spec.Scan && OffsetReset.Get(given) == "latest" && start != "group-offsets" &&
		start != "latest-offset" {
		c.Warn(diag.IgnoredOption, spec.AtValue, propertyPrefix+OffsetReset.Key,
			"only 'group-offsets' skips to the latest offset; from '%s', every record that the topic still has is read", start)
	}
	if !c.ForFlink {
		warnOfIgnoredProperties(c, given, known)
	}
}

func warnOfIgnoredProperties(c *spec.Check, given spec.Options, known []string) {
	if c.Role == spec.Scan && autoCommit.Get(given) {
		c.Warn(diag.IgnoredOption, spec.AtKey, propertyPrefix+autoCommit.Key,
			"the embedded engine ignores 'enable.auto.commit'; it commits offsets only with each checkpoint").
			WithHint("SET 'execution.checkpointing.interval' to have offsets committed")
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if slices.Contains(known, name) || isBytesSerde(name, given[name]) {
			continue
		}
		problem := c.Warn(diag.IgnoredOption, spec.AtKey, propertyPrefix+name, "the embedded engine ignores the Kafka property '%s'", name)
		if near, ok := suggest.Closest(name, known); ok {
			problem.WithHint("did you mean '%s%s'?", propertyPrefix, near)
		}
	}
}

// isBytesSerde reports whether a property only names a serialiser that leaves a message's bytes as they are.
func isBytesSerde(name, class string) bool {
	class, isKafkas := strings.CutPrefix(class, "org.apache.kafka.common.serialization.")
	return isKafkas && strings.HasSuffix(name, "serializer") &&
		(strings.HasPrefix(class, "ByteArray") || strings.HasPrefix(class, "String"))
}
