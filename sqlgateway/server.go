package sqlgateway

import (
	"context"
	"errors"
	"log/slog"
	"sync"

	"sluice/control/alerts"
	"sluice/control/config"
	"sluice/control/reconciler"
	"sluice/control/retention"
	"sluice/control/secrets"
	"sluice/control/store"
	"sluice/executor/local"
	"sluice/sqlgateway/admin"
	"sluice/sqlgateway/api"
	"sluice/sqlgateway/clients"
	"sluice/sqlgateway/debugging"
	"sluice/sqlgateway/internal/engines"
	"sluice/sqlgateway/internal/planning"
	"sluice/sqlgateway/internal/sandbox"
	"sluice/sqlgateway/jobs"
	"sluice/sqlgateway/scripts"
)

// Server has all the use cases, on a store.
type Server struct {
	Common
	Library  *scripts.Library
	Examples *scripts.Examples
	Samples  *debugging.Samples
	Jobs     *jobs.Service

	Accounts   *admin.Accounts
	Workspaces *admin.Workspaces
	Audit      *admin.AuditLog
	Quotas     *admin.Limits
	Secrets    *admin.Secrets
	Variables  *admin.Variables
	Hosts      *admin.Hosts
	Clusters   *admin.Clusters
	Jars       *admin.Jars
	Webhooks   *admin.Webhooks
	Monitor    *admin.Monitor

	// endWaits ends the requests that wait for a job, and stop the work in the background.
	endWaits, stop func()
}

// parts are what a server's use cases are made of.
type parts struct {
	cfg        config.Config
	store      *store.Store
	sandbox    *sandbox.Confined
	engines    *engines.Pool
	planner    *planning.Planner
	reconciler *reconciler.Reconciler
}

// Open connects to the store, and starts to run its jobs. Tables reach only the configured folders.
func Open(ctx context.Context, cfg config.Config, log *slog.Logger) (*Server, error) {
	folders, err := sandbox.OpenFolders(cfg)
	if err != nil {
		return nil, err
	}
	db, err := store.Open(ctx, cfg.Store, cfg.Data)
	if err != nil {
		return nil, err
	}
	p, err := newParts(ctx, cfg, db, folders, log)
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}

	s := &Server{stop: p.startBackground(ctx, log)}
	s.wireScripts(p)
	s.wireAdmin(p)
	return s, nil
}

func newParts(ctx context.Context, cfg config.Config, db *store.Store, folders sandbox.Folders, log *slog.Logger) (*parts, error) {
	db.DefaultQuotas = store.Quotas{
		Jobs:          cfg.Quotas.Jobs,
		Runs:          cfg.Quotas.Runs,
		DebugSessions: cfg.Quotas.DebugSessions,
		Samples:       cfg.Quotas.Samples,
		JarBytes:      int64(cfg.Quotas.JarBytes),
	}
	box := &sandbox.Confined{
		Folders:      folders,
		Store:        db,
		Vault:        secrets.Vault{Store: db, KeyFile: cfg.Secrets.Keys},
		AllowedHosts: cfg.AllowedHosts,
		Pool:         local.NewPool(int64(cfg.Limits.Memory)),
		JobMemory:    int64(cfg.Limits.JobMemory),
	}
	pool := &engines.Pool{Store: db, Sandbox: box, FlinkHomes: cfg.Flink.Homes}
	r, err := reconciler.New(ctx, db, pool.Executor, cfg, log)
	if err != nil {
		return nil, err
	}
	pool.Changed = r.Wake

	planner := &planning.Planner{
		Store:       db,
		Clusters:    pool,
		Sandbox:     box,
		SavedTable:  (*store.Catalog).Table,
		Home:        homeOf(cfg),
		Limits:      cfg.Limits,
		TwinServers: cfg.Debug.TwinServers(),
	}
	return &parts{cfg: cfg, store: db, sandbox: box, engines: pool, planner: planner, reconciler: r}, nil
}

// startBackground starts what a server does unasked. The result stops that, and closes the store.
func (p *parts) startBackground(ctx context.Context, log *slog.Logger) (stop func()) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	var running sync.WaitGroup
	running.Go(func() { p.reconciler.Run(ctx) })
	running.Go(func() { retention.Prune(ctx, p.store, p.cfg, log) })
	running.Go(func() { alerts.Deliver(ctx, p.store, p.sandbox.Policy, p.cfg, log) })
	return func() {
		cancel()
		running.Wait()
		if err := p.store.Close(); err != nil {
			log.Warn("the store did not close well", "error", err)
		}
	}
}

// wireScripts makes the use cases that take SQL.
func (s *Server) wireScripts(p *parts) {
	serverID := p.reconciler.ID
	draining := make(chan struct{})
	s.endWaits = sync.OnceFunc(func() { close(draining) })
	s.Jobs = &jobs.Service{
		Builder:     jobs.Builder{Planner: p.planner, Sandbox: p.sandbox},
		Store:       p.store,
		Engines:     p.engines,
		Wake:        p.reconciler.Wake,
		Observed:    p.reconciler.Observed,
		StateFolder: p.cfg.State,
		CancelWait:  3 * p.cfg.Flink.Poll,
		Draining:    draining,
	}
	sessions := &debugging.Service{
		Planner: p.planner,
		Sandbox: p.sandbox,
		Config:  p.cfg.Debug,
		Host:    debugging.Server{ID: serverID, Store: p.store},
		Flink: debugging.FlinkRuns{
			Store:     p.store,
			ServerID:  serverID,
			Advertise: p.cfg.Advertise,
			MaxTime:   p.cfg.Debug.Time,
			StartTime: p.cfg.Jobs.Start,
			TrialTime: p.cfg.Jobs.Trial,
		},
	}
	clientSessions := &clients.Service{
		Planner: p.planner,
		Queries: sessions,
		Jobs:    s.Jobs,
		Host:    clients.Server{ID: serverID, Store: p.store},
		Config:  p.cfg.Sessions,
	}
	s.Common = newCommon(p.planner, sessions, clientSessions)
	s.Library = &scripts.Library{Store: p.store, Planner: p.planner}
	s.Examples = &scripts.Examples{FilesOf: p.sandbox.FilesOf}
	s.Samples = &debugging.Samples{Store: p.store, Planner: p.planner, Sandbox: p.sandbox}
}

func (s *Server) wireAdmin(p *parts) {
	s.Accounts = &admin.Accounts{Store: p.store, Config: p.cfg.Auth, NeedsLogin: p.cfg.NeedsLogin()}
	s.Workspaces = &admin.Workspaces{Store: p.store, FilesOf: p.sandbox.FilesOf}
	s.Audit = &admin.AuditLog{Store: p.store, Planner: p.planner, InheritedVariables: s.inheritedVariables}
	s.Quotas = &admin.Limits{Store: p.store, DebugSessions: s.Debugging.Active}
	s.Secrets = &admin.Secrets{Store: p.store, Vault: p.sandbox.Vault}
	s.Variables = &admin.Variables{Store: p.store}
	s.Hosts = &admin.Hosts{Store: p.store, OfServer: p.cfg.AllowedHosts}
	s.Clusters = &admin.Clusters{Store: p.store, Engines: p.engines, Sandbox: p.sandbox}
	s.Jars = &admin.Jars{Store: p.store}
	s.Webhooks = &admin.Webhooks{Store: p.store, Sandbox: p.sandbox}

	load := func() admin.Load {
		sessions, _ := s.Debugging.Active("")
		return admin.Load{DebugSessions: sessions, Jobs: int64(p.reconciler.Running()), StateBytes: p.sandbox.Pool.Used()}
	}
	s.Monitor = &admin.Monitor{
		Store:       p.store,
		Accounts:    s.Accounts,
		Load:        load,
		Observed:    p.reconciler.Observed,
		DataFolder:  p.cfg.Data,
		StateFolder: p.cfg.State,
		StoreOnDisk: p.cfg.Store == "",
	}
}

func (s *Server) inheritedVariables(ctx context.Context, caller api.Caller, request any) map[string]string {
	switch q := request.(type) {
	case clients.StatementRequest:
		return s.Clients.Variables(caller, q.SessionRef)
	case jobs.Upgrade:
		return s.Jobs.Variables(ctx, caller, q.ID)
	}
	return nil
}

// Drain ends the sessions and the waits for jobs, so that the requests under way can end.
func (s *Server) Drain() {
	s.endWaits()
	s.Clients.Close()
	s.Debugging.Drain()
}

// Close ends everything that runs here.
func (s *Server) Close() {
	s.Drain()
	s.Debugging.Close()
	s.stop()
}
