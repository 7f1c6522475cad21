package flinksql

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
	"sluice/planner/internal/qualify"
)

// presence says whether Flink has an object, and with which options.
type presence struct {
	defined bool
	options map[string]string
}

func (w *Writer) flinkHas(o *catalog.Object) bool {
	if p, listed := w.onFlink[o]; listed {
		return p.defined
	}
	builtIn := o.ID == w.config.Home || o.ID == w.config.Home.Parent()
	return builtIn || w.isTemporary(o) || !w.catalog.Inherited(o.ID)
}

func (w *Writer) isTemporary(o *catalog.Object) bool { return w.catalog.Temporary(o.ID) == o }

// SendID sends an object, or if Sluice does not know it, the database or catalog around it.
func (w *Writer) SendID(id catalog.ID, at diag.Span) {
	if w == nil {
		return
	}
	if o := w.catalog.Get(id); o != nil {
		w.Send(o, at)
	} else {
		w.sendParent(id, at)
	}
}

func (w *Writer) sendParent(id catalog.ID, at diag.Span) {
	if parent := id.Parent(); parent != (catalog.ID{}) {
		w.SendID(parent, at)
	}
}

// Send makes sure that Flink has an object. What a view reads has been sent while the view was bound.
func (w *Writer) Send(o *catalog.Object, at diag.Span) {
	if w == nil || w.flinkHas(o) {
		return
	}
	w.onFlink[o] = presence{defined: true, options: o.Options}
	w.reachDefinition(o, at)
	if o.ID.Space == catalog.Catalogs {
		w.needCatalog(o, at)
	}
	w.sendParent(o.ID, at)

	// An external catalog is never written for this: a temporary object stands in front of it.
	ddl := create{Object: w.withoutLibraryJars(o), temporary: w.catalog.External(o.ID) || w.isTemporary(o)}
	database := w.config.Home
	switch {
	case o.View != nil:
		database = o.View.DefinedIn()
		w.SendID(database, at)
	case o.ID.Space == catalog.Tables:
		database = o.ID.Parent()
	case o.ID.Space == catalog.Databases && ddl.temporary:
		return // Flink has no temporary databases.
	case o.ID.Space == catalog.Databases:
		ddl.ifNotExists = true
	}
	w.emitIn(database, plan.Define, at, generated(ddl.String()))
}

func (w *Writer) needCatalog(o *catalog.Object, at diag.Span) {
	w.need(at, jar.Need{Kind: jar.Catalog, Name: o.Options["type"]})
}

// withoutLibraryJars leaves out of a function the jars that travel with the job.
func (w *Writer) withoutLibraryJars(o *catalog.Object) *catalog.Object {
	if o.Function == nil {
		return o
	}
	function := *o.Function
	function.Jars = slices.DeleteFunc(slices.Clone(function.Jars), func(path string) bool {
		return w.planner.Library().Find(path) != nil
	})
	stripped := *o
	stripped.Function = &function
	return &stripped
}

// sendWithOptions makes sure that Flink has a table with these options. If they are not the table's
// own, a temporary table hides it.
func (w *Writer) sendWithOptions(o *catalog.Object, options map[string]string, at diag.Span) {
	w.Send(o, at)
	current := o.Options
	if p := w.onFlink[o]; p.defined {
		current = p.options
	}
	if maps.Equal(current, options) {
		return
	}
	w.onFlink[o] = presence{defined: true, options: options}
	w.emit(plan.Define, at, generated("DROP TEMPORARY TABLE IF EXISTS "+fullName(o.ID)))

	hasPermanent := !w.isTemporary(o) && (!w.config.Debug || !w.catalog.External(o.ID))
	if hasPermanent && maps.Equal(options, o.Options) {
		return
	}
	variant := *o
	variant.Options = options
	w.emit(plan.Define, at, generated(create{Object: &variant, temporary: true}.String()))
}

// TableUse is one place where a statement reads or writes a table.
type TableUse struct {
	Table *catalog.Object
	Role  spec.Role
	Span  diag.Span
	Hints []*ast.Option
	// Match is nil if the table's options are wrong.
	Match *spec.Match
	// Substituted says that Match has the options of a debug input, and not the table's own.
	Substituted bool
}

// options are those with which Flink should have the table. The hints reach it in the statement.
func (use TableUse) options() map[string]string {
	switch {
	case use.Substituted:
		return use.Match.Options
	case use.Match == nil || !use.Match.Legacy:
		return use.Table.Options
	}
	modern := maps.Clone(use.Match.Options)
	for _, hint := range use.Hints {
		key := hint.Key.Value
		if own, set := use.Table.Options[key]; set {
			modern[key] = own
		} else if key != spec.ConnectorName.Key {
			delete(modern, key)
		}
	}
	return modern
}

// UseTable readies a table for one use.
func (w *Writer) UseTable(use TableUse) {
	if w == nil {
		return
	}
	o, at := use.Table, use.Span
	if w.catalog.Get(o.ID) != o { // CREATE TABLE AS has yet to create it.
		if !w.config.Debug {
			w.need(at, spec.Needs(o.Options)...)
		}
		return
	}
	if _, seen := w.script.Tables[o.ID.Name]; !seen {
		w.script.Tables[o.ID.Name] = at
	}
	if w.config.Debug && use.Role == spec.Sink {
		w.Send(o, at)
		return
	}

	options := use.options()
	if w.config.Debug {
		options = spec.ReadOnly(options)
		if hinted := ast.Override(options, use.Hints); !maps.Equal(spec.ReadOnly(hinted), hinted) {
			w.planner.Report(diag.Errorf(diag.InvalidTableHint, at,
				"the hint on table %q would let a debug run disturb its other readers; leave it out", o.ID.Name))
		}
	}
	w.need(at, spec.Needs(ast.Override(options, use.Hints))...)
	w.sendWithOptions(o, options, at)
}

// sendOriginal sends an object as it is defined, with all that it depends on, for DDL to work on.
func (w *Writer) sendOriginal(o *catalog.Object, at diag.Span) {
	w.planner.BindDefinition(o, at)
	if o.Table != nil {
		w.sendWithOptions(o, o.Options, at)
	} else {
		w.Send(o, at)
	}
}

// sendMentioned sends whatever the words of an invalid statement may name, since its tree may lack them.
func (w *Writer) sendMentioned(st syntax.Statement) {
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
		w.planner.BindName(&ast.Name{Span: st.Span, Parts: parts})
	}
	if n, ok := st.Node.(*ast.CreateTable); ok {
		w.need(st.Span, spec.Needs(n.Options.Map())...)
	}
}

// Prepare brings Flink's catalog to where a statement means there what it means to the planner, which
// has yet to apply it. It reports whether Flink has no need of the statement.
func (w *Writer) Prepare(st syntax.Statement) (redundant bool) {
	if st.Broken || st.Category != syntax.DDL {
		return false
	}
	id, temporary := qualify.Subject(w.planner.Database(), st.Node)
	w.sendParent(id, st.Span)
	existing := w.catalog.Lookup(id, temporary)
	if n, ok := st.Node.(*ast.CreateTable); ok && n.Like != nil {
		if base := w.catalog.Get(w.tableID(n.Like.Source)); base != nil {
			w.sendOriginal(base, st.Span)
		}
	}
	if existing == nil {
		return false
	}

	switch st.Node.(type) {
	case *ast.Alter, *ast.Drop:
		w.sendOriginal(existing, st.Span)
		return false
	}
	switch {
	case ifNotExists(st.Node):
		return true
	case temporary || !w.flinkHas(existing):
		return false
	case id.Space == catalog.Catalogs || id.Space == catalog.Databases:
		return true
	case existing.Table != nil:
		w.sendWithOptions(existing, existing.Options, st.Span)
	}
	if w.catalog.Inherited(id) { // The script's own object takes the place of the stored one.
		w.emit(plan.Define, st.Span, generated("DROP "+strings.ToUpper(existing.Kind())+" "+fullName(id)))
	}
	return false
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
