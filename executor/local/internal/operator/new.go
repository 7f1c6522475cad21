package operator

import (
	"fmt"

	"sluice/internal/sql/expr"
	"sluice/internal/sql/fn"
	"sluice/internal/sql/plan"
)

// New makes the operator of the context's node. Sources, sinks and watermarks belong to the runtime.
func New(c *Context) (Operator, error) {
	op, err := build(c)
	if err != nil {
		return nil, err
	}
	// The runtime finds state by the operator's methods, so one that lacked any would lose its state in silence.
	_, saves := op.(Stateful)
	if declared := c.Node.State() != plan.Stateless; saves != declared {
		return nil, fmt.Errorf("internal error: %T and its plan node disagree on whether it has state", op)
	}
	return op, nil
}

func build(c *Context) (Operator, error) {
	switch op := c.Node.Op.(type) {
	case *plan.Calc:
		return newCalc(c, op)
	case *plan.Union:
		return forward{c}, nil
	case *plan.DropUpdateBefore:
		return &dropUpdateBefore{filter: newFilter(c)}, nil
	case *plan.Constraints:
		return newConstraints(c, op)
	case *plan.Expand:
		return newExpand(c, op)
	case *plan.Correlate:
		return newCorrelate(c, op)
	case *plan.Aggregate:
		return newGroupAggregate(c, op)
	case *plan.WindowTable:
		return newWindowTable(c, op), nil
	case *plan.WindowAggregate:
		return newWindowAggregate(c, op)
	case *plan.Over:
		return newOver(c, op)
	case *plan.Sort:
		return newSort(c, op), nil
	case *plan.Rank:
		return newRank(c, op), nil
	case *plan.Deduplicate:
		return newDeduplicate(c, op), nil
	case *plan.Normalize:
		return &normalize{newLastRows(c, op.Keys)}, nil
	case *plan.Materialize:
		return &materialize{newLastRows(c, op.Keys)}, nil
	case *plan.Join:
		return newJoin(c, op)
	case *plan.Match:
		return newMatch(c, op)
	}
	return nil, fmt.Errorf("the embedded engine has no operator %s", plan.OpName(c.Node.Op))
}

// Compile prepares expressions with the operator's clocks.
func (c *Context) Compile(exprs ...*expr.Expr) (*expr.Program, error) {
	return expr.Compile(c.env(), exprs...)
}

func (c *Context) env() fn.Env {
	return fn.Env{
		Zone:       c.Zone,
		QueryStart: c.QueryStart,
		Now:        func() int64 { return c.Now },
		Watermark:  func() int64 { return c.Watermark },
	}
}
