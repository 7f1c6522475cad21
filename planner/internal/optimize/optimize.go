// Package optimize turns the binder's logical operators into a dataflow: it pushes filters down, drops
// unused columns, chooses the streaming operators, and infers what Flink infers (time attributes,
// changelog modes, upsert keys), refusing what Flink refuses.
package optimize

import (
	"context"
	"slices"

	"sluice/internal/data/calendar"
	"sluice/internal/sql/diag"
	"sluice/internal/sql/expr"
	"sluice/internal/sql/fn"
	"sluice/internal/sql/plan"
	"sluice/internal/sql/settings"
)

// MaxOperators is the most operators that a dataflow may have once its views are spelt out.
const MaxOperators = 100000

type optimizer struct {
	ctx      context.Context
	settings settings.Values
	batch    bool
	env      fn.Env
	diags    diag.List
	// copied counts the operators that push has made.
	copied int
	// windows holds what is known of the windows that a node's rows carry.
	windows map[*plan.Node]*windowColumns
	// lasting holds the OVER windows that pruning must not remove.
	lasting map[*plan.Over]bool
}

// refusal is the panic by which a rule gives up on a query.
type refusal struct{ diag.Diagnostic }

func refuse(d diag.Diagnostic) { panic(refusal{d}) }

// Query plans one sink, as a tree. It gives nil if the diagnostics have an error. ctx ends it by way of package abandon.
func Query(ctx context.Context, sink *plan.Node, values settings.Values) (root *plan.Node, diags diag.List) {
	zone, _ := calendar.Zone(settings.TimeZone.Get(values))
	o := &optimizer{
		ctx:      ctx,
		settings: values,
		batch:    values.Batch(),
		env:      fn.Env{Zone: zone},
		windows:  map[*plan.Node]*windowColumns{},
		lasting:  map[*plan.Over]bool{},
	}
	defer func() {
		switch r := recover().(type) {
		case nil:
		case refusal:
			root = nil
			diags = diag.List{r.Diagnostic}
		default:
			panic(r)
		}
	}()
	if !o.batch {
		o.findLastingOvers(sink, nil, map[*plan.Node]bool{})
	}
	input := o.push(sink.Input(), nil)
	input = o.physical(o.prune(input, plan.Range(0, len(input.Columns))))
	return o.sink(sink, input), o.diags
}

// with returns a copy of n with another operator and inputs.
func with(n *plan.Node, op plan.Op, inputs ...*plan.Node) *plan.Node {
	c := plan.New(op, n.Columns, n.Span, inputs...)
	c.StateTTL = n.StateTTL
	return c
}

func mapped[A, B any](list []A, f func(A) B) []B {
	out := make([]B, len(list))
	for i, a := range list {
		out[i] = f(a)
	}
	return out
}

func picked[T any](list []T, positions []int) []T {
	return mapped(positions, func(i int) T { return list[i] })
}

func subset(a, b []int) bool {
	if len(a) == 0 {
		return true
	}
	sorted := selecting(b)
	return !slices.ContainsFunc(a, func(i int) bool { return !sorted.has(i) })
}

// source is the column that e copies, or -1.
func source(e *expr.Expr) int {
	if e.Op == expr.OpColumn {
		return e.Index
	}
	return -1
}

func is[T plan.Op](op plan.Op) bool {
	_, ok := op.(T)
	return ok
}
