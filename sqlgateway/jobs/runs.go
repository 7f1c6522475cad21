package jobs

import (
	"context"
	"slices"

	"sluice/control/reconciler"
	"sluice/control/store"
	"sluice/internal/base/fault"
	"sluice/sqlgateway/api"
)

// RunRequest starts a saved job anew, as a scheduler does. The digest of its JSON is stored, to know a repeated request by.
type RunRequest struct {
	Query
	Variables      map[string]string `json:"variables,omitempty" doc:"They replace the job's own of the same names, for this run."`
	Empty          bool              `json:"empty,omitempty" doc:"Needed if the job has left state, which a run does not restore."`
	IdempotencyKey string            `json:"-" header:"Idempotency-Key" doc:"A repeat of the request with the same key gives the same run."`
}

// StartRun adds a run of a job's current version.
func (s *Service) StartRun(ctx context.Context, caller api.Caller, q RunRequest) (*Run, error) {
	run, err := s.findOrCreateRun(ctx, caller, q)
	if err != nil {
		return nil, err
	}
	if run.Fingerprint != store.Digest(q) {
		return nil, fault.Conflict.New("this Idempotency-Key was used for another request, which made run %s", run.ID)
	}
	s.Wake(q.ID)
	return s.GetRun(ctx, caller, Query{ID: run.ID, Waiting: q.Waiting})
}

func (s *Service) findOrCreateRun(ctx context.Context, caller api.Caller, q RunRequest) (*store.Run, error) {
	key := storedKey(q.IdempotencyKey)
	if key == nil {
		return s.createRun(ctx, caller, q)
	}
	if earlier, err := s.Store.RunByKey(ctx, caller.Workspace, q.ID, *key); fault.KindOf(err) != fault.NotFound {
		return earlier, err
	}

	run, err := s.createRun(ctx, caller, q)
	if err == nil {
		return run, nil
	}
	if quicker, absent := s.Store.RunByKey(ctx, caller.Workspace, q.ID, *key); absent == nil { // A repeat has overtaken the request.
		return quicker, nil
	}
	return nil, err
}

func (s *Service) createRun(ctx context.Context, caller api.Caller, q RunRequest) (*store.Run, error) {
	job, program, err := reconciler.Current(ctx, s.Store, caller.Workspace, q.ID)
	if err != nil {
		return nil, err
	}
	ownProgram := len(q.Variables) > 0
	if ownProgram {
		script := api.Script{Variables: unmaskVariables(q.Variables, program)}
		program, _, err = s.build(ctx, caller, redefine(program.Definition, script, api.JobSettings{}), program)
		if err != nil {
			return nil, err
		}
	}

	var run *store.Run
	_, err = s.Store.ChangeJob(ctx, caller.Workspace, q.ID, func(c *store.JobChange) error {
		switch {
		case c.Job.Version != job.Version:
			return fault.Conflict.New("the job is being changed; try again")
		case len(c.Live) > 0 && !program.Overlap:
			return fault.Conflict.New("run %s has not ended, and the job's runs may not overlap", c.Live[0].ID)
		case !q.Empty && c.Shown != nil && c.Shown.Progress.Resume != nil:
			return fault.Conflict.New("the job has left state, and a run starts without; start the job instead, or choose empty")
		}
		run = addRun(c, "run", program, store.Orders{OwnProgram: ownProgram})
		run.IdempotencyKey = storedKey(q.IdempotencyKey)
		run.Fingerprint = store.Digest(q)
		if ownProgram {
			c.Attach(run, store.AttachedProgram, program)
		}
		return nil
	})
	return run, err
}

// Runs lists a job's runs.
func (s *Service) Runs(ctx context.Context, caller api.Caller, q api.Sublist) (api.Page[*Run], error) {
	if _, err := s.Store.Job(ctx, caller.Workspace, q.ID); err != nil {
		return api.Page[*Run]{}, err
	}
	page, err := s.Store.Runs(ctx, caller.Workspace, q.ID, store.Paging(q.Paging))
	return api.MapPage(page, s.freshRunOf), err
}

// GetRun reads a run, once it has ended if that is asked for.
func (s *Service) GetRun(ctx context.Context, caller api.Caller, q Query) (*Run, error) {
	read := func() (*Run, error) {
		row, err := s.Store.Run(ctx, caller.Workspace, q.ID)
		if err != nil {
			return nil, err
		}
		return s.freshRunOf(row), nil
	}
	return await(ctx, s.Draining, q.Wait, read, func(run *Run) bool { return q.satisfied(run.State) })
}

// CancelRun ends one run of a job, and any that waits for it.
func (s *Service) CancelRun(ctx context.Context, caller api.Caller, q Cancellation) (*Run, error) {
	run, err := s.Store.Run(ctx, caller.Workspace, q.ID)
	if err != nil {
		return nil, err
	}
	err = s.change(ctx, caller, run.JobID, func(c *store.JobChange) error {
		for _, live := range slices.Backward(c.Live) {
			if live.ID == q.ID || live.AfterRun == q.ID {
				q.apply(c, live)
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return s.GetRun(ctx, caller, q.Query)
}
