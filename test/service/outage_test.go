//go:build services

package service

import (
	"fmt"
	"io"
	"net"
	"strings"
	"sync"
	"testing"
	"time"

	"sluice/test/support/testservice"
)

// link is a TCP proxy that can be cut, or made to fall silent as when packets are dropped.
type link struct {
	// setting is that of a store behind it.
	address, setting string
	// flowing is locked while it is silent.
	flowing sync.RWMutex
	mu      sync.Mutex
	isCut   bool
	conns   []net.Conn
}

func newLink(t *testing.T, database *testservice.Database) *link {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	l := &link{address: listener.Addr().String()}
	l.setting = "store: " + strings.Replace(database.StoreURL(), database.Addr, l.address, 1) + "?readTimeout=4s"
	t.Cleanup(func() { _ = listener.Close(); l.cut() })
	go func() {
		for near, err := listener.Accept(); err == nil; near, err = listener.Accept() {
			l.join(near, database.Addr)
		}
	}()
	return l
}

func (l *link) join(near net.Conn, address string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.isCut {
		if far, err := net.Dial("tcp", address); err == nil {
			l.conns = append(l.conns, near, far)
			go l.pass(near, far)
			go l.pass(far, near)
			return
		}
	}
	_ = near.Close()
}

func (l *link) pass(from io.Reader, to io.WriteCloser) {
	defer func() { _ = to.Close() }()
	for buffer := make([]byte, 1<<15); ; {
		n, err := from.Read(buffer)
		l.flowing.RLock()
		_, _ = to.Write(buffer[:n])
		l.flowing.RUnlock()
		if err != nil {
			return
		}
	}
}

func (l *link) cut() (mend func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, conn := range l.conns {
		_ = conn.Close()
	}
	l.isCut, l.conns = true, nil
	return func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.isCut = false
	}
}

func (l *link) silence() (mend func()) {
	l.flowing.Lock()
	return sync.OnceFunc(l.flowing.Unlock)
}

const (
	outageLease = 3 * time.Second
	outageJobs  = "jobs: {poll: 100ms, lease: 3s}"
)

// counting writes the numbers from 1 to last into a MySQL table, 20 a second.
func counting(out *testservice.Database, table string, last int) object {
	must(out.Exec("CREATE TABLE " + table + " (n INT)"))
	return script(fmt.Sprintf(`CREATE TABLE numbers (n INT) WITH ('connector' = 'datagen', 'rows-per-second' = '20',
		'fields.n.kind' = 'sequence', 'fields.n.start' = '1', 'fields.n.end' = '%d');
		CREATE TABLE written (n INT) WITH ('connector' = 'jdbc', 'url' = 'jdbc:mysql://%s/%s', 'table-name' = '%s', 'username' = '%s',
			'password' = '%s', 'sink.buffer-flush.interval' = '100ms');
		INSERT INTO written SELECT n FROM numbers`, last, out.Addr, out.Name, table, out.User, out.Password))
}

func number(db *testservice.Database, query string) (n int) {
	must(0, db.QueryRow(query).Scan(&n))
	return n
}

func TestJobsOutliveAnOutageOfTheStore(t *testing.T) {
	t.Parallel() // It mostly waits.
	database := testservice.MySQL(t).NewDatabase(t)
	out := testservice.MySQL(t).NewDatabase(t)
	own := newLink(t, database)
	others := newLink(t, database)
	s := serve(t, own.setting, outageJobs)
	job := "jobs/" + s.expect(201, "POST jobs", counting(out, "endless", 100000)).ID
	before := s.await(job, "running")
	// goesOn waits until the job has written for longer than a lease, from the time of its own call.
	goesOn := func() (await func()) {
		want := number(out, "SELECT COUNT(*) FROM endless") + int(20*(outageLease.Seconds()+0.5))
		return func() {
			eventually(t, func() (bool, any) { got := number(out, "SELECT COUNT(*) FROM endless"); return got >= want, got })
		}
	}
	short := "jobs/" + s.expect(201, "POST jobs", counting(out, "short", 60)).ID // It ends during the first outage.
	s.await(short, "running")
	other := serve(t, others.setting, outageJobs) // It must not take the job for orphaned.
	guarded := serve(t, others.setting, outageJobs, withLogin+"}")

	for _, fail := range []func(*link) (mend func()){(*link).cut, (*link).silence} {
		mendOwn, mendOthers := fail(own), fail(others)
		t.Cleanup(mendOwn)
		t.Cleanup(mendOthers)
		await := goesOn()
		var refusals sync.WaitGroup
		refusals.Go(func() { contains(t, s.expect(503, "GET "+job, nil).text, "the store does not answer") })
		contains(t, s.expect(503, "GET /healthz", nil).text, "the store does not answer")
		contains(t, s.expect(200, "GET /metrics", nil).text, "sluice_store_up 0")
		s.expect(200, "GET /livez", nil)
		guarded.expect(200, "GET /livez", nil)
		refusals.Wait()
		await()
		mendOthers()
		eventually(t, func() (bool, any) { a := other.call("GET /healthz", nil); return a.status == 200, a.text })
		time.Sleep(outageLease / 10) // The other server looks first, and finds a lease that has run out.
		mendOwn()
		eventually(t, func() (bool, any) { a := s.call("GET /healthz", nil); return a.status == 200, a.text })
		goesOn()()
		after := s.expect(200, "GET "+job, nil)
		equal(t, []any{after.State, after.EngineID, after.Report.Restarts}, []any{"running", before.EngineID, 0})
	}
	equal(t, s.await(short, "finished").Report.RowsWritten, 60)
	equal(t, number(out, "SELECT COUNT(*) FROM short"), 60)
	equal(t, number(out, "SELECT COUNT(*) = MAX(n) AND COUNT(DISTINCT n) = MAX(n) FROM endless"), 1)
	contains(t, s.expect(200, "GET /metrics", nil).text, "sluice_store_up 1", `sluice_runs{state="running"} 1`, "sluice_jobs_running 1")

	// A server that alone is cut off loses its run to the other, and ends it once it learns so.
	mend := own.cut()
	contains(t, other.await(job, "failed").Error, "stopped answering")
	mend()
	eventually(t, func() (bool, any) {
		metrics := s.expect(200, "GET /metrics", nil).text
		return strings.Contains(metrics, "sluice_jobs_running 0"), metrics
	})
	equal(t, s.runJob("CREATE TABLE p (n INT) WITH ('connector' = 'print'); INSERT INTO p VALUES (1)").State, "finished")
	out.SetMaxOpenConns(1)
	eventually(t, func() (bool, any) { // With its connections closed, the run can write no more.
		sessions := number(out, "SELECT COUNT(*) FROM information_schema.processlist WHERE db = DATABASE() AND id <> CONNECTION_ID()")
		return sessions == 0, sessions
	})
	// Three outages of dozens of polls each, and two jobs.
	if warnings := strings.Count(s.stop(), "a run could not be brought up to date"); warnings < 1 || warnings > 6 {
		t.Errorf("the log has %d warnings about runs", warnings)
	}
}
