package store

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"

	"gorm.io/gorm"
)

// JobChange is a transaction on one job, during which nobody else changes the job or its runs. Its
// methods keep their first error, which undoes the whole change.
type JobChange struct {
	Job *Job
	// Live holds the runs that had not ended, and those that were added, the oldest first. Changes to them are saved.
	Live []*Run
	// Shown is the run that the job showed, if any.
	Shown *Run
	// Noted holds the events that the change has added.
	Noted []Event

	tx      *gorm.DB
	err     error
	added   []*Run
	deleted bool
}

// ChangeJob runs work on a job, and gives the job as that leaves it.
func (s *Store) ChangeJob(ctx context.Context, workspace, id string, work func(*JobChange) error) (job *Job, err error) {
	err = s.transact(ctx, func(tx *gorm.DB) error {
		// SQLite has no such lock, and needs none: it lets one transaction write at a time.
		job, err = one[Job](tx.Clauses(forUpdate).Where("workspace = ? AND id = ?", workspace, id), "job", id)
		if err != nil {
			return err
		}
		return s.change(tx, job, work)
	})
	return job, err
}

func (s *Store) change(tx *gorm.DB, job *Job, work func(*JobChange) error) error {
	c := &JobChange{Job: job, tx: tx}
	var runs []*Run
	err := tx.Clauses(forUpdate).Where("job_id = ? AND (state IN ? OR id = ?)", job.ID, liveStates, job.RunID).Order("id").
		Find(&runs).Error
	if err != nil {
		return err
	}
	for _, run := range runs {
		if !run.State.Ended() {
			c.Live = append(c.Live, run)
		}
		if run.ID == job.RunID {
			c.Shown = run
		}
	}
	job.Show(c.Shown)
	active := countActive(c.Live)
	if err := cmp.Or(work(c), c.err); err != nil || c.deleted {
		return err
	}
	for _, run := range runs {
		c.keep(tx.Save(run).Error)
	}
	for _, run := range c.added {
		c.keep(tx.Create(run).Error)
	}
	if len(c.added) > 0 && countActive(c.Live) > active { // A run that replaces another is never refused.
		c.keep(s.admit(tx, job.Workspace, runQuota))
	}
	runs = append(runs, c.added...)
	if len(runs) > 0 {
		last := func(r *Run) Time { return cmp.Or(r.Ended, 1<<62) }
		job.Show(slices.MaxFunc(runs, func(a, b *Run) int {
			return cmp.Or(cmp.Compare(last(a), last(b)), cmp.Compare(a.Created, b.Created), cmp.Compare(a.ID, b.ID))
		}))
	}
	return cmp.Or(c.err, tx.Save(job).Error)
}

func (c *JobChange) keep(err error) { c.err = cmp.Or(c.err, err) }

// AddVersion stores a program as the job's next version, and makes that the current one.
func (c *JobChange) AddVersion(program any) {
	var last int
	c.keep(c.tx.Model(&JobVersion{}).Where("job_id = ?", c.Job.ID).Select("COALESCE(MAX(number), 0)").Scan(&last).Error)
	text, err := json.Marshal(program)
	c.keep(err)
	c.Job.Version = last + 1
	c.keep(c.tx.Create(&JobVersion{c.Job.ID, c.Job.Version, c.Job.Workspace, string(text)}).Error)
}

// AddRun adds a pending run of the current version.
func (c *JobChange) AddRun(cause, cluster string, orders Orders) *Run {
	orders.Location = c.Shown.NextLocation()
	if cluster != "" { // The lock keeps the cluster from being deleted meanwhile.
		_, err := one[Cluster](c.tx.Clauses(forUpdate).Where("workspace = ? AND name = ?", c.Job.Workspace, cluster), "cluster", cluster)
		c.keep(err)
	}
	run := &Run{
		ID:        NewID(),
		Workspace: c.Job.Workspace,
		JobID:     c.Job.ID,
		Version:   c.Job.Version,
		Cause:     cause,
		Orders:    orders,
		Created:   Now(),
	}
	run.State = Pending
	run.Cluster = cluster
	run.EngineID = run.ID
	if orders.Restore != nil {
		run.Progress.Step = orders.Restore.Step
	}
	c.added, c.Live = append(c.added, run), append(c.Live, run)
	return run
}

// Manages reports whether a run that has not ended is that job on a cluster.
func (c *JobChange) Manages(cluster, engineID string) bool {
	_, err := one[Cluster](c.tx.Clauses(forUpdate).Where("workspace = ? AND name = ?", c.Job.Workspace, cluster), "cluster", cluster)
	var count int64
	c.keep(cmp.Or(err, c.tx.Model(&Run{}).Where("engine_id = ? AND state IN ?", engineID, liveStates).Count(&count).Error))
	return count > 0
}

// CopyProgram gives a run the attached program of another.
func (c *JobChange) CopyProgram(to *Run, from string) {
	c.keep(c.tx.Exec(
		"INSERT INTO run_attachments (run_id, kind, content) SELECT ?, kind, content FROM run_attachments WHERE run_id = ? AND kind = ?",
		to.ID, from, AttachedProgram).Error)
}

// Delete removes the job with all its history.
func (c *JobChange) Delete() {
	c.keep(c.tx.Exec("DELETE FROM run_attachments WHERE run_id IN (SELECT id FROM runs WHERE job_id = ?)", c.Job.ID).Error)
	for _, table := range []any{&Run{}, &Savepoint{}, &Event{}, &JobVersion{}} {
		c.keep(c.tx.Where("job_id = ?", c.Job.ID).Delete(table).Error)
	}
	c.keep(c.tx.Delete(c.Job).Error)
	c.deleted = true
}
