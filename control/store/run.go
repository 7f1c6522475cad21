package store

import (
	"context"
	"encoding/json"
	"slices"

	"sluice/executor"
	"sluice/internal/connector"
	"sluice/internal/sql/diag"
)

// State is the observed condition of a run.
type State string

// The states.
const (
	Pending     State = "pending"
	Running     State = "running"
	Restarting  State = "restarting"
	Unreachable State = "unreachable"
	Finished    State = "finished"
	Failed      State = "failed"
	Cancelled   State = "cancelled"
	Stopped     State = "stopped"
)

var liveStates = []State{Pending, Running, Restarting, Unreachable}

// Values lists the states.
func (State) Values() []State {
	return append(slices.Clip(liveStates), Finished, Failed, Cancelled, Stopped)
}

// Ended reports whether the state is final.
func (s State) Ended() bool { return !slices.Contains(liveStates, s) }

// Want is how a run has been asked to end.
type Want string

// The ways to end a run. Draining is stopping after every window has fired.
const (
	WantCancel Want = "cancel"
	WantStop   Want = "stop"
	WantDrain  Want = "drain"
)

// Outcome is what a job shows of a run.
type Outcome struct {
	State    State
	Want     Want
	Error    string
	Report   Report `gorm:"serializer:json"`
	Cluster  string
	EngineID string
	Started  Time
	Ended    Time
	Seen     Time
}

// Report is what is known of a run's progress.
type Report struct {
	RowsRead    int64          `json:"rowsRead"`
	RowsWritten int64          `json:"rowsWritten"`
	Restarts    int            `json:"restarts,omitempty"`
	Restored    string         `json:"restored,omitempty"`
	Checkpoint  Time           `json:"checkpoint,omitempty"`
	Link        string         `json:"link,omitempty"`
	Warnings    []string       `json:"warnings,omitempty"`
	Diagnostics []diag.Located `json:"diagnostics,omitempty"`
	Printed     []string       `json:"printed,omitempty"`
	// Waiting is the outage that the run is waiting out.
	Waiting           *executor.Wait `json:"waiting,omitempty"`
	FailedCheckpoints int64          `json:"failedCheckpoints,omitempty"`
	// Lag is nil if no source can tell.
	Lag       *int64 `json:"lag,omitempty"`
	Watermark Time   `json:"watermark,omitzero"`
	// Sync is the closing statistics of a copy.
	Sync *connector.Transfer `json:"sync,omitempty"`
}

// Run is one start of a job.
type Run struct {
	ID        string
	Workspace string
	JobID     string
	Version   int
	Cause     string
	Outcome
	// AfterRun is the run whose end it waits for.
	AfterRun       string
	Orders         Orders   `gorm:"serializer:json"`
	Progress       Progress `gorm:"serializer:json"`
	IdempotencyKey *string
	Fingerprint    string
	Owner          string
	Fence          int64
	Created        Time
	// SavepointPending is no column. Only ClaimableRuns fills it in.
	SavepointPending bool `gorm:"->"`
}

// Orders say how a run is to start.
type Orders struct {
	// Parallelism overrides the version's, and the script's.
	Parallelism int `json:"parallelism,omitempty"`
	// Restore is nil for empty state. While the run waits for another, its path may be missing.
	Restore *executor.Restore `json:"restore,omitempty"`
	// Displaced is the job's latest state, if Restore names other state. It stays the latest until that is restored.
	Displaced *executor.Restore `json:"displaced,omitempty"`
	// Fallback is what to bring back if the run does not start.
	Fallback *Fallback `json:"fallback,omitempty"`
	// OwnProgram says that the run has a program attached, for its own variables.
	OwnProgram bool `json:"ownProgram,omitempty"`
	// Location is where an incremental read begins.
	Location *Location `json:"location,omitempty"`
}

// Fallback describes the run that another is to replace.
type Fallback struct {
	Version int    `json:"version"`
	Cluster string `json:"cluster,omitempty"`
	Orders  Orders `json:"orders"`
	Run     string `json:"run"`
}

// Progress is what the owner of a run leaves for the next owner.
type Progress struct {
	// Step is the one that runs, and Before is the report of those before it.
	Step   int    `json:"step,omitempty"`
	Before Report `json:"before,omitzero"`
	// Sent is set before the step is first submitted, with the engine's Epoch. That is then kept up to date for
	// as long as the engine knows the step.
	Sent  Time   `json:"sent,omitzero"`
	Epoch string `json:"epoch,omitempty"`
	// Known says that the engine has reported the step, and Up that the start is confirmed.
	Known bool `json:"known,omitempty"`
	Up    bool `json:"up,omitempty"`
	// AbortReason is why the reconciler is cancelling the run, which will then count as failed.
	AbortReason string `json:"doom,omitempty"`
	// Lost marks a run that ended by vanishing, so that it may yet come back.
	Lost bool `json:"lost,omitempty"`
	// Resume is what a run after this one starts from, if there is anything.
	Resume           *executor.Restore `json:"resume,omitempty"`
	LastCheckpoint   string            `json:"lastCheckpoint,omitempty"`
	CheckpointFolder string            `json:"checkpointFolder,omitempty"`
	SavepointFolder  string            `json:"savepointFolder,omitempty"`
	LastException    Time              `json:"lastException,omitzero"`
	// Alerted lists the conditions that have been alerted on, and still hold.
	Alerted []EventType `json:"alerted,omitempty"`
	// Location is where an incremental read ends.
	Location *Location `json:"location,omitempty"`
}

// Submitted reports whether the current step may have reached its engine.
func (p Progress) Submitted() bool { return p.Sent != 0 || p.Known }

// Details are a run's graph, checkpoints and failures, as last seen.
type Details struct {
	Vertices    []executor.Vertex       `json:"operators"`
	Checkpoints []executor.Checkpoint   `json:"checkpoints"`
	Exceptions  []executor.Exception    `json:"exceptions"`
	Samples     []Sample                `json:"samples"`
	Dirty       []connector.DirtyRecord `json:"dirty,omitempty"`
}

// Sample is a run's progress at one time.
type Sample struct {
	Time        Time  `json:"time"`
	RowsRead    int64 `json:"rowsRead"`
	RowsWritten int64 `json:"rowsWritten"`
	Lag         int64 `json:"lag"`
	Watermark   Time  `json:"watermark,omitzero"`
}

// The kinds of attachment.
const (
	AttachedProgram = "program"
	AttachedDetails = "details"
)

type runAttachment struct {
	RunID   string `gorm:"primaryKey"`
	Kind    string `gorm:"primaryKey"`
	Content string
}

// Attach stores a value beside a run.
func (c *JobChange) Attach(run *Run, kind string, value any) {
	content, err := json.Marshal(value)
	c.keep(err)
	row := &runAttachment{RunID: run.ID, Kind: kind, Content: string(content)}
	c.keep(c.tx.Clauses(upsert).Create(row).Error)
}

// Attachment reads what Attach has stored, and leaves value alone if there is nothing.
func (s *Store) Attachment(ctx context.Context, run, kind string, value any) error {
	var rows []runAttachment
	err := s.db.WithContext(ctx).Where("run_id = ? AND kind = ?", run, kind).Find(&rows).Error
	if err != nil || len(rows) == 0 {
		return err
	}
	return json.Unmarshal([]byte(rows[0].Content), value)
}

// Run reads one run.
func (s *Store) Run(ctx context.Context, workspace, id string) (*Run, error) {
	return one[Run](s.in(ctx, workspace).Where("id = ?", id), "run", id)
}

// RunByKey finds the run of a job that was started under an idempotency key.
func (s *Store) RunByKey(ctx context.Context, workspace, job, key string) (*Run, error) {
	return one[Run](s.in(ctx, workspace).Where("job_id = ? AND idempotency_key = ?", job, key), "run with the key", key)
}

// Runs lists a job's runs, the newest first.
func (s *Store) Runs(ctx context.Context, workspace, job string, p Paging) (Page[*Run], error) {
	return newestFirst(s.in(ctx, workspace).Where("job_id = ?", job), p, func(r *Run) string { return r.ID })
}

// LiveRuns lists a workspace's runs that have not ended.
func (s *Store) LiveRuns(ctx context.Context, workspace string) ([]*Run, error) {
	return all[Run](s.in(ctx, workspace).Where("state IN ?", liveStates).Order("id"))
}

// Location is how far an incremental read has come.
type Location struct {
	// Of names the read.
	Of    string `json:"of"`
	Value string `json:"value"`
}

// NextLocation is where the run after this one begins an incremental read. Only a finished run moves it on.
func (r *Run) NextLocation() *Location {
	switch {
	case r == nil:
		return nil
	case r.State == Finished && r.Progress.Location != nil:
		return r.Progress.Location
	}
	return r.Orders.Location
}
