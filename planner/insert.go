package planner

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"sluice/catalog"
	"sluice/internal/connector/spec"
	"sluice/internal/sql/diag"
	"sluice/internal/sql/expr"
	"sluice/internal/sql/fn"
	"sluice/internal/sql/plan"
	"sluice/internal/sql/syntax/ast"
	"sluice/internal/sql/types"
	"sluice/planner/internal/bind"
	"sluice/planner/internal/schema"
)

// writes plans an INSERT, a statement set, or under EXPLAIN, CREATE TABLE AS.
func (s *session) writes(node ast.Stmt) (queries []*queryPlan) {
	switch n := node.(type) {
	case *ast.Insert:
		return s.insert(n)
	case *ast.StatementSet:
		for _, insert := range n.Inserts {
			queries = append(queries, s.insert(insert)...)
		}
	case *ast.CreateTable:
		_, queries = s.tableAs(n)
	}
	return queries
}

func (s *session) insert(n *ast.Insert) []*queryPlan {
	before := len(s.diags)
	o := s.find(s.tableID(n.Table), n.Table)
	r := bind.Query(s.env(), n.Query)
	switch {
	case o == nil:
		for _, hint := range n.Hints {
			s.flink.NoteUncheckedHints(hint.Options)
		}
		sink := plan.New(&plan.Sink{Output: n.Table.Last().Name}, r.Node.Columns, n.Table.Span, r.Node)
		return []*queryPlan{s.optimize(sink, true, before)}
	case o.View != nil:
		s.errorf(diag.WrongObjectKind, n.Table.Span, "%q is a view, and only a table can be written", o.ID.Name)
		return nil
	}
	return s.write(o, n, r, before)
}

// write gives the rows of r to a table.
func (s *session) write(o *catalog.Object, n *ast.Insert, r bind.Relation, diagsBefore int) []*queryPlan {
	at := n.Table.Span
	t := s.connect(o, spec.Sink, at, bind.OptionHints(s.env(), n.Hints))
	if t == nil {
		return nil
	}
	if t.Unverified {
		t.table.Changelog = types.AllChanges
	}
	op := &plan.Sink{Output: o.ID.Name, Table: t.table, Overwrite: n.Overwrite}
	s.checkAbilities(t, n)
	given := s.staticPartition(t, n.Partition, op)
	targets, known := s.targets(t, n, given)
	r.Partial = r.Partial || !known
	if known && !r.Open {
		s.assign(n, r, targets, given)
	}

	// A sink takes the physical columns, and then the metadata.
	var values []*expr.Expr
	var columns []types.Field
	for _, physical := range []bool{true, false} {
		for _, c := range t.Columns {
			if !c.Persisted() || c.Physical() != physical {
				continue
			}
			value := cmp.Or(given[c.Name], expr.Null(c.Type))
			column := types.Field{Name: c.Name, Type: c.Type}
			if !physical {
				op.Metadata = append(op.Metadata, c.MetadataKey())
				column.Type = s.metadataType(t, c, at).WithNotNull(c.Type.NotNull)
			}
			values = append(values, expr.Assign(value, column.Type))
			columns = append(columns, column)
		}
	}
	rows := r.Node.Project(n.Query.Pos(), values, types.Names(columns)...)
	q := s.optimize(plan.New(op, columns, at, rows), r.Partial || r.Open, diagsBefore)
	q.target = &o.ID
	return []*queryPlan{q}
}

func (s *session) checkAbilities(t *connected, n *ast.Insert) {
	switch name := t.table.Name; {
	case n.Overwrite && !s.settings.Batch():
		s.diags.Add(diag.Errorf(diag.WrongMode, n.Table.Span, "INSERT OVERWRITE into %q works only in batch mode", name).
			WithHint("SET 'execution.runtime-mode' = 'batch'"))
	case n.Overwrite && !t.Overwrite:
		s.errorf(diag.ConnectorMisuse, n.Table.Span,
			"table %q cannot take INSERT OVERWRITE: connector '%s' only adds rows", name, t.Connector)
	case t.Partition != nil && !t.Partitioning:
		s.errorf(diag.ConnectorMisuse, n.Table.Span, "table %q is partitioned, and connector '%s' has no partitions", name, t.Connector)
	case t.Distribution != nil && !t.Unverified && !t.Bucketing:
		s.errorf(diag.ConnectorMisuse, n.Table.Span,
			"table %q is distributed into buckets, which connector '%s' does not have", name, t.Connector)
	}
}

// staticPartition gives the values of a PARTITION clause, by column.
func (s *session) staticPartition(t *connected, clause *ast.Partition, op *plan.Sink) map[string]*expr.Expr {
	given := map[string]*expr.Expr{}
	if clause == nil {
		return given
	}
	op.Partition = map[string]string{}
	for _, v := range clause.Values {
		i := s.builder().Find(t.Table, v.Column)
		name := v.Column.Name
		switch value := bind.Constant(s.env(), v.Value); {
		case i < 0 || value.Type.IsUnchecked():
		case !slices.Contains(schema.Names(t.Partition), name):
			s.errorf(diag.InvalidPartition, v.Column.Span, "%q is not a partition key of table %q", name, t.table.Name)
		case value.Op != expr.OpConstant || !fn.CanCast(value.Type, t.Columns[i].Type):
			s.errorf(diag.InvalidPartition, v.Value.Pos(), "partition key %q needs a literal of type %s", name, t.Columns[i].Type)
		default:
			given[name] = expr.Convert(value, t.Columns[i].Type)
			op.Partition[name] = string(fn.AppendText(nil, value.Vector(), value.Type, 0, time.UTC))
			continue
		}
		given[name] = expr.Invalid(v.Span)
	}
	return given
}

// targets lists the columns that the query must give, and reports whether that list can be trusted.
func (s *session) targets(t *connected, n *ast.Insert, static map[string]*expr.Expr) ([]types.Field, bool) {
	open := t.Fields(func(c schema.Column) bool { return c.Persisted() && static[c.Name] == nil })
	if n.Columns == nil {
		for _, value := range static {
			if value.Op == expr.OpInvalid {
				return open, false
			}
		}
		return open, true
	}
	var listed []types.Field
	isListed := map[string]bool{}
	positions := positionsOf(types.Names(open))
	for _, name := range n.Columns {
		id := name.Parts[0]
		switch i, isOpen := positions[id.Name]; {
		case !isOpen && t.Index(id.Name) >= 0:
			s.errorf(diag.InvalidInsert, id.Span, "column %q cannot be listed: it is computed, virtual, or given by PARTITION", id.Name)
		case !isOpen:
			s.diags.Add(bind.UnknownColumn(id, types.Names(open)))
		case len(name.Parts) > 1:
			s.unverified(name.Span, "writing single fields of a row is not checked")
		case isListed[id.Name]:
			s.errorf(diag.RepeatedColumn, id.Span, "column %q is listed twice", id.Name)
		default:
			listed = append(listed, open[i])
			isListed[id.Name] = true
			continue
		}
		return nil, false
	}
	for _, c := range open {
		if c.Type.NotNull && !isListed[c.Name] {
			s.errorf(diag.InvalidInsert, n.Table.Span, "column %q is NOT NULL, so the list must have it", c.Name)
		}
	}
	return listed, true
}

// assign matches the query's columns to the targets, by position.
func (s *session) assign(n *ast.Insert, r bind.Relation, targets []types.Field, given map[string]*expr.Expr) {
	table := n.Table.Last().Name
	names := types.Names(targets)
	if len(r.Node.Columns) != len(targets) {
		const message = "table %q takes %d columns here, and the query has %d"
		d := diag.Errorf(diag.ColumnCount, n.Table.Span, message, table, len(targets), len(r.Node.Columns))
		s.diags.Add(d.WithHint("it takes %s", strings.Join(names, ", ")))
		return
	}
	positions := positionsOf(names)
	for i, target := range targets {
		column := r.Node.Columns[i]
		at := r.SpanOf(i, n.Query.Pos())
		if !fn.CanAssign(column.Type, target.Type) {
			want, got := target.Type.WithNotNull(false), column.Type.WithNotNull(false)
			d := diag.Errorf(diag.TypeMismatch, at, "column %q of table %q is %s, and the query gives it %s", target.Name, table, want, got)
			if fn.CanCast(column.Type, target.Type) {
				d = d.WithHint("columns are matched by position; if this is the right one, use CAST(... AS %s)", want)
			}
			s.diags.Add(d)
			continue
		}
		given[target.Name] = r.Node.Column(i)
		if other, found := positions[column.Name]; found && other != i && r.Node.Columns[other].Name != column.Name {
			const message = "the query's %[1]q goes into column %[2]q, and not into %[1]q"
			d := diag.Warnf(diag.SwappedColumns, at, message, column.Name, target.Name)
			s.diags.Add(d.WithHint("columns are matched by position, not by name"))
		}
	}
}
