package reconciler

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize/english"

	"sluice/control/store"
	"sluice/executor"
)

func setState(c *store.JobChange, run *store.Run, state store.State) {
	if run.State == state {
		return
	}
	message := "it is " + string(state)
	run.State = state
	if state.Ended() {
		report := run.Report
		rows := english.PluralWord(int(report.RowsRead), "row", "")
		message = fmt.Sprintf("it has ended as %s, with %d %s read and %d written", state, report.RowsRead, rows, report.RowsWritten)
	} else if state == store.Running && run.Report.Restored != "" && run.Report.Restarts == 0 {
		message += ", restored from " + run.Report.Restored
	}
	c.Note(run, store.EventType(state), "%s", cmp.Or(run.Error, message))
}

func wantedState(run *store.Run) store.State {
	if run.Want == store.WantCancel {
		return store.Cancelled
	}
	return store.Stopped
}

// endStep deals with the end of a step. stopSavepoint is the path of the savepoint that stopped it, if one did.
func (d *driver) endStep(c *store.JobChange, run *store.Run, status executor.Status, stopSavepoint string) {
	p := &run.Progress
	resumesFromCheckpoint := p.Resume != nil && p.Resume.Path == p.LastCheckpoint
	if resumesFromCheckpoint && status.Latest == "" && status.State != executor.Lost {
		// The engine has deleted its checkpoints.
		p.Resume = nil
		p.CheckpointFolder = ""
	}
	var cause executor.Exception
	if len(status.Exceptions) > 0 {
		cause = status.Exceptions[0]
	}
	switch {
	case status.State == executor.Lost:
		d.lose(c, run, d.program.Scrub(cause.Message))
	case status.State == executor.Failed:
		d.program.Blame(run, cmp.Or(cause.Message, "the engine gives no cause"), cause.Span)
		d.end(c, run, store.Failed)
	case p.AbortReason != "":
		run.Error = p.AbortReason
		d.end(c, run, store.Failed)
	case stopSavepoint != "":
		p.Resume = &executor.Restore{Path: stopSavepoint, Step: p.Step}
		d.end(c, run, store.Stopped)
	case status.State == executor.Cancelled:
		d.end(c, run, store.Cancelled)
	case p.Step+1 < d.program.Steps():
		c.Note(run, store.EventType(store.Running), "step %d of %d has finished", p.Step+1, d.program.Steps())
		run.State = store.Running
		run.Orders.Fallback = nil
		d.program.Advance(run)
	default:
		d.end(c, run, store.Finished)
	}
}

// lose ends a run that has vanished.
func (d *driver) lose(c *store.JobChange, run *store.Run, why string) {
	run.Progress.Lost = true
	run.Error = why
	run.Report.Diagnostics = nil
	if run.Want == store.WantCancel || run.Want != "" && resumePoint(c, run) != nil {
		d.end(c, run, wantedState(run))
		return
	}
	if resumePoint(c, run) == nil {
		run.Error += "; it has no checkpoint, and is not run again, since it may have written rows"
	}
	d.end(c, run, store.Failed)
}

// endForgotten ends a run that its cluster no longer lists, although the cluster has not restarted. Such a job has
// ended, perhaps with all its work done, so nothing starts it again.
func endForgotten(c *store.JobChange, run *store.Run) {
	run.Progress.Lost = true
	run.Error = "the job has ended unseen, and its cluster has since forgotten how; it is not run again, since it may have finished"
	run.Report.Diagnostics = nil
	c.AddStray(run, strayWatch)
	End(c, run, store.Failed)
}

// resumePoint returns the state that the next run would start from: the newest that this run has left, or else the
// state that it was to start from itself.
func resumePoint(c *store.JobChange, run *store.Run) *executor.Restore {
	p := run.Progress
	given := run.Orders.Restore
	from := executor.Restore{Step: p.Step}
	switch {
	case p.Resume != nil:
		from = *p.Resume
	case run.Orders.Displaced != nil && run.Report.Restored == "" && !p.Lost:
		from = *run.Orders.Displaced
	case given != nil && given.Step == p.Step:
		from = *given
	}

	if p.Lost { // It may have written more than was seen.
		var folders []string
		for _, pending := range c.PendingSavepoints(run) {
			if pending.Kind == store.StopSavepoint {
				folders = append(folders, pending.Folder)
			}
		}
		if p.CheckpointFolder != "" {
			folders = append(folders, p.CheckpointFolder)
		}
		from.Folders = append(folders, from.Folders...)
	}
	if from.Path == "" && from.Folders == nil {
		return nil
	}
	return &from
}

// end ends a run, and starts whatever comes after it by the job's policy.
func (d *driver) end(c *store.JobChange, run *store.Run, state store.State) {
	asked := run.Want != ""
	replaced := successor(c, run) != nil
	End(c, run, state)
	if state != store.Failed || asked || replaced {
		return
	}

	switch fallback := run.Orders.Fallback; {
	case fallback != nil && run.Report.Checkpoint == 0:
		c.Job.Version = fallback.Version
		back := follow(c, "rollback", fallback.Run, fallback.Cluster, fallback.Orders)
		c.Note(back, store.RolledBack, "the %s did not start, so version %d is brought back as it was: %s",
			run.Cause, fallback.Version, run.Error)
	case d.shouldRecover(run):
		next := resume(c, run, resumingOrders(run))
		next.Progress.Alerted = []store.EventType{store.EventType(store.Failed)}
		c.Note(next, store.EventType(store.Restarting), "it comes back from its last checkpoint")
	}
}

// shouldRecover reports whether the job's policy restarts a run that has failed.
func (d *driver) shouldRecover(run *store.Run) bool {
	switch {
	case run.Progress.Resume == nil || d.program.Recovery == RecoverNever:
		return false
	case run.Progress.Lost:
		return true
	}
	// A run that fails before a checkpoint of its own would only fail again.
	return d.program.Recovery == RecoverAlways && run.Report.Checkpoint != 0
}

// resumingOrders start a run from the state that another has left.
func resumingOrders(ended *store.Run) store.Orders {
	return store.Orders{
		Parallelism: ended.Orders.Parallelism,
		Restore:     ended.Progress.Resume,
		OwnProgram:  ended.Orders.OwnProgram,
	}
}

// resume adds a run that goes on with the version of one that has ended.
func resume(c *store.JobChange, ended *store.Run, orders store.Orders) *store.Run {
	next := follow(c, "recover", ended.ID, ended.Cluster, orders)
	next.Version = ended.Version
	return next
}

// follow adds a run that takes over from an earlier one.
func follow(c *store.JobChange, cause, earlier, cluster string, orders store.Orders) *store.Run {
	run := c.AddRun(cause, cluster, orders)
	run.State = store.Restarting
	if orders.OwnProgram {
		c.CopyProgram(run, earlier)
	}
	return run
}

// End records the end of a run, and hands its state to the run that waits for it.
func End(c *store.JobChange, run *store.Run, state store.State) {
	p := &run.Progress
	if state != store.Failed {
		run.Error = ""
		run.Report.Diagnostics = nil
	}
	// A drained run has fired all its windows, so it cannot be resumed.
	drained := state == store.Stopped && run.Want == store.WantDrain && p.Known && !p.Lost
	p.Resume = resumePoint(c, run)
	if state == store.Finished || drained {
		p.Resume = nil
	} else if p.Resume != nil && p.Resume.Path == p.LastCheckpoint && p.LastCheckpoint != "" {
		c.AddSavepoint(run, store.LastCheckpoint, "", p.LastCheckpoint)
	}

	run.Ended = store.Now()
	run.Report.Waiting = nil
	run.Want = ""
	run.AfterRun = ""
	setState(c, run, state)
	for _, pending := range c.PendingSavepoints(run) {
		failSavepoint(c, run, pending, "the run ended before the savepoint was seen to complete")
	}

	if next := successor(c, run); next != nil {
		handOver(c, run, next)
	}
}

// handOver lets a waiting run start, with the state that the run before it has left.
func handOver(c *store.JobChange, ended, next *store.Run) {
	resume := ended.Progress.Resume
	restore := next.Orders.Restore
	inheritsState := restore != nil && restore.Path == ""
	if inheritsState && resume == nil {
		why := fmt.Sprintf("the run before it has ended as %s, and left no state to start from", ended.State)
		abortWaiting(c, next, ended.State, why)
		return
	}

	next.AfterRun = ""
	if inheritsState {
		restore.Path = resume.Path
		restore.Folders = resume.Folders
		restore.Step = resume.Step
		next.Progress.Step = restore.Step
	}
	if fallback := next.Orders.Fallback; fallback != nil && resume != nil {
		fallback.Orders.Restore = resume
	} else {
		next.Orders.Fallback = nil
	}
}

// successor returns the run that waits for this one to end, if any.
func successor(c *store.JobChange, run *store.Run) *store.Run {
	if i := slices.IndexFunc(c.Live, func(next *store.Run) bool { return next.AfterRun == run.ID }); i >= 0 {
		return c.Live[i]
	}
	return nil
}

// abortWaiting ends a run that is still waiting for another, and with it the change that it was to make.
func abortWaiting(c *store.JobChange, run *store.Run, state store.State, why string) {
	if fallback := run.Orders.Fallback; fallback != nil {
		c.Job.Version = fallback.Version
	}
	run.Error = why
	run.AfterRun = ""
	setState(c, run, state)
	run.Ended = run.Created // So that the job shows the end of the run that it waited for.
}

// Ask tells a run to end. One that no engine has heard of ends at once.
func Ask(c *store.JobChange, run *store.Run, want store.Want) {
	if run.State.Ended() || run.Want == store.WantCancel {
		return
	}
	c.Note(run, store.Requested, "it was asked to %s", want)
	run.Want = want
	switch {
	case run.AfterRun != "":
		abortWaiting(c, run, wantedState(run), "")
	case !run.Progress.Submitted() && run.Progress.Step == 0:
		End(c, run, wantedState(run))
	}
}

// Abandon ends a run on a cluster that does not answer. Its job is cancelled there if it is ever seen again.
func Abandon(c *store.JobChange, run *store.Run) {
	run.Progress.Lost = true
	c.AddStray(run, strayWatch)
	End(c, run, store.Cancelled)
}
