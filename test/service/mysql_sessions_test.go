//go:build services

package service

import (
	"fmt"
	"strings"
	"testing"

	"sluice/test/support/testservice"
)

// setGlobal changes a default of the server for the rest of a test.
func setGlobal(t *testing.T, db shop, name, value string) {
	before := db.rows("SELECT @@GLOBAL." + name)[0]
	if strings.HasPrefix(value, "'") {
		before = "'" + before + "'"
	}
	testservice.MySQL(t).AsRoot(t, "SET GLOBAL "+name+" = "+value)
	t.Cleanup(func() { testservice.MySQL(t).AsRoot(t, "SET GLOBAL "+name+" = "+before) })
}

func TestMySQLWithoutAutocommit(t *testing.T) {
	db := newShop(t, `CREATE TABLE src (id INT); CREATE TABLE dst (id INT); CREATE TABLE dim (id INT, s TEXT); CREATE TABLE looked (s TEXT);
		INSERT INTO src VALUES (1); INSERT INTO dst VALUES (-1); INSERT INTO dim VALUES (1, 'a')`)
	setGlobal(t, db, "autocommit", "0")
	s := serve(t)
	polling := object{"increColumn": "id", "polling": true, "pollingInterval": 20}
	s.startEmbedded(db.copying(polling, object{"preSql": []string{"DELETE FROM dst"}, "flushIntervalMills": 20}, nil))
	db.comesTo("SELECT id FROM dst", "1")
	must(db.Exec("INSERT INTO src VALUES (2)"))
	db.comesTo("SELECT id FROM dst ORDER BY id", "1", "2")

	k := inProcessTopics(t)
	must(k.admin.CreateTopic(t.Context(), 1, 1, nil, "in"))
	s.startEmbedded(k.table("src", "id INT, pt AS PROCTIME()", "topic=in", "format=csv", fromEarliest) +
		db.table("dim", "id INT, s STRING") + db.table("looked", "s STRING", "sink.buffer-flush.max-rows=1") +
		"INSERT INTO looked SELECT s FROM src JOIN dim FOR SYSTEM_TIME AS OF src.pt ON src.id = dim.id")
	k.send("in", 0, "1")
	db.comesTo("SELECT s FROM looked", "a")
	must(db.Exec("INSERT INTO dim VALUES (2, 'b')"))
	k.send("in", 0, "2")
	db.comesTo("SELECT s FROM looked ORDER BY s", "a", "b")
}

func TestMySQLWithALaxMode(t *testing.T) {
	for _, engine := range []string{"InnoDB", "MyISAM"} {
		db := newShop(t, `CREATE TABLE src (s TEXT, n INT); INSERT INTO src VALUES ('ab', 1), ('abcdef', 2), ('c', 300), ('d', 4);
			CREATE TABLE dst (s VARCHAR(2), n TINYINT) ENGINE = `+engine)
		setGlobal(t, db, "sql_mode", "''")
		table := db.table("dst", "s STRING, n INT")
		failsPromptly(t, table+"INSERT INTO dst VALUES ('abcdef', 1)", "too long for column 's'")
		failsPromptly(t, table+"INSERT INTO dst VALUES ('a', 300)", "column 'n'")
		said := sluice(t, 0, db.copying(nil, nil, object{"errorLimit": object{"record": 2}}), "run", "-")
		equal(t, figure(t, said, "conversionErrors"), "2")
		equal(t, db.rows("SELECT * FROM dst ORDER BY n"), []string{"ab|1", "d|4"})
	}
}

func TestMySQLKeepsAnIDOfZero(t *testing.T) {
	db := newShop(t, `CREATE TABLE src (id INT, s TEXT); INSERT INTO src VALUES (0, 'a'), (1, 'b'), (2, 'c');
		CREATE TABLE dst (id INT AUTO_INCREMENT PRIMARY KEY, s TEXT)`)
	for _, mode := range []string{"insert", "replace", "update"} {
		sluice(t, 0, db.copying(nil, object{"mode": mode, "preSql": []string{"TRUNCATE dst"}}, nil), "run", "-")
		equal(t, db.rows("SELECT * FROM dst ORDER BY id"), []string{"0|a", "1|b", "2|c"})
	}
}

// The hostile server is in Europe/Berlin, whose clocks show 02:30 at both of these instants.
func TestMySQLKeepsTheInstantsOfARepeatedHour(t *testing.T) {
	db := newShop(t, "CREATE TABLE src (id INT, at TIMESTAMP NULL); CREATE TABLE dst LIKE src")
	table := db.table("src", "id INT, `at` TIMESTAMP_LTZ(0)")
	insert := func(id, seconds int) {
		sluice(t, 0, table+fmt.Sprintf("INSERT INTO src VALUES (%d, TO_TIMESTAMP_LTZ(%d, 0))", id, seconds), "run", "-")
	}
	s := serve(t)
	job := s.expect(201, "POST jobs", object{"sql": db.copying(object{"increColumn": "at"}, nil, nil), "start": false}).ID
	for id, seconds := range []int{1729989000, 1729992600} {
		insert(id, seconds)
		equal(t, s.expect(201, "POST jobs/"+job+"/runs?wait=2m", object{}).Report.RowsRead, 1)
	}
	equal(t, db.rows("SELECT UNIX_TIMESTAMP(at) FROM dst ORDER BY id"), []string{"1729989000", "1729992600"})
	equal(t, printedValues(t, "SET 'table.local-time-zone' = 'UTC';"+table, "SELECT DATE_FORMAT(`at`, 'HH:mm') FROM src"), "00:30 01:30")
}

func TestMySQLNeverStoresNullForALateInstant(t *testing.T) {
	db := newShop(t, "CREATE TABLE stamps (at TIMESTAMP NULL); CREATE TABLE clocks (at DATETIME)")
	for _, name := range []string{"stamps", "clocks"} {
		tables := "SET 'table.local-time-zone' = 'UTC';" + db.table(name, "`at` TIMESTAMP_LTZ(0)")
		said, ok := tryRun(t, tables+"INSERT INTO "+name+" VALUES (TIMESTAMP '2040-01-01 00:00:00')")
		if ok {
			equal(t, printedValues(t, tables, "SELECT CAST(`at` AS STRING) FROM "+name), "2040-01-01 00:00:00")
		} else {
			contains(t, said, "at")
			equal(t, db.rows("SELECT * FROM "+name), nil)
		}
	}
}

func TestMySQLStatementsFitThePacket(t *testing.T) {
	db := newShop(t, "CREATE TABLE dst (s LONGTEXT, b LONGBLOB)")
	table := db.table("dst", "s STRING, b BYTES") + "CREATE TABLE ticks (n INT)" + withClause("connector=datagen", "number-of-rows=40")
	const sizes = "SELECT COUNT(*), MIN(LENGTH(s)), MIN(LENGTH(b)) FROM dst"
	setGlobal(t, db, "max_allowed_packet", "1048576")
	sluice(t, 0, table+"INSERT INTO dst (s) SELECT REPEAT('x', 200000) FROM ticks", "run", "-")
	equal(t, db.rows(sizes), []string{"40|200000|NULL"})
	failsPromptly(t, table+"INSERT INTO dst (s) VALUES (REPEAT('x', 2000000))", "max_allowed_packet")

	must(db.Exec("TRUNCATE dst"))
	setGlobal(t, db, "max_allowed_packet", "4194304")
	sluice(t, 0, table+`INSERT INTO dst (s) VALUES (REPEAT('x', 2500000) || '\')`, "run", "-")
	sluice(t, 0, table+`INSERT INTO dst (b) VALUES (CAST(REPEAT('y', 2500000) || '\' AS BYTES))`, "run", "-")
	equal(t, db.rows(sizes), []string{"2|2500001|2500001"})
}

func TestMySQLThatIsReadOnlyForAWhile(t *testing.T) {
	db := newShop(t, "CREATE TABLE dst (n INT)")
	setGlobal(t, db, "read_only", "1")
	attempts := func() string { return db.rows("SHOW GLOBAL STATUS LIKE 'Com_begin'")[0] }
	before := attempts()
	s := serve(t)
	job := s.expect(201, "POST jobs", script(db.table("dst", "n INT", "sink.max-retries=10")+"INSERT INTO dst VALUES (1)")).ID
	eventually(t, func() (bool, any) { return attempts() != before, "no attempt" })
	testservice.MySQL(t).AsRoot(t, "SET GLOBAL read_only = 0")
	s.await("jobs/"+job, "finished")
	equal(t, db.rows("SELECT n FROM dst"), []string{"1"})
}

func TestMySQLKeysMatchOnlyTheirEquals(t *testing.T) {
	db := newShop(t, `CREATE TABLE texts (id VARCHAR(30) PRIMARY KEY, s TEXT); CREATE TABLE numbers (id BIGINT PRIMARY KEY, s TEXT);
		INSERT INTO texts VALUES ('1234567890123456789', 'it'), ('1234567890123456788', 'neighbour');
		INSERT INTO numbers VALUES (0, 'zero'), (7, 'seven')`)
	look := func(table, kind, keys string) string {
		return printedValues(t, db.table(table, "id "+kind+", s STRING"), fmt.Sprintf(`SELECT COALESCE(s, '-')
			FROM (SELECT CAST(k AS %s) AS id, PROCTIME() AS pt FROM (VALUES %s) t(k)) f
			LEFT JOIN %s FOR SYSTEM_TIME AS OF f.pt d ON f.id = d.id`, kind, keys, table))
	}
	equal(t, look("texts", "BIGINT", "(1234567890123456789), (1)"), "- it")
	equal(t, look("numbers", "STRING", "('abc'), ('7'), ('7x')"), "- - seven")

	remove := func(table, kind, key string) {
		changes := writeFile(t, t.TempDir()+"/changes", `{"type":"delete","data":{"id":`+key+`}}`)
		columns := "id " + kind + ", PRIMARY KEY (id) NOT ENFORCED"
		sluice(t, 0, file("changes", columns, changes, "maxwell-json")+db.table(table, columns)+
			"INSERT INTO "+table+" SELECT * FROM changes", "run", "-")
	}
	remove("texts", "BIGINT", "1234567890123456789")
	remove("numbers", "STRING", `"abc"`)
	equal(t, db.rows("SELECT s FROM texts UNION ALL SELECT s FROM numbers ORDER BY s"), []string{"neighbour", "seven", "zero"})
}

func TestMySQLImportFollowsTheURL(t *testing.T) {
	db := newShop(t, "CREATE TABLE `a.b` (id INT PRIMARY KEY, flag TINYINT(1)); INSERT INTO `a.b` VALUES (1, 2)")
	s := serve(t)
	find := func(query string, more object) answer {
		options := object{"url": db.URL() + query, "username": db.User, "password": db.Password}
		for key, value := range more {
			options[key] = value
		}
		return s.expect(200, "POST imports", object{"options": options, "save": query != ""})
	}
	contains(t, find("", nil).text, "`flag` BOOLEAN", `column \"flag\"`, "tinyInt1isBit")
	saved := find("?tinyInt1isBit=false", nil).Items[0]
	contains(t, saved.DDL, "`flag` TINYINT")
	equal(t, sluice(t, 0, "", "table", "check", saved.ID, "--server", s.url), "ok\n")
	contains(t, s.expect(200, "POST connections/test", object{"table": "a.b"}).text, `"ok":true`)
	equal(t, s.debug(script("SELECT flag FROM `a.b`")).rows, []string{"+I 2"})

	changes := strings.ReplaceAll(find("", object{"connector": "mysql-cdc"}).Items[0].DDL, "******", "p")
	equal(t, serve(t).expect(200, "POST validate", script(changes+"; SELECT * FROM `a.b`")).Valid, true)
}

func TestMySQLRoundsZeroDatesIfAsked(t *testing.T) {
	db := newShop(t, `SET sql_mode = ''; CREATE TABLE src (d DATE); INSERT INTO src VALUES (0); SET sql_mode = DEFAULT`)
	table := db.table("src", "d DATE", db.url()+"?zeroDateTimeBehavior=round")
	equal(t, printedValues(t, table, "SELECT CAST(d AS STRING) FROM src"), "0001-01-01")
}

func TestSyncLeavesGeneratedColumnsToMySQL(t *testing.T) {
	db := newShop(t, `CREATE TABLE src (a INT, twice INT AS (a * 2) STORED, b INT, total INT AS (a + b) VIRTUAL); CREATE TABLE dst LIKE src;
		INSERT INTO src (a, b) VALUES (1, 10)`)
	sluice(t, 0, db.copying(nil, nil, nil), "run", "-")
	equal(t, db.rows("SELECT * FROM dst"), []string{"1|2|10|11"})
}

func TestSyncReadsEveryTableThatItNames(t *testing.T) {
	db := newShop(t, `CREATE TABLE a (id INT); CREATE TABLE b LIKE a; CREATE TABLE c LIKE a;
		INSERT INTO a VALUES (1); INSERT INTO b VALUES (2); INSERT INTO c VALUES (3)`)
	connections := []object{
		{"jdbcUrl": []string{db.URL()}, "table": []string{"a", "b"}},
		{"jdbcUrl": []string{db.URL()}, "table": []string{"c"}},
	}
	job := syncJob(db.plugin("mysqlreader", "", object{"connection": connections}), streamWriter(), nil)
	equal(t, rowsIn(sluice(t, 0, job, "run", "-")), []string{"1", "2", "3"})
}

func TestSyncKeepsBytesAndBits(t *testing.T) {
	db := newShop(t, `CREATE TABLE src (bin BLOB, flag BIT(1), eight BIT(8)); INSERT INTO src VALUES (x'00ff80', 1, 49);
		CREATE TABLE dst (bin BLOB, flag INT, eight INT)`)
	sluice(t, 0, db.copying(nil, nil, nil), "run", "-")
	equal(t, db.rows("SELECT HEX(bin), flag, eight FROM dst"), []string{"00FF80|1|49"})

	dir := t.TempDir()
	text := object{"path": dir, "fieldDelimiter": ",", "column": typed("bin binary", "flag int", "eight int")}
	sluice(t, 0, syncJob(db.plugin("mysqlreader", "src", nil), plugin("hdfswriter", text), nil), "run", "-")
	equal(t, publishedLines(t, dir), []string{"AP+A,1,49"})
	sluice(t, 0, syncJob(plugin("hdfsreader", text), db.plugin("mysqlwriter", "dst", nil), nil), "run", "-")
	equal(t, db.rows("SELECT COUNT(*), HEX(bin), flag, eight FROM dst GROUP BY 2, 3, 4"), []string{"2|00FF80|1|49"})

	k := inProcessTopics(t)
	must(k.admin.CreateTopic(t.Context(), 1, 1, nil, "out"))
	topic := object{"topic": "out", "producerSettings": object{"bootstrap.servers": k.addr}, "tableFields": []string{"b"}}
	sluice(t, 0, syncJob(db.plugin("mysqlreader", "src", object{"column": []string{"bin"}}), plugin("kafkawriter", topic), nil), "run", "-")
	equal(t, k.values("out"), []string{`{"b":"AP+A"}`})
}
