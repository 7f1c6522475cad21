package scripts

import (
	"context"

	"sluice/executor/debug"
	"sluice/internal/base/fault"
	"sluice/internal/connector/spec"
	"sluice/internal/sql/diag"
	"sluice/internal/sql/syntax"
	"sluice/planner"
	"sluice/planner/editor"
	"sluice/sqlgateway/api"
	"sluice/sqlgateway/internal/planning"
)

// Cursor is a place in a script that may be half typed.
type Cursor struct {
	api.Script
	Line   int `json:"line"`
	Column int `json:"column"`
}

// prepareAt prepares a script with a cursor, and also gives the cursor's offset.
func (s *Service) prepareAt(ctx context.Context, caller api.Caller, at Cursor) (*planning.Planned, int, error) {
	if at.Line < 1 || at.Column < 1 {
		return nil, 0, fault.Invalid.New("line and column count from 1")
	}
	p, err := s.Planner.Prepare(ctx, caller, at.Script, planning.Purpose{Mode: planner.Validate})
	if err != nil {
		return nil, 0, err
	}
	return p, p.Locator.Offset(diag.Position{Line: at.Line, Column: at.Column}), nil
}

// Completions is what may be typed at a cursor.
type Completions struct {
	Replace diag.Range          `json:"replace" doc:"The half-typed word, which an item's text replaces."`
	Items   []editor.Completion `json:"items"`
}

// Complete lists what may be typed at a cursor.
func (s *Service) Complete(ctx context.Context, caller api.Caller, at Cursor) (*Completions, error) {
	p, offset, err := s.prepareAt(ctx, caller, at)
	if err != nil {
		return nil, err
	}
	found, err := editor.Complete(p.Request, offset)
	if err != nil {
		return nil, err
	}
	return &Completions{Replace: p.Locator.Range(found.Replace), Items: found.Items}, nil
}

// Hover is what a word of a script stands for.
type Hover struct {
	Item    *editor.Completion `json:"item,omitempty" doc:"Absent if there is nothing to say."`
	Range   diag.Range         `json:"range"`
	Columns []debug.Column     `json:"columns,omitempty" doc:"A table's."`
}

// Hover describes the word that has a character at a place.
func (s *Service) Hover(ctx context.Context, caller api.Caller, at Cursor) (*Hover, error) {
	p, offset, err := s.prepareAt(ctx, caller, at)
	if err != nil {
		return nil, err
	}
	found, err := editor.Hover(p.Request, offset)
	if err != nil || found == nil {
		return &Hover{}, err
	}
	return &Hover{Item: &found.Completion, Range: p.Locator.Range(found.Span), Columns: debug.Columns(found.Columns)}, nil
}

// Outline is what an editor needs to set up a debug run.
type Outline struct {
	Statements []OutlineStatement `json:"statements"`
	Sources    []OutlineSource    `json:"sources"`
}

// OutlineStatement places a statement.
type OutlineStatement struct {
	Category string     `json:"category" enum:"ddl,dml,query,session"`
	Range    diag.Range `json:"range"`
}

// OutlineSource is a table that a script reads.
type OutlineSource struct {
	Table     string         `json:"table" doc:"Its full name, as inputs takes it."`
	Name      string         `json:"name"`
	Connector string         `json:"connector"`
	Columns   []debug.Column `json:"columns" doc:"Those that given rows may have."`
	Sampled   bool           `json:"sampled" doc:"Whether a sample of it can be taken."`
	Twinned   bool           `json:"twinned" doc:"Whether it can have a twin."`
}

// Outline lists a script's statements and the tables that it reads, as far as it is valid.
func (s *Service) Outline(ctx context.Context, caller api.Caller, script api.Script) (*Outline, error) {
	p, err := s.Planner.Plan(ctx, caller, script, planning.Purpose{Mode: planner.Debug, Offline: true})
	if err != nil {
		return nil, err
	}
	statements := make([]OutlineStatement, len(p.Statements))
	for i, statement := range p.Statements {
		statements[i] = OutlineStatement{Category: statement.Category, Range: p.Locator.Range(statement.Span)}
	}
	return &Outline{Statements: statements, Sources: api.Map(p.Sources, outlineSourceOf)}, nil
}

func outlineSourceOf(s *planner.Source) OutlineSource {
	_, noTwin := spec.TwinOf(s.Table, spec.TwinRequest{})
	return OutlineSource{
		Table:     s.Table.Path(),
		Name:      s.Table.Name,
		Connector: s.Table.Connector,
		Columns:   debug.Columns(s.Columns),
		Sampled:   spec.Sampled(s.Table.Connector),
		Twinned:   noTwin == nil,
	}
}

// Format lays a script out.
func (s *Service) Format(_ context.Context, _ api.Caller, script api.Text) (*api.Text, error) {
	if err := s.Planner.CheckSize(script.SQL); err != nil {
		return nil, err
	}
	formatted, problems := syntax.Format(script.SQL)
	if problems.HasErrors() {
		return nil, &api.Rejection{Diagnostics: diag.NewLocator(script.SQL).Locate(problems)}
	}
	return &api.Text{SQL: formatted}, nil
}
