package planner

import (
	"context"

	"sluice/catalog"
	"sluice/internal/sql/diag"
	"sluice/internal/sql/syntax"
	"sluice/planner/internal/bind"
	"sluice/planner/internal/schema"
)

// Analysis is what is known at the end of a script, which may be unfinished. It serves package editor.
type Analysis struct{ s *session }

// Analyze applies statements in place of the request's script.
func Analyze(request Request, statements []syntax.Statement) Analysis {
	s := newSession(context.Background(), request)
	s.index = &bind.Index{}
	s.run(statements)
	return Analysis{s: s}
}

// Catalog holds the stored objects and those of the script.
func (a Analysis) Catalog() *catalog.Overlay { return a.s.catalog }

// Database is the current one.
func (a Analysis) Database() catalog.ID { return a.s.database }

// FunctionNames lists the user's functions that need no qualified name.
func (a Analysis) FunctionNames() []string { return a.s.resolver().FunctionNames() }

// ScopeAt gives the names that an expression at a byte offset can use.
func (a Analysis) ScopeAt(offset int) bind.Scope {
	scope, _ := a.s.index.ScopeAt(offset)
	return scope
}

// Schema is nil unless id is a valid table.
func (a Analysis) Schema(id catalog.ID) *schema.Table {
	o := a.s.catalog.Get(id)
	if o == nil || o.Table == nil {
		return nil
	}
	if def := a.s.definition(o, diag.Span{}); def != nil {
		return def.Table
	}
	return nil
}
