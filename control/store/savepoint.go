package store

import "context"

// Savepoint is something to restore a job from, or an attempt at one.
type Savepoint struct {
	ID        string
	Workspace string
	JobID     string
	RunID     string
	Version   int
	Kind      string
	State     State
	Folder    string
	Path      string
	Error     string
	Created   Time
}

// The kinds of savepoint.
const (
	ManualSavepoint = "manual"
	StopSavepoint   = "stop"
	LastCheckpoint  = "checkpoint"
)

// AddSavepoint stores a run's savepoint. One without a path is pending, and goes into a folder of its own.
func (c *JobChange) AddSavepoint(run *Run, kind, folder, path string) *Savepoint {
	p := &Savepoint{
		ID:        NewID(),
		Workspace: run.Workspace,
		JobID:     run.JobID,
		RunID:     run.ID,
		Version:   run.Version,
		Kind:      kind,
		State:     Finished,
		Path:      path,
		Created:   Now(),
	}
	if path == "" {
		p.State = Pending
		p.Folder = folder + "/" + p.ID
	}
	c.SaveSavepoint(p)
	return p
}

// SaveSavepoint stores what has become of a savepoint.
func (c *JobChange) SaveSavepoint(p *Savepoint) { c.keep(c.tx.Save(p).Error) }

// PendingSavepoints lists those of a run, the oldest first.
func (c *JobChange) PendingSavepoints(run *Run) (list []*Savepoint) {
	c.keep(c.tx.Where("job_id = ? AND run_id = ? AND state = ?", run.JobID, run.ID, Pending).Order("id").Find(&list).Error)
	return list
}

// OpenSavepoints lists a run's pending savepoints, and the one that it has been stopped with.
func (s *Store) OpenSavepoints(ctx context.Context, run *Run) ([]*Savepoint, error) {
	return all[Savepoint](s.db.WithContext(ctx).Where("job_id = ? AND run_id = ? AND (state = ? OR state = ? AND kind = ?)", run.JobID,
		run.ID, Pending, Finished, StopSavepoint).Order("id"))
}

// Savepoint reads one savepoint of a job.
func (s *Store) Savepoint(ctx context.Context, workspace, job, id string) (*Savepoint, error) {
	return one[Savepoint](s.in(ctx, workspace).Where("job_id = ? AND id = ?", job, id), "savepoint", id)
}

// Savepoints lists a job's savepoints, the newest first.
func (s *Store) Savepoints(ctx context.Context, workspace, job string, p Paging) (Page[*Savepoint], error) {
	return newestFirst(s.in(ctx, workspace).Where("job_id = ?", job), p, func(p *Savepoint) string { return p.ID })
}
