package bind

import (
	"fmt"
	"slices"
	"strings"

	"sluice/internal/base/suggest"
	"sluice/internal/sql/diag"
	"sluice/internal/sql/expr"
	"sluice/internal/sql/fn"
	"sluice/internal/sql/plan"
	"sluice/internal/sql/syntax"
	"sluice/internal/sql/syntax/ast"
	"sluice/internal/sql/types"
)

// scope is what names can refer to: the columns of a FROM clause, then those of outer queries.
type scope struct {
	columns []types.Field
	tables  []table
	// visible lists the columns that a name without a table can mean, in the order of *.
	visible []int
	// hidden are left out by *.
	hidden []int
	outer  *scope
	common *commonTable
	// Whoever changes columns or visible must reset byName.
	byName nameIndex
}

// table is an item of FROM, with its range of the scope's columns.
type table struct {
	name       string
	path       []string
	span       diag.Span
	first, end int
	repeated   []string
	open       bool
}

// commonTable is a name given by WITH, and those before it.
type commonTable struct {
	name     string
	relation Relation
	earlier  *commonTable
}

// newScope is the scope of one table in a query whose surroundings are around.
func newScope(around *scope, r Relation, name string, at diag.Span) *scope {
	n := len(r.Node.Columns)
	s := &scope{
		columns: r.Node.Columns, visible: plan.Range(0, n), hidden: r.Hidden,
		tables: []table{{name: name, path: r.Path, span: at, end: n, repeated: r.Repeated, open: r.Open}},
	}
	if around != nil {
		s.outer, s.common = around.outer, around.common
	}
	return s
}

// inner gives the surroundings of a query that may refer to the columns of s.
func (s *scope) inner() *scope { return &scope{outer: s, common: s.common} }

// joined puts the columns of right after those of s.
func (s *scope) joined(right *scope, kind plan.JoinKind) *scope {
	j := *s
	j.byName = nameIndex{}
	offset := len(s.columns)
	j.columns = plan.JoinColumns(kind, s.columns, right.columns)
	j.tables = slices.Clone(s.tables)
	j.visible = slices.Clone(s.visible)
	j.hidden = slices.Clone(s.hidden)
	for _, t := range right.tables {
		t.first, t.end = t.first+offset, t.end+offset
		j.tables = append(j.tables, t)
	}
	for _, i := range right.visible {
		j.visible = append(j.visible, i+offset)
	}
	for _, i := range right.hidden {
		j.hidden = append(j.hidden, i+offset)
	}
	return &j
}

func (s *scope) isOpen() bool {
	return slices.ContainsFunc(s.tables, func(t table) bool { return t.open })
}

// qualifier finds the table that the first parts of a name stand for, leaving at least spare parts.
func (s *scope) qualifier(parts []*ast.Ident, spare int) (t *table, used int) {
	for used = min(len(parts)-spare, 3); used > 0; used-- {
		for i := range s.tables {
			t = &s.tables[i]
			if used == 1 && t.name == parts[0].Name || used > 1 && len(t.path) >= used &&
				slices.EqualFunc(t.path[len(t.path)-used:], parts[:used], func(a string, b *ast.Ident) bool { return a == b.Name }) {
				return t, used
			}
		}
	}
	return nil, 0
}

// column resolves a name, with the fields that follow it.
func (b *binder) column(name *ast.Name, in *scope) *expr.Expr {
	for s, depth := in, 0; s != nil; s, depth = s.outer, depth+1 {
		open := s.isOpen()
		t, used := s.qualifier(name.Parts, 1)
		if t != nil {
			open = t.open
		}
		id := name.Parts[used]
		found := s.named(id.Name, t)
		switch {
		case len(found) == 0 && t != nil && !open && len(s.named(name.Parts[0].Name, nil)) == 1:
			found = s.named(name.Parts[0].Name, nil)
			used = 0 // A row that is named like its table.
		case len(found) == 0 && open:
			return unknown(name.Span)
		case len(found) == 0 && t != nil:
			message := fmt.Sprintf("table %q has no column %q", t.name, id.Name)
			var candidates []string
			if b.givesHints() {
				candidates = types.Names(s.columns[t.first:t.end])
			}
			return b.report(unknownName(diag.UnknownColumn, id, message, candidates))
		case len(found) == 0:
			continue
		}
		if owner := s.owner(found[0]); len(found) > 1 || slices.Contains(owner.repeated, id.Name) {
			return b.ambiguous(id, s, found)
		}
		field := s.columns[found[0]]
		e := &expr.Expr{Op: expr.OpColumn, Index: found[0], Depth: depth, Type: field.Type, Span: name.Span}
		for _, part := range name.Parts[used+1:] {
			e = b.field(e, part)
		}
		return e
	}
	return b.unresolved(name, in)
}

func (s *scope) owner(column int) table {
	for _, t := range s.tables {
		if t.first <= column && column < t.end {
			return t
		}
	}
	return table{}
}

func (s *scope) names(among []int) []string {
	names := make([]string, len(among))
	for k, i := range among {
		names[k] = s.columns[i].Name
	}
	return names
}

func (b *binder) ambiguous(id *ast.Ident, s *scope, found []int) *expr.Expr {
	d := diag.Errorf(diag.AmbiguousColumn, id.Span, "column %q is ambiguous", id.Name)
	if len(found) == 1 || s.owner(found[0]).name == "" {
		return b.report(d.WithHint("several columns have this name; give each its own with AS"))
	}
	first := ast.QuoteName(s.owner(found[0]).name, id.Name)
	second := ast.QuoteName(s.owner(found[1]).name, id.Name)
	return b.report(d.WithHint("say which you mean, as in %s or %s", first, second))
}

func (b *binder) unresolved(name *ast.Name, in *scope) *expr.Expr {
	first := name.Parts[0]
	if f := fn.Lookup(first.Name); f != nil && f.Bare && len(name.Parts) == 1 && !first.Quoted {
		return b.checked(expr.Call(name.Span, f.Name))
	}
	var columns, tables []string
	for s := in; s != nil && b.givesHints(); s = s.outer {
		columns = append(columns, s.names(s.visible)...)
		for _, t := range s.tables {
			tables = append(tables, t.name)
		}
	}
	if len(name.Parts) > 1 {
		return b.report(unknownName(diag.UnknownTable, first,
			fmt.Sprintf("%q in %s is neither a table in FROM nor a column", first.Name, name), append(tables, columns...)))
	}
	return b.report(UnknownColumn(first, columns))
}

// givesHints is false once there are more diagnostics than anyone is shown, since a hint costs a look at every name.
func (b *binder) givesHints() bool { return b.reported < syntax.MaxErrors }

// UnknownColumn says that id is none of the columns.
func UnknownColumn(id *ast.Ident, columns []string) diag.Diagnostic {
	return unknownName(diag.UnknownColumn, id, fmt.Sprintf("unknown column %q", id.Name), columns)
}

func unknownName(code diag.Code, id *ast.Ident, message string, candidates []string) diag.Diagnostic {
	const mostListed = 12
	d := diag.Errorf(code, id.Span, "%s", message)
	if near, ok := suggest.Closest(id.Name, candidates); ok {
		return d.WithHint("did you mean %q?", near).WithFix(id.Span, ast.QuoteIdent(near))
	}
	if code == diag.UnknownColumn && len(candidates) > 0 && len(candidates) <= mostListed {
		return d.WithHint("the choices are %s", strings.Join(candidates, ", "))
	}
	return d
}

func (b *binder) field(row *expr.Expr, id *ast.Ident) *expr.Expr {
	switch t := row.Type; {
	case t.IsUnchecked():
		return row
	case t.Kind == types.KindMap:
		return b.report(diag.Errorf(diag.TypeMismatch, id.Span, "a MAP has no field %q", id.Name).
			WithHint("to read a key, write [%s]", ast.QuoteString(id.Name)))
	case t.Kind != types.KindRow:
		return b.errorf(diag.TypeMismatch, id.Span, "a value of type %s has no field %q", t.WithNotNull(false), id.Name)
	}
	names := types.Names(row.Type.Fields)
	if i := slices.Index(names, id.Name); i >= 0 {
		return expr.Field(row, i)
	}
	return b.report(unknownName(diag.UnknownColumn, id, fmt.Sprintf("the row has no field %q", id.Name), names))
}
