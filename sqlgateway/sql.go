package sqlgateway

import (
	"cmp"
	"context"
	"errors"

	"sluice/control/access"
	"sluice/control/store"
	"sluice/executor"
	"sluice/executor/debug"
	"sluice/internal/base/fault"
	"sluice/internal/base/jar"
	"sluice/internal/sql/diag"
	"sluice/planner"
)

// Validation is the verdict on a script.
type Validation struct {
	Valid       bool           `json:"valid"`
	Embedded    bool           `json:"embedded" doc:"Whether the script is valid, and the embedded engine can run it."`
	Statements  []Statement    `json:"statements"`
	Diagnostics []diag.Located `json:"diagnostics"`
	Jars        []jar.Ref      `json:"jars,omitempty" doc:"Those of the library that would go with the script to the cluster."`
}

// ValidateRequest is a script to check.
type ValidateRequest struct {
	Script
	Cluster    string `json:"cluster,omitempty" audit:"true" doc:"Check it for this cluster, and for the jars that it needs there."`
	Deep       bool   `json:"deep,omitempty" audit:"true" doc:"Also have that session cluster plan it, without running it."`
	TrustFlink bool   `json:"trustFlink,omitempty" doc:"With deep: Sluice's own errors are only warnings."`
}

// Runs reports whether the script goes to a cluster, with its jars and its secrets.
func (q ValidateRequest) Runs() bool { return q.Deep }

// Statement describes one statement of a script.
type Statement struct {
	Kind     string         `json:"kind" doc:"Such as create_table, select, insert or statement_set."`
	Category string         `json:"category" enum:"ddl,dml,query,session"`
	Line     int            `json:"line"`
	Columns  []debug.Column `json:"columns,omitempty"`
}

func (p *planned) statements() []Statement {
	list := make([]Statement, len(p.Statements))
	for i, s := range p.Statements {
		list[i] = Statement{s.Kind, s.Category, p.locator.Position(s.Span.Start).Line, debug.Columns(s.Columns)}
	}
	return list
}

// Validate checks a script, and changes nothing.
func (w *Workspace) Validate(ctx context.Context, request ValidateRequest) (*Validation, error) {
	if request.Deep && request.Cluster == "" {
		return nil, fault.Invalid.New("a deep validation needs a cluster")
	}
	if err := w.Require(access.Developer); err != nil && request.Deep {
		return nil, err
	}
	p, err := w.plan(ctx, request.Script, purpose{mode: planner.Validate, cluster: request.Cluster, deep: request.Deep, trustFlink: request.Deep && request.TrustFlink})
	if err == nil && request.Deep && p.Valid() && len(p.Script.Steps) > 0 {
		_, err = p.planOnCluster(ctx, &executor.Run{Script: p.Script})
	}
	if _, rejected := errors.AsType[*Rejection](err); err != nil && !rejected {
		return nil, err
	}
	v := &Validation{Valid: p.Valid(), Embedded: p.Valid() && !p.NeedsFlink && !request.TrustFlink, Statements: p.statements(), Diagnostics: p.located}
	if p.Script != nil {
		v.Jars = p.Script.Jars
	}
	return v, nil
}

// Execution is what a script did to the catalog.
type Execution struct {
	Statements  []Statement    `json:"statements"`
	Diagnostics []diag.Located `json:"diagnostics"`
	Changes     []Change       `json:"changes"`
	Results     []Result       `json:"results" doc:"Those of SHOW, DESCRIBE and EXPLAIN."`
}

// Change names an object that was created, altered or dropped.
type Change struct {
	Action string `json:"action" enum:"created,altered,dropped"`
	Kind   string `json:"kind"`
	Name   string `json:"name"`
}

// Result is a table that planning gave.
type Result struct {
	Output  string         `json:"output"`
	Columns []debug.Column `json:"columns"`
	Rows    [][]*string    `json:"rows"`
}

// ExecuteRequest is a script for the catalog.
type ExecuteRequest struct {
	Script
	DefinitionsOnly bool `json:"definitionsOnly,omitempty" doc:"Leave out the script's queries and INSERTs, which are otherwise refused."`
}

// Execute applies all of a script's DDL to the stored catalog, or none of it.
func (w *Workspace) Execute(ctx context.Context, request ExecuteRequest) (*Execution, error) {
	mode := planner.Execute
	if request.DefinitionsOnly {
		mode = planner.Save
	}
	return onLatestCatalog(func() (*Execution, error) {
		p, err := w.planValid(ctx, request.Script, purpose{mode: mode})
		if err != nil {
			return nil, err
		}
		return p.execution(), w.commit(ctx, p)
	})
}

// commit stores what a script does to the catalog. The mask never takes a password's place.
func (w *Workspace) commit(ctx context.Context, p *planned) error {
	for _, c := range p.Changes {
		if err := keepSecrets(c.New, p.base.Snapshot[c.ID]); err != nil {
			return err
		}
	}
	return w.store.ChangeCatalog(ctx, p.base, p.Changes)
}

// onLatestCatalog repeats a change of the catalog for as long as other requests write first.
func onLatestCatalog[T any](change func() (*T, error)) (*T, error) {
	for {
		if out, err := change(); err == nil {
			return out, nil
		} else if !errors.Is(err, store.ErrCatalogChanged) {
			return nil, err
		}
	}
}

func (p *planned) execution() *Execution {
	e := &Execution{Statements: p.statements(), Diagnostics: p.located, Changes: []Change{}, Results: []Result{}}
	for _, c := range p.Changes {
		action := "altered"
		if c.Old == nil {
			action = "created"
		} else if c.New == nil {
			action = "dropped"
		}
		e.Changes = append(e.Changes, Change{action, cmp.Or(c.New, c.Old).Kind(), c.ID.String()})
	}
	for _, o := range p.Outputs {
		e.Results = append(e.Results, Result{o.Name, debug.Columns(o.Columns), append([][]*string{}, o.Rows...)})
	}
	return e
}

// Explanation is the dataflows of a script, in the order in which they run.
type Explanation struct {
	Dataflows   []planner.Explanation `json:"dataflows"`
	Diagnostics []diag.Located        `json:"diagnostics"`
}

// Explain plans a script.
func (w *Workspace) Explain(ctx context.Context, script Script) (*Explanation, error) {
	p, err := w.planValid(ctx, script, purpose{mode: planner.Validate})
	if err != nil {
		return nil, err
	}
	e := &Explanation{Dataflows: []planner.Explanation{}, Diagnostics: p.located}
	for _, d := range p.Dataflows {
		e.Dataflows = append(e.Dataflows, planner.Explain(d))
	}
	return e, nil
}

// Lineage says where the columns of each query and INSERT come from.
type Lineage struct {
	Outputs []planner.Lineage `json:"outputs"`
}

// Lineage traces a script's columns through its views.
func (w *Workspace) Lineage(ctx context.Context, script Script) (*Lineage, error) {
	p, err := w.planValid(ctx, script, purpose{mode: planner.Validate})
	if err != nil {
		return nil, err
	}
	return &Lineage{p.Lineage()}, nil
}
