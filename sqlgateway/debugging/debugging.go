// Package debugging runs scripts with their sinks replaced, and provides what such runs read: given rows,
// samples and twins. It also records and runs SQL tests.
package debugging

import (
	"context"
	"maps"
	"slices"
	"sync"

	"sluice/control/config"
	"sluice/executor/debug"
	"sluice/executor/flink"
	"sluice/internal/base/fault"
	"sluice/internal/sql/diag"
	"sluice/planner"
	"sluice/sqlgateway/api"
	"sluice/sqlgateway/internal/planning"
	"sluice/sqlgateway/internal/sandbox"
)

// Service keeps the debug sessions of one process.
type Service struct {
	Planner *planning.Planner
	Sandbox sandbox.Sandbox
	Config  config.Debug
	Host    Host
	// Flink is used only for a script that was planned for a cluster.
	Flink FlinkRuns

	mu       sync.Mutex
	sessions map[string]*session
	draining bool
}

// DebugRequest is a script to run with its sinks replaced.
type DebugRequest struct {
	api.Script
	Cluster string           `json:"cluster,omitempty" audit:"true" doc:"Debug on this session cluster. Absent, the embedded engine is used, or for a script that needs Flink the cluster in the setting debug.cluster."`
	MaxRows int              `json:"maxRows,omitempty" doc:"End after so many rows, if that is fewer than the server allows."`
	MaxTime api.Duration     `json:"maxTime,omitempty" doc:"End after this long, such as 30s, if that is sooner than the server allows."`
	Inputs  map[string]Input `json:"inputs,omitempty" doc:"By the name of a source or dimension table. Without one, a topic gives its twin or its latest records, a database's table its first rows, and any other table itself."`
	Watch   []string         `json:"watch,omitempty" doc:"Views whose rows are to be outputs too."`
}

// DebugSession says where to read the results of a debug run.
type DebugSession struct {
	ID          string         `json:"id"`
	Stream      string         `json:"stream" doc:"The path of the WebSocket."`
	Diagnostics []diag.Located `json:"diagnostics" doc:"The script's warnings."`
	Inputs      []UsedInput    `json:"inputs,omitempty"`
}

type session struct {
	*debug.Session
	workspace string
	// onFlink is nil for a run on the embedded engine.
	onFlink *flinkRun
}

// Start begins a session. It writes to no sink, and changes no catalog.
func (s *Service) Start(ctx context.Context, caller api.Caller, q DebugRequest) (*DebugSession, error) {
	if q.MaxRows < 0 {
		return nil, fault.Invalid.New("maxRows must not be negative")
	}
	r, err := s.plan(ctx, caller, q, inputPolicy{})
	if err != nil {
		return nil, err
	}
	_, err = s.start(ctx, r, func(ctx context.Context, session *debug.Session) *debug.Event { return r.execute(ctx, session) })
	if err != nil {
		return nil, err
	}
	return &DebugSession{ID: r.id, Stream: sessionPath(r.id) + "/stream", Diagnostics: r.planned.Located, Inputs: r.inputs.used}, nil
}

func sessionPath(id string) string { return "/api/v1/debug/" + id }

// plan plans a script for its sources, chooses their inputs, and plans it again on those.
func (s *Service) plan(ctx context.Context, caller api.Caller, q DebugRequest, policy inputPolicy) (*run, error) {
	purpose := planning.Purpose{Mode: planner.Debug, Cluster: q.Cluster, Watch: q.Watch, Frozen: policy.testCatalog}
	p, err := s.Planner.Plan(ctx, caller, q.Script, purpose)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(p.Diagnostics, noInputCanMend) {
		return nil, p.Rejection()
	}

	engine := s.Sandbox.Engine(caller.Workspace)
	in := &inputs{service: s, workspace: caller.Workspace, engine: engine, script: p, policy: policy}
	if err := in.choose(ctx, q.Inputs); err != nil {
		return nil, err
	}
	if len(in.chosen) > 0 {
		purpose.Inputs = in.chosen
		p, err = s.Planner.Plan(ctx, caller, q.Script, purpose)
		if err != nil {
			return nil, err
		}
	}
	if p.NeedsFlink && q.Cluster == "" && s.Config.Cluster != "" && !policy.inMemory {
		q.Cluster = s.Config.Cluster
		return s.plan(ctx, caller, q, policy)
	}

	if q.Cluster != "" { // The embedded engine's debug run restores nothing, and keeps no state.
		if err := s.Sandbox.CheckStatePaths(caller.Workspace, q.Cluster, p.Settings); err != nil {
			return nil, err
		}
	}
	if err := s.Planner.CheckValid(p); err != nil {
		return nil, err
	}
	return s.newRun(q, p, in), nil
}

// noInputCanMend is false for a connector that the engine lacks and for a table that is out of reach,
// since an input can stand in for either.
func noInputCanMend(d diag.Diagnostic) bool {
	mendable := []diag.Code{diag.Unsupported, diag.MissingJar, diag.MissingSecret, diag.HostNotAllowed}
	return d.Severity == diag.Error && !slices.Contains(mendable, d.Code)
}

// start admits a run, and begins its session.
func (s *Service) start(ctx context.Context, r *run, execute func(context.Context, *debug.Session) *debug.Event) (*debug.Session, error) {
	if cluster := r.planned.Cluster; cluster != nil && cluster.Kind != flink.Session {
		return nil, fault.Invalid.New("debugging needs a session cluster")
	}
	workspace := r.inputs.workspace
	quotas, err := s.Host.Quotas(ctx, workspace)
	if err != nil {
		return nil, err
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	if s.draining {
		return nil, fault.Unavailable.New("the server is shutting down")
	}
	all, own := s.countActive(workspace)
	if limit := s.Config.Sessions; all >= int64(limit) {
		return nil, fault.Busy.New("%d debug sessions are open, which is the limit (the setting debug.sessions)", limit)
	}
	if err := quotas.AdmitSession(own); err != nil {
		return nil, err
	}

	if s.sessions == nil {
		s.sessions = map[string]*session{}
	}
	started := debug.Start(r.limits, func() { s.forget(r.id) }, execute)
	s.sessions[r.id] = &session{Session: started, workspace: workspace, onFlink: r.onFlink}
	return started, nil
}

func (s *Service) forget(id string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.sessions, id)
}

// find gives a session of any workspace, or nil.
func (s *Service) find(id string) *session {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.sessions[id]
}

// Active counts the sessions that are open in this process, in all and in one workspace.
func (s *Service) Active(workspace string) (all, own int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.countActive(workspace)
}

func (s *Service) countActive(workspace string) (all, own int64) {
	for _, session := range s.sessions {
		if !session.Active() {
			continue
		}
		all++
		if session.workspace == workspace {
			own++
		}
	}
	return all, own
}

// Session finds one of the workspace's sessions.
func (s *Service) Session(caller api.Caller, id string) (*debug.Session, error) {
	found := s.find(id)
	if found == nil || found.workspace != caller.Workspace {
		return nil, fault.NotFound.New("there is no debug session %q; a session ends soon after its client has left", id)
	}
	return found.Session, nil
}

// SessionHome gives the address of the other server that has a session, or "" if none has.
func (s *Service) SessionHome(ctx context.Context, id string) (string, error) {
	return s.Host.SessionHome(ctx, id)
}

// Stop ends a session's run. Its client still receives what was produced.
func (s *Service) Stop(_ context.Context, caller api.Caller, q api.ID) error {
	session, err := s.Session(caller, q.ID)
	if err == nil {
		session.Stop(debug.Stopped)
	}
	return err
}

// Pause holds a session's rows back, and with them its run.
func (s *Service) Pause(_ context.Context, caller api.Caller, q api.ID) error {
	return s.setPaused(caller, q.ID, true)
}

// Resume ends a pause.
func (s *Service) Resume(_ context.Context, caller api.Caller, q api.ID) error {
	return s.setPaused(caller, q.ID, false)
}

func (s *Service) setPaused(caller api.Caller, id string, paused bool) error {
	session, err := s.Session(caller, id)
	if err == nil {
		session.Pause(paused)
	}
	return err
}

// Drain stops every run, and refuses new ones. Clients still receive what was produced.
func (s *Service) Drain() {
	for _, session := range s.refuseMore() {
		session.Stop(debug.Shutdown)
	}
}

// Close ends every session for good.
func (s *Service) Close() {
	for _, session := range s.refuseMore() {
		session.Close()
	}
}

// refuseMore gives the sessions that there are, and lets no other start.
func (s *Service) refuseMore() []*session {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.draining = true
	return slices.Collect(maps.Values(s.sessions))
}
