package planner

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"sluice/catalog"
	"sluice/internal/sql/diag"
	"sluice/internal/sql/syntax/ast"
	"sluice/planner/internal/bind"
	"sluice/planner/internal/schema"
)

// define applies DDL to the request's catalog.
func (s *session) define(node ast.Stmt) {
	switch n := node.(type) {
	case *ast.CreateCatalog:
		s.createCatalog(n)
	case *ast.CreateDatabase:
		s.create(&catalog.Object{ID: s.databaseID(n.Name), Comment: text(n.Comment), Options: optionMap(n.Options)}, n.Name, creation{lenient: n.IfNotExists})
	case *ast.CreateTable:
		s.createTable(n)
	case *ast.CreateView:
		s.createView(n)
	case *ast.CreateFunction:
		s.createFunction(n)
	case *ast.Drop:
		s.drop(n)
	case *ast.Alter:
		s.alter(n)
	}
}

func text(s *ast.String) string {
	if s == nil {
		return ""
	}
	return s.Value
}

type creation struct{ temporary, lenient, replace bool }

// create adds an object, and reports whether it did.
func (s *session) create(o *catalog.Object, name *ast.Name, how creation) bool {
	existing := s.catalog.Permanent(o.ID)
	if how.temporary {
		existing = s.catalog.Temporary(o.ID)
	}
	stored := existing != nil && !how.temporary && s.catalog.Inherited(o.ID) && o.ID != s.home() && o.ID != s.home().Parent()
	switch parent := o.ID.Parent(); {
	case !s.checkName(o.ID, name):
		return false
	case existing != nil && how.lenient:
		return false
	case existing != nil && how.replace:
	case stored && !s.stores():
		s.diags.Add(diag.Warnf(diag.ShadowsStored, name.Span, "the catalog has a %s %q already; this script uses its own, and leaves that one as it is", existing.Kind(), o.ID.Base()))
	case existing != nil:
		s.diags.Add(diag.Errorf(diag.AlreadyExists, name.Span, "%s %q already exists", existing.Kind(), o.ID.Base()).WithHint("drop it first, or write IF NOT EXISTS"))
		return false
	case s.outside(o.ID) && !how.temporary && s.stores():
		s.errorf(diag.Unsupported, name.Span, "the catalog %q keeps its own objects, and changing them is not supported outside Flink", o.ID.Catalog)
		return false
	case parent != catalog.ID{} && !how.temporary && !s.outside(o.ID) && s.catalog.Get(parent) == nil:
		s.missing(parent, name, len(name.Parts)-2)
		s.broken[o.ID] = true
		return false
	}
	if how.temporary && s.stores() && s.Scope == nil {
		s.diags.Add(diag.Warnf(diag.NoEffect, name.Span, "%q is temporary, so it is not saved", o.ID.Base()))
	}
	if s.catalog.Get(o.ID) != nil || o.Function != nil {
		clear(s.views)
	}
	s.catalog.Put(o, how.temporary)
	delete(s.broken, o.ID)
	return true
}

func (s *session) checkName(id catalog.ID, name *ast.Name) bool {
	switch most := len(id.Path()); {
	case len(name.Parts) > most:
		s.errorf(diag.InvalidName, name.Span, "the name of a %s has at most %d parts", id.Space, most)
	case strings.TrimSpace(id.Base()) == "":
		s.errorf(diag.InvalidName, name.Span, "a name cannot be blank")
	default:
		return true
	}
	return false
}

// outsideCatalogTypes exist for Flink, and keep their objects where Sluice does not look.
var outsideCatalogTypes = []string{"hive", "jdbc", "paimon", "paimon-generic", "iceberg", "hudi", "fluss", "glue", "delta-catalog", "starrocks", "doris", "pulsar-catalog"}

func (s *session) createCatalog(n *ast.CreateCatalog) {
	o := &catalog.Object{ID: catalog.CatalogID(n.Name.Name), Comment: text(n.Comment), Options: optionMap(n.Options)}
	if s.checkCatalog(o, n.Name.Span) && s.create(o, &ast.Name{Span: n.Name.Span, Parts: []*ast.Ident{n.Name}}, creation{lenient: n.IfNotExists}) {
		if first := firstDatabase(o); o.Options["type"] == catalog.InMemoryType && s.catalog.Get(first) == nil {
			s.catalog.Put(&catalog.Object{ID: first}, false)
		}
	}
}

func (s *session) checkCatalog(o *catalog.Object, at diag.Span) bool {
	switch kind := o.Options["type"]; {
	case kind == catalog.InMemoryType:
		for _, key := range slices.Sorted(maps.Keys(o.Options)) {
			if key != "type" && key != "default-database" && key != "property-version" {
				s.errorf(diag.UnknownOption, at, "a '%s' catalog has no option '%s'; it has 'default-database'", kind, key)
				return false
			}
		}
	case slices.Contains(outsideCatalogTypes, kind) || s.registered(kind):
		s.unverified(at, "the options and contents of a '%s' catalog are not checked", kind)
	default:
		s.diags.Add(diag.Errorf(diag.InvalidDefinition, at, "catalog %q needs a known 'type', and has '%s'", o.ID.Catalog, kind).
			WithHint("use '%s', or one of %s", catalog.InMemoryType, strings.Join(outsideCatalogTypes, ", ")))
		return false
	}
	return true
}

// firstDatabase is where USE CATALOG leads.
func firstDatabase(o *catalog.Object) catalog.ID {
	return catalog.DatabaseID(o.ID.Catalog, cmp.Or(o.Options["default-database"], "default"))
}

func (s *session) createTable(n *ast.CreateTable) {
	before := len(s.diags)
	how := creation{temporary: n.Temporary, lenient: n.IfNotExists, replace: n.Replace}
	if n.As != nil {
		if n.Replace && !n.OrCreate {
			s.find(s.tableID(n.Name), n.Name)
		}
		if o, flows := s.tableAs(n); o != nil && s.create(o, n.Name, how) {
			s.schedule(n.Span, flows...)
		}
		return
	}
	o := &catalog.Object{ID: s.tableID(n.Name), Comment: text(n.Comment), Options: optionMap(n.Options)}
	var table *schema.Table
	if n.Like == nil {
		table = s.builder().Create(n)
	} else if base := s.find(s.tableID(n.Like.Source), n.Like.Source); base == nil {
		s.broken[o.ID] = true
		return
	} else if base.View != nil {
		s.errorf(diag.WrongObjectKind, n.Like.Source.Span, "%q is a view, and LIKE takes a table", base.ID.Name)
	} else {
		table, o.Options = s.builder().CreateLike(n, base)
	}
	if !s.diags[before:].HasErrors() {
		o.Table = table.Stored()
		s.definitions[o] = &definition{table, n.Options}
		s.create(o, n.Name, how)
	}
}

// tableAs makes the table of CREATE TABLE AS, and plans the INSERT into it. It gives nil after an error.
func (s *session) tableAs(n *ast.CreateTable) (*catalog.Object, []*flow) {
	before := len(s.diags)
	if n.Temporary {
		s.errorf(diag.NotInFlink, n.Name.Span, "Flink has no CREATE TEMPORARY TABLE AS; use a view")
	}
	r := bind.Query(s.env(), n.As)
	if s.diags[before:].HasErrors() || r.Open {
		s.broken[s.tableID(n.Name)] = true
		return nil, nil
	}
	table := s.builder().CreateAs(n, r.Node.Columns)
	if s.diags[before:].HasErrors() {
		return nil, nil
	}
	o := &catalog.Object{ID: s.tableID(n.Name), Comment: text(n.Comment), Options: optionMap(n.Options), Table: table.Stored()}
	s.definitions[o] = &definition{table, n.Options}
	insert := &ast.Insert{Span: n.Span, Table: n.Name, Query: n.As}
	s.tableAsColumns[o] = r.Node.Names()
	for _, name := range r.Node.Names() {
		insert.Columns = append(insert.Columns, &ast.Name{Span: n.Name.Span, Parts: []*ast.Ident{{Span: n.Name.Span, Name: name}}})
	}
	return o, s.write(o, insert, r, before)
}

func (s *session) createFunction(n *ast.CreateFunction) {
	o := &catalog.Object{ID: s.functionID(n.Name), Options: optionMap(n.Options), Function: &catalog.Function{Class: n.Class.Value, Language: cmp.Or(n.Language, "JAVA")}}
	if n.System {
		o.ID = systemFunctionID(n.Name)
	}
	for _, jar := range n.Jars {
		o.Function.Jars = append(o.Function.Jars, jar.Value)
	}
	if s.create(o, n.Name, creation{temporary: n.Temporary, lenient: n.IfNotExists}) {
		s.class(o, n.Class.Span)
	}
}
