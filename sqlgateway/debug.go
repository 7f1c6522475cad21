package sqlgateway

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"sluice/executor/local"
	"sluice/internal/calendar"
	"sluice/internal/connector/spec"
	"sluice/internal/debug"
	"sluice/internal/diag"
	"sluice/internal/fault"
	"sluice/internal/jobs"
	"sluice/internal/store"
	"sluice/internal/types"
	"sluice/internal/vec"
	"sluice/planner"
)

const metricsInterval = time.Second

// DebugRequest is a script to run with its sinks replaced.
type DebugRequest struct {
	Script
	MaxRows int            `json:"maxRows,omitempty" doc:"End after so many rows, if that is fewer than the server allows."`
	MaxTime store.Duration `json:"maxTime,omitempty" doc:"End after this long, such as 30s, if that is sooner than the server allows."`
}

// DebugSession says where to read the results of a debug run.
type DebugSession struct {
	ID          string         `json:"id"`
	Stream      string         `json:"stream" doc:"The path of the WebSocket."`
	Diagnostics []diag.Located `json:"diagnostics" doc:"The script's warnings."`
}

// SessionID names a debug session.
type SessionID struct {
	ID string `path:"id"`
}

type debugSession struct {
	*debug.Session
	workspace string
}

func (g *Gateway) debugSessions() []*debugSession {
	g.mu.Lock()
	defer g.mu.Unlock()
	return slices.Collect(maps.Values(g.sessions))
}

func (g *Gateway) activeSessions() (count int) {
	for _, s := range g.sessions {
		if s.Active() {
			count++
		}
	}
	return count
}

// lower gives the smaller of two limits, of which zero is none.
func lower[T int | time.Duration](a, b T) T { return cmp.Or(min(a, b), max(a, b)) }

// Debug starts a session. It writes to no sink, and changes no catalog.
func (w *Workspace) Debug(ctx context.Context, request DebugRequest) (*DebugSession, error) {
	if request.MaxRows < 0 {
		return nil, fault.Invalid.New("maxRows must not be negative")
	}
	p, err := w.planValid(ctx, request.Script, planner.Debug)
	if err != nil {
		return nil, err
	}
	cfg, id := w.config.Debug, store.NewID()
	limits := debug.Limits{Rows: lower(cfg.Rows, request.MaxRows), Time: lower(cfg.Time, time.Duration(request.MaxTime)), Replay: int(cfg.Replay), Wait: cfg.Wait, Grace: cfg.Grace}
	run := &debugRun{Result: p.Result, program: &jobs.Program{SQL: request.SQL, Secrets: p.Secrets}, options: w.engine}
	run.options.Memory, run.options.Debug = int64(cfg.Memory), true

	w.mu.Lock()
	defer w.mu.Unlock()
	select {
	case <-w.draining:
		return nil, fault.Unavailable.New("the server is shutting down")
	default:
	}
	if w.activeSessions() >= cfg.Sessions {
		return nil, fault.Busy.New("%d debug sessions are open, which is the limit (the setting debug.sessions)", cfg.Sessions)
	}
	w.sessions[id] = &debugSession{debug.Start(limits, func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		delete(w.sessions, id)
	}, run.run), w.name}
	return &DebugSession{ID: id, Stream: "/api/v1/debug/" + id + "/stream", Diagnostics: p.located}, nil
}

// Session finds a debug session.
func (w *Workspace) Session(id string) (*debug.Session, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if s := w.sessions[id]; s != nil && s.workspace == w.name {
		return s.Session, nil
	}
	return nil, fault.NotFound.New("there is no debug session %q on this server; a session ends soon after its client has left", id)
}

// StopDebug ends a session's run. Its client still receives what was produced.
func (w *Workspace) StopDebug(_ context.Context, session SessionID) error {
	s, err := w.Session(session.ID)
	if err == nil {
		s.Stop(debug.Stopped)
	}
	return err
}

// debugRun runs a script's dataflows into a session.
type debugRun struct {
	*planner.Result
	program *jobs.Program
	options local.Options
}

func (r *debugRun) run(ctx context.Context, s *debug.Session) *debug.Event {
	columns := map[string][]types.Field{}
	for _, o := range r.Outputs {
		columns[o.Name] = o.Columns
		if s.Emit(debug.Event{Type: "schema", Output: o.Name, Columns: debug.Columns(o.Columns)}); len(o.Rows) > 0 {
			rows := make([]debug.Row, len(o.Rows))
			for i, fields := range o.Rows {
				rows[i] = debug.Row{Kind: vec.Insert.String(), Fields: fields}
			}
			s.Emit(debug.Event{Type: "rows", Output: o.Name, Rows: rows})
		}
	}
	r.options.Env.Warn = func(message string) { s.Emit(debug.Event{Type: "warning", Message: spec.Scrub(message, r.Secrets)}) }
	for _, d := range r.Dataflows {
		zone, err := calendar.Zone(d.Settings.TimeZone)
		if err == nil {
			r.options.Output = func(ctx context.Context, output string, b *vec.Batch) error {
				return s.Rows(ctx, output, b, columns[output], zone)
			}
			err = watch(local.Start(ctx, d, r.options), s)
		}
		if _, ended := errors.AsType[debug.Reason](err); ended {
			return nil
		}
		if err != nil {
			message := spec.Scrub(err.Error(), r.Secrets)
			return &debug.Event{Type: "error", Message: message, Diagnostics: r.program.Locate(message, local.SpanOf(err))}
		}
	}
	return nil
}

// watch reports a run's metrics until it ends, and once more then.
func watch(run *local.Run, s *debug.Session) error {
	ticker := time.NewTicker(metricsInterval)
	defer ticker.Stop()
	for running := true; running; s.Emit(debug.Event{Type: "metrics", Operators: run.Metrics()}) {
		select {
		case <-ticker.C:
		case <-run.Done():
			running = false
		}
	}
	return run.Wait()
}
