package plan

import (
	"slices"

	"sluice/internal/sql/expr"
	"sluice/internal/sql/types"
)

// This file declares the properties of every operator. Op says what each one means.

// Scan

func (*Scan) distribution(int) Exchange                { return anywhere() }
func (op *Scan) emits(*Node, Settings) types.Changelog { return op.Table.Changelog }
func (*Scan) updateBefore() UpdateBeforeUse            { return IgnoresUpdateBefore }
func (*Scan) state(*Node) StateKind                    { return ReadPosition }
func (*Scan) expressions() []*expr.Expr                { return nil }

// Values

func (*Values) distribution(int) Exchange             { return anywhere() }
func (*Values) emits(*Node, Settings) types.Changelog { return types.Insert }
func (*Values) updateBefore() UpdateBeforeUse         { return IgnoresUpdateBefore }
func (*Values) state(*Node) StateKind                 { return ReadPosition }
func (op *Values) expressions() []*expr.Expr          { return slices.Concat(op.Rows...) }

// Watermark

func (*Watermark) distribution(int) Exchange                 { return anywhere() }
func (*Watermark) emits(n *Node, _ Settings) types.Changelog { return n.inputChanges() }
func (*Watermark) updateBefore() UpdateBeforeUse             { return NeedsUpdateBefore }
func (*Watermark) state(*Node) StateKind                     { return Stateless }
func (op *Watermark) expressions() []*expr.Expr              { return []*expr.Expr{op.Expr} }

// Sink

func (*Sink) distribution(int) Exchange                 { return anywhere() }
func (*Sink) emits(n *Node, _ Settings) types.Changelog { return n.inputChanges() }
func (*Sink) updateBefore() UpdateBeforeUse             { return NeedsUpdateBefore }
func (*Sink) state(*Node) StateKind                     { return Stateless }
func (*Sink) expressions() []*expr.Expr                 { return nil }

// Constraints

func (*Constraints) distribution(int) Exchange                 { return anywhere() }
func (*Constraints) emits(n *Node, _ Settings) types.Changelog { return n.inputChanges() }
func (*Constraints) updateBefore() UpdateBeforeUse             { return NeedsUpdateBefore }
func (*Constraints) state(*Node) StateKind                     { return Stateless }
func (*Constraints) expressions() []*expr.Expr                 { return nil }

// DropUpdateBefore

func (*DropUpdateBefore) distribution(int) Exchange { return anywhere() }
func (*DropUpdateBefore) emits(n *Node, _ Settings) types.Changelog {
	return n.inputChanges() &^ types.UpdateBefore
}
func (*DropUpdateBefore) updateBefore() UpdateBeforeUse { return IgnoresUpdateBefore }
func (*DropUpdateBefore) state(*Node) StateKind         { return Stateless }
func (*DropUpdateBefore) expressions() []*expr.Expr     { return nil }

// Calc

func (*Calc) distribution(int) Exchange                 { return anywhere() }
func (*Calc) emits(n *Node, _ Settings) types.Changelog { return n.inputChanges() }
func (*Calc) updateBefore() UpdateBeforeUse             { return PassesUpdateBefore }
func (*Calc) state(*Node) StateKind                     { return Stateless }
func (op *Calc) expressions() []*expr.Expr              { return append(slices.Clip(op.Projections), op.Filter) }

// Expand

func (*Expand) distribution(int) Exchange                 { return anywhere() }
func (*Expand) emits(n *Node, _ Settings) types.Changelog { return n.inputChanges() }
func (*Expand) updateBefore() UpdateBeforeUse             { return NeedsUpdateBefore }
func (*Expand) state(*Node) StateKind                     { return Stateless }
func (op *Expand) expressions() []*expr.Expr              { return slices.Concat(op.Projections...) }

// Correlate

func (*Correlate) distribution(int) Exchange                 { return anywhere() }
func (*Correlate) emits(n *Node, _ Settings) types.Changelog { return n.inputChanges() }
func (*Correlate) updateBefore() UpdateBeforeUse             { return NeedsUpdateBefore }
func (*Correlate) state(*Node) StateKind                     { return Stateless }
func (op *Correlate) expressions() []*expr.Expr              { return op.Args }

// Union

func (*Union) distribution(int) Exchange                 { return anywhere() }
func (*Union) emits(n *Node, _ Settings) types.Changelog { return n.inputChanges() }
func (*Union) updateBefore() UpdateBeforeUse             { return NeedsUpdateBefore }
func (*Union) state(*Node) StateKind                     { return Stateless }
func (*Union) expressions() []*expr.Expr                 { return nil }

// SetOp is rewritten by the optimiser, and never runs.

func (*SetOp) distribution(int) Exchange                 { return inOneInstance() }
func (*SetOp) emits(n *Node, s Settings) types.Changelog { return n.updatesIf(true, s) }
func (*SetOp) updateBefore() UpdateBeforeUse             { return NeedsUpdateBefore }
func (*SetOp) state(*Node) StateKind                     { return UntilTTL }
func (*SetOp) expressions() []*expr.Expr                 { return nil }

// Normalize

func (op *Normalize) distribution(int) Exchange              { return keyedBy(op.Keys) }
func (*Normalize) emits(n *Node, s Settings) types.Changelog { return n.updatesIf(true, s) }
func (*Normalize) updateBefore() UpdateBeforeUse             { return IgnoresUpdateBefore }
func (*Normalize) state(*Node) StateKind                     { return UntilTTL }
func (*Normalize) expressions() []*expr.Expr                 { return nil }

// Materialize

func (op *Materialize) distribution(int) Exchange              { return keyedBy(op.Keys) }
func (*Materialize) emits(n *Node, s Settings) types.Changelog { return n.updatesIf(true, s) }
func (*Materialize) updateBefore() UpdateBeforeUse             { return NeedsUpdateBefore }
func (*Materialize) state(*Node) StateKind                     { return UntilTTL }
func (*Materialize) expressions() []*expr.Expr                 { return nil }

// Aggregate

func (op *Aggregate) distribution(int) Exchange  { return keyedBy(op.Keys) }
func (*Aggregate) updateBefore() UpdateBeforeUse { return NeedsUpdateBefore }
func (*Aggregate) state(*Node) StateKind         { return UntilTTL }
func (*Aggregate) expressions() []*expr.Expr     { return nil }

func (*Aggregate) emits(n *Node, s Settings) types.Changelog {
	if n.inputChanges().InsertOnly() && !s.Batch {
		return types.AllChanges &^ types.Delete // No group ever becomes empty.
	}
	return n.updatesIf(true, s)
}

// WindowTable

func (*WindowTable) emits(n *Node, _ Settings) types.Changelog { return n.inputChanges() }
func (*WindowTable) updateBefore() UpdateBeforeUse             { return NeedsUpdateBefore }
func (*WindowTable) expressions() []*expr.Expr                 { return nil }

func (op *WindowTable) distribution(int) Exchange {
	if op.Window.Kind == Session {
		return keyedBy(op.Window.Partition)
	}
	return anywhere()
}

func (op *WindowTable) state(*Node) StateKind {
	if op.Window.Kind == Session {
		return UntilWatermark
	}
	return Stateless
}

// WindowAggregate

func (op *WindowAggregate) distribution(int) Exchange          { return keyedBy(op.Keys) }
func (*WindowAggregate) emits(*Node, Settings) types.Changelog { return types.Insert }
func (*WindowAggregate) updateBefore() UpdateBeforeUse         { return NeedsUpdateBefore }
func (*WindowAggregate) state(*Node) StateKind                 { return UntilWatermark }
func (*WindowAggregate) expressions() []*expr.Expr             { return nil }

// Over

func (op *Over) distribution(int) Exchange  { return keyedBy(op.Partition) }
func (*Over) updateBefore() UpdateBeforeUse { return NeedsUpdateBefore }
func (*Over) state(*Node) StateKind         { return UntilWatermark }
func (*Over) expressions() []*expr.Expr     { return nil }

func (op *Over) emits(n *Node, s Settings) types.Changelog {
	byPlainColumn := len(op.Order) > 0 && n.Columns[op.Order[0].Column].Type.Time == types.NoTime
	return n.updatesIf(byPlainColumn, s)
}

// Sort

func (*Sort) distribution(int) Exchange                 { return inOneInstance() }
func (*Sort) emits(n *Node, _ Settings) types.Changelog { return n.inputChanges() }
func (*Sort) updateBefore() UpdateBeforeUse             { return NeedsUpdateBefore }
func (*Sort) state(*Node) StateKind                     { return UntilWatermark }
func (*Sort) expressions() []*expr.Expr                 { return nil }

// Rank

func (op *Rank) distribution(int) Exchange  { return keyedBy(op.Partition) }
func (*Rank) updateBefore() UpdateBeforeUse { return NeedsUpdateBefore }
func (*Rank) expressions() []*expr.Expr     { return nil }

func (op *Rank) emits(n *Node, s Settings) types.Changelog {
	displacesRows := op.Window == nil && len(op.Order) > 0
	return n.updatesIf(displacesRows || !n.inputChanges().InsertOnly(), s)
}

func (op *Rank) state(*Node) StateKind {
	if op.Window != nil {
		return UntilWatermark
	}
	return UntilTTL
}

// Deduplicate

func (op *Deduplicate) distribution(int) Exchange  { return keyedBy(op.Keys) }
func (*Deduplicate) updateBefore() UpdateBeforeUse { return NeedsUpdateBefore }
func (*Deduplicate) expressions() []*expr.Expr     { return nil }

func (op *Deduplicate) emits(n *Node, s Settings) types.Changelog {
	// With mini-batches, Flink emits the first row at once, and replaces it if an earlier one comes.
	replacesFirst := s.MiniBatch && n.Columns[op.Time].Type.Time == types.RowTime
	return n.updatesIf(op.KeepLast || replacesFirst, s)
}

func (*Deduplicate) state(n *Node) StateKind {
	if n.Changelog.InsertOnly() {
		return UntilWatermark
	}
	return UntilTTL
}

// Join

func (*Join) updateBefore() UpdateBeforeUse { return NeedsUpdateBefore }
func (op *Join) expressions() []*expr.Expr  { return []*expr.Expr{op.Condition} }

func (op *Join) distribution(input int) Exchange {
	if input == 0 {
		return keyedBy(op.LeftKeys())
	}
	return keyedBy(op.RightKeys())
}

func (op *Join) emits(n *Node, s Settings) types.Changelog {
	if op.AsOf != nil {
		return n.Inputs[0].Changelog
	}
	emitsUnmatched := op.Kind != Inner && op.Kind != Semi
	return n.updatesIf(op.Regular() && (emitsUnmatched || !n.inputChanges().InsertOnly()), s)
}

func (op *Join) state(*Node) StateKind {
	if op.Regular() {
		return UntilTTL
	}
	return UntilWatermark
}

// LookupJoin

func (*LookupJoin) distribution(int) Exchange                 { return anywhere() }
func (*LookupJoin) emits(n *Node, _ Settings) types.Changelog { return n.inputChanges() }
func (*LookupJoin) updateBefore() UpdateBeforeUse             { return NeedsUpdateBefore }
func (*LookupJoin) state(*Node) StateKind                     { return Stateless }
func (op *LookupJoin) expressions() []*expr.Expr              { return append(op.Calc.expressions(), op.Condition) }

// Match

func (op *Match) distribution(int) Exchange              { return keyedBy(op.Partition) }
func (*Match) emits(n *Node, _ Settings) types.Changelog { return n.inputChanges() }
func (*Match) updateBefore() UpdateBeforeUse             { return NeedsUpdateBefore }
func (*Match) state(*Node) StateKind                     { return UntilWatermark }

func (op *Match) expressions() []*expr.Expr {
	all := slices.Clone(op.Measures)
	for _, step := range op.Pattern {
		all = append(all, step.Condition)
	}
	for _, read := range op.Reads {
		all = append(all, read.Args...)
	}
	return all
}
