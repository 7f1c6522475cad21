package executor

import (
	"fmt"
	"time"

	"sluice/internal/connector"
	"sluice/internal/sql/diag"
)

// State is what an engine says of a run.
type State string

// The states.
const (
	Starting   State = "starting"
	Running    State = "running"
	Restarting State = "restarting"
	Finished   State = "finished"
	Failed     State = "failed"
	Cancelled  State = "cancelled"
	// Lost is the end of a run whose own cluster has gone.
	Lost State = "lost"
)

// Ended reports whether the state is final.
func (s State) Ended() bool { return s == Finished || s == Failed || s == Cancelled || s == Lost }

// Status is a run's condition.
type Status struct {
	State State
	// Exceptions are the newest first. If the state is Failed, the first is why.
	Exceptions []Exception
	Warnings   []string
	// Waiting is set while the run waits for an outside system, whether it is Running or Restarting.
	Waiting *Wait
	// Printed is the end of what the print connector wrote.
	Printed []string
	// Transfer and Dirty are kept only by the embedded engine.
	Transfer *connector.Transfer
	Dirty    []connector.DirtyRecord
	// Restored is the engine's own record of what the run last restored.
	Restored string
	// Checkpoints are the recent ones, the newest first, and Latest is the path of the newest that would
	// outlive the run.
	Checkpoints []Checkpoint
	Latest      string
	// Completed counts the checkpoints that the run has completed, but an opening one, and CompletedAt is when the last did.
	Completed   int64
	CompletedAt time.Time
	// FailedCheckpoints counts those that have failed. The newest are in Checkpoints, with their errors.
	FailedCheckpoints int64
	// Interval is the time between checkpoints, or 0 if none are taken.
	Interval time.Duration
	// CheckpointFolder holds the run's lasting checkpoints, and SavepointFolder is for its savepoints.
	// Either is empty if there is none.
	CheckpointFolder, SavepointFolder string
	// Link leads to the run in the engine's own pages.
	Link string
}

// Wait is an outage that a run is waiting out.
type Wait struct {
	// For names the system, and Kind says how it is failing: refused, timed out, read-only, no leader, disk full or busy.
	For  string `json:"for"`
	Kind string `json:"kind"`
	// Since stays the same through all the attempts of one outage.
	Since time.Time `json:"since"`
	// Until is when the run gives up. It is absent if the run waits for as long as it takes.
	Until time.Time `json:"until,omitzero"`
	// Error is the latest failure. Like every text of an engine, it can quote secrets.
	Error string `json:"error"`
}

// String completes the words "it waits for".
func (w Wait) String() string {
	text := fmt.Sprintf("%s (%s) since %s", w.For, w.Kind, w.Since.UTC().Format(time.RFC3339))
	if !w.Until.IsZero() {
		text += ", at most until " + w.Until.UTC().Format(time.RFC3339)
	}
	return text + ": " + w.Error
}

// Exception is the root cause of one failure.
type Exception struct {
	Time     time.Time `json:"time"`
	Message  string    `json:"message"`
	Operator string    `json:"operator,omitempty"`
	Trace    string    `json:"trace,omitempty"`
	Span     diag.Span `json:"-"`
}

// Checkpoint is one attempt at a checkpoint or a savepoint.
type Checkpoint struct {
	Number    int64     `json:"number"`
	State     string    `json:"state" enum:"pending,completed,failed"`
	Savepoint bool      `json:"savepoint,omitempty"`
	Started   time.Time `json:"started"`
	Millis    int64     `json:"millis"`
	Bytes     int64     `json:"bytes"`
	Path      string    `json:"path,omitempty"`
	Error     string    `json:"error,omitempty"`
	// Opening says that it came before any row, and so does not show that the run works.
	Opening bool `json:"-"`
}

// Figures are a run's row counts and its operators' metrics.
type Figures struct {
	Rows     RowCounts
	Vertices []Vertex
}

// Lag sums the records that the sources have yet to read. It is not known if no source can tell.
func (f Figures) Lag() (records int64, known bool) {
	for _, v := range f.Vertices {
		if lag, has := v.Metrics[MetricLag]; has {
			records += int64(lag)
			known = true
		}
	}
	return records, known
}

// The watermarks outside the years 1 to 9999 stand for the start and the end of time.
const (
	firstWatermark = -62135596800000
	lastWatermark  = 253402300799999
)

// Watermark is the least of the operators' watermarks. It is not known if none has one.
func (f Figures) Watermark() (least time.Time, known bool) {
	for _, v := range f.Vertices {
		millis, has := v.Metrics[MetricWatermark]
		at := time.UnixMilli(int64(millis)).UTC()
		isTime := has && millis >= firstWatermark && millis <= lastWatermark
		if isTime && (!known || at.Before(least)) {
			least = at
			known = true
		}
	}
	return least, known
}

// RowCounts sums the rows of all sources and of all sinks.
type RowCounts struct{ Read, Written int64 }

// Vertex is an operator, or on Flink a chain of them, with its metrics.
type Vertex struct {
	ID          string   `json:"id"`
	Name        string   `json:"name"`
	Parallelism int      `json:"parallelism"`
	Inputs      []string `json:"inputs,omitempty"`
	RowsIn      int64    `json:"rowsIn"`
	RowsOut     int64    `json:"rowsOut"`
	// Metrics holds further figures by name.
	Metrics map[string]float64 `json:"metrics,omitempty"`
}

// The names of the metrics that both engines have.
const (
	// MetricWatermark is the least of the instances' watermarks, in epoch milliseconds.
	MetricWatermark = "watermark"
	// MetricLateRows counts the rows that were dropped as late.
	MetricLateRows = "lateRows"
	// MetricLag counts the records that a source has yet to read.
	MetricLag = "lag"
)

// Comparison says whether a run's state would restore under a new plan.
type Comparison struct {
	Verdict Verdict  `json:"verdict"`
	Reasons []string `json:"reasons"`
	// Unclaimed says that the only fault is state for which the new plan has no operator.
	Unclaimed bool `json:"-"`
	// Sources gives the new id of each source that both plans have.
	Sources map[string]string `json:"-"`
}

// Verdict is the outcome of a comparison.
type Verdict string

// The verdicts.
const (
	Likely    Verdict = "likely"
	Uncertain Verdict = "uncertain"
	Unlikely  Verdict = "unlikely"
)

// Values lists the verdicts.
func (Verdict) Values() []Verdict { return []Verdict{Likely, Uncertain, Unlikely} }
