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
	stopped, waiting, err := d.pursueSavepoints(ctx, status)
	if err != nil || waiting && status.State == executor.Finished { // A stopped job looks finished.
		return err
	}
	measure := status.State.Ended() || time.Since(d.measured) >= measureEvery*d.config.Jobs.Poll
	if measure {
		d.measure(ctx, status)
	}
	if status.State != executor.Running {
		d.runningSince = time.Time{}
	} else if d.runningSince.IsZero() {
		d.runningSince = time.Now()
	}
	if !measure && d.run.Progress.Up && d.run.State == store.Running && status.State == executor.Running && status.Latest == d.run.Progress.LastCheckpoint {
		return d.cancelIfDue(ctx)
	}
	err = d.save(ctx, func(c *store.JobChange, run *store.Run) {
		d.record(c, run, status)
		if measure {
			c.Attach(run, store.AttachedDetails, d.details)
		}
		if status.State.Ended() {
			c.AddStray(run, strayWatch)
			d.conclude(c, run, status, stopped)
		} else {
			d.judge(c, run, status)
		}
	})
	if status.State.Ended() && (err == nil || d.run.State.Ended()) {
		d.rows = (executor.RowCounts{})
		if d.embedded && status.State != executor.Lost {
			d.tidy(task.Folders.Checkpoints, status.State == executor.Finished && stopped == "")
		}
		signal(d.wake)
		if d.engine.Release(ctx, task) == nil { // Otherwise the stray is left for the sweep.
			return cmp.Or(d.store.ForgetStray(ctx, task.ID), err)
		}
	} else if err == nil {
		return d.cancelIfDue(ctx)
	}
	return err
}

func (d *driver) cancelIfDue(ctx context.Context) error {
	if d.run.Want != store.WantCancel && d.run.Progress.Doom == "" {
		return nil
	}
	if err := d.engine.Cancel(ctx, d.task()); !errors.Is(err, executor.ErrNotFound) {
		return err
	}
	return nil
}

func (d *driver) measure(ctx context.Context, status executor.Status) {
	d.measured, d.details.Dirty = time.Now(), d.program.Dirty(status)
	d.details.Checkpoints = slices.Clone(status.Checkpoints)
	d.details.Exceptions = slices.Clone(status.Exceptions)
	for i, c := range status.Checkpoints {
		d.details.Checkpoints[i].Error = d.program.Scrub(c.Error)
	}
	for i, e := range status.Exceptions {
		d.details.Exceptions[i].Message, d.details.Exceptions[i].Trace = d.program.Scrub(e.Message), d.program.Scrub(e.Trace)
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
	d.details.Vertices, d.details.Samples = figures.Vertices, addSample(d.details.Samples, sampleOf(d.rows, figures.Vertices))
}

// record keeps what is true whatever the run's state.
func (d *driver) record(c *store.JobChange, run *store.Run, status executor.Status) {
	p := &run.Progress
	run.Seen = store.Now()
	p.Known = true
	d.program.Observe(run, status, d.rows)
	p.CheckpointFolder, p.SavepointFolder = cmp.Or(status.CheckpointFolder, p.CheckpointFolder), cmp.Or(status.SavepointFolder, p.SavepointFolder)
	noteCheckpoint(run, status.Latest)
	for i, e := range slices.Backward(status.Exceptions) {
		final := i == 0 && (status.State == executor.Failed || status.State == executor.Lost)
		if at := store.Time(e.Time.UnixMilli()); at > p.LastException && !final {
			p.LastException = at
			run.Report.Restarts = run.Report.Restarts + 1
			c.Note(run, store.Exception, "%s", d.program.Scrub(e.Message))
		}
	}
	if restore := d.task().Restore; restore != nil && run.Report.Restored == "" && isRestoreOf(status, restore) {
		run.Report.Restored = status.Restored
	}
}

// noteCheckpoint makes one that is new the state to resume from.
func noteCheckpoint(run *store.Run, path string) {
	if p := &run.Progress; path != "" && path != p.LastCheckpoint {
		p.LastCheckpoint = path
		p.Resume = &executor.Restore{Path: path, Step: p.Step}
	}
}

// isRestoreOf reports whether an engine's record bears out that a run started from what it was given.
func isRestoreOf(status executor.Status, restore *executor.Restore) bool {
	names := func(location string) bool { // Engines spell schemes and slashes their own way.
		return location != "" && strings.Contains(status.Restored, path.Base(strings.TrimSuffix(strings.TrimRight(location, "/"), "/_metadata")))
	}
	// After a failure of its own, the record is of the run's own checkpoint.
	return names(restore.Path) || slices.ContainsFunc(restore.Folders, names) || status.Restored != "" && status.Completed > 0 && len(status.Exceptions) > 0
}

// judge gives a run that has not ended its state.
func (d *driver) judge(c *store.JobChange, run *store.Run, status executor.Status) {
	p := &run.Progress
	trial := run.Orders.Fallback != nil
	run.Error = ""
	run.Report.Diagnostics = nil
	if len(status.Exceptions) > 0 && (status.State != executor.Running || trial) {
		d.program.Blame(run, status.Exceptions[0].Message, status.Exceptions[0].Span)
	}
	runningFor := time.Since(cmp.Or(d.runningSince, time.Now()))
	confirmed := d.task().Restore == nil || run.Report.Restored != ""
	switch {
	case p.Up || p.Doom != "":
	case trial && run.Error != "" && status.Completed == 0:
		p.Doom = run.Error
	case status.State == executor.Running && confirmed && (!trial || status.Completed > 0 || runningFor > d.config.Jobs.Trial):
		p.Up, run.Orders.Fallback = true, nil
	case !confirmed && runningFor > d.config.Jobs.Trial:
		p.Doom = "the engine has no record of restoring " + d.task().Restore.Path
	case status.State != executor.Running && d.startIsOverdue() && run.Error == "" && run.Cause != "recover":
		p.Doom = fmt.Sprintf("the job was not running after %v; has the cluster enough free slots?", d.config.Jobs.Start)
	}
	switch {
	case p.Up && status.State == executor.Running, p.Step > 0 && run.Error == "":
		setState(c, run, store.Running)
	case p.Up || run.Error != "" || trial || run.Cause == "recover":
		setState(c, run, store.Restarting)
	default:
		setState(c, run, store.Pending)
	}
	d.checkHealth(c, run, status)
}

func (d *driver) checkHealth(c *store.JobChange, run *store.Run, status executor.Status) {
	limits := d.config.Alerts
	recent := slices.DeleteFunc(slices.Clone(status.Exceptions), func(e executor.Exception) bool { return time.Since(e.Time) > limits.Window })
	if len(recent) >= limits.Restarts {
		alert(c, run, store.RepeatedRestarts, true, fmt.Sprintf("it has restarted %d times within %v: %s", len(recent), limits.Window, d.program.Scrub(recent[0].Message)))
	} else if len(recent) == 0 {
		alert(c, run, store.RepeatedRestarts, false, "")
	}
	age := time.Since(max(run.Report.Checkpoint, run.Started).Time())
	alert(c, run, store.StaleCheckpoint, status.Interval > 0 && age > status.Interval+limits.Checkpoint, fmt.Sprintf("it has completed no checkpoint for %v", age.Round(time.Second)))
	alert(c, run, store.LongUnreachable, false, "")
}

// alert notes a condition once for as long as it holds.
func alert(c *store.JobChange, run *store.Run, kind store.EventType, holds bool, message string) {
	switch known := slices.Index(run.Progress.Alerted, kind); {
	case holds && known < 0:
		run.Progress.Alerted = append(run.Progress.Alerted, kind)
		c.Note(run, kind, "%s", message)
	case !holds && known >= 0:
		run.Progress.Alerted = slices.Delete(run.Progress.Alerted, known, known+1)
	}
}
