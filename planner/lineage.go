package planner

import (
	"cmp"
	"slices"

	"sluice/catalog"
	"sluice/internal/sql/expr"
	"sluice/internal/sql/plan"
)

// Lineage says where the columns of one INSERT or query come from.
type Lineage struct {
	Output string `json:"output"`
	// Target is the table that is written; a query has none.
	Target  *catalog.ID     `json:"target,omitempty"`
	Columns []ColumnLineage `json:"columns"`
	// Conditions are the columns that decide which rows there are: those of filters, joins and groups.
	Conditions []Origin `json:"conditions"`
	// Reads are the tables that the statement reads, even if it uses none of their columns.
	Reads []catalog.ID `json:"reads,omitempty"`
	// Incomplete says that the statement uses something that Sluice cannot see into.
	Incomplete bool `json:"incomplete,omitempty"`
}

// ColumnLineage lists what one column is made from. A constant is made from nothing.
type ColumnLineage struct {
	Name    string   `json:"name"`
	Origins []Origin `json:"origins"`
	// Derived says that the value is computed, and not a copy.
	Derived bool `json:"derived"`
}

// Origin is a physical or metadata column of a table.
type Origin struct {
	Table  catalog.ID `json:"table"`
	Column string     `json:"column"`
}

// Lineage traces every INSERT and query of a valid script, through all views.
func (r *Result) Lineage() []Lineage {
	all := []Lineage{}
	if !r.Valid() {
		return all
	}
	for _, q := range r.queries {
		t := &tracer{columns: map[*plan.Node][]ColumnLineage{}}
		for _, n := range plan.Sorted(q.logical) {
			t.columns[n] = t.trace(n)
		}
		columns := slices.Clone(t.columns[q.logical])
		for i := range columns {
			columns[i].Name = q.logical.Columns[i].Name
		}
		all = append(all, Lineage{
			Output:     q.logical.Op.(*plan.Sink).Output,
			Target:     q.target,
			Columns:    columns,
			Conditions: joined(t.conditions...).Origins,
			Reads:      t.reads,
			Incomplete: q.partial,
		})
	}
	return all
}

type tracer struct {
	columns    map[*plan.Node][]ColumnLineage
	conditions []ColumnLineage
	reads      []catalog.ID
}

// joined is a value that may be any of several.
func joined(parts ...ColumnLineage) ColumnLineage {
	all := ColumnLineage{Origins: []Origin{}}
	for _, part := range parts {
		all.Origins = append(all.Origins, part.Origins...)
		all.Derived = all.Derived || part.Derived
	}
	slices.SortFunc(all.Origins, func(a, b Origin) int {
		return cmp.Or(a.Table.Compare(b.Table), cmp.Compare(a.Column, b.Column))
	})
	all.Origins = slices.Compact(all.Origins)
	return all
}

// columnSet is the lineage of an operator's input columns.
type columnSet []ColumnLineage

func (in columnSet) derived(columns ...int) ColumnLineage {
	parts := []ColumnLineage{{Derived: true}}
	for _, i := range columns {
		if i < len(in) {
			parts = append(parts, in[i])
		}
	}
	return joined(parts...)
}

func (in columnSet) of(exprs ...*expr.Expr) (out columnSet) {
	for _, e := range exprs {
		if e != nil && e.Op == expr.OpColumn && e.Depth == 0 && e.Index < len(in) {
			out = append(out, in[e.Index])
		} else {
			out = append(out, in.derived(expr.Columns(e)...))
		}
	}
	return out
}

func (in columnSet) pick(columns []int) (out columnSet) {
	for _, i := range columns {
		out = append(out, in[i])
	}
	return out
}

func (in columnSet) calls(calls []plan.AggCall, also ...int) (out columnSet) {
	for _, c := range calls {
		out = append(out, in.derived(append(plan.CallColumns(c), also...)...))
	}
	return out
}

func (t *tracer) trace(n *plan.Node) columnSet {
	var in columnSet
	for _, input := range n.Inputs {
		in = append(in, t.columns[input]...)
	}
	out := in
	rest := in.derived() // For the columns that the operator adds after those of out.
	addConditions := func(by ...ColumnLineage) { t.conditions = append(t.conditions, by...) }
	switch op := n.Op.(type) {
	case *plan.Scan:
		id := catalog.TableID(op.Table.Catalog, op.Table.Database, op.Table.Name)
		if !slices.Contains(t.reads, id) {
			t.reads = append(t.reads, id)
		}
		for _, c := range n.Columns {
			out = append(out, ColumnLineage{Origins: []Origin{{Table: id, Column: c.Name}}})
		}
	case *plan.Calc:
		out = in.of(op.Projections...)
		addConditions(in.of(op.Filter)...)
	case *plan.Union, *plan.SetOp:
		out = make(columnSet, len(n.Columns))
		for i, c := range in {
			out[i%len(out)] = joined(out[i%len(out)], c)
		}
	case *plan.Correlate:
		rest = in.derived(expr.Columns(op.Args...)...)
	case *plan.Aggregate:
		out = append(in.pick(op.Keys), in.calls(op.Calls)...)
		addConditions(in.pick(op.Keys)...)
	case *plan.WindowAggregate:
		out = append(in.pick(op.Keys), in.calls(op.Calls)...)
		rest = in.derived(op.Window.Time)
		addConditions(append(in.pick(op.Keys), rest)...)
	case *plan.WindowTable:
		rest = in.derived(op.Window.Time)
	case *plan.Over:
		out = append(in, in.calls(op.Calls, slices.Concat(op.Partition, plan.SortColumns(op.Order))...)...)
	case *plan.Sort:
		addConditions(in.pick(plan.SortColumns(op.Order))...)
	case *plan.Join:
		addConditions(in.of(op.Condition)...)
	case *plan.Match:
		var reads columnSet
		for _, read := range op.Reads {
			reads = append(reads, in.derived(expr.Columns(read.Args...)...))
		}
		for _, step := range op.Pattern {
			addConditions(reads.of(step.Condition)...)
		}
		out = append(in.pick(op.Partition), reads.of(op.Measures...)...)
	}
	for len(out) < len(n.Columns) {
		out = append(out, rest)
	}
	return out[:len(n.Columns)]
}

// TracedTables gives the tables that Lineage names, as the script reads or writes them. Their options may hold secrets.
func (r *Result) TracedTables() map[catalog.ID]*plan.Table {
	tables := map[catalog.ID]*plan.Table{}
	for _, q := range r.queries {
		for _, n := range plan.Sorted(q.logical) {
			if table := n.Table(); table != nil {
				tables[catalog.TableID(table.Catalog, table.Database, table.Name)] = table
			}
		}
	}
	return tables
}
