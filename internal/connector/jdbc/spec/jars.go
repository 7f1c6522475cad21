package jdbcspec

import (
	"strings"

	"sluice/internal/base/jar"
	"sluice/internal/connector/spec"
)

func jars(options spec.Options) []jar.Need {
	dialect := strings.Replace(subprotocol(URL.Get(options)), "postgresql", "postgres", 1)
	return []jar.Need{{Kind: jar.Connector, Name: Name}, {Kind: jar.Dialect, Name: dialect}, {Kind: jar.Driver, Name: dialect}}
}

var drivers = map[string]string{
	"mysql":     "com.mysql:mysql-connector-j",
	"postgres":  "org.postgresql:postgresql",
	"oracle":    "com.oracle.database.jdbc:ojdbc11",
	"sqlserver": "com.microsoft.sqlserver:mssql-jdbc",
}

func artifact(need jar.Need, flink jar.Release) string {
	switch {
	case need.Kind == jar.Driver:
		return drivers[need.Name]
	case need.Kind != jar.Dialect && need.Name != Name:
		return ""
	case flink.Major < 2:
		return flink.ConnectorArtifact("flink-connector-jdbc")
	case need.Kind == jar.Dialect:
		return flink.ConnectorArtifact("flink-connector-jdbc-" + need.Name)
	}
	return flink.ConnectorArtifact("flink-connector-jdbc-core")
}
