package bind

import (
	"sluice/internal/sql/diag"
	"sluice/internal/sql/types"
)

// Index records what an editor needs for completion. Several statements may share one.
type Index struct {
	scopes []indexedScope
}

type indexedScope struct {
	span  diag.Span
	scope Scope
}

// Scope is what a name can refer to at one place in a query.
type Scope struct {
	// Tables are the FROM items, those of the innermost query first.
	Tables []VisibleTable
	// CommonTables are the names that WITH has given.
	CommonTables []string
	// Aliases are the columns of the select list, where ORDER BY or QUALIFY can use them.
	Aliases []types.Field
}

// VisibleTable is a FROM item or a pattern variable.
type VisibleTable struct {
	// Name is the alias or the table's own name; it is empty if the item has neither.
	Name    string
	Columns []types.Field
}

// ScopeAt returns the scope of the innermost clause that touches offset.
func (x *Index) ScopeAt(offset int) (Scope, bool) {
	var best *indexedScope
	for i := range x.scopes {
		if s := &x.scopes[i]; s.span.Contains(offset) && (best == nil || length(s.span) <= length(best.span)) {
			best = s
		}
	}
	if best == nil {
		return Scope{}, false
	}
	return best.scope, true
}

func length(s diag.Span) int { return s.End - s.Start }

func (b *binder) recordScope(span diag.Span, in *scope, aliases []types.Field) {
	if b.Index == nil {
		return
	}
	visible := Scope{Aliases: aliases}
	for s := in; s != nil; s = s.outer {
		for _, t := range s.tables {
			visible.Tables = append(visible.Tables, VisibleTable{Name: t.name, Columns: s.columns[t.first:t.end]})
		}
	}
	for c := in.common; c != nil; c = c.earlier {
		visible.CommonTables = append(visible.CommonTables, c.name)
	}
	b.Index.scopes = append(b.Index.scopes, indexedScope{span, visible})
}
