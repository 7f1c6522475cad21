package sqlgateway

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"slices"

	"sluice/control/store"
	"sluice/executor"
	"sluice/executor/flink"
	"sluice/internal/base/fault"
)

// OnCluster asks for a page of a cluster's jobs.
type OnCluster struct {
	ClusterName
	store.Paging
}

// ClusterJob is a job as its cluster lists it.
type ClusterJob struct {
	flink.Job
	JobID string `json:"job,omitempty" doc:"The job of Sluice's that it is a run of, if it has not ended."`
}

func (w *Workspace) sessionCluster(ctx context.Context, name string) (*flink.Cluster, error) {
	cluster, err := w.flink(ctx, w.name, name)
	if err == nil && cluster.Kind != flink.Session {
		return nil, fault.Invalid.New("%q is not a session cluster", name)
	}
	return cluster, err
}

// ClusterJobs lists the jobs of a session cluster.
func (w *Workspace) ClusterJobs(ctx context.Context, q OnCluster) (page store.Page[ClusterJob], err error) {
	cluster, err := w.sessionCluster(ctx, q.Name)
	if err != nil {
		return page, err
	}
	theirs, err := cluster.Jobs(ctx)
	if err != nil {
		return page, fault.Unavailable.New("%v", err)
	}
	ours, err := w.store.LiveRuns(ctx, w.name)
	if err != nil {
		return page, err
	}
	list := make([]ClusterJob, len(theirs))
	for i, job := range theirs {
		list[i].Job = job
		if at := slices.IndexFunc(ours, func(run *store.Run) bool { return run.Cluster == q.Name && run.EngineID == job.ID }); at >= 0 {
			list[i].JobID = ours[at].JobID
		}
	}
	return store.PageOf(list, q.Paging, func(j ClusterJob) string { return j.ID })
}

// Adoption is a job on a cluster, with the script that it runs, which Sluice needs to start it again.
type Adoption struct {
	ClusterName string `json:"-" path:"name"`
	EngineID    string `json:"-" path:"engineId"`
	Script
	Name string `json:"name,omitempty"`
	JobSettings
}

var flinkJobID = regexp.MustCompile(`^[0-9a-f]{32}$`)

// Adopt makes a running job one of Sluice's, without touching it.
func (w *Workspace) Adopt(ctx context.Context, q Adoption) (*store.Job, error) {
	cluster, err := w.sessionCluster(ctx, q.ClusterName)
	if err != nil {
		return nil, err
	}
	if !flinkJobID.MatchString(q.EngineID) {
		return nil, fault.NotFound.New("there is no job %q: Flink's ids have 32 hexadecimal digits", q.EngineID)
	}
	task := &executor.Run{ID: q.EngineID}
	status, err := cluster.Status(ctx, task)
	running, measureErr := cluster.Measure(ctx, task)
	err = cmp.Or(err, measureErr)
	switch {
	case errors.Is(err, executor.ErrNotFound):
		return nil, fault.NotFound.New("cluster %q has no job %s", q.ClusterName, q.EngineID)
	case err != nil:
		return nil, fault.Unavailable.New("%v", err)
	case status.State.Ended():
		return nil, fault.Conflict.New("the job is %s; submit its script with its savepoint instead", status.State)
	}
	// Its next run is to be like this one, unless the request says otherwise.
	q.Cluster, q.CheckpointInterval = q.ClusterName, cmp.Or(q.CheckpointInterval, store.Duration(status.Interval))
	if q.Parallelism == 0 {
		for _, v := range running.Vertices {
			q.Parallelism = max(q.Parallelism, v.Parallelism)
		}
	}
	job, program, p, err := w.newJob(ctx, Submission{Script: q.Script, Name: q.Name, JobSettings: q.JobSettings})
	if err != nil {
		return nil, err
	}
	planned, err := p.planOnCluster(ctx, program.Task("", &store.Run{}))
	if err != nil {
		return nil, err
	}
	for _, v := range running.Vertices { // A chain has the id of its first operator.
		if !slices.ContainsFunc(planned, func(o flink.Operator) bool { return o.ID == v.ID }) {
			program.Warnings = append(program.Warnings, "the script's plan has no place for the running "+program.Scrub(v.Name)+", so a savepoint is unlikely to restore; is it the same script, with the same settings?")
		}
	}
	defer w.jobs.Wake(job.ID)
	return w.store.CreateJob(ctx, job, func(c *store.JobChange) error {
		if c.Manages(q.ClusterName, q.EngineID) {
			return fault.Conflict.New("the job %s is one of Sluice's already", q.EngineID)
		}
		c.AddVersion(program)
		c.ForgetStray(q.EngineID)
		run := c.AddRun("adopt", q.ClusterName, store.Orders{})
		run.EngineID = q.EngineID
		run.Started = store.Now()
		run.Report.Warnings = program.Warnings
		run.Progress = store.Progress{Known: true, Up: true}
		c.Note(run, store.Requested, "adopt: Flink's job %s", q.EngineID)
		return nil
	})
}
