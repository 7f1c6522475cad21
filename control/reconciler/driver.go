package reconciler

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"sluice/control/secrets"
	"sluice/control/store"
	"sluice/executor"
	"sluice/internal/base/fault"
)

// driver looks after one run, in a goroutine of its own, so that a slow cluster delays no other.
type driver struct {
	*Reconciler
	jobID    string
	embedded bool
	engineID atomic.Value
	wake     chan struct{}

	// run is as last read or saved. Its fence is the driver's right to it.
	run     *store.Run
	name    string
	program *Program
	engine  executor.Executor
	details store.Details
	rows    executor.RowCounts
	// These times start anew with each owner, which only makes it wait longer.
	claimed, silentSince, absentSince, runningSince, measured time.Time
}

// errNotOurs ends a driver whose run has ended, or has gone to another server.
var errNotOurs = errors.New("the run is no longer this server's")

func (d *driver) drive(ctx context.Context) {
	poll := d.config.Flink.Poll
	if d.embedded {
		poll = d.config.Jobs.Poll
	}
	ticker := time.NewTicker(poll)
	defer ticker.Stop()
	for failing := false; ctx.Err() == nil; {
		err := d.step(ctx)
		if errors.Is(err, errNotOurs) || fault.KindOf(err) == fault.NotFound {
			break
		} else if err != nil && !failing && ctx.Err() == nil {
			d.log.Warn("a run could not be brought up to date", "job", d.jobID, "run", d.run.ID, "error", err)
		} else if err == nil && failing {
			d.log.Info("a run is up to date again", "job", d.jobID, "run", d.run.ID)
		}
		failing = err != nil
		select {
		case <-ticker.C:
		case <-d.wake:
		case <-ctx.Done():
		}
	}
	if d.embedded && d.engine != nil {
		d.shutDown(context.WithoutCancel(ctx))
	}
}

// shutDown ends an embedded run, which cannot outlive its driver.
func (d *driver) shutDown(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, d.config.Jobs.Lease)
	defer cancel()
	task := d.task()
	status := executor.Status{}
	err := d.engine.Cancel(ctx, task)
	for ; err == nil && !status.State.Ended(); time.Sleep(5 * time.Millisecond) {
		status, err = d.engine.Status(ctx, task)
		err = cmp.Or(err, ctx.Err())
	}
	if err == nil && status.State == executor.Cancelled && d.run.Want != store.WantCancel {
		status.State = executor.Lost
		status.Exceptions = []executor.Exception{{Message: "the server was shut down while the job ran"}}
	}
	if err == nil {
		_ = d.observe(ctx, status) // Should it fail, the next owner finds the run lost.
	}
	_ = d.engine.Release(ctx, task)
}

func (d *driver) task() *executor.Run {
	task := d.program.Task(d.name, d.run)
	task.Folders = foldersOf(d.config.State, d.run)
	return task
}

func (d *driver) step(ctx context.Context) error {
	run, err := d.store.Run(ctx, d.run.Workspace, d.run.ID)
	if err != nil {
		return err
	}
	if run.Fence != d.run.Fence || run.State.Ended() {
		return errNotOurs
	}
	d.run = run
	d.engineID.Store(run.EngineID)
	if err := d.load(ctx); err != nil {
		return err
	}
	if run.Progress.Sent == 0 && !run.Progress.Known {
		return d.start(ctx)
	}
	status, err := d.engine.Status(ctx, d.task())
	switch {
	case errors.Is(err, executor.ErrNotFound):
		d.silentSince = time.Time{}
		return d.absent(ctx)
	case err != nil:
		d.absentSince = time.Time{}
		return d.silent(ctx, err)
	}
	d.silentSince = time.Time{}
	d.absentSince = time.Time{}
	return d.observe(ctx, status)
}

func (d *driver) load(ctx context.Context) error {
	if d.program == nil {
		job, err := d.store.Job(ctx, d.run.Workspace, d.jobID)
		if err != nil {
			return err
		}
		program, err := ProgramOf(ctx, d.store, d.run)
		err = cmp.Or(err, d.store.Attachment(ctx, d.run.ID, store.AttachedDetails, &d.details))
		if err != nil {
			return err
		}
		before := d.run.Progress.Before
		d.name = job.Name
		d.program = program
		d.rows = executor.RowCounts{Read: d.run.Report.RowsRead - before.RowsRead, Written: d.run.Report.RowsWritten - before.RowsWritten}
	}
	if !d.embedded && d.program.Named != nil { // Their values may have changed.
		hidden, err := secrets.Vault{Store: d.store, KeyFile: d.config.Secrets.Keys}.Hidden(ctx, d.run.Workspace)
		if err != nil {
			return err
		}
		d.program.Hidden = slices.Compact(slices.Sorted(slices.Values(append(hidden, d.program.Hidden...))))
	}
	engine, err := d.engines(ctx, d.run.Workspace, d.run.Cluster) // Its addresses may have changed.
	if err == nil {
		d.engine = engine
	}
	return err
}

// save changes the run as it is stored now, unless it has ended or another server has claimed it.
func (d *driver) save(ctx context.Context, change func(c *store.JobChange, run *store.Run)) error {
	var saved *store.Run
	_, err := d.store.ChangeJob(ctx, d.run.Workspace, d.jobID, func(c *store.JobChange) error {
		i := slices.IndexFunc(c.Live, func(run *store.Run) bool { return run.ID == d.run.ID && run.Fence == d.run.Fence })
		if i < 0 {
			return errNotOurs
		}
		saved = c.Live[i]
		change(c, saved)
		return nil
	})
	if err != nil {
		return err
	}
	if saved.State != d.run.State {
		d.log.Info("job "+string(saved.State), "job", d.jobID, "name", d.name, "run", saved.ID, "error", saved.Error)
	}
	d.run = saved
	if saved.State.Ended() {
		return errNotOurs
	}
	return nil
}

// start submits the current step for the first time.
func (d *driver) start(ctx context.Context) error {
	if d.run.Want != "" {
		return d.save(ctx, func(c *store.JobChange, run *store.Run) { d.end(c, run, wantedState(run)) })
	}
	epoch, err := d.engine.Epoch(ctx)
	if err != nil {
		return d.silent(ctx, err)
	}
	strays, err := d.store.Strays(ctx, d.jobID)
	for _, stray := range strays {
		if alive, err := d.settle(ctx, stray); alive || err != nil && stray.Cluster == d.run.Cluster {
			return err
		}
	}
	if err == nil {
		err = d.save(ctx, func(_ *store.JobChange, run *store.Run) {
			run.Progress.Sent, run.Progress.Epoch, run.Started = store.Now(), epoch, cmp.Or(run.Started, store.Now())
		})
	}
	if err != nil {
		return err
	}
	return d.submit(ctx)
}

func (d *driver) submit(ctx context.Context) error {
	bounded, cancel := context.WithTimeout(ctx, d.config.Jobs.Start)
	defer cancel()
	err := d.engine.Submit(bounded, d.task())
	if refusal, ok := errors.AsType[*executor.Refusal](err); ok {
		return d.save(ctx, func(c *store.JobChange, run *store.Run) {
			d.program.Blame(run, refusal.Message, refusal.Span)
			c.AddStray(run, d.config.Jobs.Start) // An earlier owner's submission may still be under way.
			d.end(c, run, store.Failed)
		})
	} else if err != nil {
		return d.silent(ctx, err)
	}
	signal(d.wake)
	return nil
}

func (d *driver) startIsOverdue() bool {
	since := d.claimed
	if sent := d.run.Progress.Sent; sent != 0 {
		since = sent.Time()
	}
	return time.Since(since) > d.config.Jobs.Start
}

// absent deals with a run that its engine does not know.
func (d *driver) absent(ctx context.Context) error {
	p := d.run.Progress
	if !p.Known && d.run.Want == "" && !d.startIsOverdue() {
		// An engine that has forgotten nothing since the run was sent has never had it.
		if epoch, err := d.engine.Epoch(ctx); err != nil {
			return d.silent(ctx, err)
		} else if epoch == p.Epoch {
			return d.submit(ctx)
		}
	}
	if d.absentSince.IsZero() {
		d.absentSince = time.Now()
	}
	// A cluster with high availability needs a moment to bring its jobs back.
	if !d.embedded && d.run.Want != store.WantCancel && time.Since(d.absentSince) < d.config.Jobs.Absence {
		return d.become(ctx, store.Unreachable, "the cluster does not know the job, which may yet come back")
	}
	why := "the cluster has lost the job"
	var newest string
	if d.embedded {
		var err error
		newest, err = d.fence()
		if err != nil && d.mayHaveState() {
			return d.become(ctx, store.Unreachable, "its server is gone, and its folder for checkpoints cannot be taken over: "+err.Error())
		}
		why = "the server that ran it stopped answering"
	}
	return d.save(ctx, func(c *store.JobChange, run *store.Run) {
		noteCheckpoint(run, newest)
		if newest != "" { // A rollback would write again what that has committed.
			run.Orders.Fallback = nil
		}
		c.AddStray(run, strayWatch)
		d.lose(c, run, why)
	})
}

// silent deals with an engine that does not answer, which says nothing of the run.
func (d *driver) silent(ctx context.Context, cause error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if d.silentSince.IsZero() { // Once is no news.
		d.silentSince = time.Now()
		return nil
	}
	why := d.program.Scrub(cause.Error())
	if d.run.Progress.Sent == 0 && !d.run.Progress.Known && d.run.Cause != "recover" && d.startIsOverdue() {
		return d.save(ctx, func(c *store.JobChange, run *store.Run) {
			run.Error = fmt.Sprintf("the job could not be submitted within %v: %s", d.config.Jobs.Start, why)
			d.end(c, run, store.Failed)
		})
	}
	if time.Since(d.silentSince) > d.config.Alerts.Unreachable && !slices.Contains(d.run.Progress.Alerted, store.LongUnreachable) {
		return d.save(ctx, func(c *store.JobChange, run *store.Run) { alert(c, run, store.LongUnreachable, true, why) })
	}
	return d.become(ctx, store.Unreachable, why)
}

func (d *driver) become(ctx context.Context, state store.State, why string) error {
	if d.run.State == state {
		return nil
	}
	return d.save(ctx, func(c *store.JobChange, run *store.Run) {
		run.Error = why
		setState(c, run, state)
	})
}
