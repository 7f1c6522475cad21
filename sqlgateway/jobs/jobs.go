// Package jobs holds the use cases of jobs: submitting them, moving them through their lives and versions, and reading
// what they have done. A request only records what is wanted; package reconciler brings it about.
package jobs

import (
	"context"
	"errors"
	"os"
	"slices"
	"time"

	"sluice/catalog"
	"sluice/control/reconciler"
	"sluice/control/store"
	"sluice/internal/base/fault"
	"sluice/internal/translate"
	"sluice/sqlgateway/api"
	"sluice/sqlgateway/internal/engines"
)

// Service works on a server's jobs.
type Service struct {
	Builder
	Store   *store.Store
	Engines *engines.Pool
	// Wake tells the reconciler that a job has changed.
	Wake func(jobID string)
	// Observed gives what this server last saw of a run, or nil.
	Observed func(runID string) *reconciler.Observation
	// StateFolder holds the checkpoints of the embedded engine.
	StateFolder string
	// CancelWait is how long a request to cancel waits, unless it says.
	CancelWait time.Duration
	// Draining is closed when the server shuts down, which ends every wait.
	Draining <-chan struct{}
}

// JobFilter selects a page of jobs.
type JobFilter struct {
	api.Paging
	State    api.State `query:"state"`
	Cluster  string    `query:"cluster"`
	Name     string    `query:"name" doc:"A part of the name."`
	Embedded bool      `query:"embedded" doc:"Only those that last ran on the embedded engine."`
}

func (f JobFilter) stored() store.JobFilter {
	return store.JobFilter{
		Paging:   store.Paging(f.Paging),
		State:    store.State(f.State),
		Cluster:  f.Cluster,
		Name:     f.Name,
		Embedded: f.Embedded,
	}
}

// List lists jobs, the newest first.
func (s *Service) List(ctx context.Context, caller api.Caller, f JobFilter) (api.Page[*Job], error) {
	page, err := s.Store.Jobs(ctx, caller.Workspace, f.stored())
	return api.MapPage(page, s.freshJobOf), err
}

// JobCounts says how many jobs are in each state.
type JobCounts struct {
	States map[api.State]int `json:"states" doc:"A state that no job is in is absent."`
}

// Count counts the jobs that a list with this filter would have, on all its pages.
func (s *Service) Count(ctx context.Context, caller api.Caller, f JobFilter) (JobCounts, error) {
	stored, err := s.Store.CountJobs(ctx, caller.Workspace, f.stored())
	counts := JobCounts{States: map[api.State]int{}}
	for state, count := range stored {
		counts.States[api.State(state)] = count
	}
	return counts, err
}

// Get reads a job, once it has ended if that is asked for.
func (s *Service) Get(ctx context.Context, caller api.Caller, q Query) (*Job, error) {
	return s.awaitJob(ctx, caller, q.ID, q.Wait, func(job *Job) bool { return q.satisfied(job.State) })
}

func (s *Service) awaitJob(ctx context.Context, caller api.Caller, id string, wait api.Duration, done func(*Job) bool) (*Job, error) {
	read := func() (*Job, error) {
		row, err := s.Store.Job(ctx, caller.Workspace, id)
		if err != nil {
			return nil, err
		}
		return s.freshJobOf(row), nil
	}
	return await(ctx, s.Draining, wait, read, done)
}

// Delete removes a job that has ended. The files of its savepoints stay, for other jobs to start from.
func (s *Service) Delete(ctx context.Context, caller api.Caller, q api.ID) error {
	_, err := s.Store.ChangeJob(ctx, caller.Workspace, q.ID, func(c *store.JobChange) error {
		if len(c.Live) > 0 {
			return fault.Conflict.New("the job is %s; stop or cancel it first", c.Job.State)
		}
		c.Delete()
		return nil
	})
	if err != nil {
		return err
	}
	checkpoints := reconciler.CheckpointsOf(s.StateFolder, caller.Workspace, q.ID)
	return errors.Join(os.RemoveAll(checkpoints), s.Store.FreeJars(ctx))
}

// Events lists a job's history.
func (s *Service) Events(ctx context.Context, caller api.Caller, q api.Sublist) (api.Page[api.Event], error) {
	if _, err := s.Store.Job(ctx, caller.Workspace, q.ID); err != nil {
		return api.Page[api.Event]{}, err
	}
	page, err := s.Store.Events(ctx, caller.Workspace, q.ID, "", store.Paging(q.Paging))
	return api.MapPage(page, api.EventOf), err
}

// ListSyncJobs lists the jobs whose current version is another tool's job file.
func (s *Service) ListSyncJobs(ctx context.Context, caller api.Caller, p api.Paging) (api.Page[*Job], error) {
	return s.listMatching(ctx, caller, p, func(program *reconciler.Program) bool { return translate.IsJobFile(program.SQL) })
}

// ListUsingTable lists the jobs whose current version uses a saved table.
func (s *Service) ListUsingTable(ctx context.Context, caller api.Caller, q api.Sublist) (api.Page[*Job], error) {
	base, err := s.Store.Catalog(ctx, caller.Workspace)
	if err != nil {
		return api.Page[*Job]{}, err
	}
	table, err := base.Table(q.ID)
	if err != nil {
		return api.Page[*Job]{}, err
	}
	isTable := func(o *catalog.Object) bool { return o.ID == table.ID }
	return s.listMatching(ctx, caller, q.Paging, func(p *reconciler.Program) bool {
		return slices.Contains(p.Tables, q.ID) || slices.ContainsFunc(p.Catalog, isTable)
	})
}

// listMatching lists the jobs whose current version matches, the oldest first.
func (s *Service) listMatching(
	ctx context.Context, caller api.Caller, p api.Paging, matches func(*reconciler.Program) bool,
) (api.Page[*Job], error) {
	found, err := s.findCurrent(ctx, caller, matches)
	if err != nil {
		return api.Page[*Job]{}, err
	}
	all := api.Map(found, func(c currentJob) *Job { return s.freshJobOf(c.row) })
	return api.PageOf(all, p, func(j *Job) string { return j.ID })
}

// currentJob is a job with the version that a start would use.
type currentJob struct {
	row     *store.Job
	program *reconciler.Program
}

// findCurrent reads every job whose current version matches, the oldest first.
func (s *Service) findCurrent(ctx context.Context, caller api.Caller, matches func(*reconciler.Program) bool) ([]currentJob, error) {
	versions, err := s.Store.CurrentVersions(ctx, caller.Workspace)
	if err != nil {
		return nil, err
	}
	var found []currentJob
	for _, version := range versions {
		program, err := reconciler.Decode(version, nil)
		if err != nil {
			return nil, err
		}
		if !matches(program) {
			continue
		}

		row, err := s.Store.Job(ctx, caller.Workspace, version.JobID)
		if fault.KindOf(err) == fault.NotFound { // It has just been deleted.
			continue
		}
		if err != nil {
			return nil, err
		}
		found = append(found, currentJob{row: row, program: program})
	}
	return found, nil
}
