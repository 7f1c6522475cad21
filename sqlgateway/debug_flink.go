package sqlgateway

import (
	"context"
	"crypto/rand"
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
)

const (
	flinkDebugPoll = 200 * time.Millisecond
	// cancelTimeout is how long the end of a session waits for its job. After that the sweep sees to it.
	cancelTimeout = 5 * time.Second
)

// flinkDebug runs a debug session's script on a cluster, whose sinks post their rows back.
type flinkDebug struct {
	*Workspace
	*planned
	id, token string
	// described holds the outputs whose columns have been sent.
	described sync.Map
	hasRows   atomic.Bool
}

func (w *Workspace) newFlinkDebug(p *planned, id string) (*flinkDebug, error) {
	if p.cluster.Kind != flink.Session {
		return nil, fault.Invalid.New("debugging needs a session cluster")
	}
	return &flinkDebug{Workspace: w, planned: p, id: id, token: rand.Text()}, nil
}

func (d *flinkDebug) run(ctx context.Context, s *debug.Session) error {
	for step := range d.Script.Steps {
		if err := d.runStep(ctx, s, &executor.Run{ID: store.NewID(), Name: "Sluice debug session", Step: step, Script: d.Script, Parallelism: 1}); err != nil {
			return err
		}
	}
	return nil
}

func (d *flinkDebug) runStep(ctx context.Context, s *debug.Session, run *executor.Run) error {
	// Once this server is gone, or has let go of it, any server cancels the job.
	stray := &store.Stray{ID: run.ID, Workspace: d.name, Cluster: d.clusterName, Server: d.jobs.ID, Expires: store.Now().Add(d.config.Debug.Time + 24*time.Hour)}
	if err := d.store.SaveStray(ctx, stray); err != nil {
		return errors.New("the store does not answer")
	}
	defer func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cancelTimeout)
		defer cancel()
		stray.Server = ""
		if errors.Is(d.cluster.Cancel(ctx, run), executor.ErrNotFound) { // It can only be on its way.
			stray.Expires = store.Now().Add(d.config.Jobs.Start)
		}
		_ = d.store.SaveStray(ctx, stray)
	}()
	if err := d.cluster.Debug(ctx, run, d.config.Advertise+"/api/v1/debug/"+d.id+"/rows", d.token); err != nil {
		return err
	}
	ticker := time.NewTicker(flinkDebugPoll)
	defer ticker.Stop()
	explained := time.Now()
	for began, measured, warned := time.Now(), time.Now(), false; ; {
		status, err := d.cluster.Status(ctx, run)
		if err != nil {
			return fmt.Errorf("the session's job on Flink: %w", err)
		}
		if status.State.Ended() || time.Since(measured) >= metricsInterval {
			figures, _ := d.cluster.Measure(ctx, run) // Metrics can be done without.
			for i, v := range figures.Vertices {
				figures.Vertices[i].Name = d.scrub(v.Name)
			}
			measured = time.Now()
			s.Emit(debug.Event{Type: "metrics", Operators: figures.Vertices})
			if status.State != executor.Running {
				explained = measured
			} else if why := flink.Silence(figures.Vertices); why != "" && !d.hasRows.Load() && time.Since(explained) > flink.FiguresDelay {
				explained = measured
				s.Emit(debug.Event{Type: "silence", Message: why})
			}
		}
		switch {
		case status.State == executor.Finished:
			return nil
		case status.State == executor.Failed && len(status.Exceptions) > 0:
			return &executor.Refusal{Message: status.Exceptions[0].Message, Span: status.Exceptions[0].Span}
		case status.State.Ended():
			return fmt.Errorf("the session's job on Flink is %s", status.State)
		case status.State == executor.Starting && !warned && time.Since(began) > d.config.Jobs.Trial:
			warned = true
			s.Emit(debug.Event{Type: "warning", Message: "the job is not running yet; has the cluster a free slot?"})
		}
		select {
		case <-ticker.C:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// PostedRows come from a sink of a session's job on Flink.
type PostedRows struct {
	SessionID
	Token   string         `json:"-" header:"Sluice-Token"`
	Output  string         `json:"output"`
	Columns []debug.Column `json:"columns,omitempty"`
	Rows    []debug.Row    `json:"rows"`
}

// PostDebugRows passes rows on to a session's client, and waits while that is behind.
func (w *Workspace) PostDebugRows(ctx context.Context, q PostedRows) error {
	w.mu.Lock()
	s := w.sessions[q.ID]
	w.mu.Unlock()
	if s == nil || s.onFlink == nil || subtle.ConstantTimeCompare([]byte(q.Token), []byte(s.onFlink.token)) != 1 || s.Over() {
		return fault.Gone.New("no debug session takes rows with this token")
	}
	output := slices.IndexFunc(s.onFlink.Outputs, func(o planner.Output) bool { return o.Name == q.Output })
	if output < 0 {
		return fault.Invalid.New("the session has no output %q", q.Output)
	}
	once, _ := s.onFlink.described.LoadOrStore(q.Output, &sync.Once{})
	once.(*sync.Once).Do(func() {
		s.Emit(debug.Event{Type: "schema", Output: q.Output, Columns: q.Columns, Key: s.onFlink.Outputs[output].Key})
	})
	if len(q.Rows) > 0 {
		s.onFlink.hasRows.Store(true)
	}
	if err := s.TextRows(ctx, q.Output, q.Rows); err != nil {
		return fault.Gone.New("the debug session is over")
	}
	return nil
}
