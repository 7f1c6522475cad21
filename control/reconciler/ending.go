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
		message = fmt.Sprintf("it has ended as %s, with %d %s read and %d written", state, run.Report.RowsRead, english.PluralWord(int(run.Report.RowsRead), "row", ""), run.Report.RowsWritten)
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

// conclude deals with the end of a step.
func (d *driver) conclude(c *store.JobChange, run *store.Run, status executor.Status, stopped string) {
	p := &run.Progress
	if status.Latest == "" && p.Resume != nil && p.Resume.Path == p.LastCheckpoint && status.State != executor.Lost {
		p.Resume = nil
		p.CheckpointFolder = "" // The engine has deleted its checkpoints.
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
	case p.Doom != "":
		run.Error = p.Doom
		d.end(c, run, store.Failed)
	case stopped != "":
		p.Resume = &executor.Restore{Path: stopped, Step: p.Step}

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
	if run.Want == store.WantCancel || run.Want != "" && resumption(c, run) != nil {
		d.end(c, run, wantedState(run))
		return
	}
	if resumption(c, run) == nil {
		run.Error += "; it has no checkpoint, and is not run again, since it may have written rows"
	}
	d.end(c, run, store.Failed)
}

// resumption is what a run after this one would start from: the newest state that this one has left, or
// else what it was to start from itself.
func resumption(c *store.JobChange, run *store.Run) *executor.Restore {
	p := run.Progress
	from := executor.Restore{Step: p.Step}
	if p.Resume != nil {
		from = *p.Resume
	} else if run.Orders.Displaced != nil && run.Report.Restored == "" && !p.Lost {
		from = *run.Orders.Displaced
	} else if given := run.Orders.Restore; given != nil && given.Step == p.Step {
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
	p := run.Progress
	policy := cmp.Or(d.program.Recovery, RecoverLost)
	switch fallback := run.Orders.Fallback; {
	case state != store.Failed || asked || replaced:
	case fallback != nil && run.Report.Checkpoint == 0:
		c.Job.Version = fallback.Version
		back := follow(c, "rollback", fallback.Run, fallback.Cluster, fallback.Orders)
		c.Note(back, store.RolledBack, "the %s did not start, so version %d is brought back as it was: %s", run.Cause, fallback.Version, run.Error)
	// A run that fails with no checkpoint of its own would only fail again.
	case p.Resume != nil && (p.Lost && policy != RecoverNever || policy == RecoverAlways && run.Report.Checkpoint != 0):
		next := follow(c, "recover", run.ID, run.Cluster, store.Orders{Parallelism: run.Orders.Parallelism, Restore: p.Resume, OwnProgram: run.Orders.OwnProgram})
		next.Version = run.Version
		c.Note(next, store.EventType(store.Restarting), "it comes back from its last checkpoint")
	}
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
	drained := state == store.Stopped && run.Want == store.WantDrain && p.Known && !p.Lost // Its windows have all fired.
	p.Resume = resumption(c, run)
	if state == store.Finished || drained {
		p.Resume = nil
	} else if p.Resume != nil && p.Resume.Path == p.LastCheckpoint && p.LastCheckpoint != "" {
		c.AddSavepoint(run, store.LastCheckpoint, "", p.LastCheckpoint)
	}
	run.Ended = store.Now()
	run.Want = ""
	run.AfterRun = ""
	setState(c, run, state)
	for _, pending := range c.PendingSavepoints(run) {
		failSavepoint(c, run, pending, "the run ended before the savepoint was seen to complete")
	}
	next := successor(c, run)
	if next == nil {
		return
	}
	restore := next.Orders.Restore
	if p.Resume == nil && restore != nil && restore.Path == "" {
		callOff(c, next, state, fmt.Sprintf("the run before it has ended as %s, and left no state to start from", state))
		return
	}
	next.AfterRun = ""
	if restore != nil && restore.Path == "" {
		restore.Path = p.Resume.Path
		restore.Folders = p.Resume.Folders
		restore.Step = p.Resume.Step
		next.Progress.Step = restore.Step
	}
	if fallback := next.Orders.Fallback; fallback != nil && p.Resume != nil {
		fallback.Orders.Restore = p.Resume
	} else {
		next.Orders.Fallback = nil
	}
}

func successor(c *store.JobChange, run *store.Run) *store.Run {
	if i := slices.IndexFunc(c.Live, func(next *store.Run) bool { return next.AfterRun == run.ID }); i >= 0 {
		return c.Live[i]
	}
	return nil
}

// callOff ends a run that is still waiting for another, and with it the change that it was to make.
func callOff(c *store.JobChange, run *store.Run, state store.State, why string) {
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
		callOff(c, run, wantedState(run), "")
	case run.Progress.Sent == 0 && !run.Progress.Known && run.Progress.Step == 0:
		End(c, run, wantedState(run))
	}
}

// Abandon ends a run on a cluster that does not answer. Its job is cancelled there if it is ever seen again.
func Abandon(c *store.JobChange, run *store.Run) {
	run.Progress.Lost = true
	c.AddStray(run, strayWatch)
	End(c, run, store.Cancelled)
}
