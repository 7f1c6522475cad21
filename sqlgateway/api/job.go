package api

import "sluice/control/store"

// JobSettings say how a script runs. What they leave unset is the cluster's, or in an upgrade, as before.
type JobSettings struct {
	Cluster            string           `json:"cluster,omitempty" audit:"true" doc:"Absent for the embedded engine."`
	Parallelism        int              `json:"parallelism,omitempty" doc:"Applies where the script sets none."`
	CheckpointInterval Duration         `json:"checkpointInterval,omitempty"`
	StateBackend       string           `json:"stateBackend,omitempty" enum:"hashmap,rocksdb,forst" doc:"For Flink."`
	StateTTL           Duration         `json:"stateTtl,omitempty"`
	Restart            *RestartStrategy `json:"restart,omitempty" doc:"How the engine restarts the job after a failure."`
	Recovery           string           `json:"recovery,omitempty" enum:"lost,always,never" doc:"When Sluice starts the job again from its last checkpoint: if its engine has lost it (the default), also if it has failed, or never."`
	Overlap            *bool            `json:"overlap,omitempty" doc:"Whether a run may start while another has not ended."`
	TrustFlink         *bool            `json:"trustFlink,omitempty" doc:"Leave the verdict to the cluster: Sluice's own errors are only warnings."`
}

// RestartStrategy is one of Flink's.
type RestartStrategy struct {
	Type     string   `json:"type" enum:"none,fixed-delay,failure-rate,exponential-delay"`
	Attempts int      `json:"attempts,omitempty"`
	Delay    Duration `json:"delay,omitempty"`
}

// State is the condition of a job, a run, a savepoint or a delivery.
type State string

// The states.
const (
	Pending     = State(store.Pending)
	Running     = State(store.Running)
	Restarting  = State(store.Restarting)
	Unreachable = State(store.Unreachable)
	Finished    = State(store.Finished)
	Failed      = State(store.Failed)
	Cancelled   = State(store.Cancelled)
	Stopped     = State(store.Stopped)
)

// Values lists the states.
func (State) Values() []State {
	return Map(store.State("").Values(), func(s store.State) State { return State(s) })
}

// Ended reports whether the state is final.
func (s State) Ended() bool { return store.State(s).Ended() }

// EventType says what happened to a job. A change of state has the state's name.
type EventType string

// Values lists the types.
func (EventType) Values() []EventType {
	return Map(store.EventType("").Values(), func(t store.EventType) EventType { return EventType(t) })
}

// Event is one line of a job's history.
type Event struct {
	ID      string    `json:"id"`
	JobID   string    `json:"job"`
	RunID   string    `json:"run,omitempty"`
	Type    EventType `json:"type"`
	Message string    `json:"message"`
	Created Time      `json:"time"`
}

// EventOf describes a stored event.
func EventOf(row *store.Event) Event {
	return Event{
		ID:      row.ID,
		JobID:   row.JobID,
		RunID:   row.RunID,
		Type:    EventType(row.Type),
		Message: row.Message,
		Created: Time(row.Created),
	}
}
