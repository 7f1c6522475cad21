package store

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	"gorm.io/gorm/logger"
)

// Totals count the work that is under way.
type Totals struct {
	// Runs has every state that is not final.
	Runs              map[State]int64
	PendingDeliveries int64
}

// Totals counts that of a workspace, or for "" of all.
func (s *Store) Totals(ctx context.Context, workspace string) (Totals, error) {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	totals := Totals{Runs: map[State]int64{}}
	for _, state := range liveStates {
		var count int64
		err := s.db.WithContext(ctx).Model(&Run{}).Where(&Run{Workspace: workspace}).
			Where("state = ?", state).Count(&count).Error
		if err != nil {
			return totals, err
		}
		totals.Runs[state] = count
	}
	err := s.db.WithContext(ctx).Model(&Delivery{}).
		Where(&Delivery{Workspace: workspace, State: Pending}).Count(&totals.PendingDeliveries).Error
	return totals, err
}

// RecentSyncRuns gives, of all workspaces, the latest run of each sync job, if it is live or has ended since a time.
func (s *Store) RecentSyncRuns(ctx context.Context, since Time) ([]*Run, error) {
	const most = 1000
	var runs []*Run
	err := s.db.WithContext(ctx).Select("id", "workspace", "job_id", "report", "started", "ended").
		Where("(state IN ? OR ended >= ?) AND started > 0 AND report LIKE ?", liveStates, since, `%"sync":{%`).Order("id DESC").Limit(most).
		Find(&runs).Error
	seen := map[string]bool{}
	return slices.DeleteFunc(runs, func(r *Run) bool {
		older := seen[r.JobID]
		seen[r.JobID] = true
		return older || r.Report.Sync == nil
	}), err
}

// JobSummary is the least that tells how a job is.
type JobSummary struct {
	ID, Workspace, Name string
	RunID, Cluster      string
	State               State
	Started             Time
}

// JobSummaries gives those of a workspace, or for "" of all. A job that has never run has none.
func (s *Store) JobSummaries(ctx context.Context, workspace string) (summaries []JobSummary, err error) {
	query := s.db.WithContext(ctx).Table("jobs").Joins("JOIN runs ON runs.id = jobs.run_id").
		Select("jobs.id, jobs.workspace, jobs.name, jobs.run_id, runs.cluster, runs.state, runs.started")
	if workspace != "" {
		query = query.Where("jobs.workspace = ?", workspace)
	}
	err = query.Find(&summaries).Error
	return summaries, err
}

// statementCounter is a log for gorm that only counts.
type statementCounter struct {
	logger.Interface
	count *atomic.Int64
}

// Trace is called once for each statement.
func (c statementCounter) Trace(context.Context, time.Time, func() (string, int64), error) {
	c.count.Add(1)
}

// Statements counts those that this process has sent to the database.
func (s *Store) Statements() int64 { return s.statements.Load() }
