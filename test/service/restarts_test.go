package service

import (
	"slices"
	"strings"
	"testing"
)

// history lists the types of a job's events, the oldest first.
func (s *server) history(job string) string {
	var types []string
	for _, event := range slices.Backward(s.expect(200, "GET "+job+"/events", nil).Items) {
		types = append(types, event.Type)
	}
	return strings.Join(types, " ")
}

// awaitEvents waits until a job's history ends in these types.
func (s *server) awaitEvents(job, last string) {
	s.t.Helper()
	eventually(s.t, func() (bool, any) {
		history := s.history(job)
		return strings.HasSuffix(history, last), history
	})
}

func TestStoreACleanRestartIsNoFailure(t *testing.T) {
	t.Parallel()
	files := t.TempDir()
	shared := []string{newStore(t), "state: " + t.TempDir(), "files: [" + files + "]", "jobs: {poll: 50ms, lease: 1m}"}
	first := serve(t, shared...)
	first.files = files
	j := newTallies(first)
	hook := j.expect(201, "POST webhooks", object{"name": "n", "url": newListener(t).URL, "secret": "key"}).ID
	job := j.submit(object{"checkpointInterval": "1h"})
	j.add("a")
	j.hasRead(job, 1)

	j.stop()
	j.comesTo("a1") // Only the last checkpoint can have published it.
	j.server = serve(t, shared...)
	contains(t, j.await(job, "running").Report.Restored, "chk-")
	equal(t, j.history(job), "requested running stopped restarting running")
	equal(t, len(j.expect(200, "GET webhooks/"+hook+"/deliveries", nil).Items), 0)

	j.add("a")
	j.hasRead(job, 1)
	j.stop()
	j.comesTo("a1 a2")
}

func TestAJobThatNeverRecoversStaysStoppedAfterARestart(t *testing.T) {
	t.Parallel()
	data := "data: " + t.TempDir()
	s := serve(t, data)
	job := "jobs/" + s.expect(201, "POST jobs", object{"sql": endless, "checkpointInterval": "1h", "recovery": "never"}).ID
	s.await(job, "running")
	s.stop()

	s = serve(t, data)
	equal(t, s.expect(200, "GET "+job, nil).State, "stopped")
	contains(t, s.expect(200, "POST "+job+"/start?wait=1m&until=running", nil).Report.Restored, "chk-")
}

func TestAJobThatItsClusterHasForgottenIsNotStartedAgain(t *testing.T) {
	t.Parallel()
	m := newMockFlink(t)
	data := "data: " + t.TempDir()
	s := serve(t, data, briskMock)
	job := s.startOn(m)

	// A JobManager that restarts loses its jobs.
	m.change(func() {
		m.starts++
		m.known = nil
	})
	s.awaitEvents(job, "failed restarting running recovered")
	equal(t, m.submissions(), 2)

	// One that is highly available keeps them, and may forget them later, once they have ended.
	m.change(func() { m.starts++ })
	s.stop()
	s = serve(t, data, briskMock)
	m.change(func() { m.checkpoints = append(m.checkpoints, "FAILED") })
	s.awaitEvents(job, "checkpoint_failed")
	s.stop()
	m.change(func() { m.known = nil })
	s = serve(t, data, briskMock)
	contains(t, s.await(job, "failed").Error, "forgotten", "not run again")
	equal(t, len(s.expect(200, "GET "+job+"/runs", nil).Items), 2)
	equal(t, m.submissions(), 2)
}
