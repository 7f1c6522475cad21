package admin

import (
	"context"
	"slices"
	"time"

	"sluice/control/store"
	"sluice/internal/base/fault"
	"sluice/sqlgateway/api"
	"sluice/sqlgateway/internal/engines"
)

// Monitor says how the server and its jobs are, for probes and metrics.
type Monitor struct {
	Store    *store.Store
	Accounts *Accounts
	// Load reports what this process is doing now.
	Load func() Load
}

// Load is what one server is doing.
type Load struct{ DebugSessions, Jobs, StateBytes int64 }

// Ready says why the server cannot serve, if it cannot.
func (m *Monitor) Ready(ctx context.Context) error {
	if err := m.Store.Ping(ctx); err != nil {
		return fault.Unavailable.New("the store does not answer")
	}
	return nil
}

// Activity is the work under way on all servers.
type Activity struct {
	store.Totals
	// SyncRuns has the latest run of each sync job that is live, or has ended within the hour.
	SyncRuns []*store.Run
}

// Activity gives what the caller may see: that of all workspaces, or of the one that their token is bound to.
func (m *Monitor) Activity(ctx context.Context, caller api.Caller) (*Activity, error) {
	only := caller.Credential.Workspace
	if only != "" {
		if _, err := m.Accounts.grantIn(ctx, only, caller.User, caller.Credential); err != nil {
			return nil, err
		}
	}
	totals, err := m.Store.Totals(ctx, only)
	if err != nil {
		return nil, err
	}

	ctx, cancel := context.WithTimeout(ctx, engines.HealthTimeout)
	defer cancel()
	runs, err := m.Store.RecentSyncRuns(ctx, store.Now().Add(-time.Hour))
	runs = slices.DeleteFunc(runs, func(run *store.Run) bool { return only != "" && run.Workspace != only })
	return &Activity{Totals: totals, SyncRuns: runs}, err
}
