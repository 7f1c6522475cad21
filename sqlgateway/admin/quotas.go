package admin

import (
	"context"

	"sluice/control/store"
	"sluice/internal/base/fault"
	"sluice/sqlgateway/api"
)

// Limits keeps the workspaces' quotas.
type Limits struct {
	Store *store.Store
	// DebugSessions counts those that are open on this server, in all and in one workspace.
	DebugSessions func(workspace string) (all, own int64)
}

// Quotas are a workspace's limits, of which 0 is none, or its use of them.
type Quotas struct {
	Jobs          int64 `json:"jobs"`
	Runs          int64 `json:"runs"`
	DebugSessions int64 `json:"debugSessions"`
	Samples       int64 `json:"samples"`
	JarBytes      int64 `json:"jarBytes"`
}

// OwnQuotas are those in which a workspace departs from the configuration's. 0 is no limit.
type OwnQuotas struct {
	Jobs          *int64 `json:"jobs,omitempty" audit:"true" doc:"Saved jobs."`
	Runs          *int64 `json:"runs,omitempty" audit:"true" doc:"Runs that have not ended."`
	DebugSessions *int64 `json:"debugSessions,omitempty" audit:"true" doc:"On each server."`
	Samples       *int64 `json:"samples,omitempty" audit:"true"`
	JarBytes      *int64 `json:"jarBytes,omitempty" audit:"true" doc:"The size of all versions in the library."`
}

// QuotaReport is what a workspace may use, and what it does.
type QuotaReport struct {
	Limits Quotas    `json:"limits" doc:"0 is no limit."`
	Used   Quotas    `json:"used"`
	Own    OwnQuotas `json:"own" doc:"The limits that are not the configuration's."`
}

// Get reports on the caller's workspace.
func (l *Limits) Get(ctx context.Context, caller api.Caller, _ struct{}) (*QuotaReport, error) {
	return l.report(ctx, caller.Workspace)
}

func (l *Limits) report(ctx context.Context, workspace string) (*QuotaReport, error) {
	own, err := l.Store.OwnQuotas(ctx, workspace)
	if err != nil {
		return nil, err
	}
	used, err := l.Store.Usage(ctx, workspace)
	if err != nil {
		return nil, err
	}
	_, used.DebugSessions = l.DebugSessions(workspace)
	return &QuotaReport{Limits: Quotas(own.Over(l.Store.DefaultQuotas)), Used: Quotas(used), Own: OwnQuotas(own)}, nil
}

// QuotasOf names a workspace, for an admin of the server.
type QuotasOf struct {
	Name string `json:"-" path:"name"`
}

// GetAny reports on any workspace.
func (l *Limits) GetAny(ctx context.Context, _ api.Caller, q QuotasOf) (*QuotaReport, error) {
	if _, err := l.Store.WorkspaceInfo(ctx, q.Name); err != nil {
		return nil, err
	}
	return l.report(ctx, q.Name)
}

// QuotaChange replaces a workspace's own quotas. One that is left out is the configuration's again.
type QuotaChange struct {
	QuotasOf
	OwnQuotas
}

// Set changes the quotas of any workspace.
func (l *Limits) Set(ctx context.Context, _ api.Caller, change QuotaChange) (*QuotaReport, error) {
	own := store.OwnQuotas(change.OwnQuotas)
	if q := own.Over(store.Quotas{}); min(q.Jobs, q.Runs, q.DebugSessions, q.Samples, q.JarBytes) < 0 {
		return nil, fault.Invalid.New("a quota must not be negative; 0 is no limit")
	}
	if _, err := l.Store.WorkspaceInfo(ctx, change.Name); err != nil {
		return nil, err
	}
	if err := l.Store.SetOwnQuotas(ctx, change.Name, own); err != nil {
		return nil, err
	}
	return l.report(ctx, change.Name)
}
