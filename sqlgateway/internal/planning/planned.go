package planning

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"sluice/control/store"
	"sluice/executor"
	"sluice/executor/flink"
	"sluice/internal/base/fault"
	"sluice/internal/base/jar"
	"sluice/internal/connector/spec"
	"sluice/internal/mask"
	"sluice/internal/sql/diag"
	"sluice/internal/translate"
	"sluice/planner"
	"sluice/sqlgateway/api"
)

// Planned is a script's result, with what it was planned on.
type Planned struct {
	// Result is nil until the script has been planned.
	*planner.Result
	Request planner.Request
	// Base is the stored catalog as it was read.
	Base *store.Catalog
	// Cluster is nil for the embedded engine.
	Cluster     *flink.Cluster
	ClusterName string
	// Hidden are secrets that the script does not hold, but its errors may. They are never stored.
	Hidden  []string
	Locator *diag.Locator
	// Located are the result's diagnostics, with their lines and columns.
	Located []diag.Located

	// libraryErr is the failure to read the library, which the planner asks for only if it must.
	libraryErr error
}

func (p *Planned) plan(ctx context.Context) error {
	result, err := planner.PlanContext(ctx, p.Request)
	p.Result = result
	return cmp.Or(err, p.libraryErr)
}

// PlanAsPrepared plans a request that its use case has adjusted after Prepare, and needs it to be valid.
// It checks nothing but the SQL.
func (p *Planned) PlanAsPrepared(ctx context.Context) error {
	if err := p.plan(ctx); err != nil {
		return err
	}
	p.locate()
	return p.Rejection()
}

func (p *Planned) locate() {
	p.Diagnostics = p.Diagnostics.Sorted()
	p.Located = p.Locator.Locate(p.Diagnostics)
}

// Report adds diagnostics.
func (p *Planned) Report(more ...diag.Diagnostic) {
	p.Diagnostics = append(p.Diagnostics, more...)
	p.locate()
}

// Scrub masks the script's secrets in a text.
func (p *Planned) Scrub(text string) string { return mask.Scrub(text, p.Secrets, p.Hidden) }

// Rejection is nil for a valid script.
func (p *Planned) Rejection() error {
	if p.Valid() {
		return nil
	}
	return &api.Rejection{Diagnostics: p.Located}
}

// InputError turns a failure to reach or to read a table into a diagnostic at that table.
func (p *Planned) InputError(source *planner.Source, err error) error {
	if fault.KindOf(err) != fault.Internal {
		return err
	}
	d := diag.Errorf(diag.BadInput, source.Span, "table %q: %s", source.Table.Name, p.Scrub(err.Error()))
	return &api.Rejection{Diagnostics: p.Locator.Locate(diag.List{d})}
}

// SharedVariables gives the variables that the script uses and that are not among its own.
func (p *Planned) SharedVariables(own map[string]string) map[string]string {
	shared := map[string]string{}
	for _, use := range translate.Variables(p.Request.SQL) {
		value, known := p.Request.Variables[use.Name]
		_, isOwn := own[use.Name]
		if known && !isOwn {
			shared[use.Name] = value
		}
	}
	return shared
}

// leaveVerdictToFlink turns errors into warnings, except those that keep the script from reaching Flink.
func (p *Planned) leaveVerdictToFlink() {
	binding := []diag.Code{diag.MissingVariable, diag.LimitExceeded, diag.JarClash}
	for i, d := range p.Diagnostics {
		if d.Severity == diag.Error && !slices.Contains(binding, d.Code) {
			p.Diagnostics[i].Severity = diag.Warning
		}
	}
}

// supplyJars adds the jars that the script needs and the cluster lacks, and reports those that are missing.
func (p *Planned) supplyJars(ctx context.Context) error {
	p.Secrets = append(p.Secrets, mask.Secrets(p.Cluster.Config)...)
	if len(p.Script.Needs) == 0 {
		return nil
	}
	health := p.Cluster.Health(ctx)
	if !health.Healthy {
		return fault.Unavailable.New("the cluster cannot be asked which jars it needs: %s", health.Error)
	}
	classPath, err := p.Cluster.ClassPath(ctx)
	if err != nil {
		return fault.Unavailable.New("the cluster cannot be asked which jars it has: %v", err)
	}

	for _, need := range p.Script.Needs {
		if classPath.Meets(need.Need) {
			continue
		}
		if file := p.Request.Library().Supplier(need.Need, health.Version); file != nil {
			classPath.Merge(&file.Info)
			p.Script.Jars = append(p.Script.Jars, file.Ref)
			p.Jars = append(p.Jars, file)
			continue
		}

		d := diag.Errorf(diag.MissingJar, need.Span, "neither the cluster nor the library has %s for Flink %s", need.Need, health.Version)
		d = d.WithHint("get %s, and upload it with \"sluice jar add\"", spec.JarSource(need.Need, health.Version))
		if p.hasUninspectedJars() { // One of them may have it.
			d.Severity = diag.Warning
		}
		p.Report(d)
	}
	return p.libraryErr
}

func (p *Planned) hasUninspectedJars() bool {
	return p.OutsideJars || slices.ContainsFunc(p.Jars, func(f *jar.File) bool { return f.Info.UnnamedFactories })
}

// PlanOnCluster has Flink plan a run of the script, and makes its refusal a diagnostic.
func (p *Planned) PlanOnCluster(ctx context.Context, run *executor.Run) ([]flink.Operator, error) {
	if p.Cluster.Kind != flink.Session {
		return nil, fault.Invalid.New("only a session cluster can plan a script without running it")
	}
	operators, err := p.Cluster.Plan(ctx, run)
	if refusal, ok := errors.AsType[*executor.Refusal](err); ok {
		p.Report(diag.Errorf(diag.RefusedByFlink, refusal.Span, "Flink refuses this: %s", p.Scrub(refusal.Message)))
		return nil, p.Rejection()
	}
	if err != nil {
		return nil, fault.Unavailable.New("the cluster could not plan the script: %s", p.Scrub(err.Error()))
	}
	return operators, nil
}
