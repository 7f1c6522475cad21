package store

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"sluice/internal/diag"
)

// State is the observed condition of a job.
type State string

// The states. The last three are final.
const (
	Pending   State = "pending"
	Running   State = "running"
	Finished  State = "finished"
	Failed    State = "failed"
	Cancelled State = "cancelled"
)

// Values lists the states.
func (State) Values() []State { return []State{Pending, Running, Finished, Failed, Cancelled} }

// Ended reports whether the state is final.
func (s State) Ended() bool { return s != Pending && s != Running }

// Job is a script that runs detached.
type Job struct {
	ID         string `json:"id"`
	Workspace  string `json:"-"`
	Name       string `json:"name"`
	State      State  `json:"state"`
	Cancelling bool   `json:"cancelling,omitempty" doc:"Set from a request to cancel until the job has ended."`
	Error      string `json:"error,omitempty" doc:"Why the job failed."`
	Report     Report `json:"report" gorm:"serializer:json"`
	// IdempotencyKey is a digest of the client's key, and Fingerprint one of its request.
	IdempotencyKey *string `json:"-"`
	Fingerprint    string  `json:"-"`
	LeaseOwner     string  `json:"-"`
	LeaseExpires   Time    `json:"-"`
	Created        Time    `json:"created"`
	Started        Time    `json:"started,omitempty"`
	Ended          Time    `json:"ended,omitempty"`
}

// Report is what is known of a job's progress.
type Report struct {
	RowsRead    int64          `json:"rowsRead"`
	RowsWritten int64          `json:"rowsWritten"`
	Warnings    []string       `json:"warnings,omitempty" doc:"What was doubtful in the script or in its input."`
	Diagnostics []diag.Located `json:"diagnostics,omitempty" doc:"The error at its place in the script, where that is known."`
	Printed     []string       `json:"printed,omitempty" doc:"The last lines that the print connector wrote."`
}

type jobVersion struct {
	JobID     string
	Number    int
	Workspace string
	Program   string
}

// CreateJob stores a job with its program. If its idempotency key has been used, it stores nothing, and
// returns the job that has it.
func (s *Store) CreateJob(ctx context.Context, job *Job, program []byte) (*Job, error) {
	err := s.transact(ctx, func(tx *gorm.DB) error {
		if err := tx.Create(job).Error; err != nil {
			return err
		}
		return tx.Create(&jobVersion{job.ID, 1, job.Workspace, string(program)}).Error
	})
	if errors.Is(err, gorm.ErrDuplicatedKey) && job.IdempotencyKey != nil {
		return s.JobByKey(ctx, job.Workspace, *job.IdempotencyKey)
	}
	return job, err
}

// JobByKey finds the job that was created under an idempotency key.
func (s *Store) JobByKey(ctx context.Context, workspace, key string) (*Job, error) {
	return one[Job](s.in(ctx, workspace).Where("idempotency_key = ?", key), "job with the key", key)
}

// Job reads one job.
func (s *Store) Job(ctx context.Context, workspace, id string) (*Job, error) {
	return one[Job](s.in(ctx, workspace).Where("id = ?", id), "job", id)
}

// Program reads the program of a job's newest version.
func (s *Store) Program(ctx context.Context, job *Job) ([]byte, error) {
	version, err := one[jobVersion](s.in(ctx, job.Workspace).Where("job_id = ?", job.ID).Order("number DESC"), "program of job", job.ID)
	if err != nil {
		return nil, err
	}
	return []byte(version.Program), nil
}

// Jobs lists jobs, the newest first; a state, if given, selects among them.
func (s *Store) Jobs(ctx context.Context, workspace string, state State, p Paging) (Page[*Job], error) {
	query := s.in(ctx, workspace)
	if state != "" {
		query = query.Where("state = ?", state)
	}
	return newestFirst(query, p, func(j *Job) string { return j.ID })
}

// CancelJob ends a job that has not started, and asks the owner of one that has to end it.
func (s *Store) CancelJob(ctx context.Context, workspace, id string) error {
	job := func(state State) *gorm.DB {
		return s.in(ctx, workspace).Model(&Job{}).Where("id = ? AND state = ?", id, state)
	}
	if err := job(Pending).Updates(&Job{State: Cancelled, Ended: Now()}).Error; err != nil {
		return err
	}
	return job(Running).Update("cancelling", true).Error
}

// LiveJobs lists the jobs of all workspaces that have not ended, the oldest first.
func (s *Store) LiveJobs(ctx context.Context) (jobs []*Job, err error) {
	return jobs, s.db.WithContext(ctx).Where("state IN ?", []State{Pending, Running}).Order("id").Find(&jobs).Error
}

func (s *Store) leaseUntil(length time.Duration) clause.Expr {
	return gorm.Expr(s.now+" + ?", length.Milliseconds())
}

// ClaimJob makes a pending job the owner's to run, and reports whether it was still pending.
func (s *Store) ClaimJob(ctx context.Context, id, owner string, lease time.Duration) (bool, error) {
	result := s.db.WithContext(ctx).Model(&Job{}).Where("id = ? AND state = ?", id, Pending).
		Updates(map[string]any{"state": Running, "lease_owner": owner, "lease_expires": s.leaseUntil(lease), "started": Now()})
	return result.RowsAffected > 0, result.Error
}

// RecordJob stores the state of a running job and renews its lease. It reports false, and changes
// nothing, if the job is no longer the owner's.
func (s *Store) RecordJob(ctx context.Context, job *Job, owner string, lease time.Duration) (bool, error) {
	report, err := json.Marshal(job.Report)
	if err != nil {
		return false, err
	}
	changes := map[string]any{"state": job.State, "error": job.Error, "report": string(report), "lease_expires": s.leaseUntil(lease)}
	if job.State.Ended() {
		changes["ended"], changes["cancelling"] = Now(), false
	}
	result := s.db.WithContext(ctx).Table("jobs").Where("id = ? AND state = ? AND lease_owner = ?", job.ID, Running, owner).Updates(changes)
	return result.RowsAffected > 0, result.Error
}

// FailAbandoned fails a running job if its lease has run out.
func (s *Store) FailAbandoned(ctx context.Context, id, why string) error {
	return s.db.WithContext(ctx).Model(&Job{}).Where("id = ? AND state = ? AND lease_expires < "+s.now, id, Running).
		Updates(map[string]any{"state": Failed, "error": why, "ended": Now(), "cancelling": false}).Error
}
