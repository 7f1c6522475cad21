package local

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"sluice/executor"
	"sluice/internal/state/checkpoint"
)

// heldUpFor is how long a savepoint waits for a run that is itself waiting for an outside system.
const heldUpFor = 15 * time.Second

// savepoint starts one that is new, and gives the path of one that is complete.
func (d *detached) savepoint(request executor.SavepointRequest) (string, error) {
	switch outcome, known := d.savepoints[request.Trigger]; {
	case outcome != nil && *outcome != nil:
		return "", &executor.Refusal{Message: (*outcome).Error()}
	case outcome != nil:
		return request.Folder, nil
	case known: // The caller asks again.
	case d.status.State == executor.Restarting && d.canStopAtCheckpoint(request):
		d.savepoints[request.Trigger] = nil
		d.stop = &request
		d.interrupt()
	case d.status.Waiting != nil && (d.status.State != executor.Running || request.Drain):
		return "", &executor.Refusal{Message: heldUp(d.status.Waiting).Error()}
	case d.status.State == executor.Starting: // The caller asks again.
	case d.status.State != executor.Running:
		message := "the job is " + string(d.status.State) + ", and only one that is running can take a savepoint"
		return "", &executor.Refusal{Message: message}
	default:
		d.savepoints[request.Trigger] = nil
		go d.takeSavepoint(d.current, request)
	}
	return "", nil
}

func heldUp(w *executor.Wait) error {
	const message = "the job has been waiting for %s since %s (%s), and can take no savepoint until that is back; " +
		"cancel ends it without one"
	return fmt.Errorf(message, w.For, w.Since.Format(time.RFC3339), w.Kind)
}

func (d *detached) canStopAtCheckpoint(request executor.SavepointRequest) bool {
	return d.stop == nil && request.Stop && !request.Drain && d.status.Interval > 0 && d.resumable() != ""
}

// resumable is the state that a restart would go on from, or nothing.
func (d *detached) resumable() string { return cmp.Or(d.status.Latest, d.restoring) }

// takeSavepoint asks the running attempt, and withdraws the request if an outage holds it up.
func (d *detached) takeSavepoint(run *Run, request executor.SavepointRequest) {
	s, err := run.newSavepoint(request)
	if err != nil {
		d.answer(request, err)
		return
	}
	outcome := make(chan error, 1)
	go func() { outcome <- run.await(s) }()

	for {
		select {
		case err := <-outcome:
			if outageOf(err) == nil || !d.stopInstead(request) {
				d.answer(request, err)
			}
			return
		case <-time.After(heldUpFor):
		}
		d.mu.Lock()
		waiting := d.status.Waiting
		undoesDrain := waiting != nil && s.drain && d.status.Interval > 0 && d.current == run
		if undoesDrain { // Only a restart brings back the windows that it has fired.
			d.interrupt()
		}
		d.mu.Unlock()
		if undoesDrain {
			err = <-outcome
			if err != nil {
				err = heldUp(waiting)
			}
			d.answer(request, err)
			return
		}
		if waiting != nil && s.withdraw() {
			if !d.stopInstead(request) {
				d.answer(request, heldUp(waiting))
			}
			return
		}
	}
}

// stopInstead has a request for a stop answered with the last checkpoint, if that will do.
func (d *detached) stopInstead(request executor.SavepointRequest) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	possible := d.canStopAtCheckpoint(request) && !d.status.State.Ended()
	if possible {
		d.stop = &request
		d.interrupt()
	}
	return possible
}

// stopIfAsked makes the savepoint of a stop from the last checkpoint, between two attempts. It reports whether it has.
func (d *detached) stopIfAsked(folder *checkpoint.Folder) bool {
	d.mu.Lock()
	request := d.stop
	d.stop = nil
	d.forgetWaitsBut(d)
	d.mu.Unlock()
	if request == nil {
		return false
	}

	last, err := d.checkpoints(folder) // It finds one that was in doubt, too.
	if err == nil && (last == nil || last.From == nil) {
		err = errors.New("the job has no checkpoint to stop at")
	}
	if err == nil && request.Folder != "" {
		err = checkpoint.Copy(folder.Disk, last.From.Path, request.Folder, last.From.Committed)
	}
	if err == nil {
		d.warn("the job could take no new checkpoint, so it has stopped at its last; it reads the rows after that again when it starts")
	}
	d.answer(*request, err)
	return err == nil
}

func (d *detached) answer(request executor.SavepointRequest, err error) {
	d.change(func() { d.savepoints[request.Trigger] = &err })
}

// refuseSavepoints answers those that are under way when the run ends for good.
func (d *detached) refuseSavepoints() {
	for trigger, outcome := range d.savepoints {
		if outcome == nil {
			d.savepoints[trigger] = new(errors.New("the run has ended before its savepoint"))
		}
	}
}
