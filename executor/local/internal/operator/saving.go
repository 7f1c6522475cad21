package operator

import (
	"bytes"

	"sluice/internal/data/vec"
	"sluice/internal/state"
)

// The saving*.go files hold each operator's Save, with the Load that reads it. What they write is a stored format.

func (b *buffer) Save(w *state.Writer) {
	b.rows.Save(w, nil)
	b.timers.Save(w)
}

func (b *buffer) Load(r *state.Reader) {
	b.rows.Load(r, nil)
	b.timers.Load(r)
}

func (g *groups) saveGroup(w *state.Writer, s state.Slot) {
	w.Int(g.rows[s])
	g.Set.Save(w, s)
}

func (g *groups) loadGroup(r *state.Reader, s state.Slot) {
	g.rows = state.Grow(g.rows, s)
	g.rows[s] = r.Int()
	g.Reset(s)
	g.Set.Load(r, s)
}

func (g *groups) Save(w *state.Writer) { g.keys.Save(w, func(s state.Slot) { g.saveGroup(w, s) }) }
func (g *groups) Load(r *state.Reader) { g.keys.Load(r, func(s state.Slot) { g.loadGroup(r, s) }) }

func (a *windowAggregate) Save(w *state.Writer) {
	a.groups.Save(w)
	a.timers.Save(w)
}

func (a *windowAggregate) Load(r *state.Reader) {
	a.groups.Load(r)
	a.timers.Load(r)
}

func (s *sessions) save(w *state.Writer, contents func(state.Slot)) {
	s.keys.Save(w, func(k state.Slot) {
		w.Int(int64(len(s.open[k])))
		for _, open := range s.open[k] {
			w.Int(open.start)
			w.Int(open.end)
			contents(open.slot)
		}
	})
	s.timers.Save(w)
}

func (s *sessions) load(r *state.Reader, contents func(state.Slot)) {
	for key := range r.Section() {
		k, _ := s.keys.Insert(key)
		s.open = state.Grow(s.open, k)
		for range r.Int() {
			open := session{start: r.Int(), end: r.Int(), slot: s.newSlot()}
			contents(open.slot)
			s.open[k] = append(s.open[k], open)
		}
	}
	s.timers.Load(r)
}

func (a *sessionAggregate) Save(w *state.Writer) {
	a.sessions.save(w, func(s state.Slot) { a.saveGroup(w, s) })
}

func (a *sessionAggregate) Load(r *state.Reader) {
	a.sessions.load(r, func(s state.Slot) { a.loadGroup(r, s) })
}

func (t *sessionTable) Save(w *state.Writer) {
	t.sessions.save(w, func(s state.Slot) { w.Bytes(t.rows.Value(s)) })
}

func (t *sessionTable) Load(r *state.Reader) {
	t.sessions.load(r, func(s state.Slot) { t.rows.Set(s, r.Bytes()) })
}

func (o *timeOver) Save(w *state.Writer) {
	o.keys.Save(w, func(s state.Slot) {
		o.saveGroup(w, s)
		f := &o.frames[s]
		w.Int(f.last)
		w.Int(f.idleAt)
		w.Int(int64(len(f.rows)))
		for _, row := range f.rows {
			w.Bytes(row)
		}
	})
	o.pending.Save(w)
	o.idle.Save(w)
}

func (o *timeOver) Load(r *state.Reader) {
	o.keys.Load(r, func(s state.Slot) {
		o.loadGroup(r, s)
		o.frames = state.Grow(o.frames, s)
		f := &o.frames[s]
		f.last = r.Int()
		f.idleAt = r.Int()
		for range r.Int() {
			o.keep(f, bytes.Clone(r.Bytes()))
		}
	})
	o.pending.Load(r)
	o.idle.Load(r)
}

func (l *lastRows) Save(w *state.Writer) { l.rows.Save(w, nil) }
func (l *lastRows) Load(r *state.Reader) { l.rows.Load(r, nil) }

func (d *deduplicate) Save(w *state.Writer) {
	d.lastRows.Save(w)
	d.held.Save(w)
}

func (d *deduplicate) Load(r *state.Reader) {
	d.lastRows.Load(r)
	d.held.Load(r)
}

func (k *rankings) Save(w *state.Writer) {
	k.keys.Save(w, func(s state.Slot) {
		w.Int(int64(k.of[s].length))
		for _, chunk := range k.of[s].chunks {
			for _, x := range chunk {
				w.Bytes(k.arena.Get(x.data))
				w.Int(int64(x.keySize))
			}
		}
	})
}

func (k *rankings) Load(r *state.Reader) {
	k.keys.Load(r, func(s state.Slot) {
		k.changeAt(s, func(rows *ranking) {
			for position := range int(r.Int()) {
				rows.insert(position, ranked{data: r.Bytes(), keySize: int(r.Int())})
			}
		})
	})
}

func (k *windowRank) Save(w *state.Writer) {
	k.rankings.Save(w)
	k.timers.Save(w)
}

func (k *windowRank) Load(r *state.Reader) {
	k.rankings.Load(r)
	k.timers.Load(r)
}

func (c *collected) Save(w *state.Writer) {
	key := rowEncoder{columns: c.Node.Exchanges[0].Keys}
	row := wholeRow(c.Node.Input())
	for i := range c.rows.Len() {
		w.Entry(key.of(c.rows, i))
		w.Bytes(row.of(c.rows, i))
	}
	w.EndSection()
}

func (c *collected) Load(r *state.Reader) {
	for range r.Section() {
		vec.DecodeRow(r.Bytes(), c.rows.Cols)
		c.rows.EndRow(vec.Insert)
	}
}

func (s *timeSort) Save(w *state.Writer) {
	w.Entry(nil)
	w.Int(s.last)
	w.EndSection()
	s.buffer.Save(w)
}

func (s *timeSort) Load(r *state.Reader) {
	for range r.Section() {
		s.last = r.Int()
	}
	s.buffer.Load(r)
}
