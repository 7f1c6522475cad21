package optimize

import (
	"slices"

	"sluice/internal/plan"
)

// trend says how a column's value can change as its row is updated.
type trend uint8

const (
	wanders trend = iota
	stays
	rises
	falls
)

// trendOf sees through projections to an aggregate or a deduplication of inserts.
func trendOf(n *plan.Node, column int) trend {
	switch op := n.Op.(type) {
	case *plan.Calc:
		if op.Filter == nil && source(op.Projections[column]) >= 0 {
			return trendOf(n.Input(), source(op.Projections[column]))
		}
	case *plan.Aggregate:
		if !n.Input().Changelog.InsertOnly() {
			return wanders
		} else if column < len(op.Keys) {
			return stays
		}
		call := op.Calls[column-len(op.Keys)]
		if (call.Function == "MIN" || call.Function == "MAX") && call.Filter == nil && subset(call.Args, op.Keys) {
			return stays
		}
		return map[string]trend{"COUNT": rises, "MAX": rises, "MIN": falls}[call.Function]
	case *plan.Deduplicate:
		if slices.Contains(op.Keys, column) {
			return stays
		}
	}
	return wanders
}

// onlyClimbs reports whether no update can move a row down a ranking, or out of its partition.
func onlyClimbs(op *plan.Rank, input *plan.Node) bool {
	descends := func(k plan.SortKey) bool {
		t := trendOf(input, k.Column)
		// A MIN or MAX starts as NULL, from which its first value may be a step down.
		return t == wanders || t != stays && ((t == rises) != k.Descending || !input.Columns[k.Column].Type.NotNull && k.NullsFirst)
	}
	return !input.Changelog.InsertOnly() && len(op.Order) > 0 && op.LastColumn == nil && !slices.ContainsFunc(op.Order, descends) &&
		slices.ContainsFunc(input.UpsertKeys, func(key []int) bool { return subset(op.Partition, key) })
}
