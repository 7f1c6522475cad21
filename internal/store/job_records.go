package store

import (
	"sluice/internal/diag"
)

// State is the observed condition of a job or a run.
type State string

// The states. The last four are final, until someone starts the job again.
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

// Values lists the states.
func (State) Values() []State {
	return []State{Pending, Running, Restarting, Unreachable, Finished, Failed, Cancelled, Stopped}
}

// Ended reports whether the state is final.
func (s State) Ended() bool { return s == Finished || s == Failed || s == Cancelled || s == Stopped }

// Job is a script that has been given a name, versions and runs.
type Job struct {
	ID          string `json:"id"`
	Workspace   string `json:"-"`
	Name        string `json:"name"`
	Cluster     string `json:"cluster,omitempty" doc:"Absent for the embedded engine."`
	State       State  `json:"state"`
	Settled     bool   `json:"settled" doc:"False while a start, stop, cancellation, rescale or upgrade is under way."`
	Error       string `json:"error,omitempty" doc:"Why the job failed, or why the last operation did."`
	Version     int    `json:"version" doc:"The version that runs, or that the next start uses."`
	Versions    int    `json:"versions" doc:"The highest version."`
	Parallelism int    `json:"parallelism,omitempty" doc:"Absent when it is left to the script or the engine."`
	Policy      Policy `json:"policy" gorm:"serializer:json"`
	RunID       string `json:"-"`
	Run         *Run   `json:"run,omitempty" gorm:"-" doc:"The current run."`
	// Active is set while any run is live.
	Active     bool   `json:"-"`
	LeaseOwner string `json:"-"`
	LeaseToken int64  `json:"-"`
	Created    Time   `json:"created"`
	Updated    Time   `json:"updated"`
}

// Policy says what Sluice does about a job unasked.
type Policy struct {
	Restart         string   `json:"restart,omitempty" enum:"on-loss,on-failure,never" doc:"When to start again from the last checkpoint: when the engine lost the job (the default), also when it failed, or never."`
	Attempts        int      `json:"attempts,omitempty" doc:"The most restarts in a row without progress. Default 10."`
	Delay           Duration `json:"delay,omitempty" doc:"The wait before a restart after a failure. Default 10s."`
	Overlap         string   `json:"overlap,omitempty" enum:"forbid,queue,allow" doc:"What becomes of a scheduled run while another is live. Default forbid."`
	AlertRestarts   int      `json:"alertRestarts,omitempty" doc:"The number of restarts that raises an alert. Default 3."`
	StaleCheckpoint Duration `json:"staleCheckpoint,omitempty" doc:"The age of the last checkpoint that raises an alert. Default: ten intervals, and at least 5m."`
}

// Program is a frozen script with all that it needs to run. The jobs package reads its Body.
type Program struct {
	ID        string
	Workspace string
	JobID     string
	Body      []byte
}

// Version numbers one of a job's programs. It never changes.
type Version struct {
	Workspace string `json:"-"`
	JobID     string `json:"-"`
	Number    int    `json:"number"`
	ProgramID string `json:"-"`
	Comment   string `json:"comment,omitempty"`
	Created   Time   `json:"created"`
}

// Cause says why a run was started.
type Cause string

// The causes.
const (
	BySubmit   Cause = "submit"
	ByAdoption Cause = "adopt"
	ByStart    Cause = "start"
	BySchedule Cause = "schedule"
	ByRestart  Cause = "restart"
	ByRescale  Cause = "rescale"
	ByUpgrade  Cause = "upgrade"
	ByRollback Cause = "rollback"
)

// Values lists the causes.
func (Cause) Values() []Cause {
	return []Cause{BySubmit, ByAdoption, ByStart, BySchedule, ByRestart, ByRescale, ByUpgrade, ByRollback}
}

// Run is one execution of a job, from one start to one end.
type Run struct {
	ID           string         `json:"id"`
	Workspace    string         `json:"-"`
	JobID        string         `json:"job"`
	Version      int            `json:"version"`
	ProgramID    string         `json:"-"`
	Cause        Cause          `json:"cause"`
	State        State          `json:"state"`
	Desired      State          `json:"desired" doc:"The state that the reconciler works toward."`
	Parallelism  int            `json:"parallelism,omitempty"`
	Step         int            `json:"step" doc:"The step of a batch script that runs, from 0."`
	Steps        int            `json:"steps"`
	EngineID     string         `json:"engineId" doc:"The id of this step's job in the engine."`
	RestoreFrom  string         `json:"restoreFrom,omitempty" doc:"The savepoint or checkpoint that the run was told to start from."`
	Restored     string         `json:"restored,omitempty" doc:"What the engine's own record says it started from."`
	RestorePoint string         `json:"restorePoint,omitempty" doc:"The newest state that a later run can start from."`
	Restarts     int            `json:"restarts" doc:"How often the engine has restarted this run."`
	RowCounts    *RowCounts     `json:"rows,omitempty" gorm:"serializer:json"`
	Error        string         `json:"error,omitempty"`
	Diagnostics  []diag.Located `json:"diagnostics,omitempty" gorm:"serializer:json" doc:"The error at its place in the script, where that is known."`
	NextID       string         `json:"next,omitempty" doc:"The run that was started automatically in this one's place."`
	// Log is the end of the engine's log, kept when the run ends.
	Log []string `json:"-" gorm:"serializer:json"`
	// Live is set until the run has ended and the engine has released it.
	Live     bool     `json:"-"`
	Progress Progress `json:"-" gorm:"serializer:json"`
	Created  Time     `json:"created"`
	Started  Time     `json:"started,omitempty"`
	Ended    Time     `json:"ended,omitempty"`
	LastSeen Time     `json:"lastSeen,omitempty" doc:"When the engine last reported on the run."`
}

// RowCounts sums the rows of a run's sources and sinks.
type RowCounts struct {
	Read    int64 `json:"read"`
	Written int64 `json:"written"`
}

// Progress is the reconciler's memory of a run: all that another server needs to carry on.
type Progress struct {
	// After is the run that must end first. With Inherit, this run starts from its state.
	After     string `json:"after,omitempty"`
	Inherit   bool   `json:"inherit,omitempty"`
	NotBefore Time   `json:"notBefore,omitempty"`
	// AllowUnmatched drops the state that no operator claims.
	AllowUnmatched bool `json:"allowUnmatched,omitempty"`
	// OffsetsOf is the program that wrote RestoreFrom, until all but its sources' positions are taken out.
	OffsetsOf string `json:"offsetsOf,omitempty"`
	// Fallback is the run to bring back, until this one has proved itself.
	Fallback string `json:"fallback,omitempty"`
	Attempt  int    `json:"attempt,omitempty"`

	// Sent is stored before the present step is submitted, Accepted once the engine has it, and
	// Running when it was first seen to run.
	Sent     Time `json:"sent,omitempty"`
	Accepted bool `json:"accepted,omitempty"`
	Running  Time `json:"running,omitempty"`
	// Earlier sums the rows of the steps that have finished.
	Earlier RowCounts `json:"earlier,omitzero"`

	CheckpointDir string `json:"checkpointDir,omitempty"`
	// Checkpointed is the time of the run's own last checkpoint.
	Checkpointed Time `json:"checkpointed,omitempty"`
	// Resumable says that RestorePoint is kept current, so that a restart repeats little.
	Resumable bool `json:"resumable,omitempty"`
	// StoppedAt is the savepoint at which the run was stopped.
	StoppedAt string `json:"stoppedAt,omitempty"`

	// Silent is since when the engine has not answered, and Absent since when it has not known the run.
	Silent Time `json:"silent,omitempty"`
	Absent Time `json:"absent,omitempty"`
	// Lost marks a run that was failed for its absence, and may yet come back.
	Lost bool `json:"lost,omitempty"`

	// What has been alerted, so that it is not alerted again.
	AlertedRestarts int  `json:"alertedRestarts,omitempty"`
	AlertedStale    bool `json:"alertedStale,omitempty"`
	AlertedSilent   bool `json:"alertedSilent,omitempty"`
}

// Savepoint is a request for a savepoint, and its outcome. ID is the engine's trigger id.
type Savepoint struct {
	ID        string `json:"id"`
	Workspace string `json:"-"`
	JobID     string `json:"job"`
	RunID     string `json:"run"`
	Version   int    `json:"version"`
	Stop      bool   `json:"stop" doc:"Whether the run was to end with it."`
	State     State  `json:"state" enum:"pending,finished,failed"`
	Dir       string `json:"-"`
	Path      string `json:"path,omitempty"`
	Error     string `json:"error,omitempty"`
	Created   Time   `json:"created"`
}

// Event is one line of a job's history.
type Event struct {
	ID        string `json:"id"`
	Workspace string `json:"-"`
	JobID     string `json:"-"`
	RunID     string `json:"run,omitempty"`
	Kind      string `json:"kind" doc:"A state that the run entered, or: request, savepoint, restore, step, alert."`
	Message   string `json:"message"`
	Created   Time   `json:"time"`
}

// IdempotencyKey remembers what a request made, so that its repeat makes nothing.
type IdempotencyKey struct {
	Workspace   string `gorm:"primaryKey"`
	ID          string `gorm:"primaryKey"`
	Fingerprint string
	JobID       string
	RunID       string
}
