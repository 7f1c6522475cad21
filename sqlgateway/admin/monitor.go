package admin

import (
	"context"
	"slices"
	"sync"
	"time"

	"sluice/control/reconciler"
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
	// Observed gives what this server last saw of a run, or nil.
	Observed func(runID string) *reconciler.Observation
	// DataFolder and StateFolder must have room. StoreOnDisk says that the store is a file in the first.
	DataFolder, StateFolder string
	StoreOnDisk             bool

	probing sync.Mutex
}

// Load is what one server is doing.
type Load struct{ DebugSessions, Jobs, StateBytes int64 }

// Ready says why the server cannot serve, if it cannot.
func (m *Monitor) Ready(ctx context.Context) error {
	if err := m.Store.Ping(ctx); err != nil {
		return fault.Unavailable.New("the store does not answer")
	}
	switch disks := m.probeDisks(); {
	case disks.DataFull:
		return fault.Unavailable.New("the disk of the data folder is full")
	case disks.StateFull:
		return fault.Unavailable.New("the disk of the state folder is full")
	case m.Store.CheckWrites(ctx) != nil:
		return fault.Unavailable.New("the store takes no writes")
	}
	return nil
}

// Activity is the work under way on all servers.
type Activity struct {
	store.Totals
	// SyncRuns has the latest run of each sync job that is live, or has ended within the hour.
	SyncRuns []*store.Run
	Jobs     []JobActivity
	// Disks are this server's, and Writable says that the store takes its writes.
	Disks    Disks
	Writable bool
}

// JobActivity is how a job is. Observed is nil unless this server looks after its run.
type JobActivity struct {
	store.JobSummary
	Observed *reconciler.Observation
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
	if err != nil {
		return nil, err
	}
	runs = slices.DeleteFunc(runs, func(run *store.Run) bool { return only != "" && run.Workspace != only })
	jobs, err := m.jobActivity(ctx, caller)

	disks := m.probeDisks()
	storeIsFull := m.StoreOnDisk && disks.DataFull
	writable := !storeIsFull && m.Store.CheckWrites(ctx) == nil
	return &Activity{Totals: totals, SyncRuns: runs, Jobs: jobs, Disks: disks, Writable: writable}, err
}

// jobActivity names jobs, so it keeps to the workspaces that the caller may use.
func (m *Monitor) jobActivity(ctx context.Context, caller api.Caller) ([]JobActivity, error) {
	summaries, err := m.Store.JobSummaries(ctx, caller.Credential.Workspace)
	if err != nil {
		return nil, err
	}

	var jobs []JobActivity
	allowed := map[string]bool{}
	for _, summary := range summaries {
		if _, known := allowed[summary.Workspace]; !known {
			_, err := m.Accounts.grantIn(ctx, summary.Workspace, caller.User, caller.Credential)
			if err != nil && fault.KindOf(err) != fault.Forbidden {
				return nil, err
			}
			allowed[summary.Workspace] = err == nil
		}
		if !allowed[summary.Workspace] {
			continue
		}

		job := JobActivity{JobSummary: summary}
		if m.Observed != nil && !summary.State.Ended() {
			job.Observed = m.Observed(summary.RunID)
		}
		jobs = append(jobs, job)
	}
	return jobs, nil
}
