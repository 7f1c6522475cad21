package schema

import (
	"sluice/catalog"
	"sluice/internal/sql/diag"
	"sluice/internal/sql/syntax"
	"sluice/internal/sql/syntax/ast"
	"sluice/internal/sql/types"
	"sluice/planner/internal/bind"
)

// Stored turns t into a catalog value.
func (t *Table) Stored() *catalog.Table {
	stored := &catalog.Table{Columns: make([]catalog.Column, len(t.Columns)), PartitionKeys: Names(t.Partition)}
	for i, c := range t.Columns {
		stored.Columns[i] = catalog.Column{Name: c.Name, Type: c.Type.SQL(), Comment: c.Comment, Metadata: c.Metadata}
		if c.Computed != nil {
			stored.Columns[i].Expr = ast.SQL(c.Computed)
		}
	}
	if w := t.Watermark; w != nil {
		stored.Watermark = &catalog.Watermark{Column: w.Column.Last().Name, Expr: ast.SQL(w.Expr)}
	}
	if t.Key != nil {
		stored.PrimaryKey = &catalog.PrimaryKey{Name: t.Key.Name, Columns: t.KeyNames()}
	}
	if d := t.Distribution; d != nil {
		stored.Distribution = &catalog.Distribution{Algorithm: d.Kind, Columns: Names(d.Columns), Buckets: d.Buckets}
	}
	return stored
}

// Load reads a catalog value. All its parts get the span at, where the script uses it.
func (b Builder) Load(stored *catalog.Table, at diag.Span) *Table {
	t := b.draft(stored, at)
	b.resolve(t)
	return t
}

// draft is Load without the checks, for a table that is about to change.
func (b Builder) draft(stored *catalog.Table, at diag.Span) *Table {
	t := &Table{Columns: make([]Column, len(stored.Columns)), Partition: identsAt(at, stored.PartitionKeys...)}
	for i, c := range stored.Columns {
		t.Columns[i] = Column{Field: types.Field{Name: c.Name, Comment: c.Comment}, Span: at, Metadata: c.Metadata}
		if c.Expr != "" {
			t.Columns[i].Computed = reparse(b, syntax.ParseExpr, c.Expr, at)
		} else {
			t.Columns[i].Type = b.loadType(c.Type, at)
		}
	}
	if w := stored.Watermark; w != nil {
		t.Watermark = &Watermark{Column: &ast.Name{Span: at, Parts: identsAt(at, w.Column)}, Expr: reparse(b, syntax.ParseExpr, w.Expr, at)}
	}
	if k := stored.PrimaryKey; k != nil {
		t.Key = &Key{Name: k.Name, Columns: identsAt(at, k.Columns...)}
	}
	if d := stored.Distribution; d != nil {
		t.Distribution = &ast.Distribution{Span: at, Kind: d.Algorithm, Columns: identsAt(at, d.Columns...), Buckets: d.Buckets}
	}
	return t
}

// loadType reads a stored type. One that DDL cannot spell, as a view's column may have, is Unknown.
func (b Builder) loadType(text string, at diag.Span) types.Type {
	node, problems := syntax.ParseType(text)
	if problems.HasErrors() || node.Unknown != nil {
		return types.Unknown
	}
	ast.Relocate(node, at)
	return bind.Type(b.Diags, node)
}

// LoadQuery reads a view's query.
func (b Builder) LoadQuery(text string, at diag.Span) ast.Query {
	return reparse(b, syntax.ParseQuery, text, at)
}

func reparse[N ast.Node](b Builder, parse func(string) (N, diag.List), text string, at diag.Span) N {
	node, problems := parse(text)
	for _, d := range problems {
		if d.Severity == diag.Error {
			b.errorf(d.Code, at, "%s", d.Message)
		}
	}
	ast.Relocate(node, at)
	return node
}

func identsAt(at diag.Span, names ...string) []*ast.Ident {
	var idents []*ast.Ident
	for _, name := range names {
		idents = append(idents, &ast.Ident{Span: at, Name: name})
	}
	return idents
}
