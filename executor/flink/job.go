package flink

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"

	"sluice/executor"
	"sluice/internal/sql/settings"
)

type job struct {
	State    string
	Type     string `json:"job-type"`
	Vertices []vertex
	Plan     struct {
		Nodes []struct {
			ID     string
			Inputs []struct{ ID string }
		}
	}
}

type vertex struct {
	ID, Name, Status string
	Parallelism      int
	Metrics          struct {
		Read    int64 `json:"read-records"`
		Written int64 `json:"write-records"`
	}
}

func readJob(ctx context.Context, r *rest, run *executor.Run) (*job, error) {
	var j job
	err := r.get(ctx, "/jobs/"+run.ID, &j)
	if hasStatus(err, http.StatusNotFound) {
		return nil, executor.ErrNotFound
	}
	return &j, err
}

func (j *job) state() executor.State {
	working := func(v vertex) bool { return v.Status == "RUNNING" || v.Status == "FINISHED" }
	waiting := func(v vertex) bool { return !working(v) }
	switch j.State {
	case "FINISHED":
		return executor.Finished
	case "FAILED":
		return executor.Failed
	case "CANCELED":
		return executor.Cancelled
	case "INITIALIZING", "CREATED":
		return executor.Starting
	case "CANCELLING":
		return executor.Running
	case "RUNNING": // Flink says so even while no task has a slot.
		if !slices.ContainsFunc(j.Vertices, waiting) || j.Type == "BATCH" && slices.ContainsFunc(j.Vertices, working) {
			return executor.Running
		}
		return executor.Starting
	}
	return executor.Restarting
}

// Status implements executor.Executor.
func (c *Cluster) Status(ctx context.Context, run *executor.Run) (s executor.Status, err error) {
	r, without, err := c.manager(ctx, run)
	if r == nil {
		return *cmp.Or(without, &s), err
	}
	j, err := readJob(ctx, r, run)
	if errors.Is(err, executor.ErrNotFound) && c.Kind != Session { // Its cluster is up, and the runner is at work.
		return executor.Status{State: executor.Starting}, nil
	} else if err != nil {
		return s, err
	}
	s.State = j.state()
	s.Link = r.link("/#/job/" + map[bool]string{true: "completed", false: "running"}[j.state().Ended()] + "/" + run.ID)
	if j.State == "INITIALIZING" {
		return s, nil
	}
	_, inForce, err := c.Settings(ctx, run)
	if err != nil {
		return s, err
	}
	s.SavepointFolder = settings.SavepointFolder.Get(inForce)
	if retains(inForce) {
		s.CheckpointFolder = strings.TrimSuffix(settings.CheckpointFolder.Get(inForce), "/") + "/" + run.ID
	}
	s.Exceptions, err = exceptions(ctx, r, run)
	if err == nil && j.Type != "BATCH" {
		err = readCheckpoints(ctx, r, run, &s)
	}
	return s, err
}

func exceptions(ctx context.Context, r *rest, run *executor.Run) (list []executor.Exception, err error) {
	var answer struct {
		ExceptionHistory struct {
			Entries []struct {
				Stacktrace, TaskName string
				Timestamp            int64
			}
		}
	}
	err = r.get(ctx, "/jobs/"+run.ID+"/exceptions?maxExceptions=10", &answer)
	for _, e := range answer.ExceptionHistory.Entries {
		cause := explain(e.Stacktrace, run.Script)
		list = append(list, executor.Exception{
			Time:     time.UnixMilli(e.Timestamp).UTC(),
			Message:  cause.Message,
			Operator: e.TaskName,
			Span:     cmp.Or(cause.Span, blame(run, e.TaskName, e.Stacktrace)),
			Trace:    packedAnswer.ReplaceAllString(e.Stacktrace, ""), // Masking could not see into it.
		})
	}
	return list, err
}

type checkpoint struct {
	ID        int64
	Status    string
	Savepoint bool   `json:"is_savepoint"`
	Started   int64  `json:"trigger_timestamp"`
	Millis    int64  `json:"end_to_end_duration"`
	Bytes     int64  `json:"state_size"`
	Path      string `json:"external_path"`
	Failure   string `json:"failure_message"`
}

type checkpoints struct {
	Counts  struct{ Completed, Failed int64 }
	Latest  struct{ Completed, Savepoint, Restored *checkpoint }
	History []checkpoint
}

func readCheckpoints(ctx context.Context, r *rest, run *executor.Run, s *executor.Status) error {
	var all checkpoints
	var config struct {
		Interval        int64
		Externalization struct {
			Enabled bool
			Deleted bool `json:"delete_on_cancellation"`
		}
	}
	err := r.get(ctx, "/jobs/"+run.ID+"/checkpoints", &all)
	if err == nil {
		err = r.get(ctx, "/jobs/"+run.ID+"/checkpoints/config", &config)
	}
	if hasStatus(err, http.StatusNotFound) { // A job that never got a graph has none.
		return nil
	}
	if config.Interval < 365*24*time.Hour.Milliseconds() { // Flink's "never" is the greatest number.
		s.Interval = time.Duration(config.Interval) * time.Millisecond
	}
	s.FailedCheckpoints = all.Counts.Failed
	if restored := all.Latest.Restored; restored != nil {
		s.Restored = restored.Path
	}
	if last := all.Latest.Completed; last != nil {
		s.Completed = all.Counts.Completed
		s.CompletedAt = time.UnixMilli(last.Started + last.Millis)
		deleted := s.State == executor.Finished || s.State == executor.Cancelled && config.Externalization.Deleted
		if config.Externalization.Enabled && !deleted && !strings.HasPrefix(last.Path, "<") {
			s.Latest = last.Path
			s.CheckpointFolder = last.Path[:max(strings.LastIndex(last.Path, "/"), 0)]
		}
	}
	for _, h := range all.History {
		state := strings.Replace(strings.ToLower(h.Status), "in_progress", "pending", 1)
		s.Checkpoints = append(s.Checkpoints, executor.Checkpoint{
			Number:    h.ID,
			State:     state,
			Savepoint: h.Savepoint,
			Started:   time.UnixMilli(h.Started).UTC(),
			Millis:    max(h.Millis, 0),
			Bytes:     h.Bytes,
			Path:      h.Path,
			Error:     h.Failure,
		})
	}
	return err
}

// Savepoint implements executor.Executor.
func (c *Cluster) Savepoint(ctx context.Context, run *executor.Run, request executor.SavepointRequest) (string, error) {
	r, _, err := c.manager(ctx, run)
	if r == nil {
		return "", cmp.Or(err, executor.ErrNotFound)
	}
	var result struct {
		Operation struct {
			Location string
			Failure  *struct {
				Trace string `json:"stack-trace"`
			} `json:"failure-cause"`
		}
	}
	base := "/jobs/" + run.ID
	err = r.get(ctx, base+"/savepoints/"+request.Trigger, &result)
	if result.Operation.Failure != nil {
		return "", explain(result.Operation.Failure.Trace, nil)
	} else if !hasStatus(err, http.StatusNotFound) {
		return result.Operation.Location, err
	}
	// Flink forgets an outcome after some minutes, but not the savepoint itself.
	var all checkpoints
	err = r.get(ctx, base+"/checkpoints", &all)
	if err != nil {
		return "", err
	} else if last := all.Latest.Savepoint; last != nil && strings.Contains(last.Path, request.Trigger) {
		return last.Path, nil
	}
	if request.Stop {
		err = r.call(ctx, http.MethodPost, base+"/stop", map[string]any{
			"targetDirectory": request.Folder,
			"drain":           request.Drain,
			"triggerId":       request.Trigger,
		}, nil)
	} else {
		err = r.call(ctx, http.MethodPost, base+"/savepoints", map[string]any{
			"target-directory": request.Folder,
			"triggerId":        request.Trigger,
		}, nil)
	}
	if refused, ok := errors.AsType[*restError](err); ok && refused.status < http.StatusInternalServerError {
		return "", explain(refused.text, nil)
	}
	return "", err
}

// Cancel implements executor.Executor.
func (c *Cluster) Cancel(ctx context.Context, run *executor.Run) error {
	r, _, err := c.manager(ctx, run)
	if r != nil {
		err = r.call(ctx, http.MethodPatch, "/jobs/"+run.ID+"?mode=cancel", nil, nil)
	}
	switch {
	case c.Kind != Session && (r == nil && err == nil || hasStatus(err, http.StatusNotFound)): // It has no job yet.
		return c.Release(ctx, run)
	case hasStatus(err, http.StatusNotFound):
		return executor.ErrNotFound
	case hasStatus(err, http.StatusConflict): // It has ended.
		return nil
	}
	return err
}

// Release implements executor.Executor.
func (c *Cluster) Release(ctx context.Context, run *executor.Run) error {
	if c.Kind == Session {
		return c.deleteBundles(ctx, run.ID)
	}
	r, without, err := c.manager(ctx, run)
	switch {
	case r != nil:
		return r.call(ctx, http.MethodDelete, "/cluster", nil, nil)
	case errors.Is(err, executor.ErrNotFound), err == nil && without.State.Ended():
		return nil
	case err == nil && c.Kind == YARN:
		return c.killOnYARN(ctx, run)
	}
	return err
}
