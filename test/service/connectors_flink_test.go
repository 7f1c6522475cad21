//go:build services

package service

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"sluice/test/support/testservice"
)

// wireCase is a table that both engines write, and that each then reads from the other.
type wireCase struct {
	columns string
	options []string
	// changes are its input, and what a reader must find, as debezium-json.
	changes []string
}

func wireCases() map[string]wireCase {
	const (
		flat = "id INT NOT NULL, s STRING, b BOOLEAN, i8 TINYINT, i16 SMALLINT, i64 BIGINT, f FLOAT, d DOUBLE, n DECIMAL(38, 10), " +
			"bin BYTES, dt DATE, tm TIME, ts TIMESTAMP(3), " +
			"a ARRAY<INT>, r ROW<x INT, y STRING>"
		nested = flat + ", m MAP<STRING, ARRAY<ROW<z DOUBLE>>>"
		full   = `"s":"a,\"b\"\n día ` +
			`日本","b":true,"i8":-128,"i16":32767,"i64":-9223372036854775808,"f":1.1,"d":1.0E-300,` +
			`"n":-1234567890123456789012345678.0123456789,"bin":"AP+A",` +
			`"dt":"1969-12-31","tm":"23:59:58","ts":"2024-02-29 12:34:56.789","a":[1,2],"r":{"x":1,"y":"z"}`
		empty = `"s":null,"b":null,"i8":null,"i16":null,"i64":null,"f":null,"d":null,"n":null,` +
			`"bin":null,"dt":null,"tm":null,"ts":null,"a":null,"r":null`
		deep = `,"m":{"k":[{"z":0.5},null]}`
	)
	added := func(id int, fields string) string {
		return fmt.Sprintf(`{"before":null,"after":{"id":%d%s},"op":"c"}`, id, strings.TrimSuffix(","+fields, ","))
	}
	var plain, rich, ids []string
	for id := range 12 {
		plain = append(plain, added(id, full))
		ids = append(ids, added(id*1001, ""))
		rich = append(rich, added(id, []string{full + deep, empty + `,"m":null`}[id%2]))
	}
	changing := slices.Concat(rich, []string{`{"before":{"id":0,` + full + deep + `},"after":null,"op":"d"}`, added(0, empty+`,"m":{}`)})
	keyed := func(key, value string, more ...string) []string {
		return append(more, "key.fields=id", "key.format="+key, "value.format="+value)
	}
	const upsert = nested + ", PRIMARY KEY (id) NOT ENFORCED"
	return map[string]wireCase{
		"csv":  {flat, keyed("csv", "csv"), plain},
		"json": {nested, keyed("json", "json", "value.fields-include=EXCEPT_KEY"), rich},
		"raw":  {"id INT", keyed("raw", "raw"), ids},
		"avro": {nested, keyed("avro", "avro"), rich},
		"avro_instants": {"id INT, ltz TIMESTAMP_LTZ(3), ts TIMESTAMP(6), ms MULTISET<STRING>",
			keyed("raw", "avro", "value.avro.timestamp_mapping.legacy=false"),
			[]string{added(1, `"ltz":"2024-02-29 12:34:56.789Z","ts":"1960-02-29 12:34:56.789","ms":{"a":2}`)}},
		"debezium":    {nested, keyed("json", "debezium-json"), changing},
		"canal":       {nested, keyed("json", "canal-json"), changing},
		"maxwell":     {nested, keyed("json", "maxwell-json"), changing},
		"upsert_json": {upsert, []string{"connector=upsert-kafka", "key.format=json", "value.format=json"}, changing},
		"upsert_avro": {upsert, []string{
			"connector=upsert-kafka", "key.format=avro", "value.format=avro", "value.fields-include=EXCEPT_KEY",
		}, changing},
	}
}

func TestFlinkAndSluiceReadEachOthersMessages(t *testing.T) {
	s := flinkServer(t)
	broker := testservice.Kafka(t)
	k := topicsAt(t, broker.Addr)
	cases := wireCases()
	var tables string
	topic := map[string]string{}
	inserts := map[string]string{}
	for name, c := range cases {
		declare := func(table, columns string, partitions int32, options ...string) {
			topic[table] = broker.NewTopic(t, partitions)
			options = append(slices.Clone(options), "topic="+topic[table], untilLatest)
			if options[0] != "connector=upsert-kafka" {
				options = append(options, fromEarliest)
			}
			tables += k.table(table, columns, options...)
		}
		columns, _, _ := strings.Cut(c.columns, ", PRIMARY KEY")
		if slices.ContainsFunc(c.changes, func(change string) bool { return strings.HasSuffix(change, `"op":"d"}`) }) {
			declare(name+"_in", c.columns, 1, "format=debezium-json")
			k.send(topic[name+"_in"], 0, c.changes...)
		} else {
			declare(name+"_in", c.columns, 1, "format=json")
			for _, change := range c.changes {
				k.send(topic[name+"_in"], 0, strings.TrimSuffix(strings.TrimPrefix(change, `{"before":null,"after":`), `,"op":"c"}`))
			}
		}
		for _, writer := range []string{"sluice", "flink"} {
			declare(name+"_"+writer, c.columns, 5, c.options...)
			declare(name+"_"+writer+"_read", columns, 1, "format=debezium-json")
			inserts["by "+writer] += fmt.Sprintf("INSERT INTO %s_%s SELECT * FROM %[1]s_in;\n", name, writer)
			inserts["from "+writer] += fmt.Sprintf("INSERT INTO %s_%s_read SELECT * FROM %[1]s_%[2]s;\n", name, writer)
		}
	}
	run := func(cluster, inserts string) {
		s.await("jobs/"+s.expect(201, "POST jobs", object{
			"cluster": cluster,
			"sql":     tables + "EXECUTE STATEMENT SET BEGIN\n" + inserts + "END",
		}).ID, "finished")
	}
	run("", inserts["by sluice"])
	run("main", inserts["by flink"]+inserts["from sluice"])
	run("", inserts["from flink"])

	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			written := map[string][]string{}
			for _, writer := range []string{"sluice", "flink"} {
				for _, r := range k.records(topic[name+"_"+writer]) {
					written[writer] = append(written[writer],
						fmt.Sprintf("partition %d, key %q, tombstone %t, value %q", r.Partition, r.Key, r.Value == nil, r.Value))
				}
				t.Run("written by "+writer, func(t *testing.T) {
					equal(t, slices.Sorted(slices.Values(k.values(topic[name+"_"+writer+"_read"]))),
						slices.Sorted(slices.Values(c.changes)))
				})
			}
			equal(t, written["sluice"], written["flink"])
		})
	}
}

func TestFlinkAndSluiceWriteTheSameToMySQL(t *testing.T) {
	s := flinkServer(t)
	written := map[string][]string{}
	for _, cluster := range []string{"", "main"} {
		db, columns := everyType(t)
		must(db.Exec("UPDATE a SET tm = '23:59:58' WHERE id = 1")) // Flink drops the fraction of a TIME, which Sluice keeps.
		must(db.Exec("CREATE TABLE counts (s VARCHAR(10) PRIMARY KEY, n BIGINT); CREATE TABLE dim (id INT, s TEXT); " +
			"INSERT INTO dim VALUES (1, 'x'), (1, 'y'), (2, 'x'), (3, 'z')"))
		s.await("jobs/"+s.expect(201, "POST jobs", object{"cluster": cluster, "sql": db.table("a", columns+", pt AS PROCTIME()",
			"scan.partition.column=id", "scan.partition.num=2", "scan.partition.lower-bound=1", "scan.partition.upper-bound=3") +
			db.table("b", columns) + db.table("dim", "id INT, s STRING") + db.table("counts",
			"s STRING, n BIGINT, PRIMARY KEY (s) NOT ENFORCED") + `EXECUTE STATEMENT SET BEGIN
			INSERT INTO b SELECT id, b, bit1, i8, i16, i64, u32, u64, f, d, n, c, s, e, j, bin, dt, tm, ts, stamp FROM a;
			INSERT INTO counts SELECT dim.s, COUNT(*) FROM a JOIN dim FOR SYSTEM_TIME AS OF a.pt ON a.id = dim.id
				GROUP BY dim.s HAVING COUNT(*) < 2; END`}).ID, "finished")
		equal(t, db.rows("SELECT * FROM counts ORDER BY s"), []string{"y|1", "z|1"})
		written[cluster] = db.rows("SELECT * FROM b")
	}
	equal(t, written[""], written["main"])
}
