package planner

import (
	"slices"
	"strings"

	"sluice/catalog"
	givenspec "sluice/internal/connector/given/spec"
	"sluice/internal/connector/spec"
	"sluice/internal/mask"
	"sluice/internal/sql/diag"
	"sluice/internal/sql/expr"
	"sluice/internal/sql/fn"
	"sluice/internal/sql/plan"
	"sluice/internal/sql/settings"
	"sluice/internal/sql/syntax/ast"
	"sluice/internal/sql/types"
	"sluice/planner/flinksql"
	"sluice/planner/internal/bind"
	"sluice/planner/internal/schema"
)

// definition is a table's schema, with the options as the script wrote them, if it did.
type definition struct {
	*schema.Table
	options *ast.Options
}

// definition returns nil if a stored table is no longer valid, as when a function of it was dropped.
func (s *session) definition(o *catalog.Object, at diag.Span) *definition {
	if s.definitions[o] == nil {
		before := len(s.diags)
		loaded := s.builder().Load(o.Table, at)
		if s.failedSince(before) {
			return nil
		}
		s.definitions[o] = &definition{Table: loaded}
	}
	return s.definitions[o]
}

// connected is a table whose connector has been found for one use.
type connected struct {
	*definition
	*spec.Match
	table *plan.Table
}

// connect checks a table's options for reading or writing. It returns nil after an error.
func (s *session) connect(o *catalog.Object, role spec.Role, at diag.Span, hints []*ast.Option) *connected {
	def := s.definition(o, at)
	if def == nil {
		return nil
	}
	t := def.forConnector(o, hints)
	s.result.Secrets = append(s.result.Secrets, mask.Secrets(t.Options)...)
	context := spec.Context{Batch: s.settings.Batch(), ForFlink: s.Engine == Flink, Registered: s.registered}
	match, problems := spec.Discover(t, role, context)
	if s.catalog.External(o.ID) && t.Options[spec.ConnectorName.Key] == "" {
		s.unverified(at, "table %q belongs to the catalog %q", o.ID.Name, o.ID.Catalog)
		match = &spec.Match{
			Unverified:   true,
			Unsupported:  "its catalog works only on Flink",
			Changelog:    types.Insert,
			Lookup:       true,
			Overwrite:    true,
			Partitioning: true,
		}
		problems = nil
	}
	for _, p := range problems {
		s.diags.Add(def.locate(p, at, hints))
	}

	substituted := match != nil && role == spec.Scan && s.substitute(o, def, match, at)
	switch {
	case role == spec.Sink && s.Mode == Debug: // It is never opened.
	case match == nil:
		s.reachTable(o, t.Options, at, hints)
	case substituted && match.Connector != givenspec.Name: // The hints still reach Flink.
		s.reachTable(o, ast.Override(match.Options, hints), at, hints)
	default:
		s.reachTable(o, match.Options, at, hints)
	}
	s.flink.UseTable(flinksql.TableUse{Table: o, Role: role, Span: at, Hints: hints, Match: match, Substituted: substituted})
	if match == nil {
		return nil
	}
	s.noteEmbeddedOptions(def, t.Options, role, at, hints)
	if match.Unsupported != "" && (role != spec.Sink || s.Mode != Debug) {
		s.unsupported(at, "table %q: %s", o.ID.Name, match.Unsupported)
	}
	table := &plan.Table{
		Catalog:       o.ID.Catalog,
		Database:      o.ID.Database,
		Name:          o.ID.Name,
		Connector:     match.Connector,
		Options:       match.Options,
		Columns:       t.Columns,
		PrimaryKey:    positions(t.Columns, t.PrimaryKey),
		PartitionKeys: positions(t.Columns, t.PartitionKeys),
		Changelog:     match.Changelog,
		Bounded:       match.Bounded,
		Lookup:        match.Lookup,
		Part:          s.Inputs[o.ID.String()].Part,
	}
	return &connected{definition: def, Match: match, table: table}
}

func positions(columns []types.Field, names []string) (indexes []int) {
	for _, name := range names {
		indexes = append(indexes, slices.Index(types.Names(columns), name))
	}
	return indexes
}

// forConnector describes one use of the table o as its connector sees it.
func (def *definition) forConnector(o *catalog.Object, hints []*ast.Option) spec.Table {
	t := spec.Table{
		Name:          o.ID.Name,
		Options:       ast.Override(o.Options, hints),
		Columns:       def.Fields(schema.Column.Physical),
		PrimaryKey:    def.KeyNames(),
		PartitionKeys: schema.Names(def.Partition),
	}
	for _, c := range def.Columns {
		if c.Metadata != nil {
			column := spec.MetadataColumn{Name: c.Name, Key: c.MetadataKey(), Type: c.Type, Virtual: c.Metadata.Virtual}
			t.Metadata = append(t.Metadata, column)
		}
	}
	return t
}

// locate places a problem with a table's options. As in Flink, an error belongs to the use of the table;
// its fix, and a warning, go to the option itself.
func (def *definition) locate(p spec.Problem, use diag.Span, hints []*ast.Option) diag.Diagnostic {
	d := diag.Diagnostic{Severity: p.Severity, Code: p.Code, Message: p.Message, Hint: p.Hint, Span: use}
	written := hints
	if def.options != nil {
		written = slices.Concat(def.options.List, hints)
	}
	for _, o := range written {
		if o.Key.Value != p.Key || p.At != spec.AtKey && p.At != spec.AtValue {
			continue
		}
		at := o.Key.Span
		if p.At == spec.AtValue {
			at = o.Value.Span
		}
		if p.Severity != diag.Error || slices.Contains(hints, o) {
			d.Span = at
		}
		if p.Fix != "" {
			d = d.WithFix(at, ast.QuoteString(p.Fix))
		}
	}
	return d
}

// metadataType is the type in which the connector has a metadata column.
func (s *session) metadataType(t *connected, c schema.Column, at diag.Span) types.Type {
	for _, m := range t.Metadata {
		if m.Key != c.MetadataKey() {
			continue
		}
		if fn.CanCast(m.Type, c.Type) {
			return m.Type
		}
		s.errorf(diag.InvalidMetadata, at, "column %q is %s, and its metadata '%s' is %s", c.Name, c.Type, m.Key, m.Type.WithNotNull(false))
	}
	return c.Type
}

// scan gives the rows of a table as its schema has them.
func (s *session) scan(o *catalog.Object, at diag.Span, hints []*ast.Option) bind.Relation {
	t := s.connect(o, spec.Scan, at, hints)
	if t == nil {
		if def := s.definitions[o]; def != nil { // The columns are known, so the query can still be checked.
			return bind.Relation{Node: plan.New(&plan.Values{}, def.Marked(), at), Partial: true}
		}
		return bind.Relation{}
	}
	op := &plan.Scan{Table: t.table, Fields: plan.Range(0, len(t.table.Columns))}
	columns := slices.Clone(t.table.Columns)
	var r bind.Relation
	var inputs []*expr.Expr
	physical := 0
	for i, c := range t.Columns {
		switch {
		case c.Metadata != nil:
			delivered := expr.Column(len(columns), s.metadataType(t, c, at))
			inputs = append(inputs, expr.Convert(delivered, c.Type))
			op.Metadata = append(op.Metadata, c.MetadataKey())
			columns = append(columns, types.Field{Name: c.Name, Type: delivered.Type})
			if s.hidesFromStar(c) {
				r.Hidden = append(r.Hidden, i)
			}
		case c.Physical():
			inputs = append(inputs, expr.Column(physical, c.Type))
			physical++
		}
	}
	r.Node = plan.New(op, columns, at)
	s.noteSource(t, r.Node, slices.Clone(inputs))
	if len(columns) < len(t.Columns) || op.Metadata != nil {
		r.Node = plan.New(&plan.Calc{Projections: t.Values(inputs)}, t.Fields(nil), at, r.Node)
	}
	r.Node = s.withStreamRules(t, r.Node)
	return r
}

func (s *session) hidesFromStar(c schema.Column) bool {
	kind := "EXCLUDE_DEFAULT_"
	if c.Metadata.From != "" {
		kind = "EXCLUDE_ALIASED_"
	}
	return c.Metadata.Virtual && strings.Contains(strings.ToUpper(settings.ColumnExpansion.Get(s.settings)), kind)
}

// withStreamRules adds a table's watermark, and turns its upserts into a full changelog.
func (s *session) withStreamRules(t *connected, node *plan.Node) *plan.Node {
	if w := t.Watermark; w != nil {
		idle, set := spec.IdleTimeout.Lookup(t.Match.Options)
		if !set {
			idle = settings.IdleTimeout.Get(s.settings)
		}
		op := &plan.Watermark{Column: t.Index(w.Column.Last().Name), Expr: w.Value, IdleTimeout: idle.Milliseconds()}
		if op.Expr == nil {
			op.Expr = node.Column(op.Column)
			s.unsupported(node.Span, "table %q takes its watermark from its source", t.table.Name)
		}
		node = plan.New(op, t.Marked(), node.Span, node)
	}
	kinds := t.table.Changelog
	mayRepeat := !kinds.InsertOnly() && settings.CDCEventsDuplicate.Get(s.settings)
	if t.Key != nil && (isUpsert(kinds) || mayRepeat) {
		op := &plan.Normalize{}
		for _, name := range t.KeyNames() {
			op.Keys = append(op.Keys, t.Index(name))
		}
		node = plan.New(op, node.Columns, node.Span, node)
	}
	return node
}

// noteEmbeddedOptions names the options of a table that Flink does not have: as errors if the script is for
// Flink, and as notes if it may yet be.
func (s *session) noteEmbeddedOptions(def *definition, options spec.Options, role spec.Role, at diag.Span, hints []*ast.Option) {
	if s.Engine == Embedded || role == spec.Sink && s.Mode == Debug {
		return
	}
	for _, key := range spec.EmbeddedOnly(options) {
		problem := spec.Problem{
			Severity: diag.Info,
			Code:     diag.EmbeddedOnly,
			At:       spec.AtKey,
			Key:      key,
			Message:  "'" + key + "' works only on the embedded engine",
		}
		d := def.locate(problem, at, hints)
		if s.Engine == Flink {
			d.Severity = diag.Error
			d.Hint = "leave it out, or run the job without a cluster"
		}
		s.embeddedOnly.Add(d)
	}
}
