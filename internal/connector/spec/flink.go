package spec

import (
	"maps"
	"slices"
	"strings"

	"sluice/internal/base/jar"
)

// Needs lists what a table with these modern options needs on Flink's class path.
func Needs(options Options) []jar.Need {
	name := ConnectorName.Get(options)
	if name == LegacyUpsertKafka { // The runner has it, and hands the work to this one.
		name = kafka.Name
	}
	needs := []jar.Need{{Kind: jar.Connector, Name: name}}
	if dialect := strings.Replace(jdbcDialect(JDBCURL.Get(options)), "postgresql", "postgres", 1); name == jdbc.Name {
		needs = append(needs, jar.Need{Kind: jar.Dialect, Name: dialect}, jar.Need{Kind: jar.Driver, Name: dialect})
	} else if name == mysqlCDC.Name {
		needs = append(needs, jar.Need{Kind: jar.Driver, Name: "mysql"})
	}
	for _, selector := range []Typed[string]{kafkaFormat, KafkaKeyFormat, kafkaValueFormat} {
		if connectorNamed(name) != nil { // To another connector, "format" may mean something else.
			needs = append(needs, jar.Need{Kind: jar.Format, Name: selector.Get(options)})
		}
	}
	return slices.DeleteFunc(needs, func(n jar.Need) bool { return n.Name == "" || n.Shipped() })
}

// ReadOnly changes a source's options so that reading it on Flink disturbs no other reader.
func ReadOnly(options Options) Options {
	options = maps.Clone(options)
	switch ConnectorName.Get(options) {
	case kafka.Name, UpsertKafka, LegacyUpsertKafka:
		options["properties.enable.auto.commit"], options["properties.commit.offsets.on.checkpoint"] = "false", "false"
		options["properties.allow.auto.create.topics"] = "false"
	case mysqlCDC.Name:
		delete(options, "server-id") // MySQL drops the older of two readers with one id.
	}
	return options
}
