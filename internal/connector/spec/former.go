package spec

import (
	"strings"

	"sluice/internal/sql/plan"
)

// Former names, for the callers that have not moved to the connectors' own declarations.
var (
	KafkaTopics       = List("topic", "")
	KafkaTopicPattern = Text("topic-pattern", "")
	KafkaGroup        = Text("properties.group.id", "")
	KafkaKeyFormat    = Text("key.format", "")
	KafkaStartMode    = Enum("scan.startup.mode", "",
		[]string{"group-offsets", "earliest-offset", "latest-offset", "timestamp", "specific-offsets"})
	KafkaStartTime    = Text("scan.startup.timestamp-millis", "")
	KafkaStartOffsets = Text("scan.startup.specific-offsets", "")
	KafkaPartitioner  = Text("sink.partitioner", "")
	FilePath          = Text("path", "")
	FileFormat        = Text("format", "")
	FilePathPattern   = Text("source.path.regex-pattern", "")
	FileRollSize      = Text("sink.rolling-policy.file-size", "")
	GenRate           = Text("rows-per-second", "")
	GenRows           = Text("number-of-rows", "")
	GenKind           = Text("fields.#.kind", "")
	GenStart          = Text("fields.#.start", "")
	GenEnd            = Text("fields.#.end", "")
	GenLength         = Text("fields.#.length", "")
	GenMin            = Text("fields.#.min", "")
	GenMax            = Text("fields.#.max", "")

	Steers = AffectsAddress
)

// Former names of givenspec's.
const (
	Given         = "sluice-rows"
	GivenRows     = "rows"
	GivenChanges  = "changes"
	GivenMetadata = "metadata."
)

// IsKafka reports whether a connector's tables are topics.
func IsKafka(connector string) bool {
	return Named(connector) != nil && strings.HasSuffix(connector, "kafka")
}

// Twin forwards to TwinOf.
func Twin(options Options, brokers, database string, bounded bool) Options {
	request := TwinRequest{Servers: map[string]string{"kafka": brokers, "mysql": database}, Bounded: bounded}
	if twin, err := TwinOf(&plan.Table{Connector: ConnectorName.Get(options), Options: options}, request); err == nil {
		return twin.Options
	}
	return nil
}
