//go:build services

package service

import (
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"sluice/test/support/testservice"
)

var syncRows = flag.Int("sync-rows", 6000, "the rows that TestSyncCopiesEveryType copies")

func (db shop) plugin(name, table string, more object) object {
	url := strings.TrimPrefix(db.url(), "url=")
	connection := object{"jdbcUrl": url, "table": []string{table}}
	if strings.HasSuffix(name, "reader") {
		connection["jdbcUrl"] = []string{url}
	}
	return plugin(name, object{
		"username":   db.User,
		"password":   db.Password,
		"column":     []string{"*"},
		"connection": []object{connection},
	}, more)
}

func (db shop) copying(reading, writing, setting object) string {
	return syncJob(db.plugin("mysqlreader", "src", reading), db.plugin("mysqlwriter", "dst", writing), setting)
}

// syncedTypes has each column's type, and its value in the row n.
var syncedTypes = [][2]string{
	{"TINYINT(1)", "n % 120"},
	{"TINYINT UNSIGNED", "n % 256"},
	{"SMALLINT", "n % 65536 - 32768"},
	{"MEDIUMINT", "-n"},
	{"INT UNSIGNED", "4294967295 - n"},
	{"BIGINT", "9223372036854775807 - n"}, {"BIGINT UNSIGNED", "18446744073709551615 - n"}, {"FLOAT", "n / 7e0"}, {"DOUBLE", "n / 7e100"},
	{"DECIMAL(20, 4)", "9999999999999999.9999 - n"},
	{"DECIMAL(50, 10)", "CONCAT('-', REPEAT('9', 30), n, '.0123456789')"},
	{"BIT(1)", "n % 2"},
	{"BIT(20)", "n % 1000000"},
	{"CHAR(10)", "n"},
	{"VARCHAR(60)", `CONCAT('it''s ? 数据😀 ', n, IF(n % 5, '', '\\n\0\n'))`},
	{"TEXT", "REPEAT('x', n % 50)"},
	{"BINARY(16)", "UNHEX(MD5(n))"},
	{"BLOB", "LEFT(UNHEX(SHA1(n)), n % 21)"},
	{"DATE", "DATE '1000-01-01' + INTERVAL n DAY"},
	{"TIME(6)", "SEC_TO_TIME((n % 1000000 - 500000) * 1.000001)"},
	{"DATETIME(6)", "TIMESTAMP '2024-03-10 02:30:00' + INTERVAL n * 1000003 MICROSECOND"},
	{"TIMESTAMP(3) NULL", "FROM_UNIXTIME(1700000000 + n / 8)"},
	{"YEAR", "1901 + n % 255"},
	{"ENUM('z', 'a')", "1 + n % 2"},
	{"SET('p', 'q')", "n % 4"},
	{"JSON", `JSON_OBJECT('n', n, 's', 'a"b')`},
}

func typedShop(t *testing.T, rows int) shop {
	columns := "id BIGINT PRIMARY KEY"
	values := "n * 3 - 1000"
	for i, c := range syncedTypes {
		columns = columns + fmt.Sprintf(", c%d %s", i, c[0])
		values = values + fmt.Sprintf(", IF(n %% 31 = %d, NULL, %s)", i, c[1])
	}
	return newShop(t, fmt.Sprintf(`CREATE TABLE src (%s) CHARSET utf8mb4; CREATE TABLE dst LIKE src; CREATE TABLE log (what TEXT);
		INSERT INTO src SELECT %s FROM %s`, columns, values, numbers(rows)))
}

// checksum sums a hash of each row's bytes. CHECKSUM TABLE would tell equal JSON values apart.
func (db shop) checksum(table string) string {
	fields := "id"
	for i, c := range syncedTypes {
		value := fmt.Sprintf("c%d", i)
		if c[0] == "FLOAT" {
			value += " + 0e0"
		}
		fields += fmt.Sprintf(", IFNULL(HEX(CONCAT(%s)), 'null')", value)
	}
	return db.rows("SELECT COUNT(*), SUM(CAST(CONV(LEFT(MD5(CONCAT_WS(',', " + fields + ")), 15), 16, 10) AS UNSIGNED)) FROM " + table)[0]
}

// measured runs Sluice in a process of its own, and gives its peak memory in MiB.
func measured(t *testing.T, args ...string) (said string, peak int64) {
	t.Helper()
	command := exec.Command(os.Args[0], args...)
	command.Env = append(os.Environ(), beSluice+"=1")
	testservice.DieWithParent(command)
	output, err := command.CombinedOutput()
	_, _ = watched(t, "a process's output", io.Discard).Write(output)
	if err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	peak = command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss >> 10
	if runtime.GOOS == "darwin" { // It counts bytes.
		peak >>= 10
	}
	return string(output), peak
}

func TestSyncCopiesEveryType(t *testing.T) {
	db := typedShop(t, *syncRows)
	dir := t.TempDir()
	want := db.checksum("src")
	brackets := object{
		"preSql":  []string{"TRUNCATE dst; INSERT INTO log VALUES ('pre')"},
		"postSql": []string{"INSERT INTO log SELECT COUNT(*) FROM dst"},
	}
	job := func(reading, setting object) string {
		return writeFile(t, filepath.Join(dir, "job.json"), db.copying(reading, brackets, setting))
	}
	_, small := measured(t, "run", job(object{"where": "id < " + strconv.Itoa(*syncRows*3/5)}, nil))
	started := time.Now()
	said, large := measured(t, "run", job(nil, nil))
	t.Logf("%d rows in %v; the peak memory is %d MiB, and %d MiB for a fifth of them", *syncRows, time.Since(started), large, small)
	equal(t, db.checksum("dst"), want)
	if large > small*3/2 {
		t.Errorf("memory grows with the table: from %d to %d MiB", small, large)
	}

	// The run is killed twice, each time past a checkpoint, and goes on with another number of channels.
	must(db.Exec("TRUNCATE dst; TRUNCATE log"))
	slow := int64(float64(must(strconv.Atoi(figure(t, said, "byteRead")))) / max(3, 2*time.Since(started).Seconds()))
	folder := filepath.Join(dir, "checkpoints")
	written := 0
	for _, count := range []int{2, 3} {
		_, kill := start(t, "run", job(object{"splitPk": "id"}, object{"speed": object{"channel": count, "bytes": slow}}), "--checkpoints",
			folder, "--checkpoint-interval", "100ms")
		before := written
		eventually(t, func() (bool, any) {
			written = must(strconv.Atoi(db.rows("SELECT COUNT(*) FROM dst")[0]))
			return written > before+*syncRows/5, written
		})
		kill()
	}
	said, _ = measured(t, "run", job(object{"splitPk": "id"}, nil), "--checkpoints", folder)
	contains(t, said, "resumed from")
	t.Logf("the last resumption read %s rows", figure(t, said, "numRead"))
	equal(t, db.checksum("dst"), want)
	equal(t, db.rows("SELECT what FROM log"), []string{"pre", strconv.Itoa(*syncRows)})
}

const fiveRows = `CREATE TABLE src (id INT, name VARCHAR(9), seen DATETIME);
		CREATE TABLE dst (id INT PRIMARY KEY, name VARCHAR(3) NULL, seen DATETIME, kept INT DEFAULT 0);
	INSERT INTO src VALUES (-4, 'a', '2024-01-01 10:00'), (1, 'B', '2024-01-02 10:00'), (2, NULL, '2024-01-03 10:00'), (9, 'c',
		'2024-01-03 10:00'), (NULL, 'd', NULL);`

var threeColumns = []string{"id", "name", "seen"}

func TestSyncChoosesRows(t *testing.T) {
	db := newShop(t, fiveRows)
	names := func(reading, setting object) string {
		return strings.Join(
			rowsIn(sluice(t, 0, syncJob(db.plugin("mysqlreader", "src",
				plugin("", object{"column": []string{"name"}}, reading)["parameter"].(object)), streamWriter(), setting), "run", "-")), " ")
	}
	for _, strategy := range []string{"range", "mod"} {
		equal(t, names(object{"splitPk": "id", "splitStrategy": strategy}, channels(3)), "B a c d null")
	}
	equal(t, names(object{"splitPk": "id", "where": "name = 'b' OR src.id = 9 -- why"}, channels(2)), "B c")
	equal(t, names(object{"splitPk": "id", "customSql": "SELECT id, UPPER(name) name FROM src;", "where": "id > 1"}, channels(2)), "C null")
	equal(t, names(object{"increColumn": "seen", "startLocation": "2024-01-01 10:00:00"}, nil), "B c null")
	equal(t, names(object{"increColumn": "id", "startLocation": 1, "useMaxFunc": true}, nil), "B null")
	equal(t, names(object{
		"increColumn":   "seen",
		"startLocation": db.rows("SELECT UNIX_TIMESTAMP('2024-01-02 10:00') * 1000 DIV 1")[0],
	}, nil), "c null")
	contains(t, sluice(t, 1, db.copying(object{"splitPk": "name"}, nil, channels(2)), "run", "-"),
		"splitPk: rows can be split only by a number")
	contains(t, sluice(t, 1, db.copying(object{"column": []string{"nme"}}, nil, nil), "run", "-"),
		`column[0]: the database has no column "nme"`)

	convert := exec.Command(os.Args[0], "convert", "-", "--with-passwords")
	convert.Env = append(os.Environ(), beSluice+"=1")
	convert.Stdin = strings.NewReader(db.copying(object{"where": "id = 9"}, object{"column": threeColumns}, nil))
	sluice(t, 0, string(must(convert.Output())), "run", "-")
	equal(t, db.rows("SELECT name FROM dst"), []string{"c"})

	must(db.Exec("ALTER TABLE src ADD amount DECIMAL(20, 4)"))
	contains(t, sluice(t, 0, syncJob(db.plugin("mysqlreader", "src", object{"column": typed("amount decimal")}), streamWriter(), nil),
		"convert", "-"), "`amount` DECIMAL(20, 4)")
	shifted := syncJob(db.plugin("mysqlreader", "src", object{"column": []string{"seen"}, "where": "id = 1"}), streamWriter(), nil)
	equal(t, rowsIn(sluice(t, 0, shifted, "run", "-", "-D", "table.local-time-zone=Asia/Shanghai")), []string{"2024-01-02T10:00"})
}

func TestPartitionedScanNeedsOnlyItsColumns(t *testing.T) {
	db := newShop(t, fiveRows)
	testservice.MySQL(t).AsRoot(t,
		fmt.Sprintf("REVOKE SELECT ON *.* FROM %[1]s; GRANT SELECT (id, name) ON %[2]s.src TO %[1]s", db.User, db.Name))
	if testservice.MySQLKind() != "5.7" {
		must(db.Exec("ALTER TABLE src MODIFY name VARCHAR(9) INVISIBLE"))
	}
	table := db.table("src", "id INT, name STRING", "scan.partition.column=id", "scan.partition.num=2", "scan.partition.lower-bound=1",
		"scan.partition.upper-bound=9")
	equal(t, rowsIn(sluice(t, 0, table+"CREATE TABLE p WITH ('connector' = 'print') AS SELECT name FROM src", "run", "-")),
		[]string{"B", "c", "null"})
}

func TestSyncWriteModes(t *testing.T) {
	db := newShop(t, fiveRows)
	const stored = "SELECT id, name, kept FROM dst ORDER BY id"
	job := func(writing object) string {
		writing["column"], writing["preSql"] = threeColumns, []string{
			"TRUNCATE dst", "INSERT INTO dst VALUES (1, 'old', NULL, 7), (2, 'old', NULL, 7)",
		}
		return db.copying(object{"where": "id IN (1, 2)"}, writing, nil)
	}
	contains(t, sluice(t, 0, job(object{}), "debug", "-"), "2024-01-02 10:00:00")
	equal(t, db.rows(stored), nil)
	for _, c := range []struct {
		writing object
		want    []string
	}{
		{object{"writeMode": "REPLACE"}, []string{"1|B|0", "2|NULL|0"}},
		{object{"mode": "update"}, []string{"1|B|7", "2|old|7"}},
		{object{"mode": "update", "allReplace": true}, []string{"1|B|7", "2|NULL|7"}},
	} {
		sluice(t, 0, job(c.writing), "run", "-")
		equal(t, db.rows(stored), c.want)
	}
	said := sluice(t, 1, job(object{"postSql": []string{"TRUNCATE dst"}}), "run", "-", "--checkpoint-interval", "1s", "-D",
		"restart-strategy.type=fixed-delay")
	contains(t, said, "Duplicate entry '1'", "dirty record: (1,'B',")
	equal(t, db.rows(stored), []string{"1|old|7", "2|old|7"})

	// Only MySQL's own keys decide which rows are the same.
	sameKept := object{"column": []string{"id", "kept"}, "mode": "update", "allReplace": true, "uniqueKey": []string{"kept"}}
	sluice(t, 0, db.copying(object{
		"column": []object{{"name": "id"}, {"value": 7, "type": "int"}},
		"where":  "id IN (-4, 9)",
	}, sameKept, nil), "run", "-")
	equal(t, must(must(db.Exec("DELETE FROM dst WHERE id IN (-4, 9)")).RowsAffected()), 2)

	totals := db.plugin("mysqlwriter", "dst", object{"column": []string{"id", "kept"}, "mode": "update"})
	sluice(t, 0, transformed(db.plugin("mysqlreader", "src", nil), "SELECT 1, COUNT(name) FROM src", totals, nil), "run", "-")
	equal(t, db.rows(stored), []string{"1|old|4", "2|old|7"})
}

func TestSyncKeepsDirtyRecords(t *testing.T) {
	db := newShop(t, fiveRows+
		`SET sql_mode = ''; INSERT INTO src VALUES (1, 'two', NULL), (5, 'too long', NULL), (6, 'e', '0000-00-00'); SET sql_mode = DEFAULT`)
	job := func(limit object) string {
		return db.copying(nil, object{"column": threeColumns, "preSql": []string{"TRUNCATE dst"}}, object{"errorLimit": limit})
	}
	contains(t, sluice(t, 1, job(object{"record": 3}), "run", "-"), "more than the limit of 3")
	contains(t, sluice(t, 1, job(object{"percentage": 49}), "run", "-"), "4 of the 8 rows")
	contains(t, sluice(t, 1, syncJob(db.plugin("mysqlreader", "src", nil), streamWriter(), object{"errorLimit": object{"percentage": 10}}),
		"run", "-"), "1 of the 8 rows")
	file := filepath.Join(t.TempDir(), "dirty.ndjson")
	said := sluice(t, 0, job(object{"record": "4", "percentage": 50}), "run", "-", "--dirty", file)
	for name, want := range map[string]string{
		"numRead":          "8",
		"numWrite":         "4",
		"nErrors":          "4",
		"nullErrors":       "1",
		"duplicateErrors":  "1",
		"conversionErrors": "2",
	} {
		equal(t, name+figure(t, said, name), name+want)
	}
	equal(t, db.rows("SELECT id FROM dst ORDER BY id"), []string{"-4", "1", "2", "9"})
	contains(t, string(must(os.ReadFile(file))), `"kind":"null"`, "(5,'too long',NULL)", `"side":"reader"`)

	s := serve(t)
	ended := s.runJob(job(object{"record": 10}))
	equal(t, ended.Report.RowsWritten, 4)
	equal(t, len(s.expect(200, "GET runs/"+ended.get("run").(string)+"/dirty", nil).Items), 4)
	contains(t, sluice(t, 0, "", "job", "dirty", ended.ID, "--server", s.url), "(1,'two',NULL)", "Duplicate entry")
	contains(t, s.expect(200, "GET /metrics", nil).text, `sluice_sync_rows_read{job_id="`+ended.ID+`"} 8`,
		`sluice_sync_errors{job_id="`+ended.ID+`",kind="conversion"} 2`)
}

func TestSyncNextRunStartsWhereTheLastEnded(t *testing.T) {
	db := newShop(t, fiveRows)
	s := serve(t)
	job := db.copying(object{"increColumn": "id", "startLocation": "0", "where": "id <> ${skip}"}, object{"column": threeColumns},
		object{"restore": object{"isRestore": true}})
	id := s.expect(201, "POST jobs", object{"sql": job, "variables": object{"skip": "0"}, "start": false}).ID
	run := func(change string, request object) string {
		must(db.Exec(change))
		a := s.expect(201, "POST jobs/"+id+"/runs?wait=2m", request)
		return fmt.Sprint(a.State, " ", a.Report.RowsRead, " ", a.get("report", "sync", "startLocation"), " ",
			a.get("report", "sync", "endLocation"))
	}
	equal(t, run("DO 1", object{}), "finished 3 0 9")
	equal(t, run("DO 1", object{}), "finished 0 9 9")
	equal(t, run("INSERT INTO src VALUES (10, 'too long', NULL), (11, 'k', NULL), (12, 'l', NULL)", object{}), "failed 3 9 12")
	equal(t, run("DO 1", object{"variables": object{"skip": "10"}, "empty": true}), "finished 2 9 12")
	equal(t, db.rows("SELECT COUNT(*) FROM dst"), []string{"5"})
}

func TestSyncPollsAndResumes(t *testing.T) {
	db := newShop(t, fiveRows+"DELETE FROM src WHERE id IS NULL; ALTER TABLE dst DROP PRIMARY KEY")
	s := serve(t, "limits: {parallelism: 2}")
	job := db.copying(object{"increColumn": "id", "splitPk": "id", "polling": true, "pollingInterval": 20}, object{"column": threeColumns,
		"flushIntervalMills": 20}, object{"speed": object{"channel": 2}, "restore": object{"isStream": true}})
	id := s.expect(201, "POST jobs", script(job)).ID
	const copied = "SELECT id FROM dst ORDER BY id"
	db.comesTo(copied, "-4", "1", "2", "9")
	must(db.Exec("INSERT INTO src (id) VALUES (10)"))
	db.comesTo(copied, "-4", "1", "2", "9", "10")
	s.expect(200, "POST jobs/"+id+"/stop", object{})
	s.await("jobs/"+id, "stopped")
	must(db.Exec("INSERT INTO src (id) VALUES (11), (12)"))
	s.expect(200, "POST jobs/"+id+"/start", object{"parallelism": 1})
	db.comesTo(copied, "-4", "1", "2", "9", "10", "11", "12")
}

// A stop's savepoint leaves nothing to write again, so a table without a key shows any row that is read twice.
func TestSyncResumesByAnyOrderOrRefuses(t *testing.T) {
	s := serve(t)
	for name, c := range map[string]struct {
		key     string
		reading object
		setting object
	}{
		"a key of several columns": {", PRIMARY KEY (kind, name, n)", nil, object{}},
		"a column with repeats":    {"", nil, object{"restore": object{"isRestore": true, "restoreColumnName": "tens"}}},
		"nothing":                  {"", nil, object{}},
	} {
		db := newShop(t,
			`CREATE TABLE src (n INT, tens INT, kind ENUM('z', 'a'), name VARCHAR(9)`+c.key+`); CREATE TABLE dst AS SELECT * FROM src;
			INSERT INTO src SELECT n, NULLIF(n % 20, 3), 1 + n % 2, ELT(1 + n % 3, 'a', 'B', 'c''\\') FROM `+numbers(600))
		c.setting["speed"] = object{"bytes": "${rate}"}
		id := s.expect(201, "POST jobs", object{
			"sql":       db.copying(c.reading, object{"batchSize": 1}, c.setting),
			"variables": object{"rate": "2000"},
		}).ID
		db.comesTo("SELECT COUNT(*) > 40 FROM dst", "1")
		s.expect(200, "POST jobs/"+id+"/stop", object{})
		s.await("jobs/"+id, "stopped")
		s.expect(200, "POST jobs/"+id+"/upgrade", object{"variables": object{"rate": "0"}})
		s.call("POST jobs/"+id+"/start", object{})
		if ended := s.expect(200, "GET jobs/"+id+"?wait=2m", nil); name == "nothing" {
			contains(t, ended.Error, "cannot resume", "neither a primary key")
		} else {
			equal(t, name+": "+ended.State+" "+ended.Error+db.rows("SELECT COUNT(*), COUNT(DISTINCT n) FROM dst")[0],
				name+": finished 600|600")
		}
	}
}

func TestSyncRunsOnFlink(t *testing.T) {
	db := newShop(t, fiveRows+"ALTER TABLE src ADD flag TINYINT(1) DEFAULT 5")
	s := flinkServer(t)
	writing := object{"column": append(threeColumns[:3:3], "kept"), "writeMode": "update", "allReplace": true}
	id := s.expect(201, "POST jobs", object{"sql": db.copying(object{"where": "id > 0"}, writing, nil), "cluster": "main"}).ID
	s.await("jobs/"+id, "finished")
	equal(t, db.rows("SELECT * FROM dst WHERE id < 9"), []string{"1|B|2024-01-02 10:00:00|5", "2|NULL|2024-01-03 10:00:00|5"})

	dir := t.TempDir()
	files := plugin("hdfsreader", object{
		"path":   writeFile(t, filepath.Join(dir, "in"), "1\x01\\N\n"),
		"column": typed("a int", "b string"),
	})
	columns := append(typed("n long", "message string"), object{"name": "a b"})
	brokers := object{"bootstrap.servers": hangingUp(t)}
	reader := plugin("kafkareader", object{"topic": "t", "codec": "json", "column": columns, "consumerSettings": brokers})
	writer := plugin("kafkawriter", object{"topic": "t", "producerSettings": brokers})
	for _, job := range []string{
		syncJob(reader, writer, nil),
		transformed(streamOfIDs(3), "SELECT id + 1 AS n FROM src", streamWriter(), nil),
		syncJob(files, plugin("hdfswriter", object{"path": dir + "/out", "writeMode": "overwrite"}), nil),
	} {
		verdict := s.expect(200, "POST validate", object{"sql": job, "cluster": "main", "deep": true})
		equal(t, string(must(json.Marshal(verdict.Diagnostics))), "[]")
	}
	contains(t, s.expect(422, "POST jobs", object{
		"sql":     db.copying(nil, object{"preSql": []string{"DO 1"}}, nil),
		"cluster": "main",
	}).text, "embedded_only", "preSql[0]")
}
