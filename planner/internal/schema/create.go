package schema

import (
	"slices"

	"sluice/internal/sql/diag"
	"sluice/internal/sql/fn"
	"sluice/internal/sql/syntax/ast"
	"sluice/internal/sql/types"
)

// Create builds the table of a plain CREATE TABLE.
func (b Builder) Create(def *ast.CreateTable) *Table {
	t := b.declared(def)
	b.resolve(t)
	return t
}

// declared reads what def itself says.
func (b Builder) declared(def *ast.CreateTable) *Table {
	t := &Table{
		Key:          b.key(def.Schema.Constraints),
		Watermark:    b.watermark(def.Schema.Watermarks),
		Partition:    def.PartitionedBy,
		Distribution: def.Distribution,
	}
	t.Columns, _ = b.columns(def.Schema.Columns)
	requireKeyValues(t.Columns, t.Key)
	return t
}

// CreateAs builds the table of CREATE TABLE AS, given the columns of its query. Columns that only
// def declares come first, then the query's, in the types that def may give them.
func (b Builder) CreateAs(def *ast.CreateTable, query []types.Field) *Table {
	t := b.declared(def)
	fromQuery := &Table{}
	for _, f := range query {
		fromQuery.Columns = append(fromQuery.Columns, Column{
			Field: types.Field{Name: f.Name, Type: f.Type.WithTime(types.NoTime)},
			Span:  def.As.Pos(),
		})
	}
	var added []Column
	for _, c := range t.Columns {
		if i := fromQuery.Index(c.Name); i >= 0 {
			b.checkOverride(fromQuery.Columns[i].Type, c)
			fromQuery.Columns[i] = c
			continue
		}
		if c.Persisted() && c.Type.NotNull {
			b.errorf(diag.InvalidDefinition, c.Span, "column %q is NOT NULL, and the query gives it no value", c.Name)
		}
		added = append(added, c)
	}
	t.Columns = append(added, fromQuery.Columns...)
	if def.ColumnOrder != nil {
		b.reorder(t, def.ColumnOrder)
	}
	b.resolve(t)
	return t
}

func (b Builder) checkOverride(from types.Type, c Column) {
	switch {
	case !c.Persisted():
		b.errorf(diag.RepeatedColumn, c.Span, "the query has a column %q, so it cannot be computed or virtual", c.Name)
	case from.IsUnchecked() || c.Type.IsUnchecked():
	case !fn.CanAssign(from, c.Type) || c.Type.NotNull && !from.NotNull:
		b.errorf(diag.TypeMismatch, c.Span, "column %q is declared %s, and the query gives %s", c.Name, c.Type, from)
	}
}

func (b Builder) reorder(t *Table, order []*ast.Ident) {
	var columns []Column
	for n, id := range order {
		if contains(order[:n], id.Name) {
			b.errorf(diag.RepeatedColumn, id.Span, "column %q is listed twice", id.Name)
			return
		}
		i := b.Find(t, id)
		if i < 0 {
			return
		}
		columns = append(columns, t.Columns[i])
	}
	if i := slices.IndexFunc(t.Columns, func(c Column) bool { return !contains(order, c.Name) }); i >= 0 {
		b.errorf(diag.InvalidDefinition, order[0].To(order[len(order)-1].Span),
			"the list leaves out the query's column %q", t.Columns[i].Name)
		return
	}
	t.Columns = columns
}
