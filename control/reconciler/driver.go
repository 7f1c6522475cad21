package reconciler

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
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
	fencing  int64
	engineID atomic.Value
	wake     chan struct{}
	// outdated says that the stored run may have changed, and reread that this turn began by reading it.
	outdated    atomic.Bool
	reread      bool
	observation atomic.Pointer[Observation]
	// phase is between 0 and 1, and shifts the times at which the run is saved.
	phase float64

	// run is as it was last read or saved. Its fencing token shows that this driver owns it.
	run     *store.Run
	name    string
	program *Program
	engine  executor.Executor
	details store.Details
	rows    executor.RowCounts
	// epoch is the engine's, as last read, and failedCheckpoints is the count that was last seen.
	epoch             string
	failedCheckpoints int64
	// unstored are the troubles that began while the store took no writes.
	unstored troubles

	// These times are not stored. A new owner starts them again, which only makes it wait longer.
	claimed          time.Time
	unreachableSince time.Time
	absentSince      time.Time
	runningSince     time.Time
	laggingSince     time.Time
	measured         time.Time
	recorded         time.Time
}

// errNotOurs ends a driver whose run has ended, or has gone to another server.
var errNotOurs = errors.New("the run is no longer this server's")

func (d *driver) drive(ctx context.Context) {
	ours := true
	failing := false
	for ctx.Err() == nil {
		err := d.reconcile(ctx)
		if errors.Is(err, errNotOurs) || fault.KindOf(err) == fault.NotFound {
			ours = false
			break
		}
		if err != nil && !failing && ctx.Err() == nil {
			d.log.Warn("a run could not be brought up to date", "job", d.jobID, "run", d.run.ID, "error", err)
		} else if err == nil && failing {
			d.log.Info("a run is up to date again", "job", d.jobID, "run", d.run.ID)
		}
		failing = err != nil
		if failing {
			d.outdated.Store(true)
		}
		d.pause(ctx)
	}
	if d.embedded && d.engine != nil {
		d.shutDown(context.WithoutCancel(ctx), ours)
	}
}

// pause waits for the next poll, or for news.
func (d *driver) pause(ctx context.Context) {
	select {
	case <-time.After(d.pollInterval()):
	case <-d.wake:
	case <-ctx.Done():
	}
}

// refresh has the driver read its run from the store, at once.
func (d *driver) refresh() {
	d.outdated.Store(true)
	signal(d.wake)
}

func (d *driver) task() *executor.Run {
	task := d.program.Task(d.name, d.run)
	task.Folders = foldersOf(d.config.State, d.run)
	return task
}

// reconcile asks the run's engine about it, and takes the next action. While nothing is wanted of the run, and nothing
// happens to it, the store is left alone.
func (d *driver) reconcile(ctx context.Context) error {
	d.reread = d.outdated.Swap(false) || d.run.Want != "" || !d.run.Progress.Known
	if err := d.update(ctx); err != nil {
		return err
	}
	if !d.run.Progress.Submitted() {
		return d.start(ctx)
	}

	// The epoch is read before the status, so that it never names an engine which has not known the run.
	if d.saveIsDue() {
		epoch, _ := d.engine.Epoch(ctx) // An engine that does not answer shows in the status.
		d.epoch = cmp.Or(epoch, d.epoch)
	}
	status, err := d.engine.Status(ctx, d.task())
	switch {
	case errors.Is(err, executor.ErrNotFound):
		d.unreachableSince = time.Time{}
		return d.handleAbsent(ctx)
	case err != nil:
		d.absentSince = time.Time{}
		return d.handleUnreachable(ctx, err)
	}
	d.unreachableSince = time.Time{}
	d.absentSince = time.Time{}
	return d.observe(ctx, status)
}

// update reads what this turn needs from the store.
func (d *driver) update(ctx context.Context) error {
	switch {
	case d.reread:
		return d.read(ctx)
	case d.saveIsDue() || !d.unreachableSince.IsZero(): // The cluster may have a new address.
		return d.load(ctx)
	}
	return nil
}

func (d *driver) read(ctx context.Context) error {
	run, err := d.store.Run(ctx, d.run.Workspace, d.run.ID)
	if err != nil {
		return err
	}
	if run.Fence != d.fencing || run.State.Ended() {
		return errNotOurs
	}
	d.run = run
	d.engineID.Store(run.EngineID)
	return d.load(ctx)
}

// load reads the run's program once, and refreshes its secrets and its engine, which may have changed.
func (d *driver) load(ctx context.Context) error {
	if d.program == nil {
		if err := d.loadProgram(ctx); err != nil {
			return err
		}
	}

	if !d.embedded && d.program.Named != nil {
		vault := secrets.Vault{Store: d.store, KeyFile: d.config.Secrets.Keys}
		hidden, err := vault.Hidden(ctx, d.run.Workspace)
		if err != nil {
			return err
		}
		hidden = append(hidden, d.program.Hidden...)
		slices.Sort(hidden)
		d.program.Hidden = slices.Compact(hidden)
	}

	engine, err := d.engines(ctx, d.run.Workspace, d.run.Cluster)
	if err != nil {
		return err
	}
	d.engine = engine
	return nil
}

func (d *driver) loadProgram(ctx context.Context) error {
	job, err := d.store.Job(ctx, d.run.Workspace, d.jobID)
	if err != nil {
		return err
	}
	program, err := ProgramOf(ctx, d.store, d.run)
	if err != nil {
		return err
	}
	if err := d.store.Attachment(ctx, d.run.ID, store.AttachedDetails, &d.details); err != nil {
		return err
	}

	earlierSteps := d.run.Progress.Before
	d.name = job.Name
	d.program = program
	d.failedCheckpoints = d.run.Report.FailedCheckpoints
	d.rows = executor.RowCounts{
		Read:    d.run.Report.RowsRead - earlierSteps.RowsRead,
		Written: d.run.Report.RowsWritten - earlierSteps.RowsWritten,
	}
	return nil
}

// save changes the run as it is stored now, unless it has ended or another server has claimed it.
func (d *driver) save(ctx context.Context, change func(c *store.JobChange, run *store.Run)) error {
	var saved *store.Run
	var events []store.Event
	_, err := d.store.ChangeJob(ctx, d.run.Workspace, d.jobID, func(c *store.JobChange) error {
		i := slices.IndexFunc(c.Live, func(run *store.Run) bool { return run.ID == d.run.ID && run.Fence == d.fencing })
		if i < 0 {
			return errNotOurs
		}
		saved = c.Live[i]
		change(c, saved)
		events = c.Noted
		return nil
	})
	if err != nil {
		return err
	}
	d.logEvents(ctx, events)
	if saved.State != d.run.State {
		d.log.Info("job "+string(saved.State), "job", d.jobID, "name", d.name, "run", saved.ID, "error", saved.Error)
	}
	d.run = saved
	if saved.State.Ended() {
		return errNotOurs
	}
	return nil
}

// logLevels has the events that are logged, beside the changes of state.
var logLevels = map[store.EventType]slog.Level{
	store.Exception:        slog.LevelWarn,
	store.RepeatedRestarts: slog.LevelWarn,
	store.Waiting:          slog.LevelWarn,
	store.LongUnreachable:  slog.LevelWarn,
	store.CheckpointFailed: slog.LevelWarn,
	store.StaleCheckpoint:  slog.LevelWarn,
	store.SavepointFailed:  slog.LevelWarn,
	store.Lagging:          slog.LevelWarn,
	store.RolledBack:       slog.LevelWarn,
	store.Recovered:        slog.LevelInfo,
}

func (d *driver) logEvents(ctx context.Context, events []store.Event) {
	for _, e := range events {
		if level, logged := logLevels[e.Type]; logged {
			d.log.Log(ctx, level, "job "+string(e.Type), "job", d.jobID, "name", d.name, "run", e.RunID, "detail", e.Message)
		}
	}
}

// start submits the current step for the first time.
func (d *driver) start(ctx context.Context) error {
	if d.run.Want != "" {
		return d.save(ctx, func(c *store.JobChange, run *store.Run) { d.end(c, run, wantedState(run)) })
	}
	epoch, err := d.engine.Epoch(ctx)
	if err != nil {
		return d.handleUnreachable(ctx, err)
	}

	// An earlier job must be gone first, or two jobs would write at once.
	strays, err := d.store.Strays(ctx, d.jobID)
	if err != nil {
		return err
	}
	for _, stray := range strays {
		alive, err := d.reconcileStray(ctx, stray)
		if alive || err != nil && stray.Cluster == d.run.Cluster {
			return err
		}
	}

	err = d.save(ctx, func(_ *store.JobChange, run *store.Run) {
		run.Progress.Sent = store.Now()
		run.Progress.Epoch = epoch
		run.Started = cmp.Or(run.Started, store.Now())
	})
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
		return d.handleUnreachable(ctx, err)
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

// handleAbsent deals with a run that its engine does not know.
func (d *driver) handleAbsent(ctx context.Context) error {
	p := d.run.Progress
	if !p.Known && d.run.Want == "" && !d.startIsOverdue() {
		epoch, err := d.engine.Epoch(ctx)
		if err != nil {
			return d.handleUnreachable(ctx, err)
		}
		// The engine has forgotten nothing since the run was sent, so the run never arrived.
		if epoch == p.Epoch {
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
	if !d.embedded && p.Known && p.Epoch != "" && d.run.Want == "" {
		epoch, err := d.engine.Epoch(ctx)
		if err != nil {
			return d.handleUnreachable(ctx, err)
		}
		if epoch == p.Epoch {
			return d.save(ctx, endForgotten)
		}
	}

	why := "the cluster has lost the job"
	var newest string
	if d.embedded {
		var err error
		newest, err = d.fence()
		if err != nil && d.mayHaveState() {
			why = "its server is gone, and its folder for checkpoints cannot be taken over: " + err.Error()
			return d.become(ctx, store.Unreachable, why)
		}
		why = "the server that ran it stopped answering"
	}
	return d.save(ctx, func(c *store.JobChange, run *store.Run) {
		noteCheckpoint(run, newest)
		if newest != "" { // A rollback would repeat the writes that this checkpoint has committed.
			run.Orders.Fallback = nil
		}
		c.AddStray(run, strayWatch)
		d.lose(c, run, why)
	})
}

// handleUnreachable deals with an engine that does not answer. The run itself may be well.
func (d *driver) handleUnreachable(ctx context.Context, cause error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if d.unreachableSince.IsZero() { // A single failed request is not reported.
		d.unreachableSince = time.Now()
		return nil
	}
	why := d.program.Scrub(cause.Error())
	if !d.run.Progress.Submitted() && d.run.Cause != "recover" && d.startIsOverdue() {
		return d.save(ctx, func(c *store.JobChange, run *store.Run) {
			run.Error = fmt.Sprintf("the job could not be submitted within %v: %s", d.config.Jobs.Start, why)
			d.end(c, run, store.Failed)
		})
	}

	if !d.isAlerted(store.LongUnreachable) && time.Since(d.unreachableSince) > d.config.Alerts.Unreachable {
		return d.save(ctx, func(c *store.JobChange, run *store.Run) { raiseAlert(c, run, store.LongUnreachable, why) })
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
