package jobs

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"time"

	"sluice/control/reconciler"
	"sluice/control/store"
	"sluice/executor"
	"sluice/executor/local"
	"sluice/internal/connector"
	"sluice/internal/sql/settings"
	"sluice/internal/state/checkpoint"
	"sluice/sqlgateway/api"
	"sluice/sqlgateway/internal/check"
)

const (
	// attachedInterval is for a run that has a folder for checkpoints, and does not say how often to take them.
	attachedInterval = api.Duration(10 * time.Second)
	watchInterval    = 200 * time.Millisecond
)

// Attached runs jobs in a user's own process, and stores nothing but their checkpoints.
type Attached struct{ Builder }

// AttachedRun is a script to run until it ends.
type AttachedRun struct {
	Submission
	// Checkpoints is a folder to keep checkpoints in. The run resumes from the newest that is there.
	Checkpoints string
	// Watch is told how the run goes, several times a second and at the end of each step. It may be nil.
	Watch func(Report, []connector.DirtyRecord)
}

// Run runs a script until it ends or ctx does.
func (a Attached) Run(ctx context.Context, caller api.Caller, q AttachedRun) (*Job, error) {
	if q.Checkpoints != "" && check.Config(q.Config) == nil && settings.CheckpointInterval.Get(q.Config) == 0 {
		q.CheckpointInterval = cmp.Or(q.CheckpointInterval, attachedInterval) // The script's own SET overrides it.
	}
	d, err := a.draft(ctx, caller, q.Submission)
	if err != nil {
		return nil, err
	}
	run := &store.Run{
		ID:      d.row.ID,
		Orders:  store.Orders{Restore: q.restore(d.planned)},
		Outcome: store.Outcome{EngineID: d.row.ID, Started: store.Now()},
	}

	switch {
	case q.Checkpoints != "":
		err = resumeFrom(q.Checkpoints, d.program, run, q.skipsUnclaimed(d.planned))
	case run.Orders.Restore != nil || settings.CheckpointInterval.Get(d.planned.Settings) > 0: // They serve restarts and commits.
		q.Checkpoints, err = os.MkdirTemp("", "sluice-checkpoints-")
		defer func() { _ = os.RemoveAll(q.Checkpoints) }()
	}
	if err != nil {
		return nil, err
	}

	for {
		state, err := q.runStep(ctx, a.Sandbox.Engine(caller.Workspace), d, run)
		if err != nil {
			return nil, err
		}
		if state != executor.Finished || run.Progress.Step+1 == d.program.Steps() {
			run.State = store.State(state)
			run.Ended = store.Now()
			d.row.Show(run)
			return jobOf(d.row), nil
		}
		d.program.Advance(run)
	}
}

// resumeFrom has a run go on from the newest checkpoint in its folder, if there is one, whatever else it was to restore.
func resumeFrom(folder string, program *reconciler.Program, run *store.Run, skipUnclaimed bool) error {
	newest, err := checkpoint.Newest(checkpoint.Disk{}, folder)
	if newest == "" {
		return err
	}
	snapshot, err := checkpoint.Load(checkpoint.Disk{}, newest)
	if err != nil {
		return err
	}
	if snapshot.Step >= program.Steps() {
		return fmt.Errorf("the checkpoint %s is of step %d of a script, and this one has fewer", newest, snapshot.Step+1)
	}
	run.Progress.Step = snapshot.Step
	run.Orders.Restore = &executor.Restore{Path: newest, Step: snapshot.Step, SkipUnclaimed: skipUnclaimed}
	return nil
}

// runStep runs the current step to its end, and keeps the run's report up to date.
func (q AttachedRun) runStep(ctx context.Context, options local.Options, d *draft, run *store.Run) (executor.State, error) {
	changed := make(chan struct{}, 1)
	engine := local.NewExecutor(options, func(string) {
		select {
		case changed <- struct{}{}:
		default:
		}
	})
	task := d.program.Task(d.row.Name, run)
	task.Folders.Checkpoints = q.Checkpoints
	if err := engine.Submit(ctx, task); err != nil {
		return "", err
	}
	defer context.AfterFunc(ctx, func() { _ = engine.Cancel(ctx, task) })()

	ticker := time.NewTicker(watchInterval)
	defer ticker.Stop()
	var status executor.Status
	for !status.State.Ended() {
		select {
		case <-changed:
		case <-ticker.C:
		}
		status, _ = engine.Status(ctx, task) // The engine knows a run until it is released.
		metrics, _ := engine.Measure(ctx, task)
		d.program.Observe(run, status, metrics.Rows)
		if q.Watch != nil {
			q.Watch(reportOf(run.Report), d.program.Dirty(status))
		}
	}

	run.Report.Restored = cmp.Or(run.Report.Restored, status.Restored)
	run.Report.Restarts += len(status.Exceptions)
	if status.State == executor.Failed {
		run.Report.Restarts-- // The last failure was followed by none.
		d.program.Blame(run, status.Exceptions[0].Message, status.Exceptions[0].Span)
	}
	return status.State, nil
}
