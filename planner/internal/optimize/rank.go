package optimize

import (
	"math"
	"slices"

	"sluice/internal/sql/diag"
	"sluice/internal/sql/expr"
	"sluice/internal/sql/plan"
	"sluice/internal/sql/types"
)

var mirrored = map[string]string{"=": "=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}

// recogniseRank turns a ranking function whose number the conditions bound into a top-N. It gives the
// conditions that remain.
func (o *optimizer) recogniseRank(n *plan.Node, conditions []*expr.Expr) (*plan.Node, []*expr.Expr) {
	over := n.Op.(*plan.Over)
	number := len(n.Input().Columns)
	if o.batch || len(over.Calls) != 1 || !slices.Contains([]string{"ROW_NUMBER", "RANK", "DENSE_RANK"}, over.Calls[0].Function) {
		return n, conditions
	}
	rank := &plan.Rank{Partition: over.Partition, Order: over.Order, First: 1, Last: math.MaxInt64, Numbered: true}
	var rest []*expr.Expr
	for _, c := range conditions {
		if within(c, 0, number) {
			rest = append(rest, c)
		} else if !bound(rank, c, number) {
			return n, conditions
		}
	}
	switch function := over.Calls[0].Function; {
	case len(rest) == len(conditions):
		return n, conditions
	case rank.Last == math.MaxInt64 && rank.LastColumn == nil:
		refuse(diag.Errorf(diag.InvalidRank, n.Span, "a top-N on a stream needs a last rank").
			WithHint("add a condition such as rank <= 10"))
	case rank.Last < 1:
		refuse(diag.Errorf(diag.InvalidRank, n.Span, "ranks start at 1, so this top-N keeps nothing"))
	case function != "ROW_NUMBER":
		refuse(diag.Errorf(diag.InvalidRank, n.Span, "a top-N on a stream cannot use %s", function).WithHint("use ROW_NUMBER"))
	}
	if rank.First != rank.Last {
		return with(n, rank, n.Input()), rest
	}
	rank.Numbered = false
	return plan.New(rank, n.Input().Columns, n.Span, n.Input()).Extend(n.Span, expr.Int(rank.Last, types.BigInt)), rest
}

// bound narrows a rank by a comparison of its number, and reports whether c is one.
func bound(rank *plan.Rank, c *expr.Expr, number int) bool {
	if c.Op != expr.OpCall || mirrored[c.Name] == "" {
		return false
	}
	op := c.Name
	left := c.Args[0]
	right := c.Args[1]
	if source(right) == number {
		op, left, right = mirrored[op], right, left
	}
	limit, constant := right.AsInt()
	switch {
	case source(left) != number:
		return false
	case !constant:
		rank.LastColumn = new(source(right))
		return source(right) >= 0 && source(right) < number && op[0] == '<'
	case op == "<":
		limit--
	case op == ">":
		limit++
	}
	if op[0] != '>' {
		rank.Last = min(rank.Last, limit)
	}
	if op[0] != '<' {
		rank.First = max(rank.First, limit)
	}
	return true
}

// rank chooses between a top-N, one within windows, and deduplication.
func (o *optimizer) rank(n *plan.Node, op *plan.Rank, input *plan.Node) *plan.Node {
	rank := *op
	if w := o.windows[input]; w != nil {
		if attached, keys := w.attach(op.Partition); attached != nil {
			o.checkAttached(n, w, input, "a top-N within windows")
			if op.LastColumn != nil {
				refuse(diag.Errorf(diag.InvalidRank, n.Span, "a top-N within windows needs a constant last rank"))
			}
			rank.Partition, rank.Window = keys, attached
			return o.add(n, &rank, input)
		}
	}
	if len(op.Order) == 1 && op.Last == 1 && input.Changelog.InsertOnly() && input.Columns[op.Order[0].Column].Type.Time != types.NoTime {
		return o.add(n, &plan.Deduplicate{Keys: op.Partition, Time: op.Order[0].Column, KeepLast: op.Order[0].Descending}, input)
	}
	rank.Climbing = onlyClimbs(op, input)
	return o.add(n, &rank, input)
}

func (o *optimizer) sort(n *plan.Node, op *plan.Sort, input *plan.Node) *plan.Node {
	if op.Limit != nil && len(op.Order) == 0 {
		limitScan(input, op.Last())
	}
	switch {
	case op.Limit == nil && op.Offset > 0:
		refuse(diag.Errorf(diag.InvalidOrder, n.Span, "OFFSET needs LIMIT or FETCH as well"))
	case o.batch:
	case op.Limit != nil:
		rank := &plan.Rank{Order: op.Order, First: op.Offset + 1, Last: op.Last()}
		rank.Climbing = onlyClimbs(rank, input)
		return o.add(n, rank, input)
	case len(op.Order) == 0:
		return input
	case op.Order[0].Descending || input.Columns[op.Order[0].Column].Type.Time == types.NoTime:
		refuse(diag.Errorf(diag.InvalidOrder, n.Span,
			"a stream can be ordered only by a time attribute, ascending, and not by %q as it is here",
			input.Columns[op.Order[0].Column].Name).
			WithHint("add LIMIT, or SET 'execution.runtime-mode' = 'batch'"))
	default:
		requireInserts(n, input, "ORDER BY")
	}
	return o.add(n, op, input)
}

// limitScan lets the source of n stop early, if each of its rows becomes one of n's.
func limitScan(n *plan.Node, rows int64) {
	switch op := n.Op.(type) {
	case *plan.Scan:
		if n.Changelog.InsertOnly() {
			op.Limit = &rows
		}
	case *plan.Calc:
		if op.Filter == nil {
			limitScan(n.Input(), rows)
		}
	case *plan.Watermark:
		limitScan(n.Input(), rows)
	}
}
