package jobs

import (
	"sluice/control/store"
	"sluice/executor"
	"sluice/internal/connector"
	"sluice/internal/sql/diag"
	"sluice/sqlgateway/api"
)

// Job is a saved script with its versions and its runs.
type Job struct {
	ID      string `json:"id"`
	Name    string `json:"name"`
	Version int    `json:"version" doc:"The one that a start uses."`
	RunID   string `json:"run,omitempty" doc:"The run that the fields below are of: the newest that has not ended, or else the last to end."`
	Outcome
	// Cancelling repeats what Want says, for clients that came before it.
	Cancelling bool     `json:"cancelling,omitempty" doc:"Set from a request to cancel until the job has ended."`
	Created    api.Time `json:"created"`
}

func jobOf(row *store.Job) *Job {
	return &Job{
		ID:         row.ID,
		Name:       row.Name,
		Version:    row.Version,
		RunID:      row.RunID,
		Outcome:    outcomeOf(row.Outcome),
		Cancelling: row.Want == store.WantCancel,
		Created:    api.Time(row.Created),
	}
}

// Run is one start of a job.
type Run struct {
	ID      string `json:"id"`
	JobID   string `json:"job"`
	Version int    `json:"version"`
	Cause   string `json:"cause" enum:"submit,start,run,rescale,upgrade,rollback,recover,adopt"`
	Outcome
	AfterRun string   `json:"after,omitempty" doc:"The run whose end it waits for."`
	Created  api.Time `json:"created"`
}

func runOf(row *store.Run) *Run {
	return &Run{
		ID:       row.ID,
		JobID:    row.JobID,
		Version:  row.Version,
		Cause:    row.Cause,
		Outcome:  outcomeOf(row.Outcome),
		AfterRun: row.AfterRun,
		Created:  api.Time(row.Created),
	}
}

// Outcome is how a run is going, or how it has ended.
type Outcome struct {
	State    api.State `json:"state"`
	Want     string    `json:"want,omitempty" enum:"cancel,stop,drain" doc:"Set from a request to end until it has."`
	Error    string    `json:"error,omitempty" doc:"Why it failed, or why it is not running well."`
	Report   Report    `json:"report"`
	Cluster  string    `json:"cluster,omitempty" doc:"Absent for the embedded engine."`
	EngineID string    `json:"engineId,omitempty" doc:"On Flink, the id of its job."`
	Started  api.Time  `json:"started,omitempty"`
	Ended    api.Time  `json:"ended,omitempty"`
	Seen     api.Time  `json:"seen,omitempty" doc:"When the engine last answered for it."`
}

func outcomeOf(o store.Outcome) Outcome {
	return Outcome{
		State:    api.State(o.State),
		Want:     string(o.Want),
		Error:    o.Error,
		Report:   reportOf(o.Report),
		Cluster:  o.Cluster,
		EngineID: o.EngineID,
		Started:  api.Time(o.Started),
		Ended:    api.Time(o.Ended),
		Seen:     api.Time(o.Seen),
	}
}

// Report is what is known of a run's progress.
type Report struct {
	RowsRead    int64               `json:"rowsRead"`
	RowsWritten int64               `json:"rowsWritten"`
	Restarts    int                 `json:"restarts,omitempty" doc:"How often it has failed and been restarted by its engine."`
	Restored    string              `json:"restored,omitempty" doc:"What it started from, by the engine's own record."`
	Checkpoint  api.Time            `json:"checkpoint,omitempty" doc:"When it last completed a checkpoint."`
	Link        string              `json:"link,omitempty" doc:"Its page in Flink's web interface."`
	Warnings    []string            `json:"warnings,omitempty" doc:"What was doubtful in the script or in its input."`
	Diagnostics []diag.Located      `json:"diagnostics,omitempty" doc:"The error at its place in the script, where that is known."`
	Printed     []string            `json:"printed,omitempty" doc:"The last lines that the print connector wrote."`
	Sync        *connector.Transfer `json:"sync,omitempty" doc:"The figures of a sync job on the embedded engine."`

	Waiting           *executor.Wait `json:"waiting,omitempty" doc:"The outage that it is waiting out."`
	FailedCheckpoints int64          `json:"failedCheckpoints,omitempty"`
	Lag               *int64         `json:"lag,omitempty" doc:"The records that its sources have yet to read, if they can tell."`
	Watermark         api.Time       `json:"watermark,omitempty" doc:"The least of its operators' watermarks, if it has any."`
}

func reportOf(r store.Report) Report {
	return Report{
		RowsRead:    r.RowsRead,
		RowsWritten: r.RowsWritten,
		Restarts:    r.Restarts,
		Restored:    r.Restored,
		Checkpoint:  api.Time(r.Checkpoint),
		Link:        r.Link,
		Warnings:    r.Warnings,
		Diagnostics: r.Diagnostics,
		Printed:     r.Printed,
		Sync:        r.Sync,

		Waiting:           r.Waiting,
		FailedCheckpoints: r.FailedCheckpoints,
		Lag:               r.Lag,
		Watermark:         api.Time(r.Watermark),
	}
}
