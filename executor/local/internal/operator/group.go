package operator

import (
	"bytes"

	"sluice/executor/local/internal/aggregate"
	"sluice/internal/data/vec"
	"sluice/internal/sql/plan"
	"sluice/internal/state"
)

// groups is the accumulators of a set of groups, each found by a key.
type groups struct {
	*aggregate.Set
	keys *state.Map
	// rows counts each group's rows, so that an empty one is known.
	rows []int64
}

func newGroups(c *Context, calls []plan.AggCall, retracts bool) (groups, error) {
	set, err := aggregate.New(calls, c.Node.Input().Types(), retracts)
	return groups{Set: set, keys: state.NewMap(c.TTL(0))}, err
}

func (g *groups) Size() int64 { return g.Set.Size() + g.keys.Size() + state.SizeOf(g.rows) }

func (g *groups) open(key []byte) (s state.Slot, added bool) {
	s, added = g.keys.Insert(key)
	if added {
		g.rows = state.Grow(g.rows, s)
		g.rows[s] = 0
		g.Reset(s)
	}
	return s, added
}

func (g *groups) add(s state.Slot, i int, sign int64) {
	g.rows[s] += sign
	g.Add(s, i, sign)
}

func (g *groups) merge(dst, src state.Slot) {
	g.rows[dst] += g.rows[src]
	g.Merge(dst, src)
}

func (g *groups) drop(s state.Slot) {
	g.Reset(s)
	g.keys.Remove(s)
}

// groupAggregate is GROUP BY. On a stream each row updates its group's result at once, and in batch
// mode the results come at the end.
type groupAggregate struct {
	*Context
	groups
	key     rowEncoder
	results *vec.Batch
	encoded []byte
	// changed are the groups whose result waits for the end of a mini-batch, and pending says by slot what each will emit.
	changed []state.Slot
	pending []pendingChange
}

type pendingChange uint8

const (
	nothingPending pendingChange = iota
	pendingInsert
	pendingUpdate
)

func newGroupAggregate(c *Context, op *plan.Aggregate) (Operator, error) {
	g, err := newGroups(c, op.Calls, !c.Node.Input().Changelog.InsertOnly())
	return &groupAggregate{
		Context: c,
		groups:  g,
		key:     rowEncoder{columns: op.Keys},
		results: vec.NewBatch(c.Node.Types()[len(op.Keys):]),
	}, err
}

func (a *groupAggregate) Process(_ int, b *vec.Batch) error {
	for s := a.keys.Expired(a.Now); s != state.None; s = a.keys.Expired(a.Now) {
		a.drop(s)
	}
	a.Bind(b)
	for i, kind := range b.Kinds {
		key := a.key.of(b, i)
		s, added := a.open(key)
		a.add(s, i, sign(kind))
		a.pending = state.Grow(a.pending, s)
		switch {
		case a.Settings.Batch: // Results come at the end.
		case a.rows[s] <= 0:
			if added {
				a.UnappliedChanges++
			}
			if !added && a.pending[s] != pendingInsert {
				a.Out.Row(vec.Delete, key, a.keys.Value(s))
			}
			a.pending[s] = nothingPending
			a.drop(s)
		case !a.Settings.MiniBatch:
			if err := a.update(key, s, added); err != nil {
				return err
			}
		case added:
			a.changed = append(a.changed, s)
			a.pending[s] = pendingInsert
		case a.pending[s] == nothingPending:
			a.changed = append(a.changed, s)
			a.pending[s] = pendingUpdate
		}
	}
	return a.endMiniBatch()
}

func (a *groupAggregate) endMiniBatch() error {
	for _, s := range a.changed {
		if pending := a.pending[s]; pending != nothingPending {
			a.pending[s] = nothingPending
			if err := a.update(a.keys.Key(s), s, pending == pendingInsert); err != nil {
				return err
			}
		}
	}
	a.changed = a.changed[:0]
	return nil
}

// update emits a group's new result. The map's value is the one that was emitted last.
func (a *groupAggregate) update(key []byte, s state.Slot, added bool) error {
	a.results.Reset()
	if err := a.Results(s, a.results.Cols); err != nil {
		return err
	}
	a.encoded = vec.EncodeRow(a.encoded[:0], a.results.Cols, 0)
	emitUpsert(a.Context, a.keys, s, added, key, a.encoded)
	return nil
}

// emitUpsert emits and keeps the new value of a slot. As in Flink, one that has not changed is emitted
// again only under a TTL, which it renews downstream.
func emitUpsert(c *Context, m *state.Map, s state.Slot, added bool, prefix, value []byte) {
	switch {
	case added:
		c.Out.Row(vec.Insert, prefix, value)
	case c.TTL(0) == 0 && bytes.Equal(value, m.Value(s)):
		return
	default:
		c.Out.Update(prefix, m.Value(s), value)
	}
	m.Set(s, value)
}

func (a *groupAggregate) Advance(watermark int64) error {
	if !a.Settings.Batch || watermark != EndOfTime {
		return nil
	}
	width := len(a.key.columns)
	if width == 0 {
		a.open(nil) // Over no rows, there is still a result.
	}
	for s := range a.keys.All() {
		vec.DecodeRow(a.keys.Key(s), a.Out.Cols[:width])
		if err := a.Results(s, a.Out.Cols[width:]); err != nil {
			return err
		}
		a.Out.EndRow(vec.Insert)
	}
	return nil
}
