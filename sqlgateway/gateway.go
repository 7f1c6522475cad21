// Package sqlgateway holds Sluice's use cases: validate, execute, explain, debug and submit. The server
// and the command line both call it.
package sqlgateway

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"math"
	"os"
	"sync"

	"sluice/executor/local"
	"sluice/internal/config"
	"sluice/internal/connector"
	"sluice/internal/connector/filesystem"
	"sluice/internal/debug"
	"sluice/internal/diag"
	"sluice/internal/fault"
	"sluice/internal/jobs"
	"sluice/internal/store"
	"sluice/planner"
)

// Gateway is the state that one process shares among its requests.
type Gateway struct {
	config config.Config
	// store and jobs are nil in a gateway that stores nothing.
	store  *store.Store
	jobs   *jobs.Reconciler
	engine local.Options
	stop   func()

	mu       sync.Mutex
	sessions map[string]*debugSession
	draining chan struct{}
	drain    func()
}

func newGateway(cfg config.Config, engine local.Options) *Gateway {
	g := &Gateway{config: cfg, engine: engine, sessions: map[string]*debugSession{}, draining: make(chan struct{}), stop: func() {}}
	g.drain = sync.OnceFunc(func() { close(g.draining) })
	return g
}

// Open connects to the store, and starts to run its jobs. Tables reach only the configured folders.
func Open(ctx context.Context, cfg config.Config, log *slog.Logger) (*Gateway, error) {
	for _, folder := range cfg.Files {
		if err := os.MkdirAll(folder, 0o750); err != nil {
			return nil, err
		}
	}
	s, err := store.Open(ctx, cfg.Store, cfg.Data)
	if err != nil {
		return nil, err
	}
	g := newGateway(cfg, local.Options{
		Memory: int64(cfg.Limits.JobMemory), Pool: local.NewPool(int64(cfg.Limits.Memory)),
		Env: connector.Env{Files: connector.Files{Confined: true, Roots: cfg.Files}},
	})
	engine := local.NewExecutor(g.engine)
	g.store, g.jobs = s, jobs.New(s, engine, cfg.Jobs, log)
	running, cancel := context.WithCancel(context.WithoutCancel(ctx))
	var wg sync.WaitGroup
	wg.Go(func() { g.jobs.Run(running, engine.Ended) })
	g.stop = func() {
		cancel()
		wg.Wait()
		if err := s.Close(); err != nil {
			log.Warn("the store did not close well", "error", err)
		}
	}
	return g, nil
}

// InProcess returns a gateway with an empty catalog that stores nothing, for a user's own process: it
// reaches any file, and bounds neither rows, time nor memory. The print connector writes to stdout.
func InProcess(stdout io.Writer) *Gateway {
	cfg := config.Default()
	cfg.Limits.Script, cfg.Debug.Rows, cfg.Debug.Time, cfg.Debug.Memory = math.MaxInt64, 0, 0, 0
	return newGateway(cfg, local.Options{Env: connector.Env{Stdout: stdout}})
}

// Drain ends the debug sessions and the waits for jobs, so that the requests under way can end.
func (g *Gateway) Drain() {
	g.drain()
	for _, s := range g.debugSessions() {
		s.Stop(debug.Shutdown)
	}
}

// Close ends everything that runs here.
func (g *Gateway) Close() {
	g.Drain()
	for _, s := range g.debugSessions() {
		s.Close()
	}
	g.stop()
}

// Ready says why the gateway cannot serve, if it cannot.
func (g *Gateway) Ready(ctx context.Context) error {
	if err := g.store.Ping(ctx); err != nil {
		return fault.Unavailable.New("the store does not answer")
	}
	return nil
}

// Load is what a gateway is doing now.
type Load struct{ DebugSessions, Jobs, StateBytes int64 }

// Load reports the present load.
func (g *Gateway) Load() Load {
	g.mu.Lock()
	defer g.mu.Unlock()
	return Load{int64(g.activeSessions()), g.jobs.Running(), g.engine.Pool.Used()}
}

// Workspace is the gateway as one team sees it. Its methods are the use cases.
type Workspace struct {
	*Gateway
	name string
}

// Workspace returns the default workspace.
func (g *Gateway) Workspace() *Workspace { return &Workspace{g, store.DefaultWorkspace} }

// Script is SQL with the values of its variables.
type Script struct {
	SQL       string            `json:"sql"`
	Variables map[string]string `json:"variables,omitempty" doc:"The value of each ${name}."`
}

// Rejection is the error for a script that is invalid, or cannot be used in the way that was asked.
type Rejection struct{ Diagnostics []diag.Located }

func (r *Rejection) Error() string {
	for _, d := range r.Diagnostics {
		if d.Severity == diag.Error {
			return fmt.Sprintf("line %d, column %d: %s", d.Line, d.Column, d.Message)
		}
	}
	return "the script is invalid"
}

// planned is a script's result, with what it was planned on.
type planned struct {
	*planner.Result
	base    *store.Catalog
	locator *diag.Locator
	located []diag.Located
}

func (p *planned) rejection() error {
	if p.Valid() {
		return nil
	}
	return &Rejection{p.located}
}

func (w *Workspace) checkSize(sql string) error {
	if limit := w.config.Limits.Script; len(sql) > int(limit) {
		return fault.TooLarge.New("the script is larger than %s (the setting limits.script)", limit)
	}
	return nil
}

func (w *Workspace) request(ctx context.Context, script Script, mode planner.Mode) (r planner.Request, base *store.Catalog, err error) {
	r = planner.Request{
		SQL: script.SQL, Variables: script.Variables, Mode: mode, Embedded: mode == planner.Debug || mode == planner.Job,
		DefaultCatalog: w.config.Catalog.Name, DefaultDatabase: w.config.Catalog.Database,
	}
	if err = w.checkSize(script.SQL); err == nil && w.store != nil {
		base, err = w.store.Catalog(ctx, w.name)
		r.Catalog = base
	}
	return r, base, err
}

func (w *Workspace) plan(ctx context.Context, script Script, mode planner.Mode) (*planned, error) {
	request, base, err := w.request(ctx, script, mode)
	if err != nil {
		return nil, err
	}
	result, err := planner.Plan(request)
	if err != nil {
		return nil, err
	}
	if mode != planner.Debug && w.engine.Env.Files.Confined && !result.NeedsFlink {
		w.checkFolders(result)
	}
	p := &planned{Result: result, base: base, locator: diag.NewLocator(script.SQL)}
	p.located = p.locator.Locate(result.Diagnostics)
	return p, nil
}

// checkFolders says beforehand what opening a table outside the server's folders would.
func (w *Workspace) checkFolders(result *planner.Result) {
	for _, d := range result.Dataflows {
		for _, n := range d.Nodes {
			table := n.Table()
			if table == nil || table.Connector != "filesystem" {
				continue
			}
			if err := filesystem.CheckPath(table, w.engine.Env); err != nil {
				result.Diagnostics = append(result.Diagnostics, diag.Errorf(diag.InvalidOptionValue, n.Span, "table %q: %v", table.Name, err)).Sorted()
			}
		}
	}
}

// planValid is plan for the uses that need a valid script.
func (w *Workspace) planValid(ctx context.Context, script Script, mode planner.Mode) (*planned, error) {
	p, err := w.plan(ctx, script, mode)
	if err != nil {
		return nil, err
	}
	for _, d := range p.Dataflows {
		if err := w.checkParallelism(d.Settings.Parallelism); err != nil && (mode == planner.Debug || mode == planner.Job) {
			return nil, err
		}
	}
	return p, p.rejection()
}

func (w *Workspace) checkParallelism(n int) error {
	if limit := w.config.Limits.Parallelism; n < 0 || n > limit {
		return fault.Invalid.New("the parallelism must be from 1 to %d (the setting limits.parallelism)", limit)
	}
	return nil
}
