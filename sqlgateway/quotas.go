package sqlgateway

import (
	"context"

	"sluice/control/config"
	"sluice/control/store"
	"sluice/internal/base/fault"
)

func defaultQuotas(q config.Quotas) store.Quotas {
	return store.Quotas{Jobs: q.Jobs, Runs: q.Runs, DebugSessions: q.DebugSessions, Samples: q.Samples, JarBytes: int64(q.JarBytes)}
}

// QuotaReport is what a workspace may use, and what it does.
type QuotaReport struct {
	Limits store.Quotas    `json:"limits" doc:"0 is no limit."`
	Used   store.Quotas    `json:"used"`
	Own    store.OwnQuotas `json:"own" doc:"The limits that are not the configuration's."`
}

// quotas gives the workspace's limits. A gateway that stores nothing has none.
func (w *Workspace) quotas(ctx context.Context) (store.Quotas, error) {
	if w.store == nil {
		return store.Quotas{}, nil
	}
	own, err := w.store.OwnQuotas(ctx, w.name)
	return own.Over(w.store.DefaultQuotas), err
}

// ownSessions counts the workspace's debug sessions on this server. The caller holds w.mu.
func (w *Workspace) ownSessions() (count int64) {
	for _, s := range w.sessions {
		if s.workspace == w.name && s.Active() {
			count++
		}
	}
	return count
}

// Quotas reports on the workspace.
func (w *Workspace) Quotas(ctx context.Context, _ struct{}) (*QuotaReport, error) {
	own, err := w.store.OwnQuotas(ctx, w.name)
	if err != nil {
		return nil, err
	}
	used, err := w.store.Usage(ctx, w.name)
	w.mu.Lock()
	defer w.mu.Unlock()
	used.DebugSessions = w.ownSessions()
	return &QuotaReport{Limits: own.Over(w.store.DefaultQuotas), Used: used, Own: own}, err
}

// QuotasOf names a workspace, for an admin of the server.
type QuotasOf struct {
	Name string `json:"-" path:"name"`
}

// WorkspaceQuotas reports on any workspace.
func (w *Workspace) WorkspaceQuotas(ctx context.Context, q QuotasOf) (*QuotaReport, error) {
	if _, err := w.store.WorkspaceInfo(ctx, q.Name); err != nil {
		return nil, err
	}
	return w.enter(q.Name, w.caller).Quotas(ctx, struct{}{})
}

// QuotaChange replaces a workspace's own quotas. One that is left out is the configuration's again.
type QuotaChange struct {
	QuotasOf
	store.OwnQuotas
}

// SetQuotas changes those of any workspace.
func (w *Workspace) SetQuotas(ctx context.Context, change QuotaChange) (*QuotaReport, error) {
	if q := change.Over(store.Quotas{}); min(q.Jobs, q.Runs, q.DebugSessions, q.Samples, q.JarBytes) < 0 {
		return nil, fault.Invalid.New("a quota must not be negative; 0 is no limit")
	}
	if _, err := w.store.WorkspaceInfo(ctx, change.Name); err != nil {
		return nil, err
	}
	if err := w.store.SetOwnQuotas(ctx, change.Name, change.OwnQuotas); err != nil {
		return nil, err
	}
	return w.WorkspaceQuotas(ctx, change.QuotasOf)
}
