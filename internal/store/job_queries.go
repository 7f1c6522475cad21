package store

import (
	"context"
	"slices"
	"strconv"

	"gorm.io/gorm"

	"sluice/internal/fault"
)

// JobFilter narrows a list of jobs.
type JobFilter struct {
	State   State  `query:"state"`
	Name    string `query:"name" doc:"The exact name."`
	Cluster string `query:"cluster"`
}

// Job returns a job with its current run.
func (s *Store) Job(ctx context.Context, workspace, id string) (*Job, error) {
	job, err := one[Job](s.in(ctx, workspace).Where("id = ?", id), "job", id)
	if err != nil {
		return nil, err
	}
	return job, s.attachRuns(ctx, job)
}

// Jobs lists jobs with their current runs, newest first.
func (s *Store) Jobs(ctx context.Context, workspace string, filter JobFilter, p Paging) (Page[*Job], error) {
	if states := filter.State.Values(); filter.State != "" && !slices.Contains(states, filter.State) {
		return Page[*Job]{}, fault.Invalid.New("state must be one of %v", states)
	}
	query := s.in(ctx, workspace).Where(&Job{State: filter.State, Name: filter.Name, Cluster: filter.Cluster})
	page, err := list(query, p, newestFirst, func(j *Job) string { return j.ID })
	if err != nil {
		return page, err
	}
	return page, s.attachRuns(ctx, page.Items...)
}

func (s *Store) attachRuns(ctx context.Context, jobs ...*Job) error {
	byRun := map[string]*Job{}
	var ids []string
	for _, job := range jobs {
		byRun[job.RunID] = job
		ids = append(ids, job.RunID)
	}
	var runs []*Run
	err := s.db.WithContext(ctx).Omit("log").Where("id IN ?", ids).Find(&runs).Error
	for _, run := range runs {
		byRun[run.ID].Run = run
	}
	return err
}

// CountJobs counts the jobs of all workspaces by state.
func (s *Store) CountJobs(ctx context.Context) (map[State]int, error) {
	var groups []struct {
		State State
		Jobs  int
	}
	err := s.db.WithContext(ctx).Model(&Job{}).Select("state, COUNT(*) AS jobs").Group("state").Scan(&groups).Error
	counts := map[State]int{}
	for _, group := range groups {
		counts[group.State] = group.Jobs
	}
	return counts, err
}

func (s *Store) ofJob(ctx context.Context, workspace, jobID string) *gorm.DB {
	return s.in(ctx, workspace).Where("job_id = ?", jobID)
}

// listOfJob is list, except that it tells a job that is missing from one that has no such rows.
func listOfJob[T any](ctx context.Context, s *Store, workspace, jobID string, p Paging, o order, key func(*T) string) (Page[*T], error) {
	page, err := list(s.ofJob(ctx, workspace, jobID).Omit("log"), p, o, key)
	if err == nil && len(page.Items) == 0 {
		_, err = s.Job(ctx, workspace, jobID)
	}
	return page, err
}

// Run returns one run of a job.
func (s *Store) Run(ctx context.Context, workspace, jobID, id string) (*Run, error) {
	return one[Run](s.ofJob(ctx, workspace, jobID).Where("id = ?", id), "run", id)
}

// Runs lists a job's runs, newest first.
func (s *Store) Runs(ctx context.Context, workspace, jobID string, p Paging) (Page[*Run], error) {
	return listOfJob(ctx, s, workspace, jobID, p, newestFirst, func(r *Run) string { return r.ID })
}

// LiveRunOf returns the live run that an engine knows by this id.
func (s *Store) LiveRunOf(ctx context.Context, workspace, engineID string) (*Run, error) {
	return one[Run](s.in(ctx, workspace).Where("live = ? AND engine_id = ?", true, engineID), "live run", engineID)
}

// Version returns one version of a job.
func (s *Store) Version(ctx context.Context, workspace, jobID string, number int) (*Version, error) {
	return one[Version](s.ofJob(ctx, workspace, jobID).Where("number = ?", number), "version", number)
}

// Versions lists a job's versions, newest first.
func (s *Store) Versions(ctx context.Context, workspace, jobID string, p Paging) (Page[*Version], error) {
	return listOfJob(ctx, s, workspace, jobID, p, highestFirst, func(v *Version) string { return strconv.Itoa(v.Number) })
}

// Program returns the program of a version or a run.
func (s *Store) Program(ctx context.Context, workspace, id string) (*Program, error) {
	return one[Program](s.in(ctx, workspace).Where("id = ?", id), "program", id)
}

// Savepoint returns one savepoint of a job.
func (s *Store) Savepoint(ctx context.Context, workspace, jobID, id string) (*Savepoint, error) {
	return one[Savepoint](s.ofJob(ctx, workspace, jobID).Where("id = ?", id), "savepoint", id)
}

// Savepoints lists a job's savepoints, newest first.
func (s *Store) Savepoints(ctx context.Context, workspace, jobID string, p Paging) (Page[*Savepoint], error) {
	return listOfJob(ctx, s, workspace, jobID, p, newestFirst, func(s *Savepoint) string { return s.ID })
}

// Events lists a job's history, newest first.
func (s *Store) Events(ctx context.Context, workspace, jobID string, p Paging) (Page[*Event], error) {
	return listOfJob(ctx, s, workspace, jobID, p, newestFirst, func(e *Event) string { return e.ID })
}

// RunEvents returns the last events of one run, oldest first.
func (s *Store) RunEvents(ctx context.Context, run *Run, limit int) (events []*Event, err error) {
	err = s.ofJob(ctx, run.Workspace, run.JobID).Where("run_id = ?", run.ID).Order(newestFirst.by).Limit(limit).Find(&events).Error
	slices.Reverse(events)
	return events, err
}

// IdempotencyKey returns what an earlier request with this key made.
func (s *Store) IdempotencyKey(ctx context.Context, workspace, id string) (*IdempotencyKey, error) {
	return one[IdempotencyKey](s.in(ctx, workspace).Where("id = ?", id), "idempotency key", id)
}
