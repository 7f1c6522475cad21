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
	if ended || d.measureIsDue() {
		d.measure(ctx, status)
	}
	if status.State != executor.Running {
		d.runningSince = time.Time{}
	} else if d.runningSince.IsZero() {
		d.runningSince = time.Now()
	}
	report := d.publish(status)
	found := d.findTroubles(status, report)
	if !d.saveIsDue() && !d.hasNews(status, report) && found.areRecorded(d.run) && len(d.unstored) == 0 {
		return d.cancelIfDue(ctx)
	}

	err = d.save(ctx, func(c *store.JobChange, run *store.Run) {
		if isNewWait(report.Waiting, run.Report.Waiting) {
			clearAlert(run, store.Waiting)
		}
		d.unstored.raise(c, run)
		d.record(c, run, status)
		c.Attach(run, store.AttachedDetails, d.details)
		if ended {
			c.AddStray(run, strayWatch)
			d.endStep(c, run, status, stopSavepoint)
		} else {
			d.updateState(c, run, status)
			found.record(c, run)
		}
	})
	switch {
	case ended && (err == nil || d.run.State.Ended()):
		return cmp.Or(d.release(ctx, task, status, stopSavepoint), err)
	case err != nil:
		d.recorded = time.Time{}
		d.keepUnstored(found)
		return err
	}
	d.unstored = nil
	d.recorded = time.Now()
	return d.cancelIfDue(ctx)
}

// hasNews reports whether something has happened that cannot wait for the next routine save. Checkpoints after the
// first can, since whoever resumes a lost run looks for the newest in its folder.
func (d *driver) hasNews(status executor.Status, report store.Report) bool {
	p := d.run.Progress
	stored := d.run.Report
	undecided := !p.Up && (status.Waiting == nil || d.run.Orders.Fallback != nil)
	failedAgain := len(status.Exceptions) > 0 && store.Time(status.Exceptions[0].Time.UnixMilli()) > p.LastException
	firstCheckpoint := p.LastCheckpoint == "" && status.Latest != "" || stored.Checkpoint == 0 && report.Checkpoint != 0
	waitChanged := isNewWait(report.Waiting, stored.Waiting) || report.Waiting == nil && stored.Waiting != nil
	stateChanged := status.State.Ended() || d.run.State != liveState(d.run, status)
	return undecided || failedAgain || firstCheckpoint || waitChanged || stateChanged
}

func isNewWait(wait, known *executor.Wait) bool {
	return wait != nil && (known == nil || !known.Since.Equal(wait.Since))
}

// release frees what a step holds, once its end is stored.
func (d *driver) release(ctx context.Context, task *executor.Run, status executor.Status, stopSavepoint string) error {
	d.rows = executor.RowCounts{}
	d.unstored = nil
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
	p.Epoch = cmp.Or(d.epoch, p.Epoch)
	d.report(run, status)
	p.CheckpointFolder = cmp.Or(status.CheckpointFolder, p.CheckpointFolder)
	p.SavepointFolder = cmp.Or(status.SavepointFolder, p.SavepointFolder)
	noteCheckpoint(run, status.Latest)

	for i, e := range slices.Backward(status.Exceptions) {
		final := i == 0 && (status.State == executor.Failed || status.State == executor.Lost)
		if at := store.Time(e.Time.UnixMilli()); at > p.LastException && !final {
			p.LastException = at
			run.Report.Restarts++
			repeats := i+1 < len(status.Exceptions) && status.Exceptions[i+1].Message == e.Message
			if !repeats || !slices.Contains(p.Alerted, store.RepeatedRestarts) { // That alert speaks for the rest of the streak.
				c.Note(run, store.Exception, "%s", d.program.Scrub(e.Message))
			}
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
	if len(status.Exceptions) > 0 && (!isWorking(run, status) || trial) {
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
	case status.Waiting != nil: // It is the engine that decides how long an outage may last.
	case status.State != executor.Running && d.startIsOverdue() && run.Error == "" && run.Cause != "recover":
		p.AbortReason = fmt.Sprintf("the job was not running after %v; has the cluster enough free slots?", d.config.Jobs.Start)
	}

	setState(c, run, liveState(run, status))
}

// liveState is the state of a run that has not ended.
func liveState(run *store.Run, status executor.Status) store.State {
	p := run.Progress
	switch {
	case p.Up && isWorking(run, status), p.Step > 0 && run.Error == "":
		return store.Running
	case p.Up || run.Error != "" || run.Orders.Fallback != nil || run.Cause == "recover":
		return store.Restarting
	}
	return store.Pending
}

// isWorking reports whether the run's tasks run, other than as one more attempt during an outage.
func isWorking(run *store.Run, status executor.Status) bool {
	attempting := status.Waiting != nil && run.State == store.Restarting
	return status.State == executor.Running && !attempting
}
