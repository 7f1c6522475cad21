//go:build services

package service

import (
	"cmp"
	"slices"
	"strings"
	"testing"

	"sluice/test/support/flinkcase"
	"sluice/test/support/testservice"
)

// finalTable applies the changes that results lists.
func finalTable(changes []string) (rows []string) {
	for _, change := range changes {
		if change[0] == '+' {
			rows = append(rows, change[3:])
		} else {
			at := slices.Index(rows, change[3:])
			rows = slices.Delete(rows, at, at+1)
		}
	}
	slices.Sort(rows)
	return rows
}

func TestFlinkDebugGivesTheRecordedTables(t *testing.T) {
	s := flinkServer(t)
	count := 0
	for _, c := range flinkcase.All(t) {
		if !strings.HasPrefix(c.Name, "pipelines/") {
			continue
		}
		var want []string
		for _, row := range c.Expect.Rows {
			var fields []string
			for _, field := range row {
				fields = append(fields, *cmp.Or(field, new("NULL")))
			}
			want = append(want, strings.Join(fields, " "))
		}
		got := s.debug(object{"sql": c.Script(), "cluster": "main"})
		equal(t, []any{c.Name, got.last.Message, finalTable(got.rows)}, []any{c.Name, "", finalTable(want)})
		count++
	}
	equal(t, count, 8)
}

func TestFlinkDebugSpellsValuesAsTheEmbeddedEngineDoes(t *testing.T) {
	s := flinkServer(t)
	const sql = `SET 'table.local-time-zone' = 'Asia/Shanghai';
		SELECT TRUE, x'0aFF', DATE '2024-02-29', TIME '01:02:03', TIMESTAMP '2024-01-01 00:00:00.120', TO_TIMESTAMP_LTZ(1, 3), 1e10,
			CAST(0.1 AS FLOAT),
		CAST(0 AS DECIMAL(20, 10)), 9007199254740993, INTERVAL '1-2' YEAR TO MONTH, INTERVAL '90' MINUTE, ARRAY['a', NULL], MAP['k',
			ROW(1, FALSE)], CAST(NULL AS INT), COLLECT(1)`
	equal(t, s.debug(object{"sql": sql, "cluster": "main"}).rows, s.debug(script(sql)).rows)
}

func TestFlinkDebugRunsJarsAndWritesNothing(t *testing.T) {
	s := flinkServer(t, "debug: {cluster: main}")
	dir := t.TempDir()
	s.execute(functions + file("dst", "s STRING", dir, "csv"))
	s.expect(201, "POST jars/udf.jar", udfJar("v2"))
	equal(t,
		s.debug(script("INSERT INTO dst /*+ OPTIONS('format' = 'json') */ SELECT tag(word) FROM t, LATERAL TABLE(words(s)) WHERE n = 2")).
			rows, []string{"+I v2:a", "+I v2:bc"})
	equal(t, s.debug(script("CREATE TEMPORARY FUNCTION old_tag AS 'demo.Tag' USING JAR 'udf.jar@1'; SELECT old_tag('x')")).rows,
		[]string{"+I v1:x"})
	got := s.debug(script(`CREATE TABLE c (n BIGINT) WITH ('connector' = 'counting', 'fields.n.kind' = 'sequence',
		'fields.n.start' = '2', 'fields.n.end' = '4');
		CREATE TABLE copy WITH ('connector' = 'print') AS SELECT product(n) AS p FROM c`))
	equal(t, finalTable(got.rows), []string{"24"})
	equal(t, linesUnder(dir), nil)
	contains(t, s.expect(422, "POST debug", object{"sql": "CALL sys.compact('t')", "cluster": "main"}).text, "may change something outside")
}

func TestFlinkDebugJobEndsWithItsSession(t *testing.T) {
	s := spawn(t, brisk...).withFlink(testservice.Flink(t).URL)
	request := object{"sql": strings.Replace(endless, "'datagen'", "'datagen', 'rows-per-second' = '10'", 1), "cluster": "main"}
	for _, end := range []func(id string){func(id string) { s.expect(204, "DELETE debug/"+id, nil) }, func(string) { s.stop() }} {
		session := s.expect(201, "POST debug", request)
		var r results
		for conn := s.dial(session.Stream); len(r.rows) == 0; {
			equal(t, r.read(t, conn), true)
		}
		equal(t, len(liveOnFlink(t)), 1)
		s.expect(410, "POST debug/"+session.ID+"/rows", object{"output": "nowhere", "rows": []any{}}, "Sluice-Token", "guessed")
		end(session.ID)
		eventually(t, func() (bool, any) { return liveOnFlink(t) == nil, "the job still running" })
	}
}
