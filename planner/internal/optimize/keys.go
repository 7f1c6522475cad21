package optimize

import (
	"slices"

	"sluice/internal/sql/expr"
	"sluice/internal/sql/fn"
	"sluice/internal/sql/plan"
)

// maxUpsertKeys bounds the keys that are tracked, since joins multiply them.
const maxUpsertKeys = 8

// upsertKeys finds the sets of columns that identify a row of n and whose changes stay in order.
func upsertKeys(n *plan.Node) [][]int {
	// A key's changes stay in order across an exchange only if it decides where they go.
	inherited := func(input int) [][]int {
		return slices.DeleteFunc(slices.Clone(n.Inputs[input].UpsertKeys), func(key []int) bool {
			return !subset(n.Exchanges[input].Keys, key)
		})
	}
	switch op := n.Op.(type) {
	case *plan.Scan:
		if op.Table.PrimaryKey == nil {
			return nil
		}
		return renumberedKeys([][]int{op.Table.PrimaryKey}, op.Fields)
	case *plan.Calc:
		return renumberedKeys(inherited(0), mapped(op.Projections, identifiedColumn))
	case *plan.Aggregate:
		return [][]int{plan.Range(0, len(op.Keys))}
	case *plan.WindowAggregate:
		var keys [][]int
		for i := range op.Properties {
			keys = append(keys, append(plan.Range(0, len(op.Keys)), len(op.Keys)+len(op.Calls)+i))
		}
		return keys
	case *plan.Deduplicate:
		return [][]int{op.Keys}
	case *plan.Normalize:
		return [][]int{op.Keys}
	case *plan.Materialize:
		return [][]int{op.Keys}
	case *plan.Rank:
		switch {
		case op.Window != nil:
			return nil
		case op.Numbered:
			return append(inherited(0), append(slices.Clip(op.Partition), len(n.Columns)-1))
		case op.First == op.Last:
			return append(inherited(0), op.Partition)
		}
		return inherited(0)
	case *plan.Join:
		return joinKeys(n, op, inherited(0), inherited(1))
	case *plan.Watermark, *plan.DropUpdateBefore, *plan.Constraints, *plan.Sort, *plan.Over:
		return inherited(0)
	case *plan.LookupJoin:
		if key := op.Scan.Table.PrimaryKey; key != nil && subset(key, mapped(op.Keys, func(k plan.JoinKey) int {
			return op.Scan.Fields[k.Right]
		})) {
			return inherited(0)
		}
	}
	return nil
}

// identifiedColumn is the column whose distinct values e keeps distinct, or -1.
func identifiedColumn(e *expr.Expr) int {
	if (e.IsCall(fn.Cast) || e.IsCall(fn.Assign)) && fn.KeepsValues(e.Args[0].Type, e.Type) || e.IsCall(fn.Assign) && e.Type.IsText() {
		return identifiedColumn(e.Args[0])
	}
	return source(e)
}

// renumberedKeys keeps the keys whose columns are all among sources, by their positions there.
func renumberedKeys(keys [][]int, sources []int) (kept [][]int) {
	if len(keys) == 0 {
		return nil
	}
	positions := make(map[int]int, len(sources))
	for i, column := range slices.Backward(sources) { // The first copy of a column counts.
		positions[column] = i
	}
	for _, key := range keys {
		if subset(key, sources) {
			kept = append(kept, mapped(key, func(column int) int { return positions[column] }))
		}
	}
	return kept
}

func joinKeys(n *plan.Node, op *plan.Join, left, right [][]int) (keys [][]int) {
	if !op.Kind.KeepsRight() || op.AsOf != nil {
		return left
	}
	unique := func(keys [][]int, columns []int) bool {
		return slices.ContainsFunc(keys, func(key []int) bool { return subset(key, columns) })
	}
	shifted := mapped(right, func(key []int) []int { return mapped(key, func(i int) int { return i + len(n.Inputs[0].Columns) }) })
	if unique(right, op.RightKeys()) && !op.Kind.PadsLeft() {
		keys = append(keys, left...)
	}
	if unique(left, op.LeftKeys()) && !op.Kind.PadsRight() {
		keys = append(keys, shifted...)
	}
	for _, l := range left {
		for _, r := range shifted {
			keys = append(keys, slices.Concat(l, r))
		}
	}
	return keys[:min(len(keys), maxUpsertKeys)]
}

// isUnique reports whether no two rows of n agree in these columns.
func isUnique(n *plan.Node, columns []int) bool {
	return slices.ContainsFunc(n.UpsertKeys, func(key []int) bool { return subset(key, columns) })
}

// needsNoDistinct reports whether Flink knows that n is unique in these columns. It does not know that
// of a deduplication, and the DISTINCT that it keeps turns updates into deletes and inserts.
func needsNoDistinct(n *plan.Node, columns []int) bool {
	return isUnique(n, columns) && !is[*plan.Deduplicate](belowCalcs(n).Op)
}

func belowCalcs(n *plan.Node) *plan.Node {
	for is[*plan.Calc](n.Op) {
		n = n.Input()
	}
	return n
}
