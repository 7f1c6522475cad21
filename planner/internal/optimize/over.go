package optimize

import (
	"slices"

	"sluice/internal/sql/diag"
	"sluice/internal/sql/expr"
	"sluice/internal/sql/plan"
	"sluice/internal/sql/types"
)

var batchOnlyFunctions = []string{"LEAD", "NTILE", "CUME_DIST", "PERCENT_RANK", "APPROX_COUNT_DISTINCT"}

func (o *optimizer) checkCalls(n *plan.Node, calls []plan.AggCall) {
	for _, call := range calls {
		if !o.batch && slices.Contains(batchOnlyFunctions, call.Function) {
			refuse(diag.Errorf(diag.WrongMode, n.Span, "%s works only in batch mode", call.Function))
		}
	}
}

func (o *optimizer) over(n *plan.Node, op *plan.Over, input *plan.Node) *plan.Node {
	o.checkCalls(n, op.Calls)
	fail := func(format string, args ...any) { refuse(diag.Errorf(diag.InvalidWindow, n.Span, format, args...)) }
	if o.batch {
		if slices.ContainsFunc(op.Calls, func(c plan.AggCall) bool { return c.Distinct }) {
			fail("in batch mode, OVER takes no DISTINCT")
		}
		return o.add(n, op, input)
	}
	switch f := op.Frame; {
	case op.Stacked:
		fail("on a stream, all the OVER calls of one SELECT must use the same window; move the others to an outer query")
	case len(op.Order) != 1 || op.Order[0].Descending:
		fail("on a stream, OVER needs ORDER BY one column, ascending; for a top-N, keep only some ranks in an outer query")
	case f.Upper == nil || *f.Upper != 0 || f.Lower != nil && *f.Lower >= 0:
		fail("on a stream, the frame of OVER must start before the row and end at CURRENT ROW")
	}
	if key := input.Columns[op.Order[0].Column]; key.Type.Time != types.NoTime {
		requireInserts(n, input, "OVER by a time attribute")
	} else if op.Frame.Lower != nil {
		refuse(plan.NotTimeAttribute(n.Span, "OVER with a bounded frame", key.Name))
	}
	return o.add(n, op, input)
}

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
			read = slices.Concat(op.Keys, plan.CallColumns(op.Calls...))
		}
		o.findLastingOvers(input, selecting(read), seen)
	}
}
