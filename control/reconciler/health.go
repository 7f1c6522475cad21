package reconciler

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"sluice/control/store"
	"sluice/executor"
)

// troubles are the conditions that a run is in, each with the message of its event.
type troubles map[store.EventType]string

// recoveries say that a trouble is over.
var recoveries = map[store.EventType]string{
	store.EventType(store.Failed): "it is running again after its failure",
	store.Waiting:                 "it waits no longer",
	store.LongUnreachable:         "what could not be reached answers again",
	store.RepeatedRestarts:        "it has stopped restarting",
	store.CheckpointFailed:        "its checkpoints succeed again",
	store.StaleCheckpoint:         "it has completed a checkpoint",
	store.Lagging:                 "it has caught up with its input",
}

// findTroubles judges a run whose engine has answered.
func (d *driver) findTroubles(status executor.Status, report store.Report) troubles {
	found := troubles{}
	if !d.run.Progress.Up || status.State != executor.Running { // Only a run that works has recovered.
		for _, kind := range d.run.Progress.Alerted {
			found[kind] = ""
		}
	}
	d.checkWait(found, report.Waiting)
	d.checkRestarts(found, status.Exceptions)
	d.checkCheckpoints(found, status, report)
	d.checkLag(found, report.Lag)
	return found
}

func (d *driver) isAlerted(kind store.EventType) bool {
	return slices.Contains(d.run.Progress.Alerted, kind)
}

func (d *driver) checkWait(found troubles, wait *executor.Wait) {
	if wait == nil {
		return
	}
	found[store.Waiting] = "it waits for " + wait.String()
	if time.Since(wait.Since) > d.config.Alerts.Unreachable {
		found[store.LongUnreachable] = "it still waits for " + wait.String()
	}
}

func (d *driver) checkRestarts(found troubles, exceptions []executor.Exception) {
	limits := d.config.Alerts
	isOld := func(e executor.Exception) bool { return time.Since(e.Time) > limits.Window }
	recent := slices.DeleteFunc(slices.Clone(exceptions), isOld)
	if len(recent) >= limits.Restarts || len(recent) > 0 && d.isAlerted(store.RepeatedRestarts) {
		cause := d.program.Scrub(recent[0].Message)
		found[store.RepeatedRestarts] = fmt.Sprintf("it has restarted %d times within %v: %s", len(recent), limits.Window, cause)
	}
}

func (d *driver) checkCheckpoints(found troubles, status executor.Status, report store.Report) {
	age := time.Since(max(report.Checkpoint, d.run.Started).Time())
	if status.Interval > 0 && age > status.Interval+d.config.Alerts.Checkpoint {
		found[store.StaleCheckpoint] = fmt.Sprintf("it has completed no checkpoint for %v", age.Round(time.Second))
	}

	// A failure counts until a checkpoint succeeds, and also if one has done so before the failure was seen.
	unseenFailure := report.FailedCheckpoints > d.failedCheckpoints
	d.failedCheckpoints = report.FailedCheckpoints
	for _, c := range status.Checkpoints {
		switch {
		case c.State == "failed" && !c.Savepoint: // Savepoints have an event of their own.
			found[store.CheckpointFailed] = fmt.Sprintf("checkpoint %d has failed: %s", c.Number, d.program.Scrub(c.Error))
			return
		case c.State == "completed" && !unseenFailure:
			return
		}
	}
}

// checkLag raises its alert at the limit and clears it at half, so that a lag around the limit is one trouble.
func (d *driver) checkLag(found troubles, lag *int64) {
	limits := d.config.Alerts
	if lag == nil || *lag <= limits.Lag {
		d.laggingSince = time.Time{}
		if d.isAlerted(store.Lagging) && (lag == nil || *lag > limits.Lag/2) {
			found[store.Lagging] = ""
		}
		return
	}

	if d.laggingSince.IsZero() {
		d.laggingSince = time.Now()
	}
	if d.isAlerted(store.Lagging) || time.Since(d.laggingSince) >= limits.LagTime {
		const format = "it is %d records behind its input, and has been over %d for %v"
		found[store.Lagging] = fmt.Sprintf(format, *lag, limits.Lag, limits.LagTime)
	}
}

// areRecorded reports whether these are the very troubles that the run's events tell of.
func (t troubles) areRecorded(run *store.Run) bool {
	return len(t) == len(run.Progress.Alerted) && len(t.endedIn(run)) == 0
}

func (t troubles) endedIn(run *store.Run) []store.EventType {
	return slices.DeleteFunc(slices.Clone(run.Progress.Alerted), t.has)
}

func (t troubles) has(kind store.EventType) bool {
	_, has := t[kind]
	return has
}

// record notes the troubles that have begun, and in one event those that are over.
func (t troubles) record(c *store.JobChange, run *store.Run) {
	if ended := t.endedIn(run); len(ended) > 0 {
		var news []string
		for _, kind := range ended {
			news = append(news, recoveries[kind])
			clearAlert(run, kind)
		}
		c.NoteRecovery(run, ended, strings.Join(news, "; "))
	}
	t.raise(c, run)
}

func (t troubles) raise(c *store.JobChange, run *store.Run) {
	for _, kind := range slices.Sorted(maps.Keys(t)) {
		raiseAlert(c, run, kind, t[kind])
	}
}

// keepUnstored logs new troubles at once, and keeps them for the next save. A full disk fails checkpoints and the store
// together, and by the time that the store is back, the trouble may be over.
func (d *driver) keepUnstored(found troubles) {
	for kind, message := range found {
		if d.isAlerted(kind) || d.unstored.has(kind) {
			continue
		}
		if d.unstored == nil {
			d.unstored = troubles{}
		}
		d.unstored[kind] = message
		d.log.Warn("job "+string(kind)+", which cannot be stored yet", "job", d.jobID, "name", d.name, "run", d.run.ID, "detail", message)
	}
}

// raiseAlert records a condition, once until it is cleared.
func raiseAlert(c *store.JobChange, run *store.Run, kind store.EventType, message string) {
	if !slices.Contains(run.Progress.Alerted, kind) {
		run.Progress.Alerted = append(run.Progress.Alerted, kind)
		c.Note(run, kind, "%s", message)
	}
}

func clearAlert(run *store.Run, kind store.EventType) {
	run.Progress.Alerted = slices.DeleteFunc(run.Progress.Alerted, func(raised store.EventType) bool { return raised == kind })
}
