package debugging

import (
	"context"
	"crypto/subtle"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"sluice/control/store"
	"sluice/executor"
	"sluice/executor/debug"
	"sluice/executor/flink"
	"sluice/internal/base/fault"
	"sluice/planner"
	"sluice/sqlgateway/api"
	"sluice/sqlgateway/internal/planning"
)

const (
	flinkPoll = 200 * time.Millisecond
	// cancelTimeout is how long the end of a session waits for its job. After that the reconciler cancels it.
	cancelTimeout = 5 * time.Second
	// strayMargin is how long after its session's limit a job is still looked for.
	strayMargin = 24 * time.Hour
)

// FlinkRuns is what a server needs to debug on a cluster.
type FlinkRuns struct {
	Store    *store.Store
	ServerID string
	// Advertise is the address at which the cluster reaches this server.
	Advertise string
	// MaxTime bounds a session, StartTime the submission of its job, and TrialTime the wait for a slot before a warning.
	MaxTime, StartTime, TrialTime time.Duration
}

// flinkRun runs a session's script on a cluster, whose sinks post their rows back.
type flinkRun struct {
	FlinkRuns
	planned              *planning.Planned
	workspace, sessionID string
	// token is what the sinks must show.
	token string

	// out is set while the script runs.
	out atomic.Pointer[Receiver]
	// described maps an output's name to the *sync.Once that sends its schema.
	described sync.Map
	hasRows   atomic.Bool
}

func (f *flinkRun) execute(ctx context.Context, out Receiver) error {
	f.out.Store(&out)
	defer f.out.Store(nil)
	for step := range f.planned.Script.Steps {
		job := &executor.Run{ID: store.NewID(), Name: "Sluice debug session", Step: step, Script: f.planned.Script, Parallelism: 1}
		if err := f.executeStep(ctx, job, out); err != nil {
			return err
		}
	}
	return nil
}

func (f *flinkRun) executeStep(ctx context.Context, job *executor.Run, out Receiver) error {
	// With this record any server cancels the job, once this one is gone or has let go of it.
	stray := &store.Stray{
		ID:        job.ID,
		Workspace: f.workspace,
		Cluster:   f.planned.ClusterName,
		Server:    f.ServerID,
		Expires:   store.Now().Add(f.MaxTime + strayMargin),
	}
	if err := f.Store.SaveStray(ctx, stray); err != nil {
		return errors.New("the store does not answer")
	}
	defer f.release(ctx, job, stray)

	if err := f.planned.Cluster.Debug(ctx, job, f.Advertise+sessionPath(f.sessionID)+"/rows", f.token); err != nil {
		return err
	}
	return f.monitor(ctx, job, out)
}

// release cancels a job, and leaves it to the reconciler in case that has not worked.
func (f *flinkRun) release(ctx context.Context, job *executor.Run, stray *store.Stray) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cancelTimeout)
	defer cancel()
	err := f.planned.Cluster.Cancel(ctx, job)
	if errors.Is(err, executor.ErrNotFound) { // At most it is still being submitted.
		stray.Expires = store.Now().Add(f.StartTime)
	}
	stray.Server = ""
	_ = f.Store.SaveStray(ctx, stray) // Otherwise the job is cancelled when this server has gone.
}

// monitor reports a job's metrics until it ends, and says why it has no rows.
func (f *flinkRun) monitor(ctx context.Context, job *executor.Run, out Receiver) error {
	ticker := time.NewTicker(flinkPoll)
	defer ticker.Stop()
	began := time.Now()
	measured := began
	explained := began
	warned := false
	for {
		status, err := f.planned.Cluster.Status(ctx, job)
		if err != nil {
			return fmt.Errorf("the session's job on Flink: %w", err)
		}

		if status.State.Ended() || time.Since(measured) >= metricsInterval {
			operators := f.measure(ctx, job)
			measured = time.Now()
			out.Emit(debug.Event{Type: "metrics", Operators: operators})
			why := flink.Silence(operators)
			switch {
			case status.State != executor.Running:
				explained = measured
			case why != "" && !f.hasRows.Load() && time.Since(explained) > flink.FiguresDelay:
				explained = measured
				out.Emit(debug.Event{Type: "silence", Message: why})
			}
		}

		switch {
		case status.State == executor.Finished:
			return nil
		case status.State == executor.Failed && len(status.Exceptions) > 0:
			return &executor.Refusal{Message: status.Exceptions[0].Message, Span: status.Exceptions[0].Span}
		case status.State.Ended():
			return fmt.Errorf("the session's job on Flink is %s", status.State)
		case status.State == executor.Starting && !warned && time.Since(began) > f.TrialTime:
			warned = true
			out.Emit(debug.Event{Type: "warning", Message: "the job is not running yet; has the cluster a free slot?"})
		}

		select {
		case <-ticker.C:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

func (f *flinkRun) measure(ctx context.Context, job *executor.Run) []executor.Vertex {
	metrics, _ := f.planned.Cluster.Measure(ctx, job) // A session can do without them.
	for i, vertex := range metrics.Vertices {
		metrics.Vertices[i].Name = f.planned.Scrub(vertex.Name)
	}
	return metrics.Vertices
}

// PostedRows come from a sink of a session's job on Flink.
type PostedRows struct {
	ID      string         `json:"-" path:"id"`
	Token   string         `json:"-" header:"Sluice-Token"`
	Output  string         `json:"output"`
	Columns []debug.Column `json:"columns,omitempty"`
	Rows    []debug.Row    `json:"rows"`
}

// PostRows passes rows on to a session's client, and waits while that is behind. The token admits it, not the caller.
func (s *Service) PostRows(ctx context.Context, _ api.Caller, q PostedRows) error {
	refusal := fault.Gone.New("no debug session takes rows with this token")
	session := s.find(q.ID)
	if session == nil || session.onFlink == nil || session.Over() {
		return refusal
	}
	f := session.onFlink
	running := f.out.Load()
	if running == nil || subtle.ConstantTimeCompare([]byte(q.Token), []byte(f.token)) != 1 {
		return refusal
	}
	out := *running
	i := slices.IndexFunc(f.planned.Outputs, func(o planner.Output) bool { return o.Name == q.Output })
	if i < 0 {
		return fault.Invalid.New("the session has no output %q", q.Output)
	}

	once, _ := f.described.LoadOrStore(q.Output, &sync.Once{})
	once.(*sync.Once).Do(func() {
		out.Emit(debug.Event{Type: "schema", Output: q.Output, Columns: q.Columns, Key: f.planned.Outputs[i].Key})
	})
	if len(q.Rows) == 0 {
		return nil
	}
	f.hasRows.Store(true)
	if err := out.TextRows(ctx, q.Output, q.Rows); err != nil {
		return fault.Gone.New("the debug session is over")
	}
	return nil
}
