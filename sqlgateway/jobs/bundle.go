package jobs

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"sluice/executor"
	"sluice/executor/flink"
	"sluice/internal/base/jar"
	"sluice/internal/sql/diag"
	"sluice/planner"
	"sluice/sqlgateway/api"
	"sluice/sqlgateway/internal/planning"
	"sluice/sqlgateway/internal/sandbox"
)

// Bundle packs a script, with jars by their names, as a jar that Flink can run. It also gives the warnings.
func (a Attached) Bundle(ctx context.Context, caller api.Caller, s Submission, jars map[string][]byte) ([]byte, []diag.Located, error) {
	d := s.definition()
	script := api.Script{SQL: d.SQL, Variables: d.Variables, Config: d.Config}
	p, err := a.Planner.Prepare(ctx, caller, script, planning.Purpose{Mode: planner.Job})
	if err != nil {
		return nil, nil, err
	}

	contents := map[string][]byte{}
	for _, name := range slices.Sorted(maps.Keys(jars)) {
		info, err := jar.Read(jars[name])
		if err != nil {
			return nil, nil, fmt.Errorf("%s: %w", name, err)
		}
		file := &jar.File{Ref: jar.Ref{Name: name, Version: 1, Digest: jar.Digest(jars[name])}, Info: *info}
		p.Request.Jars = append(p.Request.Jars, file)
		contents[file.Digest] = jars[name]
	}
	p.Request.Engine = planner.Flink
	p.Request.Library = func() jar.Library { return p.Request.Jars }
	if err := p.PlanAsPrepared(ctx); err != nil {
		return nil, nil, err
	}
	for _, need := range p.Script.Needs {
		warning := diag.Warnf(diag.MissingJar, need.Span, "the bundle lacks %s, so the cluster must have it", need.Need)
		p.Report(warning.WithHint("add its jar with --jar"))
	}

	run := &executor.Run{Name: s.Name, Script: p.Script, Parallelism: s.Parallelism, Restore: s.restore(p)}
	target := flink.Target{
		ReadJar: func(_ context.Context, digest string) ([]byte, error) { return contents[digest], nil },
		Reveal:  sandbox.Reveal(a.Sandbox, caller.Workspace),
	}
	bundle, err := flink.Bundle(ctx, run, target)
	return bundle, p.Located, err
}
