package schema

import (
	"slices"

	"sluice/catalog"
	"sluice/internal/sql/diag"
	"sluice/internal/sql/syntax/ast"
)

// Alter returns stored as an action of ALTER TABLE changes it.
func (b Builder) Alter(stored *catalog.Table, action ast.Action) *Table {
	t := b.draft(stored, action.Pos())
	before := len(*b.Diags)
	switch a := action.(type) {
	case *ast.ChangeSchema:
		b.changeSchema(t, a)
	case *ast.RenameColumn:
		b.renameColumn(t, a)
	case *ast.DropColumns:
		b.dropColumns(t, a.Columns)
	case *ast.DropConstraint:
		b.dropKey(t, a)
	case *ast.DropWatermark:
		b.checkPresence(t.Watermark != nil, true, a.Span, "watermark")
		t.Watermark = nil
	case *ast.DropDistribution:
		b.checkPresence(t.Distribution != nil, true, a.Span, "distribution")
		t.Distribution = nil
	}
	if !(*b.Diags)[before:].HasErrors() {
		b.resolve(t)
	}
	return t
}

// checkPresence holds ADD to a part that the table lacks, and MODIFY and DROP to one that it has.
func (b Builder) checkPresence(has, needed bool, at diag.Span, part string) {
	switch {
	case has && !needed:
		b.Diags.Add(diag.Errorf(diag.InvalidAlter, at, "the table already has a %s", part).WithHint("use MODIFY to replace it"))
	case needed && !has:
		b.errorf(diag.InvalidAlter, at, "the table has no %s", part)
	}
}

func (b Builder) changeSchema(t *Table, a *ast.ChangeSchema) {
	columns, defs := b.columns(a.Schema.Columns)
	for i, c := range columns {
		b.placeColumn(t, c, defs[i], a.Modify)
	}
	if key := b.key(a.Schema.Constraints); key != nil {
		b.checkPresence(t.Key != nil, a.Modify, a.Schema.Constraints[0].Span, "primary key")
		t.Key = key
	}
	requireKeyValues(t.Columns, t.Key)
	if w := b.watermark(a.Schema.Watermarks); w != nil {
		b.checkPresence(t.Watermark != nil, a.Modify, a.Schema.Watermarks[0].Span, "watermark")
		t.Watermark = w
	}
	if a.Distribution != nil {
		b.checkPresence(t.Distribution != nil, a.Modify, a.Distribution.Span, "distribution")
		t.Distribution = a.Distribution
	}
}

func (b Builder) placeColumn(t *Table, c Column, def *ast.Column, modify bool) {
	at := len(t.Columns)
	switch {
	case modify:
		at = b.Find(t, def.Name)
		if at < 0 {
			return
		}
		if def.Comment == nil {
			c.Comment = t.Columns[at].Comment
		}
		t.Columns = slices.Delete(t.Columns, at, at+1)
	case t.Index(c.Name) >= 0:
		b.Diags.Add(diag.Errorf(diag.RepeatedColumn, c.Span, "the table already has a column %q", c.Name).
			WithHint("use MODIFY to change it"))
		return
	}
	switch {
	case def.First:
		at = 0
	case def.After != nil && (!modify || def.After.Name != c.Name):
		at = b.Find(t, def.After) + 1
	}
	t.Columns = slices.Insert(t.Columns, at, c)
}

// findTopLevel is Find for a name that could be that of a nested field.
func (b Builder) findTopLevel(t *Table, name *ast.Name) int {
	if len(name.Parts) > 1 {
		b.Diags.Add(diag.Errorf(diag.InvalidAlter, name.Span, "the nested field %s cannot be altered", name).
			WithHint("use MODIFY to give the whole column a new type"))
		return -1
	}
	return b.Find(t, name.Last())
}

func (b Builder) renameColumn(t *Table, a *ast.RenameColumn) {
	i := b.findTopLevel(t, a.From)
	if i < 0 {
		return
	}
	from, to := a.From.Last(), a.To.Last()
	switch user := t.userOf(from.Name); {
	case len(a.To.Parts) > 1:
		b.errorf(diag.InvalidAlter, a.To.Span, "a column's new name must be a single identifier")
	case t.Index(to.Name) >= 0:
		b.errorf(diag.RepeatedColumn, to.Span, "the table already has a column %q", to.Name)
	case user != "":
		b.errorf(diag.InvalidAlter, from.Span, "column %q cannot be renamed, since %s uses it", from.Name, user)
	}
	t.Columns[i].Name = to.Name
	if k := slices.Index(t.KeyNames(), from.Name); k >= 0 {
		t.Key.Columns[k] = to
	}
}

func (b Builder) dropColumns(t *Table, names []*ast.Name) {
	var dropped []*ast.Ident
	for _, name := range names {
		if contains(dropped, name.String()) {
			b.errorf(diag.RepeatedColumn, name.Span, "column %q is listed twice", name.String())
		} else if i := b.findTopLevel(t, name); i >= 0 {
			dropped = append(dropped, name.Last())
			t.Columns = slices.Delete(t.Columns, i, i+1)
		}
	}
	for _, id := range dropped {
		user := t.userOf(id.Name)
		if slices.Contains(t.KeyNames(), id.Name) {
			user = "the primary key"
		}
		if user != "" {
			b.errorf(diag.InvalidAlter, id.Span, "column %q cannot be dropped, since %s uses it", id.Name, user)
		}
	}
}

// userOf names a part of t, other than its key, that refers to a column.
func (t *Table) userOf(column string) string {
	for _, c := range t.Columns {
		if c.Computed != nil && contains(references(c.Computed), column) {
			return "the computed column " + ast.QuoteIdent(c.Name)
		}
	}
	switch w := t.Watermark; {
	case w != nil && (w.Column.String() == column || contains(references(w.Expr), column)):
		return "the watermark"
	case contains(t.Partition, column):
		return "PARTITIONED BY"
	case t.Distribution != nil && contains(t.Distribution.Columns, column):
		return "DISTRIBUTED BY"
	}
	return ""
}

func (b Builder) dropKey(t *Table, a *ast.DropConstraint) {
	b.checkPresence(t.Key != nil, true, a.Span, "primary key")
	if t.Key != nil && a.Name != nil && a.Name.Name != t.Key.Name {
		b.Diags.Add(diag.Errorf(diag.InvalidAlter, a.Name.Span, "the table has no constraint %q", a.Name.Name).
			WithHint("its primary key is named %q", t.Key.Name).WithFix(a.Name.Span, ast.QuoteIdent(t.Key.Name)))
	}
	t.Key = nil
}
