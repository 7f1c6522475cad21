// Package planning plans a caller's script against what their workspace has: its catalog, variables, jars,
// secrets and clusters. Every use case that takes SQL begins here.
package planning

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"sync"

	"sluice/catalog"
	"sluice/control/config"
	"sluice/control/reconciler"
	"sluice/control/store"
	"sluice/internal/base/fault"
	"sluice/internal/base/jar"
	"sluice/internal/connector"
	"sluice/internal/connector/spec"
	"sluice/internal/mask"
	"sluice/internal/sql/diag"
	"sluice/planner"
	"sluice/sqlgateway/api"
	"sluice/sqlgateway/internal/check"
	"sluice/sqlgateway/internal/sandbox"
)

// Planner gathers what the planner needs, and checks its result against what the caller may do.
type Planner struct {
	Store    Store
	Clusters Clusters
	Sandbox  sandbox.Sandbox
	// SavedTable finds a table of a catalog by its id.
	SavedTable func(base *store.Catalog, id string) (*catalog.Object, error)
	// Home is the database in which a script starts.
	Home   catalog.ID
	Limits config.Limits
	// TwinServers are the servers that hold twins. A debug run's errors may quote their passwords.
	TwinServers map[string]string
}

// Purpose says what a script is planned for.
type Purpose struct {
	Mode planner.Mode
	// Cluster is empty for the embedded engine.
	Cluster string
	// TrustFlink turns Sluice's own errors into warnings.
	TrustFlink bool
	// Deep says that the cluster is to plan a script that is only validated.
	Deep bool
	// Offline keeps a sync job from asking its database for its columns, which logs in with its secrets.
	Offline bool
	// Frozen has objects, variables and jars that take the place of the stored ones.
	Frozen *reconciler.Program

	// These are as in a planner.Request.
	Inputs  map[string]planner.Input
	Watch   []string
	Inspect string
	Scope   *planner.Scope
	Tables  []*catalog.Object
}

// Prepare gathers what the planner needs, and does not plan yet.
func (pl *Planner) Prepare(ctx context.Context, caller api.Caller, script api.Script, purpose Purpose) (*Planned, error) {
	if err := cmp.Or(pl.CheckSize(script.SQL), check.Config(script.Config)); err != nil {
		return nil, err
	}
	frozen := cmp.Or(purpose.Frozen, &reconciler.Program{})
	variables, err := pl.Variables(ctx, caller, script, frozen.Shared)
	if err != nil {
		return nil, err
	}

	p := &Planned{ClusterName: purpose.Cluster, Locator: diag.NewLocator(script.SQL)}
	p.Request = planner.Request{
		SQL:             script.SQL,
		Variables:       variables,
		Settings:        script.Config,
		Mode:            purpose.Mode,
		Inputs:          purpose.Inputs,
		Watch:           purpose.Watch,
		Inspect:         purpose.Inspect,
		Scope:           purpose.Scope,
		Tables:          purpose.Tables,
		DefaultCatalog:  pl.Home.Catalog,
		DefaultDatabase: pl.Home.Database,
	}
	if purpose.Mode == planner.Job || purpose.Mode == planner.Debug {
		p.Request.Engine = planner.Embedded
		if !purpose.Offline {
			p.Request.Describe = pl.Describer(ctx, caller)
		}
	}

	if err := pl.addJars(ctx, caller, p, script.Jars, frozen.Library); err != nil {
		return nil, err
	}
	if err := pl.addCluster(ctx, caller, p); err != nil {
		return nil, err
	}
	if err := pl.addCatalog(ctx, caller, p, script.Tables, frozen.Catalog); err != nil {
		return nil, err
	}
	return p, nil
}

// Variables gives a script's own variables, over those that are frozen with it, over the workspace's.
func (pl *Planner) Variables(
	ctx context.Context, caller api.Caller, script api.Script, frozen map[string]string,
) (map[string]string, error) {
	if !strings.Contains(script.SQL, "${") {
		return script.Variables, nil
	}
	stored, err := pl.Store.Variables(ctx, caller.Workspace)
	if err != nil {
		return nil, err
	}

	all := map[string]string{}
	for _, v := range stored {
		all[v.Name] = v.Value
	}
	maps.Copy(all, frozen)
	maps.Copy(all, script.Variables)
	return all, nil
}

// Describer gives the function that asks a database for what a sync job leaves unsaid.
func (pl *Planner) Describer(ctx context.Context, caller api.Caller) func(spec.Options) (*spec.Description, error) {
	return func(options spec.Options) (*spec.Description, error) {
		return connector.Describe(ctx, options, pl.Sandbox.Engine(caller.Workspace).Env)
	}
}

func (pl *Planner) addJars(ctx context.Context, caller api.Caller, p *Planned, names []string, frozen jar.Library) error {
	p.Request.Library = sync.OnceValue(func() jar.Library {
		stored, err := pl.Store.Library(ctx, caller.Workspace)
		p.libraryErr = err
		return slices.Concat(frozen, stored)
	})
	for _, name := range names {
		file := p.Request.Library().Find(name)
		if file == nil {
			return cmp.Or(p.libraryErr, fault.Invalid.New("there is no jar %q in the library", name))
		}
		p.Request.Jars = append(p.Request.Jars, file)
	}
	return nil
}

func (pl *Planner) addCluster(ctx context.Context, caller api.Caller, p *Planned) error {
	if p.ClusterName == "" {
		return nil
	}
	cluster, err := pl.Clusters.Cluster(ctx, caller.Workspace, p.ClusterName)
	if fault.KindOf(err) == fault.NotFound {
		return fault.Invalid.New("there is no cluster %q; leave it out to use the embedded engine", p.ClusterName)
	}
	p.Cluster = cluster
	p.Request.Engine = planner.Flink
	return err
}

func (pl *Planner) addCatalog(ctx context.Context, caller api.Caller, p *Planned, tableIDs []string, frozen []*catalog.Object) error {
	base, err := pl.Store.Catalog(ctx, caller.Workspace)
	if err != nil {
		return err
	}
	p.Base = base
	p.Request.Catalog = base
	if frozen == nil && tableIDs == nil {
		return nil
	}

	aliases, err := pl.aliases(base, tableIDs)
	if err != nil && frozen == nil { // A job's version has its own copies.
		return err
	}
	p.Request.Catalog = catalog.NewSnapshot(frozen).Over(aliases.Over(base))
	return nil
}

// aliases puts the tables that a request gives by id into the database in which its script starts.
func (pl *Planner) aliases(base *store.Catalog, ids []string) (catalog.Snapshot, error) {
	aliases := catalog.Snapshot{}
	originals := map[catalog.ID]catalog.ID{}
	for _, id := range ids {
		table, err := pl.SavedTable(base, id)
		if fault.KindOf(err) == fault.NotFound {
			return nil, fault.Invalid.New("tables: %v", err)
		}
		if err != nil {
			return nil, err
		}

		alias := *table
		alias.ID = catalog.TableID(pl.Home.Catalog, pl.Home.Database, table.ID.Name)
		if other, taken := originals[alias.ID]; taken && other != table.ID {
			return nil, fault.Invalid.New("tables: %s and %s have the same name", other, table.ID)
		}
		aliases[alias.ID] = &alias
		originals[alias.ID] = table.ID
	}
	return aliases, nil
}

// Plan plans a script. If that is invalid, the result's diagnostics say so, and there is no error.
func (pl *Planner) Plan(ctx context.Context, caller api.Caller, script api.Script, purpose Purpose) (*Planned, error) {
	p, err := pl.Prepare(ctx, caller, script, purpose)
	if err != nil {
		return nil, err
	}
	if err := p.plan(ctx); err != nil {
		return nil, err
	}
	if purpose.TrustFlink {
		p.leaveVerdictToFlink()
	}
	if err := checkCode(caller, p, purpose); err != nil {
		return nil, err
	}
	if err := pl.checkSecretsAndHosts(ctx, caller, p); err != nil {
		return nil, err
	}

	if purpose.Mode == planner.Debug {
		for _, address := range pl.TwinServers {
			p.Hidden = append(p.Hidden, mask.Secrets(map[string]string{"url": address})...)
		}
	}
	switch {
	case p.Cluster != nil && p.Valid():
		err = p.supplyJars(ctx)
	case p.Cluster == nil && purpose.Mode != planner.Debug && !p.NeedsFlink:
		p.checkFolders(pl.Sandbox.Engine(caller.Workspace).Env)
	}
	p.locate()
	return p, err
}

// PlanValid is Plan for the uses that need a valid script. Any other is an *api.Rejection.
func (pl *Planner) PlanValid(ctx context.Context, caller api.Caller, script api.Script, purpose Purpose) (*Planned, error) {
	p, err := pl.Plan(ctx, caller, script, purpose)
	if err != nil {
		return nil, err
	}
	return p, pl.CheckValid(p)
}

// Inspect plans as much as it takes to know a table.
func (pl *Planner) Inspect(ctx context.Context, caller api.Caller, ref api.TableRef) (*Planned, *planner.Source, error) {
	if ref.Table == "" {
		return nil, nil, fault.Invalid.New("name the table")
	}
	base, err := pl.Store.Catalog(ctx, caller.Workspace)
	if err != nil {
		return nil, nil, err
	}
	if saved, err := pl.SavedTable(base, ref.Table); err == nil {
		ref.Table = saved.ID.String()
	}

	script := api.Script{SQL: ref.SQL, Variables: ref.Variables}
	p, err := pl.Plan(ctx, caller, script, Purpose{Mode: planner.Debug, Inspect: ref.Table})
	if err != nil {
		return nil, nil, err
	}
	if len(p.Sources) == 0 {
		return nil, nil, &api.Rejection{Diagnostics: p.Located}
	}
	return p, p.Sources[0], nil
}
