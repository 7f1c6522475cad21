//go:build services

package service

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"sluice/test/support/testservice"
)

// behindLink gives a script that writes the numbers up to last through a link that the test can break.
func behindLink(t *testing.T, last int, settings string) (*link, *testservice.Database, object) {
	out := testservice.MySQL(t).NewDatabase(t)
	l := newLink(t, out)
	sql := strings.Replace(counting(out, "written", last)["sql"].(string), out.Addr, l.address, 1)
	sql = strings.Replace(sql, "written (n INT)", "written (n INT, PRIMARY KEY (n) NOT ENFORCED)", 1)
	must(out.Exec("ALTER TABLE written ADD PRIMARY KEY (n)"))
	if last == 0 {
		sql = strings.Replace(sql, "'fields.n.kind' = 'sequence', 'fields.n.start' = '1', 'fields.n.end' = '0'", "'fields.n.min' = '1'", 1)
	}
	return l, out, script(settings + sql)
}

func (s *server) startWriting(job object, out *testservice.Database) string {
	s.t.Helper()
	route := "jobs/" + s.expect(201, "POST jobs", job).ID
	s.writesMore(out)
	return route
}

func (s *server) writesMore(out *testservice.Database) {
	s.t.Helper()
	before := number(out, "SELECT COUNT(*) FROM written")
	eventually(s.t, func() (bool, any) { return number(out, "SELECT COUNT(*) FROM written") > before, before })
}

func (s *server) awaitWaiting(job string, waits bool) (a answer) {
	s.t.Helper()
	eventually(s.t, func() (bool, any) {
		a = s.expect(200, "GET "+job, nil)
		return (a.get("report", "waiting") != nil) == waits || a.State == "failed", a.text
	})
	if a.State == "failed" {
		s.t.Fatalf("the job does not wait: %s", a.text)
	}
	return a
}

const everySecond = "SET 'execution.checkpointing.interval' = '1s';"

func TestAJobWaitsForMySQLAndLosesNothing(t *testing.T) {
	t.Parallel()
	l, out, definition := behindLink(t, 100, "")
	s := serve(t)
	job := s.startWriting(definition, out)
	mend := l.cut()
	waiting := s.awaitWaiting(job, true).get("report", "waiting").(object)
	equal(t, []any{waiting["for"], waiting["kind"], waiting["until"] != nil}, []any{"MySQL at " + l.address, "refused", true})
	mend()
	equal(t, s.await(job, "finished").get("report", "waiting"), nil)
	equal(t, number(out, "SELECT SUM(n) FROM written"), 5050)
}

func TestABoundedJobGivesUpAtItsTime(t *testing.T) {
	t.Parallel()
	l, out, definition := behindLink(t, 100_000, "SET 'sluice.outage.timeout' = '2s';")
	s := serve(t)
	job := s.startWriting(definition, out)
	l.cut()
	contains(t, s.await(job, "failed").Error, "MySQL at "+l.address, "has waited 2s", "sluice.outage.timeout")
}

func TestARestartStrategyReplacesTheWait(t *testing.T) {
	t.Parallel()
	l, out, definition := behindLink(t, 0, "SET 'restart-strategy.type' = 'none';")
	s := serve(t)
	job := s.startWriting(definition, out)
	l.cut()
	contains(t, s.await(job, "failed").Error, "does not answer")
}

func TestAnEndlessJobWaitsAtItsStartButNotForItsOwnFault(t *testing.T) {
	t.Parallel()
	l, out, definition := behindLink(t, 0, "")
	s := serve(t)
	mend := l.cut()
	job := "jobs/" + s.expect(201, "POST jobs", definition).ID
	equal(t, s.awaitWaiting(job, true).get("report", "waiting", "until"), nil)
	mend()
	s.writesMore(out)
	contains(t, s.awaitWaiting(job, false).text, "takes no checkpoints")
	must(out.Exec("DROP TABLE written"))
	contains(t, s.await(job, "failed").Error, "no such table")
}

func TestAFrozenMySQLIsAnOutageAndAStopCompletes(t *testing.T) {
	t.Parallel()
	l, out, definition := behindLink(t, 100_000, everySecond)
	s := serve(t)
	job := s.startWriting(definition, out)
	thaw := l.silence()
	t.Cleanup(thaw)
	s.awaitWaiting(job, true)
	s.call("POST "+job+"/stop", nil)
	contains(t, s.await(job, "stopped").text, "stopped at its last")

	thaw()
	s.call("POST "+job+"/start", nil)
	s.await(job, "running")
	s.writesMore(out)
	equal(t, number(out, "SELECT MAX(n) - COUNT(*) FROM written"), 0)
}

func TestAStopWithoutACheckpointSaysWhatHoldsItUp(t *testing.T) {
	t.Parallel()
	l, out, definition := behindLink(t, 0, "")
	s := serve(t)
	job := s.startWriting(definition, out)
	mend := l.cut()
	s.awaitWaiting(job, true)
	s.call("POST "+job+"/stop", nil)
	eventually(t, func() (bool, any) {
		events := s.expect(200, "GET "+job+"/events", nil).text
		return strings.Contains(events, "can take no savepoint until that is back"), events
	})
	mend()
	s.writesMore(out)
	equal(t, s.awaitWaiting(job, false).State, "running")
}

func TestAStopSaysSoIfTheLastCheckpointIsGone(t *testing.T) {
	t.Parallel()
	l, out, definition := behindLink(t, 100_000, everySecond)
	state := t.TempDir()
	s := serve(t, "state: "+state)
	job := s.startWriting(definition, out)
	l.cut()
	s.awaitWaiting(job, true)
	for _, path := range must(filepath.Glob(state + "/embedded/*/*/*/*/chk-*")) {
		must(0, os.Remove(path))
	}
	s.call("POST "+job+"/stop", nil)
	contains(t, s.await(job, "failed").Error, "is gone")
}

func TestADrainThatMeetsAnOutageIsUndone(t *testing.T) {
	t.Parallel()
	l, out, definition := behindLink(t, 100_000, everySecond)
	s := serve(t)
	job := s.startWriting(definition, out)
	thaw := l.silence()
	t.Cleanup(thaw)
	s.call("POST "+job+"/stop", object{"drain": true})
	eventually(t, func() (bool, any) {
		events := s.expect(200, "GET "+job+"/events", nil).text
		return strings.Contains(events, "can take no savepoint until that is back"), events
	})
	thaw()
	s.await(job, "running")
	s.writesMore(out)
}

func TestRowsAreNotSentAgainToATableThatCannotRollBack(t *testing.T) {
	t.Parallel()
	out := testservice.MySQL(t).NewDatabase(t)
	definition := counting(out, "written", 100_000)
	must(out.Exec("SET max_heap_table_size = 16384; ALTER TABLE written ENGINE = MEMORY"))
	sql := strings.Replace(definition["sql"].(string), "'rows-per-second' = '20'", "'rows-per-second' = '20000'", 1)
	contains(t, serve(t).runJob(sql).Error, "is full", "cannot roll back")
}

func TestAnOldKafkaTransactionIsWrittenAgain(t *testing.T) {
	t.Parallel()
	l, out, definition := behindLink(t, 200, everySecond)
	k, topic := realTopics(t, 1)
	s := serve(t)
	sql := definition["sql"].(string) + ";" + k.table("sent", "n INT", "topic="+topic[0], "format=csv",
		"sink.delivery-guarantee=exactly-once", "sink.transactional-id-prefix="+topic[0], "properties.transaction.timeout.ms=8000") +
		"INSERT INTO sent SELECT n FROM numbers"
	job := s.startWriting(script(sql), out)
	eventually(t, func() (bool, any) { return s.await(job, "running").Report.Checkpoint != "", job })
	mend := l.cut()
	time.Sleep(10 * time.Second) // The transaction must expire.
	mend()
	s.await(job, "finished")
	equal(t, len(k.committed(topic[0])), 200)
}

func TestAScanGoesOnAfterItsConnectionIsCut(t *testing.T) {
	t.Parallel()
	db := testservice.MySQL(t).NewDatabase(t)
	l := newLink(t, db)
	must(db.Exec(`CREATE TABLE d (n INT); INSERT INTO d VALUES (0), (1), (2), (3), (4), (5), (6), (7), (8), (9);
		CREATE TABLE wide (n INT PRIMARY KEY, s TEXT);
		INSERT INTO wide SELECT a.n * 100 + b.n * 10 + c.n, REPEAT('x', 30000) FROM d a, d b, d c`))
	s := serve(t)
	job := s.startEmbedded("CREATE TABLE src (n INT, s STRING)" + withClause("connector=jdbc", "table-name=wide",
		"url=jdbc:mysql://"+l.address+"/"+db.Name, "username="+db.User, "password="+db.Password, "sluice.scan.bytes-per-second=6000000") +
		discardAll)
	eventually(t, func() (bool, any) { return s.await(job, "running").Report.RowsRead > 0, job })
	mend := l.cut()
	s.awaitWaiting(job, true)
	mend()
	equal(t, s.await(job, "finished").Report.RowsRead, 1000)
}
