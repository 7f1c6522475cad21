package reconciler

import (
	"bytes"
	"context"
	"log/slog"
	"slices"
	"sync"
	"testing"
	"time"

	"sluice/control/config"
	"sluice/control/store"
	"sluice/executor"
	"sluice/internal/sql/plan"
)

// scriptedEngine says of every run what a test has set.
type scriptedEngine struct {
	executor.Executor

	mu        sync.Mutex
	status    executor.Status
	asked     int
	cancelled []string
}

func (e *scriptedEngine) Epoch(context.Context) (string, error)        { return "first", nil }
func (e *scriptedEngine) Submit(context.Context, *executor.Run) error  { return nil }
func (e *scriptedEngine) Release(context.Context, *executor.Run) error { return nil }

func (e *scriptedEngine) Measure(context.Context, *executor.Run) (executor.Figures, error) {
	return executor.Figures{}, nil
}

func (e *scriptedEngine) Savepoint(_ context.Context, _ *executor.Run, request executor.SavepointRequest) (string, error) {
	return request.Folder, nil
}

func (e *scriptedEngine) Cancel(_ context.Context, run *executor.Run) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.cancelled = append(e.cancelled, run.ID)
	return nil
}

func (e *scriptedEngine) Status(_ context.Context, run *executor.Run) (executor.Status, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.asked++
	if slices.Contains(e.cancelled, run.ID) {
		return executor.Status{State: executor.Cancelled}, nil
	}
	return e.status, nil
}

func (e *scriptedEngine) set(status executor.Status) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.status = status
}

func (e *scriptedEngine) timesAsked() int {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.asked
}

// rig is a running reconciler with a store of its own.
type rig struct {
	t      *testing.T
	store  *store.Store
	engine *scriptedEngine
	// stop ends the reconciler, and gives its log.
	stop func() string
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newRig(t *testing.T, configure func(*config.Config)) *rig {
	cfg := config.Default()
	cfg.State = t.TempDir()
	configure(&cfg)
	r := &rig{
		t:      t,
		store:  must(store.Open(t.Context(), "", t.TempDir())),
		engine: &scriptedEngine{status: executor.Status{State: executor.Running}},
	}
	engines := func(context.Context, string, string) (executor.Executor, error) { return r.engine, nil }
	var log bytes.Buffer
	reconciler := must(New(t.Context(), r.store, engines, cfg, slog.New(slog.NewTextHandler(&log, nil))))

	ctx, cancel := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() { reconciler.Run(ctx) })
	r.stop = func() string {
		cancel()
		running.Wait()
		return log.String()
	}
	t.Cleanup(func() {
		r.stop()
		_ = r.store.Close()
	})
	return r
}

func (r *rig) eventually(what string, holds func() bool) {
	r.t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			r.t.Fatal("the wait is over for " + what)
		}
	}
}

func (r *rig) submit() (id string) {
	job := &store.Job{ID: store.NewID(), Workspace: store.DefaultWorkspace, Name: "orders"}
	must(r.store.CreateJob(r.t.Context(), job, func(c *store.JobChange) error {
		c.AddVersion(Program{Secrets: []string{"hunter2"}, Dataflows: []*plan.Dataflow{{}}})
		c.AddRun("submit", "", store.Orders{})
		return nil
	}))
	return job.ID
}

func (r *rig) job(id string) *store.Job {
	return must(r.store.Job(r.t.Context(), store.DefaultWorkspace, id))
}

func (r *rig) await(id string, state store.State) {
	r.t.Helper()
	r.eventually(string(state), func() bool { return r.job(id).State == state })
}

// say has the engine give a status, and waits until the driver of the only run has acted on it.
func (r *rig) say(status executor.Status) {
	r.engine.set(status)
	asked := r.engine.timesAsked()
	r.eventually("three polls", func() bool { return r.engine.timesAsked() >= asked+3 })
}

// history lists the types of a job's events, the oldest first.
func (r *rig) history(id string) (types []string) {
	page := must(r.store.Events(r.t.Context(), store.DefaultWorkspace, id, "", store.Paging{Limit: 100}))
	for _, e := range slices.Backward(page.Items) {
		types = append(types, string(e.Type))
	}
	return types
}
