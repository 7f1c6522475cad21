package jobs

import (
	"cmp"
	"context"
	"strings"

	"sluice/control/reconciler"
	"sluice/control/store"
	"sluice/internal/base/fault"
	"sluice/sqlgateway/api"
)

// Savepoint is something to restore a job from, or an attempt at one.
type Savepoint struct {
	ID      string    `json:"id"`
	JobID   string    `json:"job"`
	RunID   string    `json:"run"`
	Version int       `json:"version"`
	Kind    string    `json:"kind" enum:"manual,stop,checkpoint" doc:"A checkpoint is the last one that a run has left."`
	State   api.State `json:"state" doc:"pending, finished or failed."`
	Folder  string    `json:"folder,omitempty"`
	Path    string    `json:"path,omitempty"`
	Error   string    `json:"error,omitempty"`
	Created api.Time  `json:"created"`
}

func savepointOf(row *store.Savepoint) *Savepoint {
	return &Savepoint{
		ID:      row.ID,
		JobID:   row.JobID,
		RunID:   row.RunID,
		Version: row.Version,
		Kind:    row.Kind,
		State:   api.State(row.State),
		Folder:  row.Folder,
		Path:    row.Path,
		Error:   row.Error,
		Created: api.Time(row.Created),
	}
}

// SavepointRequest asks a running job for a savepoint.
type SavepointRequest struct {
	ID   string       `json:"-" path:"id"`
	Wait api.Duration `json:"-" query:"wait" doc:"Hold the answer while it is pending, for at most this long; 30s unless given."`
}

// TakeSavepoint has a job write a savepoint, and go on.
func (s *Service) TakeSavepoint(ctx context.Context, caller api.Caller, q SavepointRequest) (*Savepoint, error) {
	var pending *store.Savepoint
	err := s.change(ctx, caller, q.ID, func(c *store.JobChange) error {
		if c.Job.State != store.Running || c.Shown.Want != "" {
			return fault.Conflict.New("only a job that is running, and not being ended, can take a savepoint; this one is %s", c.Job.State)
		}
		pending = c.AddSavepoint(c.Shown, store.ManualSavepoint, c.Shown.Progress.SavepointFolder, "")
		return canSavepoint(c.Shown)
	})
	if err != nil {
		return nil, err
	}
	return s.GetSavepoint(ctx, caller, SavepointQuery{ID: q.ID, Savepoint: pending.ID, Wait: cmp.Or(q.Wait, savepointWait)})
}

// SavepointQuery asks for a savepoint.
type SavepointQuery struct {
	ID        string       `json:"-" path:"id"`
	Savepoint string       `json:"-" path:"savepoint"`
	Wait      api.Duration `json:"-" query:"wait" doc:"Hold the answer while it is pending, for at most this long."`
}

// GetSavepoint reads a savepoint.
func (s *Service) GetSavepoint(ctx context.Context, caller api.Caller, q SavepointQuery) (*Savepoint, error) {
	read := func() (*Savepoint, error) {
		row, err := s.Store.Savepoint(ctx, caller.Workspace, q.ID, q.Savepoint)
		if err != nil {
			return nil, err
		}
		return savepointOf(row), nil
	}
	return await(ctx, s.Draining, q.Wait, read, func(p *Savepoint) bool { return p.State.Ended() })
}

// Savepoints lists a job's savepoints.
func (s *Service) Savepoints(ctx context.Context, caller api.Caller, q api.Sublist) (api.Page[*Savepoint], error) {
	if _, err := s.Store.Job(ctx, caller.Workspace, q.ID); err != nil {
		return api.Page[*Savepoint]{}, err
	}
	page, err := s.Store.Savepoints(ctx, caller.Workspace, q.ID, store.Paging(q.Paging))
	return api.MapPage(page, savepointOf), err
}

// canSavepoint refuses what is known to fail.
func canSavepoint(run *store.Run) error {
	if run.State == store.Running && run.Progress.SavepointFolder == "" {
		return fault.Conflict.New(reconciler.NoSavepointFolder)
	}
	return nil
}

// resolveSavepoint finds one of a job's savepoints by its id. Anything else is taken for a path.
func (s *Service) resolveSavepoint(ctx context.Context, caller api.Caller, job, cluster, reference string) (*store.Savepoint, error) {
	p, err := s.Store.Savepoint(ctx, caller.Workspace, job, reference)
	switch {
	case fault.KindOf(err) == fault.NotFound && (reference == "" || strings.Contains(reference, "/")):
		return &store.Savepoint{Path: reference}, s.Sandbox.CheckStatePaths(caller.Workspace, cluster, nil, reference)
	case err == nil && p.State != store.Finished:
		return nil, fault.Conflict.New("the savepoint %s is %s", p.ID, p.State)
	}
	return p, err
}
