package reconciler

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"sluice/control/store"
	"sluice/executor"
)

// measureEvery counts the polls between two readings of a run's figures.
const measureEvery = 3

// observe records what the engine says of the run, and then does what is wanted of it.
func (d *driver) observe(ctx context.Context, status executor.Status) error {
	task := d.task()
	stopSavepoint, stopping, err := d.advanceSavepoints(ctx, status)
	if err != nil {
		return err
	}
	if stopping && status.State == executor.Finished { // A stopped job looks finished, so its savepoint must decide.
		return nil
	}

	ended := status.State.Ended()
	measure := ended || time.Since(d.measured) >= measureEvery*d.config.Jobs.Poll
	if measure {
		d.measure(ctx, status)
	}
	if status.State != executor.Running {
		d.runningSince = time.Time{}
	} else if d.runningSince.IsZero() {
		d.runningSince = time.Now()
	}
	if !measure && d.isSteady(status) {
		return d.cancelIfDue(ctx)
	}

	err = d.save(ctx, func(c *store.JobChange, run *store.Run) {
		d.record(c, run, status)
		if measure {
			c.Attach(run, store.AttachedDetails, d.details)
		}
		if ended {
			c.AddStray(run, strayWatch)
			d.endStep(c, run, status, stopSavepoint)
		} else {
			d.updateState(c, run, status)
			d.checkHealth(c, run, status)
		}
	})
	switch {
	case ended && (err == nil || d.run.State.Ended()):
		return cmp.Or(d.release(ctx, task, status, stopSavepoint), err)
	case err != nil:
		return err
	}
	return d.cancelIfDue(ctx)
}

// isSteady reports whether the run is running as it was last saved, so that there is nothing new to store.
func (d *driver) isSteady(status executor.Status) bool {
	running := d.run.Progress.Up && d.run.State == store.Running && status.State == executor.Running
	return running && status.Latest == d.run.Progress.LastCheckpoint
}

// release frees what a step holds, once its end is stored.
func (d *driver) release(ctx context.Context, task *executor.Run, status executor.Status, stopSavepoint string) error {
	d.rows = executor.RowCounts{}
	if d.embedded && status.State != executor.Lost {
		finished := status.State == executor.Finished && stopSavepoint == ""
		d.pruneCheckpoints(task.Folders.Checkpoints, finished)
	}
	signal(d.wake)

	// A job that cannot be released now stays a stray, for the sweep.
	if released := d.engine.Release(ctx, task) == nil; !released {
		return nil
	}
	return d.store.ForgetStray(ctx, task.ID)
}

func (d *driver) cancelIfDue(ctx context.Context) error {
	if d.run.Want != store.WantCancel && d.run.Progress.AbortReason == "" {
		return nil
	}
	if err := d.engine.Cancel(ctx, d.task()); !errors.Is(err, executor.ErrNotFound) {
		return err
	}
	return nil
}

func (d *driver) measure(ctx context.Context, status executor.Status) {
	d.measured = time.Now()
	d.details.Dirty = d.program.Dirty(status)
	d.details.Checkpoints = slices.Clone(status.Checkpoints)
	d.details.Exceptions = slices.Clone(status.Exceptions)
	for i, c := range status.Checkpoints {
		d.details.Checkpoints[i].Error = d.program.Scrub(c.Error)
	}
	for i, e := range status.Exceptions {
		d.details.Exceptions[i].Message = d.program.Scrub(e.Message)
		d.details.Exceptions[i].Trace = d.program.Scrub(e.Trace)
	}

	figures, err := d.engine.Measure(ctx, d.task())
	if err != nil { // The last figures stand.
		return
	}
	if figures.Rows != (executor.RowCounts{}) { // Flink has none while a job restarts, or after it.
		d.rows = figures.Rows
	}
	for i, v := range figures.Vertices {
		figures.Vertices[i].Name = d.program.Scrub(v.Name)
	}
	d.details.Vertices = figures.Vertices
	d.details.Samples = addSample(d.details.Samples, sampleOf(d.rows, figures.Vertices))
}

// record keeps what is true whatever the run's state.
func (d *driver) record(c *store.JobChange, run *store.Run, status executor.Status) {
	p := &run.Progress
	run.Seen = store.Now()
	p.Known = true
	d.program.Observe(run, status, d.rows)
	p.CheckpointFolder = cmp.Or(status.CheckpointFolder, p.CheckpointFolder)
	p.SavepointFolder = cmp.Or(status.SavepointFolder, p.SavepointFolder)
	noteCheckpoint(run, status.Latest)

	for i, e := range slices.Backward(status.Exceptions) {
		final := i == 0 && (status.State == executor.Failed || status.State == executor.Lost)
		if at := store.Time(e.Time.UnixMilli()); at > p.LastException && !final {
			p.LastException = at
			run.Report.Restarts++
			c.Note(run, store.Exception, "%s", d.program.Scrub(e.Message))
		}
	}
	if restore := d.task().Restore; restore != nil && run.Report.Restored == "" && isRestoreOf(status, restore) {
		run.Report.Restored = status.Restored
	}
}

// noteCheckpoint makes a new checkpoint the state to resume from.
func noteCheckpoint(run *store.Run, path string) {
	if p := &run.Progress; path != "" && path != p.LastCheckpoint {
		p.LastCheckpoint = path
		p.Resume = &executor.Restore{Path: path, Step: p.Step}
	}
}

// isRestoreOf reports whether an engine's record bears out that a run started from what it was given.
func isRestoreOf(status executor.Status, restore *executor.Restore) bool {
	// Engines spell schemes and slashes in their own ways, so only the last folder's name is compared.
	matches := func(location string) bool {
		folder := strings.TrimSuffix(strings.TrimRight(location, "/"), "/_metadata")
		return location != "" && strings.Contains(status.Restored, path.Base(folder))
	}
	// After a restart, the engine reports the run's own checkpoint instead.
	restarted := status.Restored != "" && status.Completed > 0 && len(status.Exceptions) > 0
	return matches(restore.Path) || slices.ContainsFunc(restore.Folders, matches) || restarted
}

// updateState sets the state of a run that has not ended. A run with a fallback is on trial: it is rolled back unless it
// completes a checkpoint, or runs for jobs.trial, without a failure.
func (d *driver) updateState(c *store.JobChange, run *store.Run, status executor.Status) {
	p := &run.Progress
	trial := run.Orders.Fallback != nil
	run.Error = ""
	run.Report.Diagnostics = nil
	if len(status.Exceptions) > 0 && (status.State != executor.Running || trial) {
		d.program.Blame(run, status.Exceptions[0].Message, status.Exceptions[0].Span)
	}

	runningFor := time.Since(cmp.Or(d.runningSince, time.Now()))
	trialIsOver := runningFor > d.config.Jobs.Trial
	restored := d.task().Restore == nil || run.Report.Restored != ""
	switch {
	case p.Up || p.AbortReason != "": // The start is decided already.
	case trial && run.Error != "" && status.Completed == 0:
		p.AbortReason = run.Error
	case status.State == executor.Running && restored && (!trial || status.Completed > 0 || trialIsOver):
		p.Up = true
		run.Orders.Fallback = nil
	case !restored && trialIsOver:
		p.AbortReason = "the engine has no record of restoring " + d.task().Restore.Path
	case status.State != executor.Running && d.startIsOverdue() && run.Error == "" && run.Cause != "recover":
		p.AbortReason = fmt.Sprintf("the job was not running after %v; has the cluster enough free slots?", d.config.Jobs.Start)
	}

	switch {
	case p.Up && status.State == executor.Running, p.Step > 0 && run.Error == "":
		setState(c, run, store.Running)
	case p.Up || run.Error != "" || trial || run.Cause == "recover":
		setState(c, run, store.Restarting)
	default:
		setState(c, run, store.Pending)
	}
}

// checkHealth raises and clears the alerts about a run whose engine has answered.
func (d *driver) checkHealth(c *store.JobChange, run *store.Run, status executor.Status) {
	limits := d.config.Alerts
	clearAlert(run, store.LongUnreachable)

	isOld := func(e executor.Exception) bool { return time.Since(e.Time) > limits.Window }
	recent := slices.DeleteFunc(slices.Clone(status.Exceptions), isOld)
	if len(recent) >= limits.Restarts {
		cause := d.program.Scrub(recent[0].Message)
		message := fmt.Sprintf("it has restarted %d times within %v: %s", len(recent), limits.Window, cause)
		raiseAlert(c, run, store.RepeatedRestarts, message)
	} else if len(recent) == 0 {
		clearAlert(run, store.RepeatedRestarts)
	}

	age := time.Since(max(run.Report.Checkpoint, run.Started).Time())
	if status.Interval > 0 && age > status.Interval+limits.Checkpoint {
		raiseAlert(c, run, store.StaleCheckpoint, fmt.Sprintf("it has completed no checkpoint for %v", age.Round(time.Second)))
	} else {
		clearAlert(run, store.StaleCheckpoint)
	}
}

// raiseAlert records a condition, once until it is cleared.
func raiseAlert(c *store.JobChange, run *store.Run, kind store.EventType, message string) {
	if !slices.Contains(run.Progress.Alerted, kind) {
		run.Progress.Alerted = append(run.Progress.Alerted, kind)
		c.Note(run, kind, "%s", message)
	}
}

func clearAlert(run *store.Run, kind store.EventType) {
	run.Progress.Alerted = slices.DeleteFunc(run.Progress.Alerted, func(raised store.EventType) bool { return raised == kind })
}
