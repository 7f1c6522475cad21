package scripts

import (
	"cmp"
	"context"

	"sluice/catalog"
	"sluice/executor/debug"
	"sluice/internal/sql/diag"
	"sluice/planner"
	"sluice/sqlgateway/api"
	"sluice/sqlgateway/internal/planning"
)

// ExecuteRequest is a script for the catalog.
type ExecuteRequest struct {
	api.Script
	DefinitionsOnly bool `json:"definitionsOnly,omitempty" doc:"Leave out the script's queries and INSERTs, which are otherwise refused."`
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

// Execute applies all of a script's DDL to the stored catalog, or none of it.
func (s *Service) Execute(ctx context.Context, caller api.Caller, q ExecuteRequest) (*Execution, error) {
	mode := planner.Execute
	if q.DefinitionsOnly {
		mode = planner.Save
	}
	p, err := s.Planner.Apply(ctx, caller, q.Script, planning.Purpose{Mode: mode})
	if err != nil {
		return nil, err
	}
	return &Execution{
		Statements:  statementsOf(p),
		Diagnostics: p.Located,
		Changes:     api.Map(p.Changes, changeOf),
		Results:     api.Map(p.Outputs, resultOf),
	}, nil
}

func changeOf(c catalog.Change) Change {
	action := "altered"
	switch {
	case c.Old == nil:
		action = "created"
	case c.New == nil:
		action = "dropped"
	}
	return Change{Action: action, Kind: cmp.Or(c.New, c.Old).Kind(), Name: c.ID.String()}
}

func resultOf(o planner.Output) Result {
	return Result{Output: o.Name, Columns: debug.Columns(o.Columns), Rows: append([][]*string{}, o.Rows...)}
}
