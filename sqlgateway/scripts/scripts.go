// Package scripts holds the use cases that plan a script and do not run it: validation, DDL, explanations,
// the editor's services, and the library of saved scripts.
package scripts

import (
	"context"
	"errors"

	"sluice/control/access"
	"sluice/executor"
	"sluice/executor/debug"
	"sluice/internal/base/fault"
	"sluice/internal/base/jar"
	"sluice/internal/sql/diag"
	"sluice/planner"
	"sluice/sqlgateway/api"
	"sluice/sqlgateway/internal/planning"
)

// Service answers questions about a script.
type Service struct {
	Planner *planning.Planner
}

// ValidateRequest is a script to check.
type ValidateRequest struct {
	api.Script
	Cluster    string `json:"cluster,omitempty" audit:"true" doc:"Check it for this cluster, and for the jars that it needs there."`
	Deep       bool   `json:"deep,omitempty" audit:"true" doc:"Also have that session cluster plan it, without running it."`
	TrustFlink bool   `json:"trustFlink,omitempty" doc:"With deep: Sluice's own errors are only warnings."`
}

// Runs reports whether the script goes to a cluster, with its jars and its secrets.
func (q ValidateRequest) Runs() bool { return q.Deep }

// Validation is the verdict on a script.
type Validation struct {
	Valid       bool           `json:"valid"`
	Embedded    bool           `json:"embedded" doc:"Whether the script is valid, and the embedded engine can run it."`
	Statements  []Statement    `json:"statements"`
	Diagnostics []diag.Located `json:"diagnostics"`
	Jars        []jar.Ref      `json:"jars,omitempty" doc:"Those of the library that would go with the script to the cluster."`
}

// Statement describes one statement of a script.
type Statement struct {
	Kind     string         `json:"kind" doc:"Such as create_table, select, insert or statement_set."`
	Category string         `json:"category" enum:"ddl,dml,query,session"`
	Line     int            `json:"line"`
	Columns  []debug.Column `json:"columns,omitempty"`
}

func statementsOf(p *planning.Planned) []Statement {
	list := make([]Statement, len(p.Statements))
	for i, s := range p.Statements {
		list[i] = Statement{
			Kind:     s.Kind,
			Category: s.Category,
			Line:     p.Locator.Position(s.Span.Start).Line,
			Columns:  debug.Columns(s.Columns),
		}
	}
	return list
}

// Validate checks a script, and changes nothing.
func (s *Service) Validate(ctx context.Context, caller api.Caller, q ValidateRequest) (*Validation, error) {
	if q.Deep {
		if q.Cluster == "" {
			return nil, fault.Invalid.New("a deep validation needs a cluster")
		}
		if err := caller.Require(access.Developer); err != nil {
			return nil, err
		}
	}

	purpose := planning.Purpose{Mode: planner.Validate, Cluster: q.Cluster, Deep: q.Deep, TrustFlink: q.Deep && q.TrustFlink}
	p, err := s.Planner.Plan(ctx, caller, q.Script, purpose)
	if err != nil {
		return nil, err
	}
	if q.Deep && p.Valid() && len(p.Script.Steps) > 0 {
		_, err := p.PlanOnCluster(ctx, &executor.Run{Script: p.Script})
		if _, rejected := errors.AsType[*api.Rejection](err); err != nil && !rejected {
			return nil, err
		}
	}

	verdict := &Validation{
		Valid:       p.Valid(),
		Embedded:    p.Valid() && !p.NeedsFlink && !q.TrustFlink,
		Statements:  statementsOf(p),
		Diagnostics: p.Located,
	}
	if p.Script != nil {
		verdict.Jars = p.Script.Jars
	}
	return verdict, nil
}

// Explanation is the dataflows of a script, in the order in which they run.
type Explanation struct {
	Dataflows   []planner.Explanation `json:"dataflows"`
	Diagnostics []diag.Located        `json:"diagnostics"`
}

// Explain plans a script.
func (s *Service) Explain(ctx context.Context, caller api.Caller, script api.Script) (*Explanation, error) {
	p, err := s.Planner.PlanValid(ctx, caller, script, planning.Purpose{Mode: planner.Validate})
	if err != nil {
		return nil, err
	}
	return &Explanation{Dataflows: api.Map(p.Dataflows, planner.Explain), Diagnostics: p.Located}, nil
}

// Lineage says where the columns of each query and INSERT come from.
type Lineage struct {
	Outputs []planner.Lineage `json:"outputs"`
}

// Lineage traces a script's columns through its views.
func (s *Service) Lineage(ctx context.Context, caller api.Caller, script api.Script) (*Lineage, error) {
	p, err := s.Planner.PlanValid(ctx, caller, script, planning.Purpose{Mode: planner.Validate})
	if err != nil {
		return nil, err
	}
	return &Lineage{Outputs: p.Lineage()}, nil
}
