package sqlgateway

import (
	"cmp"
	"context"
	"strings"

	"sluice/control/reconciler"
	"sluice/control/store"
	"sluice/internal/base/fault"
)

// SavepointQuery asks for a savepoint.
type SavepointQuery struct {
	ID        string         `json:"-" path:"id"`
	Savepoint string         `json:"-" path:"savepoint"`
	Wait      store.Duration `json:"-" query:"wait" doc:"Hold the answer while it is pending, for at most this long."`
}

// SavepointRequest asks a running job for a savepoint.
type SavepointRequest struct {
	ID   string         `json:"-" path:"id"`
	Wait store.Duration `json:"-" query:"wait" doc:"Hold the answer while it is pending, for at most this long; 30s unless given."`
}

// TakeSavepoint has a job write a savepoint, and go on.
func (w *Workspace) TakeSavepoint(ctx context.Context, q SavepointRequest) (*store.Savepoint, error) {
	var p *store.Savepoint
	_, err := w.change(ctx, Query{ID: q.ID}, func(c *store.JobChange) error {
		if c.Job.State != store.Running || c.Shown.Want != "" {
			return fault.Conflict.New("only a job that is running, and not being ended, can take a savepoint; this one is %s", c.Job.State)
		}
		p = c.AddSavepoint(c.Shown, store.ManualSavepoint, c.Shown.Progress.SavepointFolder, "")
		return canSavepoint(c.Shown)
	})
	if err != nil {
		return nil, err
	}
	return w.Savepoint(ctx, SavepointQuery{q.ID, p.ID, cmp.Or(q.Wait, savepointWait)})
}

// Savepoint reads a savepoint.
func (w *Workspace) Savepoint(ctx context.Context, q SavepointQuery) (*store.Savepoint, error) {
	read := func() (*store.Savepoint, error) { return w.store.Savepoint(ctx, w.name, q.ID, q.Savepoint) }
	return await(ctx, w, q.Wait, read, func(p *store.Savepoint) bool { return p.State.Ended() })
}

// Savepoints lists a job's savepoints.
func (w *Workspace) Savepoints(ctx context.Context, job Of) (store.Page[*store.Savepoint], error) {
	return ofJob(ctx, w, job, w.store.Savepoints)
}

// canSavepoint refuses what is known to fail.
func canSavepoint(run *store.Run) error {
	if run.State == store.Running && run.Progress.SavepointFolder == "" {
		return fault.Conflict.New(reconciler.NoSavepointFolder)
	}
	return nil
}

// savepointOf resolves the id of one of a job's savepoints. Anything else is taken for a path.
func (w *Workspace) savepointOf(ctx context.Context, job, cluster, reference string) (*store.Savepoint, error) {
	p, err := w.store.Savepoint(ctx, w.name, job, reference)
	switch {
	case fault.KindOf(err) == fault.NotFound && (reference == "" || strings.Contains(reference, "/")):
		return &store.Savepoint{Path: reference}, w.checkStatePaths(cluster, nil, reference)
	case err == nil && p.State != store.Finished:
		return nil, fault.Conflict.New("the savepoint %s is %s", p.ID, p.State)
	}
	return p, err
}
