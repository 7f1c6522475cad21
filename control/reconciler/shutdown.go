package reconciler

import (
	"cmp"
	"context"

	"sluice/control/store"
	"sluice/executor"
	"sluice/internal/state/checkpoint"
)

// shutDown ends an embedded run, which cannot outlive its driver. If the run is still this server's, and has state, it
// is suspended until a server is back. Whatever is not recorded here, the next owner finds lost.
func (d *driver) shutDown(ctx context.Context, stillOurs bool) {
	ctx, cancel := context.WithTimeout(ctx, d.config.Jobs.Lease)
	defer cancel()
	task := d.task()
	defer func() { _ = d.engine.Release(ctx, task) }()

	suspending := stillOurs && d.canSuspend(ctx, task)
	if suspending {
		d.stopAtCheckpoint(ctx, task)
	}
	status, err := d.cancelAndWait(ctx, task)
	if err != nil {
		return
	}

	if suspending && status.State != executor.Failed {
		// A run that has just finished looks like one that has stopped. Its newest checkpoint tells the next run which it was.
		newest, _ := checkpoint.Newest(checkpoint.Disk{}, task.Folders.Checkpoints)
		status.Latest = cmp.Or(newest, status.Latest)
		if status.Latest != "" || task.Restore != nil {
			d.suspend(ctx, status)
			return
		}
	}
	if status.State == executor.Cancelled && d.run.Want != store.WantCancel {
		status.State = executor.Lost
		status.Exceptions = []executor.Exception{{Message: "the server was shut down while the job ran"}}
	}
	_ = d.observe(ctx, status)
}

// canSuspend reports whether the run has state to go on from, and is not ending for another reason.
func (d *driver) canSuspend(ctx context.Context, task *executor.Run) bool {
	if d.run.Want != "" || d.run.Progress.AbortReason != "" || !d.mayHaveState() {
		return false
	}
	status, err := d.engine.Status(ctx, task)
	return err == nil && !status.State.Ended()
}

// stopAtCheckpoint has the run take a last checkpoint and end with it. If it cannot, the one before serves.
func (d *driver) stopAtCheckpoint(ctx context.Context, task *executor.Run) {
	ctx, cancel := context.WithTimeout(ctx, d.config.Jobs.Lease/2)
	defer cancel()
	for ctx.Err() == nil {
		_, refused := d.engine.Savepoint(ctx, task, executor.SavepointRequest{Trigger: "shutdown", Stop: true})
		status, err := d.engine.Status(ctx, task)
		if refused != nil || err != nil || status.State.Ended() {
			return
		}
		d.pause(ctx)
	}
}

func (d *driver) cancelAndWait(ctx context.Context, task *executor.Run) (executor.Status, error) {
	if err := d.engine.Cancel(ctx, task); err != nil {
		return executor.Status{}, err
	}
	for {
		status, err := d.engine.Status(ctx, task)
		err = cmp.Or(err, ctx.Err())
		if err != nil || status.State.Ended() {
			return status, err
		}
		d.pause(ctx)
	}
}

// suspend records the run as stopped, and leaves a run for the next server to take up.
func (d *driver) suspend(ctx context.Context, status executor.Status) {
	d.measure(ctx, status)
	_ = d.save(ctx, func(c *store.JobChange, run *store.Run) {
		d.record(c, run, status)
		c.Attach(run, store.AttachedDetails, d.details)
		if run.Want != "" { // A request has come meanwhile.
			End(c, run, wantedState(run))
			return
		}

		End(c, run, store.Stopped)
		if d.program.Recovery == RecoverNever {
			c.Note(run, store.Requested, "its server was shut down, and its recovery is never, so it stays stopped")
			return
		}
		orders := run.Orders // Without a checkpoint of its own, it starts as this run did.
		if status.Latest != "" {
			orders = resumingOrders(run)
		}
		next := resume(c, run, orders)
		next.Progress.Alerted = run.Progress.Alerted
		c.Note(next, store.EventType(store.Restarting), "its server was shut down; it goes on from its state when a server is back")
	})
	if d.run.State.Ended() {
		d.pruneCheckpoints(d.task().Folders.Checkpoints, false)
	}
}
