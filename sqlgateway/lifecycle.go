package sqlgateway

import (
	"cmp"
	"context"
	"slices"
	"time"

	"sluice/control/reconciler"
	"sluice/control/store"
	"sluice/executor"
	"sluice/internal/base/fault"
)

// savepointWait is how long a request waits for a savepoint, unless it says.
const savepointWait = store.Duration(30 * time.Second)

// change applies work to a job, tells the reconciler, and waits as asked.
func (w *Workspace) change(ctx context.Context, q Query, work func(*store.JobChange) error) (*store.Job, error) {
	if _, err := w.store.ChangeJob(ctx, w.name, q.ID, work); err != nil {
		return nil, err
	}
	w.jobs.Wake(q.ID)
	return w.Job(ctx, q)
}

// Cancellation ends a job without a savepoint.
type Cancellation struct {
	Query
	Force bool `json:"-" query:"force" doc:"Do not wait for a cluster that is unreachable. The job is cancelled there if it is ever seen again."`
}

func (q Cancellation) apply(c *store.JobChange, run *store.Run) {
	reconciler.Ask(c, run, store.WantCancel)
	if q.Force && run.State == store.Unreachable {
		reconciler.Abandon(c, run)
	}
}

// CancelJob ends a job, and gives it a moment to stop. One that has ended stays as it is.
func (w *Workspace) CancelJob(ctx context.Context, q Cancellation) (*store.Job, error) {
	q.Wait = cmp.Or(q.Wait, store.Duration(3*w.config.Flink.Poll))
	return w.change(ctx, q.Query, func(c *store.JobChange) error {
		for _, run := range slices.Backward(c.Live) {
			q.apply(c, run)
		}
		return nil
	})
}

// Stop ends a job with a savepoint.
type Stop struct {
	Query
	Drain bool `json:"drain,omitempty" doc:"Fire every window first, as at the end of the input. Such a savepoint is not for going on from."`
}

// StopJob stops a job, and waits for that. One that has ended stays as it is.
func (w *Workspace) StopJob(ctx context.Context, q Stop) (*store.Job, error) {
	asked := store.NewID()
	_, err := w.change(ctx, Query{ID: q.ID}, func(c *store.JobChange) error {
		for _, run := range slices.Backward(c.Live) {
			if err := canSavepoint(run); err != nil {
				return err
			}
			reconciler.Ask(c, run, map[bool]store.Want{true: store.WantDrain, false: store.WantStop}[q.Drain])
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	job, err := await(ctx, w, cmp.Or(q.Wait, savepointWait), func() (*store.Job, error) { return w.store.Job(ctx, w.name, q.ID) }, func(j *store.Job) bool { return j.Want == "" })
	if err != nil || job.Want != "" || job.State.Ended() {
		return job, err
	}
	last, err := w.store.Savepoints(ctx, w.name, q.ID, store.Paging{Limit: 1})
	if len(last.Items) > 0 && last.Items[0].State == store.Failed && last.Items[0].ID > asked {
		return nil, fault.Conflict.New("the savepoint failed, so the job goes on: %s", last.Items[0].Error)
	}
	return job, err
}

// Start says how a job that has ended starts again.
type Start struct {
	Query
	Parallelism   int    `json:"parallelism,omitempty" doc:"Overrides the script's, from now on."`
	Savepoint     string `json:"savepoint,omitempty" doc:"The id or the path of a savepoint. Absent, it is the latest state that the job has left."`
	SkipUnclaimed bool   `json:"skipUnclaimed,omitempty" doc:"Drop its state for operators that the job does not have."`
	Empty         bool   `json:"empty,omitempty" doc:"Start with empty state."`
}

// StartJob starts a job that has ended, or that is being stopped, once it has.
func (w *Workspace) StartJob(ctx context.Context, q Start) (*store.Job, error) {
	job, program, err := w.current(ctx, q.ID)
	if err != nil {
		return nil, err
	}
	from, err := w.savepointOf(ctx, q.ID, program.Cluster, q.Savepoint)
	err = cmp.Or(err, w.checkParallelism(q.Parallelism, program.Cluster))
	if err != nil {
		return nil, err
	}
	next := handover{cause: "start", version: job.Version, program: program, parallelism: q.Parallelism}
	if !q.Empty {
		next.restore = &executor.Restore{Path: from.Path, SkipUnclaimed: q.SkipUnclaimed}
	} else if q.Savepoint != "" {
		return nil, fault.Invalid.New("give a savepoint or empty, and not both")
	}
	return w.change(ctx, q.Query, func(c *store.JobChange) error {
		if len(c.Live) > 0 && c.Live[0].Want == "" {
			return fault.Conflict.New("the job is %s already", c.Job.State)
		}
		if c.Shown == nil && q.Savepoint == "" { // It has never had any state.
			next.restore = nil
		}
		_, err := next.apply(c)
		return err
	})
}

// Rescale asks for another parallelism.
type Rescale struct {
	Query
	Parallelism int `json:"parallelism"`
}

// RescaleJob stops a job with a savepoint, and starts it from that.
func (w *Workspace) RescaleJob(ctx context.Context, q Rescale) (*store.Job, error) {
	job, program, err := w.current(ctx, q.ID)
	if err != nil {
		return nil, err
	}
	if err := w.checkParallelism(cmp.Or(q.Parallelism, -1), program.Cluster); err != nil {
		return nil, err
	}
	return w.change(ctx, q.Query, func(c *store.JobChange) error {
		if len(c.Live) == 0 {
			return fault.Conflict.New("the job is %s; start it with the parallelism instead", c.Job.State)
		}
		if running := c.Live[0].Version; running != job.Version {
			return fault.Conflict.New("version %d runs, and version %d is the current one; upgrade with the parallelism instead", running, job.Version)
		}
		_, err := handover{cause: "rescale", version: job.Version, program: program, parallelism: q.Parallelism, restore: &executor.Restore{}}.apply(c)
		return err
	})
}
