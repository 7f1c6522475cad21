package jobs

import (
	"context"
	"fmt"

	"sluice/control/reconciler"
	"sluice/control/store"
	"sluice/executor"
	"sluice/executor/flink"
	"sluice/executor/local"
	"sluice/internal/sql/diag"
	"sluice/planner"
	"sluice/sqlgateway/api"
	"sluice/sqlgateway/internal/planning"
)

func verdict(v executor.Verdict, reason string) executor.Comparison {
	return executor.Comparison{Verdict: v, Reasons: []string{reason}}
}

// compare has the new program planned by its engine, and says whether the state of the last run would fit it.
func (s *Service) compare(
	ctx context.Context, caller api.Caller, last *store.Run, next handover, restores bool,
) (executor.Comparison, error) {
	run := &store.Run{}
	if last != nil && next.parallelism == 0 {
		run.Orders.Parallelism = last.Orders.Parallelism
	}
	after, err := s.flinkPlan(ctx, caller, next.program, run)
	switch {
	case err != nil:
		return executor.Comparison{}, err
	case !restores:
		return verdict(executor.Likely, "there is no state to restore"), nil
	case last == nil:
		return verdict(executor.Uncertain, "Sluice does not know the plan that the savepoint is of"), nil
	}

	old, err := reconciler.ProgramOf(ctx, s.Store, last)
	switch {
	case err != nil:
		return executor.Comparison{}, err
	case (old.Cluster == "") != (next.program.Cluster == ""):
		return verdict(executor.Unlikely, stateCannotMove), nil
	case old.Cluster == "":
		return compareEmbedded(old, next.program, last.Progress.Step), nil
	}

	before, err := s.flinkPlan(ctx, caller, old, last)
	switch {
	case err != nil:
		return verdict(executor.Uncertain, "the old version could not be planned: "+err.Error()), ctx.Err()
	case before == nil || after == nil:
		return verdict(executor.Uncertain, "only a session cluster can plan a version without running it"), nil
	}
	c := flink.Compare(before, after)
	for i, reason := range c.Reasons {
		c.Reasons[i] = old.Scrub(next.program.Scrub(reason))
	}
	return c, nil
}

func compareEmbedded(old, next *reconciler.Program, step int) executor.Comparison {
	if step >= len(next.Dataflows) {
		return verdict(executor.Unlikely, fmt.Sprintf("the state is of step %d, and the new version has fewer", step+1))
	}
	return local.Compare(old.Dataflows[step], next.Dataflows[step])
}

// flinkPlan gives Flink's plan of a program, or nil if there is no session cluster to ask.
func (s *Service) flinkPlan(ctx context.Context, caller api.Caller, program *reconciler.Program, run *store.Run) ([]flink.Operator, error) {
	if program.Cluster == "" {
		return nil, nil
	}
	cluster, err := s.Engines.Cluster(ctx, caller.Workspace, program.Cluster)
	if err != nil || cluster.Kind != flink.Session {
		return nil, err
	}
	hidden, err := s.Sandbox.SecretValues(ctx, caller.Workspace)
	if err != nil {
		return nil, err
	}

	p := &planning.Planned{
		Result:  &planner.Result{Secrets: program.Secrets},
		Cluster: cluster,
		Hidden:  hidden,
		Locator: diag.NewLocator(program.SQL),
	}
	return p.PlanOnCluster(ctx, program.Task("", run))
}
