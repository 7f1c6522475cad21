package reconciler

import "time"

// The more runs a server has, the less often it looks at each, so that all together cost about the same. Requests, and
// the embedded engine's news, wake a driver at once.
const (
	pollPerRun = 10 * time.Millisecond
	savePerRun = 250 * time.Millisecond
	// measureEvery counts the polls between two readings of a run's figures, on a server with few runs.
	measureEvery = 3
)

// paced stretches an interval until each run has its share of it.
func (r *Reconciler) paced(least, perRun time.Duration) time.Duration {
	r.mu.Lock()
	defer r.mu.Unlock()
	return max(least, time.Duration(len(r.drivers))*perRun)
}

func (d *driver) pollInterval() time.Duration {
	if d.embedded {
		return d.paced(d.config.Jobs.Poll, pollPerRun)
	}
	return d.paced(d.config.Flink.Poll, pollPerRun)
}

func (d *driver) measureIsDue() bool {
	return time.Since(d.measured) >= d.paced(measureEvery*d.config.Jobs.Poll, pollPerRun)
}

// saveIsDue reports whether the figures of a run with no news should be stored. Each driver's intervals begin at a
// phase of its own, so that runs which were claimed together do not save together.
func (d *driver) saveIsDue() bool {
	interval := d.paced(measureEvery*d.config.Jobs.Poll, savePerRun)
	intervalOf := func(t time.Time) int { return int(float64(t.Sub(d.claimed))/float64(interval) + d.phase) }
	return d.recorded.IsZero() || intervalOf(time.Now()) > intervalOf(d.recorded)
}
