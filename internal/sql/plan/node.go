// Package plan is what the planner and the engine share: a query as plain, serialisable data.
//
// The binder builds a graph of Nodes from the logical operators. The optimiser rewrites it into the
// operators that the engine runs, and lists them as a Dataflow. Operators name columns by their
// index in the input; an operator with two inputs sees the left columns, then the right ones.
package plan

import (
	"sluice/internal/sql/diag"
	"sluice/internal/sql/types"
)

// Node is an operator with its inputs. A node may feed several others, so it is copied, not changed,
// once another node refers to it.
type Node struct {
	Op      Op            `json:"-"`
	Inputs  []*Node       `json:"-"`
	Columns []types.Field `json:"columns"`
	// Span is the SQL that the node stands for, where its errors are reported.
	Span diag.Span `json:"span"`

	// The optimiser fills in the rest.

	// ID names the node. It depends only on what the node and its inputs compute.
	ID string `json:"id"`
	// Changelog is what the node may emit. Without UpdateBefore in it, the node leaves out -U rows.
	Changelog types.Changelog `json:"changelog"`
	// UpsertKeys are sets of columns that identify a row and whose changes arrive in order.
	UpsertKeys [][]int `json:"upsertKeys,omitempty"`
	// Exchanges say how each input's rows reach the node's parallel instances.
	Exchanges []Exchange `json:"exchanges,omitempty"`
	// Chain numbers the group of nodes that run in one goroutine.
	Chain int `json:"chain"`
	// StateTTL is how long idle state is kept for each input, in milliseconds; nil means for ever.
	// The binder sets it from a STATE_TTL hint, with -1 for an input that the hint leaves out.
	StateTTL []int64 `json:"stateTtl,omitempty"`
}

// New makes a node.
func New(op Op, columns []types.Field, span diag.Span, inputs ...*Node) *Node {
	return &Node{Op: op, Columns: columns, Span: span, Inputs: inputs}
}

// Input is the first input.
func (n *Node) Input() *Node { return n.Inputs[0] }

// Types lists the types of the columns.
func (n *Node) Types() []types.Type { return types.Of(n.Columns) }

// Table is the table that n scans or writes, or nil.
func (n *Node) Table() *Table {
	switch op := n.Op.(type) {
	case *Scan:
		return op.Table
	case *Sink:
		return op.Table
	}
	return nil
}

// Distribution is a way to spread rows over parallel instances.
type Distribution string

const (
	// Forward keeps a row in the instance that made it.
	Forward Distribution = "forward"
	// Hash sends equal keys to one instance.
	Hash Distribution = "hash"
	// Single sends everything to one instance.
	Single Distribution = "single"
	// Rebalance deals rows out in turn.
	Rebalance Distribution = "rebalance"
)

// Exchange describes one edge of the graph.
type Exchange struct {
	Distribution Distribution `json:"distribution"`
	Keys         []int        `json:"keys,omitempty"`
}

// Sorted lists the nodes that roots reach, each once and after its inputs.
func Sorted(roots ...*Node) []*Node {
	type frame struct {
		node *Node
		next int
	}
	var sorted []*Node
	seen := map[*Node]bool{}
	// An explicit stack, since views can be stacked thousands deep.
	stack := []frame{{node: &Node{Inputs: roots}}}
	for {
		top := &stack[len(stack)-1]
		if top.next < len(top.node.Inputs) {
			input := top.node.Inputs[top.next]
			top.next++
			if !seen[input] {
				seen[input] = true
				stack = append(stack, frame{node: input})
			}
			continue
		}
		if len(stack) == 1 {
			return sorted
		}
		sorted = append(sorted, top.node)
		stack = stack[:len(stack)-1]
	}
}
