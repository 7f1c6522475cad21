package jobs

import (
	"cmp"

	"sluice/control/reconciler"
	"sluice/control/store"
	"sluice/executor"
	"sluice/internal/base/fault"
)

// programsParallelism makes a handover drop the parallelism that the last run was given.
const programsParallelism = -1

const stateCannotMove = "state cannot move between Flink and the embedded engine"

// handover is a run that takes the place of the job's last one.
type handover struct {
	cause string
	// version is the job's as the request found it.
	version int
	// makeCurrent makes the program the job's current version. It is nil if that is so already.
	makeCurrent func(*store.JobChange)
	program     *reconciler.Program
	// variables are those that the request gives.
	variables map[string]string
	// parallelism is zero to keep the last run's.
	parallelism int
	// restore is nil for empty state, and without a path stands for the state that the last run leaves.
	restore *executor.Restore
	// want is how the last run is to end, if it has not; by default it is stopped.
	want store.Want
}

// inherits reports whether the run goes on from the state that the last run leaves.
func (h handover) inherits() bool { return h.restore != nil && h.restore.Path == "" }

func (h handover) apply(c *store.JobChange) (*store.Run, error) {
	last := cmp.Or(c.Shown, &store.Run{Outcome: store.Outcome{State: store.Stopped}})
	if err := h.check(c, last); err != nil {
		return nil, err
	}
	orders := h.orders(last)
	if h.makeCurrent != nil {
		h.makeCurrent(c)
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

func (h handover) check(c *store.JobChange, last *store.Run) error {
	isBeingChanged := c.Job.Version != h.version || len(c.Live) == 1 && c.Live[0].Orders.Fallback != nil
	changesEngine := c.Shown != nil && (last.Cluster == "") != (h.program.Cluster == "")
	lacksState := h.inherits() && last.Progress.Resume == nil
	switch {
	case isBeingChanged || len(c.Live) > 1:
		return fault.Conflict.New("the job is being changed, or has several runs; try again when it has one")
	case h.inherits() && changesEngine:
		return fault.Conflict.New("%s; start with empty state", stateCannotMove)
	case last.State.Ended() && lacksState:
		return fault.Conflict.New("the job has left no savepoint or checkpoint; name one, or choose to start with empty state")
	case h.want == store.WantCancel && lacksState:
		return fault.Conflict.New("the job has no checkpoint that would outlive it")
	case h.want == "":
		return canSavepoint(last)
	}
	return nil
}

func (h handover) orders(last *store.Run) store.Orders {
	sameProgram := h.makeCurrent == nil && last.Version == h.version
	orders := store.Orders{
		Parallelism: max(cmp.Or(h.parallelism, last.Orders.Parallelism), 0),
		Restore:     h.restore,
		// Whatever goes on from a run's state goes on with its variables.
		OwnProgram: h.inherits() && sameProgram && last.Orders.OwnProgram,
	}
	fallback := &store.Fallback{
		Version: last.Version,
		Cluster: last.Cluster,
		Run:     last.ID,
		Orders:  store.Orders{Parallelism: last.Orders.Parallelism, OwnProgram: last.Orders.OwnProgram},
	}
	if !last.State.Ended() {
		orders.Fallback = fallback
		return orders
	}

	left := last.Progress.Resume
	if left == nil {
		return orders
	}
	if !sameProgram {
		fallback.Orders.Restore = left
		orders.Fallback = fallback
	}
	switch {
	case h.inherits():
		orders.Restore = new(*left)
		orders.Restore.SkipUnclaimed = h.restore.SkipUnclaimed || left.SkipUnclaimed
		if h.makeCurrent != nil {
			orders.Restore.Keep = h.restore.Keep
		}
	case h.restore != nil:
		orders.Displaced = left
	}
	return orders
}
