package store

import (
	"context"
	"errors"
	"strings"

	"gorm.io/gorm"
)

// Job is a saved script with its versions and its runs.
type Job struct {
	ID        string
	Workspace string
	Name      string
	// Version is the one that a start uses.
	Version int
	// RunID names the run that Outcome is of: the newest that has not ended, or else the last to end.
	RunID   string
	Outcome `gorm:"-"`
	// IdempotencyKey is a digest of the client's key, and Fingerprint one of its request.
	IdempotencyKey *string
	Fingerprint    string
	Created        Time
}

// Show makes a run the one that the job shows. A job that has never run is stopped.
func (j *Job) Show(run *Run) {
	j.Outcome = Outcome{State: Stopped}
	if run != nil {
		j.RunID = run.ID
		j.Outcome = run.Outcome
	}
}

// JobVersion is a job's program, which never changes.
type JobVersion struct {
	JobID     string
	Number    int
	Workspace string
	Program   string
}

// CreateJob stores a job, and lets begin give it a version and a run. If its idempotency key has been
// used, it stores nothing, and returns the job that has it.
func (s *Store) CreateJob(ctx context.Context, job *Job, begin func(*JobChange) error) (*Job, error) {
	err := s.transact(ctx, func(tx *gorm.DB) error {
		if err := tx.Create(job).Error; err != nil {
			return err
		}
		if err := s.admit(tx, job.Workspace, jobQuota); err != nil {
			return err
		}
		return s.change(tx, job, begin)
	})
	if errors.Is(err, gorm.ErrDuplicatedKey) && job.IdempotencyKey != nil {
		return s.JobByKey(ctx, job.Workspace, *job.IdempotencyKey)
	}
	return job, err
}

// JobByKey finds the job that was created under an idempotency key.
func (s *Store) JobByKey(ctx context.Context, workspace, key string) (*Job, error) {
	job, err := one[Job](s.in(ctx, workspace).Where("idempotency_key = ?", key), "job with the key", key)
	return job, s.showRuns(ctx, err, job)
}

// Job reads one job.
func (s *Store) Job(ctx context.Context, workspace, id string) (*Job, error) {
	job, err := one[Job](s.in(ctx, workspace).Where("id = ?", id), "job", id)
	return job, s.showRuns(ctx, err, job)
}

// showRuns completes jobs that were read with this error. A run that has just been succeeded would make
// its job look ended, so each is found through the job's row, in one statement.
func (s *Store) showRuns(ctx context.Context, err error, jobs ...*Job) error {
	if err != nil || len(jobs) == 0 {
		return err
	}
	byID, ids := map[string]*Job{}, []string{}
	for _, job := range jobs {
		byID[job.ID] = job
		ids = append(ids, job.ID)
		job.Show(nil)
	}
	var shown []struct {
		Run
		JobVersion int
	}
	err = s.db.WithContext(ctx).Table("runs").Select("runs.*, jobs.version AS job_version").
		Joins("JOIN jobs ON jobs.run_id = runs.id").Where("jobs.id IN ?", ids).Find(&shown).Error
	for _, row := range shown {
		byID[row.JobID].Show(&row.Run)
		byID[row.JobID].Version = row.JobVersion
	}
	return err
}

// JobFilter selects a page of jobs.
type JobFilter struct {
	Paging
	State    State
	Cluster  string
	Name     string
	Embedded bool
}

// Jobs lists jobs, the newest first.
func (s *Store) Jobs(ctx context.Context, workspace string, f JobFilter) (Page[*Job], error) {
	page, err := newestFirst(f.narrow(s.in(ctx, workspace)), f.Paging, func(j *Job) string { return j.ID })
	return page, s.showRuns(ctx, err, page.Items...)
}

// CountJobs counts the jobs that a filter selects, by state.
func (s *Store) CountJobs(ctx context.Context, workspace string, f JobFilter) (map[State]int, error) {
	var rows []struct {
		Shown State
		Jobs  int
	}
	err := f.narrow(s.in(ctx, workspace)).Model(&Job{}).Select(shownState + " AS shown, COUNT(*) AS jobs").Group("shown").Find(&rows).Error
	counts := map[State]int{}
	for _, row := range rows {
		counts[row.Shown] = row.Jobs
	}
	return counts, err
}

// shownState is SQL for a job's state.
const shownState = "COALESCE((SELECT state FROM runs WHERE runs.id = jobs.run_id), '" + string(Stopped) + "')"

func (f JobFilter) narrow(query *gorm.DB) *gorm.DB {
	if f.State != "" {
		query = query.Where(shownState+" = ?", f.State)
	}
	if f.Cluster != "" || f.Embedded {
		query = query.Where("run_id IN (SELECT id FROM runs WHERE cluster = ?)", f.Cluster)
	}
	if f.Name != "" {
		query = query.Where("INSTR(LOWER(name), ?) > 0", strings.ToLower(f.Name))
	}
	return query
}

// Version reads one version of a job.
func (s *Store) Version(ctx context.Context, workspace, job string, number int) (*JobVersion, error) {
	return one[JobVersion](s.in(ctx, workspace).Where("job_id = ? AND number = ?", job, number), "version", number)
}

// Versions reads all versions of a job, the oldest first.
func (s *Store) Versions(ctx context.Context, workspace, job string) ([]*JobVersion, error) {
	return all[JobVersion](s.in(ctx, workspace).Where("job_id = ?", job).Order("number"))
}

// CurrentVersions reads, of every job, the version that a start would use.
func (s *Store) CurrentVersions(ctx context.Context, workspace string) ([]*JobVersion, error) {
	return all[JobVersion](s.in(ctx, workspace).Where("number = (SELECT version FROM jobs WHERE jobs.id = job_id)").Order("job_id"))
}
