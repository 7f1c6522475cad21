package sqlgateway

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"sluice/control/reconciler"
	"sluice/control/store"
	"sluice/executor"
	"sluice/internal/base/fault"
)

// RunRequest starts a saved job anew, as a scheduler does.
type RunRequest struct {
	Query
	Variables      map[string]string `json:"variables,omitempty" doc:"They replace the job's own of the same names, for this run."`
	Empty          bool              `json:"empty,omitempty" doc:"Needed if the job has left state, which a run does not restore."`
	IdempotencyKey string            `json:"-" header:"Idempotency-Key" doc:"A repeat of the request with the same key gives the same run."`
}

// StartRun adds a run of a job's current version.
func (w *Workspace) StartRun(ctx context.Context, q RunRequest) (*store.Run, error) {
	run, err := w.addRun(ctx, q)
	if q.IdempotencyKey != "" && err != nil { // A twin of the request may have been quicker.
		if twin, absent := w.store.RunByKey(ctx, w.name, q.ID, store.Digest(q.IdempotencyKey)); absent == nil {
			run, err = twin, nil
		}
	}
	if err != nil {
		return nil, err
	}
	if run.Fingerprint != store.Digest(q) {
		return nil, fault.Conflict.New("this Idempotency-Key was used for another request, which made run %s", run.ID)
	}
	w.jobs.Wake(q.ID)
	return w.GetRun(ctx, Query{run.ID, q.Waiting})
}

func (w *Workspace) addRun(ctx context.Context, q RunRequest) (run *store.Run, err error) {
	var key *string
	if q.IdempotencyKey != "" {
		key = new(store.Digest(q.IdempotencyKey))
		if run, err := w.store.RunByKey(ctx, w.name, q.ID, *key); fault.KindOf(err) != fault.NotFound {
			return run, err
		}
	}
	job, program, err := w.current(ctx, q.ID)
	if err == nil && len(q.Variables) > 0 {
		program, _, err = w.program(ctx, JobSettings{}.over(program.Definition, Script{Variables: keepVariables(q.Variables, program)}), program)
	}
	if err != nil {
		return nil, err
	}
	_, err = w.store.ChangeJob(ctx, w.name, q.ID, func(c *store.JobChange) error {
		switch {
		case c.Job.Version != job.Version:
			return fault.Conflict.New("the job is being changed; try again")
		case len(c.Live) > 0 && !program.Overlap:
			return fault.Conflict.New("run %s has not ended, and the job's runs may not overlap", c.Live[0].ID)
		case !q.Empty && c.Shown != nil && c.Shown.Progress.Resume != nil:
			return fault.Conflict.New("the job has left state, and a run starts without; start the job instead, or choose empty")
		}
		run = addRun(c, "run", program, store.Orders{OwnProgram: len(q.Variables) > 0})
		run.IdempotencyKey = key
		run.Fingerprint = store.Digest(q)
		if run.Orders.OwnProgram {
			c.Attach(run, store.AttachedProgram, program)
		}
		return nil
	})
	return run, err
}

// Runs lists a job's runs.
func (w *Workspace) Runs(ctx context.Context, job Of) (store.Page[*store.Run], error) {
	return ofJob(ctx, w, job, w.store.Runs)
}

// GetRun reads a run, once it has ended if that is asked for.
func (w *Workspace) GetRun(ctx context.Context, q Query) (*store.Run, error) {
	return await(ctx, w, q.Wait, func() (*store.Run, error) { return w.store.Run(ctx, w.name, q.ID) }, func(r *store.Run) bool { return q.satisfied(r.State) })
}

// CancelRun ends one run of a job.
func (w *Workspace) CancelRun(ctx context.Context, q Cancellation) (*store.Run, error) {
	run, err := w.store.Run(ctx, w.name, q.ID)
	if err != nil {
		return nil, err
	}
	_, err = w.change(ctx, Query{ID: run.JobID}, func(c *store.JobChange) error {
		for _, live := range slices.Backward(c.Live) {
			if live.ID == q.ID || live.AfterRun == q.ID {
				q.apply(c, live)
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return w.GetRun(ctx, q.Query)
}

// RunDetails gives a run's graph, metrics, checkpoints and exceptions, as last seen.
func (w *Workspace) RunDetails(ctx context.Context, run ID) (*store.Details, error) {
	var d store.Details
	_, err := w.store.Run(ctx, w.name, run.ID)
	if err == nil {
		err = w.store.Attachment(ctx, run.ID, store.AttachedDetails, &d)
	}
	return &store.Details{
		Vertices: append([]executor.Vertex{}, d.Vertices...), Checkpoints: append([]executor.Checkpoint{}, d.Checkpoints...),
		Exceptions: append([]executor.Exception{}, d.Exceptions...), Samples: append([]store.Sample{}, d.Samples...),
	}, err
}

// Log is the lines of a run's log.
type Log struct {
	Lines []string `json:"lines"`
}

// RunLog gives a run's history, its warnings, what it has printed, and what Flink's logs say of it.
func (w *Workspace) RunLog(ctx context.Context, id ID) (*Log, error) {
	run, err := w.store.Run(ctx, w.name, id.ID)
	if err != nil {
		return nil, err
	}
	events, err := w.store.Events(ctx, w.name, run.JobID, run.ID, store.Paging{Limit: 1000})
	log := &Log{Lines: []string{}}
	for _, e := range slices.Backward(events.Items) {
		log.Lines = append(log.Lines, fmt.Sprintf("%s %s: %s", e.Created, e.Type, e.Message))
	}
	for _, warning := range run.Report.Warnings {
		log.Lines = append(log.Lines, "warning: "+warning)
	}
	log.Lines = append(log.Lines, run.Report.Printed...)
	if err != nil || run.Cluster == "" || run.Started == 0 {
		return log, err
	}
	program, err := reconciler.ProgramOf(ctx, w.store, run)
	if err == nil { // A cluster's log may speak of other jobs too.
		program.Hidden, err = w.vault().Hidden(ctx, w.name)
	}
	if err != nil {
		return nil, err
	}
	var lines []string
	cluster, err := w.flink(ctx, w.name, run.Cluster)
	if err == nil {
		bounded, cancel := context.WithTimeout(ctx, time.Minute)
		defer cancel()
		lines, err = cluster.Logs(bounded, program.Task("", run))
	}
	if err != nil {
		lines = append(lines, "Flink's own logs cannot be read: "+err.Error())
	}
	if len(lines) > 0 { // As one text, since a secret may span lines.
		log.Lines = append(log.Lines, strings.Split(program.Scrub(strings.Join(lines, "\n")), "\n")...)
	}
	return log, nil
}
