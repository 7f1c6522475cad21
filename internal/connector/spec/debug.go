package spec

import (
	"maps"
	"slices"
	"strings"
)

// Given is the connector of a debug run's own rows. A script cannot name it.
const Given = "sluice-rows"

// The options of Given: its rows, the kinds of change that it may have, and before each metadata key, the
// member of a row that holds it.
const (
	GivenRows     = "rows"
	GivenChanges  = "changes"
	GivenMetadata = "metadata."
)

// TwinSuffix makes the name of a topic's or a table's twin, which debug runs may use instead.
const TwinSuffix = "_debug"

// IsKafka reports whether a connector's tables are topics.
func IsKafka(connector string) bool {
	return connector == kafka.Name || connector == UpsertKafka || connector == LegacyUpsertKafka
}

// Twin gives the options of a table's twin, or nil if it can have none. It lies beside the table, unless there
// are brokers or a database for twins. It is read from its start, and with bounded set, to its present end.
func Twin(options Options, brokers, database string, bounded bool) Options {
	twin := maps.Clone(options)
	name := ConnectorName.Get(options)
	drop := func(prefixes ...string) {
		maps.DeleteFunc(twin, func(key, _ string) bool {
			return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(key, prefix) })
		})
	}
	switch {
	case name == jdbc.Name && jdbcDialect(JDBCURL.Get(options)) == "mysql" && !JDBCQuery.isSet(options):
		drop("scan.partition.", embeddedPrefix+"sink.", JDBCPoll.Key) // A sink's statements are about the table itself.
		twin[JDBCTable.Key] += TwinSuffix
		if database != "" {
			drop(JDBCUser.Key, JDBCPassword.Key)
			twin[JDBCURL.Key] = database
		}
		return twin
	case !IsKafka(name) || !KafkaTopics.isSet(options):
		return nil
	case brokers != "":
		drop("properties.")
		twin[KafkaServers.Key] = brokers
	}
	twin[KafkaTopics.Key] = strings.Join(KafkaTopics.Get(options), TwinSuffix+";") + TwinSuffix
	drop(KafkaGroup.Key, kafkaGuarantee.Key, kafkaSemantic.Key)
	return FromStart(twin, bounded)
}

// FromStart gives a Kafka table's options for reading it from its start, and with bounded set, to its present end.
func FromStart(options Options, bounded bool) Options {
	options = maps.Clone(options)
	maps.DeleteFunc(options, func(key, _ string) bool {
		return strings.HasPrefix(key, "scan.startup.") || strings.HasPrefix(key, "scan.bounded.")
	})
	if ConnectorName.Get(options) != UpsertKafka {
		options[KafkaStartMode.Key] = "earliest-offset"
	}
	if bounded {
		options[KafkaEndMode.Key] = "latest-offset"
	}
	return options
}
