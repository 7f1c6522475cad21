package sqlgateway

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"sluice/catalog"
	"sluice/control/reconciler"
	"sluice/control/store"
	"sluice/executor"
	"sluice/executor/flink"
	"sluice/internal/base/fault"
	"sluice/internal/base/jar"
	"sluice/internal/connector/filesystem"
	"sluice/internal/connector/spec"
	"sluice/internal/sql/diag"
	"sluice/internal/sql/settings"
	"sluice/planner"
)

// Script is SQL with what its meaning depends on.
type Script struct {
	SQL       string            `json:"sql" doc:"A SQL script, or the JSON of a sync job."`
	Variables map[string]string `json:"variables,omitempty" doc:"The value of each ${name}."`
	Config    map[string]string `json:"config,omitempty" doc:"Flink configuration, in force until the script's own SET changes it."`
	Jars      []string          `json:"jars,omitempty" doc:"Jars of the library to put on the class path, each as NAME or NAME@VERSION."`
	Tables    []string          `json:"tables,omitempty" doc:"The ids of saved tables, which the script can then name without their databases."`
}

// Rejection is the error for a script that is invalid, or cannot be used in the way that was asked.
type Rejection struct{ Diagnostics []diag.Located }

func (r *Rejection) Error() string {
	for _, d := range r.Diagnostics {
		if d.Severity == diag.Error {
			return fmt.Sprintf("line %d, column %d: %s", d.Line, d.Column, d.Message)
		}
	}
	return "the script is invalid"
}

// purpose says what a script is planned for.
type purpose struct {
	mode planner.Mode
	// cluster is empty for the embedded engine.
	cluster    string
	trustFlink bool
	// deep says that the cluster is to plan a script that is only validated.
	deep bool
	// offline keeps a sync job from asking MySQL for its columns, which logs in with its secrets.
	offline bool
	// frozen has objects and jars that stand in front of the stored ones.
	frozen *reconciler.Program
	// These are as in a planner.Request.
	inputs  map[string]planner.Input
	watch   []string
	inspect string
	scope   *planner.Scope
}

// planned is a script's result, with what it was planned on.
type planned struct {
	*planner.Result
	request     planner.Request
	base        *store.Catalog
	cluster     *flink.Cluster
	clusterName string
	// hidden are secrets that the script does not hold, but its errors may. They are never stored.
	hidden []string

	// failure is that of reading the library, which the planner does only if it must.
	failure error
	locator *diag.Locator
	located []diag.Located
}

func (p *planned) add(more ...diag.Diagnostic) {
	p.Diagnostics = append(p.Diagnostics, more...).Sorted()
	p.located = p.locator.Locate(p.Diagnostics)
}

func (p *planned) scrub(text string) string {
	return spec.Scrub(text, slices.Concat(p.Secrets, p.hidden))
}

func (p *planned) rejection() error {
	if p.Valid() {
		return nil
	}
	return &Rejection{p.located}
}

func (w *Workspace) checkSize(sql string) error {
	if limit := w.config.Limits.Script; len(sql) > int(limit) {
		return fault.TooLarge.New("the script is larger than %s (the setting limits.script)", limit)
	}
	return nil
}

func checkConfig(config map[string]string) error {
	for _, key := range slices.Sorted(maps.Keys(config)) {
		if strings.Contains(config[key], spec.ReferenceStart) {
			return fault.Invalid.New("config: %s cannot name a secret; only a connector's option can", key)
		}
		if info := settings.Lookup(key); info != nil {
			if err := info.Check(config[key]); err != nil {
				return fault.Invalid.New("config: %s cannot be %q: %v", key, config[key], err)
			}
		}
	}
	return nil
}

// prepare gathers what the planner needs.
func (w *Workspace) prepare(ctx context.Context, script Script, use purpose) (p *planned, err error) {
	if err := cmp.Or(w.checkSize(script.SQL), checkConfig(script.Config)); err != nil {
		return nil, err
	}
	p = &planned{clusterName: use.cluster, locator: diag.NewLocator(script.SQL), request: planner.Request{
		SQL: script.SQL, Variables: script.Variables, Settings: script.Config, Mode: use.mode, Inputs: use.inputs, Watch: use.watch, Inspect: use.inspect, Scope: use.scope,
		DefaultCatalog: w.config.Catalog.Name, DefaultDatabase: w.config.Catalog.Database,
	}}
	r := &p.request
	frozen := cmp.Or(use.frozen, &reconciler.Program{})
	r.Variables, err = w.variablesFor(ctx, script, frozen.Shared)
	if err != nil {
		return nil, err
	}
	if (use.mode == planner.Job || use.mode == planner.Debug) && !use.offline {
		r.Describe = w.describer(ctx)
	}
	r.Library = sync.OnceValue(func() (library jar.Library) {
		if w.store != nil {
			library, p.failure = w.store.Library(ctx, w.name)
		}
		return slices.Concat(frozen.Library, library)
	})
	for _, reference := range script.Jars {
		r.Jars = append(r.Jars, r.Library().Find(reference))
		if slices.Contains(r.Jars, nil) {
			return nil, cmp.Or(p.failure, fault.Invalid.New("there is no jar %q in the library", reference))
		}
	}
	if use.cluster != "" {
		r.Engine = planner.Flink
		if w.store == nil {
			return nil, fault.Invalid.New("there is no cluster %q: only a server has clusters", use.cluster)
		}
		p.cluster, err = w.flink(ctx, w.name, use.cluster)
		if fault.KindOf(err) == fault.NotFound {
			return nil, fault.Invalid.New("there is no cluster %q; leave it out to use the embedded engine", use.cluster)
		}
	} else if use.mode == planner.Debug || use.mode == planner.Job {
		r.Engine = planner.Embedded
	}
	if err != nil {
		return nil, err
	}
	p.base = (&store.Catalog{Snapshot: w.clients.catalog()})
	if w.store != nil {
		p.base, err = w.store.Catalog(ctx, w.name)
		if err != nil {
			return nil, err
		}
	}
	r.Catalog = p.base
	if frozen.Catalog != nil || script.Tables != nil {
		aliases, err := w.aliases(p.base, script.Tables)
		if err != nil && frozen.Catalog == nil { // A job's version has its own copies.
			return nil, err
		}
		all := catalog.Snapshot{}
		maps.Copy(all, p.base.Snapshot)
		maps.Copy(all, aliases)
		maps.Copy(all, catalog.NewSnapshot(frozen.Catalog))
		r.Catalog = all
	}
	return p, nil
}

func (w *Workspace) plan(ctx context.Context, script Script, use purpose) (*planned, error) {
	p, err := w.prepare(ctx, script, use)
	if err != nil {
		return nil, err
	}
	p.Result, err = planner.Plan(p.request)
	if cmp.Or(err, p.failure) != nil {
		return nil, cmp.Or(err, p.failure)
	}
	for i, d := range p.Diagnostics {
		if use.trustFlink && d.Severity == diag.Error && d.Code != diag.MissingVariable && d.Code != diag.LimitExceeded && d.Code != diag.JarClash {
			p.Diagnostics[i].Severity = diag.Warning
		}
	}
	if err := w.checkCode(p, use); err != nil {
		return nil, err
	}
	if err := w.checkReaches(ctx, p); err != nil {
		return nil, err
	}
	if use.mode == planner.Debug { // A twin may stand in for a table.
		p.hidden = append(p.hidden, spec.Secrets(spec.Options{"url": w.config.Debug.MySQL})...)
	}
	if p.cluster != nil && p.Valid() {
		err = p.supply(ctx)
	} else if use.mode != planner.Debug && w.engine.Env.Files.Confined && !p.NeedsFlink && p.cluster == nil {
		w.checkFolders(p)
	}
	p.add()
	return p, err
}

// supply adds the jars that the script needs and the cluster lacks, and reports those that are missing.
func (p *planned) supply(ctx context.Context) error {
	p.Secrets = append(p.Secrets, spec.Secrets(p.cluster.Config)...)
	if len(p.Script.Needs) == 0 {
		return nil
	}
	health := p.cluster.Health(ctx)
	if !health.Healthy {
		return fault.Unavailable.New("the cluster cannot be asked which jars it needs: %s", health.Error)
	}
	has, err := p.cluster.ClassPath(ctx)
	if err != nil {
		return fault.Unavailable.New("the cluster cannot be asked which jars it has: %v", err)
	}
	for _, need := range p.Script.Needs {
		if has.Meets(need.Need) {
			continue
		}
		if f := p.request.Library().Supplier(need.Need, health.Version); f != nil {
			has.Merge(&f.Info)
			p.Script.Jars, p.Jars = append(p.Script.Jars, f.Ref), append(p.Jars, f)
			continue
		}
		d := diag.Errorf(diag.MissingJar, need.Span, "neither the cluster nor the library has %s for Flink %s", need.Need, health.Version).
			WithHint("get %s, and upload it with \"sluice jar add\"", need.Source(health.Version))
		// A jar that is not inspected may have it.
		if slices.ContainsFunc(p.Jars, func(f *jar.File) bool { return f.Info.UnnamedFactories }) || p.OutsideJars {
			d.Severity = diag.Warning
		}
		p.add(d)
	}
	return p.failure
}

// planOnCluster has Flink plan a run of the script, and makes its refusal a diagnostic.
func (p *planned) planOnCluster(ctx context.Context, run *executor.Run) ([]flink.Operator, error) {
	if p.cluster.Kind != flink.Session {
		return nil, fault.Invalid.New("only a session cluster can plan a script without running it")
	}
	operators, err := p.cluster.Plan(ctx, run)
	if refusal, ok := errors.AsType[*executor.Refusal](err); ok {
		p.add(diag.Errorf(diag.RefusedByFlink, refusal.Span, "Flink refuses this: %s", p.scrub(refusal.Message)))
		return nil, p.rejection()
	} else if err != nil {
		return nil, fault.Unavailable.New("the cluster could not plan the script: %s", p.scrub(err.Error()))
	}
	return operators, nil
}

// checkFolders says beforehand what opening a table outside the server's folders would.
func (w *Workspace) checkFolders(p *planned) {
	for _, d := range p.Dataflows {
		for _, n := range d.Nodes {
			table := n.Table()
			if table == nil || table.Connector != "filesystem" {
				continue
			}
			if err := filesystem.CheckPath(table, w.engine.Env); err != nil {
				p.add(diag.Errorf(diag.InvalidOptionValue, n.Span, "table %q: %v", table.Name, err))
			}
		}
	}
}

// planValid is plan for the uses that need a valid script.
func (w *Workspace) planValid(ctx context.Context, script Script, use purpose) (*planned, error) {
	p, err := w.plan(ctx, script, use)
	if err != nil {
		return nil, err
	}
	return p, w.checkValid(p)
}

func (w *Workspace) checkValid(p *planned) error {
	for _, d := range p.Dataflows {
		if err := w.checkParallelism(d.Settings.Parallelism, ""); err != nil && p.request.Engine == planner.Embedded {
			return err
		}
	}
	return p.rejection()
}

// maxFlinkParallelism is Flink's own bound.
const maxFlinkParallelism = 1 << 15

func (w *Workspace) checkParallelism(n int, cluster string) error {
	if cluster != "" && (n < 0 || n > maxFlinkParallelism) {
		return fault.Invalid.New("the parallelism must be from 1 to %d", maxFlinkParallelism)
	} else if limit := w.config.Limits.Parallelism; cluster == "" && (n < 0 || n > limit) {
		return fault.Invalid.New("the parallelism must be from 1 to %d (the setting limits.parallelism)", limit)
	}
	return nil
}

func merged(base, more map[string]string) map[string]string {
	all := map[string]string{}
	maps.Copy(all, base)
	maps.Copy(all, more)
	return all
}
