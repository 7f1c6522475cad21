package service

import (
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func linesUnder(folder string) (lines []string) {
	for _, path := range must(filepath.Glob(filepath.Join(folder, "*"))) {
		lines = slices.AppendSeq(lines, strings.Lines(string(must(os.ReadFile(path)))))
	}
	slices.Sort(lines)
	return lines
}

func TestStoreJobWritesEverySink(t *testing.T) {
	for name, set := range map[string][2]string{
		"execute": {"EXECUTE STATEMENT SET BEGIN", "END"},
		"begin":   {"BEGIN STATEMENT SET;", "END;"},
	} {
		t.Run(name, func(t *testing.T) {
			s := serve(t, newStore(t))
			writeFile(t, filepath.Join(s.files, "in.csv"), "1,\"a,b\"\n2,c\n")
			s.execute(file("src", "id INT, s STRING", "in.csv", "csv"))
			job := s.runJob(file("c", "id INT, s STRING", "c", "csv") + file("j", "s STRING", "j", "json") +
				set[0] + " INSERT INTO c SELECT * FROM src; INSERT INTO j SELECT s FROM src WHERE id = 2; " + set[1])
			equal(t, []any{job.State, job.Report.RowsRead, job.Report.RowsWritten}, []any{"finished", 2, 3})
			equal(t, linesUnder(filepath.Join(s.files, "c")), []string{"1,\"a,b\"\n", "2,c\n"})
			equal(t, linesUnder(filepath.Join(s.files, "j")), []string{"{\"s\":\"c\"}\n"})
		})
	}
}

func TestStoreJobLifecycle(t *testing.T) {
	store := newStore(t)
	s, other := serve(t, store), serve(t, store)
	request := object{"name": "ticks", "sql": endless}
	id := s.expect(201, "POST jobs", request, "Idempotency-Key", "k").ID
	equal(t, other.expect(201, "POST jobs", request, "Idempotency-Key", "k").ID, id)
	s.expect(409, "POST jobs", object{"name": "changed", "sql": endless}, "Idempotency-Key", "k")
	equal(t, other.expect(200, "GET jobs", nil).names(), []string{"ticks"})
	other.expect(200, "POST jobs/"+id+"/cancel", nil)
	equal(t, s.expect(200, "GET jobs/"+id+"?wait=1m", nil).State, "cancelled")
	s.expect(404, "GET jobs/absent", nil)
	equal(t, s.expect(422, "POST jobs", script("INSERT INTO absent VALUES (1)")).Diagnostics[0].Code, "unknown_table")
}

func TestAFailedJobLeavesNoOutput(t *testing.T) {
	s := serve(t)
	writeFile(t, filepath.Join(s.files, "in.csv"), strings.Repeat("1\n", 5000)+"x\n")
	job := s.runJob(file("src", "s STRING", "in.csv", "csv") + file("dst", "n INT", "out",
		"csv") + "INSERT INTO dst SELECT CAST(s AS INT) FROM src")
	equal(t, job.State, "failed")
	contains(t, job.text, `\"x\"`, `"line":3`)
	equal(t, linesUnder(filepath.Join(s.files, "out")), nil)
}

func TestAJobOverItsMemoryFailsAlone(t *testing.T) {
	s := serve(t, "limits: {job_memory: 1MiB}")
	job := s.runJob(strings.Replace(endless, "'datagen'", "'datagen', 'rows-per-second' = '10000000'", 1) + " GROUP BY n")
	contains(t, job.Error, "Aggregate", "table.exec.state.ttl")
	equal(t, s.runJob(endless[:strings.Index(endless, "SELECT")]+"VALUES (1)").State, "finished")
}

func TestBatchOverwrite(t *testing.T) {
	s := serve(t)
	s.execute("CREATE TABLE t (n INT, p STRING) PARTITIONED BY (p) WITH ('connector' = 'filesystem', 'path' = 't', 'format' = 'csv')")
	for _, insert := range []string{"INTO t VALUES (1, 'a/..'), (2, 'b')", "OVERWRITE t PARTITION (p = 'b') VALUES (3)"} {
		equal(t, s.runJob("SET 'execution.runtime-mode' = 'batch'; INSERT "+insert).State, "finished")
	}
	equal(t, s.debug(script("SET 'execution.runtime-mode' = 'batch'; SELECT * FROM t ORDER BY n")).rows, []string{"+I 1 a/..", "+I 3 b"})
}

func TestAJobsHistoryCountsItsRows(t *testing.T) {
	s := serve(t)
	for rows, want := range map[string]string{"1": "with 1 row read and 1 written", "5000": "with 5000 rows read and 5000 written"} {
		job := s.runJob(strings.Replace(endless, "'datagen'", "'datagen', 'number-of-rows' = '"+rows+"'", 1))
		contains(t, s.expect(200, "GET jobs/"+job.ID+"/events", nil).text, want)
	}
}

func TestStoreFindsJobsByNameInAnyAlphabet(t *testing.T) {
	s := serve(t, newStore(t))
	for _, name := range []string{"Über Nacht", "Заказы"} {
		s.expect(201, "POST jobs", object{"name": name, "sql": endless, "start": false})
		for _, asked := range []string{name, strings.ToLower(name), strings.ToUpper(name)} {
			equal(t, s.expect(200, "GET jobs?name="+url.QueryEscape(asked), nil).names(), []string{name})
		}
	}
}
