package service

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// tallies is a job that counts the words in a folder's files, and writes every change to a count.
type tallies struct {
	*server
	in, out string
	files   int
}

func newTallies(s *server) *tallies {
	j := &tallies{server: s, in: filepath.Join(s.files, "in"), out: filepath.Join(s.files, "out")}
	equal(s.t, os.MkdirAll(j.in, 0o750), nil)
	return j
}

func (j *tallies) sql(columns, rest string) string {
	return "CREATE TABLE src (w STRING)" + withClause("connector=filesystem", "format=csv", "path=in", "source.monitor-interval=20ms") +
		file("dst", "w STRING, n BIGINT", "out", "debezium-json") + "INSERT INTO dst SELECT " + columns + " FROM src " + rest
}

func (j *tallies) submit(more object) string {
	request := object{"sql": j.sql("w, COUNT(*)", "GROUP BY w")}
	maps.Copy(request, more)
	job := "jobs/" + j.expect(201, "POST jobs", request).ID
	j.await(job, "running")
	return job
}

func (j *tallies) add(words ...string) {
	j.files++
	draft := writeFile(j.t, filepath.Join(j.in, ".draft"), strings.Join(words, "\n"))
	equal(j.t, os.Rename(draft, filepath.Join(j.in, fmt.Sprint(j.files))), nil)
}

var newCount = regexp.MustCompile(`"after":\{"w":"(\w+)","n":(\d+)\}`)

// comesTo waits for as many published counts as are wanted.
func (j *tallies) comesTo(want string) {
	j.t.Helper()
	var got []string
	eventually(j.t, func() (bool, any) {
		got = nil
		for _, path := range must(filepath.Glob(filepath.Join(j.out, "part-*"))) {
			for _, m := range newCount.FindAllStringSubmatch(string(must(os.ReadFile(path))), -1) {
				got = append(got, m[1]+m[2])
			}
		}
		return len(got) >= len(strings.Fields(want)), got
	})
	equal(j.t, strings.Join(slices.Sorted(slices.Values(got)), " "), want)
}

const shortLease = "jobs: {poll: 50ms, lease: 2s, trial: 200ms}"

func TestEmbeddedStopRescaleAndStart(t *testing.T) {
	t.Parallel()
	j := newTallies(serve(t, shortLease, "limits: {parallelism: 4}"))
	job := j.submit(nil)
	j.add("a", "b", "a")
	j.hasRead(job, 3)
	equal(t, j.expect(200, "POST "+job+"/stop", nil).State, "stopped")
	j.comesTo("a1 a2 b1")
	saved := j.expect(200, "GET "+job+"/savepoints", nil).Items[0].Path
	j.add("b", "c")
	j.expect(200, "POST "+job+"/start", object{"parallelism": 3})
	j.hasRead(job, 2)
	contains(t, j.expect(200, "GET "+job, nil).Report.Restored, saved)
	j.expect(200, "POST "+job+"/rescale?wait=1m&until=running", object{"parallelism": 2})
	j.add("a", "c")
	j.hasRead(job, 2)
	equal(t, j.expect(201, "POST "+job+"/savepoints", nil).State, "finished")
	j.comesTo("a1 a2 a3 b1 b2 c1 c2")

	outside := "jobs/" + j.expect(201, "POST jobs", object{"sql": j.sql("w, COUNT(*)", "GROUP BY w"), "savepoint": j.in}).ID
	contains(t, j.expect(200, "GET "+outside+"?wait=1m", nil).Error, "not among this workspace's")
}

func TestEmbeddedUpgradeKeepsWhatFits(t *testing.T) {
	t.Parallel()
	j := newTallies(serve(t, shortLease))
	job := j.submit(object{"checkpointInterval": "50ms"})
	j.add("a", "b")
	j.comesTo("a1 b1")
	upgrade := func(status int, columns, rest string, more object) answer {
		request := object{"sql": j.sql(columns, rest)}
		maps.Copy(request, more)
		return j.expect(status, "POST "+job+"/upgrade?wait=1m", request)
	}
	contains(t, upgrade(409, "w, COUNT(DISTINCT w)", "GROUP BY w", nil).text, "the state of Aggregate(COUNT by w) has no place")
	contains(t, upgrade(409, "UPPER(w), COUNT(*)", "GROUP BY UPPER(w)", nil).text, "has no place")
	equal(t, upgrade(200, "w, COUNT(*)", "WHERE w <> 'b' GROUP BY w", object{"dryRun": true}).Verdict, "uncertain")
	equal(t, upgrade(200, "UPPER(w) AS word, COUNT(*)", "GROUP BY w", nil).Verdict, "likely")
	j.add("a")
	j.comesTo("A2 a1 b1")

	upgrade(200, "w, COUNT(DISTINCT w)", "GROUP BY w", object{"force": true})
	eventually(t, func() (bool, any) {
		events := j.expect(200, "GET "+job+"/events", nil).text
		return strings.Contains(events, "rolled_back") && strings.Contains(events, "the state does not fit"), events
	})
	j.add("b")
	j.comesTo("A2 B2 a1 b1")
	j.await(job, "running")
	upgrade(200, "w, 10 * COUNT(w)", "GROUP BY w", object{"state": "sources"})
	j.add("a")
	j.comesTo("A2 B2 a1 a10 b1")
}

func TestEmbeddedJobsResumeAfterTheirServer(t *testing.T) {
	t.Parallel()
	data := t.TempDir()
	files := t.TempDir()
	shared := []string{"data: " + data, "files: [" + files + "]", shortLease}
	first := spawn(t, shared...)
	first.files = files
	j := newTallies(first)
	job := j.submit(object{"checkpointInterval": "20ms"})
	want := ""
	for i, next := range []func(*testing.T, ...string) *server{serve, spawn} {
		j.add("a")
		j.stop()
		j.server = next(t, shared...)
		want = want + fmt.Sprint(" a", i+1)
		j.comesTo(want[1:])
	}
	j.await(job, "running")
	j.expect(200, "POST "+job+"/cancel?wait=1m", nil)
	j.expect(204, "DELETE "+job, nil)
	equal(t, must(filepath.Glob(filepath.Join(data, "state", "embedded", "*", "checkpoints", "*"))), nil)
}

func TestEmbeddedRestartStrategies(t *testing.T) {
	t.Parallel()
	j := newTallies(serve(t, shortLease))
	job := j.submit(object{"checkpointInterval": "20ms", "restart": object{"type": "fixed-delay", "attempts": 1000, "delay": "50ms"}})
	j.add("a")
	j.comesTo("a1")
	j.add("a", `"never closed`)
	contains(t, j.await(job, "restarting").Error, "in/2")
	j.files--
	j.add("a", "b")
	j.comesTo("a1 a2 b1")

	failing := "CREATE TABLE p (n INT) WITH ('connector' = 'print'); INSERT INTO p SELECT CAST(s AS INT) FROM (VALUES ('x'), ('y')) t(s)"
	for restarts, strategy := range []string{"none", "failure-rate", "exponential-delay"} {
		restart := object{"type": strategy, "attempts": restarts, "delay": "5ms"}
		id := j.expect(201, "POST jobs", object{"sql": failing, "restart": restart}).ID
		ended := j.expect(200, "GET jobs/"+id+"?wait=1m", nil)
		equal(t, []any{ended.State, ended.Report.Restarts}, []any{"failed", restarts})
	}
}

func TestADamagedCheckpointIsNotRestored(t *testing.T) {
	folder := t.TempDir()
	const job = "CREATE TABLE p (n BIGINT) WITH ('connector' = 'print'); INSERT INTO p SELECT COUNT(*) FROM (VALUES (1), (2))"
	sluice(t, 0, job, "run", "-", "--checkpoints", folder)
	newest := filepath.Join(folder, "chk-3")
	whole := string(must(os.ReadFile(newest)))
	for _, damaged := range []string{"", whole[:len(whole)/2], whole[:40] + "?" + whole[41:], whole + "\n"} {
		writeFile(t, newest, damaged)
		said := sluice(t, 1, job, "run", "-", "--checkpoints", folder)
		if !strings.Contains(said, "chk-3 cannot be restored: it is torn or corrupt") || strings.Contains(said, "+I") {
			t.Fatal(said)
		}
	}
}

func TestAJobWithoutCheckpointsFailsWithItsServer(t *testing.T) {
	data := "data: " + t.TempDir()
	s := serve(t, data)
	job := s.startEmbedded(endless)
	s.stop()
	ended := serve(t, data).expect(200, "GET "+job, nil)
	equal(t, ended.State, "failed")
	contains(t, ended.Error, "shut down", "no checkpoint")
}

func TestTheOpeningCheckpointEndsNoTrial(t *testing.T) {
	t.Parallel()
	j := newTallies(serve(t, "jobs: {poll: 50ms}"))
	job := j.submit(object{"checkpointInterval": "1h"})
	j.add("a")
	j.hasRead(job, 1)
	j.call("POST "+job+"/upgrade?wait=1m", object{"sql": j.sql("w, SUM(CAST(w AS BIGINT))", "GROUP BY w"), "state": "empty"})
	eventually(t, func() (bool, any) {
		events := j.expect(200, "GET "+job+"/events", nil).text
		return strings.Contains(events, "rolled_back"), events
	})
	j.await(job, "running")
	j.add("a")
	j.hasRead(job, 1)
	j.expect(200, "POST "+job+"/stop", nil)
	j.comesTo("a1 a2")
}

func TestARestoreThatFailsIsNotReportedAsOne(t *testing.T) {
	in := writeFile(t, filepath.Join(t.TempDir(), "in"), "1\n")
	out := t.TempDir()
	job := file("src", "n INT", in, "csv") + file("dst", "n INT", out, "csv") + "INSERT INTO dst SELECT n FROM src"
	flags := []string{"--checkpoints", t.TempDir()}
	crash(t, afterStoring(2), job, flags...)
	equal(t, os.RemoveAll(out), nil)
	said := sluice(t, 1, job, append([]string{"run", "-"}, flags...)...)
	if !strings.Contains(said, "rows are lost") || strings.Contains(said, "resumed from") {
		t.Fatal(said)
	}
}

func TestLostJobsWhoseStateFolderCannotBeWritten(t *testing.T) {
	t.Parallel()
	state := t.TempDir()
	shared := []string{"data: " + t.TempDir(), "state: " + state, shortLease}
	s := spawn(t, shared...)
	plain := s.startEmbedded(endless)
	resumable := "jobs/" + s.expect(201, "POST jobs", object{"sql": endless, "checkpointInterval": "20ms"}).ID
	s.await(resumable, "running")
	s.stop()
	folder := filepath.Join(state, "embedded")
	equal(t, os.Rename(folder, folder+".aside"), nil)
	writeFile(t, folder, "")
	s = serve(t, shared...)
	contains(t, s.await(plain, "failed").Error, "no checkpoint")
	contains(t, s.await(resumable, "unreachable").Error, "cannot be taken over")
	equal(t, os.Remove(folder), nil)
	equal(t, os.Rename(folder+".aside", folder), nil)
	s.await(resumable, "running")
}

func TestAScriptSkipsUnclaimedStateUnderEitherName(t *testing.T) {
	t.Parallel()
	j := newTallies(serve(t, shortLease))
	job := j.submit(nil)
	j.add("a")
	j.hasRead(job, 1)
	j.expect(200, "POST "+job+"/stop", nil)
	saved := j.expect(200, "GET "+job+"/savepoints", nil).Items[0].Path
	for _, prefix := range []string{"SET 'execution.state-recovery.", "SET 'execution.savepoint."} {
		for skips, want := range map[string]string{"true": "running", "false": "failed"} {
			sql := prefix + "path' = '" + saved + "';" +
				prefix + "ignore-unclaimed-state' = '" + skips + "';" +
				j.sql("w, CAST(1 AS BIGINT)", "")
			id := j.expect(201, "POST jobs", script(sql)).ID
			equal(t, j.expect(200, "GET jobs/"+id+"?wait=1m&until=running", nil).State, want)
		}
	}
}
