package reconciler

import (
	"slices"

	"sluice/control/store"
	"sluice/executor"
)

// Observation is what this server last saw of a run, which may be newer than what is stored. It never changes.
type Observation struct {
	Seen    store.Time
	Report  store.Report
	Details store.Details
	// TakesCheckpoints says that it does so unasked.
	TakesCheckpoints bool
}

// Observed gives the latest observation of a run, or nil if this server has none.
func (r *Reconciler) Observed(runID string) *Observation {
	r.mu.Lock()
	defer r.mu.Unlock()
	if d := r.drivers[runID]; d != nil {
		return d.observation.Load()
	}
	return nil
}

// publish makes what the engine says available to requests, and gives the run's report as it would now be stored.
func (d *driver) publish(status executor.Status) store.Report {
	run := *d.run
	d.report(&run, status)
	details := d.details
	details.Samples = slices.Clone(details.Samples) // The driver thins its own in place.
	d.observation.Store(&Observation{Seen: store.Now(), Report: run.Report, Details: details, TakesCheckpoints: status.Interval > 0})
	return run.Report
}

// report brings the figures of a run up to date.
func (d *driver) report(run *store.Run, status executor.Status) {
	d.program.Observe(run, status, d.rows)

	figures := executor.Figures{Vertices: d.details.Vertices}
	run.Report.Lag = nil
	if lag, known := figures.Lag(); known {
		run.Report.Lag = &lag
	}
	if watermark, known := figures.Watermark(); known {
		run.Report.Watermark = store.Time(watermark.UnixMilli())
	}
}
