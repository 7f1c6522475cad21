package planner

import (
	"maps"
	"slices"
	"strings"

	"sluice/catalog"
	"sluice/internal/base/jar"
	"sluice/internal/connector/spec"
	"sluice/internal/sql/diag"
	"sluice/internal/sql/plan"
	"sluice/internal/sql/syntax"
	"sluice/internal/sql/syntax/ast"
)

// Flink starts with an empty catalog. This file sends it each stored object just before its first use.

func (s *session) onFlink(o *catalog.Object) bool {
	if options, listed := s.flink.defined[o]; listed {
		return options != nil
	}
	return o.ID == s.home() || o.ID == s.home().Parent() || s.catalog.Temporary(o.ID) == o || !s.catalog.Inherited(o.ID)
}

func (s *session) sendID(id catalog.ID, at diag.Span) {
	if o := s.catalog.Get(id); o != nil {
		s.send(o, at)
	} else if id.Parent() != (catalog.ID{}) {
		s.sendID(id.Parent(), at)
	}
}

// send makes sure that Flink has an object. What a view reads has been sent as the view was bound.
func (s *session) send(o *catalog.Object, at diag.Span) {
	if s.flink == nil || s.onFlink(o) {
		return
	}
	s.flink.defined[o] = &o.Options
	s.reachDefinition(o, at)
	if o.ID.Space == catalog.Catalogs {
		s.need(at, jar.Need{Kind: jar.Catalog, Name: o.Options["type"]})
	} else if o.ID.Parent() != (catalog.ID{}) {
		s.sendID(o.ID.Parent(), at)
	}
	// An outside catalog is never written for this: a temporary object stands in front of it.
	temporary := s.outside(o.ID) || s.catalog.Temporary(o.ID) == o
	switch text := createStatement(s.withoutLibraryJars(o), temporary, inClear); {
	case o.View != nil:
		database := catalog.DatabaseID(o.View.Catalog, o.View.Database)
		s.sendID(database, at)
		s.emitIn(database, plan.Define, at, piece{text: text})
	case o.ID.Space == catalog.Databases && temporary:
	case o.ID.Space == catalog.Databases:
		s.emitIn(s.home(), plan.Define, at, piece{text: strings.Replace(text, "DATABASE", "DATABASE IF NOT EXISTS", 1)})
	case o.ID.Space == catalog.Tables:
		s.emitIn(o.ID.Parent(), plan.Define, at, piece{text: text})
	default:
		s.emitIn(s.home(), plan.Define, at, piece{text: text})
	}
}

// withoutLibraryJars leaves out of a function the jars that travel with the job.
func (s *session) withoutLibraryJars(o *catalog.Object) *catalog.Object {
	if o.Function == nil {
		return o
	}
	changed := *o
	changed.Function = new(*o.Function)
	changed.Function.Jars = slices.DeleteFunc(slices.Clone(o.Function.Jars), func(path string) bool { return s.library().Find(path) != nil })
	return &changed
}

// sendAs makes sure that Flink has a table with these options, by a temporary one if they are not its own.
func (s *session) sendAs(o *catalog.Object, options map[string]string, at diag.Span) {
	s.send(o, at)
	current := o.Options
	if defined := s.flink.defined[o]; defined != nil {
		current = *defined
	}
	if maps.Equal(current, options) {
		return
	}
	changed := *o
	changed.Options = options
	s.flink.defined[o] = &options
	s.emit(plan.Define, at, piece{text: "DROP TEMPORARY TABLE IF EXISTS " + backticked(o.ID.Path(), ".")})
	if !maps.Equal(options, o.Options) || s.catalog.Temporary(o.ID) == o || s.outside(o.ID) && s.Mode == Debug {
		s.emit(plan.Define, at, piece{text: createStatement(&changed, true, inClear)})
	}
}

// sendTable readies a table for one use, whose options are known to be right unless match is nil.
func (s *session) sendTable(o *catalog.Object, match *spec.Match, substituted bool, role spec.Role, at diag.Span, hints []*ast.Option) {
	if s.flink == nil {
		return
	}
	if s.catalog.Get(o.ID) != o { // CREATE TABLE AS has yet to create it.
		if s.Mode != Debug {
			s.need(at, spec.Needs(o.Options)...)
		}
		return
	}
	if _, seen := s.flink.Tables[o.ID.Name]; !seen {
		s.flink.Tables[o.ID.Name] = at
	}
	if s.Mode == Debug && role == spec.Sink {
		s.send(o, at)
		return
	}
	options := o.Options
	if substituted {
		options = match.Options
	} else if match != nil && match.Legacy {
		options = maps.Clone(match.Options)
		for _, hint := range hints { // It is for this use alone, and reaches Flink in the statement.
			if own, set := o.Options[hint.Key.Value]; set {
				options[hint.Key.Value] = own
			} else if hint.Key.Value != spec.ConnectorName.Key {
				delete(options, hint.Key.Value)
			}
		}
	}
	if s.Mode == Debug {
		options = spec.ReadOnly(options)
		if hinted := withOptions(options, hints); !maps.Equal(spec.ReadOnly(hinted), hinted) {
			s.errorf(diag.InvalidTableHint, at, "the hint on table %q would let a debug run disturb its other readers; leave it out", o.ID.Name)
		}
	}
	s.need(at, spec.Needs(withOptions(options, hints))...)
	s.sendAs(o, options, at)
}

func (s *session) need(at diag.Span, needs ...jar.Need) {
	for _, need := range needs {
		if !need.Shipped() && !slices.ContainsFunc(s.flink.Needs, func(n plan.Need) bool { return n.Need == need }) {
			s.flink.Needs = append(s.flink.Needs, plan.Need{Need: need, Span: at})
		}
	}
}

// sendWhole sends an object as it is defined, with all that it depends on, for DDL to work on.
func (s *session) sendWhole(o *catalog.Object, at diag.Span) {
	before := len(s.diags)
	switch {
	case o.View != nil:
		s.view(o, at)
	case o.Table != nil:
		s.definition(o, at)
		s.sendAs(o, o.Options, at)
		clear(s.views)
	case o.Function != nil:
		s.class(o, at)
	}
	s.diags = s.diags[:before]
	s.send(o, at)
}

// sendNamed sends whatever a statement that Sluice does not understand may mean by its words.
func (s *session) sendNamed(st syntax.Statement) {
	before := len(s.diags)
	var parts []*ast.Ident
	tokens := syntax.Tokens(st.Text)
	for i, t := range tokens {
		if t.Kind != syntax.Word && t.Kind != syntax.QuotedName {
			continue
		}
		if i == 0 || tokens[i-1].Key != "." {
			parts = nil
		}
		parts = append(parts, &ast.Ident{Span: st.Span, Name: t.Value()})
		name := &ast.Name{Span: st.Span, Parts: parts}
		r := resolver{s, s.place}
		if o := s.catalog.Get(s.tableID(name)); o != nil && o.Table != nil {
			s.connect(o, spec.Scan, st.Span, nil)
		} else if o != nil {
			r.Table(name, nil)
		} else if s.catalog.Get(s.functionID(name)) != nil {
			r.Function(name)
		}
	}
	if create, ok := st.Node.(*ast.CreateTable); ok {
		s.need(st.Span, spec.Needs(optionMap(create.Options))...)
	}
	s.diags = s.diags[:before]
}

// subject says which object DDL is about, and whether it is a temporary one.
func (s *session) subject(node ast.Stmt) (id catalog.ID, temporary bool) {
	switch n := node.(type) {
	case *ast.CreateCatalog:
		return catalog.CatalogID(n.Name.Name), false
	case *ast.CreateDatabase:
		return s.databaseID(n.Name), false
	case *ast.CreateTable:
		return s.tableID(n.Name), n.Temporary
	case *ast.CreateView:
		return s.tableID(n.Name), n.Temporary
	case *ast.CreateFunction:
		if n.System {
			return systemFunctionID(n.Name), true
		}
		return s.functionID(n.Name), n.Temporary
	case *ast.Drop:
		if n.System {
			return systemFunctionID(n.Name), true
		}
		return s.id(n.Object, n.Name), n.Temporary
	case *ast.Alter:
		return s.id(n.Object, n.Name), n.Temporary
	}
	return id, false
}

// prepare brings Flink's catalog to where a statement means there what it means here, and reports whether
// the statement is then still to be sent.
func (s *session) prepare(st syntax.Statement) bool {
	if st.Broken || st.Category != syntax.DDL {
		return true
	}
	id, temporary := s.subject(st.Node)
	if id.Parent() != (catalog.ID{}) {
		s.sendID(id.Parent(), st.Span)
	}
	existing := s.catalog.Permanent(id)
	if temporary {
		existing = s.catalog.Temporary(id)
	}
	if n, ok := st.Node.(*ast.CreateTable); ok && n.Like != nil {
		if base := s.catalog.Get(s.tableID(n.Like.Source)); base != nil {
			s.sendWhole(base, st.Span)
		}
	}
	switch {
	case existing == nil:
		return true
	case is[*ast.Alter](st.Node) || is[*ast.Drop](st.Node):
		s.sendWhole(existing, st.Span)
		return true
	case ifNotExists(st.Node):
		return false
	case !s.onFlink(existing) || temporary:
		return true
	case id.Space == catalog.Catalogs || id.Space == catalog.Databases:
		return false
	case existing.Table != nil:
		s.sendAs(existing, existing.Options, st.Span)
	}
	if s.catalog.Inherited(id) { // The script's own object takes the place of the stored one.
		s.emit(plan.Define, st.Span, piece{text: "DROP " + strings.ToUpper(existing.Kind()) + " " + backticked(id.Path(), ".")})
	}
	return true
}

func (s *session) emitDefinition(st syntax.Statement) {
	if st.Broken {
		s.emit(plan.Define, st.Span, whole(st.Fragment))
		return
	}
	id, temporary := s.subject(st.Node)
	o := s.catalog.Get(id)
	outside := s.outside(id) && !temporary
	text := whole(st.Fragment)
	if o != nil && is[*ast.CreateCatalog](st.Node) {
		s.need(st.Span, jar.Need{Kind: jar.Catalog, Name: o.Options["type"]})
	} else if o != nil && is[*ast.CreateFunction](st.Node) && len(s.withoutLibraryJars(o).Function.Jars) < len(o.Function.Jars) {
		text = piece{text: createStatement(s.withoutLibraryJars(o), temporary, inClear)}
	}
	s.doubtDefinition(st, o, outside && s.Mode != Debug)
	switch {
	case !outside:
		s.emit(plan.Define, st.Span, text)
	case s.Mode != Debug:
		s.emit(plan.Change, st.Span, text)
	case o != nil && (o.Table == nil || o.Options[spec.ConnectorName.Key] != ""):
		s.flink.defined[o] = nil // A temporary one is sent when it is used.
	}
}

func ifNotExists(node ast.Stmt) bool {
	switch n := node.(type) {
	case *ast.CreateCatalog:
		return n.IfNotExists
	case *ast.CreateDatabase:
		return n.IfNotExists
	case *ast.CreateTable:
		return n.IfNotExists
	case *ast.CreateView:
		return n.IfNotExists
	case *ast.CreateFunction:
		return n.IfNotExists
	}
	return false
}
