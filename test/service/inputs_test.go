package service

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

// shopDDL has sources that nothing listens for, so a test that passes has reached neither.
const shopDDL = `CREATE TABLE orders (id INT, customer INT, amount DECIMAL(8, 2), sent TIMESTAMP_LTZ(3) METADATA
		FROM 'timestamp', at_time TIMESTAMP(3), pt AS PROCTIME(),
  WATERMARK FOR at_time AS at_time) WITH ('connector' = 'kafka', 'topic' = 'orders', 'properties.bootstrap.servers' = '127.0.0.1:1',
		'scan.startup.mode' = 'latest-offset', 'format' = 'json');
CREATE TABLE customers (id INT, name STRING, PRIMARY KEY (id) NOT ENFORCED)
		WITH ('connector' = 'jdbc', 'url' = 'jdbc:mysql://127.0.0.1:1/shop', 'table-name' = 'customers', 'username' = 'u',
			'password' = 'hunter2');
CREATE TABLE totals (name STRING, total DECIMAL(38, 2), PRIMARY KEY (name) NOT ENFORCED)
		WITH ('connector' = 'jdbc', 'url' = 'jdbc:mysql://127.0.0.1:1/shop', 'table-name' = 'totals');
CREATE VIEW named AS SELECT o.id, name, amount, at_time FROM orders o JOIN customers FOR SYSTEM_TIME AS OF o.pt c ON o.customer = c.id;
`

const (
	shopTotals = "INSERT INTO totals SELECT name, SUM(amount) FROM named GROUP BY name"
	ordersCSV  = "\ufeffid,customer,amount,at_time\r\n1,1,1.50,2025-01-01 " +
		"00:00:01\r\n\r\n2,2,10,2025-01-01T00:00:02\r\n3,1,2,2025-01-01 00:01:00\r\n"
)

func shopInputs() object {
	return object{"orders": object{"csv": ordersCSV}, "customers": object{
		"rows": []object{{"id": 1, "name": "O'Neil"}, {"id": 2, "name": "007"}},
	}}
}

// givenRowsAreRead holds either engine to the same results.
func givenRowsAreRead(t *testing.T, s *server, cluster string) {
	rows := func(sql string, inputs object, watch ...string) []string {
		t.Helper()
		r := s.debug(object{"sql": sql, "inputs": inputs, "cluster": cluster, "watch": append([]string{}, watch...)})
		equal(t, r.last.Message+string(r.last.Reason), "finished")
		return r.rows
	}
	equal(t, rows(shopDDL+shopTotals, shopInputs()), []string{"+I O'Neil 1.50", "+I 007 10.00", "+U O'Neil 3.50"})
	const constantKey = "SELECT o.id, name FROM orders o LEFT JOIN customers FOR SYSTEM_TIME AS OF o.pt c ON c.id = 2"
	equal(t, rows(shopDDL+constantKey, shopInputs()), []string{"+I 1 007", "+I 2 007", "+I 3 007"})
	const minutes = "CREATE VIEW minutes AS SELECT COUNT(*), MAX(UNIX_TIMESTAMP(CAST(sent AS STRING))) " +
		"FROM TUMBLE(TABLE orders, DESCRIPTOR(at_time), INTERVAL '1' MINUTE) GROUP BY window_start, window_end"
	sent := []object{{
		"at_time": "2025-01-01 00:00:01",
		"sent":    "1970-01-01T02:00:05+02:00",
	}, {"at_time": "2025-01-01 00:01:00", "sent": "1970-01-01 00:00:09"}}
	equal(t, rows(shopDDL+minutes, object{"orders": object{"rows": sent}}, "minutes"), []string{"+I 1 5", "+I 1 9"})
	const changes = `CREATE TABLE stock (id INT, n INT, PRIMARY KEY (id) NOT ENFORCED)
		WITH ('connector' = 'mysql-cdc', 'hostname' = '127.0.0.1', 'port' = '1',
		'username' = 'u', 'password' = 'p', 'database-name' = 'd', 'table-name' = 't'); SELECT * FROM stock`
	equal(t, rows(changes, object{
		"stock": object{"csv": "$kind,id,n\n+I,1,5\n-U,1,5\n+U,1,\n-D,1,\\N"},
	}), []string{"+I 1 5", "-U 1 5", "+U 1 NULL", "-D 1 NULL"})
}

func TestGivenRowsAreRead(t *testing.T) { givenRowsAreRead(t, serve(t), "") }

func TestGeneratedRowsJoinAndRepeat(t *testing.T) {
	s := serve(t)
	request := object{"sql": shopDDL, "watch": []string{"named"}, "inputs": object{
		"orders":    object{"generate": 50},
		"customers": object{"generate": 10},
	}}
	first := s.debug(request).rows
	equal(t, len(first), 50)
	equal(t, s.debug(request).rows, first)
	const all = `CREATE TABLE t (a BOOLEAN, b TINYINT, c DECIMAL(2, 2), d CHAR(1), e BYTES, f DATE, g TIME, h TIMESTAMP_LTZ(9),
		i ARRAY<ROW<x DOUBLE>>,
		j MAP<STRING, INT> NOT NULL, k MULTISET<STRING>) WITH ('connector' = 'datagen'); SELECT * FROM t`
	rows := s.debug(object{"sql": all, "inputs": object{"t": object{"generate": 20}}}).rows
	equal(t, len(rows), 20)
	equal(t, strings.Contains(fmt.Sprint(rows), "NULL"), false)
}

func TestWrongInputsAreNamed(t *testing.T) {
	s := serve(t)
	for want, input := range map[string]object{
		`row 2: there is no column \"amout\" to give; did you mean \"amount\"?`: {"rows": []object{{}, {"amout": 1}}},
		"row 1: field":                {"rows": []object{{"id": "x"}}},
		"row 1: $kind must be one of": {"rows": []object{{"$kind": "U"}}},
		"row 1 must be an object":     {"rows": []int{1}},
		"must name the columns":       {"csv": "key;client\n1;2"},
		"line 3":                      {"csv": "id,customer\n1,2\n1,2,3"},
		"exactly one of":              {"generate": 1, "live": true},
		"from 1 to 100000 rows":       {"generate": 1 << 30},
	} {
		contains(t, s.expect(422, "POST debug", object{
			"sql":    shopDDL + "SELECT id FROM orders",
			"inputs": object{"orders": input},
		}).text, want, "bad_input")
	}
	const keyed = "CREATE TABLE t (m ARRAY<MAP<INT, STRING>>) WITH ('connector' = 'datagen'); SELECT * FROM t"
	contains(t, s.expect(422, "POST debug", object{"sql": keyed, "inputs": object{"t": object{"generate": 2}}}).text, "cannot carry")
	retracted := object{"orders": object{"generate": 1}, "customers": object{"csv": "$kind,id\n-D,1"}}
	contains(t, s.expect(422, "POST debug", object{"sql": shopDDL + shopTotals, "inputs": retracted}).text, "it is looked up")
	hinted := object{
		"sql":    shopDDL + "SELECT id FROM orders; SELECT id FROM orders /*+ OPTIONS('topic' = 'other') */",
		"inputs": object{"orders": object{"generate": 1}},
	}
	contains(t, s.expect(201, "POST debug", hinted).text, "one input")
	contains(t, s.expect(400, "POST debug", object{
		"sql":    shopDDL + "SELECT id FROM orders",
		"inputs": object{"order": object{"live": true}},
	}).text, "it reads orders")
	contains(t, s.expect(422, "POST debug", object{"sql": shopDDL, "watch": []string{"nmed"}}).text, `unknown table \"nmed\"`)
}

func TestAnEmptyResultIsExplained(t *testing.T) {
	orders := writeFile(t, t.TempDir()+"/orders.csv", ordersCSV)
	contains(t, sluice(t, 0, shopDDL+"SELECT id FROM orders WHERE amount > 99", "debug", "-", "--input", "orders="+orders),
		`table "orders" reads 3 rows`, "query has no rows: all rows are filtered out at")
	contains(t, sluice(t, 0, shopDDL+"SELECT id FROM orders", "debug", "-", "--input", "orders="+writeFile(t, orders+".json", "[]")),
		`no input: table "orders"`)
	aHeldWatermarkIsExplained(t, serve(t), "")
}

func aHeldWatermarkIsExplained(t *testing.T, s *server, cluster string) {
	const stuck = `CREATE TABLE g (n INT, at_time AS TIMESTAMP '2025-01-01 00:00:00.000', WATERMARK FOR at_time AS at_time)
		WITH ('connector' = 'datagen', 'rows-per-second' = '100');
		SELECT COUNT(*) FROM TUMBLE(TABLE g, DESCRIPTOR(at_time), INTERVAL '1' MINUTE) GROUP BY window_start, window_end`
	conn := s.dial(s.expect(201, "POST debug", object{"sql": stuck, "cluster": cluster}).Stream)
	defer func() { _ = conn.Close() }()
	var r results
	for r.read(t, conn) && !strings.Contains(r.last.Message, "held back") {
		equal(t, r.rows, nil)
	}
	contains(t, r.last.Message, `held back by table "g"`)
}

func TestAPausedSessionLosesNothing(t *testing.T) {
	s := serve(t)
	session := s.expect(201, "POST debug", script(`CREATE TABLE g (n INT) WITH ('connector' = 'datagen', 'rows-per-second' = '200',
		'fields.n.kind' = 'sequence', 'fields.n.start' = '1', 'fields.n.end' = '400'); SELECT n FROM g`))
	s.expect(204, "POST debug/"+session.ID+"/pause", nil)
	conn := s.dial(session.Stream)
	var r results
	readTo := func(kind string) {
		for r.read(t, conn) && r.last.Type != kind {
			equal(t, r.last.Type == "resumed", false)
		}
	}
	readTo("paused")
	before := len(r.rows)
	readTo("metrics")
	equal(t, len(r.rows), before)
	s.expect(204, "POST debug/"+session.ID+"/resume", nil)
	r.readAll(t, conn)
	equal(t, len(r.rows), 400)
	for i, row := range r.rows {
		equal(t, row, fmt.Sprint("+I ", i+1))
	}
}

func TestADebugRunBecomesATest(t *testing.T) {
	s := serve(t)
	dir := t.TempDir()
	s.execute(shopDDL + "CREATE VIEW a_total AS SELECT name, SUM(amount) FROM named GROUP BY name")
	path := writeFile(t, dir+"/totals.sql", "INSERT INTO totals SELECT * FROM a_total")
	test := dir + "/totals.test.yaml"
	sluice(t, 0, "", "debug", path, "--server", s.url, "--save-test", test, "--watch", "named", "--input",
		"orders="+writeFile(t, dir+"/o.csv", ordersCSV),
		"--input", "customers="+writeFile(t, dir+"/c.jsonl", "{\"id\": 1, \"name\": \"null\"}\r\n\r\n{\"id\": 2, \"name\": \"007\"}"))
	s.stop()
	text := string(must(os.ReadFile(test)))
	contains(t, text, "script: totals.sql", `- {name: "null", total: 3.50}`, `- {name: "007", total: 10.00}`)
	equal(t, strings.Contains(text, "hunter2"), false)
	contains(t, sluice(t, 0, "", "test", dir), "1 passed, 0 failed")

	writeFile(t, path, "INSERT INTO totals SELECT name, MAX(amount) FROM named GROUP BY name")
	contains(t, sluice(t, 1, "", "test", test), `- {"name": "null", "total": 3.50}`, `+ {"name": "null", "total": 2.00}`)
	writeFile(t, dir+"/open.test.yaml", "sql: \""+strings.ReplaceAll(shopDDL, "\n", " ")+" SELECT id FROM orders\"\nexpect: {query: []}")
	writeFile(t, dir+"/typo.test.yaml", "sql: SELECT 1\nexpected: {}")
	contains(t, sluice(t, 1, "", "test", dir, "--format", "junit"), `tests="3" failures="1" errors="2"`, "the test has no input for it",
		"line 2: field expected not found")
}

func TestASavedTestPassesAndHoldsNoSecret(t *testing.T) {
	s := serve(t)
	s.execute("CREATE DATABASE o; CREATE TABLE o.src (n INT) WITH ('connector' = 'datagen'); CREATE VIEW o.big AS SELECT n FROM o.src")
	request := object{"variables": object{"z": "hunter4", "token_min": "1"}, "inputs": object{"src": object{"csv": "n\n1\n2.5"}},
		"sql": "CREATE TABLE m (n INT) WITH ('connector' = 'jdbc', 'password' = 'pre${z}'); SELECT n FROM o.big WHERE n > ${token_min}"}
	saved := s.expect(200, "POST tests", request)
	contains(t, saved.text, "{n: 2}", "row 2: ")
	equal(t, strings.Contains(saved.text, "hunter4"), false)
	text := saved.get("yaml").(string)
	path := writeFile(t, t.TempDir()+"/a.test.yaml", text)
	sluice(t, 0, "", "test", path)
	contains(t, sluice(t, 1, "", "test", writeFile(t, path, text+"---\n"+text)), "one test")
	contains(t, sluice(t, 2, "SELECT 1", "debug", "-", "--save-test", path), "is no test")
	contains(t, s.expect(400, "POST tests", script("SELECT UUID()")).text, "would fail at once")
}

func TestGivenRowsAsPeopleSaveThem(t *testing.T) {
	const columns = "id INT, name STRING, tags ARRAY<INT>"
	want := `"fields":["1","a, b","[1, 2]"]`
	for name, c := range map[string]struct{ table, content string }{
		"cr.csv":        {"json", "id,name,tags\r1,\"a, b\",\"[1,2]\"\r"},
		"upper.csv":     {"json", "ID, NAME ,Tags\n1,\"a, b\",1;2"},
		"trailing.csv":  {"json", "id,name,tags,,\n1,\"a, b\",1;2,,\n,,,,\n"},
		"tabs.tsv":      {"json", "id\tname\ttags\t\n1\ta, b\t1;2\t\n"},
		"semicolon.csv": {"json", "sep=;\r\nid;name;tags\r\n1;a, b;[1,2]\r\n"},
		"title.csv":     {"json", "Orders of May,,\n\nname,extra,id,tags\n\"a, b\",x,1,1;2\n"},
		"utf16.txt":     {"json", "\xff\xfe" + strings.Join(strings.Split("id\tname\ttags\r\n1\ta, b\t1;2\r\n", ""), "\x00") + "\x00"},
		"own.csv":       {"csv', 'csv.field-delimiter' = '|', 'csv.allow-comments' = 'true", "# a comment\n1|a, b|1;2\n"},
		"extra.json":    {"json", "\ufeff" + `{"id": 1, "name": "a, b", "tags": [1, 2], "other": {}}`},
		"changes.json":  {"debezium-json", `{"op": "c", "after": {"id": 1, "name": "a, b", "tags": [1, 2]}}`},
	} {
		input := writeFile(t, t.TempDir()+"/"+name, c.content)
		said := sluice(t, 0, file("t", columns, "absent", c.table)+"SELECT * FROM t", "debug", "-", "--format", "ndjson",
			"--input", "t="+input)
		contains(t, name+": "+said, `"rows":[{"kind":"+I",`+want+"}]")
		if name == "extra.json" || name == "title.csv" {
			contains(t, said, "that field is left out")
		}
	}
}
