package optimize

import (
	"slices"
	"strings"

	"sluice/internal/sql/diag"
	"sluice/internal/sql/expr"
	"sluice/internal/sql/plan"
	"sluice/internal/sql/settings"
	"sluice/internal/sql/types"
)

// sink checks that a table can take a query's changes, and adds what it needs before them.
func (o *optimizer) sink(n, input *plan.Node) *plan.Node {
	op := n.Op.(*plan.Sink)
	table := op.Table
	if table == nil {
		return o.add(n, op, input)
	}
	var times []string
	for _, c := range input.Columns {
		if c.Type.Time == types.RowTime {
			times = append(times, c.Name)
		}
	}
	if len(times) > 1 {
		refuse(diag.Errorf(diag.SeveralEventTimes, n.Span,
			"the rows for table %q have several event times: %s", table.Name, strings.Join(times, ", ")).
			WithHint("CAST all but one of them to TIMESTAMP(3)"))
	}
	updating := !input.Changelog.InsertOnly()
	if updating && table.Changelog.InsertOnly() {
		refuse(diag.Errorf(diag.UpdatesNotAccepted, n.Span,
			"table %q takes only inserts, and the query has updates from %s", table.Name, describeUpdates(input)).
			WithHint("group by a window, write to a table that has a primary key and takes upserts, or run in batch mode"))
	}
	keyed := slices.ContainsFunc(input.UpsertKeys, func(key []int) bool { return subset(key, table.PrimaryKey) })
	if slices.ContainsFunc(n.Columns, func(c types.Field) bool {
		return c.Type.NotNull
	}) || settings.LengthEnforcer.Get(o.settings) != "IGNORE" {
		input = o.add(n, &plan.Constraints{
			DropNulls: settings.NotNullEnforcer.Get(o.settings) == "DROP",
			Length:    settings.LengthEnforcer.Get(o.settings),
		}, input)
	}
	if choice := settings.UpsertMaterialize.Get(o.settings); updating && table.PrimaryKey != nil &&
		(choice == "FORCE" || choice == "AUTO" && !keyed) {
		if !keyed {
			o.warnOfKeys(n, table, input)
		}
		input = o.add(n, &plan.Materialize{Keys: table.PrimaryKey}, input)
		keyed = true
	}
	if !table.Changelog.Has(types.UpdateBefore) && (keyed || table.PrimaryKey == nil) {
		input = o.withoutUpdateBefore(input)
	}
	return o.add(n, op, input)
}

func (o *optimizer) warnOfKeys(n *plan.Node, table *plan.Table, input *plan.Node) {
	names := func(key []int) string { return strings.Join(picked(n.Names(), key), ", ") }
	has := "does not select all the columns that identify its rows"
	if len(input.UpsertKeys) > 0 {
		has = "updates its rows by (" + names(input.UpsertKeys[0]) + ")"
	}
	o.diags.Add(diag.Warnf(diag.SinkKeyMismatch, n.Span,
		"the primary key of table %q is (%s), and the query %s", table.Name, names(table.PrimaryKey), has).
		WithHint("rows that share the table's key overwrite one another, and the job keeps them all in state to put them in order"))
}

// withoutUpdateBefore drops -U rows, unless a filter may have let one through without its +U.
func (o *optimizer) withoutUpdateBefore(n *plan.Node) *plan.Node {
	if !n.Changelog.Has(types.UpdateBefore) || filtersUpdates(n) {
		return n
	}
	return o.add(n, &plan.DropUpdateBefore{}, n)
}

func filtersUpdates(n *plan.Node) bool {
	switch op := n.Op.(type) {
	case *plan.Calc:
		onKey := slices.ContainsFunc(n.Input().UpsertKeys, func(key []int) bool { return subset(expr.Columns(op.Filter), key) })
		if op.Filter != nil && !onKey && !n.Changelog.InsertOnly() {
			return true
		}
	case *plan.Aggregate, *plan.Rank, *plan.Deduplicate, *plan.Normalize, *plan.Materialize:
		return false
	case *plan.Join:
		if op.Condition != nil && !n.Changelog.InsertOnly() {
			return true
		}
	}
	return slices.ContainsFunc(n.Inputs, filtersUpdates)
}
