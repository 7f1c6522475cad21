package spec

import (
	"strings"

	"sluice/internal/base/jar"
)

func jdbcTwin(options Options, request TwinRequest) *TwinTable {
	if jdbcDialect(JDBCURL.Get(options)) != "mysql" || JDBCQuery.IsSet(options) {
		return nil
	}
	// A sink's statements are about the table itself.
	twin := WithoutPrefixes(options, "scan.partition.", EmbeddedPrefix+"sink.", JDBCPoll.Key)
	twin[JDBCTable.Key] += TwinSuffix
	if database := request.Servers["mysql"]; database != "" {
		twin = WithoutPrefixes(twin, JDBCUser.Key, JDBCPassword.Key)
		twin[JDBCURL.Key] = database
	}
	return &TwinTable{Options: twin, Bounded: true}
}

func jdbcLocation(options Options) string {
	scheme, rest, ok := strings.Cut(strings.TrimPrefix(JDBCURL.Get(options), "jdbc:"), "://")
	if !ok {
		return ""
	}
	rest = rest[:strings.IndexAny(rest+"?", "?;")]
	host, database, _ := strings.Cut(rest[strings.LastIndex(rest, "@")+1:], "/")
	if scheme == "mysql" && !strings.Contains(host, ":") {
		host += ":3306"
	}
	return scheme + "://" + host + "/" + database + "/" + JDBCTable.Get(options)
}

func jdbcJars(options Options) []jar.Need {
	dialect := strings.Replace(jdbcDialect(JDBCURL.Get(options)), "postgresql", "postgres", 1)
	return []jar.Need{{Kind: jar.Connector, Name: "jdbc"}, {Kind: jar.Dialect, Name: dialect}, {Kind: jar.Driver, Name: dialect}}
}

var jdbcDrivers = map[string]string{
	"mysql":     "com.mysql:mysql-connector-j",
	"postgres":  "org.postgresql:postgresql",
	"oracle":    "com.oracle.database.jdbc:ojdbc11",
	"sqlserver": "com.microsoft.sqlserver:mssql-jdbc",
}

func jdbcArtifact(need jar.Need, flink jar.Release) string {
	switch {
	case need.Kind == jar.Driver:
		return jdbcDrivers[need.Name]
	case need.Kind != jar.Dialect && need.Name != "jdbc":
		return ""
	case flink.Major < 2:
		return flink.ConnectorArtifact("flink-connector-jdbc")
	case need.Kind == jar.Dialect:
		return flink.ConnectorArtifact("flink-connector-jdbc-" + need.Name)
	}
	return flink.ConnectorArtifact("flink-connector-jdbc-core")
}

var jdbcLegacy = &Legacy{
	Keys: map[string]string{
		"url": JDBCURL.Key, "driver": "driver", "username": JDBCUser.Key, "password": JDBCPassword.Key, "table": JDBCTable.Key,
		"read.partition.column": JDBCSplitColumn.Key, "read.partition.num": JDBCSplitCount.Key,
		"read.partition.lower-bound": JDBCSplitLow.Key, "read.partition.upper-bound": JDBCSplitHigh.Key,
		"read.fetch-size": "scan.fetch-size", "lookup.cache.max-rows": cacheRows.Key, "lookup.cache.ttl": cacheAfterWrite.Key,
		"lookup.max-retries": JDBCLookupRetries.Key, "write.flush.max-rows": JDBCFlushRows.Key,
		"write.flush.interval": JDBCFlushInterval.Key, "write.max-retries": JDBCWriteRetries.Key,
	},
	AnyUpdateMode: true,
	Translate: func(t *Translation) {
		if JDBCUser.IsSet(t.Modern) && !JDBCPassword.IsSet(t.Modern) {
			t.Modern[JDBCPassword.Key] = ""
		}
		// The legacy cache needed both limits, and -1 turned either off.
		if cacheRows.IsSet(t.Modern) && cacheAfterWrite.IsSet(t.Modern) && t.Modern[cacheRows.Key] != "-1" {
			t.Modern[lookupCache.Key] = "PARTIAL"
		} else {
			delete(t.Modern, cacheRows.Key)
			delete(t.Modern, cacheAfterWrite.Key)
		}
		for key, legacyDefault := range map[string]string{JDBCFlushRows.Key: "5000", JDBCFlushInterval.Key: "0s"} {
			if _, set := t.Modern[key]; !set {
				t.Modern[key] = legacyDefault
			}
		}
	},
}
