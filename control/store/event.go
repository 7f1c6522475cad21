package store

import (
	"context"
	"fmt"
	"slices"
)

// EventType says what happened to a job. A change of state has the state's name.
type EventType string

// The types of event, beside the states.
const (
	Requested        EventType = "requested"
	SavepointTaken   EventType = "savepoint"
	SavepointFailed  EventType = "savepoint_failed"
	Exception        EventType = "exception"
	RepeatedRestarts EventType = "repeated_restarts"
	StaleCheckpoint  EventType = "stale_checkpoint"
	LongUnreachable  EventType = "long_unreachable"
	RolledBack       EventType = "rolled_back"
	Waiting          EventType = "waiting"
	CheckpointFailed EventType = "checkpoint_failed"
	Lagging          EventType = "lagging"
	Recovered        EventType = "recovered"
)

// Alerts are the types that webhooks get unless they choose.
var Alerts = []EventType{EventType(Failed), RepeatedRestarts, StaleCheckpoint, LongUnreachable, RolledBack, Lagging, Recovered}

// Values lists the types.
func (EventType) Values() []EventType {
	all := []EventType{
		Requested, SavepointTaken, SavepointFailed, Exception, RepeatedRestarts, StaleCheckpoint, LongUnreachable, RolledBack,
		Waiting, CheckpointFailed, Lagging, Recovered,
	}
	for _, state := range State("").Values() {
		all = append(all, EventType(state))
	}
	return all
}

// Event is one line of a job's history.
type Event struct {
	ID        string    `json:"id"`
	Workspace string    `json:"-"`
	JobID     string    `json:"job"`
	RunID     string    `json:"run,omitempty"`
	Type      EventType `json:"type"`
	Message   string    `json:"message"`
	Created   Time      `json:"time"`
}

// Note adds to the history of a run, or with nil of the job, and queues it for the webhooks that want it.
func (c *JobChange) Note(run *Run, kind EventType, format string, args ...any) {
	c.note(run, kind, fmt.Sprintf(format, args...), func(hook *Webhook) bool { return hook.takes(kind) })
}

// NoteRecovery adds that some troubles are over. A webhook is not told of the end of what it never hears about, unless
// it takes nothing but recoveries.
func (c *JobChange) NoteRecovery(run *Run, troubles []EventType, message string) {
	c.note(run, Recovered, message, func(hook *Webhook) bool {
		return hook.takes(Recovered) && (len(hook.Events) == 1 || slices.ContainsFunc(troubles, hook.takes))
	})
}

func (c *JobChange) note(run *Run, kind EventType, message string, wants func(*Webhook) bool) {
	e := Event{ID: NewID(), Workspace: c.Job.Workspace, JobID: c.Job.ID, Type: kind, Message: message, Created: Now()}
	if run != nil {
		e.RunID = run.ID
	}
	c.keep(c.tx.Create(&e).Error)
	c.Noted = append(c.Noted, e)

	var hooks []*Webhook
	c.keep(c.tx.Where("workspace = ? AND job_id IN ?", e.Workspace, []string{"", e.JobID}).Find(&hooks).Error)
	for _, hook := range hooks {
		if wants(hook) {
			c.keep(c.tx.Create(newDelivery(hook, Alert{e, c.Job.Name})).Error)
		}
	}
}

// Events lists the history of a job, or of one run of it, the newest first.
func (s *Store) Events(ctx context.Context, workspace, job, run string, p Paging) (Page[*Event], error) {
	return newestFirst(s.in(ctx, workspace).Where(&Event{JobID: job, RunID: run}), p, func(e *Event) string { return e.ID })
}
