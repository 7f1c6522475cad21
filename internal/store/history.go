package store

import (
	"context"
	"fmt"
	"slices"
	"time"

	"gorm.io/gorm/clause"
)

// Savepoint is something to restore a job from, or an attempt at one.
type Savepoint struct {
	ID        string `json:"id"`
	Workspace string `json:"-"`
	JobID     string `json:"job"`
	RunID     string `json:"run"`
	Version   int    `json:"version"`
	Kind      string `json:"kind" enum:"manual,stop,checkpoint" doc:"A checkpoint is the last one that a run has left."`
	State     State  `json:"state" doc:"pending, finished or failed."`
	Folder    string `json:"folder,omitempty"`
	Path      string `json:"path,omitempty"`
	Error     string `json:"error,omitempty"`
	Created   Time   `json:"created"`
}

// The kinds of savepoint.
const (
	ManualSavepoint = "manual"
	StopSavepoint   = "stop"
	LastCheckpoint  = "checkpoint"
)

// AddSavepoint stores a run's savepoint. One without a path is pending, and goes into a folder of its own.
func (c *JobChange) AddSavepoint(run *Run, kind, folder, path string) *Savepoint {
	p := &Savepoint{ID: NewID(), Workspace: run.Workspace, JobID: run.JobID, RunID: run.ID, Version: run.Version, Kind: kind, State: Finished, Path: path, Created: Now()}
	if path == "" {
		p.State, p.Folder = Pending, folder+"/"+p.ID
	}
	c.SaveSavepoint(p)
	return p
}

// SaveSavepoint stores what has become of a savepoint.
func (c *JobChange) SaveSavepoint(p *Savepoint) { c.keep(c.tx.Save(p).Error) }

// PendingSavepoints lists those of a run, the oldest first.
func (c *JobChange) PendingSavepoints(run *Run) (list []*Savepoint) {
	c.keep(c.tx.Where("job_id = ? AND run_id = ? AND state = ?", run.JobID, run.ID, Pending).Order("id").Find(&list).Error)
	return list
}

// OpenSavepoints lists a run's pending savepoints, and the one that it has been stopped with.
func (s *Store) OpenSavepoints(ctx context.Context, run *Run) (list []*Savepoint, err error) {
	return list, s.db.WithContext(ctx).Where("job_id = ? AND run_id = ? AND (state = ? OR state = ? AND kind = ?)", run.JobID, run.ID, Pending, Finished, StopSavepoint).Order("id").Find(&list).Error
}

// Savepoint reads one savepoint of a job.
func (s *Store) Savepoint(ctx context.Context, workspace, job, id string) (*Savepoint, error) {
	return one[Savepoint](s.in(ctx, workspace).Where("job_id = ? AND id = ?", job, id), "savepoint", id)
}

// Savepoints lists a job's savepoints, the newest first.
func (s *Store) Savepoints(ctx context.Context, workspace, job string, p Paging) (Page[*Savepoint], error) {
	return newestFirst(s.in(ctx, workspace).Where("job_id = ?", job), p, func(p *Savepoint) string { return p.ID })
}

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
)

// Alerts are the types that webhooks get unless they choose.
var Alerts = []EventType{EventType(Failed), RepeatedRestarts, StaleCheckpoint, LongUnreachable, RolledBack}

// Values lists the types.
func (EventType) Values() []EventType {
	all := []EventType{Requested, SavepointTaken, SavepointFailed, Exception, RepeatedRestarts, StaleCheckpoint, LongUnreachable, RolledBack}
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
	e := Event{ID: NewID(), Workspace: c.Job.Workspace, JobID: c.Job.ID, Type: kind, Message: fmt.Sprintf(format, args...), Created: Now()}
	if run != nil {
		e.RunID = run.ID
	}
	c.keep(c.tx.Create(&e).Error)
	var hooks []*Webhook
	c.keep(c.tx.Where("workspace = ? AND job_id IN ?", e.Workspace, []string{"", e.JobID}).Find(&hooks).Error)
	for _, hook := range hooks {
		if slices.Contains(hook.Events, kind) {
			c.keep(c.tx.Create(newDelivery(hook, Alert{e, c.Job.Name})).Error)
		}
	}
}

// Events lists the history of a job, or of one run of it, the newest first.
func (s *Store) Events(ctx context.Context, workspace, job, run string, p Paging) (Page[*Event], error) {
	return newestFirst(s.in(ctx, workspace).Where(&Event{JobID: job, RunID: run}), p, func(e *Event) string { return e.ID })
}

// Stray is a job on a cluster that no run answers for any more, and that may still be there or come back.
type Stray struct {
	// ID is the engine's.
	ID, Workspace, Cluster string
	JobID, RunID           string
	// Server, while it is alive, is using the job for a debug session.
	Server  string
	Expires Time
}

// AddStray has a run's job on its cluster watched for a time.
func (c *JobChange) AddStray(run *Run, watch time.Duration) {
	if run.Cluster != "" {
		c.keep(c.tx.Clauses(clause.OnConflict{UpdateAll: true}).Create(&Stray{run.EngineID, run.Workspace, run.Cluster, run.JobID, run.ID, "", Now().Add(watch)}).Error)
	}
}

// ForgetStray ends the watch within a change.
func (c *JobChange) ForgetStray(id string) { c.keep(c.tx.Delete(&Stray{ID: id}).Error) }

// SaveStray stores a stray that belongs to no job.
func (s *Store) SaveStray(ctx context.Context, stray *Stray) error {
	return s.db.WithContext(ctx).Clauses(clause.OnConflict{UpdateAll: true}).Create(stray).Error
}

// ForgetStray ends the watch.
func (s *Store) ForgetStray(ctx context.Context, id string) error {
	return s.db.WithContext(ctx).Delete(&Stray{ID: id}).Error
}

// Strays lists those that no living server uses; a job's id, if given, selects among them.
func (s *Store) Strays(ctx context.Context, job string) (strays []*Stray, err error) {
	return strays, s.db.WithContext(ctx).Where(&Stray{JobID: job}).Where("server NOT IN " + s.aliveServers()).Find(&strays).Error
}
