package service

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestStoreScheduledRunsUseTheirVariablesAndTheFrozenCatalog(t *testing.T) {
	s := serve(t, newStore(t))
	s.execute("CREATE VIEW price AS SELECT 10 AS cents")
	sql := file("dst", "d STRING, n INT", "out/${day}", "csv") + "INSERT INTO dst SELECT '${day}', cents FROM price"
	job := s.expect(201, "POST jobs", object{"sql": sql, "variables": object{"day": "sample"}, "start": false})
	equal(t, job.State, "stopped")
	s.execute("ALTER VIEW price AS SELECT 20 AS cents")

	runs := "POST jobs/" + job.ID + "/runs?wait=1m"
	night := object{"variables": object{"day": "mon"}}
	run := s.expect(201, runs, night, "Idempotency-Key", "mon")
	equal(t, []any{run.State, run.Report.RowsWritten}, []any{"finished", 1})
	equal(t, s.expect(201, runs, night, "Idempotency-Key", "mon").ID, run.ID)
	s.expect(409, runs, object{"variables": object{"day": "tue"}}, "Idempotency-Key", "mon")
	equal(t, linesUnder(filepath.Join(s.files, "out", "mon")), []string{"mon,10\n"})
	contains(t, s.expect(200, "GET runs/"+run.ID+"/log", nil).text, "ended as finished")

	equal(t, s.expect(200, "POST jobs/"+job.ID+"/upgrade", nil).get("job", "version"), any(2.0))
	contains(t, sluice(t, 0, "", "job", "run", job.ID, "-p", "day=tue", "--server", s.url), "1 row written")
	equal(t, linesUnder(filepath.Join(s.files, "out", "tue")), []string{"tue,20\n"})
	equal(t, len(s.expect(200, "GET jobs/"+job.ID+"/runs", nil).Items), 2)
	s.expect(204, "DELETE jobs/"+job.ID, nil)
	s.expect(404, "GET runs/"+run.ID, nil)
}

func TestRunsOverlapOnlyIfTheJobSays(t *testing.T) {
	s := serve(t)
	for overlap, status := range map[bool]int{false: 409, true: 201} {
		id := s.expect(201, "POST jobs", object{"sql": endless, "overlap": overlap}).ID
		s.expect(status, "POST jobs/"+id+"/runs", nil)
		s.expect(409, "DELETE jobs/"+id, nil)
		equal(t, s.expect(200, "POST jobs/"+id+"/cancel?wait=1m", nil).State, "cancelled")
	}
	equal(t, len(s.expect(200, "GET jobs?state=cancelled", nil).Items), 2)
}

func TestVersionsShowNoPassword(t *testing.T) {
	s := serve(t)
	sql := "CREATE TABLE a (n INT) WITH ('connector' = 'jdbc', 'url' = 'jdbc:mysql://h/d?password=${p}', 'password' = 'planted-1');" +
		endless
	id := s.expect(201, "POST jobs", object{
		"sql":       sql,
		"start":     false,
		"variables": object{"p": "planted-2"},
		"config":    object{"s3.secret-key": "planted-3"},
	}).ID
	if shown := s.expect(200, "GET jobs/"+id+"/versions", nil).text; strings.Contains(shown, "planted") ||
		!strings.Contains(shown, "ticks") {
		t.Fatal(shown)
	}
}
