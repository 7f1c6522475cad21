package sqlgateway

import (
	"context"
	"slices"
	"time"

	"sluice/control/store"
)

// Totals are what the store holds for all servers.
func (g *Gateway) Totals(ctx context.Context) (store.Totals, error) { return g.store.Totals(ctx, "") }

// Load is what a gateway is doing now.
type Load struct{ DebugSessions, Jobs, StateBytes int64 }

// Load reports the present load.
func (g *Gateway) Load() Load {
	g.mu.Lock()
	defer g.mu.Unlock()
	return Load{int64(g.activeSessions()), int64(g.jobs.Running()), g.engine.Pool.Used()}
}

// RecentSyncRuns gives the latest run of each sync job that is live, or has ended within the hour.
func (g *Gateway) RecentSyncRuns(ctx context.Context) ([]*store.Run, error) {
	ctx, cancel := context.WithTimeout(ctx, healthTimeout)
	defer cancel()
	return g.store.RecentSyncRuns(ctx, store.Now().Add(-time.Hour))
}

// Activity gives the totals and the recent sync runs that the caller may see: those of all workspaces, or of
// the one that their token is bound to.
func (w *Workspace) Activity(ctx context.Context) (totals store.Totals, runs []*store.Run, err error) {
	own := w.token.Workspace
	if own == "" {
		totals, err = w.Totals(ctx)
	} else if _, err = w.grantIn(ctx, own, w.User(), w.token); err == nil {
		totals, err = w.store.Totals(ctx, own)
	}
	if err == nil {
		runs, err = w.RecentSyncRuns(ctx)
	}
	return totals, slices.DeleteFunc(runs, func(run *store.Run) bool { return own != "" && run.Workspace != own }), err
}
