package main

import (
	"fmt"

	"sluice/bench/internal/race"
)

// query aggregates the orders into a table of results.
type query struct {
	name string
	// columns and options are the results' own.
	columns, options string
	// buffer has the options that go with mini-batches.
	buffer string
	sql    string
}

const (
	measures       = "COUNT(*), SUM(quantity), SUM(cents), MAX(cents)"
	measureColumns = "orders BIGINT, quantity INT, cents BIGINT, largest BIGINT"
)

var queries = []query{{
	name:    "windows",
	columns: "product STRING, window_end TIMESTAMP(3), " + measureColumns,
	options: "'connector' = 'kafka', 'value.format' = 'json'",
	sql: "SELECT product, window_end, " + measures + " FROM TABLE(TUMBLE(TABLE orders, DESCRIPTOR(placed), INTERVAL '10' SECOND)) " +
		"GROUP BY product, window_start, window_end",
}, {
	name:    "upserts",
	columns: "product STRING, " + measureColumns + ", PRIMARY KEY (product) NOT ENFORCED",
	options: "'connector' = 'upsert-kafka', 'key.format' = 'json', 'value.format' = 'json'",
	buffer:  ", 'sink.buffer-flush.max-rows' = '50000', 'sink.buffer-flush.interval' = '1 s'",
	sql:     "SELECT product, " + measures + " FROM orders GROUP BY product",
}}

// producerSettings give Java's client the batches that Sluice's has. Both write idempotently.
const producerSettings = `'sink.delivery-guarantee' = 'at-least-once', 'properties.acks' = 'all', 'properties.compression.type' = 'none',
	'properties.linger.ms' = '5', 'properties.batch.size' = '1000000'`

func (q query) script(broker, input, output string, miniBatch bool) []string {
	if miniBatch {
		q.options += q.buffer
	}
	return append(race.Settings(*cores, miniBatch),
		fmt.Sprintf(`CREATE TABLE orders (
			id BIGINT, customer BIGINT, product STRING, quantity INT, cents BIGINT, country STRING, payment STRING,
			visit STRING, page STRING, agent STRING, placed TIMESTAMP(3), WATERMARK FOR placed AS placed - INTERVAL '2' SECOND
		) WITH ('connector' = 'kafka', 'properties.bootstrap.servers' = '%s', 'topic' = '%s', 'format' = 'json',
			'scan.startup.mode' = 'earliest-offset', 'scan.bounded.mode' = 'latest-offset')`, broker, input),
		fmt.Sprintf("CREATE TABLE results (%s) WITH (%s, 'properties.bootstrap.servers' = '%s', 'topic' = '%s', %s)",
			q.columns, q.options, broker, output, producerSettings),
		"INSERT INTO results "+q.sql,
	)
}
