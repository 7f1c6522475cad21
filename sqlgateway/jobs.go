package sqlgateway

import (
	"context"
	"fmt"
	"os"
	"time"

	"sluice/control/reconciler"
	"sluice/control/store"
	"sluice/internal/base/fault"
	"sluice/internal/base/jar"
	"sluice/internal/connector/spec"
	"sluice/internal/sql/syntax"
	"sluice/planner"
)

// maxWait is the longest that one request waits, and waitPoll how often it looks meanwhile.
const (
	maxWait  = 10 * time.Minute
	waitPoll = 50 * time.Millisecond
)

// ID names whatever has an id, such as a job, a run or a webhook.
type ID struct {
	ID string `json:"-" path:"id"`
}

// Of asks for a page of what belongs to one.
type Of struct {
	ID string `json:"-" path:"id"`
	store.Paging
}

// Waiting holds an answer back.
type Waiting struct {
	Wait  store.Duration `json:"-" query:"wait" doc:"Hold the answer until it has ended, for at most this long, such as 30s; never more than 10m."`
	Until string         `json:"-" query:"until" enum:"ended,running" doc:"With running, the wait also ends once its start is confirmed."`
}

func (q Waiting) satisfied(state store.State) bool {
	return state.Ended() || q.Until == "running" && state == store.Running
}

// Query asks for a job or a run.
type Query struct {
	ID string `json:"-" path:"id"`
	Waiting
}

// await reads something until it is done, or the wait is over.
func await[T any](ctx context.Context, w *Workspace, wait store.Duration, read func() (T, error), done func(T) bool) (T, error) {
	for deadline := time.Now().Add(min(time.Duration(wait), maxWait)); ; {
		value, err := read()
		if err != nil || done(value) || !time.Now().Before(deadline) {
			return value, err
		}
		select {
		case <-time.After(min(waitPoll, time.Until(deadline))):
		case <-w.draining:
			return value, nil
		case <-ctx.Done():
			return value, ctx.Err()
		}
	}
}

// Jobs lists jobs, the newest first.
func (w *Workspace) Jobs(ctx context.Context, f store.JobFilter) (store.Page[*store.Job], error) {
	return w.store.Jobs(ctx, w.name, f)
}

// Job reads a job, once it has ended if that is asked for.
func (w *Workspace) Job(ctx context.Context, q Query) (*store.Job, error) {
	return await(ctx, w, q.Wait, func() (*store.Job, error) { return w.store.Job(ctx, w.name, q.ID) }, func(j *store.Job) bool { return q.satisfied(j.State) })
}

// DeleteJob removes a job that has ended. Its savepoints' files stay.
func (w *Workspace) DeleteJob(ctx context.Context, job ID) error {
	_, err := w.store.ChangeJob(ctx, w.name, job.ID, func(c *store.JobChange) error {
		if len(c.Live) > 0 {
			return fault.Conflict.New("the job is %s; stop or cancel it first", c.Job.State)
		}
		c.Delete()
		return nil
	})
	if err != nil {
		return err
	}
	return os.RemoveAll(reconciler.CheckpointsOf(w.config.State, w.name, job.ID)) // Its savepoints stay, for other jobs to start from.
}

// current reads a job with the version that a start would use.
func (w *Workspace) current(ctx context.Context, id string) (*store.Job, *reconciler.Program, error) {
	job, err := w.store.Job(ctx, w.name, id)
	if err != nil {
		return nil, nil, err
	}
	program, err := reconciler.Decode(w.store.Version(ctx, w.name, id, job.Version))
	return job, program, err
}

// JobScript gives the script of a job, with its secrets masked.
func (w *Workspace) JobScript(ctx context.Context, job ID) (*Text, error) {
	_, program, err := w.current(ctx, job.ID)
	if err != nil {
		return nil, err
	}
	return &Text{planner.MaskScript(program.SQL)}, nil
}

// Version is what a job was at one time, with its secrets masked.
type Version struct {
	Number int `json:"number"`
	reconciler.Definition
	Attached []jar.Ref  `json:"attached,omitempty" doc:"The jars that go with it."`
	Uses     []string   `json:"uses,omitempty" doc:"The stored tables, views and functions that are frozen into it."`
	Warnings []string   `json:"warnings,omitempty"`
	Created  store.Time `json:"created,omitzero"`
}

func versionOf(number int, p *reconciler.Program) Version {
	v := Version{Number: number, Definition: p.Definition, Warnings: p.Warnings, Created: p.Created}
	v.SQL = planner.MaskScript(p.SQL)
	v.Config = spec.Mask(p.Config)
	v.Variables = maskedVariables(p)
	for _, f := range p.Library {
		v.Attached = append(v.Attached, f.Ref)
	}
	for _, o := range p.Catalog {
		if o.ID.Name != "" {
			v.Uses = append(v.Uses, o.ID.String())
		}
	}
	return v
}

// Versions lists a job's versions, the oldest first.
func (w *Workspace) Versions(ctx context.Context, job Of) (page store.Page[Version], err error) {
	stored, err := w.store.Versions(ctx, w.name, job.ID)
	if err == nil && len(stored) == 0 {
		_, err = w.store.Job(ctx, w.name, job.ID)
	}
	if err != nil {
		return page, err
	}
	chosen, err := store.PageOf(stored, job.Paging, func(v *store.JobVersion) string { return fmt.Sprintf("%010d", v.Number) })
	page = store.Page[Version]{Items: []Version{}, Next: chosen.Next}
	for _, version := range chosen.Items {
		program, err := reconciler.Decode(version, nil)
		if err != nil {
			return page, err
		}
		page.Items = append(page.Items, versionOf(version.Number, program))
	}
	return page, err
}

// ofJob gives a page of what belongs to a job that exists.
func ofJob[T any](ctx context.Context, w *Workspace, job Of, list func(ctx context.Context, workspace, job string, p store.Paging) (store.Page[T], error)) (store.Page[T], error) {
	if _, err := w.store.Job(ctx, w.name, job.ID); err != nil {
		return store.Page[T]{}, err
	}
	return list(ctx, w.name, job.ID, job.Paging)
}

// Events lists a job's history.
func (w *Workspace) Events(ctx context.Context, job Of) (store.Page[*store.Event], error) {
	return ofJob(ctx, w, job, func(ctx context.Context, workspace, job string, p store.Paging) (store.Page[*store.Event], error) {
		return w.store.Events(ctx, workspace, job, "", p)
	})
}

// JobCounts says how many jobs are in each state.
type JobCounts struct {
	States map[store.State]int `json:"states" doc:"A state that no job is in is absent."`
}

// CountJobs counts the jobs that a list with this filter would have, on all its pages.
func (w *Workspace) CountJobs(ctx context.Context, f store.JobFilter) (JobCounts, error) {
	states, err := w.store.CountJobs(ctx, w.name, f)
	return JobCounts{states}, err
}

// SyncJobs lists the jobs whose current version is a FlinkX job file.
func (w *Workspace) SyncJobs(ctx context.Context, p store.Paging) (store.Page[*store.Job], error) {
	return w.jobsWith(ctx, p, func(program *reconciler.Program) bool { return syntax.IsSyncJob(program.SQL) })
}

// jobsWith lists the jobs whose current version matches, the oldest first.
func (w *Workspace) jobsWith(ctx context.Context, p store.Paging, matches func(*reconciler.Program) bool) (page store.Page[*store.Job], err error) {
	found, _, err := w.currentOfAll(ctx, matches)
	if err != nil {
		return page, err
	}
	return store.PageOf(found, p, func(j *store.Job) string { return j.ID })
}

// currentOfAll is current for every job whose current version matches, the oldest first.
func (w *Workspace) currentOfAll(ctx context.Context, matches func(*reconciler.Program) bool) (found []*store.Job, programs []*reconciler.Program, err error) {
	versions, err := w.store.CurrentVersions(ctx, w.name)
	if err != nil {
		return nil, nil, err
	}
	for _, version := range versions {
		program, err := reconciler.Decode(version, nil)
		if err != nil {
			return nil, nil, err
		} else if !matches(program) {
			continue
		}
		if job, err := w.store.Job(ctx, w.name, version.JobID); err == nil {
			found = append(found, job)
			programs = append(programs, program)
		} else if fault.KindOf(err) != fault.NotFound { // It may just have been deleted.
			return nil, nil, err
		}
	}
	return found, programs, nil
}
