package bind

import (
	"slices"
	"strconv"
	"strings"

	"sluice/internal/sql/diag"
	"sluice/internal/sql/expr"
	"sluice/internal/sql/fn"
	"sluice/internal/sql/plan"
	"sluice/internal/sql/syntax/ast"
	"sluice/internal/sql/types"
)

// groupWindow is GROUP BY TUMBLE(...) and its like.
type groupWindow struct {
	plan.Window
	time *expr.Expr
	args []*expr.Expr
}

var windowProperties = map[string]plan.WindowProperty{
	"START": plan.WindowStart, "END": plan.WindowEnd, "ROWTIME": plan.WindowTime, "PROCTIME": plan.WindowProcTime,
}

// windowLengths names the intervals that each kind of window takes; an offset may follow them.
var windowLengths = map[plan.WindowKind][]string{
	plan.Tumble: {"SIZE"}, plan.Hop: {"SLIDE", "SIZE"}, plan.Cumulate: {"STEP", "SIZE"}, plan.Session: {"GAP"},
}

func isGroupWindow(name string) bool {
	return windowLengths[plan.WindowKind(name)] != nil && name != string(plan.Cumulate)
}

// windowOf reads the intervals of a window.
func (b *binder) windowOf(kind plan.WindowKind, at diag.Span, intervals []*expr.Expr) plan.Window {
	w := plan.Window{Kind: kind}
	names := windowLengths[kind]
	if len(intervals) < len(names) || len(intervals) > len(names)+1 || kind == plan.Session && len(intervals) > 1 {
		b.errorf(diag.InvalidWindow, at, "after its time column, %s takes the intervals %s", kind, strings.Join(names, " and "))
		return w
	}
	for i, e := range intervals {
		length, constant := expr.Fold(e, fn.Env{}).AsInt()
		switch {
		case e.Type.IsUnchecked():
		case e.Type.Kind == types.KindIntervalYearMonth:
			b.errorf(diag.InvalidWindow, e.Span,
				"a window cannot be measured in MONTH or YEAR, whose lengths vary; use DAY, HOUR, MINUTE or SECOND")
		case !constant || e.Type.Kind != types.KindIntervalDayTime:
			b.errorf(diag.InvalidWindow, e.Span, "%s needs a constant interval here, such as INTERVAL '10' SECOND", kind)
		case i == len(names):
			w.Offset = length
		case length <= 0:
			b.errorf(diag.InvalidWindow, e.Span, "the %s of %s must be longer than zero", strings.ToLower(names[i]), kind)
		case i == len(names)-1:
			w.Size = length
		default:
			w.Step = length
		}
	}
	return w
}

func (b *binder) checkWindowTime(kind plan.WindowKind, name string, e *expr.Expr) {
	if !e.Type.IsTimestamp() && !e.Type.IsUnchecked() {
		b.errorf(diag.InvalidWindow, e.Span,
			"%s needs a TIMESTAMP or TIMESTAMP_LTZ column, and %s is %s", kind, name, e.Type.WithNotNull(false))
	}
}

func (q *block) bindGroupWindow(n *ast.Call) {
	kind := plan.WindowKind(strings.ToUpper(n.Name.String()))
	args := q.values(n.Args, &context{scope: q.input, clause: "GROUP BY"})
	if q.window != nil || len(args) == 0 {
		q.errorf(diag.InvalidWindow, n.Span, "GROUP BY takes one window, with a time column and its intervals")
		return
	}
	q.window = &groupWindow{q.windowOf(kind, n.Span, args[1:]), args[0], args}
	name := ast.SQL(n.Args[0])
	q.checkWindowTime(kind, name, args[0])
	if args[0].Type.IsTimestamp() && args[0].Type.Time == types.NoTime && !q.Settings.Batch() {
		q.report(plan.NotTimeAttribute(args[0].Span, string(kind), strings.Trim(name, "`")))
	}
}

func (w *groupWindow) propertyType(p plan.WindowProperty) types.Type {
	switch p {
	case plan.WindowTime:
		return types.Type{Kind: w.time.Type.Kind, Precision: 3, Time: w.time.Type.Time, NotNull: w.time.Type.NotNull}
	case plan.WindowProcTime:
		return types.TimestampLTZ(3).WithNotNull(true).WithTime(types.ProcTime)
	}
	return types.Timestamp(3).WithNotNull(true)
}

func (b *binder) windowProperty(n *ast.Call, kind string, p plan.WindowProperty, c *context) *expr.Expr {
	args := b.values(n.Args, &context{scope: c.scope, clause: c.clause})
	if slices.ContainsFunc(args, func(e *expr.Expr) bool { return e.Op == expr.OpInvalid }) {
		return expr.Invalid(n.Span)
	}
	if !c.aggregates || c.block.window == nil || string(c.block.window.Kind) != kind ||
		!slices.EqualFunc(args, c.block.window.args, expr.Equal) {
		return b.errorf(diag.InvalidWindow, n.Span, "%s needs GROUP BY %s with the same arguments", n.Name, kind)
	}
	if p == plan.WindowTime && args[0].Type.Time == types.ProcTime {
		return b.errorf(diag.InvalidWindow, n.Span, "a window in processing time has no %s; use %s_PROCTIME", n.Name, kind)
	}
	return c.block.addCall(&aggregateCall{property: p}, c.block.window.propertyType(p), n.Span)
}

// windowArguments puts the arguments of a window table function in order, if they are named.
func (b *binder) windowArguments(n *ast.Call, kind plan.WindowKind) []ast.Expr {
	names := slices.Concat([]string{"DATA", "TIMECOL"}, windowLengths[kind], []string{"OFFSET"})
	args := make([]ast.Expr, max(len(names), len(n.Args)))
	for i, x := range n.Args {
		if named, ok := x.(*ast.NamedArg); ok {
			i = slices.Index(names, named.Name.Name)
			x = named.Value
			if i < 0 {
				b.errorf(diag.InvalidWindow, named.Name.Span, "%s has no parameter %s; it has %s", kind, named.Name.Name,
					strings.Join(names, ", "))
				return nil
			}
		}
		args[i] = x
	}
	if missing := slices.Index(args, nil); missing >= 0 {
		args = args[:missing]
	}
	if len(args) >= 2 {
		if d, ok := args[1].(*ast.Descriptor); ok && len(d.Columns) == 1 {
			return args
		}
	}
	b.errorf(diag.InvalidWindow, n.Span, "%[1]s is written %[1]s(TABLE t, DESCRIPTOR(time_column), INTERVAL ...)", kind)
	return nil
}

func (b *binder) windowTable(n *ast.Call, kind plan.WindowKind, around *scope) Relation {
	args := b.windowArguments(n, kind)
	if args == nil {
		return b.opaque(n.Span)
	}
	data, partition := b.tableArgument(args[0], around)
	in := newScope(&scope{}, data, "", n.Span)
	b.recordScope(args[1].Pos(), in, nil)
	id := args[1].(*ast.Descriptor).Columns[0]
	timeColumn := b.column(&ast.Name{Span: id.Span, Parts: []*ast.Ident{id}}, in)
	b.checkWindowTime(kind, strconv.Quote(id.Name), timeColumn)
	w := b.windowOf(kind, n.Span, b.values(args[2:], &context{scope: &scope{}, clause: "a window's length"}))
	w.Time = timeColumn.Index
	for _, e := range b.values(partition, &context{scope: in, clause: "PARTITION BY"}) {
		w.Partition = append(w.Partition, e.Index)
		if kind != plan.Session {
			b.errorf(diag.InvalidWindow, e.Span, "only SESSION takes PARTITION BY")
		}
	}
	bound := types.Timestamp(3).WithNotNull(true)
	added := []types.Field{
		{Name: "window_start", Type: bound},
		{Name: "window_end", Type: bound},
		{Name: "window_time", Type: timeColumn.Type.WithNotNull(true)},
	}
	for _, f := range added {
		if slices.Contains(data.Node.Names(), f.Name) {
			b.report(diag.Errorf(diag.AmbiguousColumn, args[0].Pos(), "the input of %s already has a column %q", kind, f.Name).
				WithHint("rename it in a view or a subquery"))
			return b.opaque(n.Span)
		}
	}
	return Relation{
		Node:   plan.New(&plan.WindowTable{Window: w}, slices.Concat(data.Node.Columns, added), n.Span, data.Node),
		Open:   data.Open,
		Hidden: data.Hidden,
	}
}

func (b *binder) tableArgument(x ast.Expr, around *scope) (r Relation, partition []ast.Expr) {
	switch n := x.(type) {
	case *ast.Subquery:
		return b.query(n.Query, around, false), nil
	case *ast.TableArg:
		if n.Query != nil {
			return b.query(n.Query, around, false), n.PartitionBy
		}
		return b.table(&ast.TableRef{Span: n.Span, Name: n.Name}, around), n.PartitionBy
	}
	start := diag.Span{Start: x.Pos().Start, End: x.Pos().Start}
	b.report(diag.Errorf(diag.InvalidWindow, x.Pos(), "the first argument must be TABLE and a name, or a query in parentheses").
		WithFix(start, "TABLE "))
	return b.opaque(x.Pos()), nil
}
