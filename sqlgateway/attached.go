package sqlgateway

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
)

// attachedInterval is for a run that has a folder for checkpoints, and does not say how often to take them.
const attachedInterval = store.Duration(10 * time.Second)

// resumeFrom has a run go on from the newest checkpoint in its folder, if there is one, whatever else it was to restore.
func resumeFrom(folder string, program *reconciler.Program, run *store.Run) error {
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
	run.Progress.Step, run.Orders.Restore = snapshot.Step, &executor.Restore{Path: newest, Step: snapshot.Step}
	return nil
}

// Run runs a script in this process, until it ends or ctx does, and stores nothing but its checkpoints.
func (w *Workspace) Run(ctx context.Context, s Submission) (*store.Job, error) {
	if s.Checkpoints != "" && checkConfig(s.Config) == nil && settings.CheckpointInterval.Get(s.Config) == 0 {
		s.CheckpointInterval = cmp.Or(s.CheckpointInterval, attachedInterval) // The script's own SET overrides it.
	}
	job, program, p, err := w.newJob(ctx, s)
	if err != nil {
		return nil, err
	}
	run := &store.Run{ID: job.ID, Orders: store.Orders{Restore: s.restoreOf(p)}, Outcome: store.Outcome{EngineID: job.ID, Started: store.Now()}}
	folder := s.Checkpoints
	if folder != "" {
		err = resumeFrom(folder, program, run)
		if run.Orders.Restore != nil {
			run.Orders.Restore.SkipUnclaimed = s.skipsUnclaimed(p)
		}
	} else if run.Orders.Restore != nil || settings.CheckpointInterval.Get(p.Settings) > 0 { // They serve restarts and commits.
		folder, err = os.MkdirTemp("", "sluice-checkpoints-")
		defer func() { _ = os.RemoveAll(folder) }()
	}
	if err != nil {
		return nil, err
	}
	ended := make(chan struct{}, 1)
	var engine *local.Executor
	engine = local.NewExecutor(w.engine, func(id string) {
		if status, _ := engine.Status(ctx, &executor.Run{ID: id}); status.State.Ended() {
			ended <- struct{}{}
		}
	})
	for {
		task := program.Task(job.Name, run)
		task.Folders.Checkpoints = folder
		if err := engine.Submit(ctx, task); err != nil {
			return nil, err
		}
		stop := context.AfterFunc(ctx, func() { _ = engine.Cancel(ctx, task) })
		w.watchUntil(ctx, ended, engine, program, *run)
		stop()
		status, _ := engine.Status(ctx, task) // The engine knows a run until it is released.
		figures, _ := engine.Measure(ctx, task)
		run.Report.Restored, run.Report.Restarts = cmp.Or(run.Report.Restored, status.Restored), run.Report.Restarts+len(status.Exceptions)
		program.Observe(run, status, figures.Rows)
		if status.State == executor.Failed {
			run.Report.Restarts--
			program.Blame(run, status.Exceptions[0].Message, status.Exceptions[0].Span)
		}
		if status.State != executor.Finished || task.Step+1 == program.Steps() {
			run.State = store.State(status.State)
			run.Ended = store.Now()
			job.Show(run)
			return job, nil
		}
		program.Advance(run)
	}
}

// Watcher is told how an attached run goes, several times a second and at its end.
type Watcher func(store.Report, []connector.DirtyRecord)

const watchInterval = 200 * time.Millisecond

// Watch sets who follows the runs in this process.
func (g *Gateway) Watch(w Watcher) { g.watcher = w }

// watchUntil waits for the end of an attached run's step.
func (g *Gateway) watchUntil(ctx context.Context, ended <-chan struct{}, engine executor.Executor, program *reconciler.Program, run store.Run) {
	ticker := time.NewTicker(watchInterval)
	defer ticker.Stop()
	for task, over := program.Task("", &run), false; !over; {
		select {
		case <-ended:
			over = true
		case <-ticker.C:
		}
		if g.watcher != nil {
			status, _ := engine.Status(ctx, task) // The engine knows a run until it is released.
			figures, _ := engine.Measure(ctx, task)
			program.Observe(&run, status, figures.Rows)
			g.watcher(run.Report, program.Dirty(status))
		}
	}
}
