package jobs

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"sluice/control/reconciler"
	"sluice/control/store"
	"sluice/executor"
	"sluice/internal/base/fault"
	"sluice/internal/mask/scriptmask"
	"sluice/sqlgateway/api"
)

// Transition says what becomes of a job's state as it moves to another version.
type Transition struct {
	Query
	State         string `json:"state,omitempty" enum:"savepoint,checkpoint,sources,empty" doc:"savepoint (the default) stops the job with one and restores it; checkpoint cancels the job and restores its last, for one that cannot take a savepoint; sources keeps only the sources' positions, such as Kafka's offsets; empty keeps nothing."`
	Savepoint     string `json:"savepoint,omitempty" doc:"The id or the path of a savepoint to restore instead of the job's latest state."`
	SkipUnclaimed bool   `json:"skipUnclaimed,omitempty" doc:"Drop the state of operators that the new version does not have."`
	Force         bool   `json:"force,omitempty" doc:"Try even if the state is unlikely to restore."`
	DryRun        bool   `json:"dryRun,omitempty" doc:"Only compare the versions."`
	Start         *bool  `json:"start,omitempty" doc:"With false the version is only made the current one, for runs to come. That is the default for a job that has ended and left no state."`
}

// The values of Transition.State, beside the default.
const (
	keepCheckpoint = "checkpoint"
	keepSources    = "sources"
	keepNothing    = "empty"
)

// Upgrade is a new version of a job. What it leaves out stays as it is.
type Upgrade struct {
	Transition
	SQL       string            `json:"sql,omitempty" doc:"A secret that is left masked stays as it was."`
	Variables map[string]string `json:"variables,omitempty"`
	Config    map[string]string `json:"config,omitempty" doc:"An empty value unsets its key."`
	Jars      []string          `json:"jars,omitzero"`
	Tables    []string          `json:"tables,omitzero"`
	api.JobSettings
}

// Rollback names an earlier version.
type Rollback struct {
	Transition
	Version int `json:"version,omitempty" doc:"By default, the last before the current that did not fail to start."`
}

// Upgraded is the outcome of a request for another version.
type Upgraded struct {
	executor.Comparison
	Warnings []string `json:"warnings,omitempty"`
	Job      *Job     `json:"job"`
	Run      *Run     `json:"run,omitempty" doc:"That of the new version. If it fails to start, the job goes back to the old one."`
}

// Upgrade moves a job to a new version.
func (s *Service) Upgrade(ctx context.Context, caller api.Caller, q Upgrade) (*Upgraded, error) {
	job, old, err := reconciler.Current(ctx, s.Store, caller.Workspace, q.ID)
	if err != nil {
		return nil, err
	}
	sql, err := scriptmask.Unmask(q.SQL, old.SQL)
	if err != nil {
		return nil, fault.Invalid.New("%v", err)
	}
	script := api.Script{SQL: sql, Variables: unmaskVariables(q.Variables, old), Config: q.Config, Jars: q.Jars, Tables: q.Tables}
	program, _, err := s.build(ctx, caller, redefine(old.Definition, script, q.JobSettings), nil)
	if err != nil {
		return nil, err
	}

	next := handover{
		cause:       "upgrade",
		version:     job.Version,
		program:     program,
		variables:   q.Variables,
		makeCurrent: func(c *store.JobChange) { c.AddVersion(program) },
	}
	if q.Parallelism > 0 {
		next.parallelism = programsParallelism
	}
	return s.transition(ctx, caller, q.Transition, job, next)
}

// RollBack moves a job to an earlier version, with the objects and jars that are frozen into that.
func (s *Service) RollBack(ctx context.Context, caller api.Caller, q Rollback) (*Upgraded, error) {
	job, err := s.Store.Job(ctx, caller.Workspace, q.ID)
	if err != nil {
		return nil, err
	}
	number := q.Version
	if number == 0 {
		number, err = s.lastGoodVersion(ctx, job)
		if err != nil {
			return nil, err
		}
	}
	program, err := reconciler.Decode(s.Store.Version(ctx, caller.Workspace, q.ID, number))
	if err != nil {
		return nil, err
	}

	next := handover{
		cause:       "rollback",
		version:     job.Version,
		program:     program,
		makeCurrent: func(c *store.JobChange) { c.Job.Version = number },
	}
	return s.transition(ctx, caller, q.Transition, job, next)
}

// lastGoodVersion finds the last before the current one, passing over those that were tried and never came up.
func (s *Service) lastGoodVersion(ctx context.Context, job *store.Job) (int, error) {
	if job.Version == 1 {
		return 0, fault.Conflict.New("the job is at its first version")
	}
	runs, err := s.Store.Runs(ctx, job.Workspace, job.ID, store.Paging{Limit: store.MaxPageSize})
	if err != nil {
		return 0, err
	}
	good := map[int]bool{}
	for _, run := range runs.Items {
		good[run.Version] = good[run.Version] || run.Progress.Up || run.State != store.Failed
	}
	for number := job.Version - 1; number > 0; number-- {
		if cameUp, tried := good[number]; cameUp || !tried {
			return number, nil
		}
	}
	return 0, fault.Conflict.New("every earlier version has failed to start; name the one to go back to")
}

func (s *Service) transition(ctx context.Context, caller api.Caller, q Transition, job *store.Job, next handover) (*Upgraded, error) {
	from, err := s.resolveSavepoint(ctx, caller, job.ID, next.program.Cluster, q.Savepoint)
	if err != nil {
		return nil, err
	}
	var last *store.Run // The run that has the state, if Sluice knows one.
	if id := cmp.Or(from.RunID, job.RunID); id != "" {
		last, err = s.Store.Run(ctx, caller.Workspace, id)
		if err != nil {
			return nil, err
		}
	}
	hasState := q.Savepoint != "" || last != nil && (!last.State.Ended() || last.Progress.Resume != nil)
	starts := *cmp.Or(q.Start, new(hasState || q.State != ""))

	out := &Upgraded{Job: jobOf(job), Warnings: next.program.Warnings}
	out.Comparison, err = s.compare(ctx, caller, last, next, hasState && q.State != keepNothing)
	if err != nil {
		return nil, err
	}
	if starts && hasState && !q.Force {
		if err := s.checkVariables(ctx, last, next); err != nil {
			return nil, err
		}
	}
	if q.DryRun {
		return out, nil
	}

	if starts && q.State != keepNothing && (last != nil || q.Savepoint != "") {
		next.restore, err = q.restore(from.Path, out.Comparison)
		if err != nil {
			return nil, err
		}
	}
	cannotStop := last != nil && (last.State != store.Running || canSavepoint(last) != nil)
	if q.State == keepCheckpoint || q.State == keepNothing && cannotStop {
		next.want = store.WantCancel
	}
	out.Run, err = s.switchVersion(ctx, caller, q, next, starts)
	if err != nil {
		return nil, err
	}
	out.Job, err = s.Get(ctx, caller, Query{ID: q.ID})
	return out, err
}

// restore says what the new version starts from, unless the comparison speaks against it.
func (q Transition) restore(path string, c executor.Comparison) (*executor.Restore, error) {
	restore := &executor.Restore{Path: path, SkipUnclaimed: q.SkipUnclaimed}
	accepted := q.Force || q.SkipUnclaimed && c.Unclaimed
	switch {
	case q.State == keepSources && len(c.Sources) == 0:
		return nil, fault.Conflict.New("no source of the new version could be matched with one of the old, by its table's name")
	case q.State == keepSources:
		restore.Keep = c.Sources
	case c.Verdict == executor.Unlikely && !accepted:
		const advice = `Choose the state "sources" or "empty", or skipUnclaimed, or force it`
		reasons := strings.Join(c.Reasons, "; ")
		return nil, fault.Conflict.New("the state is unlikely to restore, so nothing was changed: %s. %s", reasons, advice)
	}
	return restore, nil
}

// switchVersion makes a version the current one. If that starts a run, it waits for the run as the request asks.
func (s *Service) switchVersion(ctx context.Context, caller api.Caller, q Transition, next handover, starts bool) (*Run, error) {
	if !starts {
		return nil, s.change(ctx, caller, q.ID, func(c *store.JobChange) error {
			next.makeCurrent(c)
			c.Note(nil, store.Requested, "%s: version %d is the current one", next.cause, c.Job.Version)
			return nil
		})
	}

	var run *store.Run
	err := s.change(ctx, caller, q.ID, func(c *store.JobChange) (err error) {
		run, err = next.apply(c)
		return err
	})
	if err != nil {
		return nil, err
	}
	return s.GetRun(ctx, caller, Query{ID: run.ID, Waiting: Waiting{Wait: q.Wait, Until: cmp.Or(q.Until, "running")}})
}

// checkVariables refuses to put a version's values in the place of those that a run was started with, unasked.
func (s *Service) checkVariables(ctx context.Context, last *store.Run, next handover) error {
	if last == nil || !last.Orders.OwnProgram {
		return nil
	}
	old, err := reconciler.ProgramOf(ctx, s.Store, last)
	if err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(old.Variables)) {
		if _, asked := next.variables[name]; !asked && old.Variables[name] != next.program.Variables[name] {
			const advice = "upgrade with the variable, or force it"
			return fault.Conflict.New("the run was started with its own value of ${%s}, and this version has another; %s", name, advice)
		}
	}
	return nil
}
