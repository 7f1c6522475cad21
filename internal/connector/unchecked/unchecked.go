// Package unchecked lists the connectors that exist for Flink and have no declaration here. A table may use one, with a
// warning that Flink will judge its options.
package unchecked

import (
	"sluice/internal/base/jar"
	"sluice/internal/connector/spec"
)

// Connectors is that list.
var Connectors = []spec.Unchecked{
	{Name: "cassandra"},
	{Name: "clickhouse"},
	flinkCDC("db2-cdc"),
	{Name: "delta"},
	{Name: "doris"},
	{Name: "dynamic-kafka"},
	{Name: "dynamodb"},
	{Name: "elasticsearch-6"},
	{Name: "elasticsearch-7", Aliases: []string{"elasticsearch"}},
	{Name: "elasticsearch-8"},
	{Name: "faker"},
	{Name: "firehose"},
	{Name: "fluss"},
	{Name: "hbase-1.4"},
	{Name: "hbase-2.2", Aliases: []string{"hbase"}},
	{Name: "hive"},
	{Name: "http-sink"},
	{Name: "hudi"},
	{Name: "iceberg"},
	{Name: "kinesis"},
	{Name: "kudu"},
	{Name: "mongodb"},
	flinkCDC("mongodb-cdc"),
	{Name: "oceanbase"},
	flinkCDC("oceanbase-cdc"),
	{Name: "opensearch"},
	{Name: "opensearch-2"},
	flinkCDC("oracle-cdc"),
	{Name: "paimon"},
	flinkCDC("postgres-cdc"),
	{Name: "prometheus"},
	{Name: "pulsar"},
	{Name: "rabbitmq"},
	{Name: "redis"},
	{Name: "rest-lookup"},
	{Name: "rocketmq"},
	{Name: "savepoint"},
	flinkCDC("sqlserver-cdc"),
	{Name: "starrocks"},
	flinkCDC("tidb-cdc"),
	{Name: "upsert-pulsar"},
	flinkCDC("vitess-cdc"),
}

func flinkCDC(name string) spec.Unchecked {
	return spec.Unchecked{Name: name, Artifact: jar.FlinkGroup + "flink-sql-connector-" + name}
}
