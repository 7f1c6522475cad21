package jobs

import (
	"cmp"
	"context"
	"slices"

	"sluice/control/reconciler"
	"sluice/control/store"
	"sluice/executor"
	"sluice/internal/base/fault"
	"sluice/sqlgateway/api"
)

// change applies work to a job, and tells the reconciler.
func (s *Service) change(ctx context.Context, caller api.Caller, id string, work func(*store.JobChange) error) error {
	if _, err := s.Store.ChangeJob(ctx, caller.Workspace, id, work); err != nil {
		return err
	}
	s.Wake(id)
	return nil
}

func (s *Service) changeAndWait(ctx context.Context, caller api.Caller, q Query, work func(*store.JobChange) error) (*Job, error) {
	if err := s.change(ctx, caller, q.ID, work); err != nil {
		return nil, err
	}
	return s.Get(ctx, caller, q)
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

// Cancel ends a job, and gives it a moment to stop. One that has ended stays as it is.
func (s *Service) Cancel(ctx context.Context, caller api.Caller, q Cancellation) (*Job, error) {
	q.Wait = cmp.Or(q.Wait, api.Duration(s.CancelWait))
	return s.changeAndWait(ctx, caller, q.Query, func(c *store.JobChange) error {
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

// Stop stops a job, and waits for that. One that has ended stays as it is.
func (s *Service) Stop(ctx context.Context, caller api.Caller, q Stop) (*Job, error) {
	job, _, err := s.StopWithSavepoint(ctx, caller, q)
	return job, err
}

// StopWithSavepoint is Stop, and also gives the path of the savepoint if this request has brought one about.
func (s *Service) StopWithSavepoint(ctx context.Context, caller api.Caller, q Stop) (job *Job, path string, err error) {
	want := store.WantStop
	if q.Drain {
		want = store.WantDrain
	}
	askedAt := store.NewID() // Ids sort by time.
	err = s.change(ctx, caller, q.ID, func(c *store.JobChange) error {
		for _, run := range slices.Backward(c.Live) {
			if err := canSavepoint(run); err != nil {
				return err
			}
			reconciler.Ask(c, run, want)
		}
		return nil
	})
	if err != nil {
		return nil, "", err
	}
	job, err = s.awaitJob(ctx, caller, q.ID, cmp.Or(q.Wait, savepointWait), func(j *Job) bool { return j.Want == "" })
	if err != nil {
		return nil, "", err
	}

	newest, err := s.Store.Savepoints(ctx, caller.Workspace, q.ID, store.Paging{Limit: 1})
	if err != nil || len(newest.Items) == 0 || newest.Items[0].ID < askedAt {
		return job, "", err
	}
	savepoint := newest.Items[0]
	if savepoint.State == store.Failed && job.Want == "" && !job.State.Ended() {
		return nil, "", fault.Conflict.New("the savepoint failed, so the job goes on: %s", savepoint.Error)
	}
	return job, savepoint.Path, nil
}

// Start says how a job that has ended starts again.
type Start struct {
	Query
	Parallelism   int    `json:"parallelism,omitempty" doc:"Overrides the script's, from now on."`
	Savepoint     string `json:"savepoint,omitempty" doc:"The id or the path of a savepoint. Absent, it is the latest state that the job has left."`
	SkipUnclaimed bool   `json:"skipUnclaimed,omitempty" doc:"Drop its state for operators that the job does not have."`
	Empty         bool   `json:"empty,omitempty" doc:"Start with empty state."`
}

// Start starts a job that has ended, or that is being stopped, once it has.
func (s *Service) Start(ctx context.Context, caller api.Caller, q Start) (*Job, error) {
	job, program, err := reconciler.Current(ctx, s.Store, caller.Workspace, q.ID)
	if err != nil {
		return nil, err
	}
	from, err := s.resolveSavepoint(ctx, caller, q.ID, program.Cluster, q.Savepoint)
	if err != nil {
		return nil, err
	}
	if err := s.Planner.CheckParallelism(q.Parallelism, program.Cluster); err != nil {
		return nil, err
	}
	if q.Empty && q.Savepoint != "" {
		return nil, fault.Invalid.New("give a savepoint or empty, and not both")
	}

	next := handover{cause: "start", version: job.Version, program: program, parallelism: q.Parallelism}
	return s.changeAndWait(ctx, caller, q.Query, func(c *store.JobChange) error {
		if len(c.Live) > 0 && c.Live[0].Want == "" {
			return fault.Conflict.New("the job is %s already", c.Job.State)
		}
		hasRun := c.Shown != nil
		if !q.Empty && (hasRun || q.Savepoint != "") {
			next.restore = &executor.Restore{Path: from.Path, SkipUnclaimed: q.SkipUnclaimed}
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

// Rescale stops a job with a savepoint, and starts it from that.
func (s *Service) Rescale(ctx context.Context, caller api.Caller, q Rescale) (*Job, error) {
	job, program, err := reconciler.Current(ctx, s.Store, caller.Workspace, q.ID)
	if err != nil {
		return nil, err
	}
	if err := s.Planner.CheckParallelism(cmp.Or(q.Parallelism, -1), program.Cluster); err != nil { // Here zero is no default.
		return nil, err
	}

	next := handover{cause: "rescale", version: job.Version, program: program, parallelism: q.Parallelism, restore: &executor.Restore{}}
	return s.changeAndWait(ctx, caller, q.Query, func(c *store.JobChange) error {
		if len(c.Live) == 0 {
			return fault.Conflict.New("the job is %s; start it with the parallelism instead", c.Job.State)
		}
		if running := c.Live[0].Version; running != job.Version {
			const advice = "upgrade with the parallelism instead"
			return fault.Conflict.New("version %d runs, and version %d is the current one; %s", running, job.Version, advice)
		}
		_, err := next.apply(c)
		return err
	})
}
