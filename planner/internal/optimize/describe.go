package optimize

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"sluice/internal/sql/expr"
	"sluice/internal/sql/plan"
	"sluice/internal/sql/types"
)

// Describe says what an operator does, with the names of its input's columns.
func Describe(n *plan.Node) string {
	var names []string
	for _, input := range n.Inputs {
		names = append(names, input.Names()...)
	}
	if lookup, ok := n.Op.(*plan.LookupJoin); ok {
		names = append(names, types.Names(n.Columns[len(names):])...)
		return describe(&plan.Node{Op: lookup, Inputs: n.Inputs}, func(column int) string { return names[column] })
	}
	return describe(n, func(column int) string { return names[column] })
}

// terms are the parameters of an operator, as in keys=[a, b].
type terms struct {
	list []string
	name func(column int) string
}

func (t *terms) add(key string, values ...string) {
	if len(values) > 0 {
		t.list = append(t.list, key+"=["+strings.Join(values, ", ")+"]")
	}
}

func (t *terms) addf(key, format string, args ...any) { t.add(key, fmt.Sprintf(format, args...)) }

func (t *terms) flag(key string, set bool) {
	if set {
		t.list = append(t.list, key)
	}
}

func (t *terms) columns(key string, columns ...int) { t.add(key, mapped(columns, t.name)...) }

func (t *terms) exprs(key string, exprs ...*expr.Expr) {
	if len(exprs) > 0 && exprs[0] != nil {
		t.add(key, mapped(exprs, func(e *expr.Expr) string { return expr.Format(e, t.name) })...)
	}
}

func (t *terms) order(keys []plan.SortKey) {
	t.add("orderBy", mapped(keys, func(k plan.SortKey) string {
		return t.name(k.Column) + when(k.Descending, " DESC") + when(k.NullsFirst && k.Descending,
			" NULLS FIRST") + when(!k.NullsFirst && !k.Descending, " NULLS LAST")
	})...)
}

func when(holds bool, text string) string {
	if holds {
		return text
	}
	return ""
}

func (t *terms) calls(calls []plan.AggCall) {
	t.add("select", mapped(calls, func(c plan.AggCall) string {
		text := c.Function + "(" + when(c.Distinct, "DISTINCT ") + strings.Join(mapped(c.Args, t.name),
			", ") + when(c.Function == "COUNT" && len(c.Args) == 0, "*") + when(c.IgnoreNulls, " IGNORE NULLS") + ")"
		if c.Filter != nil {
			text += " FILTER " + t.name(*c.Filter)
		}
		return text
	})...)
}

func (t *terms) window(w *plan.Window, attached *plan.Attached) {
	length := func(name string, millis int64) string {
		return when(millis != 0, fmt.Sprintf(", %s %v", name, time.Duration(millis)*time.Millisecond))
	}
	if w != nil {
		t.addf("window", "%s by %s%s%s%s", w.Kind, t.name(w.Time), length("size", w.Size), length("step", w.Step),
			length("offset", w.Offset))
		t.columns("partitionBy", w.Partition...)
	}
	if attached != nil {
		t.columns("window", attached.Start, attached.End)
	}
}

func frameBound(distance *int64) string {
	if distance == nil {
		return "UNBOUNDED"
	}
	return strconv.FormatInt(*distance, 10)
}

// describe must tell apart any two operators that compute different things, since ids are made from it
// and from the table that is read.
func describe(n *plan.Node, name func(column int) string) string {
	t := &terms{name: name}
	switch op := n.Op.(type) {
	case *plan.Scan:
		t.add("table", op.Table.Path())
		t.add("fields", append(types.Names(picked(op.Table.Columns, op.Fields)), op.Metadata...)...)
		t.flag("limit=["+frameBound(op.Limit)+"]", op.Limit != nil)
	case *plan.Values:
		for _, row := range op.Rows {
			t.exprs("row", row...)
		}
		t.addf("rows", "%d", len(op.Rows))
	case *plan.Sink:
		t.add("output", op.Output)
		t.flag("overwrite", op.Overwrite)
	case *plan.Watermark:
		t.columns("rowtime", op.Column)
		t.exprs("watermark", op.Expr)
		t.flag(fmt.Sprintf("idle=[%d ms]", op.IdleTimeout), op.IdleTimeout > 0)
	case *plan.Calc:
		t.exprs("select", op.Projections...)
		t.exprs("where", op.Filter)
	case *plan.Expand:
		for _, row := range op.Projections {
			t.exprs("row", row...)
		}
	case *plan.Correlate:
		t.exprs(op.Function, op.Args...)
		t.flag("ordinality", op.Ordinality)
		t.flag("outer", op.Outer)
	case *plan.Aggregate:
		t.columns("groupBy", op.Keys...)
		t.calls(op.Calls)
	case *plan.WindowTable:
		t.window(&op.Window, nil)
	case *plan.WindowAggregate:
		t.columns("groupBy", op.Keys...)
		t.window(op.Window, op.Attached)
		t.calls(op.Calls)
		t.add("properties", mapped(op.Properties, func(p plan.WindowProperty) string { return string(p) })...)
	case *plan.Over:
		t.columns("partitionBy", op.Partition...)
		t.order(op.Order)
		t.add(cmp.Or(when(op.Frame.Rows, "rows"), "range"), frameBound(op.Frame.Lower), frameBound(op.Frame.Upper))
		t.calls(op.Calls)
	case *plan.Sort:
		t.order(op.Order)
		if op.Limit != nil {
			t.addf("rows", "%d after %d", *op.Limit, op.Offset)
		}
	case *plan.Rank:
		t.columns("partitionBy", op.Partition...)
		t.window(nil, op.Window)
		t.order(op.Order)
		if op.LastColumn != nil {
			t.addf("ranks", "%d to %s", op.First, name(*op.LastColumn))
		} else {
			t.addf("ranks", "%d to %d", op.First, op.Last)
		}
	case *plan.Deduplicate:
		t.columns("key", op.Keys...)
		t.columns(cmp.Or(when(op.KeepLast, "lastBy"), "firstBy"), op.Time)
	case *plan.Normalize:
		t.columns("key", op.Keys...)
	case *plan.Materialize:
		t.columns("key", op.Keys...)
	case *plan.Constraints:
		t.add("nulls", cmp.Or(when(op.DropNulls, "DROP"), "ERROR"))
		t.add("lengths", op.Length)
	case *plan.Join:
		t.join(op, len(n.Input().Columns))
	case *plan.LookupJoin:
		t.add(string(op.Kind), op.Scan.Table.Path())
		t.add("by", mapped(op.Keys, func(k plan.JoinKey) string {
			return op.Scan.Table.Columns[op.Scan.Fields[k.Right]].Name + " = " + name(k.Left)
		})...)
		t.exprs("where", op.Condition)
		t.name = func(column int) string { return "$" + strconv.Itoa(column) }
		t.addf("fields", "%v", op.Scan.Fields)
		t.exprs("select", op.Calc.Projections...)
		t.exprs("keep", op.Calc.Filter)
	case *plan.Match:
		t.match(op)
	}
	return plan.OpName(n.Op) + "(" + strings.Join(t.list, ", ") + ")"
}

func (t *terms) join(op *plan.Join, width int) {
	t.add("kind", string(op.Kind))
	t.add("on", mapped(op.Keys, func(k plan.JoinKey) string {
		return t.name(k.Left) + cmp.Or(when(k.NullSafe, " IS NOT DISTINCT FROM "), " = ") + t.name(width+k.Right)
	})...)
	t.exprs("where", op.Condition)
	switch {
	case op.AsOf != nil:
		t.columns("asOf", op.AsOf.LeftTime, width+op.AsOf.RightTime)
	case op.Interval != nil:
		t.addf("interval", "%d ms <= %s - %s <= %d ms", op.Interval.Lower, t.name(op.Interval.LeftTime),
			t.name(width+op.Interval.RightTime), op.Interval.Upper)
	case op.Windows != nil:
		t.columns("windows", op.Windows[0].Start, op.Windows[0].End, width+op.Windows[1].Start, width+op.Windows[1].End)
	}
}

func (t *terms) match(op *plan.Match) {
	t.columns("partitionBy", op.Partition...)
	t.order(op.Order)
	t.addf("skip", "%s%s", op.Skip, when(op.SkipTo != "", " "+op.SkipTo))
	t.flag(fmt.Sprintf("within=[%d ms]", op.Within), op.Within > 0)
	input := t.name
	t.name = func(i int) string {
		r := op.Reads[i]
		args := strings.Join(mapped(r.Args, func(e *expr.Expr) string { return expr.Format(e, input) }), ", ")
		return r.Function + "(" + when(r.Variable != "", r.Variable+".") + args + when(r.Offset > 0, ", "+strconv.Itoa(r.Offset)) + ")"
	}
	t.add("pattern", mapped(op.Pattern, func(s plan.PatternStep) string {
		return s.Variable + when(s.Min != 1 || s.Max != 1,
			fmt.Sprintf("{%d,%s}", s.Min, when(s.Max >= 0, strconv.Itoa(s.Max)))) + when(s.Reluctant, "?")
	})...)
	for _, s := range op.Pattern {
		t.exprs(s.Variable, s.Condition)
	}
	t.exprs("measures", op.Measures...)
}
