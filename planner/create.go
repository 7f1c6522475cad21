package planner

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"sluice/catalog"
	"sluice/internal/sql/diag"
	"sluice/internal/sql/syntax"
	"sluice/internal/sql/syntax/ast"
	"sluice/planner/internal/bind"
	"sluice/planner/internal/qualify"
	"sluice/planner/internal/schema"
)

// define applies DDL to the request's catalog.
func (s *session) define(node ast.Stmt) {
	switch n := node.(type) {
	case *ast.CreateCatalog:
		s.createCatalog(n)
	case *ast.CreateDatabase:
		o := &catalog.Object{ID: s.databaseID(n.Name), Comment: n.Comment.OrEmpty(), Options: n.Options.Map()}
		s.create(o, n.Name, modifiers{ifNotExists: n.IfNotExists})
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

// modifiers are the optional words of a CREATE statement.
type modifiers struct{ temporary, ifNotExists, replace bool }

// create adds an object, and reports whether it did.
func (s *session) create(o *catalog.Object, name *ast.Name, how modifiers) bool {
	existing := s.catalog.Lookup(o.ID, how.temporary)
	hidesStored := existing != nil && !how.temporary && s.catalog.Inherited(o.ID) && !s.isHome(o.ID)
	switch parent := o.ID.Parent(); {
	case !s.checkName(o.ID, name):
		return false
	case existing != nil && how.ifNotExists:
		return false
	case existing != nil && how.replace:
	case hidesStored && !s.stores():
		s.warnf(diag.ShadowsStored, name.Span,
			"the catalog has a %s %q already; this script uses its own, and leaves that one as it is", existing.Kind(), o.ID.Base())
	case existing != nil:
		s.diags.Add(diag.Errorf(diag.AlreadyExists, name.Span, "%s %q already exists", existing.Kind(), o.ID.Base()).
			WithHint("drop it first, or write IF NOT EXISTS"))
		return false
	case s.catalog.External(o.ID) && !how.temporary && s.stores():
		s.errorf(diag.Unsupported, name.Span,
			"the catalog %q keeps its own objects, and changing them is not supported outside Flink", o.ID.Catalog)
		return false
	case parent != catalog.ID{} && !how.temporary && !s.catalog.External(o.ID) && s.catalog.Get(parent) == nil:
		s.missing(parent, name, len(name.Parts)-2)
		s.broken[o.ID] = true
		return false
	}

	if how.temporary && s.stores() && s.Scope == nil {
		s.warnf(diag.NoEffect, name.Span, "%q is temporary, so it is not saved", o.ID.Base())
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

// externalCatalogTypes exist for Flink, and keep their objects where Sluice does not look.
var externalCatalogTypes = []string{
	"hive", "jdbc", "paimon", "paimon-generic", "iceberg", "hudi", "fluss", "glue", "delta-catalog",
	"starrocks", "doris", "pulsar-catalog",
}

func (s *session) createCatalog(n *ast.CreateCatalog) {
	o := &catalog.Object{ID: catalog.CatalogID(n.Name.Name), Comment: n.Comment.OrEmpty(), Options: n.Options.Map()}
	if !s.checkCatalog(o, n.Name.Span) {
		return
	}
	name := &ast.Name{Span: n.Name.Span, Parts: []*ast.Ident{n.Name}}
	created := s.create(o, name, modifiers{ifNotExists: n.IfNotExists})
	if first := firstDatabase(o); created && o.Options["type"] == catalog.InMemoryType && s.catalog.Get(first) == nil {
		s.catalog.Put(&catalog.Object{ID: first}, false)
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
	case slices.Contains(externalCatalogTypes, kind) || s.registered(kind):
		s.unverified(at, "the options and contents of a '%s' catalog are not checked", kind)
	default:
		s.diags.Add(diag.Errorf(diag.InvalidDefinition, at, "catalog %q needs a known 'type', and has '%s'", o.ID.Catalog, kind).
			WithHint("use '%s', or one of %s", catalog.InMemoryType, strings.Join(externalCatalogTypes, ", ")))
		return false
	}
	return true
}

// firstDatabase is where USE CATALOG leads.
func firstDatabase(o *catalog.Object) catalog.ID {
	return catalog.DatabaseID(o.ID.Catalog, cmp.Or(o.Options["default-database"], "default"))
}

func (s *session) createTable(n *ast.CreateTable) {
	how := modifiers{temporary: n.Temporary, ifNotExists: n.IfNotExists, replace: n.Replace}
	if n.As != nil {
		s.createTableAs(n, how)
		return
	}

	before := len(s.diags)
	o := s.newTable(n)
	var table *schema.Table
	if n.Like == nil {
		table = s.builder().Create(n)
	} else {
		source := n.Like.Source
		base := s.find(s.tableID(source), source)
		switch {
		case base == nil:
			s.broken[o.ID] = true
			return
		case base.View != nil:
			s.errorf(diag.WrongObjectKind, source.Span, "%q is a view, and LIKE takes a table", base.ID.Name)
			return
		}
		table, o.Options = s.builder().CreateLike(n, base)
	}
	if s.failedSince(before) {
		return
	}
	o.Table = table.Stored()
	s.definitions[o] = &definition{Table: table, options: n.Options}
	s.create(o, n.Name, how)
}

// newTable starts the object of a CREATE TABLE. It has no schema yet.
func (s *session) newTable(n *ast.CreateTable) *catalog.Object {
	return &catalog.Object{ID: s.tableID(n.Name), Comment: n.Comment.OrEmpty(), Options: n.Options.Map()}
}

// createGivenTable creates one of Request.Tables.
func (s *session) createGivenTable(given *catalog.Object) {
	before := len(s.diags)
	if given.Table == nil || len(given.Table.Columns) == 0 {
		s.errorf(diag.InvalidDefinition, diag.Span{}, "it has no columns")
	} else if node := s.builder().CreateStatement(given); !s.failedSince(before) {
		s.statement(syntax.Statement{Node: node, Kind: "create_table", Category: syntax.DDL})
	}

	for i := before; i < len(s.diags); i++ { // They have no place in the script.
		d := &s.diags[i]
		d.Message = fmt.Sprintf("table %q: %s", given.ID.Name, d.Message)
		d.Fix = nil
	}
	if created := s.catalog.Permanent(given.ID); created != nil && !s.failedSince(before) && !s.catalog.Inherited(given.ID) {
		created.Role = given.Role
	}
}

func (s *session) createTableAs(n *ast.CreateTable, how modifiers) {
	if n.Replace && !n.OrCreate {
		s.find(s.tableID(n.Name), n.Name) // REPLACE TABLE needs one to replace.
	}
	o, inserts := s.tableAs(n)
	if o == nil {
		return
	}
	if created := s.create(o, n.Name, how); created {
		s.schedule(n.Span, inserts...)
	}
}

// tableAs makes the table of CREATE TABLE AS, and plans the INSERT into it. It gives nil after an error.
func (s *session) tableAs(n *ast.CreateTable) (*catalog.Object, []*queryPlan) {
	before := len(s.diags)
	if n.Temporary {
		s.errorf(diag.NotInFlink, n.Name.Span, "Flink has no CREATE TEMPORARY TABLE AS; use a view")
	}
	rows := bind.Query(s.env(), n.As)
	if s.failedSince(before) || rows.Open {
		s.broken[s.tableID(n.Name)] = true
		return nil, nil
	}
	table := s.builder().CreateAs(n, rows.Node.Columns)
	if s.failedSince(before) {
		return nil, nil
	}

	o := s.newTable(n)
	o.Table = table.Stored()
	s.definitions[o] = &definition{Table: table, options: n.Options}
	s.queryColumns[o] = rows.Node.Names()

	insert := &ast.Insert{Span: n.Span, Table: n.Name, Query: n.As}
	for _, name := range rows.Node.Names() {
		column := &ast.Ident{Span: n.Name.Span, Name: name}
		insert.Columns = append(insert.Columns, &ast.Name{Span: column.Span, Parts: []*ast.Ident{column}})
	}
	return o, s.write(o, insert, rows, before)
}

func (s *session) createFunction(n *ast.CreateFunction) {
	o := &catalog.Object{
		ID:       s.functionID(n.Name),
		Options:  n.Options.Map(),
		Function: &catalog.Function{Class: n.Class.Value, Language: cmp.Or(n.Language, "JAVA")},
	}
	if n.System {
		o.ID = qualify.SystemFunction(n.Name)
	}
	for _, jar := range n.Jars {
		o.Function.Jars = append(o.Function.Jars, jar.Value)
	}
	if created := s.create(o, n.Name, modifiers{temporary: n.Temporary, ifNotExists: n.IfNotExists}); created {
		s.class(o, n.Class.Span)
	}
}
