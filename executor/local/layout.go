package local

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"sluice/internal/connector"
	"sluice/internal/connector/spec"
	"sluice/internal/sql/expr"
	"sluice/internal/sql/plan"
	"sluice/internal/state"
	"sluice/internal/state/checkpoint"
)

// vertex is a plan node with its place in a run.
type vertex struct {
	*plan.Node
	name      string
	inputs    []*vertex
	consumers []*vertex
	exchanges []plan.Exchange
	// chained says that the vertex runs in its only input's goroutine.
	chained bool
	// meters has an entry for each parallel instance.
	meters   []meter
	counters counters
	env      connector.Env
	// slowestPartition names the one that holds a watermark back.
	slowestPartition atomic.Pointer[string]

	// source and sink serve all the instances of a scan or of a table's sink.
	source connector.Source
	sink   connector.Sink

	// saved is what the vertex is restored from, or nil. exhausted says that its input had ended by then.
	saved     *checkpoint.Operator
	exhausted bool
}

func (v *vertex) instances() int { return len(v.meters) }

func (v *vertex) isSource() bool { return v.State() == plan.ReadPosition }

func (v *vertex) isSink() bool {
	_, ok := v.Op.(*plan.Sink)
	return ok
}

// waitsForWatermark reports whether the operator holds rows until the watermark passes them.
func (v *vertex) waitsForWatermark() bool { return v.State() == plan.UntilWatermark }

// filters gives the condition that each consumer puts on v's rows, which is nil for one that takes all.
func (v *vertex) filters() []*expr.Expr {
	filters := make([]*expr.Expr, len(v.consumers))
	for i, next := range v.consumers {
		if calc, ok := next.Op.(*plan.Calc); ok {
			filters[i] = calc.Filter
		}
	}
	return filters
}

// needsUpdateBefore reports whether anything after v reads its -U rows.
func (v *vertex) needsUpdateBefore() bool {
	return slices.ContainsFunc(v.consumers, func(next *vertex) bool {
		if next.UpdateBefore() == plan.PassesUpdateBefore {
			return next.needsUpdateBefore()
		}
		return next.UpdateBefore() == plan.NeedsUpdateBefore
	})
}

// layOut decides how many instances each node has, and which share a goroutine.
func layOut(d *plan.Dataflow, parallelism int) []*vertex {
	vertices := make([]*vertex, len(d.Nodes))
	byNode := make(map[*plan.Node]*vertex, len(d.Nodes))
	for i, n := range d.Nodes {
		v := &vertex{Node: n, name: describe(n), exchanges: slices.Clone(n.Exchanges)}
		for _, input := range n.Inputs {
			v.inputs = append(v.inputs, byNode[input])
			byNode[input].consumers = append(byNode[input].consumers, v)
		}
		if len(v.exchanges) < len(v.inputs) {
			v.exchanges = n.RequiredExchanges()
		}
		v.meters = make([]meter, min(v.parallelism(parallelism), state.KeyGroups))
		if len(v.inputs) == 1 {
			v.chainOrExchange()
		}
		vertices[i] = v
		byNode[n] = v
	}
	return vertices
}

// parallelism is the number of instances that v gets in a job of the given parallelism.
func (v *vertex) parallelism(ofJob int) int {
	count := 1
	for i, e := range v.exchanges {
		switch {
		case e.Distribution == plan.Single, e.Distribution == plan.Hash && len(e.Keys) == 0:
			return 1
		case e.Distribution == plan.Forward:
			count = max(count, v.inputs[i].instances())
		default:
			count = max(count, ofJob)
		}
	}
	switch op := v.Op.(type) {
	case *plan.Scan:
		if op.Limit != nil || !op.Table.Changelog.InsertOnly() {
			return 1 // Changes to a row must stay in order.
		}
		return cmp.Or(tableParallelism(op.Table, "scan.parallelism"), ofJob)
	case *plan.Sink:
		return cmp.Or(tableParallelism(op.Table, "sink.parallelism"), count)
	}
	return count
}

func tableParallelism(table *plan.Table, option string) int {
	if table == nil {
		return 0
	}
	n, _ := strconv.Atoi(table.Options[option])
	return max(n, 0)
}

// chainOrExchange decides how a vertex with one input gets its rows.
func (v *vertex) chainOrExchange() {
	input := v.inputs[0]
	exchange := &v.exchanges[0]
	sink, isSink := v.Op.(*plan.Sink)
	if isSink && sink.Table != nil && spec.Rebalance.Get(sink.Table.Options) && input.Changelog.InsertOnly() {
		exchange.Distribution = plan.Rebalance
	}
	forward := exchange.Distribution == plan.Forward
	if input.instances() == v.instances() {
		v.chained = input.Chain == v.Chain && (forward || v.instances() == 1)
		return
	}
	// A sink with a parallelism of its own. Updates keep their order only by key.
	if isSink && forward {
		if input.Changelog.InsertOnly() {
			exchange.Distribution = plan.Rebalance
		} else if len(sink.Table.PrimaryKey) > 0 {
			*exchange = plan.Exchange{Distribution: plan.Hash, Keys: sink.Table.PrimaryKey}
		}
	}
}

// describe names a node in errors and metrics: by its operator, with details where it has telling ones.
func describe(n *plan.Node) string {
	var details []string
	switch op := n.Op.(type) {
	case *plan.Scan:
		details = []string{op.Table.Name}
	case *plan.LookupJoin:
		details = []string{op.Scan.Table.Name}
	case *plan.Calc:
		if op.Filter != nil {
			return "Filter"
		}
	case *plan.Sink:
		details = []string{op.Output}
	case *plan.Join:
		details = []string{string(op.Kind)}
	case *plan.Aggregate:
		details = describeGroups(n.Input(), op.Keys, op.Calls)
	case *plan.WindowAggregate:
		details = describeGroups(n.Input(), op.Keys, op.Calls)
	}
	if len(details) == 0 {
		return plan.OpName(n.Op)
	}
	return plan.OpName(n.Op) + "(" + strings.Join(details, " ") + ")"
}

func describeGroups(input *plan.Node, keys []int, calls []plan.AggCall) (details []string) {
	var functions, names []string
	for _, call := range calls {
		functions = append(functions, call.Function)
	}
	for _, key := range keys {
		names = append(names, input.Columns[key].Name)
	}
	if len(functions) > 0 {
		details = append(details, strings.Join(functions, ", "))
	}
	if len(names) > 0 {
		details = append(details, "by "+strings.Join(names, ", "))
	}
	return details
}
