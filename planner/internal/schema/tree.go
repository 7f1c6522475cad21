package schema

import (
	"maps"
	"slices"

	"sluice/catalog"
	"sluice/internal/sql/diag"
	"sluice/internal/sql/syntax"
	"sluice/internal/sql/syntax/ast"
)

// CreateStatement builds the tree of the CREATE TABLE that defines o, so that a table which comes from
// outside a script passes the same checks as one in a script. No node has a span.
func (b Builder) CreateStatement(o *catalog.Object) *ast.CreateTable {
	var nowhere diag.Span
	n := &ast.CreateTable{
		Name:          &ast.Name{Parts: identsAt(nowhere, o.ID.Path()...)},
		Comment:       optionalString(o.Comment),
		PartitionedBy: identsAt(nowhere, o.Table.PartitionKeys...),
		Options:       &ast.Options{},
	}
	for _, c := range o.Table.Columns {
		n.Schema.Columns = append(n.Schema.Columns, b.columnNode(c))
	}
	if w := o.Table.Watermark; w != nil {
		n.Schema.Watermarks = []*ast.Watermark{{
			Column: &ast.Name{Parts: identsAt(nowhere, w.Column)},
			Expr:   reparse(b, syntax.ParseExpr, w.Expr, nowhere),
		}}
	}
	if key := o.Table.PrimaryKey; key != nil {
		constraint := &ast.Constraint{Columns: identsAt(nowhere, key.Columns...), NotEnforced: true}
		if key.Name != "" {
			constraint.Name = &ast.Ident{Name: key.Name}
		}
		n.Schema.Constraints = []*ast.Constraint{constraint}
	}
	if d := o.Table.Distribution; d != nil {
		n.Distribution = &ast.Distribution{Kind: d.Algorithm, Columns: identsAt(nowhere, d.Columns...), Buckets: d.Buckets}
	}
	for _, key := range slices.Sorted(maps.Keys(o.Options)) {
		option := &ast.Option{Key: &ast.String{Value: key}, Value: &ast.String{Value: o.Options[key]}}
		n.Options.List = append(n.Options.List, option)
	}
	return n
}

func (b Builder) columnNode(c catalog.Column) *ast.Column {
	n := &ast.Column{Name: &ast.Ident{Name: c.Name}, Comment: optionalString(c.Comment)}
	if c.Name == "" {
		b.errorf(diag.InvalidName, diag.Span{}, "a column needs a name")
	}
	if c.Expr != "" {
		n.Expr = reparse(b, syntax.ParseExpr, c.Expr, diag.Span{})
		return n
	}
	n.Type = reparse(b, syntax.ParseType, c.Type, diag.Span{})
	if c.Metadata != nil {
		n.Metadata = true
		n.MetadataKey = optionalString(c.Metadata.From)
		n.Virtual = c.Metadata.Virtual
	}
	return n
}

func optionalString(text string) *ast.String {
	if text == "" {
		return nil
	}
	return &ast.String{Value: text}
}
