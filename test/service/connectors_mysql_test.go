//go:build services

package service

import (
	"database/sql"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"sluice/test/support/testservice"
)

// shop is a database of a test's own.
type shop struct {
	*testservice.Database
	t *testing.T
}

func newShop(t *testing.T, statements string) shop {
	db := shop{testservice.MySQL(t).NewDatabase(t), t}
	must(db.Exec(statements))
	return db
}

// numbers is a subquery with the numbers from 1 to last in its column n. MySQL 5.7 has no recursive query.
func numbers(last int) string {
	const digits = "(SELECT 0 AS d UNION SELECT 1 UNION SELECT 2 UNION SELECT 3 UNION SELECT 4 " +
		"UNION SELECT 5 UNION SELECT 6 UNION SELECT 7 UNION SELECT 8 UNION SELECT 9)"
	sum := "1"
	var tables []string
	for place := 1; place < last; place *= 10 {
		sum += fmt.Sprintf(" + %[1]d * d%[1]d.d", place)
		tables = append(tables, fmt.Sprintf("%s AS d%d", digits, place))
	}
	return fmt.Sprintf("(SELECT %[1]s AS n FROM %[2]s WHERE %[1]s <= %[3]d) AS numbers", sum, strings.Join(tables, ", "), last)
}

func (db shop) url() string { return "url=" + db.URL() }

// table declares one. An option replaces the usual one of its key.
func (db shop) table(name, columns string, options ...string) string {
	for _, usual := range []string{"connector=jdbc", db.url(), "table-name=" + name, "username=" + db.User, "password=" + db.Password} {
		if key, _, _ := strings.Cut(usual, "="); !slices.ContainsFunc(options, func(o string) bool {
			return strings.HasPrefix(o, key+"=")
		}) {
			options = append(options, usual)
		}
	}
	return "CREATE TABLE " + name + " (" + columns + ")" + withClause(options...)
}

func (db shop) rows(query string) (lines []string) {
	rows := must(db.Query(query))
	defer func() { _ = rows.Close() }()
	for rows.Next() {
		var targets []any
		for range must(rows.Columns()) {
			targets = append(targets, new(sql.NullString))
		}
		equal(db.t, rows.Scan(targets...), nil)
		var fields []string
		for _, target := range targets {
			field := target.(*sql.NullString)
			fields = append(fields, map[bool]string{true: field.String, false: "NULL"}[field.Valid])
		}
		lines = append(lines, strings.Join(fields, "|"))
	}
	equal(db.t, rows.Err(), nil)
	return lines
}

func (db shop) comesTo(query string, want ...string) {
	db.t.Helper()
	eventually(db.t, func() (bool, any) {
		got := db.rows(query)
		return slices.Equal(got, want), got
	})
}

func realTopics(t *testing.T, partitions ...int32) (k *topics, names []string) {
	broker := testservice.Kafka(t)
	for _, count := range partitions {
		names = append(names, broker.NewTopic(t, count))
	}
	return topicsAt(t, broker.Addr), names
}

func TestMySQLGetsWindowsOfKafkaWithLookups(t *testing.T) {
	db := newShop(t,
		`CREATE TABLE customers (id BIGINT PRIMARY KEY, city TEXT); INSERT INTO customers VALUES (0, 'Oslo'), (1, 'Oslo'), (2, 'Lima');
		CREATE TABLE sales (since DATETIME(3), city VARCHAR(20), orders BIGINT, total DECIMAL(20, 2), PRIMARY KEY (since, city));
		INSERT INTO sales VALUES ('2024-01-01 00:00:00', 'Oslo', 1, 1)`)
	s := serve(t, "limits: {parallelism: 4}")
	k, topic := realTopics(t, 3)
	order := func(customer, second int) string {
		return fmt.Sprintf(`{"customer":%d,"amount":0.1,"ts":"2024-01-01 00:%02d:%02d"}`, customer, second/60, second%60)
	}
	for p := range int32(3) {
		var orders []string
		for second := range 150 {
			orders = append(orders, order(second%4, second))
		}
		k.send(topic[0], p, orders...)
	}
	s.startEmbedded("SET 'parallelism.default' = '2';" +
		k.table("orders",
			"customer BIGINT, amount DECIMAL(10, 2), ts TIMESTAMP(3), pt AS PROCTIME(), WATERMARK FOR ts AS ts - INTERVAL '5' SECOND",
			"topic="+topic[0], "format=json", fromEarliest) +
		db.table("customers", "id BIGINT, city STRING") +
		db.table("sales",
			"since TIMESTAMP(3), city STRING, orders BIGINT, total DECIMAL(20, 2), PRIMARY KEY (since, city) NOT ENFORCED") + `
		CREATE TEMPORARY VIEW placed AS SELECT ts, amount, COALESCE(c.city, 'unknown') AS city FROM orders o LEFT
			JOIN customers FOR SYSTEM_TIME AS OF o.pt AS c ON o.customer = c.id;
		INSERT INTO sales SELECT window_start, city, COUNT(*), SUM(amount) FROM TABLE(TUMBLE(TABLE placed, DESCRIPTOR(ts),
			INTERVAL '1' MINUTE)) GROUP BY window_start, window_end, city`)
	const all = "SELECT MINUTE(since), city, orders, total FROM sales ORDER BY since, city"
	want := []string{"0|Lima|45|4.50", "0|Oslo|90|9.00", "0|unknown|45|4.50", "1|Lima|45|4.50", "1|Oslo|90|9.00", "1|unknown|45|4.50"}
	db.comesTo(all, want...)
	for p := range int32(3) {
		k.send(topic[0], p, order(0, 190))
	}
	db.comesTo(all, append(want, "2|Lima|21|2.10", "2|Oslo|48|4.80", "2|unknown|21|2.10")...)
}

// everyType has a table a of extreme values, an empty one b like it, and their columns in Flink's types.
func everyType(t *testing.T) (db shop, columns string) {
	db = newShop(t, `CREATE TABLE a (id INT PRIMARY KEY, b BOOLEAN, bit1 BIT(1), i8 TINYINT, i16 SMALLINT, i64 BIGINT,
		u32 INT UNSIGNED, u64 BIGINT UNSIGNED, f FLOAT, d DOUBLE, n DECIMAL(38, 18),
			c CHAR(3), s TEXT, e ENUM('x', 'y'), j JSON, bin BLOB, dt DATE, tm TIME(3), ts DATETIME(6),
				stamp TIMESTAMP(3) NULL) CHARSET utf8mb4; CREATE TABLE b LIKE a;
		INSERT INTO a VALUES (1, TRUE, 1, -128, 32767, -9223372036854775808, 4294967295, 18446744073709551615, 1.2345678,
			1.7976931348623157e308, -12345678901234567890.123456789012345678,
			'abc', 'it''s \\ ? 日本 😀', 'y', '{"k": [1]}', x'00ff275c', '1000-01-01', '23:59:58.125', '9999-12-31 23:59:59.999999',
				'2024-03-10 02:30:00.5'),
			(2, FALSE, 0, 0, 0, 0, 0, 0, 0, 0, 0, '', '', 'x', 'null', '', '1970-01-01', '00:00:00',
				'1969-12-31 23:59:59.000001', '2000-01-01');
		INSERT INTO a (id) VALUES (3)`)
	return db,
		"id INT, b BOOLEAN, bit1 BOOLEAN, i8 TINYINT, i16 SMALLINT, i64 BIGINT, u32 BIGINT, u64 DECIMAL(20, 0), f FLOAT, d DOUBLE, " +
			"n DECIMAL(38, 18), " +
			"c CHAR(3), s STRING, e STRING, j STRING, bin BYTES, dt DATE, tm TIME(3), ts TIMESTAMP(6), stamp TIMESTAMP(3)"
}

func TestMySQLKeepsEveryType(t *testing.T) {
	db, columns := everyType(t)
	tables := "SET 'table.local-time-zone' = 'America/New_York';" + db.table("a", columns) + db.table("b", columns)
	sluice(t, 0, tables+"INSERT INTO b SELECT * FROM a", "run", "-")
	equal(t, db.rows("SELECT *, f + 0e0 FROM b"), db.rows("SELECT *, f + 0e0 FROM a"))
	equal(t, printedRows(t, tables, columns, "SELECT * FROM a WHERE id = 1"), []string{
		`+I[1, true, true, -128, 32767, -9223372036854775808, 4294967295, 18446744073709551615, 1.2345678, 1.7976931348623157E308, ` +
			`-12345678901234567890.123456789012345678, ` +
			`abc, it's \ ? 日本 😀, y, {"k": [1]}, [0, -1, 39, 92], 1000-01-01, 23:59:58.125, 9999-12-31T23:59:59.999999, ` +
			`2024-03-10T02:30:00.500]`})
}

func TestMySQLKeepsInstants(t *testing.T) {
	db := newShop(t, `CREATE TABLE t (ts TIMESTAMP(6) NULL); CREATE TABLE early (ts DATETIME); INSERT INTO early VALUES ('1960-01-01')`)
	in := func(zone string) string {
		return "SET 'table.local-time-zone' = '" + zone + "';" + db.table("t", "ts TIMESTAMP_LTZ(6)") + db.table("early",
			"ts TIMESTAMP_LTZ(6)")
	}
	sluice(t, 0, in("Asia/Shanghai")+"INSERT INTO t VALUES (TIMESTAMP '2024-01-01 08:00:00.000001')", "run", "-")
	equal(t, db.rows("SELECT UNIX_TIMESTAMP(ts) FROM t"), []string{"1704067200.000001"})
	equal(t, printedValues(t, in("America/Lima"), "SELECT CAST(ts AS STRING) FROM t"), "2023-12-31 19:00:00.000001")
	// MySQL's conversions give NULL and 0 for these.
	failsPromptly(t, in("UTC")+"INSERT INTO early VALUES (TIMESTAMP '1960-01-01 00:00:00')", `column "ts"`, "1970")
	failsPromptly(t, in("UTC")+"INSERT INTO t SELECT * FROM early", `column "ts" has "1960-01-01`)
}

func TestMySQLZeroDates(t *testing.T) {
	db := newShop(t, `SET sql_mode = ''; CREATE TABLE src (d DATE, ts DATETIME); INSERT INTO src VALUES (0, 0)`)
	const columns, query = "d DATE, ts TIMESTAMP(0)", "SELECT * FROM src"
	failsPromptly(t, db.table("src", columns)+"INSERT INTO src "+query, `column "d" has "0000-00-00"`)
	equal(t, printedRows(t, db.table("src", columns, db.url()+"?zeroDateTimeBehavior=convertToNull"), columns, query),
		[]string{"+I[null, null]"})
}

func TestMySQLScansInParts(t *testing.T) {
	db := newShop(t,
		`CREATE TABLE src (id INT); INSERT INTO src SELECT n - 11 FROM `+numbers(911)+` ORDER BY n; INSERT INTO src VALUES (NULL)`)
	for _, c := range [][4]string{
		{"7", "-5", "800", "806 -5 800"},
		{"10", "3", "5", "3 3 5"},
		{"3", "-9223372036854775808", "9223372036854775807", "911 -10 900"},
	} {
		table := db.table("src", "id INT", "scan.partition.column=id", "scan.partition.num="+c[0], "scan.partition.lower-bound="+c[1],
			"scan.partition.upper-bound="+c[2])
		equal(t, printedValues(t, "SET 'execution.runtime-mode' = 'batch'; SET 'parallelism.default' = '3';"+table,
			"SELECT CONCAT_WS(' ', CAST(COUNT(*) AS STRING), CAST(MIN(id) AS STRING), CAST(MAX(id) AS STRING)) FROM src"), c[3])
	}
	equal(t, printedValues(t, "SET 'execution.runtime-mode' = 'batch';"+db.table("src", "id INT"),
		"SELECT CAST(COUNT(*) AS STRING) FROM src"), "912")
	equal(t, printedValues(t, db.table("src", "id INT"), "SELECT CAST(id AS STRING) FROM src WHERE id > 0 LIMIT 2"), "1 2")
}

func TestMySQLLookupConditions(t *testing.T) {
	db := newShop(t, `CREATE TABLE dim (id BIGINT, n DECIMAL(30, 2), s TEXT);
		INSERT INTO dim VALUES (1, 1000000000000000000000.01, 'a'), (1, 1000000000000000000000.02, 'b'), (2, 0, 'c'), (NULL, NULL, 'null')`)
	tables := db.table("dim", "id BIGINT, n DECIMAL(30, 2), s STRING") +
		`CREATE TEMPORARY VIEW facts AS SELECT CAST(id AS BIGINT) AS id, id AS small, CAST(n AS DECIMAL(30, 2)) AS n, PROCTIME() AS pt
		FROM (VALUES (1, '1000000000000000000000.02'), (2, '0'), (3, '7'), (CAST(NULL AS INT), CAST(NULL AS STRING))) t(id, n);`
	for on, want := range map[string]string{
		"f.id = d.id": "- - a b c", "f.n = d.n": "- - b c", "f.id = d.id AND d.s <> 'a'": "- - b c", "f.id = d.id AND f.n > d.n": "- - - a",
		"f.id = d.id AND d.s = 'c'": "- - - c", "f.id + 1 = d.id": "- - - c",
	} {
		t.Run(on, func(t *testing.T) {
			equal(t, printedValues(t, tables,
				"SELECT COALESCE(d.s, '-') FROM facts f LEFT JOIN dim FOR SYSTEM_TIME AS OF f.pt AS d ON "+on), want)
		})
	}
	equal(t, printedValues(t, tables, "SELECT d.s FROM facts f JOIN dim FOR SYSTEM_TIME AS OF f.pt AS d ON f.id = d.id"), "a b c")
}

func TestMySQLLookupCache(t *testing.T) {
	const partial, roomy = "lookup.cache=PARTIAL lookup.partial-cache.", "max-rows=10"
	for options, want := range map[string][]string{
		"lookup.cache=NONE": {"new", "new"},
		partial + roomy:     {"old", "-"},
		partial + roomy + " lookup.partial-cache.cache-missing-key=false": {"old", "new"},
		partial + "max-rows=1":                         {"new", "new"},
		partial + "expire-after-write=1ms":             {"new", "new"},
		partial + "expire-after-access=1ms":            {"new", "new"},
		"lookup.cache.max-rows=10 lookup.cache.ttl=1h": {"old", "-"},
	} {
		t.Run(options, func(t *testing.T) {
			s := serve(t)
			db := newShop(t, "CREATE TABLE dim (id INT, s TEXT); INSERT INTO dim VALUES (1, 'old')")
			k, topic := realTopics(t, 1, 1)
			k.send(topic[0], 0, "1", "2")
			s.startEmbedded(k.table("src", "id INT, pt AS PROCTIME()", "topic="+topic[0], "format=csv", fromEarliest) + k.table("dst",
				"s STRING", "topic="+topic[1], "format=raw") +
				db.table("dim", "id INT, s STRING", strings.Fields(options)...) +
				"INSERT INTO dst SELECT COALESCE(s, '-') FROM src LEFT JOIN dim FOR SYSTEM_TIME AS OF src.pt ON src.id = dim.id")
			k.comesTo(topic[1], "old", "-")
			must(db.Exec("DELETE FROM dim; INSERT INTO dim VALUES (1, 'new'), (2, 'new')"))
			k.send(topic[0], 0, "1", "2")
			k.comesTo(topic[1], append([]string{"old", "-"}, want...)...)
		})
	}
}

func TestMySQLUpsertsAndDeletesAcrossLostConnections(t *testing.T) {
	s := serve(t)
	db := newShop(t,
		"CREATE TABLE dst (id INT, part VARCHAR(5), s TEXT, other INT DEFAULT 5, PRIMARY KEY (id, part)); "+
			"INSERT INTO dst VALUES (1, 'p', 'old', 9)")
	k, topic := realTopics(t, 1)
	const columns, all = "id INT, part STRING, s STRING, PRIMARY KEY (id, part) NOT ENFORCED", "SELECT id, s, other FROM dst ORDER BY id"
	change := func(kind string, id int, s string) string {
		return fmt.Sprintf(`{"type":%q,"data":{"id":%d,"part":"p","s":%q},"old":{"s":"?"}}`, kind, id, s)
	}
	s.startEmbedded(k.table("src", columns, "topic="+topic[0], "format=maxwell-json", fromEarliest) + db.table("dst", columns,
		"sink.buffer-flush.interval=50ms") + "INSERT INTO dst SELECT * FROM src")
	k.send(topic[0], 0, change("insert", 1, "a"), change("insert", 2, "b"), change("insert", 3, "c"), change("insert", 4, "d"),
		change("delete", 4, "d"))
	db.comesTo(all, "1|a|9", "2|b|5", "3|c|5")
	db.SetMaxOpenConns(1)
	for _, id := range db.rows("SELECT id FROM information_schema.processlist WHERE db = DATABASE() AND id <> CONNECTION_ID()") {
		must(db.Exec("KILL " + id))
	}
	k.send(topic[0], 0, change("update", 1, "A"), change("delete", 2, "b"), change("delete", 3, "c"), change("insert", 3, "C"))
	db.comesTo(all, "1|A|9", "3|C|5")
}

func TestMySQLJobOutlivesARestartOfTheServer(t *testing.T) {
	s := serve(t)
	db := newShop(t,
		"CREATE TABLE dim (id INT, s TEXT); INSERT INTO dim VALUES (1, 'a'), (2, 'b'); CREATE TABLE looked (s TEXT); "+
			"CREATE TABLE copied (id INT)")
	k, topic := realTopics(t, 1)
	tables := k.table("src", "id INT, pt AS PROCTIME()", "topic="+topic[0], "format=csv", fromEarliest) + db.table("dim",
		"id INT, s STRING", "lookup.max-retries=20") +
		db.table("looked", "s STRING", "sink.buffer-flush.max-rows=1") + db.table("copied", "id INT", "sink.buffer-flush.max-rows=1",
		"sink.max-retries=20")
	s.startEmbedded(tables + "INSERT INTO looked SELECT s FROM src JOIN dim FOR SYSTEM_TIME AS OF src.pt ON src.id = dim.id")
	s.startEmbedded(tables + "INSERT INTO copied SELECT id FROM src")
	impatient := s.startEmbedded(tables + "INSERT INTO copied /*+ OPTIONS('sink.max-retries' = '1') */ SELECT -id FROM src")
	const all = "SELECT s FROM looked UNION ALL SELECT id FROM copied ORDER BY 1"
	k.send(topic[0], 0, "1")
	db.comesTo(all, "-1", "1", "a")
	must(db.Exec("FLUSH ENGINE LOGS")) // The test's server does not make each commit durable.
	server := testservice.MySQL(t)
	restart := sync.OnceFunc(func() { server.Restart(t) })
	defer restart()
	server.Kill()
	k.send(topic[0], 0, "2")
	contains(t, s.await(impatient, "failed").Error, db.Addr+" does not answer")
	restart()
	db.comesTo(all, "-1", "1", "2", "a", "b")
}

func TestMySQLScanEndsWithItsJob(t *testing.T) {
	db := newShop(t, `CREATE TABLE n (i INT); INSERT INTO n SELECT n FROM `+numbers(999)+`;
		CREATE VIEW src AS SELECT 'a' AS s FROM n a, n b, n c`)
	s := serve(t)
	job := s.startEmbedded(db.table("src", "s STRING") + discardAll)
	const scans = "SELECT COUNT(*) FROM information_schema.processlist WHERE db = DATABASE() AND info LIKE 'SELECT `s`%'"
	eventually(t, func() (bool, any) { return s.await(job, "running").Report.RowsRead > 0, "no row" })
	db.comesTo(scans, "1")
	s.expect(200, "POST "+job+"/cancel", nil)
	s.await(job, "cancelled")
	db.comesTo(scans, "0")
}

func TestMySQLAppendsManyRows(t *testing.T) {
	db := newShop(t, "CREATE TABLE dst (n INT, s TEXT)")
	sluice(t, 0, "CREATE TABLE src (n INT, s STRING)"+withClause("connector=datagen", "rows-per-second=1000000", "fields.n.kind=sequence",
		"fields.n.start=1", "fields.n.end=10000", "fields.s.length=1000")+
		db.table("dst", "n INT, s STRING", "sink.buffer-flush.max-rows=0",
			"sink.buffer-flush.interval=0")+"INSERT INTO dst SELECT * FROM src", "run", "-")
	equal(t, db.rows("SELECT COUNT(*), SUM(n), MIN(LENGTH(s)) FROM dst"), []string{"10000|50005000|1000"})
}

func TestMySQLSaysWhatIsWrong(t *testing.T) {
	db := newShop(t, "CREATE TABLE src (s VARCHAR(3)); INSERT INTO src VALUES ('abc'); CREATE TABLE narrow (other INT)")
	down := "127.0.0.1:" + must(testservice.FreePorts(1))[0]
	const lookup = "CREATE TABLE nowhere (s STRING) WITH ('connector' = 'blackhole');\n" +
		"INSERT INTO nowhere SELECT src.s FROM (SELECT s, PROCTIME() AS pt FROM (VALUES (CAST('a' AS STRING)), ('b')) t(s)) f " +
		"JOIN src FOR SYSTEM_TIME AS OF f.pt ON f.s = src.s"
	for option, want := range map[string]string{
		"url=jdbc:mysql://" + down + "/shop?password=planted": down + " does not answer",
		"password=planted-wrong":                              `refuses the user "` + db.User + `" or the password`,
		db.url() + "_absent":                                  "Unknown database",
		"table-name=absent":                                   "table `absent`: MySQL at " + db.Addr + ": there is no such table",
		"table-name=narrow":                                   "Unknown column 's'",
	} {
		for _, use := range []string{discardAll, lookup, "INSERT INTO src VALUES ('a')"} {
			if said := failsPromptly(t, db.table("src", "s STRING", option)+use, want); strings.Contains(said, "planted") {
				t.Fatalf("a password is shown: %s", said)
			}
		}
	}
	failsPromptly(t, db.table("src", "s STRING")+"INSERT INTO src VALUES ('too long')", "Data too long for column 's'")
	failsPromptly(t, db.table("src", "s DOUBLE")+"INSERT INTO src VALUES (SQRT(-1))", `column "s" has NaN`)
	failsPromptly(t, db.table("src", "s INT")+"INSERT INTO src SELECT * FROM src", `column "s" has "abc", which is no INT`)
}
