package statemap

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"

	"sluice/internal/sql/expr"
	"sluice/internal/sql/plan"
	"sluice/internal/sql/types"
)

// identity is what a node means, as digests. Names, places in the script and tables' options count for nothing.
type identity struct {
	*plan.Node
	// state is equal for nodes that can use each other's state. For one that has none, it is that of its inputs.
	state string
	// rows is equal if they also have the same filters before them.
	rows string
	// columns say how each is computed from the columns of the nearest nodes with state.
	columns []string
	// outputs name the sinks that its rows lead to, which tells apart nodes that are otherwise alike.
	outputs []string
}

var spans = regexp.MustCompile(`,"span":\{[^{}]*\}`)

// digestLength is that of a digest in hexadecimal.
const digestLength = 2 * sha256.Size

func digest(parts ...any) string {
	text, _ := json.Marshal(parts) // Plans are plain data.
	return fmt.Sprintf("%x", sha256.Sum256(spans.ReplaceAll(text, nil)))
}

// identify lists the nodes that save anything.
func identify(d *plan.Dataflow) (saving []*identity) {
	known := map[*plan.Node]*identity{}
	nodes := WithoutOptions(d).Nodes
	for _, n := range nodes {
		var in inputs
		for _, input := range n.Inputs {
			x := known[input]
			in.states = append(in.states, x.state)
			in.rows = append(in.rows, x.rows)
			in.columns = append(in.columns, x.columns...)
			in.insertOnly = append(in.insertOnly, input.Changelog.InsertOnly())
		}
		x := &identity{Node: n}
		known[n] = x
		switch op := n.Op.(type) {
		case *plan.Sink:
			if op.Table != nil {
				saving = append(saving, &identity{Node: n, state: digest("sink", op.Output, op.Table.Path(), op.Table.Connector)})
			}
			continue
		case *plan.Watermark:
			saving = append(saving, &identity{Node: n, state: digest("watermark", in.states, in.meaning(op.Expr))})
		}
		if hasState(n) {
			x.ownState(in, d.Settings)
			saving = append(saving, x)
		} else {
			x.passOn(in)
		}
		for i, c := range n.Columns {
			x.columns[i] = x.columns[i][:digestLength] + c.Type.WithNotNull(false).String()
		}
	}
	outputs := outputsOf(nodes)
	for _, x := range saving {
		x.outputs = outputs[x.Node]
	}
	return saving
}

func outputsOf(nodes []*plan.Node) map[*plan.Node][]string {
	outputs := map[*plan.Node][]string{}
	for _, n := range slices.Backward(nodes) {
		if sink, ok := n.Op.(*plan.Sink); ok {
			outputs[n] = []string{sink.Output}
		}
		slices.Sort(outputs[n])
		outputs[n] = slices.Compact(outputs[n])
		for _, input := range n.Inputs {
			outputs[input] = append(outputs[input], outputs[n]...)
		}
	}
	return outputs
}

// inputs holds the identities of a node's inputs, with their columns one after another.
type inputs struct {
	states, rows, columns []string
	insertOnly            []bool
}

func (in inputs) pick(columns ...int) (meanings []string) {
	for _, c := range columns {
		meanings = append(meanings, in.columns[c])
	}
	return meanings
}

func (in inputs) meaning(e *expr.Expr) string {
	switch {
	case e == nil:
		return ""
	case e.Op == expr.OpColumn:
		return in.columns[e.Index]
	}
	return digest(expr.Format(e, func(c int) string { return in.columns[c] }))
}

// passOn identifies a node with no state.
func (x *identity) passOn(in inputs) {
	x.state = in.states[0]
	x.rows = in.rows[0]
	x.columns = slices.Clone(in.columns)
	switch op := x.Op.(type) {
	case *plan.Calc:
		x.columns = nil
		if op.Filter != nil {
			x.rows = digest(x.rows, in.meaning(op.Filter))
		}
		for _, e := range op.Projections {
			x.columns = append(x.columns, in.meaning(e))
		}
	case *plan.Watermark, *plan.Constraints, *plan.DropUpdateBefore:
	case *plan.WindowTable:
		x.addColumns(in.windowOf(&op.Window), len(in.columns))
	case *plan.Union:
		x.state = digest(in.states)
		x.rows = digest(in.rows)
		x.addColumns(digest(in.columns), 0)
	case *plan.Expand:
		x.addColumns(digest(op, in.columns), 0)
	default:
		x.addColumns(digest(op, in.columns), len(in.columns))
	}
}

// addColumns keeps so many columns, and names the others by where they come from.
func (x *identity) addColumns(origin string, kept int) {
	x.columns = x.columns[:kept]
	for i := range len(x.Columns) - kept {
		x.columns = append(x.columns, digest(origin, i))
	}
}

func (in inputs) windowOf(w *plan.Window) string {
	if w == nil {
		return ""
	}
	return digest(w.Kind, w.Size, w.Step, w.Offset, in.pick(w.Time), in.pick(w.Partition...))
}

func (in inputs) groupsOf(keys []int, calls []plan.AggCall) string {
	parts := []any{in.pick(keys...)}
	for _, c := range calls {
		parts = append(parts, c.Function, c.Distinct, c.IgnoreNulls, in.pick(c.Args...))
		if c.Filter != nil {
			parts = append(parts, in.pick(*c.Filter))
		}
	}
	return digest(parts...)
}

// ownState identifies a node with state. Most operators keep whole rows, so for them every column of the input counts.
func (x *identity) ownState(in inputs, settings plan.Settings) {
	var what any
	switch op := x.Op.(type) {
	case *plan.Scan:
		x.state = digest("scan", op.Table.Path(), op.Table.Connector, op.Limit, settings.Batch)
		for _, field := range op.Fields {
			x.columns = append(x.columns, digest(x.state, op.Table.Columns[field].Name))
		}
		for _, key := range op.Metadata {
			x.columns = append(x.columns, digest(x.state, "metadata", key))
		}
		return
	case *plan.Aggregate:
		what = in.groupsOf(op.Keys, op.Calls)
	case *plan.WindowAggregate:
		parts := []any{in.groupsOf(op.Keys, op.Calls), in.windowOf(op.Window)}
		if op.Attached != nil {
			parts = append(parts, in.pick(op.Attached.Start, op.Attached.End))
		}
		what = parts
	case *plan.Deduplicate:
		what = []any{op, in.columns, x.Changelog.InsertOnly()}
	default:
		what = []any{op, in.columns}
	}
	x.state = digest(plan.OpName(x.Op), what, in.states, in.insertOnly, settings.Batch, x.zone(settings))
	x.rows = digest(in.rows)
	x.addColumns(x.state, 0)
	if op, ok := x.Op.(*plan.WindowAggregate); ok {
		for i, p := range op.Properties {
			x.columns[len(op.Keys)+len(op.Calls)+i] = digest(x.state, p)
		}
	}
}

// zone is the session's, if the node's rows have times that depend on it.
func (x *identity) zone(settings plan.Settings) string {
	isLocalTime := func(c types.Field) bool {
		return c.Type.Kind == types.KindTimestampLTZ && c.Type.Time != types.NoTime
	}
	for _, input := range x.Inputs {
		if slices.ContainsFunc(input.Columns, isLocalTime) {
			return settings.TimeZone
		}
	}
	return ""
}
