package optimize

import (
	"maps"
	"slices"

	"sluice/internal/sql/diag"
	"sluice/internal/sql/expr"
	"sluice/internal/sql/plan"
	"sluice/internal/sql/types"
)

// windowColumns says which columns hold the window that a row belongs to.
type windowColumns struct {
	window plan.Window
	time   types.Type
	roles  map[int]plan.WindowProperty
}

// attach finds a window's start and end among columns, and gives the others that are not of the window.
func (w *windowColumns) attach(columns []int) (*plan.Attached, []int) {
	find := func(p plan.WindowProperty) int {
		return slices.IndexFunc(columns, func(c int) bool { return w.roles[c] == p })
	}
	start := find(plan.WindowStart)
	end := find(plan.WindowEnd)
	if start < 0 || end < 0 {
		return nil, nil
	}
	return &plan.Attached{Start: columns[start], End: columns[end], Time: w.time},
		slices.DeleteFunc(slices.Clone(columns), func(c int) bool { return w.roles[c] != "" })
}

func (o *optimizer) windowsOf(n *plan.Node) *windowColumns {
	if o.batch || len(n.Inputs) == 0 {
		return nil
	}
	below := o.windows[n.Input()]
	// through follows columns that are copied; sourceOf gives -1 for any other.
	through := func(sourceOf func(column int) int) *windowColumns {
		if below == nil {
			return nil
		}
		w := &windowColumns{below.window, below.time, map[int]plan.WindowProperty{}}
		for i := range n.Columns {
			if role := below.roles[sourceOf(i)]; role != "" {
				w.roles[i] = role
			}
		}
		return w
	}
	switch op := n.Op.(type) {
	case *plan.WindowTable:
		first := len(n.Input().Columns)
		return &windowColumns{op.Window, n.Input().Columns[op.Window.Time].Type, map[int]plan.WindowProperty{
			first:     plan.WindowStart,
			first + 1: plan.WindowEnd,
			first + 2: plan.WindowTime,
		}}
	case *plan.Calc:
		return through(func(i int) int { return source(op.Projections[i]) })
	case *plan.Expand:
		return through(func(i int) int {
			if slices.ContainsFunc(op.Projections, func(row []*expr.Expr) bool { return source(row[i]) < 0 }) {
				return -1
			}
			return source(op.Projections[0][i])
		})
	case *plan.Union:
		if below != nil && !slices.ContainsFunc(n.Inputs, func(input *plan.Node) bool {
			return !below.same(o.windows[input]) || !maps.Equal(below.roles, o.windows[input].roles)
		}) {
			return below
		}
	case *plan.Correlate, *plan.LookupJoin:
		return below
	case *plan.Rank:
		if op.Window != nil {
			return below
		}
	case *plan.Join:
		if op.Windows != nil {
			w := through(func(i int) int { return i })
			for i, role := range o.windows[n.Inputs[1]].roles {
				if op.Kind.KeepsRight() {
					w.roles[i+len(n.Inputs[0].Columns)] = role
				}
			}
			return w
		}
	}
	return nil
}

func (w *windowColumns) same(other *windowColumns) bool {
	return other != nil && w.time.Time == other.time.Time && w.time.Kind == other.time.Kind &&
		w.window.Kind == other.window.Kind && w.window.Size == other.window.Size && w.window.Step == other.window.Step &&
		w.window.Offset == other.window.Offset
}

func (o *optimizer) checkWindow(n *plan.Node, w plan.Window, input *plan.Node) {
	fail := func(format string, args ...any) { refuse(diag.Errorf(diag.InvalidWindow, n.Span, format, args...)) }
	switch column := input.Columns[w.Time]; {
	case o.batch && column.Type.Time == types.ProcTime:
		fail("batch mode has no windows in processing time")
	case o.batch && w.Kind == plan.Session:
		fail("batch mode has no SESSION windows")
	case !o.batch && column.Type.Time == types.NoTime:
		refuse(plan.NotTimeAttribute(n.Span, string(w.Kind), column.Name))
	case w.Kind == plan.Cumulate && w.Size%w.Step != 0:
		fail("the size of CUMULATE must be a whole number of its steps")
	case w.Kind == plan.Tumble && max(w.Offset, -w.Offset) >= w.Size:
		fail("the offset of TUMBLE must be shorter than its size")
	}
}

func (o *optimizer) checkAttached(n *plan.Node, w *windowColumns, input *plan.Node, what string) {
	if w.time.Time == types.ProcTime {
		refuse(diag.Errorf(diag.InvalidWindow, n.Span, "%s needs event time, and these windows are in processing time", what))
	}
	requireInserts(n, input, what)
}

// aggregate emits once per window if it is grouped by a window's start and end, and else updates.
func (o *optimizer) aggregate(n *plan.Node, op *plan.Aggregate, input *plan.Node) *plan.Node {
	w := o.windows[input]
	if len(op.Calls) == 0 && len(op.Keys) > 0 && w == nil && needsNoDistinct(input, op.Keys) {
		return o.add(n, &plan.Calc{Projections: input.Pick(op.Keys)}, input)
	}
	if w == nil {
		return o.add(n, withSteadyExtremes(op, input), input)
	}
	attached, keys := w.attach(op.Keys)
	if attached == nil {
		return o.add(n, op, input)
	}
	if w.window.Kind == plan.Hop && w.window.Size%w.window.Step != 0 {
		refuse(diag.Errorf(diag.InvalidWindow, n.Span, "to aggregate by HOP, its size must be a whole number of its slides"))
	}
	windowed := &plan.WindowAggregate{Keys: keys, Calls: op.Calls, Attached: attached}
	source := input
	if bare := o.withoutWindows(input, w, windowed); bare != nil {
		source = bare
	} else if w.time.Time == types.ProcTime || w.window.Kind == plan.Session {
		return o.add(n, op, input)
	}
	if kind := w.window.Kind; kind != plan.Tumble && windowed.Window != nil {
		for _, call := range op.Calls {
			if call.Function == "FIRST_VALUE" || call.Function == "LAST_VALUE" {
				refuse(diag.Errorf(diag.InvalidWindow, n.Span, "Flink cannot compute %s in %s windows", call.Function, kind))
			}
			if kind == plan.Hop && !o.batch && call.Distinct && (call.Function == "SUM" || call.Function == "LISTAGG") {
				refuse(diag.Errorf(diag.InvalidWindow, n.Span, "Flink cannot compute %s(DISTINCT …) in HOP windows", call.Function))
			}
		}
	}
	// The operator's columns are the other keys, the calls, then the window; order says where n has each.
	var order []int
	for i, key := range op.Keys {
		if w.roles[key] == "" {
			order = append(order, i)
		}
	}
	order = append(order, plan.Range(len(op.Keys), len(n.Columns))...)
	result := &windowColumns{w.window, w.time, map[int]plan.WindowProperty{}}
	for i, key := range op.Keys {
		if role := w.roles[key]; role != "" {
			result.roles[len(order)] = role
			order = append(order, i)
			windowed.Properties = append(windowed.Properties, role)
		}
	}
	node := o.add(plan.New(windowed, picked(n.Columns, order), n.Span), windowed, source)
	o.windows[node] = result
	return o.project(node, node.Pick(mapped(plan.Range(0, len(order)), func(i int) int { return slices.Index(order, i) })))
}

// withoutWindows lets an aggregate cut windows itself, so that a row is not repeated for each of its
// windows. It gives the rows from before the window function, or nil if something else needs the windows.
func (o *optimizer) withoutWindows(input *plan.Node, w *windowColumns, op *plan.WindowAggregate) *plan.Node {
	calc := input.Project(input.Span, input.Identity())
	for depth := 0; is[*plan.Calc](calc.Input().Op) && depth < 4; depth++ {
		calc = inlined(calc)
	}
	table, ok := calc.Input().Op.(*plan.WindowTable)
	if !ok {
		return nil
	}
	source := calc.Input().Input()
	old := calc.Op.(*plan.Calc)
	used := selecting(op.Keys, plan.CallColumns(op.Calls...))
	bare := &plan.Calc{Filter: old.Filter, Projections: append(picked(old.Projections, used), source.Column(table.Window.Time))}
	if slices.ContainsFunc(plan.Expressions(bare), func(e *expr.Expr) bool { return !within(e, 0, len(source.Columns)) }) {
		return nil
	}
	if grouped := mapped(picked(old.Projections, op.Keys), identifiedColumn); w.window.Kind == plan.Session &&
		!slices.Equal(selecting(grouped), selecting(table.Window.Partition)) {
		return nil
	}
	window := table.Window
	window.Time = len(used)
	window.Partition = nil
	op.Keys, op.Calls, op.Window, op.Attached = used.all(op.Keys), used.calls(op.Calls), &window, nil
	return o.add(plan.New(bare, append(picked(input.Columns, used), source.Columns[table.Window.Time]), input.Span), bare, source)
}
