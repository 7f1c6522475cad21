// Package schema holds the rules for a table's columns, key, watermark, partitions and
// distribution: how CREATE, LIKE and ALTER put them together, and what makes the whole valid.
package schema

import (
	"slices"
	"strings"

	"sluice/catalog"
	"sluice/internal/sql/diag"
	"sluice/internal/sql/expr"
	"sluice/internal/sql/syntax/ast"
	"sluice/internal/sql/types"
	"sluice/planner/internal/bind"
)

// Builder makes and changes tables. After it has added an error to Diags, a table is not to be used.
type Builder struct{ bind.Env }

// Table is a schema whose parts remember where they were written.
type Table struct {
	Columns      []Column
	Watermark    *Watermark
	Key          *Key
	Partition    []*ast.Ident
	Distribution *ast.Distribution
}

// Column is a physical, metadata or computed column.
type Column struct {
	types.Field
	Span     diag.Span
	Metadata *catalog.Metadata
	Computed ast.Expr
	// Value is Computed, bound over the table's Inputs.
	Value *expr.Expr
}

// Watermark is a table's event-time declaration.
type Watermark struct {
	Column *ast.Name
	Expr   ast.Expr
	// Value is Expr, bound over all columns. It is nil for SOURCE_WATERMARK().
	Value *expr.Expr
}

// Key is a primary key.
type Key struct {
	Name    string
	Columns []*ast.Ident
}

// Physical reports whether the column is part of the stored payload.
func (c Column) Physical() bool { return c.Computed == nil && c.Metadata == nil }

// Persisted reports whether an INSERT writes the column.
func (c Column) Persisted() bool {
	return c.Computed == nil && (c.Metadata == nil || !c.Metadata.Virtual)
}

// MetadataKey is the connector's name for a metadata column.
func (c Column) MetadataKey() string {
	if c.Metadata.From != "" {
		return c.Metadata.From
	}
	return c.Name
}

// Kind is "physical", "metadata" or "computed".
func (c Column) Kind() string {
	switch {
	case c.Computed != nil:
		return "computed"
	case c.Metadata != nil:
		return "metadata"
	}
	return "physical"
}

// Fields lists the columns that keep accepts; nil accepts all.
func (t *Table) Fields(keep func(Column) bool) []types.Field {
	fields := make([]types.Field, 0, len(t.Columns))
	for _, c := range t.Columns {
		if keep == nil || keep(c) {
			fields = append(fields, types.Field{Name: c.Name, Type: c.Type})
		}
	}
	return fields
}

// Inputs are the columns that a computed column may refer to.
func (t *Table) Inputs() []types.Field {
	return t.Fields(func(c Column) bool { return c.Computed == nil })
}

// Index finds a column by name, or gives -1.
func (t *Table) Index(name string) int {
	return slices.IndexFunc(t.Columns, func(c Column) bool { return c.Name == name })
}

// KeyNames lists the columns of the primary key, if there is one.
func (t *Table) KeyNames() []string {
	if t.Key == nil {
		return nil
	}
	return Names(t.Key.Columns)
}

// Names lists the text of identifiers.
func Names(idents []*ast.Ident) []string {
	var names []string
	for _, id := range idents {
		names = append(names, id.Name)
	}
	return names
}

// Find returns the index of the column that id names, or reports it and gives -1.
func (b Builder) Find(t *Table, id *ast.Ident) int {
	i := t.Index(id.Name)
	if i < 0 {
		b.Diags.Add(bind.UnknownColumn(id, types.Names(t.Fields(nil))))
	}
	return i
}

func (b Builder) errorf(code diag.Code, at diag.Span, format string, args ...any) {
	b.Diags.Add(diag.Errorf(code, at, format, args...))
}

func (b Builder) column(def *ast.Column) Column {
	c := Column{Field: types.Field{Name: def.Name.Name}, Span: def.Name.Span, Computed: def.Expr}
	if def.Type != nil {
		c.Type = bind.Type(b.Diags, def.Type)
	}
	if def.Comment != nil {
		c.Comment = def.Comment.Value
	}
	if def.Metadata {
		c.Metadata = &catalog.Metadata{Virtual: def.Virtual}
		if def.MetadataKey != nil {
			c.Metadata.From = def.MetadataKey.Value
		}
	}
	return c
}

// columns reads definitions, leaving out each that repeats a name.
func (b Builder) columns(defs []*ast.Column) ([]Column, []*ast.Column) {
	var columns []Column
	var kept []*ast.Column
	seen := make(map[string]bool, len(defs))
	for _, def := range defs {
		if seen[def.Name.Name] {
			b.errorf(diag.RepeatedColumn, def.Name.Span, "column %q is defined twice", def.Name.Name)
			continue
		}
		seen[def.Name.Name] = true
		columns = append(columns, b.column(def))
		kept = append(kept, def)
	}
	return columns, kept
}

// key reads the one primary key among constraints, if there is one.
func (b Builder) key(constraints []*ast.Constraint) *Key {
	var key *Key
	for _, c := range constraints {
		switch {
		case c.Unique:
			b.Diags.Add(diag.Errorf(diag.InvalidPrimaryKey, c.Span, "Flink has no UNIQUE constraint").
				WithHint("remove it, or declare PRIMARY KEY (...) NOT ENFORCED"))
			continue
		case key != nil:
			b.Diags.Add(diag.Errorf(diag.InvalidPrimaryKey, c.Span, "a table has only one primary key").
				WithHint("for a key of several columns, write PRIMARY KEY (a, b) NOT ENFORCED"))
			continue
		case !c.NotEnforced:
			b.Diags.Add(diag.Errorf(diag.InvalidPrimaryKey, c.Span, "a primary key must be declared NOT ENFORCED").
				WithHint("Flink does not own the data, so it trusts a key and never checks it").
				WithFix(diag.Span{Start: c.End, End: c.End}, " NOT ENFORCED"))
		}
		key = &Key{Name: "PK_" + strings.Join(Names(c.Columns), "_"), Columns: c.Columns}
		if c.Name != nil {
			key.Name = c.Name.Name
		}
	}
	return key
}

// watermark reads the one watermark among defs, if there is one.
func (b Builder) watermark(defs []*ast.Watermark) *Watermark {
	if len(defs) == 0 {
		return nil
	}
	for _, extra := range defs[1:] {
		b.errorf(diag.InvalidWatermark, extra.Span, "a table has only one watermark")
	}
	return &Watermark{Column: defs[0].Column, Expr: defs[0].Expr}
}

// requireKeyValues makes those of columns that are in key NOT NULL.
func requireKeyValues(columns []Column, key *Key) {
	if key == nil {
		return
	}
	for i, c := range columns {
		if contains(key.Columns, c.Name) {
			columns[i].Type.NotNull = true
		}
	}
}

func contains(idents []*ast.Ident, name string) bool {
	return slices.ContainsFunc(idents, func(id *ast.Ident) bool { return id.Name == name })
}

// Marked lists all columns, with the event time marked.
func (t *Table) Marked() []types.Field {
	fields := t.Fields(nil)
	if t.Watermark != nil {
		fields[t.Index(t.Watermark.Column.Last().Name)].Type.Time = types.RowTime
	}
	return fields
}

// Values computes every column from the values of the Inputs.
func (t *Table) Values(inputs []*expr.Expr) []*expr.Expr {
	values := make([]*expr.Expr, len(t.Columns))
	next := 0
	for i, c := range t.Columns {
		if c.Computed != nil {
			values[i] = expr.Inline(c.Value, inputs)
		} else {
			values[i] = inputs[next]
			next = next + 1
		}
	}
	return values
}
