// Package sqlgateway holds Sluice's use cases: validate, execute, explain, debug and submit. The server
// and the command line both call it.
package sqlgateway

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"math"
	"os"
	"sync"

	"sluice/control/alerts"
	"sluice/control/config"
	"sluice/control/reconciler"
	"sluice/control/store"
	"sluice/executor/debug"
	"sluice/executor/local"
	"sluice/internal/base/fault"
	"sluice/internal/connector"
)

// Gateway is the state that one process shares among its requests.
type Gateway struct {
	config config.Config
	// store and jobs are nil in a gateway that stores nothing.
	store    *store.Store
	jobs     *reconciler.Reconciler
	engine   local.Options
	embedded sync.Map // Workspace -> *local.Executor.
	clusters sync.Map // Workspace and name -> connected.
	clients  clientSessions
	stop     func()
	// watcher follows a run in a gateway that stores nothing, and may be nil.
	watcher Watcher

	mu       sync.Mutex
	sessions map[string]*debugSession
	draining chan struct{}
	drain    func()

	hostLimits sync.Map // Workspace -> *store.HostLimit, the last that was read.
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
	if err := checkOutOfReach(cfg); err != nil {
		return nil, err
	}
	s, err := store.Open(ctx, cfg.Store, cfg.Data)
	if err != nil {
		return nil, err
	}
	s.DefaultQuotas = defaultQuotas(cfg.Quotas)
	g := newGateway(cfg, local.Options{
		Memory: int64(cfg.Limits.JobMemory), Pool: local.NewPool(int64(cfg.Limits.Memory)),
		Env: connector.Env{Files: connector.Files{Confined: true}},
	})
	g.store = s
	g.jobs, err = reconciler.New(ctx, s, g.executor, cfg, log)
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	running, cancel := context.WithCancel(context.WithoutCancel(ctx))
	var wg sync.WaitGroup
	wg.Go(func() { g.jobs.Run(running) })
	wg.Go(func() { g.prune(running, log) })
	wg.Go(func() { alerts.Deliver(running, s, g.policy, cfg, log) })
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
	cfg.Limits.Script = math.MaxInt64
	cfg.Debug.Rows = 0
	cfg.Debug.Time = 0
	cfg.Debug.Memory = 0
	return newGateway(cfg, local.Options{Env: connector.Env{Stdout: stdout}})
}

// Drain ends the debug sessions and the waits for jobs, so that the requests under way can end.
func (g *Gateway) Drain() {
	g.drain()
	g.clients.closeAll()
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
