package service

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
	"time"
)

// mockFlink answers as a session cluster does whose jobs all run alike.
type mockFlink struct {
	*httptest.Server

	mu sync.Mutex
	// starts counts those of the JobManager.
	starts int
	// submitted lists every job that it was given, and known those that it still has.
	submitted, known []string
	lag              int
	// checkpoints has the status of each, the oldest first.
	checkpoints []string
}

// change alters the cluster between two requests.
func (m *mockFlink) change(alter func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	alter()
}

func (m *mockFlink) submissions() int {
	m.mu.Lock()
	defer m.mu.Unlock()
	return len(m.submitted)
}

func newMockFlink(t *testing.T) *mockFlink {
	m := &mockFlink{checkpoints: []string{"COMPLETED"}}
	mux := http.NewServeMux()
	route := func(pattern string, answer func(*http.Request) any) {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			m.mu.Lock()
			defer m.mu.Unlock()
			if id := r.PathValue("job"); id != "" && !slices.Contains(m.known, id) {
				http.Error(w, `{"errors": ["Job not found"]}`, http.StatusNotFound)
				return
			}
			_ = json.NewEncoder(w).Encode(answer(r))
		})
	}
	fixed := func(pattern string, answer object) { route(pattern, func(*http.Request) any { return answer }) }

	fixed("/", object{})
	fixed("/overview", object{"flink-version": "2.2.0"})
	fixed("/jars/upload", object{"filename": "bundle.jar"})
	fixed("/jobs/{job}", object{"state": "RUNNING", "vertices": []object{{"id": "v", "name": "Source: ticks", "status": "RUNNING"}}})
	fixed("/jobs/{job}/checkpoints/config", object{"interval": 1000, "externalization": object{"enabled": true}})
	route("/jobmanager/config", m.config)
	route("/jars/{jar}/run", m.run)
	route("/jobs/{job}/checkpoints", m.history)
	route("/jobs/{job}/vertices/v/subtasks/metrics", m.metrics)
	m.Server = httptest.NewServer(mux)
	t.Cleanup(m.Close)
	return m
}

func (m *mockFlink) config(*http.Request) any {
	return []object{{"key": "web.tmpdir", "value": fmt.Sprint("/tmp/flink-web-", m.starts)}}
}

func (m *mockFlink) run(r *http.Request) any {
	var request struct{ JobID string }
	_ = json.NewDecoder(r.Body).Decode(&request)
	m.submitted = append(m.submitted, request.JobID)
	m.known = append(m.known, request.JobID)
	return object{}
}

func (m *mockFlink) history(*http.Request) any {
	const path = "file:/checkpoints/chk-1"
	var history []object
	counts := map[string]int{}
	for i, status := range slices.Backward(m.checkpoints) {
		counts[status]++
		history = append(history, object{"id": i + 1, "status": status, "failure_message": "Checkpoint expired before completing."})
	}
	return object{
		"counts":  object{"completed": counts["COMPLETED"], "failed": counts["FAILED"]},
		"history": history,
		"latest": object{
			"completed": object{"external_path": path, "trigger_timestamp": time.Now().UnixMilli()},
			"restored":  object{"external_path": path},
		},
	}
}

func (m *mockFlink) metrics(*http.Request) any {
	return []object{
		{"id": "Source__ticks.numRecordsOut", "sum": 7},
		{"id": "Sink__nowhere.numRecordsIn", "sum": 5},
		{"id": "Source__ticks.pendingRecords", "sum": m.lag},
		{"id": "currentInputWatermark", "min": time.Now().Add(-time.Hour).UnixMilli()},
	}
}

const briskMock = "jobs: {poll: 20ms, lease: 2s, absence: 100ms}\nflink: {poll: 20ms}"

// startOn registers a mock cluster, and runs a job with checkpoints there.
func (s *server) startOn(m *mockFlink) (job string) {
	s.t.Helper()
	s.expect(201, "POST clusters", object{"name": "mock", "type": "flink", "url": m.URL})
	request := object{"name": "on-flink", "sql": endless, "cluster": "mock", "checkpointInterval": "1s", "recovery": "always"}
	job = "jobs/" + s.expect(201, "POST jobs", request).ID
	s.await(job, "running")
	return job
}
