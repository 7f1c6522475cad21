package jobs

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
	"sluice/sqlgateway/api"
)

// OnCluster asks for a page of a cluster's jobs.
type OnCluster struct {
	Name string `json:"-" path:"name"`
	api.Paging
}

// ClusterJob is a job as its cluster lists it.
type ClusterJob struct {
	flink.Job
	JobID string `json:"job,omitempty" doc:"The job of Sluice's that it is a run of, if it has not ended."`
}

func (s *Service) sessionCluster(ctx context.Context, caller api.Caller, name string) (*flink.Cluster, error) {
	cluster, err := s.Engines.Cluster(ctx, caller.Workspace, name)
	if err == nil && cluster.Kind != flink.Session {
		return nil, fault.Invalid.New("%q is not a session cluster", name)
	}
	return cluster, err
}

// ListOnCluster lists the jobs that a session cluster knows, whoever has started them.
func (s *Service) ListOnCluster(ctx context.Context, caller api.Caller, q OnCluster) (api.Page[ClusterJob], error) {
	cluster, err := s.sessionCluster(ctx, caller, q.Name)
	if err != nil {
		return api.Page[ClusterJob]{}, err
	}
	listed, err := cluster.Jobs(ctx)
	if err != nil {
		return api.Page[ClusterJob]{}, fault.Unavailable.New("%v", err)
	}
	runs, err := s.Store.LiveRuns(ctx, caller.Workspace)
	if err != nil {
		return api.Page[ClusterJob]{}, err
	}

	managed := map[string]string{} // Flink's id -> Sluice's.
	for _, run := range runs {
		if run.Cluster == q.Name {
			managed[run.EngineID] = run.JobID
		}
	}
	all := api.Map(listed, func(job flink.Job) ClusterJob { return ClusterJob{Job: job, JobID: managed[job.ID]} })
	return api.PageOf(all, q.Paging, func(j ClusterJob) string { return j.ID })
}

// Adoption is a job on a cluster, with the script that it runs, which Sluice needs to start it again.
type Adoption struct {
	ClusterName string `json:"-" path:"name"`
	EngineID    string `json:"-" path:"engineId"`
	api.Script
	Name string `json:"name,omitempty"`
	api.JobSettings
}

// Adopt makes a running job one of Sluice's, without touching it.
func (s *Service) Adopt(ctx context.Context, caller api.Caller, q Adoption) (*Job, error) {
	status, vertices, err := s.findRunning(ctx, caller, q)
	if err != nil {
		return nil, err
	}

	// Its next run is to be like this one, unless the request says otherwise.
	q.Cluster = q.ClusterName
	q.CheckpointInterval = cmp.Or(q.CheckpointInterval, api.Duration(status.Interval))
	if q.Parallelism == 0 {
		for _, v := range vertices {
			q.Parallelism = max(q.Parallelism, v.Parallelism)
		}
	}
	d, err := s.draft(ctx, caller, Submission{Script: q.Script, Name: q.Name, JobSettings: q.JobSettings})
	if err != nil {
		return nil, err
	}
	if err := d.warnOfUnplanned(ctx, vertices); err != nil {
		return nil, err
	}

	row, err := s.Store.CreateJob(ctx, d.row, func(c *store.JobChange) error {
		if c.Manages(q.ClusterName, q.EngineID) {
			return fault.Conflict.New("the job %s is one of Sluice's already", q.EngineID)
		}
		c.AddVersion(d.program)
		c.ForgetStray(q.EngineID)
		run := c.AddRun("adopt", q.ClusterName, store.Orders{})
		run.EngineID = q.EngineID
		run.Started = store.Now()
		run.Report.Warnings = d.program.Warnings
		run.Progress = store.Progress{Known: true, Up: true}
		c.Note(run, store.Requested, "adopt: Flink's job %s", q.EngineID)
		return nil
	})
	if err != nil {
		return nil, err
	}
	s.Wake(row.ID)
	return jobOf(row), nil
}

var flinkJobID = regexp.MustCompile(`^[0-9a-f]{32}$`)

func (s *Service) findRunning(ctx context.Context, caller api.Caller, q Adoption) (executor.Status, []executor.Vertex, error) {
	cluster, err := s.sessionCluster(ctx, caller, q.ClusterName)
	if err != nil {
		return executor.Status{}, nil, err
	}
	if !flinkJobID.MatchString(q.EngineID) {
		return executor.Status{}, nil, fault.NotFound.New("there is no job %q: Flink's ids have 32 hexadecimal digits", q.EngineID)
	}

	task := &executor.Run{ID: q.EngineID}
	status, statusErr := cluster.Status(ctx, task)
	metrics, metricsErr := cluster.Measure(ctx, task)
	err = cmp.Or(statusErr, metricsErr)
	switch {
	case errors.Is(err, executor.ErrNotFound):
		err = fault.NotFound.New("cluster %q has no job %s", q.ClusterName, q.EngineID)
	case err != nil:
		err = fault.Unavailable.New("%v", err)
	case status.State.Ended():
		err = fault.Conflict.New("the job is %s; submit its script with its savepoint instead", status.State)
	}
	return status, metrics.Vertices, err
}

// warnOfUnplanned adds a warning for each running vertex that Flink's plan of the script does not have.
func (d *draft) warnOfUnplanned(ctx context.Context, running []executor.Vertex) error {
	planned, err := d.planned.PlanOnCluster(ctx, d.program.Task("", &store.Run{}))
	if err != nil {
		return err
	}
	for _, v := range running { // A chain has the id of its first operator.
		if !slices.ContainsFunc(planned, func(o flink.Operator) bool { return o.ID == v.ID }) {
			warning := "the script's plan has no place for the running " + d.program.Scrub(v.Name) +
				", so a savepoint is unlikely to restore; is it the same script, with the same settings?"
			d.program.Warnings = append(d.program.Warnings, warning)
		}
	}
	return nil
}
