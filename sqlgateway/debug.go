package sqlgateway

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"sluice/control/reconciler"
	"sluice/control/store"
	"sluice/executor/debug"
	"sluice/internal/base/fault"
	"sluice/internal/data/vec"
	"sluice/internal/sql/diag"
	"sluice/planner"
)

// DebugRequest is a script to run with its sinks replaced.
type DebugRequest struct {
	Script
	Cluster string           `json:"cluster,omitempty" audit:"true" doc:"Debug on this session cluster. Absent, the embedded engine is used, or for a script that needs Flink the cluster in the setting debug.cluster."`
	MaxRows int              `json:"maxRows,omitempty" doc:"End after so many rows, if that is fewer than the server allows."`
	MaxTime store.Duration   `json:"maxTime,omitempty" doc:"End after this long, such as 30s, if that is sooner than the server allows."`
	Inputs  map[string]Input `json:"inputs,omitempty" doc:"By the name of a source or dimension table. Without one, a topic gives its twin or its latest records, a MySQL table its first rows, and any other table itself."`
	Watch   []string         `json:"watch,omitempty" doc:"Views whose rows are to be outputs too."`

	// closed has the catalog of a test, which may read nothing but its inputs.
	closed *reconciler.Program
	// live has every table read as production reads it, and rows takes the embedded engine's in the session's place.
	live bool
	rows func(ctx context.Context, b *vec.Batch, zone *time.Location) error
}

// DebugSession says where to read the results of a debug run.
type DebugSession struct {
	ID          string         `json:"id"`
	Stream      string         `json:"stream" doc:"The path of the WebSocket."`
	Diagnostics []diag.Located `json:"diagnostics" doc:"The script's warnings."`
	Inputs      []UsedInput    `json:"inputs,omitempty"`
}

// SessionID names a debug session.
type SessionID struct {
	ID string `json:"-" path:"id"`
}

type debugSession struct {
	*debug.Session
	workspace string
	// onFlink is nil for a run on the embedded engine.
	onFlink *flinkDebug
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
	p, in, err := w.planDebug(ctx, request, false)
	if err != nil {
		return nil, err
	}
	id, _, err := w.startDebug(ctx, request, p, in)
	if err != nil {
		return nil, err
	}
	return &DebugSession{ID: id, Stream: "/api/v1/debug/" + id + "/stream", Diagnostics: p.located, Inputs: in.used}, nil
}

func (w *Workspace) startDebug(ctx context.Context, request DebugRequest, p *planned, in *inputs) (id string, _ *debug.Session, err error) {
	cfg := w.config.Debug
	id = store.NewID()
	if w.jobs != nil { // So that any server can tell which has the session.
		id += "-" + w.jobs.ID
	}
	limits := debug.Limits{Rows: lower(cfg.Rows, request.MaxRows), Time: lower(cfg.Time, time.Duration(request.MaxTime)), Replay: int(cfg.Replay), Wait: cfg.Wait, Grace: cfg.Grace}
	run := &debugRun{Result: p.Result, inputs: in, program: &reconciler.Program{Definition: reconciler.Definition{SQL: request.SQL}, Secrets: p.Secrets, Hidden: p.hidden}, options: w.engine, rows: request.rows}
	if p.cluster != nil {
		run.onFlink, err = w.newFlinkDebug(p, id)
		if err != nil {
			return "", nil, err
		}
	}
	run.options.Memory = int64(cfg.Memory)
	run.options.Debug = true
	quotas, err := w.quotas(ctx)
	if err != nil {
		return "", nil, err
	}

	w.mu.Lock()
	defer w.mu.Unlock()
	select {
	case <-w.draining:
		return "", nil, fault.Unavailable.New("the server is shutting down")
	default:
	}
	if w.activeSessions() >= cfg.Sessions {
		return "", nil, fault.Busy.New("%d debug sessions are open, which is the limit (the setting debug.sessions)", cfg.Sessions)
	}
	if err := quotas.AdmitSession(w.ownSessions()); err != nil {
		return "", nil, err
	}
	w.sessions[id] = &debugSession{debug.Start(limits, func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		delete(w.sessions, id)
	}, run.run), w.name, run.onFlink}
	return id, w.sessions[id].Session, nil
}

// Session finds a debug session.
func (w *Workspace) Session(id string) (*debug.Session, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if s := w.sessions[id]; s != nil && s.workspace == w.name {
		return s.Session, nil
	}
	return nil, fault.NotFound.New("there is no debug session %q; a session ends soon after its client has left", id)
}

// SessionHome gives the address of the other server that has a debug session, or "" if none has.
func (w *Workspace) SessionHome(ctx context.Context, id string) (string, error) {
	_, server, _ := strings.Cut(id, "-")
	if server == "" || server == w.jobs.ID {
		return "", nil
	}
	address, err := w.store.ServerAddress(ctx, server)
	if fault.KindOf(err) == fault.NotFound {
		return "", fault.NotFound.New("there is no debug session %q: the server that had it has gone", id)
	}
	return address, err
}

// StopDebug ends a session's run. Its client still receives what was produced.
func (w *Workspace) StopDebug(_ context.Context, session SessionID) error {
	s, err := w.Session(session.ID)
	if err == nil {
		s.Stop(debug.Stopped)
	}
	return err
}

// PauseDebug holds a session's rows back, and with them its run.
func (w *Workspace) PauseDebug(_ context.Context, session SessionID) error {
	return w.pause(session, true)
}

// ResumeDebug ends a pause.
func (w *Workspace) ResumeDebug(_ context.Context, session SessionID) error {
	return w.pause(session, false)
}

func (w *Workspace) pause(session SessionID, paused bool) error {
	s, err := w.Session(session.ID)
	if err == nil {
		s.Pause(paused)
	}
	return err
}

// planDebug plans a script for its sources, chooses their inputs, and plans it again on those.
func (w *Workspace) planDebug(ctx context.Context, request DebugRequest, held bool) (*planned, *inputs, error) {
	use := purpose{mode: planner.Debug, cluster: request.Cluster, watch: request.Watch, frozen: request.closed}
	p, err := w.plan(ctx, request.Script, use)
	if err != nil {
		return nil, nil, err
	}
	// An input can stand in for a connector that the engine lacks, and for a table that is out of reach.
	if slices.ContainsFunc(p.Diagnostics, func(d diag.Diagnostic) bool {
		return d.Severity == diag.Error && !slices.Contains([]diag.Code{diag.Unsupported, diag.MissingJar, diag.MissingSecret, diag.HostNotAllowed}, d.Code)
	}) {
		return nil, nil, p.rejection()
	}
	in := &inputs{Workspace: w, script: p, held: held, onFlink: use.cluster != ""}
	if !request.live {
		if err := in.choose(ctx, request.Inputs, request.closed != nil); err != nil {
			return nil, nil, err
		}
	}
	use.inputs = in.chosen
	if len(in.chosen) > 0 {
		p, err = w.plan(ctx, request.Script, use)
		if err != nil {
			return nil, nil, err
		}
	}
	if p.NeedsFlink && use.cluster == "" && w.config.Debug.Cluster != "" && !held {
		request.Cluster = w.config.Debug.Cluster
		return w.planDebug(ctx, request, held)
	}
	if use.cluster != "" { // The embedded engine's debug run restores nothing, and keeps no state.
		err = w.checkStatePaths(use.cluster, p.Settings)
	}
	return p, in, cmp.Or(err, w.checkValid(p))
}
