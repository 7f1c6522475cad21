package spec

import (
	"slices"
	"strings"
)

// Jar is something that a table needs on Flink beyond Flink's own lib folder.
type Jar struct {
	// Factory is the connector or format that the jar must provide, if it provides one.
	Factory string `json:"factory,omitempty"`
	// Class is a class that the jar must hold, for jars that provide no factory.
	Class string `json:"class,omitempty"`
	// Artifact is its Maven coordinates: group, artifact and, where known, version.
	Artifact string `json:"artifact,omitempty"`
}

const flinkGroup = "org.apache.flink:"

// bundled are the factories that come with Flink.
var bundled = []string{
	"filesystem", "datagen", "print", "blackhole", "csv", "json", "raw", "debezium-json", "canal-json", "maxwell-json", "ogg-json",
}

var kafkaReleases = map[string]string{"1.20": ":3.4.0-1.20", "2.0": ":4.0.1-2.0", "2.1": ":5.0.0-2.1", "2.2": ":5.0.0-2.2"}

// formatArtifacts are released with Flink itself.
var formatArtifacts = map[string]string{
	"avro": "flink-sql-avro", "avro-confluent": "flink-sql-avro-confluent-registry", "orc": "flink-sql-orc",
	"debezium-avro-confluent": "flink-sql-avro-confluent-registry", "parquet": "flink-sql-parquet", "protobuf": "flink-sql-protobuf",
}

var mysqlDriver = Jar{Class: "com.mysql.cj.jdbc.Driver", Artifact: "com.mysql:mysql-connector-j:8.4.0"}

// Jars lists what a table needs on a Flink of the given version, such as "2.2.0".
func Jars(options Options, flinkVersion string) []Jar {
	options, _ = Modernize(options)
	jars := connectorJars(options, flinkVersion)
	for _, selector := range []Typed[string]{kafkaFormat, KafkaKeyFormat, kafkaValueFormat} {
		name, set := selector.Lookup(options)
		jar := Jar{Factory: name}
		if artifact, known := formatArtifacts[name]; known {
			jar.Artifact = flinkGroup + artifact + ":" + flinkVersion
		}
		if set && !slices.Contains(bundled, name) && !slices.Contains(jars, jar) {
			jars = append(jars, jar)
		}
	}
	return jars
}

func connectorJars(options Options, flinkVersion string) []Jar {
	parts := strings.Split(flinkVersion, ".")
	minor := strings.Join(parts[:min(2, len(parts))], ".")
	switch name := ConnectorName.Get(options); name {
	case kafka.Name, LegacyUpsertKafka, UpsertKafka:
		return []Jar{{Factory: strings.TrimPrefix(name, "sluice-legacy-upsert-"), Artifact: flinkGroup + "flink-sql-connector-kafka" + kafkaReleases[minor]}}
	case mysqlCDC.Name:
		return []Jar{{Factory: name, Artifact: flinkGroup + "flink-sql-connector-mysql-cdc"}, mysqlDriver}
	case jdbc.Name:
		return jdbcJars(jdbcDialect(JDBCURL.Get(options)) == "mysql", parts[0] == "1")
	default:
		if name == "" || slices.Contains(bundled, name) {
			return nil
		}
		return []Jar{{Factory: name}}
	}
}

// jdbcJars allows for the connector having been split by dialect for Flink 2.
func jdbcJars(mysql, flink1 bool) []Jar {
	jars := []Jar{{Factory: jdbc.Name, Artifact: flinkGroup + "flink-connector-jdbc-core"}}
	if flink1 {
		jars[0].Artifact = flinkGroup + "flink-connector-jdbc"
	} else if mysql {
		jars = append(jars, Jar{Class: "org.apache.flink.connector.jdbc.mysql.database.MySqlFactory", Artifact: flinkGroup + "flink-connector-jdbc-mysql"})
	}
	if mysql {
		jars = append(jars, mysqlDriver)
	}
	return jars
}
