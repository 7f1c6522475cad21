// Package jobs runs the stored jobs. A server claims a pending job under a lease, and keeps its record
// current. No job runs twice: one whose lease runs out has failed.
package jobs

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync/atomic"
	"time"

	"sluice/executor"
	"sluice/internal/config"
	"sluice/internal/store"
)

// Reconciler moves the stored jobs toward the states that were asked for.
type Reconciler struct {
	store  *store.Store
	engine executor.Executor
	config config.Jobs
	log    *slog.Logger
	id     string
	wake   chan struct{}
	// owned holds the programs of the jobs that run here. Only Run's goroutine uses it.
	owned map[string]*owned
	count atomic.Int64
}

type owned struct {
	*Program
	// last is set once the engine has let go of the run, until that is stored.
	last *executor.Status
}

// New returns a reconciler that is not running yet.
func New(s *store.Store, engine executor.Executor, cfg config.Jobs, log *slog.Logger) *Reconciler {
	return &Reconciler{store: s, engine: engine, config: cfg, log: log, id: store.NewID(), wake: make(chan struct{}, 1), owned: map[string]*owned{}}
}

// Wake asks for a pass soon, since a job has changed.
func (r *Reconciler) Wake() {
	select {
	case r.wake <- struct{}{}:
	default:
	}
}

// Running counts the jobs that run on this server.
func (r *Reconciler) Running() int64 { return r.count.Load() }

// Run works until ctx ends, and then ends the jobs that run here. A value on ended prompts a pass.
func (r *Reconciler) Run(ctx context.Context, ended <-chan struct{}) {
	ticker := time.NewTicker(r.config.Poll)
	defer ticker.Stop()
	for {
		// A pass is not cut short, so that a claim is never left without its run.
		bounded, cancel := context.WithTimeout(context.WithoutCancel(ctx), r.config.Lease)
		err := r.pass(bounded, ctx.Err() != nil)
		if cancel(); err != nil {
			r.log.Warn("the jobs could not be brought up to date", "error", err)
		}
		if ctx.Err() != nil && (len(r.owned) == 0 || err != nil) {
			break
		}
		select {
		case <-ticker.C:
		case <-r.wake:
		case <-ended:
		case <-ctx.Done():
		}
	}
	for id := range r.owned {
		r.disown(context.WithoutCancel(ctx), id)
	}
}

func (r *Reconciler) pass(ctx context.Context, closing bool) error {
	live, err := r.store.LiveJobs(ctx)
	if err != nil {
		return err
	}
	for id := range r.owned {
		if !slices.ContainsFunc(live, func(job *store.Job) bool { return job.ID == id }) {
			r.log.Warn("stopping a job whose lease has run out", "job", id)
			r.disown(ctx, id)
		}
	}
	var errs []error
	for _, job := range live {
		switch {
		case r.owned[job.ID] != nil:
			errs = append(errs, r.record(ctx, job, closing))
		case job.State == store.Running:
			errs = append(errs, r.store.FailAbandoned(ctx, job.ID, "the server that ran it stopped answering; the job is not run again, since it may have written rows"))
		case !closing && len(r.owned) < r.config.Running:
			errs = append(errs, r.start(ctx, job))
		}
	}
	r.count.Store(int64(len(r.owned)))
	return errors.Join(errs...)
}

func (r *Reconciler) start(ctx context.Context, job *store.Job) error {
	program, err := Load(ctx, r.store, job)
	if err != nil {
		return fmt.Errorf("job %s: %w", job.ID, err)
	}
	if claimed, err := r.store.ClaimJob(ctx, job.ID, r.id, r.config.Lease); !claimed {
		return err
	}
	r.owned[job.ID] = &owned{Program: program}
	r.log.Info("job started", "job", job.ID, "name", job.Name)
	return r.engine.Submit(ctx, program.Run(job.ID))
}

func (r *Reconciler) record(ctx context.Context, job *store.Job, closing bool) (err error) {
	o := r.owned[job.ID]
	var status executor.Status
	if o.last != nil {
		status = *o.last
	} else if status, err = r.engine.Status(ctx, job.ID); err == nil && (status.State != executor.Running || job.Cancelling || closing) {
		if status, err = r.engine.Release(ctx, job.ID); err == nil {
			o.last = &status
		}
	}
	if err != nil {
		return err
	}
	if status.State == executor.Cancelled && !job.Cancelling {
		status.State, status.Failure = executor.Failed, "the server was shut down while the job ran; it is not run again, since it may have written rows"
	}
	o.Observe(job, status)
	if _, err = r.store.RecordJob(ctx, job, r.id, r.config.Lease); err == nil && job.State.Ended() {
		delete(r.owned, job.ID)
		r.log.Info("job ended", "job", job.ID, "name", job.Name, "state", job.State, "error", job.Error)
	}
	return err
}

func (r *Reconciler) disown(ctx context.Context, id string) {
	if _, err := r.engine.Release(ctx, id); err == nil || errors.Is(err, executor.ErrNotFound) {
		delete(r.owned, id)
	}
}
