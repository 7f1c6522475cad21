package sqlgateway

import (
	"cmp"

	"sluice/control/reconciler"
	"sluice/control/store"
	"sluice/executor"
	"sluice/internal/base/fault"
)

// handover is a run that takes the place of the job's last one.
type handover struct {
	cause string
	// version is the job's as the request found it.
	version int
	// adopt makes the program the job's current version, if it is not that already.
	adopt   func(*store.JobChange)
	program *reconciler.Program
	// variables are those that the request gives.
	variables map[string]string
	// parallelism is zero to keep the last run's, and negative for the program's own.
	parallelism int
	// restore is nil for empty state, and without a path stands for the state that the last run leaves.
	restore *executor.Restore
	// want is how the last run is to end, if it has not; by default it is stopped.
	want store.Want
}

func (h handover) apply(c *store.JobChange) (*store.Run, error) {
	if c.Job.Version != h.version || len(c.Live) > 1 || len(c.Live) == 1 && c.Live[0].Orders.Fallback != nil {
		return nil, fault.Conflict.New("the job is being changed, or has several runs; try again when it has one")
	}
	last := cmp.Or(c.Shown, &store.Run{Outcome: store.Outcome{State: store.Stopped}})
	orders := store.Orders{Parallelism: max(cmp.Or(h.parallelism, last.Orders.Parallelism), 0), Restore: h.restore}
	inherits := h.restore != nil && h.restore.Path == ""
	// Whatever goes on from a run's state goes on with its variables.
	orders.OwnProgram = inherits && h.adopt == nil && last.Orders.OwnProgram && last.Version == h.version
	resume := last.Progress.Resume
	fallback := &store.Fallback{Version: last.Version, Cluster: last.Cluster, Run: last.ID, Orders: store.Orders{Parallelism: last.Orders.Parallelism, OwnProgram: last.Orders.OwnProgram}}
	if last.State.Ended() && resume != nil {
		if h.restore != nil && !inherits {
			orders.Displaced = resume
		}
		if h.adopt != nil || last.Version != h.version {
			orders.Fallback = fallback
			fallback.Orders.Restore = resume
		}
	}
	switch {
	case inherits && (last.Cluster == "") != (h.program.Cluster == "") && c.Shown != nil:
		return nil, fault.Conflict.New("state cannot move between Flink and the embedded engine; start with empty state")
	case !last.State.Ended():
		if err := canSavepoint(last); err != nil && h.want == "" {
			return nil, err
		}
		if h.want == store.WantCancel && inherits && resume == nil {
			return nil, fault.Conflict.New("the job has no checkpoint that would outlive it")
		}
		orders.Fallback = fallback
	case inherits && resume == nil:
		return nil, fault.Conflict.New("the job has left no savepoint or checkpoint; name one, or choose to start with empty state")
	case inherits:
		orders.Restore = new(*resume)
		orders.Restore.SkipUnclaimed = h.restore.SkipUnclaimed || resume.SkipUnclaimed
		if h.adopt != nil {
			orders.Restore.Keep = h.restore.Keep
		}
	}
	if h.adopt != nil {
		h.adopt(c)
	}
	run := addRun(c, h.cause, h.program, orders)
	if orders.OwnProgram {
		c.CopyProgram(run, last.ID)
	}
	if !last.State.Ended() {
		run.AfterRun = last.ID
		run.State = store.Restarting
		reconciler.Ask(c, last, cmp.Or(last.Want, h.want, store.WantStop))
	}
	return run, nil
}
