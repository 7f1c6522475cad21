package store

import (
	"context"
	"time"
)

// Stray is a job on a cluster that no run answers for any more, and that may still be there or come back.
type Stray struct {
	// ID is the engine's.
	ID, Workspace, Cluster string
	JobID, RunID           string
	// Server, while it is alive, is using the job for a debug session.
	Server  string
	Expires Time
}

// AddStray has a run's job on its cluster watched for a time.
func (c *JobChange) AddStray(run *Run, watch time.Duration) {
	if run.Cluster != "" {
		c.keep(c.tx.Clauses(upsert).Create(&Stray{run.EngineID, run.Workspace, run.Cluster, run.JobID, run.ID, "", Now().Add(watch)}).Error)
	}
}

// ForgetStray ends the watch within a change.
func (c *JobChange) ForgetStray(id string) { c.keep(c.tx.Delete(&Stray{ID: id}).Error) }

// SaveStray stores a stray that belongs to no job.
func (s *Store) SaveStray(ctx context.Context, stray *Stray) error {
	return s.db.WithContext(ctx).Clauses(upsert).Create(stray).Error
}

// ForgetStray ends the watch.
func (s *Store) ForgetStray(ctx context.Context, id string) error {
	return s.db.WithContext(ctx).Delete(&Stray{ID: id}).Error
}

// Strays lists those that no living server uses; a job's id, if given, selects among them.
func (s *Store) Strays(ctx context.Context, job string) ([]*Stray, error) {
	return all[Stray](s.db.WithContext(ctx).Where(&Stray{JobID: job}).Where("server NOT IN " + s.aliveServers()))
}
