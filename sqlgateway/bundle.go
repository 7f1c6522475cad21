package sqlgateway

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"sluice/control/reconciler"
	"sluice/executor"
	"sluice/executor/flink"
	"sluice/internal/base/jar"
	"sluice/internal/sql/diag"
	"sluice/planner"
)

// Bundle packs a script, with jars by their names, as a jar that Flink can run. It also gives the warnings.
func (w *Workspace) Bundle(ctx context.Context, s Submission, jars map[string][]byte) ([]byte, []diag.Located, error) {
	d := s.over(reconciler.Definition{}, s.Script)
	p, err := w.prepare(ctx, Script{SQL: d.SQL, Variables: d.Variables, Config: d.Config}, purpose{mode: planner.Job})
	if err != nil {
		return nil, nil, err
	}
	contents := map[string][]byte{}
	for _, name := range slices.Sorted(maps.Keys(jars)) {
		info, err := jar.Read(jars[name])
		if err != nil {
			return nil, nil, fmt.Errorf("%s: %w", name, err)
		}
		f := &jar.File{Ref: jar.Ref{Name: name, Version: 1, Digest: jar.Digest(jars[name])}, Info: *info}
		p.request.Jars = append(p.request.Jars, f)
		contents[f.Digest] = jars[name]
	}
	p.request.Engine = planner.Flink
	p.request.Library = func() jar.Library { return p.request.Jars }
	p.Result, err = planner.Plan(p.request)
	if err != nil {
		return nil, nil, err
	}
	for _, need := range p.Script.Needs {
		p.Diagnostics.Add(diag.Warnf(diag.MissingJar, need.Span, "the bundle lacks %s, so the cluster must have it", need.Need).WithHint("add its jar with --jar"))
	}
	p.add()
	if !p.Valid() {
		return nil, nil, p.rejection()
	}
	bundle, err := flink.Bundle(ctx, &executor.Run{Name: s.Name, Script: p.Script, Parallelism: s.Parallelism, Restore: s.restoreOf(p)},
		flink.Target{ReadJar: func(_ context.Context, digest string) ([]byte, error) { return contents[digest], nil }, Reveal: w.reveal(w.name)})
	return bundle, p.located, err
}
