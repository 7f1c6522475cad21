package local

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"time"

	"sluice/executor"
	"sluice/internal/connector"
	"sluice/internal/sql/plan"
)

const (
	// boundedPatience is how long a job whose input has an end waits, unless its script says.
	boundedPatience = 15 * time.Minute
	forEver         = time.Duration(-1)
)

// patience is how long a dataflow waits for an outside system. One that has chosen a restart strategy goes by that.
func patience(d *plan.Dataflow) time.Duration {
	switch s := d.Settings; {
	case s.OutageTimeout != nil:
		return time.Duration(*s.OutageTimeout) * time.Millisecond
	case s.Restart != nil:
		return 0
	case d.Endless():
		return forEver
	}
	return boundedPatience
}

// outageOf finds the outage behind a failure, or gives nil.
func outageOf(err error) *connector.Outage {
	if _, onFile := errors.AsType[*fs.PathError](err); onFile {
		err = connector.MarkOutage(connector.OwnDisk, err)
	}
	return connector.AsOutage(err)
}

// outages are what a detached run is waiting for. Its lock guards them.
type outages struct {
	patience time.Duration
	// waits are by whoever has reported them.
	waits    map[any]*executor.Wait
	deadline *time.Timer
	// unmended is the wait that last caused a restart, if no checkpoint has been completed since.
	unmended *executor.Wait
}

// noteOutage begins or renews the wait of a waiter or, with nil, ends it.
func (d *detached) noteOutage(waiter any, outage *connector.Outage) {
	d.mu.Lock()
	before := d.status.Waiting
	if outage == nil {
		delete(d.waits, waiter)
	} else {
		d.waits[waiter] = d.waitFor(outage)
	}
	d.showWait()
	changed := (before == nil) != (d.status.Waiting == nil)
	d.mu.Unlock()
	if changed {
		d.news()
	}
}

// waitFor dates a wait from the first report of its system's outage.
func (d *detached) waitFor(outage *connector.Outage) *executor.Wait {
	w := &executor.Wait{For: outage.System, Kind: string(outage.Kind), Since: time.Now().UTC(), Error: outage.Error()}
	for _, other := range append(slices.Collect(maps.Values(d.waits)), d.unmended) {
		if other != nil && other.For == w.For && other.Since.Before(w.Since) {
			w.Since = other.Since
		}
	}
	if d.patience > 0 {
		w.Until = w.Since.Add(d.patience)
	}
	return w
}

// showWait puts the longest wait in the status, and has the run fail when that has lasted too long.
func (d *detached) showWait() {
	var longest *executor.Wait
	for _, w := range d.waits {
		if longest == nil || w.Since.Before(longest.Since) {
			longest = w
		}
	}
	d.status.Waiting = longest

	if d.deadline != nil {
		d.deadline.Stop()
	}
	if longest != nil && !longest.Until.IsZero() {
		const message = "%s; the job has waited %v for it, and 'sluice.outage.timeout' can allow longer"
		d.deadline = time.AfterFunc(time.Until(longest.Until), func() { d.cancel(fmt.Errorf(message, longest.Error, d.patience)) })
	}
}

// forgetWaitsBut ends the waits that an attempt has left behind.
func (d *detached) forgetWaitsBut(kept any) {
	maps.DeleteFunc(d.waits, func(waiter any, _ *executor.Wait) bool { return waiter != kept })
	d.showWait()
}
