package store

import (
	"context"
	"errors"
	"reflect"
	"slices"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"sluice/internal/fault"
)

// ErrRepeated means that a request with the same idempotency key came first.
var ErrRepeated = errors.New("the idempotency key has been used")

// JobState is a job with what is under way for it. Within a change, edits to
// Job, Runs and Savepoints are saved, as are records appended to them.
type JobState struct {
	Job *Job
	// Runs holds the live runs and the current one, oldest first.
	Runs []*Run
	// Savepoints holds those that are pending, oldest first.
	Savepoints []*Savepoint

	tx     *gorm.DB
	loaded map[any]any // A record's address -> its value as read.
	added  []any
	alerts []Alert
}

// JobState reads a job's state, without holding it.
func (s *Store) JobState(ctx context.Context, workspace, id string) (*JobState, error) {
	db := s.db.WithContext(ctx)
	return readJobState(db, db, workspace, id)
}

func readJobState(tx, jobQuery *gorm.DB, workspace, id string) (*JobState, error) {
	job, err := one[Job](jobQuery.Where("workspace = ? AND id = ?", workspace, id), "job", id)
	if err != nil {
		return nil, err
	}
	state := &JobState{Job: job, tx: tx, loaded: map[any]any{job: *job}}
	err = errors.Join(
		tx.Where("(job_id = ? AND live = ?) OR id = ?", id, true, job.RunID).Order("id").Find(&state.Runs).Error,
		tx.Where("job_id = ? AND state = ?", id, Pending).Order("id").Find(&state.Savepoints).Error)
	for _, run := range state.Runs {
		state.loaded[run] = *run
	}
	for _, savepoint := range state.Savepoints {
		state.loaded[savepoint] = *savepoint
	}
	return state, err
}

// CreateJob stores a job together with whatever fill adds to it.
func (s *Store) CreateJob(ctx context.Context, job *Job, fill func(*JobState) error) error {
	return s.transact(ctx, func(tx *gorm.DB) error {
		state := &JobState{Job: job, tx: tx}
		if err := fill(state); err != nil {
			return err
		}
		return state.save()
	})
}

// ChangeJob holds a job while change edits it, and saves all of the edits or none.
func (s *Store) ChangeJob(ctx context.Context, workspace, id string, change func(*JobState) error) error {
	return s.transact(ctx, func(tx *gorm.DB) error {
		state, err := readJobState(tx, tx.Clauses(forUpdate), workspace, id)
		if err != nil {
			return err
		}
		if err := change(state); err != nil {
			return err
		}
		return state.save()
	})
}

// Run returns one of Runs, or nil.
func (j *JobState) Run(id string) *Run {
	if i := slices.IndexFunc(j.Runs, func(r *Run) bool { return r.ID == id }); i >= 0 {
		return j.Runs[i]
	}
	return nil
}

// Recall reads an earlier run of the job into Runs.
func (j *JobState) Recall(id string) (*Run, error) {
	if run := j.Run(id); run != nil {
		return run, nil
	}
	run, err := one[Run](j.tx.Where("job_id = ? AND id = ?", j.Job.ID, id), "run", id)
	if err != nil {
		return nil, err
	}
	j.loaded[run] = *run
	j.Runs = slices.Insert(j.Runs, 0, run)
	return run, nil
}

// Version reads one of the job's versions.
func (j *JobState) Version(number int) (*Version, error) {
	return one[Version](j.tx.Where("job_id = ? AND number = ?", j.Job.ID, number), "version", number)
}

// Add stores a new Program, Version, Event or IdempotencyKey with the change.
func (j *JobState) Add(record any) { j.added = append(j.added, record) }

// AddStray records an id to be cancelled.
func (j *JobState) AddStray(stray *Stray) error { return j.tx.Save(stray).Error }

// Alert queues an alert for the workspace's webhooks, if and when the change is saved.
func (j *JobState) Alert(alert Alert) { j.alerts = append(j.alerts, alert) }

// UseJar keeps a jar from being deleted for as long as the job exists.
func (j *JobState) UseJar(id string) error {
	if _, err := one[Jar](j.tx.Clauses(forUpdate).Select("id").Where("id = ?", id), "jar", id); err != nil {
		return err
	}
	return j.tx.Clauses(clause.OnConflict{DoNothing: true}).Create(&jarUse{j.Job.Workspace, id, j.Job.ID}).Error
}

func (j *JobState) save() error {
	before, _ := j.loaded[j.Job].(Job)
	if j.Job.Active && !before.Active && j.Job.Cluster != "" {
		// Holding the cluster's row orders this against its deletion.
		query := j.tx.Clauses(forUpdate).Where("workspace = ? AND name = ?", j.Job.Workspace, j.Job.Cluster)
		if _, err := one[Cluster](query, "cluster", j.Job.Cluster); err != nil {
			return err
		}
	}
	if err := errors.Join(saveEdits(j, j.Job), saveEdits(j, j.Runs...), saveEdits(j, j.Savepoints...)); err != nil {
		return err
	}
	for _, record := range j.added {
		err := j.tx.Create(record).Error
		if _, isKey := record.(*IdempotencyKey); isKey && errors.Is(err, gorm.ErrDuplicatedKey) {
			return ErrRepeated
		}
		if err != nil {
			return err
		}
	}
	return queueAlerts(j.tx, j.Job.Workspace, j.alerts)
}

func saveEdits[T any](j *JobState, records ...*T) (err error) {
	for _, record := range records {
		if before, stored := j.loaded[record]; !stored {
			err = j.tx.Create(record).Error
		} else if !reflect.DeepEqual(before, *record) {
			err = j.tx.Save(record).Error
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// DeleteJob removes a job that has ended, with its history. Its strays stay watched.
func (s *Store) DeleteJob(ctx context.Context, workspace, id string) error {
	return s.transact(ctx, func(tx *gorm.DB) error {
		job, err := one[Job](tx.Clauses(forUpdate).Where("workspace = ? AND id = ?", workspace, id), "job", id)
		if err != nil {
			return err
		}
		if !job.State.Ended() {
			return fault.Conflict.New("the job is %s; cancel or stop it first", job.State)
		}
		for _, table := range []any{&Run{}, &Version{}, &Program{}, &Savepoint{}, &Event{}, &IdempotencyKey{}, &jarUse{}} {
			if err := tx.Where("job_id = ?", id).Delete(table).Error; err != nil {
				return err
			}
		}
		return tx.Delete(job).Error
	})
}
