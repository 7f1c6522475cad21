package sqlgateway

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"sluice/control/reconciler"
	"sluice/control/store"
	"sluice/executor"
	"sluice/executor/flink"
	"sluice/executor/local"
	"sluice/internal/base/fault"
	"sluice/internal/sql/diag"
	"sluice/planner"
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

// Upgrade is a new version of a job. What it leaves out stays as it is.
type Upgrade struct {
	Transition
	SQL       string            `json:"sql,omitempty" doc:"A secret that is left masked stays as it was."`
	Variables map[string]string `json:"variables,omitempty"`
	Config    map[string]string `json:"config,omitempty" doc:"An empty value unsets its key."`
	Jars      []string          `json:"jars,omitzero"`
	Tables    []string          `json:"tables,omitzero"`
	JobSettings
}

// Rollback names an earlier version.
type Rollback struct {
	Transition
	Version int `json:"version,omitempty" doc:"By default, the last before the current that did not fail to start."`
}

// Upgraded is the outcome of a request for another version.
type Upgraded struct {
	executor.Comparison
	Warnings []string   `json:"warnings,omitempty"`
	Job      *store.Job `json:"job"`
	Run      *store.Run `json:"run,omitempty" doc:"That of the new version. If it fails to start, the job goes back to the old one."`
}

// UpgradeJob moves a job to a new version.
func (w *Workspace) UpgradeJob(ctx context.Context, q Upgrade) (*Upgraded, error) {
	job, old, err := w.current(ctx, q.ID)
	if err != nil {
		return nil, err
	}
	q.SQL, err = planner.UnmaskScript(q.SQL, old.SQL)
	if err != nil {
		return nil, fault.Invalid.New("%v", err)
	}
	program, _, err := w.program(ctx, q.over(old.Definition, Script{q.SQL, keepVariables(q.Variables, old), q.Config, q.Jars, q.Tables}), nil)
	if err != nil {
		return nil, err
	}
	next := handover{cause: "upgrade", version: job.Version, program: program, variables: q.Variables, adopt: func(c *store.JobChange) { c.AddVersion(program) }}
	if q.Parallelism > 0 {
		next.parallelism = -1
	}
	return w.transition(ctx, q.Transition, job, next)
}

// RollBackJob moves a job to an earlier version, with the objects and jars that are frozen into that.
func (w *Workspace) RollBackJob(ctx context.Context, q Rollback) (*Upgraded, error) {
	job, err := w.store.Job(ctx, w.name, q.ID)
	if err != nil {
		return nil, err
	}
	number := q.Version
	if number == 0 {
		number, err = w.soundVersionBefore(ctx, job)
		if err != nil {
			return nil, err
		}
	}
	program, err := reconciler.Decode(w.store.Version(ctx, w.name, q.ID, number))
	if err != nil {
		return nil, err
	}
	return w.transition(ctx, q.Transition, job, handover{cause: "rollback", version: job.Version, program: program, adopt: func(c *store.JobChange) { c.Job.Version = number }})
}

// soundVersionBefore passes over the versions that were tried and never came up.
func (w *Workspace) soundVersionBefore(ctx context.Context, job *store.Job) (int, error) {
	runs, err := w.store.Runs(ctx, w.name, job.ID, store.Paging{Limit: 1000})
	if err != nil {
		return 0, err
	}
	sound := map[int]bool{}
	for _, run := range runs.Items {
		sound[run.Version] = sound[run.Version] || run.Progress.Up || run.State != store.Failed
	}
	for number := job.Version - 1; number > 0; number-- {
		if up, tried := sound[number]; up || !tried {
			return number, nil
		}
	}
	if job.Version == 1 {
		return 0, fault.Conflict.New("the job is at its first version")
	}
	return 0, fault.Conflict.New("every earlier version has failed to start; name the one to go back to")
}

// checkVariables refuses to put a version's values in the place of those that a run was started with, unasked.
func (w *Workspace) checkVariables(ctx context.Context, last *store.Run, next handover) error {
	if last == nil || !last.Orders.OwnProgram {
		return nil
	}
	old, err := reconciler.ProgramOf(ctx, w.store, last)
	if err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(old.Variables)) {
		if _, asked := next.variables[name]; !asked && old.Variables[name] != next.program.Variables[name] {
			return fault.Conflict.New("the run was started with its own value of ${%s}, and this version has another; upgrade with the variable, or force it", name)
		}
	}
	return nil
}

func (w *Workspace) transition(ctx context.Context, q Transition, job *store.Job, next handover) (*Upgraded, error) {
	from, err := w.savepointOf(ctx, job.ID, next.program.Cluster, q.Savepoint)
	if err != nil {
		return nil, err
	}
	var last *store.Run
	if id := cmp.Or(from.RunID, job.RunID); id != "" {
		last, err = w.store.Run(ctx, w.name, id)
		if err != nil {
			return nil, err
		}
	}
	hasState := q.Savepoint != "" || last != nil && (!last.State.Ended() || last.Progress.Resume != nil)
	start := *cmp.Or(q.Start, new(hasState || q.State != ""))
	out := &Upgraded{Job: job, Warnings: next.program.Warnings}
	out.Comparison, err = w.compare(ctx, last, next, hasState && q.State != "empty")
	if err != nil {
		return nil, err
	}
	if q.State != "empty" && (last != nil || q.Savepoint != "") {
		next.restore = &executor.Restore{Path: from.Path, SkipUnclaimed: q.SkipUnclaimed}
	}
	if start && hasState && !q.Force {
		if err := w.checkVariables(ctx, last, next); err != nil {
			return nil, err
		}
	}
	switch {
	case q.DryRun:
		return out, nil
	case !start || next.restore == nil:
	case q.State == "sources" && len(out.Sources) == 0:
		return nil, fault.Conflict.New("no source of the new version could be matched with one of the old, by its table's name")
	case q.State == "sources":
		next.restore.Keep = out.Sources
	case out.Verdict == executor.Unlikely && !q.Force && (!q.SkipUnclaimed || !out.Unclaimed):
		return nil, fault.Conflict.New("the state is unlikely to restore, so nothing was changed: %s. Choose the state \"sources\" or \"empty\", or skipUnclaimed, or force it", strings.Join(out.Reasons, "; "))
	}
	if q.State == "checkpoint" || q.State == "empty" && last != nil && (last.State != store.Running || canSavepoint(last) != nil) {
		next.want = store.WantCancel
	}
	_, err = w.change(ctx, Query{ID: q.ID}, func(c *store.JobChange) (err error) {
		if start {
			out.Run, err = next.apply(c)
		} else {
			next.adopt(c)
			c.Note(nil, store.Requested, "%s: version %d is the current one", next.cause, c.Job.Version)
		}
		return err
	})
	if err == nil && out.Run != nil {
		out.Run, err = w.GetRun(ctx, Query{out.Run.ID, Waiting{q.Wait, cmp.Or(q.Until, "running")}})
	}
	if err == nil {
		out.Job, err = w.Job(ctx, Query{ID: q.ID})
	}
	return out, err
}

// compare has the new program planned by its engine, and says whether the state of a run would fit it.
func (w *Workspace) compare(ctx context.Context, last *store.Run, next handover, restores bool) (executor.Comparison, error) {
	unknown := func(why string) (executor.Comparison, error) {
		return executor.Comparison{Verdict: executor.Uncertain, Reasons: []string{why}}, nil
	}
	run := &store.Run{}
	if last != nil && next.parallelism == 0 {
		run.Orders.Parallelism = last.Orders.Parallelism
	}
	operators, err := w.operatorsOf(ctx, next.program, run)
	switch {
	case err != nil:
		return executor.Comparison{}, err
	case !restores:
		return executor.Comparison{Verdict: executor.Likely, Reasons: []string{"there is no state to restore"}}, nil
	case last == nil:
		return unknown("Sluice does not know the plan that the savepoint is of")
	}
	old, err := reconciler.ProgramOf(ctx, w.store, last)
	if err != nil {
		return executor.Comparison{}, err
	}
	if (old.Cluster == "") != (next.program.Cluster == "") {
		return executor.Comparison{Verdict: executor.Unlikely, Reasons: []string{"state cannot move between Flink and the embedded engine"}}, nil
	}
	if step := last.Progress.Step; old.Cluster == "" && step >= len(next.program.Dataflows) {
		return executor.Comparison{Verdict: executor.Unlikely, Reasons: []string{fmt.Sprintf("the state is of step %d, and the new version has fewer", step+1)}}, nil
	} else if old.Cluster == "" {
		return local.Compare(old.Dataflows[step], next.program.Dataflows[step]), nil
	}
	before, err := w.operatorsOf(ctx, old, last)
	switch {
	case err != nil && ctx.Err() == nil:
		return unknown("the old version could not be planned: " + err.Error())
	case before == nil || operators == nil:
		return unknown("only a session cluster can plan a version without running it")
	}
	c := flink.Compare(before, operators)
	for i, reason := range c.Reasons {
		c.Reasons[i] = old.Scrub(next.program.Scrub(reason))
	}
	return c, err
}

// operatorsOf gives Flink's plan of a program, or nil if there is no session cluster to ask.
func (w *Workspace) operatorsOf(ctx context.Context, program *reconciler.Program, run *store.Run) ([]flink.Operator, error) {
	if program.Cluster == "" {
		return nil, nil
	}
	cluster, err := w.flink(ctx, w.name, program.Cluster)
	if err != nil || cluster.Kind != flink.Session {
		return nil, err
	}
	p := &planned{Result: &planner.Result{Secrets: program.Secrets}, cluster: cluster, locator: diag.NewLocator(program.SQL)}
	p.hidden, err = w.vault().Hidden(ctx, w.name)
	if err != nil {
		return nil, err
	}
	return p.planOnCluster(ctx, program.Task("", run))
}
