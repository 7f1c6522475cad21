package schema

import (
	"strings"

	"sluice/internal/sql/diag"
	"sluice/internal/sql/expr"
	"sluice/internal/sql/syntax/ast"
	"sluice/internal/sql/types"
	"sluice/planner/internal/bind"
)

// resolve checks that the parts of t fit together, and binds its expressions.
func (b Builder) resolve(t *Table) {
	inputs := t.Inputs()
	byKey := map[string]string{}
	for i := range t.Columns {
		switch c := &t.Columns[i]; {
		case c.Computed != nil:
			b.resolveComputed(t, c, inputs)
		case c.Metadata != nil:
			if first, ok := byKey[c.MetadataKey()]; ok {
				b.Diags.Add(diag.Errorf(diag.InvalidDefinition, c.Span,
					"columns %q and %q both read the metadata '%s'", first, c.Name, c.MetadataKey()).
					WithHint("make the second a computed column: %s AS %s", ast.QuoteIdent(c.Name), ast.QuoteIdent(first)))
			}
			byKey[c.MetadataKey()] = c.Name
		}
	}
	if t.Key != nil {
		b.resolveKey(t)
	}
	if t.Watermark != nil {
		b.resolveWatermark(t)
	}
	for _, id := range t.Partition {
		b.findPhysical(t, id, diag.InvalidPartition, "a partition key")
	}
	if t.Distribution != nil {
		for _, id := range t.Distribution.Columns {
			b.findPhysical(t, id, diag.InvalidDistribution, "a bucket key")
		}
	}
}

func (b Builder) resolveComputed(t *Table, c *Column, inputs []types.Field) {
	c.Type, c.Value = types.Invalid, expr.Invalid(c.Span)
	for _, id := range references(c.Computed) {
		if i := t.Index(id.Name); i >= 0 && t.Columns[i].Computed != nil {
			b.Diags.Add(diag.Errorf(diag.InvalidDefinition, id.Span,
				"computed column %q cannot refer to %q, which is computed too", c.Name, id.Name).
				WithHint("repeat the expression of %q here, or compute %q in a view", id.Name, c.Name))
			return
		}
	}
	c.Value = bind.Scalar(b.Env, c.Computed, inputs)
	c.Type = c.Value.Type
}

// references lists the identifiers in e that may name columns.
func references(e ast.Expr) []*ast.Ident {
	var found []*ast.Ident
	notColumns := map[*ast.Name]bool{}
	ast.Walk(e, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.Call:
			notColumns[n.Name] = true
		case *ast.Type:
			return false
		case *ast.Name:
			if !notColumns[n] {
				found = append(found, n.Parts[0])
			}
		}
		return true
	})
	return found
}

func (b Builder) findPhysical(t *Table, id *ast.Ident, code diag.Code, role string) int {
	i := b.Find(t, id)
	if i >= 0 && !t.Columns[i].Physical() {
		b.errorf(code, id.Span, "%q is a %s column, and %s must be a physical one", id.Name, t.Columns[i].Kind(), role)
		return -1
	}
	return i
}

func (b Builder) resolveKey(t *Table) {
	for n, id := range t.Key.Columns {
		if contains(t.Key.Columns[:n], id.Name) {
			b.errorf(diag.InvalidPrimaryKey, id.Span, "the primary key names column %q twice", id.Name)
			continue
		}
		i := b.findPhysical(t, id, diag.InvalidPrimaryKey, "a column of the primary key")
		if i >= 0 && !t.Columns[i].Type.NotNull && !t.Columns[i].Type.IsUnchecked() {
			b.Diags.Add(diag.Errorf(diag.InvalidPrimaryKey, id.Span, "column %q of the primary key may be NULL", id.Name).
				WithHint("a key does not make a column NOT NULL when the column comes from LIKE or from a query"))
		}
	}
}

func (b Builder) resolveWatermark(t *Table) {
	w := t.Watermark
	if len(w.Column.Parts) > 1 {
		b.Diags.Add(diag.Errorf(diag.InvalidWatermark, w.Column.Span, "a watermark cannot be declared on the nested field %s", w.Column).
			WithHint("add a computed column for it, and declare the watermark on that"))
		return
	}
	i := b.Find(t, w.Column.Last())
	if i < 0 || !b.checkEventTime(t.Columns[i], w.Column.Span) {
		return
	}
	if call, ok := w.Expr.(*ast.Call); ok && len(call.Args) == 0 && strings.EqualFold(call.Name.String(), "SOURCE_WATERMARK") {
		return
	}
	w.Value = bind.Scalar(b.Env, w.Expr, t.Fields(nil))
	got, want := w.Value.Type, t.Columns[i].Type
	if !got.IsUnchecked() && !want.IsUnchecked() && (got.Kind != want.Kind || got.Precision > 3) {
		b.errorf(diag.InvalidWatermark, w.Expr.Pos(), "the watermark for %q is %s, and must be %s with a precision of at most 3",
			w.Column.Last().Name, got.WithNotNull(false), want.Kind)
	}
}

func (b Builder) checkEventTime(c Column, at diag.Span) bool {
	d := diag.Errorf(diag.InvalidWatermark, at,
		"column %q is %s, and a watermark needs TIMESTAMP or TIMESTAMP_LTZ with a precision of at most 3",
		c.Name, c.Type.WithNotNull(false))
	switch name := ast.QuoteIdent(c.Name); {
	case c.processingTime():
		d = diag.Errorf(diag.InvalidWatermark, at, "column %q is processing time, which takes no watermark", c.Name)
	case c.Type.IsUnchecked(), c.Type.IsTimestamp() && c.Type.Precision <= 3:
		return true
	case c.Type.IsTimestamp():
		d = d.WithHint("declare it as %s(3)", c.Type.Kind)
	case c.Type.IsInteger():
		d = d.WithHint("add a computed column, such as event_time AS TO_TIMESTAMP_LTZ(%s, 3), and declare the watermark on that", name)
	case c.Type.IsText():
		d = d.WithHint("add a computed column, such as event_time AS TO_TIMESTAMP(%s), and declare the watermark on that", name)
	}
	b.Diags.Add(d)
	return false
}

// processingTime reports whether the column is PROCTIME(), or that shifted by an interval.
func (c Column) processingTime() bool {
	e := c.Value
	for e != nil && (e.IsCall("+") || e.IsCall("-")) {
		e = e.Args[0]
	}
	return e != nil && e.IsCall("PROCTIME")
}
