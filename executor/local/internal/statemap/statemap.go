// Package statemap decides which operator of an edited plan takes over the state of which operator in the old one.
//
// A checkpoint holds its plan, and both plans are judged by the same code, so nothing here is a stored format.
package statemap

import (
	"slices"

	"sluice/internal/sql/plan"
)

// Mapping says what becomes of a dataflow's state.
type Mapping struct {
	// RestoredFrom gives, for the id of a new node, the old node whose state it takes.
	RestoredFrom map[string]*plan.Node
	// Unclaimed are the old nodes that nothing takes over, and whose loss would change results.
	Unclaimed []*plan.Node
	// Dropped are the old nodes that nothing takes over, and whose loss is harmless.
	Dropped []*plan.Node
	// New are the stateful nodes that start empty.
	New []*plan.Node
	// Refiltered are the nodes that take over state which was built behind other filters.
	Refiltered []*plan.Node
	// ModeChanged says that one dataflow is a batch job and the other is not, so that only sinks keep their state.
	ModeChanged bool
}

// Match pairs the nodes of two dataflows.
func Match(old, next *plan.Dataflow) Mapping {
	oldNodes := identify(old)
	m := &matcher{
		Mapping:   Mapping{RestoredFrom: map[string]*plan.Node{}, ModeChanged: old.Settings.Batch != next.Settings.Batch},
		old:       slices.Clone(oldNodes),
		next:      identify(next),
		successor: map[*identity]*identity{},
	}

	// The rules go from the surest to the least sure, and each sees only the nodes that are still unpaired.
	m.pairAll(func(a, b *identity) bool { return a.ID == b.ID })
	m.pairAll(func(a, b *identity) bool { return sameRows(a, b) && shareOutput(a, b) })
	m.pairAll(m.unambiguously(sameRows))
	m.pairAll(m.unambiguously(shareOutput))
	m.pairAll(m.unambiguously(func(_, _ *identity) bool { return true }))
	for _, a := range oldNodes {
		m.pairCopies(a)
	}

	for _, a := range m.old {
		_, isSink := a.Op.(*plan.Sink)
		holdsRowsBack := isSink && old.Settings.Batch // A batch job's sink may publish nothing before the end.
		if hasState(a.Node) || holdsRowsBack {
			m.Unclaimed = append(m.Unclaimed, a.Node)
		} else {
			m.Dropped = append(m.Dropped, a.Node)
		}
	}
	for _, b := range m.next {
		if hasState(b.Node) {
			m.New = append(m.New, b.Node)
		}
	}
	return m.Mapping
}

// rule says whether two nodes with compatible state belong together.
type rule func(a, b *identity) bool

// matcher builds a Mapping.
type matcher struct {
	Mapping
	// old and next are the nodes that are still unpaired.
	old, next []*identity
	// successor gives the first new node that took an old node's state.
	successor map[*identity]*identity
}

// pair hands the state of a to the first unpaired node that fits, and returns that node, or nil.
func (m *matcher) pair(a *identity, fits rule) *identity {
	i := slices.IndexFunc(m.next, func(b *identity) bool { return a.state == b.state && fits(a, b) })
	if i < 0 {
		return nil
	}
	b := m.next[i]
	m.next = slices.Delete(m.next, i, i+1)
	m.RestoredFrom[b.ID] = a.Node
	if a.rows != b.rows && hasState(a.Node) {
		m.Refiltered = append(m.Refiltered, b.Node)
	}
	return b
}

// pairAll applies a rule to every old node that is still unpaired.
func (m *matcher) pairAll(fits rule) {
	var unpaired []*identity
	for _, a := range m.old {
		m.successor[a] = m.pair(a, fits)
		if m.successor[a] == nil {
			unpaired = append(unpaired, a)
		}
	}
	m.old = unpaired
}

// pairCopies is for a node that served several statements, and has become one node for each.
func (m *matcher) pairCopies(a *identity) {
	var copies []*identity
	servesAnotherOutput := func(a, b *identity) bool {
		served := slices.ContainsFunc(copies, func(c *identity) bool { return shareOutput(c, b) })
		return shareOutput(a, b) && !served
	}
	for b := m.successor[a]; b != nil; b = m.pair(a, servesAnotherOutput) {
		copies = append(copies, b)
	}
}

// unambiguously narrows a rule to the pairs in which neither node could be taken for another of its own plan.
func (m *matcher) unambiguously(alike rule) rule {
	return func(a, b *identity) bool {
		return alike(a, b) && unique(a, m.old, alike) && unique(b, m.next, alike)
	}
}

// unique reports whether no other node is like x and has compatible state.
func unique(x *identity, all []*identity, alike rule) bool {
	return !slices.ContainsFunc(all, func(other *identity) bool {
		return other != x && other.state == x.state && alike(other, x)
	})
}

func sameRows(a, b *identity) bool { return a.rows == b.rows }

func shareOutput(a, b *identity) bool {
	return slices.ContainsFunc(a.outputs, func(name string) bool { return slices.Contains(b.outputs, name) })
}

// hasState reports whether a node's results depend on what it has saved.
func hasState(n *plan.Node) bool { return n.State() != plan.Stateless }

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
