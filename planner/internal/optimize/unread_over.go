package optimize

import (
	"slices"

	"sluice/internal/expr"
	"sluice/internal/plan"
	"sluice/internal/types"
)

// findLastingOvers notes the OVER windows that stay in a plan even if nothing reads their results, and so
// still sort the rows by time and drop the late ones. Flink removes a window only when the projections
// directly above it leave out its calls. needed is the columns of n that those projections read.
func (o *optimizer) findLastingOvers(n *plan.Node, needed selection, seen map[*plan.Node]bool) {
	switch op := n.Op.(type) {
	case *plan.Calc:
		if op.Filter == nil {
			o.findLastingOvers(n.Input(), expr.Columns(picked(op.Projections, needed)...), seen)
			return
		}
	case *plan.Over:
		copied, own := needed.split(len(n.Input().Columns))
		if len(own) > 0 && len(op.Order) == 1 && n.Input().Columns[op.Order[0].Column].Type.Time == types.RowTime {
			o.lasting[op] = true
		}
		if len(own) == 0 || is[*plan.Over](n.Input().Op) {
			o.findLastingOvers(n.Input(), copied, seen)
			return
		}
	}
	if seen[n] {
		return
	}
	seen[n] = true
	for _, input := range n.Inputs {
		read := plan.Range(0, len(input.Columns))
		if op, ok := n.Op.(*plan.Aggregate); ok {
			read = slices.Concat(op.Keys, callColumns(op.Calls))
		}
		o.findLastingOvers(input, selecting(read), seen)
	}
}
