package planner

import (
	"slices"

	"sluice/catalog"
	"sluice/internal/base/jar"
	"sluice/internal/base/suggest"
	"sluice/internal/sql/diag"
	"sluice/internal/sql/fn"
	"sluice/internal/sql/syntax"
	"sluice/internal/sql/syntax/ast"
	"sluice/planner/internal/bind"
	"sluice/planner/internal/qualify"
	"sluice/planner/internal/schema"
)

func (e environment) tableID(name *ast.Name) catalog.ID    { return qualify.Table(e.database, name) }
func (e environment) functionID(name *ast.Name) catalog.ID { return qualify.Function(e.database, name) }
func (e environment) databaseID(name *ast.Name) catalog.ID { return qualify.Database(e.database, name) }

func (e environment) objectID(kind ast.Object, name *ast.Name) catalog.ID {
	return qualify.Object(e.database, kind, name)
}

// names lists the permanent and temporary objects of a space in parent that keep accepts, in order.
func (s *session) names(space catalog.Space, parent catalog.ID, keep func(*catalog.Object) bool) []string {
	var names []string
	for _, o := range append(s.catalog.List(space, parent), s.catalog.ListTemporary(space, parent)...) {
		if keep == nil || keep(o) {
			names = append(names, o.ID.Base())
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

var unknownCodes = map[catalog.Space]diag.Code{
	catalog.Catalogs:  diag.UnknownCatalog,
	catalog.Databases: diag.UnknownDatabase,
	catalog.Tables:    diag.UnknownTable,
	catalog.Functions: diag.UnknownFunction,
}

// find returns an object that a statement needs. If there is none it says why, and returns nil.
func (s *session) find(id catalog.ID, name *ast.Name) *catalog.Object {
	o := s.catalog.Get(id)
	if o == nil {
		s.missing(id, name, len(name.Parts)-1)
	}
	return o
}

// missing reports the outermost part of id that does not exist. Part is the one of name that stands for id.
func (s *session) missing(id catalog.ID, name *ast.Name, part int) {
	at := name.Span
	if part >= 0 {
		at = name.Parts[part].Span
	}
	switch parent := id.Parent(); {
	case s.broken[id]:
	case s.catalog.External(id):
		s.unverified(at, "%s lies in the catalog %q, which Sluice cannot read", id.Base(), id.Catalog)
		s.flink.SendID(id, at)
	case parent != catalog.ID{} && s.catalog.Get(parent) == nil:
		s.missing(parent, name, part-1)
	default:
		s.await(id.Base())
		d := diag.Errorf(unknownCodes[id.Space], at, "unknown %s %q", id.Space, id.Base())
		if len(s.diags) < syntax.MaxErrors {
			if near, ok := suggest.Closest(id.Base(), s.names(id.Space, parent, nil)); ok && part >= 0 {
				d = d.WithHint("did you mean %q?", near).WithFix(at, ast.QuoteIdent(near))
			} else if id.Space != catalog.Catalogs {
				d = d.WithHint("it was looked for in %s", parent)
			}
		}
		s.diags.Add(d)
	}
}

// resolver gives the binder the objects that are visible from a database.
type resolver struct {
	*session
	from environment
}

func (s *session) resolver() resolver { return resolver{session: s, from: s.environment} }

func (s *session) env() bind.Env { return s.envAt(s.environment) }

func (s *session) envAt(from environment) bind.Env {
	return bind.Env{Context: s.ctx, Catalog: resolver{session: s, from: from}, Settings: from.settings, Diags: &s.diags, Index: s.index}
}

func (r resolver) Table(name *ast.Name, hints []*ast.Option) bind.Relation {
	o := r.find(r.from.tableID(name), name)
	var relation bind.Relation
	switch {
	case o == nil:
		r.flink.NoteUncheckedHints(hints)
		return relation
	case o.View == nil:
		relation = r.scan(o, name.Span, hints)
	case hints != nil:
		r.errorf(diag.InvalidTableHint, hints[0].Span, "%q is a view, and an OPTIONS hint applies only to a table", o.ID.Name)
	default:
		relation = r.view(o, name.Span)
		r.flink.Send(o, name.Span)
	}
	relation.Path = o.ID.Path()
	if r.catalog.Temporary(o.ID) == o {
		r.temporaryRead = o
	}
	return relation
}

func (r resolver) Function(name *ast.Name) *bind.Function {
	if system := qualify.SystemFunction(name); len(name.Parts) == 1 && r.catalog.Temporary(system) != nil {
		return r.function(r.catalog.Temporary(system), name.Span)
	}
	if len(name.Parts) == 1 && fn.Lookup(name.Last().Name) != nil {
		return nil
	}
	id := r.from.functionID(name)
	if o := r.catalog.Get(id); o != nil {
		return r.function(o, name.Span)
	}
	if !r.catalog.External(id) || len(name.Parts) == 1 {
		r.await(name.Last().Name)
		return nil
	}
	r.flink.SendID(id, name.Span)
	return &bind.Function{Name: id.Name, Kind: jar.Unknown}
}

func (r resolver) FunctionNames() []string {
	inDatabase := r.names(catalog.Functions, r.from.database, nil)
	system := r.names(catalog.Functions, catalog.ID{}, nil)
	return append(inDatabase, system...)
}

func (r resolver) CurrentDatabase() string { return r.database.Database }

func (s *session) builder() schema.Builder { return schema.Builder{Env: s.env()} }

// positionsOf says where each name first is in a list.
func positionsOf(names []string) map[string]int {
	positions := make(map[string]int, len(names))
	for i, name := range slices.Backward(names) {
		positions[name] = i
	}
	return positions
}
