package reconciler

import (
	"context"
	"errors"
	"time"

	"sluice/control/store"
	"sluice/executor"
	"sluice/internal/base/fault"
)

// strayWatch is how long a cluster is asked about a job that it may still bring back.
const strayWatch = 7 * 24 * time.Hour

// clusterKey identifies a cluster among those of all workspaces.
type clusterKey struct{ workspace, name string }

// sweep reconciles the strays of each cluster in a goroutine, which ends with life at the latest.
func (r *Reconciler) sweep(life, ctx context.Context) error {
	strays, err := r.store.Strays(ctx, "")
	byCluster := map[clusterKey][]*store.Stray{}
	for _, stray := range strays {
		key := clusterKey{workspace: stray.Workspace, name: stray.Cluster}
		byCluster[key] = append(byCluster[key], stray)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	for key, strays := range byCluster {
		if r.sweeping[key] {
			continue
		}
		r.sweeping[key] = true
		r.working.Go(func() {
			for _, stray := range strays {
				if _, err := r.reconcileStray(life, stray); err != nil {
					r.log.Debug("a cluster was not swept", "cluster", stray.Cluster, "error", err)
					break
				}
			}
			r.mu.Lock()
			defer r.mu.Unlock()
			delete(r.sweeping, key)
		})
	}
	return err
}

// reconcileStray cancels a stray that is alive, unless its run can have it back, and forgets one that has ended.
func (r *Reconciler) reconcileStray(ctx context.Context, stray *store.Stray) (alive bool, err error) {
	if stray.Expires < store.Now() {
		return false, r.store.ForgetStray(ctx, stray.ID)
	}
	engine, err := r.engines(ctx, stray.Workspace, stray.Cluster)
	if err != nil {
		return false, err
	}
	task := &executor.Run{ID: stray.ID}
	status, err := engine.Status(ctx, task)
	switch {
	case errors.Is(err, executor.ErrNotFound):
		return false, nil
	case err != nil:
		return false, err
	case status.State.Ended():
		if err := engine.Release(ctx, task); err != nil {
			return false, err
		}
		return false, r.store.ForgetStray(ctx, stray.ID)
	}
	if revived, err := r.revive(ctx, stray); revived || err != nil {
		return true, err
	}
	r.log.Info("cancelling a job that no run answers for", "cluster", stray.Cluster, "id", stray.ID)
	return true, engine.Cancel(ctx, task)
}

// revive gives a lost run its job back, if nothing has happened to the job since.
func (r *Reconciler) revive(ctx context.Context, stray *store.Stray) (revived bool, err error) {
	if stray.JobID == "" {
		return false, nil
	}
	_, err = r.store.ChangeJob(ctx, stray.Workspace, stray.JobID, func(c *store.JobChange) error {
		for _, run := range c.Live { // Another server may have just done it.
			revived = revived || run.EngineID == stray.ID
		}
		run := c.Shown
		if run != nil && run.EngineID == stray.ID && run.State == store.Failed && run.Progress.Lost {
			revived = true
			run.Ended = 0
			run.Owner = ""
			run.Error = ""
			run.Progress.Lost = false
			run.Progress.Alerted = []store.EventType{store.EventType(store.Failed)}
			c.ForgetStray(stray.ID)
			setState(c, run, store.Restarting)
		}
		return nil
	})
	if fault.KindOf(err) == fault.NotFound {
		return false, nil
	}
	return revived, err
}
