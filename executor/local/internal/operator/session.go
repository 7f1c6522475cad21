package operator

import (
	"slices"
	"sort"

	"sluice/internal/data/vec"
	"sluice/internal/sql/plan"
	"sluice/internal/state"
)

// session is a stretch of activity; slot holds what its operator keeps of its rows.
type session struct {
	start, end int64
	slot       state.Slot
}

// sessions keeps the open sessions of each key, in order.
type sessions struct {
	time   *clock
	gap    int64
	keys   state.Index
	open   [][]session
	timers state.Timers
	count  int64
	serial []byte
	// create makes a slot under a new id, and absorb moves one slot's rows to another and frees it.
	create func(id []byte) state.Slot
	absorb func(dst, src state.Slot)
}

func (s *sessions) size() int64 { return s.keys.Size() + s.timers.Size() + 2*state.SizeOf(s.open) }

// place gives the slot of the session that a row belongs to, joining those that it bridges. It is
// None for a late row.
func (s *sessions) place(key []byte, t int64) state.Slot {
	k, _ := s.keys.Insert(key)
	s.open = state.Grow(s.open, k)
	list := s.open[k]
	merged := session{start: t, end: t + s.gap, slot: state.None}
	from := sort.Search(len(list), func(i int) bool { return list[i].end >= merged.start })
	to := from
	for ; to < len(list) && list[to].start <= t+s.gap; to++ {
		s.timers.Cancel(key, s.time.closesAt(list[to].end))
		merged.start = min(merged.start, list[to].start)
		merged.end = max(merged.end, list[to].end)
		if to == from {
			merged.slot = list[to].slot
		} else {
			s.absorb(merged.slot, list[to].slot)
		}
	}
	if to == from {
		if s.time.closed(merged.end) {
			s.time.LateRows++
			if len(list) == 0 {
				s.keys.Remove(k)
			}
			return state.None
		}
		merged.slot = s.newSlot()
	}
	s.open[k] = slices.Replace(list, from, to, merged)
	s.timers.Set(key, s.time.closesAt(merged.end))
	return merged.slot
}

func (s *sessions) newSlot() state.Slot {
	s.count++
	s.serial = withTime(s.serial, nil, s.count)
	return s.create(s.serial)
}

func (s *sessions) drain(now int64, take func(key []byte, closed session) error) error {
	for key, _, ok := s.timers.Pop(now); ok; key, _, ok = s.timers.Pop(now) {
		k := s.keys.Find(key)
		closed := s.open[k][0]
		s.open[k] = slices.Delete(s.open[k], 0, 1)
		if len(s.open[k]) == 0 {
			s.keys.Remove(k)
		}
		if err := take(key, closed); err != nil {
			return err
		}
	}
	return nil
}

// sessionAggregate keeps a group for each open session, and emits it as the session ends.
type sessionAggregate struct {
	windowGroups
	sessions sessions
}

func newSessionAggregate(c *Context, shared windowGroups) Operator {
	a := &sessionAggregate{windowGroups: shared}
	a.clock = inputClock(c, a.op.Window.Time, func(now int64) error {
		return a.sessions.drain(now, func(key []byte, closed session) error {
			defer a.drop(closed.slot)
			return a.emit(key, closed.slot, closed.start, closed.end)
		})
	})
	a.sessions = sessions{
		time: &a.clock,
		gap:  a.op.Window.Size,
		create: func(id []byte) state.Slot {
			s, _ := a.open(id)
			return s
		},
		absorb: func(dst, src state.Slot) {
			a.merge(dst, src)
			a.drop(src)
		},
	}
	return a
}

func (a *sessionAggregate) Size() int64 { return a.groups.Size() + a.sessions.size() }

func (a *sessionAggregate) Process(_ int, b *vec.Batch) error {
	a.Bind(b)
	for i, kind := range b.Kinds {
		if s := a.sessions.place(a.key.of(b, i), a.wallTimeOf(b, i)); s != state.None {
			a.add(s, i, sign(kind))
		}
	}
	return nil
}

// sessionTable holds rows until their session is over.
type sessionTable struct {
	clock
	sessions sessions
	rows     *state.Map
	key, row rowEncoder
	packed   []byte
}

func newSessionTable(c *Context, w plan.Window) Operator {
	t := &sessionTable{rows: state.NewMap(0), key: rowEncoder{columns: w.Partition}, row: wholeRow(c.Node.Input())}
	t.clock = inputClock(c, w.Time, func(now int64) error {
		return t.sessions.drain(now, func(_ []byte, closed session) error {
			for kind, row := range unpack(t.rows.Value(closed.slot)) {
				vec.DecodeRow(row, t.Out.Cols[:len(t.row.columns)])
				t.endWindowRow(vec.RowKind(kind), closed.start, closed.end)
			}
			t.rows.Remove(closed.slot)
			return nil
		})
	})
	t.sessions = sessions{
		time: &t.clock,
		gap:  w.Size,
		create: func(id []byte) state.Slot {
			s, _ := t.rows.Insert(id)
			return s
		},
		absorb: func(dst, src state.Slot) {
			t.rows.Append(dst, t.rows.Value(src))
			t.rows.Remove(src)
		},
	}
	return t
}

func (t *sessionTable) Size() int64 { return t.rows.Size() + t.sessions.size() }

func (t *sessionTable) Process(_ int, b *vec.Batch) error {
	for i, kind := range b.Kinds {
		if s := t.sessions.place(t.key.of(b, i), t.wallTimeOf(b, i)); s != state.None {
			t.packed = pack(t.packed[:0], byte(kind), t.row.of(b, i))
			t.rows.Append(s, t.packed)
		}
	}
	return nil
}
