package sqlgateway

import (
	"context"

	"sluice/executor/debug"
	"sluice/internal/base/fault"
	"sluice/internal/sql/diag"
	"sluice/internal/sql/syntax"
	"sluice/planner"
)

// Cursor is a place in a script that may be half typed.
type Cursor struct {
	Script
	Line   int `json:"line"`
	Column int `json:"column"`
}

// prepareAt is prepare for a script with a cursor, whose offset it also gives.
func (w *Workspace) prepareAt(ctx context.Context, at Cursor) (p *planned, offset int, err error) {
	if at.Line < 1 || at.Column < 1 {
		return nil, 0, fault.Invalid.New("line and column count from 1")
	}
	p, err = w.prepare(ctx, at.Script, purpose{mode: planner.Validate})
	if err != nil {
		return nil, 0, err
	}
	return p, p.locator.Offset(diag.Position{Line: at.Line, Column: at.Column}), nil
}

// Hover is what a word of a script stands for.
type Hover struct {
	Item    *planner.Completion `json:"item,omitempty" doc:"Absent if there is nothing to say."`
	Range   diag.Range          `json:"range"`
	Columns []debug.Column      `json:"columns,omitempty" doc:"A table's."`
}

// Hover describes the word that has a character at a place.
func (w *Workspace) Hover(ctx context.Context, at Cursor) (*Hover, error) {
	p, offset, err := w.prepareAt(ctx, at)
	if err != nil {
		return nil, err
	}
	found, err := planner.Hover(p.request, offset)
	if found == nil {
		return &Hover{}, err
	}
	return &Hover{&found.Completion, p.locator.Range(found.Span), debug.Columns(found.Columns)}, err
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
}

// Outline lists a script's statements and the tables that it reads, as far as it is valid.
func (w *Workspace) Outline(ctx context.Context, script Script) (*Outline, error) {
	p, err := w.plan(ctx, script, purpose{mode: planner.Debug, offline: true})
	if err != nil {
		return nil, err
	}
	out := &Outline{Statements: []OutlineStatement{}, Sources: []OutlineSource{}}
	for _, s := range p.Statements {
		out.Statements = append(out.Statements, OutlineStatement{s.Category, p.locator.Range(s.Span)})
	}
	for _, s := range p.Sources {
		out.Sources = append(out.Sources, OutlineSource{s.Table.Path(), s.Table.Name, s.Table.Connector, debug.Columns(s.Columns)})
	}
	return out, nil
}

// Completions is what may be typed at a cursor.
type Completions struct {
	Replace diag.Range           `json:"replace" doc:"The half-typed word, which an item's text replaces."`
	Items   []planner.Completion `json:"items"`
}

// Complete lists what may be typed at a cursor.
func (w *Workspace) Complete(ctx context.Context, at Cursor) (*Completions, error) {
	p, offset, err := w.prepareAt(ctx, at)
	if err != nil {
		return nil, err
	}
	found, err := planner.Complete(p.request, offset)
	if err != nil {
		return nil, err
	}
	return &Completions{p.locator.Range(found.Replace), found.Items}, nil
}

// Text is a script on its own.
type Text struct {
	SQL string `json:"sql"`
}

// Format lays a script out.
func (w *Workspace) Format(_ context.Context, script Text) (*Text, error) {
	if err := w.checkSize(script.SQL); err != nil {
		return nil, err
	}
	formatted, problems := syntax.Format(script.SQL)
	if problems.HasErrors() {
		return nil, &Rejection{diag.NewLocator(script.SQL).Locate(problems)}
	}
	return &Text{formatted}, nil
}
