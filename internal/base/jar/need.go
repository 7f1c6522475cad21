package jar

import (
	"fmt"
	"slices"
	"strings"
)

// Need is something that a script needs on Flink's class path.
type Need struct {
	Kind NeedKind `json:"kind"`
	// Name is the factory's, or a word in the name of the driver's or the dialect's class.
	Name string `json:"name"`
}

// NeedKind says what is needed.
type NeedKind string

// The kinds of need.
const (
	Connector NeedKind = "connector"
	Format    NeedKind = "format"
	Catalog   NeedKind = "catalog"
	Driver    NeedKind = "JDBC driver"
	Dialect   NeedKind = "JDBC dialect"
)

func (n Need) String() string { return fmt.Sprintf("the %s '%s'", n.Kind, n.Name) }

// Shipped reports whether every Flink has what is needed.
func (n Need) Shipped() bool {
	return slices.Contains([]string{
		"filesystem", "datagen", "print", "blackhole", "generic_in_memory", "sluice-rows",
		"csv", "json", "raw", "debezium-json", "canal-json", "maxwell-json", "ogg-json",
	}, n.Name)
}

var drivers = map[string]string{
	"mysql": "com.mysql:mysql-connector-j", "postgres": "org.postgresql:postgresql",
	"oracle": "com.oracle.database.jdbc:ojdbc11", "sqlserver": "com.microsoft.sqlserver:mssql-jdbc",
}

// Source says where to get a jar that meets the need on a version of Flink.
func (n Need) Source(flink string) string {
	const group = "org.apache.flink:"
	major, minor := ParseRelease(flink).Major, ParseRelease(flink).Minor
	built := fmt.Sprintf(", in its newest version that ends in -%d.%d or an earlier -%[1]d.x", major, minor)
	artifact := ""
	switch name := strings.TrimPrefix(n.Name, "upsert-"); {
	case n.Kind == Driver:
		artifact = drivers[name]
	case n.Kind == Format && slices.Contains([]string{"avro", "orc", "parquet", "protobuf"}, name):
		artifact = group + "flink-sql-" + name + ":" + flink
	case n.Kind == Format && strings.HasSuffix(name, "avro-confluent"):
		artifact = group + "flink-sql-avro-confluent-registry:" + flink
	case major < 2 && (n.Kind == Dialect || name == "jdbc"):
		artifact = group + "flink-connector-jdbc" + built
	case n.Kind == Dialect:
		artifact = group + "flink-connector-jdbc-" + name + built
	case name == "jdbc":
		artifact = group + "flink-connector-jdbc-core" + built
	case name == "kafka":
		artifact = group + "flink-sql-connector-kafka" + built
	case strings.HasSuffix(name, "-cdc"):
		artifact = group + "flink-sql-connector-" + name
	}
	if artifact == "" {
		return fmt.Sprintf("its maker's jar for Flink %d.%d", major, minor)
	}
	return "Maven Central's " + artifact
}
