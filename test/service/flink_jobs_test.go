//go:build services

package service

import (
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	"sluice/internal/sql/diag"
	"sluice/test/support/testservice"
)

func TestFlinkStopAndRestore(t *testing.T) {
	s := flinkServer(t)
	y := newTally(t)
	db := testservice.MySQL(t).NewDatabase(t)
	must(db.Exec("CREATE TABLE customers (id INT PRIMARY KEY, name TEXT); " +
		"INSERT INTO customers VALUES (0, 'c0'), (1, 'c1'), (2, 'c2'), (3, 'c3'), (4, 'c4')"))
	s.execute(fmt.Sprintf(`CREATE FUNCTION tag AS 'demo.Tag' USING JAR 'udf.jar';
		CREATE TABLE customers (id INT, name STRING) WITH ('connector' = 'jdbc',
		'url' = 'jdbc:mysql://%s/%s', 'table-name' = 'customers', 'username' = '%s', 'password' = '%s')`, db.Addr, db.Name,
		db.User, db.Password))
	tagged := func(customer int) string { return "v1:c" + strconv.Itoa(customer) }
	id := s.expect(201, "POST jobs", y.job(`INSERT INTO totals SELECT tag(c.name), SUM(amount) FROM orders o
		JOIN customers FOR SYSTEM_TIME AS OF o.pt AS c ON o.customer = c.id GROUP BY tag(c.name)`)).ID
	job := "jobs/" + id
	first := s.await(job, "running")
	y.send(500, tagged)
	y.settles()
	eventually(t, func() (bool, any) {
		a := s.expect(200, "GET "+job, nil)
		return a.Report.RowsRead == 500 && a.Report.RowsWritten == 500, a.text
	})
	contains(t, s.expect(409, "DELETE clusters/main", nil).text, id)
	earlier := strings.TrimSpace(sluice(t, 0, "", "job", "savepoint", id, "--server", s.url))
	equal(t, s.expect(200, "POST "+job+"/stop", nil).State, "stopped")
	points := s.expect(200, "GET "+job+"/savepoints", nil).Items
	equal(t, []string{points[0].Kind, points[1].Path}, []string{"stop", earlier})

	y.forget()
	y.send(500, tagged)
	s.expect(201, "POST jars/udf.jar", udfJar("v2")) // The job keeps the version that it has.
	s.expect(200, "POST "+job+"/start", object{"parallelism": 2})
	second := s.await(job, "running")
	equal(t, second.Report.Restored, points[0].Path)
	y.settles()
	var graph struct{ Vertices []struct{ Parallelism int } }
	testservice.Flink(t).Get(t, "/jobs/"+second.EngineID, &graph)
	equal(t, graph.Vertices[1].Parallelism, 2)

	contains(t, sluice(t, 0, "", "job", "rescale", id, "--parallelism", "3", "--server", s.url), "running", "savepoint-")
	y.send(100, tagged)
	y.settles()
	shown := sluice(t, 0, "", "job", "logs", id, "--server", s.url) + s.expect(200, "GET "+job+"/versions", nil).text + s.expect(200,
		"GET runs/"+first.EngineID+"/details", nil).text
	contains(t, shown, "switched from state CREATED to RUNNING", "flink-sql-connector-kafka", "GroupAggregate", `"state":"completed"`)
	contains(t, sluice(t, 0, "", "job", "cancel", id, "--server", s.url), "cancelled")
	if strings.Contains(shown+s.stop(), db.Password) {
		t.Fatal("the password is shown")
	}
	var uploads struct{ Files []any }
	testservice.Flink(t).Get(t, "/jars", &uploads)
	equal(t, len(uploads.Files), 0)
}

func TestFlinkUpgrade(t *testing.T) {
	s := flinkServer(t)
	y := newTally(t)
	const filtered = "INSERT INTO totals SELECT CAST(customer AS STRING), SUM(amount) FROM orders WHERE amount > %d " +
		"GROUP BY CAST(customer AS STRING)"
	job := "jobs/" + s.expect(201, "POST jobs", y.job(fmt.Sprintf(filtered, -1))).ID
	y.runsAlone(s, job)
	upgrade := func(status int, sql string, more object) answer {
		t.Helper()
		y.forget()
		more["sql"] = y.tables() + sql
		return s.expect(status, "POST "+job+"/upgrade?wait=3m", more)
	}

	equal(t, upgrade(200, fmt.Sprintf(filtered, 0), object{}).Verdict, "likely")
	equal(t, y.runsAlone(s, job).Version, 2)

	const widened = "INSERT INTO totals " +
		"SELECT CAST(customer AS STRING), SUM(amount) + 0 * CAST(COUNT(DISTINCT amount) AS INT) + MAX(amount) - MAX(amount) " +
		"FROM orders GROUP BY CAST(customer AS STRING)"
	contains(t, upgrade(409, widened, object{}).text, "unlikely", "GroupAggregate")
	equal(t, upgrade(200, widened, object{"force": true}).get("run", "state"), any("failed"))
	equal(t, y.runsAlone(s, job).Version, 2)
	equal(t, s.expect(200, "GET "+job+"/runs", nil).Items[0].Cause, "rollback")

	// With the old orders still on the topic, totals that start from nothing show that the offsets were kept.
	request := object{"sql": y.tables() + widened, "state": "sources"}
	equal(t, s.expect(200, "POST "+job+"/upgrade?wait=3m", request).get("run", "state"), any("running"))
	clear(y.want)
	equal(t, y.runsAlone(s, job).Version, 4)

	s.expect(409, "POST "+job+"/rollback", object{"version": 2})
	s.expect(200, "POST "+job+"/rollback?wait=3m", object{"version": 2, "state": "sources"})
	clear(y.want)
	equal(t, y.runsAlone(s, job).Version, 2)
}

func TestFlinkStateIsNeverLostUnasked(t *testing.T) {
	s := flinkServer(t)
	const head = `CREATE TABLE g (n INT) WITH ('connector' = 'datagen', 'rows-per-second' = '5');
	CREATE TABLE b (d STRING, n BIGINT) WITH ('connector' = 'blackhole'); INSERT INTO b SELECT '${day}', `
	const broken = head + "COUNT(*) + MAX(n) + COUNT(DISTINCT n) FROM g"
	job := "jobs/" + s.expect(201, "POST jobs", object{
		"sql":                head + "COUNT(*) FROM g",
		"cluster":            "main",
		"checkpointInterval": "1s",
		"variables":          object{"day": "sample"},
		"start":              false,
	}).ID
	tonight := object{"day": "real"}
	s.await("runs/"+s.expect(201, "POST "+job+"/runs", object{"variables": tonight}).ID, "running")
	contains(t, s.expect(409, "POST "+job+"/upgrade", object{"stateTtl": "1h"}).text, "${day}")
	s.expect(200, "POST "+job+"/stop?wait=2m", nil)
	contains(t, s.expect(409, "POST "+job+"/runs", object{}).text, "has left state")

	equal(t, s.expect(200, "POST "+job+"/start?wait=2m", object{"savepoint": t.TempDir() + "/typo"}).State, "failed")
	equal(t, s.expect(200, "POST "+job+"/upgrade?wait=2m", object{"sql": broken, "force": true, "variables": tonight}).get("run", "state"),
		any("failed"))
	back := s.await(job, "running")
	equal(t, back.Version, 1)
	contains(t, back.text, "savepoint-")

	s.expect(200, "POST "+job+"/upgrade", object{"sql": broken, "start": false})
	contains(t, s.expect(409, "POST "+job+"/rescale", object{"parallelism": 2}).text, "version 1 runs")
	equal(t, s.expect(200, "POST "+job+"/rollback", object{"start": false}).get("job", "version"), any(1.0))

	s.expect(200, "POST "+job+"/stop?wait=2m", object{"drain": true})
	contains(t, s.expect(409, "POST "+job+"/start", nil).text, "no savepoint")
}

func TestFlinkScriptsKeepTheirMeaning(t *testing.T) {
	s := flinkServer(t)
	s.execute("CREATE TABLE b (n INT) WITH ('connector' = 'blackhole')")
	const insert = "INSERT INTO b VALUES (1);\n"
	for _, cluster := range []string{"main", ""} {
		contains(t, s.expect(422, "POST jobs", object{
			"cluster": cluster,
			"sql":     insert + "SET 'table.local-time-zone' = 'Asia/Shanghai';" + insert,
		}).text, "has changed in between", `"line":2`)
	}
	contains(t, s.expect(422, "POST jobs",
		script("CREATE TABLE m (n INT) WITH ('connector' = 'jdbc', 'url' = 'jdbc:mysql://db/d', 'table-name' = 't', 'username' = 'u', "+
			"'password' = '******');"+insert)).text, "the mask")
	equal(t, s.debug(object{
		"cluster": "main",
		"sql":     insert + "CREATE OR REPLACE TABLE b WITH ('connector' = 'blackhole') AS SELECT 1 AS n, 2 AS m",
	}).last.Type, "done")
}

func TestFlinkBatchForAScheduler(t *testing.T) {
	s := flinkServer(t)
	dir := t.TempDir()
	writeFile(t, dir+"/in.csv", "a,1\nb,2\na,3\n")
	s.execute(file("src", "k STRING, n INT", dir+"/in.csv", "csv") + "CREATE VIEW sums AS SELECT k, SUM(n) AS n FROM src GROUP BY k")
	sql := "SET 'execution.runtime-mode' = 'batch';" + file("stage", "k STRING, n INT", dir+"/${day}/stage",
		"csv") + `INSERT OVERWRITE stage SELECT * FROM sums;
		CREATE TABLE report WITH ('connector' = 'filesystem', 'path' = '` + dir +
		`/${day}/report', 'format' = 'csv') AS SELECT '${day}' AS d, SUM(n) AS n FROM stage`
	id := s.expect(201, "POST jobs", object{"sql": sql, "cluster": "main", "variables": object{"day": "x"}, "start": false}).ID
	night := object{"variables": object{"day": "mon"}}
	run := s.expect(201, "POST jobs/"+id+"/runs", night, "Idempotency-Key", "mon")
	equal(t, s.expect(201, "POST jobs/"+id+"/runs", night, "Idempotency-Key", "mon").ID, run.ID)
	run = s.await("runs/"+run.ID, "finished")
	equal(t, []int{run.Report.RowsRead, run.Report.RowsWritten}, []int{3 + 2, 2 + 1})
	equal(t, linesUnder(filepath.Join(dir, "mon", "report")), []string{"mon,6\n"})
	contains(t, s.expect(409, "POST jobs/"+id+"/start", nil).text, "empty state")
}

func TestFlinkErrorsAreAtTheUsersLine(t *testing.T) {
	s := flinkServer(t)
	s.execute(functions)
	const head = "\ufeff-- 😀\r\nCREATE TABLE p (n INT) WITH ('connector' = 'print');\n"
	request := object{
		"cluster":   "main",
		"deep":      true,
		"variables": object{"v": "1\n+ 1"},
		"sql":       head + "INSERT INTO p\nSELECT ${v} + CHAR_LENGTH('😀') + echo(n).absent FROM t",
	}
	d := s.expect(200, "POST validate", request).Diagnostics
	contains(t, fmt.Sprint(d[len(d)-1]), "refused_by_flink", "{4 34 4 ")
	request["sql"] = head + "INSERT INTO p SELECT echo(n) FROM t"
	equal(t, s.expect(200, "POST validate", request).Valid, true)
	equal(t, liveOnFlink(t), nil)

	refused := s.expect(201, "POST jobs?wait=2m", object{
		"cluster":    "main",
		"trustFlink": true,
		"sql":        head + "INSERT INTO p\n  SELECT amout FROM t",
	})
	equal(t, []any{refused.State, refused.Error, refused.Report.Diagnostics[0].Range}, []any{
		"failed", "Column 'amout' not found in any table", diag.Range{Line: 4, Column: 10, EndLine: 4, EndColumn: 15},
	})
	crashed := s.expect(201, "POST jobs?wait=2m", object{"cluster": "main", "sql": head + "\nINSERT INTO p SELECT CAST(s AS INT) FROM t"})
	contains(t, crashed.text, `"state":"failed"`, "NumberFormatException", `"line":4`)
}

func TestFlinkMissingJarsAreNamedBeforehand(t *testing.T) {
	s := serve(t)
	cluster := s.expect(201, "POST clusters", object{"name": "main", "urls": []string{
		"http://127.0.0.1:" + must(testservice.FreePorts(1))[0], testservice.Flink(t).URL,
	}})
	contains(t, cluster.text, `"healthy":true`, `"slots":8`, `"version":"`+testservice.FlinkVersion())
	contains(t, s.expect(422, "POST jobs", newTally(t).job(sumByCustomer)).text, "missing_jar", "flink-sql-connector-kafka")
	equal(t, s.expect(200, "GET jobs", nil).names(), nil)
}

func TestFlinkAdoption(t *testing.T) {
	before := flinkServer(t)
	s := flinkServer(t)
	y := newTally(t)
	theirs := y.runsAlone(before, "jobs/"+before.expect(201, "POST jobs", y.job(sumByCustomer)).ID).EngineID
	before.stop()
	route := "POST clusters/main/jobs/" + theirs + "/adopt"
	adopted := s.expect(201, route, script(y.tables()+sumByCustomer))
	equal(t, strings.Contains(adopted.text, "unlikely"), false)
	s.expect(409, route, script(y.tables()+sumByCustomer))
	job := "jobs/" + adopted.ID
	equal(t, y.runsAlone(s, job).EngineID, theirs)
	s.expect(200, "POST "+job+"/stop", nil)
	y.forget()
	s.expect(200, "POST "+job+"/start", nil)
	y.runsAlone(s, job)
}

func TestFlinkLegacyUpsertSinkDropsRetractions(t *testing.T) {
	s := flinkServer(t)
	y := newTally(t)
	sql := fmt.Sprintf(`CREATE TABLE legacy (k INT, n BIGINT) WITH ('connector.type' = 'kafka', 'connector.version' = 'universal',
		'connector.topic' = '%s',
		'connector.properties.bootstrap.servers' = '%s', 'update-mode' = 'upsert', 'format.type' = 'json');
		INSERT INTO legacy SELECT k, COUNT(*) FROM (VALUES (1), (1)) AS t (k) GROUP BY k`, y.out, y.broker.Addr)
	equal(t, s.expect(201, "POST jobs?wait=2m", object{"sql": sql, "cluster": "main"}).Error, "")
	var values []string
	for len(values) < 2 {
		y.consumer.PollFetches(t.Context()).EachRecord(func(r *kgo.Record) { values = append(values, string(r.Value)) })
	}
	equal(t, values, []string{`{"k":1,"n":1}`, `{"k":1,"n":2}`})
}
