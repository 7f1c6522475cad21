//go:build services

package service

import (
	"fmt"
	"strings"
	"testing"

	"sluice/test/support/testservice"
)

func newPostgreSQLShop(t *testing.T, statements string) shop {
	db := shop{testservice.PostgreSQL(t).NewDatabase(t), t}
	must(db.Exec(statements))
	return db
}

// everyPostgreSQLType has a table a of extreme values, an empty one b like it, and their columns in Flink's types.
func everyPostgreSQLType(t *testing.T) (db shop, columns string) {
	db = newPostgreSQLShop(t, `CREATE TYPE mood AS ENUM ('sad', 'glad');
		CREATE TABLE a (id int PRIMARY KEY, b bool, i16 smallint, i64 bigint, f real, d float8, n numeric(38, 18), c char(3), s text,
			e mood, u uuid, j json, jb jsonb, bin bytea, dt date, tm time(3), ts timestamp, tz timestamptz, ints int[], texts text[]);
		CREATE TABLE b (LIKE a INCLUDING ALL);
		INSERT INTO a VALUES (1, true, -32768, -9223372036854775808, 1.2345678, 1.7976931348623157e308,
			-12345678901234567890.123456789012345678, 'abc', 'it''s \ $1 日本 😀', 'glad', 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11',
			'{"k":  [1]}', '{"k": [1]}', '\x00ff275c', '1000-01-01', '23:59:58.125', '9999-12-31 23:59:59.999999',
			'2024-11-03 05:30:00.000001+00', '{1,NULL,-3}', ARRAY['a,"b"', 'NULL', NULL, '', '\']),
			(2, false, 0, 0, 'NaN', '-Infinity', 0, '', '', 'sad', '00000000-0000-0000-0000-000000000000', 'null', 'null', '',
			'1970-01-01', '00:00', '1969-12-31 23:59:59.000001', '2024-11-03 06:30:00.000001+00', '{}', '{}');
		INSERT INTO a (id) VALUES (3)`)
	return db, "id INT, b BOOLEAN, i16 SMALLINT, i64 BIGINT, f FLOAT, d DOUBLE, n DECIMAL(38, 18), c CHAR(3), s STRING, e STRING, " +
		"u STRING, j STRING, jb STRING, bin BYTES, dt DATE, tm TIME(3), ts TIMESTAMP(6), tz TIMESTAMP_LTZ(6), " +
		"ints ARRAY<INT>, texts ARRAY<STRING>"
}

func TestPostgreSQLKeepsEveryType(t *testing.T) {
	db, columns := everyPostgreSQLType(t)
	tables := "SET 'table.local-time-zone' = 'Asia/Shanghai';" + db.table("a", columns) + db.table("b", columns)
	sluice(t, 0, tables+"INSERT INTO b SELECT * FROM a", "run", "-")
	equal(t, db.rows("SELECT t::text FROM b t ORDER BY id"), db.rows("SELECT t::text FROM a t ORDER BY id"))
	equal(t, printedRows(t, tables, columns, "SELECT * FROM a WHERE id = 1"), []string{
		`+I[1, true, -32768, -9223372036854775808, 1.2345678, 1.7976931348623157E308, -12345678901234567890.123456789012345678, abc, ` +
			`it's \ $1 日本 😀, glad, a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11, {"k":  [1]}, {"k": [1]}, [0, -1, 39, 92], 1000-01-01, ` +
			`23:59:58.125, 9999-12-31T23:59:59.999999, 2024-11-03T05:30:00.000001Z, [1, null, -3], [a,"b", NULL, null, , \]]`})
}

func TestPostgreSQLRefusesWhatWouldNotArrive(t *testing.T) {
	for _, c := range []struct{ column, value, declared, want string }{
		{"numeric", "'NaN'", "DECIMAL(10, 2)", `"NaN"`},
		{"bigint", "2147483648", "INT", "2147483648"},
		{"timestamp", "'infinity'", "TIMESTAMP(6)", "infinity"},
		{"date", "'0044-03-15 BC'", "DATE", "BC"},
		{"int[]", "'{{1,2},{3,4}}'", "ARRAY<INT>", `column "v"`},
		{"uuid", "gen_random_uuid()", "BIGINT", "STRING"},
		{"bytea", `'\xff'`, "INT", "BYTES"},
	} {
		t.Run(c.column+" as "+c.declared, func(t *testing.T) {
			db := newPostgreSQLShop(t, fmt.Sprintf("CREATE TABLE src (v %s); INSERT INTO src VALUES (%s)", c.column, c.value))
			failsPromptly(t, db.table("src", "v "+c.declared)+"CREATE TABLE p WITH ('connector' = 'print') AS SELECT * FROM src", c.want)
		})
	}
	db := newPostgreSQLShop(t, "CREATE TABLE dst (s varchar(2), u uuid)")
	table := db.table("dst", "s STRING, u STRING")
	failsPromptly(t, table+"INSERT INTO dst (s) VALUES ('abc')", "too long")
	failsPromptly(t, table+`INSERT INTO dst (s) VALUES (U&'a\0000')`, `column "s"`)
	failsPromptly(t, table+"INSERT INTO dst (u) VALUES ('abc')", "uuid")
	equal(t, db.rows("SELECT * FROM dst"), nil)
}

func TestPostgreSQLScansInParts(t *testing.T) {
	db := newPostgreSQLShop(t, `CREATE SCHEMA "Shop"; CREATE TABLE "Shop".src AS SELECT generate_series(-10, 900) AS id;
		INSERT INTO "Shop".src VALUES (NULL)`)
	const batch = "SET 'execution.runtime-mode' = 'batch'; SET 'parallelism.default' = '3';"
	const summary = "SELECT CONCAT_WS(' ', CAST(COUNT(*) AS STRING), CAST(MIN(id) AS STRING), CAST(MAX(id) AS STRING)) FROM src"
	inParts := db.table("src", "id INT", `table-name="Shop".SRC`,
		"scan.partition.column=id", "scan.partition.num=7", "scan.partition.lower-bound=-5", "scan.partition.upper-bound=800")
	equal(t, printedValues(t, batch+inParts, summary), "806 -5 800")
	equal(t, printedValues(t, batch+db.table("src", "id INT", db.url()+"?currentSchema=%22Shop%22"), summary), "912 -10 900")
}

func TestPostgreSQLLookups(t *testing.T) {
	const known = "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"
	db := newPostgreSQLShop(t, `CREATE TABLE dim (id int, u uuid, s text);
		INSERT INTO dim VALUES (1, '`+known+`', 'a'), (1, NULL, 'b'), (2, NULL, 'c')`)
	tables := db.table("dim", "id BIGINT, u STRING, s STRING") + `CREATE TEMPORARY VIEW facts AS
		SELECT CAST(id AS BIGINT) AS id, CAST(u AS STRING) AS u, PROCTIME() AS pt
		FROM (VALUES (1, '` + known + `'), (2, 'no uuid'), (4294967297, '` + strings.ToUpper(known) + `')) t(id, u);`
	// As on Flink, the database compares the keys, and to it a UUID in capitals is the same one.
	for on, want := range map[string]string{"f.id = d.id": "- a b c", "f.u = d.u": "- a a"} {
		query := "SELECT COALESCE(d.s, '-') FROM facts f LEFT JOIN dim FOR SYSTEM_TIME AS OF f.pt AS d ON " + on
		equal(t, printedValues(t, tables, query), want)
	}
}

func TestPostgreSQLUpsertsAndDeletesAcrossLostConnections(t *testing.T) {
	s := serve(t)
	db := newPostgreSQLShop(t, `CREATE TABLE dst (id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY, s text, other int DEFAULT 5);
		INSERT INTO dst (s, other) VALUES ('old', 9)`)
	k, topic := realTopics(t, 1)
	const columns = "id INT, s STRING, PRIMARY KEY (id) NOT ENFORCED"
	const all = "SELECT * FROM dst ORDER BY id"
	change := func(kind string, id int, s string) string {
		return fmt.Sprintf(`{"type":%q,"data":{"id":%d,"s":%q},"old":{"s":"?"}}`, kind, id, s)
	}
	s.startEmbedded(k.table("src", columns, "topic="+topic[0], "format=maxwell-json", fromEarliest) +
		db.table("dst", columns, "sink.buffer-flush.interval=50ms") + "INSERT INTO dst SELECT * FROM src")
	k.send(topic[0], 0, change("insert", 1, "a"), change("insert", 2, "b"), change("insert", 3, "c"), change("delete", 3, "c"))
	db.comesTo(all, "1|a|9", "2|b|5")

	db.SetMaxOpenConns(1)
	must(db.Exec("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename = current_user AND pid <> pg_backend_pid()"))
	k.send(topic[0], 0, change("update", 1, "A"), change("delete", 2, "b"), change("insert", 3, "C"))
	db.comesTo(all, "1|A|9", "3|C|5")
}

func TestPostgreSQLTablesAreImportedTestedSampledAndTwinned(t *testing.T) {
	s := serve(t)
	db, _ := everyPostgreSQLType(t)
	must(db.Exec("COMMENT ON COLUMN a.s IS 'a note'"))
	found := s.expect(200, "POST imports", object{"options": db.Options(), "save": true})
	equal(t, found.names(), []string{"a", "b"})
	ddl := found.Items[0].DDL
	contains(t, ddl, "`n` DECIMAL(38, 18)", "`u` STRING", "`texts` ARRAY<STRING>", "`ts` TIMESTAMP(6)", "a note", "PRIMARY KEY (`id`)")
	contains(t, found.text, `column \"u\" is of type uuid`, `column \"tz\" holds instants`)

	equal(t, sluice(t, 0, "", "table", "check", found.Items[0].ID, "--server", s.url), "ok\n")
	for option, want := range map[string]string{
		"password=planted-wrong": "or the password",
		"table-name=absent":      "there is no such table",
		db.url() + "_absent":     "does not exist",
	} {
		checked := s.expect(200, "POST connections/test", object{"table": "c", "sql": db.table("c", "id INT", option)})
		contains(t, checked.text, `"ok":false`, want)
	}

	latest := object{"a": object{"sample": s.expect(201, "POST samples", object{"table": "a", "latest": 2}).ID}}
	equal(t, s.debug(object{"sql": "SELECT id, e FROM a", "inputs": latest}).rows, []string{"+I 2 sad", "+I 3 NULL"})

	s.expect(200, "POST twins", object{"table": "a", "fill": object{}, "rows": []object{{"id": 9}}})
	equal(t, db.rows("SELECT t::text FROM a_debug t WHERE id < 9 ORDER BY id"), db.rows("SELECT t::text FROM a t ORDER BY id"))
	twin := object{"sql": "INSERT INTO b (id) SELECT id FROM a", "inputs": object{"a": object{"twin": true}}}
	equal(t, len(s.debug(twin).rows), 4)
	equal(t, db.rows("SELECT (SELECT COUNT(*) FROM a), COUNT(*) FROM b"), []string{"3|0"})
}

func TestPostgreSQLSync(t *testing.T) {
	db, _ := everyPostgreSQLType(t)
	must(db.Exec(`ALTER TABLE a ADD wide numeric DEFAULT 1e60 + 0.5, ADD "Period" interval DEFAULT '1 month 2 s';
		DROP TABLE b; CREATE TABLE b (LIKE a INCLUDING INDEXES)`))
	job := func(writing, setting object) string {
		return syncJob(db.plugin("postgresqlreader", "a", object{"splitPk": "id"}), db.plugin("postgresqlwriter", "b", writing), setting)
	}
	for _, writing := range []object{{"preSql": []string{"TRUNCATE b"}}, {"mode": "update", "allReplace": true}} {
		sluice(t, 0, job(writing, channels(2)), "run", "-")
		equal(t, db.rows("SELECT t::text FROM b t ORDER BY id"), db.rows("SELECT t::text FROM a t ORDER BY id"))
		must(db.Exec("UPDATE b SET s = 'changed'"))
	}

	must(db.Exec("DELETE FROM b WHERE id = 2"))
	said := sluice(t, 0, job(nil, object{"errorLimit": object{"record": 5}}), "run", "-")
	equal(t, []string{figure(t, said, "numWrite"), figure(t, said, "duplicateErrors")}, []string{"1", "2"})
}

func TestSyncFromMySQLToPostgreSQLAndBack(t *testing.T) {
	mysql := newShop(t, `CREATE TABLE src (id BIGINT UNSIGNED, ok BIT(1), s TEXT, bin BLOB, at TIMESTAMP(3) NULL, f FLOAT) CHARSET utf8mb4;
		CREATE TABLE dst LIKE src;
		SET time_zone = '+00:00';
		INSERT INTO src VALUES (18446744073709551615, 1, '日本 \\ 😀', x'00ff', '2024-10-27 00:30:00.5', 1234567.875),
			(0, 0, '', '', '2024-10-27 01:30:00.5', 0)`)
	postgres := newPostgreSQLShop(t, "CREATE TABLE t (id numeric(20), ok bool, s text, bin bytea, at timestamptz, f real)")
	sluice(t, 0, syncJob(mysql.plugin("mysqlreader", "src", nil), postgres.plugin("postgresqlwriter", "t", nil), nil), "run", "-")
	equal(t, postgres.rows("SELECT id, ok, s, bin::text, at::text, f::float8::text FROM t ORDER BY id"), []string{
		`0|false||\x|2024-10-27 01:30:00.5+00|0`,
		`18446744073709551615|true|日本 \ 😀|\x00ff|2024-10-27 00:30:00.5+00|1234567.875`,
	})
	sluice(t, 0, syncJob(postgres.plugin("postgresqlreader", "t", nil), mysql.plugin("mysqlwriter", "dst", nil), nil), "run", "-")
	const exact = "SELECT id, ok + 0, s, HEX(bin), UNIX_TIMESTAMP(at), f + 0e0 FROM "
	equal(t, mysql.rows(exact+"dst ORDER BY id"), mysql.rows(exact+"src ORDER BY id"))
}

func TestFlinkAndSluiceWriteTheSameToPostgreSQL(t *testing.T) {
	s := flinkServer(t)
	const names = "id, b, i16, i64, f, d, n, c, s, e, bin, dt, ts"
	const columns = "id INT, b BOOLEAN, i16 SMALLINT, i64 BIGINT, f FLOAT, d DOUBLE, n DECIMAL(38, 18), c CHAR(3), s STRING, e STRING, " +
		"bin BYTES, dt DATE, ts TIMESTAMP(6)"
	written := map[string][]string{}
	for _, cluster := range []string{"", "main"} {
		db, _ := everyPostgreSQLType(t)
		must(db.Exec(`CREATE TABLE counts (s text PRIMARY KEY, n bigint, last int); CREATE TABLE dim (id int, s text);
			INSERT INTO dim VALUES (1, 'x'), (1, 'y'), (2, 'x'), (3, 'z'); CREATE TABLE synced (id int PRIMARY KEY, s text)`))
		sql := db.table("a", columns+", ints ARRAY<INT>, pt AS PROCTIME()",
			"scan.partition.column=id", "scan.partition.num=2", "scan.partition.lower-bound=1", "scan.partition.upper-bound=3") +
			db.table("b", columns, db.url()+"?stringtype=unspecified") +
			db.table("dim", "id INT, s STRING") +
			db.table("counts", "s STRING, n BIGINT, `last` INT, PRIMARY KEY (s) NOT ENFORCED") + `
			EXECUTE STATEMENT SET BEGIN
			INSERT INTO b SELECT ` + names + ` FROM a;
			INSERT INTO counts SELECT dim.s, COUNT(*), MAX(ints[3]) FROM a JOIN dim FOR SYSTEM_TIME AS OF a.pt ON a.id = dim.id
				GROUP BY dim.s HAVING COUNT(*) < 2;
			END`
		twoColumns := object{"column": []string{"id", "s"}}
		sync := syncJob(db.plugin("postgresqlreader", "a", twoColumns), db.plugin("postgresqlwriter", "synced", twoColumns), nil)
		for _, job := range []string{sql, sync} {
			s.await("jobs/"+s.expect(201, "POST jobs", object{"cluster": cluster, "sql": job}).ID, "finished")
		}
		equal(t, db.rows("SELECT * FROM counts ORDER BY s"), []string{"y|1|-3", "z|1|NULL"})
		equal(t, db.rows("SELECT * FROM synced ORDER BY id"), db.rows("SELECT id, s FROM a ORDER BY id"))
		written[cluster] = db.rows("SELECT t::text FROM b t ORDER BY id")
	}
	equal(t, len(written[""]), 3)
	equal(t, written[""], written["main"])
}
