package optimize

import (
	"slices"

	"sluice/internal/sql/plan"
)

// trend says how a column's value can change as its row is updated.
type trend uint8

const (
	wanders trend = iota
	stays
	rises
	falls
)

// trendsOf sees through projections and aggregates to an aggregate or a deduplication of inserts.
func trendsOf(n *plan.Node) []trend {
	trends := make([]trend, len(n.Columns))
	switch op := n.Op.(type) {
	case *plan.Calc:
		below := trendsOf(n.Input())
		for i, e := range op.Projections {
			if op.Filter == nil && source(e) >= 0 {
				trends[i] = below[source(e)]
			}
		}
	case *plan.Aggregate:
		inserts := n.Input().Changelog.InsertOnly()
		if !inserts && !allStay(picked(trendsOf(n.Input()), op.Keys)) {
			break
		}
		for i := range op.Keys {
			trends[i] = stays
		}
		for i, call := range op.Calls {
			if isExtreme(call) && subset(call.Args, op.Keys) {
				trends[len(op.Keys)+i] = stays
			} else if inserts || call.IgnoresRetractions {
				trends[len(op.Keys)+i] = callTrends[call.Function]
			}
		}
	case *plan.Deduplicate:
		for _, key := range op.Keys {
			trends[key] = stays
		}
	}
	return trends
}

var callTrends = map[string]trend{"COUNT": rises, "MAX": rises, "MIN": falls}

func allStay(trends []trend) bool {
	return !slices.ContainsFunc(trends, func(t trend) bool { return t != stays })
}

func isExtreme(call plan.AggCall) bool {
	return (call.Function == "MIN" || call.Function == "MAX") && call.Filter == nil
}

// withSteadyExtremes marks each MIN and MAX that no update of the input can set back. Like Flink, it
// counts a column that stays as such only if all the others stay too.
func withSteadyExtremes(op *plan.Aggregate, input *plan.Node) *plan.Aggregate {
	if input.Changelog.InsertOnly() {
		return op
	}
	trends := trendsOf(input)
	improves := func(call plan.AggCall) bool {
		// A NaN is the least value to a MIN or MAX of inserts, and the greatest to one of updates.
		return trends[call.Args[0]] == callTrends[call.Function] && !call.Type.IsApproximate()
	}
	return &plan.Aggregate{Keys: op.Keys, Calls: mapped(op.Calls, func(call plan.AggCall) plan.AggCall {
		call.IgnoresRetractions = isExtreme(call) && !call.Distinct && allStay(picked(trends, op.Keys)) &&
			(allStay(trends) || improves(call))
		return call
	})}
}

// onlyClimbs reports whether no update can move a row down a ranking, or out of its partition.
func onlyClimbs(op *plan.Rank, input *plan.Node) bool {
	trends := trendsOf(input)
	descends := func(k plan.SortKey) bool {
		t := trends[k.Column]
		// A MIN or MAX starts as NULL, from which its first value may be a step down.
		return t == wanders || t != stays && ((t == rises) != k.Descending || !input.Columns[k.Column].Type.NotNull && k.NullsFirst)
	}
	return !input.Changelog.InsertOnly() && len(op.Order) > 0 && op.LastColumn == nil && !slices.ContainsFunc(op.Order, descends) &&
		belowCalcs(input).Input().Changelog.InsertOnly() && // An aggregate of updates deletes rows on the way.
		slices.ContainsFunc(input.UpsertKeys, func(key []int) bool { return subset(op.Partition, key) })
}
