package planner

import (
	"slices"
	"strings"

	"sluice/catalog"
	"sluice/internal/base/jar"
	"sluice/internal/base/suggest"
	"sluice/internal/sql/diag"
	"sluice/internal/sql/fn"
	"sluice/internal/sql/syntax"
	"sluice/internal/sql/syntax/ast"
	"sluice/planner/internal/bind"
	"sluice/planner/internal/schema"
)

// qualify fills in the current catalog and database. Parts beyond a table's three join the first.
func (p place) qualify(name *ast.Name, size int) []string {
	parts := name.Strings()
	if extra := len(parts) - size; extra > 0 {
		return append([]string{strings.Join(parts[:extra+1], ".")}, parts[extra+1:]...)
	}
	return append([]string{p.database.Catalog, p.database.Database}[:size-len(parts)], parts...)
}

func (p place) tableID(name *ast.Name) catalog.ID {
	parts := p.qualify(name, 3)
	return catalog.TableID(parts[0], parts[1], parts[2])
}

func (p place) localTableID(name string) catalog.ID {
	return catalog.TableID(p.database.Catalog, p.database.Database, name)
}

func (p place) functionID(name *ast.Name) catalog.ID {
	parts := p.qualify(name, 3)
	return catalog.FunctionID(parts[0], parts[1], parts[2])
}

func systemFunctionID(name *ast.Name) catalog.ID { return catalog.FunctionID("", "", name.Last().Name) }

func (p place) databaseID(name *ast.Name) catalog.ID {
	parts := p.qualify(name, 2)
	return catalog.DatabaseID(parts[0], parts[1])
}

func (p place) id(object ast.Object, name *ast.Name) catalog.ID {
	switch object {
	case ast.CatalogObject:
		return catalog.CatalogID(name.String())
	case ast.DatabaseObject:
		return p.databaseID(name)
	case ast.FunctionObject:
		return p.functionID(name)
	}
	return p.tableID(name)
}

// outside reports whether id lies in a catalog whose contents only Flink can see.
func (s *session) outside(id catalog.ID) bool {
	owner := s.catalog.Get(catalog.CatalogID(id.Catalog))
	return id.Space != catalog.Catalogs && owner != nil && owner.Options["type"] != catalog.InMemoryType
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
	catalog.Catalogs: diag.UnknownCatalog, catalog.Databases: diag.UnknownDatabase, catalog.Tables: diag.UnknownTable, catalog.Functions: diag.UnknownFunction,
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
	case s.outside(id):
		s.unverified(at, "%s lies in the catalog %q, which Sluice cannot read", id.Base(), id.Catalog)
		if s.flink != nil {
			s.sendID(id, at)
		}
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
	from place
}

func (s *session) env() bind.Env { return s.envAt(s.place) }

func (s *session) envAt(from place) bind.Env {
	return bind.Env{Catalog: resolver{s, from}, Settings: from.settings, Diags: &s.diags, Index: s.index}
}

func (r resolver) Table(name *ast.Name, hints []*ast.Option) bind.Relation {
	o := r.find(r.from.tableID(name), name)
	var relation bind.Relation
	switch {
	case o == nil:
		r.doubtHints(hints)
		return relation
	case o.View == nil:
		relation = r.scan(o, name.Span, hints)
	case hints != nil:
		r.errorf(diag.InvalidTableHint, hints[0].Span, "%q is a view, and an OPTIONS hint applies only to a table", o.ID.Name)
	default:
		relation = r.view(o, name.Span)
		r.send(o, name.Span)
	}
	relation.Path = o.ID.Path()
	if r.catalog.Temporary(o.ID) == o {
		r.temporary = o
	}
	return relation
}

func (r resolver) Function(name *ast.Name) *bind.Function {
	if system := systemFunctionID(name); len(name.Parts) == 1 && r.catalog.Temporary(system) != nil {
		return r.function(r.catalog.Temporary(system), name.Span)
	}
	if len(name.Parts) == 1 && fn.Lookup(name.Last().Name) != nil {
		return nil
	}
	id := r.from.functionID(name)
	if o := r.catalog.Get(id); o != nil {
		return r.function(o, name.Span)
	}
	if !r.outside(id) || len(name.Parts) == 1 {
		r.await(name.Last().Name)
		return nil
	}
	if r.flink != nil {
		r.sendID(id, name.Span)
	}
	return &bind.Function{Name: id.Name, Kind: jar.Unknown}
}

func (r resolver) FunctionNames() []string {
	return append(r.names(catalog.Functions, r.from.database, nil), r.names(catalog.Functions, catalog.ID{}, nil)...)
}

func (r resolver) CurrentDatabase() string { return r.database.Database }

func (s *session) builder() schema.Builder { return schema.Builder{Env: s.env()} }
