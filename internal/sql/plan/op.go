package plan

import (
	"sluice/internal/sql/expr"
	"sluice/internal/sql/types"
)

// Op is one of this package's operators, always as a pointer.
//
// Its methods are the properties that the planner and the engine need to know of every operator. None has a default, so
// an operator that leaves one out does not compile. They are all declared in properties.go.
type Op interface {
	// distribution says how the rows of an input must reach the operator's parallel instances.
	distribution(input int) Exchange
	// emits says which kinds of change n, the operator's node, may emit.
	emits(n *Node, s Settings) types.Changelog
	// updateBefore says what the operator does with the -U rows of its inputs.
	updateBefore() UpdateBeforeUse
	// state says what n remembers between rows.
	state(n *Node) StateKind
	// expressions lists all that the operator evaluates. Some may be nil.
	expressions() []*expr.Expr
}

// StateKind says what an operator remembers, and for how long.
type StateKind int

const (
	// Stateless is an operator whose results do not depend on earlier rows. It can be added to or removed from a job freely.
	Stateless StateKind = iota + 1
	// ReadPosition is a source, which remembers only how far it has read.
	ReadPosition
	// UntilTTL is state that is kept for ever, unless the job has a state TTL.
	UntilTTL
	// UntilWatermark is state that holds rows or results back until the watermark has passed them.
	UntilWatermark
)

// UpdateBeforeUse says what an operator does with -U rows. Those that nothing needs are never made.
type UpdateBeforeUse int

const (
	// NeedsUpdateBefore is always safe.
	NeedsUpdateBefore UpdateBeforeUse = iota + 1
	// PassesUpdateBefore is an operator that needs them only if one of its consumers does.
	PassesUpdateBefore
	// IgnoresUpdateBefore is an operator whose output is the same without them.
	IgnoresUpdateBefore
)

// RequiredExchanges says how the rows of each input must reach n's parallel instances.
func (n *Node) RequiredExchanges() []Exchange {
	exchanges := make([]Exchange, len(n.Inputs))
	for input := range exchanges {
		exchanges[input] = n.Op.distribution(input)
	}
	return exchanges
}

// InferChangelog works out which kinds of change n may emit, from the changelogs of its inputs.
func (n *Node) InferChangelog(s Settings) types.Changelog { return n.Op.emits(n, s) }

// UpdateBefore says what n does with the -U rows of its inputs.
func (n *Node) UpdateBefore() UpdateBeforeUse { return n.Op.updateBefore() }

// State says what n remembers between rows. Its Changelog must be known.
func (n *Node) State() StateKind { return n.Op.state(n) }

// Expressions lists the expressions of an operator. Some may be nil.
func Expressions(op Op) []*expr.Expr { return op.expressions() }

// anywhere is for an operator that can take any row in any instance.
func anywhere() Exchange { return Exchange{Distribution: Forward} }

// inOneInstance is for an operator that must see all rows.
func inOneInstance() Exchange { return Exchange{Distribution: Single} }

// keyedBy is for an operator that must see all the rows of a key. The keys of its state must begin with these columns.
func keyedBy(columns []int) Exchange {
	if len(columns) == 0 {
		return inOneInstance()
	}
	return Exchange{Distribution: Hash, Keys: columns}
}

// inputChanges is the changelog of an operator that passes on the kinds of change that it gets.
func (n *Node) inputChanges() types.Changelog {
	kinds := types.Insert
	for _, input := range n.Inputs {
		kinds |= input.Changelog
	}
	return kinds
}

// updatesIf is the changelog of an operator that may take back its own results, which none does in batch mode.
func (n *Node) updatesIf(updates bool, s Settings) types.Changelog {
	if updates && !s.Batch {
		return types.AllChanges
	}
	return n.inputChanges()
}
