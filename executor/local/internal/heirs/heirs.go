// Package heirs decides which operator of an edited plan takes over the state of which in the old one.
//
// A checkpoint holds its plan, and both plans are judged by the same code, so nothing here is a stored format.
package heirs

import (
	"slices"

	"sluice/internal/sql/plan"
)

// Estate says what becomes of a dataflow's state.
type Estate struct {
	// Heirs gives the old node for the id of each new one that takes its state.
	Heirs map[string]*plan.Node
	// Unclaimed are the old nodes whose state would be missed, and Dropped those whose would not.
	Unclaimed, Dropped []*plan.Node
	// New are the nodes that would have state, and get none. Refiltered get it, but see other rows than before.
	New, Refiltered []*plan.Node
	// ModeChanged says that one dataflow is a batch job and the other is not, so that only sinks have heirs.
	ModeChanged bool
}

// Find pairs the nodes of two dataflows.
func Find(old, next *plan.Dataflow) Estate {
	e := Estate{Heirs: map[string]*plan.Node{}, ModeChanged: old.Settings.Batch != next.Settings.Batch}
	before, after := identify(old), identify(next)
	heirs := map[*identity]*identity{}
	inherit := func(a *identity, same func(a, b *identity) bool) (heir *identity) {
		i := slices.IndexFunc(after, func(b *identity) bool { return a.state == b.state && same(a, b) })
		if i < 0 {
			return nil
		}
		heir = after[i]
		after = slices.Delete(after, i, i+1)
		e.Heirs[heir.ID] = a.Node
		if a.rows != heir.rows && matters(a.Node) {
			e.Refiltered = append(e.Refiltered, heir.Node)
		}
		return heir
	}
	all := before
	pair := func(same func(a, b *identity) bool) {
		before = slices.DeleteFunc(slices.Clone(before), func(a *identity) bool {
			heirs[a] = inherit(a, same)
			return heirs[a] != nil
		})
	}
	sameRows := func(a, b *identity) bool { return a.rows == b.rows }
	pair(func(a, b *identity) bool { return a.ID == b.ID })
	pair(func(a, b *identity) bool { return sameRows(a, b) && shareOutput(a, b) })
	pair(func(a, b *identity) bool {
		return sameRows(a, b) && alone(a, before, sameRows) && alone(b, after, sameRows)
	})
	pair(func(a, b *identity) bool {
		return shareOutput(a, b) && alone(a, before, shareOutput) && alone(b, after, shareOutput)
	})
	pair(func(a, b *identity) bool { return alone(a, before, nil) && alone(b, after, nil) })
	// A node that served several statements may have become one for each.
	for _, a := range all {
		for served := []*identity{heirs[a]}; served[len(served)-1] != nil; {
			served = append(served, inherit(a, func(a, b *identity) bool {
				return shareOutput(a, b) && !slices.ContainsFunc(served, func(heir *identity) bool { return shareOutput(heir, b) })
			}))
		}
	}
	for _, a := range before {
		// A batch job's sink may hold back all that it has written.
		if _, sink := a.Op.(*plan.Sink); matters(a.Node) || sink && old.Settings.Batch {
			e.Unclaimed = append(e.Unclaimed, a.Node)
		} else {
			e.Dropped = append(e.Dropped, a.Node)
		}
	}
	for _, b := range after {
		if matters(b.Node) {
			e.New = append(e.New, b.Node)
		}
	}
	return e
}

// alone reports whether no other node has the same state, and is alike too, unless that is nil.
func alone(x *identity, all []*identity, alike func(a, b *identity) bool) bool {
	return !slices.ContainsFunc(all, func(other *identity) bool {
		return other != x && other.state == x.state && (alike == nil || alike(other, x))
	})
}

func shareOutput(a, b *identity) bool {
	return slices.ContainsFunc(a.outputs, func(name string) bool { return slices.Contains(b.outputs, name) })
}

// matters reports whether a node's results depend on its state.
func matters(n *plan.Node) bool {
	switch op := n.Op.(type) {
	case *plan.Calc, *plan.Expand, *plan.Correlate, *plan.Union, *plan.Constraints, *plan.DropUpdateBefore, *plan.LookupJoin, *plan.Watermark, *plan.Sink:
		return false
	case *plan.WindowTable:
		return op.Window.Kind == plan.Session
	}
	return true
}

// WithoutOptions copies a dataflow without its tables' options, which may hold secrets.
func WithoutOptions(d *plan.Dataflow) *plan.Dataflow {
	bare := func(t *plan.Table) *plan.Table {
		if t == nil {
			return nil
		}
		c := *t
		c.Options = nil
		return &c
	}
	out := &plan.Dataflow{Settings: d.Settings}
	copies := map[*plan.Node]*plan.Node{}
	for _, n := range d.Nodes {
		c := *n
		switch op := n.Op.(type) {
		case *plan.Scan:
			scan := *op
			scan.Table = bare(op.Table)
			c.Op = &scan
		case *plan.Sink:
			sink := *op
			sink.Table = bare(op.Table)
			c.Op = &sink
		case *plan.LookupJoin:
			join := *op
			join.Scan.Table = bare(op.Scan.Table)
			c.Op = &join
		}
		c.Inputs = nil
		for _, input := range n.Inputs {
			c.Inputs = append(c.Inputs, copies[input])
		}
		copies[n] = &c
		out.Nodes = append(out.Nodes, &c)
	}
	return out
}
