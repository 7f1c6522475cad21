//go:build services

package service

import (
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"sluice/control/store"
	"sluice/test/support/testservice"
)

// trap is a moment at which to do something: just before Flink gets a request, or once it has answered.
type trap struct {
	request string
	after   bool
	// skip lets that many such requests pass first.
	skip   atomic.Int32
	spring func()
}

// middleman stands between a server and Flink.
type middleman struct {
	*httptest.Server
	trap atomic.Pointer[trap]
	// silent drops every request, and forgetful says that there is no such job.
	silent, forgetful atomic.Bool
}

func newMiddleman(t *testing.T) *middleman {
	m := &middleman{}
	flink := httputil.NewSingleHostReverseProxy(must(url.Parse(testservice.Flink(t).URL)))
	flink.ErrorLog = log.New(io.Discard, "", 0)
	m.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		set := m.trap.Load()
		switch {
		case m.silent.Load():
			panic(http.ErrAbortHandler)
		case m.forgetful.Load() && strings.HasPrefix(r.URL.Path, "/jobs/"):
			http.Error(w, `{"errors": ["Job not found"]}`, http.StatusNotFound)
		case set != nil && regexp.MustCompile(set.request).MatchString(r.Method+" "+r.URL.Path) && set.skip.Add(-1) < 0 &&
			m.trap.CompareAndSwap(set, nil):
			if set.after {
				flink.ServeHTTP(httptest.NewRecorder(), r)
			}
			set.spring()
			panic(http.ErrAbortHandler)
		default:
			flink.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(m.Close)
	return m
}

func TestFlinkServerIsKilledAtEachStep(t *testing.T) {
	m := newMiddleman(t)
	y := newTally(t)
	settings := append([]string{newStore(t), "state: " + t.TempDir()}, brisk...)
	s := spawn(t, settings...).withFlink(m.URL)
	// killedAt makes a request, lets its server die at a step of what follows, and leaves the rest to another.
	killedAt := func(request string, after bool, skip int32, route string, body any) answer {
		t.Helper()
		t.Logf("%s: killed at %s (after: %v)", route, request, after)
		answered := make(chan struct{})
		dead := make(chan struct{})
		set := &trap{request: request, after: after, spring: func() { <-answered; s.stop(); close(dead) }}
		set.skip.Store(skip)
		m.trap.Store(set)
		a := s.call(route, body)
		close(answered)
		if a.status >= 300 {
			t.Fatal(a.text)
		}
		<-dead
		s = spawn(t, settings...)
		return a
	}
	type step struct {
		request string
		after   bool
		skip    int32
	}
	const upload, run, stop, outcome = "POST /jars/upload", "POST /jars/.*/run", "POST /jobs/.*/stop", "GET /jobs/.*/savepoints/"
	var job string
	for _, at := range []step{
		{upload, false, 1},
		{upload, true, 1},
		{run, true, 1},
		{"DELETE /jars/", false, 1},
		{"GET /jobs/.*/checkpoints", true, 0},
	} {
		if job != "" {
			s.expect(200, "POST "+job+"/cancel?wait=1m", nil)
			y = newTally(t)
		}
		job = "jobs/" + killedAt(at.request, at.after, at.skip, "POST jobs", y.job(sumByCustomer)).ID
		y.runsAlone(s, job)
	}
	for _, at := range []step{{stop, false, 0}, {stop, true, 0}, {outcome, true, 1}, {"GET /jars$", false, 0}} {
		killedAt(at.request, at.after, at.skip, "POST "+job+"/stop?wait=1ms", nil)
		s.await(job, "stopped")
		equal(t, liveOnFlink(t), nil)
		y.forget()
		s.expect(200, "POST "+job+"/start", nil)
		y.runsAlone(s, job)
	}
	// The first three bundles of an upgrade ask for the class path and for the two plans.
	for i, at := range []step{{stop, false, 0}, {stop, true, 0}, {"GET /jars$", true, 0}, {upload, true, 3}, {run, true, 3}} {
		y.forget()
		killedAt(at.request, at.after, at.skip, "POST "+job+"/upgrade", object{"parallelism": 2 + i%2})
		equal(t, y.runsAlone(s, job).Version, 2+i)
	}
	var uploads struct{ Files []any }
	s.expect(200, "POST "+job+"/cancel?wait=1m", nil)
	eventually(t, func() (bool, any) {
		testservice.Flink(t).Get(t, "/jars", &uploads)
		return len(uploads.Files) == 0, uploads
	})
}

func TestFlinkProcessesAreKilled(t *testing.T) {
	s := flinkServer(t, "alerts: {restarts: 1, checkpoint: 3s, unreachable: 1s}")
	y := newTally(t)
	cluster := testservice.Flink(t)
	job := "jobs/" + s.expect(201, "POST jobs", y.job(sumByCustomer)).ID
	first := y.runsAlone(s, job)
	// checkpointed lets the job take what it has read into a checkpoint, and takes it off the topic.
	checkpointed := func() {
		since := store.Now().Add(time.Second).String()
		eventually(t, func() (bool, any) { a := s.expect(200, "GET "+job, nil); return a.Report.Checkpoint > since, a.text })
		y.forget()
	}
	checkpointed()
	cluster.TaskManager.Kill()
	s.await(job, "restarting")
	eventually(t, func() (bool, any) {
		history := s.expect(200, "GET "+job+"/events", nil).text
		return strings.Contains(history, "stale_checkpoint") && strings.Contains(history, "repeated_restarts"), history
	})
	cluster.TaskManager.Restart(t)
	equal(t, y.runsAlone(s, job).EngineID, first.EngineID)

	checkpointed()
	cluster.JobManager.Kill()
	s.await(job, "unreachable")
	cluster.JobManager.Restart(t)
	cluster.TaskManager.Restart(t)
	contains(t, y.runsAlone(s, job).Report.Restored, first.EngineID+"/chk-")
	equal(t, len(s.expect(200, "GET "+job+"/runs", nil).Items), 2)
}

func TestFlinkSilenceIsNoFailureAndAJobMayComeBack(t *testing.T) {
	m := newMiddleman(t)
	y := newTally(t)
	s := serve(t, brisk...).withFlink(m.URL)
	request := y.job(sumByCustomer)
	request["recovery"] = "never"
	job := "jobs/" + s.expect(201, "POST jobs", request).ID
	first := y.runsAlone(s, job)
	m.silent.Store(true)
	s.await(job, "unreachable")
	m.silent.Store(false)
	equal(t, y.runsAlone(s, job).EngineID, first.EngineID)

	m.forgetful.Store(true)
	s.await(job, "failed")
	m.forgetful.Store(false)
	eventually(t, func() (bool, any) { a := s.expect(200, "GET "+job, nil); return a.State == "running", a.text })
	equal(t, y.runsAlone(s, job).EngineID, first.EngineID)

	m.silent.Store(true)
	s.await(job, "unreachable")
	equal(t, s.expect(200, "POST "+job+"/cancel?force=true", nil).State, "cancelled")
	m.silent.Store(false)
	eventually(t, func() (bool, any) { return liveOnFlink(t) == nil, "the job still running" })
}
