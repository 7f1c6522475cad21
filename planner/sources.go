package planner

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"sluice/catalog"
	givenspec "sluice/internal/connector/given/spec"
	"sluice/internal/connector/spec"
	"sluice/internal/sql/diag"
	"sluice/internal/sql/expr"
	"sluice/internal/sql/plan"
	"sluice/internal/sql/settings"
	"sluice/internal/sql/syntax/ast"
	"sluice/internal/sql/types"
	"sluice/planner/flinksql"
	"sluice/planner/internal/optimize"
	"sluice/planner/internal/schema"
)

// Source is a table that a script reads.
type Source struct {
	Span diag.Span
	// Table is as production has it.
	Table *plan.Table
	// Columns are those that are not computed.
	Columns []types.Field
	// Scanned says that it is known to be read through, and LookedUp that it is read by key.
	Scanned, LookedUp bool
	// Unsupported says why the embedded engine cannot read it, if it cannot.
	Unsupported string

	// rows gives Columns from a scan.
	rows     *plan.Node
	settings settings.Values
}

// Input is what a debug run reads in a table's place. At most one of Rows, Options and Part is set.
type Input struct {
	// Rows are in the form of the package given, and Changes are their kinds.
	Rows    *string
	Changes types.Changelog
	// Options replace the table's own, which is then bounded or not.
	Options spec.Options
	Bounded bool
	Part    *plan.Part
}

// substitute gives a table of a debug run its input, and reports whether it has one with other options.
func (s *session) substitute(o *catalog.Object, def *definition, match *spec.Match, at diag.Span) bool {
	own := match.Options
	switch in := s.Inputs[o.ID.String()]; {
	case in.Rows != nil:
		match.Changelog |= in.Changes
		match.Connector = givenspec.Name
		match.Bounded = true
		match.Lookup = true
		match.Unsupported = ""
		match.Metadata = nil
		match.Options = spec.Options{
			spec.ConnectorName.Key: givenspec.Name,
			givenspec.Rows:         *in.Rows,
			givenspec.Changes:      match.Changelog.String(),
		}
		for _, c := range def.Columns {
			if c.Metadata != nil {
				match.Options[givenspec.MetadataPrefix+c.MetadataKey()] = c.Name
			}
		}
	case in.Options != nil:
		match.Options = in.Options
		match.Bounded = in.Bounded
	default:
		return false
	}
	if first, used := s.replaced[o]; !used {
		s.replaced[o] = own
	} else if !maps.Equal(first, own) {
		s.warnf(diag.NoEffect, at,
			"table %q has other options here than at its first use, and a debug run gives all its uses one input", o.ID.Name)
	}
	return true
}

func (r *Result) source(path string) *Source {
	if i := slices.IndexFunc(r.Sources, func(s *Source) bool { return s.Table.Path() == path }); i >= 0 {
		return r.Sources[i]
	}
	return nil
}

// noteAccess records how an operator of a physical plan reads its source, if it has one.
func (r *Result) noteAccess(n *plan.Node) {
	switch op := n.Op.(type) {
	case *plan.Scan:
		if source := r.source(op.Table.Path()); source != nil {
			source.Scanned = true
		}
	case *plan.LookupJoin:
		if source := r.source(op.Scan.Table.Path()); source != nil {
			source.LookedUp = true
		}
	}
}

// noteSource lists a table at its first use.
func (s *session) noteSource(t *connected, scan *plan.Node, stored []*expr.Expr) {
	if s.Mode != Debug || s.result.source(t.table.Path()) != nil {
		return
	}
	columns := t.Fields(func(c schema.Column) bool { return c.Physical() || c.Metadata != nil })
	s.result.Sources = append(s.result.Sources, &Source{
		Span:        scan.Span,
		Table:       t.table,
		Columns:     columns,
		Unsupported: t.Unsupported,
		settings:    s.settings,
		rows:        plan.New(&plan.Calc{Projections: stored}, columns, scan.Span, scan),
	})
}

// Reading gives a dataflow whose output is the rows of the table, which may be a variant of the source's own.
func (s *Source) Reading(table *plan.Table) (*plan.Dataflow, error) {
	if s.Unsupported != "" {
		return nil, errors.New("Sluice cannot read it itself: " + s.Unsupported) //nolint:staticcheck // A name.
	}
	scan := *s.rows.Inputs[0].Op.(*plan.Scan)
	scan.Table = table
	scanned := plan.New(&scan, s.rows.Inputs[0].Columns, s.Span)
	return s.dataflow(&plan.Sink{}, plan.New(s.rows.Op, s.Columns, s.Span, scanned))
}

// Writing gives a dataflow that inserts rows, in the form of the package given, into a variant of the table.
func (s *Source) Writing(table *plan.Table, rows string) (*plan.Dataflow, error) {
	from, to := *table, *table
	from.Connector = givenspec.Name
	from.Options = spec.Options{givenspec.Rows: rows}
	from.Changelog = types.Insert
	from.Bounded = true
	to.Changelog |= types.Insert
	scan := &plan.Scan{Table: &from, Fields: plan.Range(0, len(from.Columns))}
	return s.dataflow(&plan.Sink{Table: &to}, plan.New(scan, from.Columns, s.Span))
}

func (s *Source) dataflow(sink *plan.Sink, rows *plan.Node) (*plan.Dataflow, error) {
	plain := settings.Values{settings.TimeZone.Name: settings.TimeZone.Get(s.settings)}
	physical, problems := optimize.Query(context.Background(), plan.New(sink, rows.Columns, s.Span, rows), plain)
	if physical == nil {
		return nil, errors.New(problems[0].Message)
	}
	return optimize.Dataflow([]*plan.Node{physical}, plain), nil
}

// splitPath divides a path where that gives a table, since its names may have dots of their own. Else every dot divides.
func (s *session) splitPath(path string) []string {
	words := strings.Split(path, ".")
	join := func(words []string) string { return strings.Join(words, ".") }
	for database := range min(len(words), maxPathDots) {
		for name := database; name < min(len(words), maxPathDots); name++ {
			id := catalog.TableID(
				cmp.Or(join(words[:database]), s.database.Catalog),
				cmp.Or(join(words[database:name]), s.database.Database),
				join(words[name:]),
			)
			if (database == 0 || name > database) && s.catalog.Get(id) != nil {
				return []string{id.Catalog, id.Database, id.Name}
			}
		}
	}
	return words
}

// maxPathDots bounds the dots at which splitPath tries to divide.
const maxPathDots = 16

// named finds what a request names: a table of the current database, or else a path with dots.
func (s *session) named(name string) *ast.Name {
	parts := s.splitPath(name)
	n := &ast.Name{}
	if i, created := s.creators[parts[len(parts)-1]]; created {
		n.Span = s.result.Statements[i].Span
	}
	for _, part := range parts {
		n.Parts = append(n.Parts, &ast.Ident{Span: n.Span, Name: part})
	}
	return n
}

// watch adds an output with the rows of a view.
func (s *session) watch(view string) {
	name := s.named(view)
	id := s.tableID(name)
	if s.find(id, name) == nil {
		return
	}
	q := s.planQuery(s.builder().LoadQuery(flinksql.SelectAll(id), name.Span))
	sink := q.logical.Op.(*plan.Sink)
	sink.Output = name.Last().Name
	s.schedule(name.Span, q)
	if q.physical != nil {
		q.physical.Op.(*plan.Sink).Output = sink.Output
	}
	if s.flink != nil {
		s.flink.AddWatch(id, sink.Output, name.Span)
	}
}

// inspect makes a table the only source. One that can only be written is as a sink has it, and cannot be read.
func (s *session) inspect(table string) {
	name := s.named(table)
	before := len(s.diags)
	s.result.Sources = nil
	o := s.find(s.tableID(name), name)
	if o == nil {
		return
	}
	if o.Table == nil {
		s.errorf(diag.UnknownTable, name.Span, "%q is a view, and not a table", o.ID.Name)
		return
	}
	s.scan(o, name.Span, nil)
	if s.result.Sources != nil {
		return
	}
	unreadable := slices.Clone(s.diags[before:])
	s.diags = s.diags[:before]
	t := s.connect(o, spec.Sink, name.Span, nil)
	if t == nil || len(unreadable) == 0 {
		s.diags = append(s.diags[:before], unreadable...)
		return
	}
	s.result.Sources = []*Source{{
		Span:        name.Span,
		Table:       t.table,
		Columns:     t.table.Columns,
		Unsupported: unreadable[0].Message,
		settings:    s.settings,
	}}
}
