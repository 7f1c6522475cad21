package jobs

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"sluice/control/reconciler"
	"sluice/control/secrets"
	"sluice/control/store"
	"sluice/executor"
	"sluice/executor/flink"
	"sluice/internal/base/fault"
	"sluice/internal/sql/diag"
	"sluice/internal/sql/plan"
	"sluice/planner"
	"sluice/sqlgateway/api"
	"sluice/sqlgateway/internal/check"
	"sluice/sqlgateway/internal/engines"
	"sluice/sqlgateway/internal/planning"
	"sluice/sqlgateway/internal/sandbox"
)

// Builder turns what a user says of a job into a program.
type Builder struct {
	Planner *planning.Planner
	Sandbox sandbox.Sandbox
}

// draft is a job that is planned, and not stored yet.
type draft struct {
	row     *store.Job
	program *reconciler.Program
	planned *planning.Planned
}

func (b Builder) draft(ctx context.Context, caller api.Caller, s Submission) (*draft, error) {
	if err := check.Name("job", s.Name); err != nil {
		return nil, err
	}
	if err := b.Sandbox.CheckStatePaths(caller.Workspace, s.Cluster, nil, s.Savepoint); err != nil {
		return nil, err
	}
	program, p, err := b.build(ctx, caller, s.definition(), nil)
	if err != nil {
		return nil, err
	}

	row := &store.Job{
		ID:          store.NewID(),
		Workspace:   caller.Workspace,
		Name:        cmp.Or(strings.TrimSpace(s.Name), firstTarget(p), "job"),
		Fingerprint: store.Digest(s),
		Created:     store.Now(),
	}
	return &draft{row: row, program: program, planned: p}, nil
}

func firstTarget(p *planning.Planned) string {
	for _, o := range p.Outputs {
		if !o.Static {
			return o.Name
		}
	}
	return ""
}

// build plans a definition, and freezes what it uses. What frozen has, if it is not nil, takes the place of what is stored.
func (b Builder) build(
	ctx context.Context, caller api.Caller, d reconciler.Definition, frozen *reconciler.Program,
) (*reconciler.Program, *planning.Planned, error) {
	if err := cmp.Or(b.Planner.CheckParallelism(d.Parallelism, d.Cluster), check.Unmasked(d.Config)); err != nil {
		return nil, nil, err
	}
	if d.TrustFlink && d.Cluster == "" {
		return nil, nil, fault.Invalid.New("trustFlink needs a cluster")
	}
	purpose := planning.Purpose{Mode: planner.Job, Cluster: d.Cluster, TrustFlink: d.TrustFlink, Frozen: frozen}
	p, err := b.Planner.PlanValid(ctx, caller, scriptOf(d), purpose)
	if err != nil {
		return nil, nil, err
	}
	if err := b.Sandbox.CheckStatePaths(caller.Workspace, d.Cluster, p.Settings); err != nil {
		return nil, nil, err
	}

	program := &reconciler.Program{
		Definition: d,
		Secrets:    p.Secrets,
		Named:      secrets.Used(p.Reaches),
		Shared:     p.SharedVariables(d.Variables),
		Script:     p.Script,
		Catalog:    p.Stored,
		Library:    p.Jars,
		Created:    store.Now(),
	}
	if p.Cluster == nil {
		program.Dataflows = p.Dataflows
	}
	if program.Steps() == 0 {
		p.Report(diag.Errorf(diag.WrongMode, diag.Span{}, "a job needs an INSERT, and this script has none"))
		return nil, nil, p.Rejection()
	}
	program.Warnings = warningsOf(ctx, p)
	return program, p, nil
}

func isUnprotected(d *plan.Dataflow) bool { return d.Endless() && d.Settings.CheckpointInterval == 0 }

// warningsOf gives those of planning, and those about the settings that are in force.
func warningsOf(ctx context.Context, p *planning.Planned) (warnings []string) {
	for _, d := range p.Located {
		if d.Severity == diag.Warning {
			warnings = append(warnings, fmt.Sprintf("line %d: %s", d.Line, d.Message))
		}
	}
	if p.Cluster == nil {
		if slices.ContainsFunc(p.Dataflows, isUnprotected) {
			warnings = append(warnings, "the job has no end and takes no checkpoints, so a failure or a restart of the server "+
				"loses its state; set checkpointInterval, or 'execution.checkpointing.interval'")
		}
		return warnings
	}

	ctx, cancel := context.WithTimeout(ctx, engines.HealthTimeout)
	defer cancel()
	_, inForce, err := p.Cluster.Settings(ctx, &executor.Run{Script: p.Script})
	if err != nil { // A cluster that does not answer shows in the job's state.
		return warnings
	}
	return append(warnings, flink.Doubts(inForce)...)
}
