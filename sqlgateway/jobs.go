package sqlgateway

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"sluice/executor/local"
	"sluice/internal/diag"
	"sluice/internal/fault"
	"sluice/internal/jobs"
	"sluice/internal/store"
	"sluice/planner"
)

const (
	maxJobName = 200
	// maxWait is the longest that one request waits for a job, which it looks at every waitPoll.
	maxWait  = 10 * time.Minute
	waitPoll = 50 * time.Millisecond
)

// Submission is a script to run as a job.
type Submission struct {
	Script
	Name               string         `json:"name,omitempty" doc:"By default, the name of the first table that the job writes."`
	Cluster            string         `json:"cluster,omitempty" doc:"Absent for the embedded engine, which is the only one."`
	Parallelism        int            `json:"parallelism,omitempty" doc:"Applies where the script sets none. The default is 1."`
	CheckpointInterval store.Duration `json:"checkpointInterval,omitempty" doc:"Accepted with a warning: the embedded engine takes no checkpoints."`
	IdempotencyKey     string         `json:"-" header:"Idempotency-Key" doc:"A repeat of the request with the same key gives the same job."`
}

func (w *Workspace) program(ctx context.Context, s *Submission) (*jobs.Program, error) {
	if s.Cluster != "" {
		return nil, fault.Invalid.New("there is no cluster %q; leave it out to use the embedded engine", s.Cluster)
	}
	if utf8.RuneCountInString(s.Name) > maxJobName || strings.ContainsFunc(s.Name, unicode.IsControl) {
		return nil, fault.Invalid.New("a job's name has at most %d characters, and no control characters", maxJobName)
	}
	if err := w.checkParallelism(s.Parallelism); err != nil {
		return nil, err
	}
	p, err := w.planValid(ctx, s.Script, planner.Job)
	if err != nil {
		return nil, err
	}
	program := &jobs.Program{SQL: s.SQL, Secrets: p.Secrets, Dataflows: p.Dataflows, Parallelism: s.Parallelism}
	for _, d := range p.located {
		if d.Severity == diag.Warning {
			program.Warnings = append(program.Warnings, fmt.Sprintf("line %d: %s", d.Line, d.Message))
		}
	}
	if s.CheckpointInterval > 0 {
		program.Warnings = append(program.Warnings, "checkpointInterval has no effect: the embedded engine takes no checkpoints, so an interrupted job fails")
	}
	for _, o := range p.Outputs {
		if !o.Static {
			s.Name = cmp.Or(strings.TrimSpace(s.Name), o.Name)
		}
	}
	return program, nil
}

// Submit validates a script, and stores it as a job, which then starts.
func (w *Workspace) Submit(ctx context.Context, s Submission) (*store.Job, error) {
	job := &store.Job{ID: store.NewID(), Workspace: w.name, State: store.Pending, Fingerprint: store.Digest(s), Created: store.Now()}
	same := func(stored *store.Job, err error) (*store.Job, error) {
		if err == nil && stored.Fingerprint != job.Fingerprint {
			return nil, fault.Conflict.New("this Idempotency-Key was used for another request, which made job %s", stored.ID)
		}
		return stored, err
	}
	if s.IdempotencyKey != "" { // A repeat gets its job even if the catalog has changed since.
		job.IdempotencyKey = new(store.Digest(s.IdempotencyKey))
		if stored, err := w.store.JobByKey(ctx, w.name, *job.IdempotencyKey); fault.KindOf(err) != fault.NotFound {
			return same(stored, err)
		}
	}
	program, err := w.program(ctx, &s)
	if err != nil {
		return nil, err
	}
	encoded, err := json.Marshal(program)
	if err != nil {
		return nil, err
	}
	job.Name, job.Report.Warnings = s.Name, program.Warnings
	defer w.jobs.Wake()
	return same(w.store.CreateJob(ctx, job, encoded))
}

// Run runs a script in this process, until it ends or ctx does, and stores nothing.
func (w *Workspace) Run(ctx context.Context, s Submission) (*store.Job, error) {
	program, err := w.program(ctx, &s)
	if err != nil {
		return nil, err
	}
	job, engine := &store.Job{ID: store.NewID(), Name: s.Name, Created: store.Now(), Started: store.Now()}, local.NewExecutor(w.engine)
	if err := engine.Submit(ctx, program.Run(job.ID)); err != nil {
		return nil, err
	}
	select {
	case <-engine.Ended:
	case <-ctx.Done():
	}
	status, err := engine.Release(context.WithoutCancel(ctx), job.ID)
	program.Observe(job, status)
	job.Ended = store.Now()
	return job, err
}

// JobFilter selects a page of jobs.
type JobFilter struct {
	store.Paging
	State store.State `query:"state"`
}

// Jobs lists jobs, the newest first.
func (w *Workspace) Jobs(ctx context.Context, f JobFilter) (store.Page[*store.Job], error) {
	return w.store.Jobs(ctx, w.name, f.State, f.Paging)
}

// JobQuery asks for a job.
type JobQuery struct {
	ID   string         `path:"id"`
	Wait store.Duration `query:"wait" doc:"Hold the answer until the job has ended, for at most this long, such as 30s; never more than 10m."`
}

// Job reads a job, once it has ended if that is asked for.
func (w *Workspace) Job(ctx context.Context, q JobQuery) (*store.Job, error) {
	for deadline := time.Now().Add(min(time.Duration(q.Wait), maxWait)); ; {
		job, err := w.store.Job(ctx, w.name, q.ID)
		if err != nil || job.State.Ended() || !time.Now().Before(deadline) {
			return job, err
		}
		select {
		case <-time.After(min(waitPoll, time.Until(deadline))):
		case <-w.draining:
			return job, nil
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// JobID names a job.
type JobID struct {
	ID string `path:"id"`
}

// JobScript gives the script of a job, with its secrets masked.
func (w *Workspace) JobScript(ctx context.Context, id JobID) (*Text, error) {
	job, err := w.store.Job(ctx, w.name, id.ID)
	if err != nil {
		return nil, err
	}
	program, err := jobs.Load(ctx, w.store, job)
	if err != nil {
		return nil, err
	}
	return &Text{planner.MaskScript(program.SQL)}, nil
}

// CancelJob ends a job, and gives it a moment to stop. One that has ended stays as it is.
func (w *Workspace) CancelJob(ctx context.Context, id JobID) (*store.Job, error) {
	if err := w.store.CancelJob(ctx, w.name, id.ID); err != nil {
		return nil, err
	}
	w.jobs.Wake()
	return w.Job(ctx, JobQuery{ID: id.ID, Wait: store.Duration(2 * w.config.Jobs.Poll)})
}
