package executor

import "time"

// State is what an engine says of a run.
type State string

// The states. A run that was stopped at a savepoint is Finished.
const (
	Pending    State = "pending"
	Running    State = "running"
	Restarting State = "restarting"
	Finished   State = "finished"
	Failed     State = "failed"
	Cancelled  State = "cancelled"
)

// Ended reports whether a run in this state will never process another row.
func (s State) Ended() bool { return s == Finished || s == Failed || s == Cancelled }

// Status is the part of a run's condition that is cheap enough to poll.
type Status struct {
	State State
	// Failure is the root cause of the last failure, if there was one.
	Failure  string
	Restarts int
	// Latest is the newest checkpoint or savepoint that can be restored from.
	Latest *Checkpoint
	// RestoredFrom is the engine's own record of the state it last loaded.
	RestoredFrom string
	// Rows is nil when the engine has no counts.
	Rows *RowCounts
}

// RowCounts sums the rows of all sources and of all sinks.
type RowCounts struct {
	Read    int64 `json:"read"`
	Written int64 `json:"written"`
}

// Checkpoint is one checkpoint or savepoint.
type Checkpoint struct {
	ID int64 `json:"id"`
	// Status is "in_progress", "completed" or "failed".
	Status     string    `json:"status"`
	Savepoint  bool      `json:"savepoint"`
	Path       string    `json:"path,omitempty"`
	Time       time.Time `json:"time"`
	DurationMS int64     `json:"durationMs"`
	Bytes      int64     `json:"bytes"`
	Failure    string    `json:"failure,omitempty"`
}

// Details is what a person wants to see of a run.
type Details struct {
	Graph []Vertex `json:"graph"`
	// Checkpoints and Exceptions are the recent ones, newest first.
	Checkpoints []Checkpoint `json:"checkpoints"`
	Exceptions  []Exception  `json:"exceptions"`
	// Settings are the effective ones, by Flink's configuration keys.
	Settings map[string]string `json:"settings,omitempty"`
	Warnings []string          `json:"warnings,omitempty"`
	// URL leads to the run in Flink's own web interface.
	URL string `json:"url,omitempty"`
}

// Vertex is an operator, or a chain of them, with its metrics.
type Vertex struct {
	ID          string   `json:"id"`
	Name        string   `json:"name"`
	Description string   `json:"description,omitempty"`
	Parallelism int      `json:"parallelism"`
	Inputs      []string `json:"inputs,omitempty"`
	RowsIn      int64    `json:"rowsIn"`
	RowsOut     int64    `json:"rowsOut"`
	// Metrics holds further figures by name, such as "lateRows".
	Metrics map[string]float64 `json:"metrics,omitempty"`
}

// Exception is one failure of a run.
type Exception struct {
	Time time.Time `json:"time"`
	// Task names the operator that failed, if it was one.
	Task string `json:"task,omitempty"`
	// Message is the root cause.
	Message string `json:"message"`
	Trace   string `json:"trace,omitempty"`
}
