package state

import (
	"cmp"
	"encoding/binary"
	"slices"
)

// Save writes a section with an entry for each key. If more is not nil, it adds to each.
func (m *Map) Save(w *Writer, more func(Slot)) {
	m.index.Save(w, func(s Slot) {
		w.Bytes(m.Value(s))
		m.expiry.Save(w, s)
		if more != nil {
			more(s)
		}
	})
}

// Load reads what Save has written into an empty map.
func (m *Map) Load(r *Reader, more func(Slot)) {
	m.now = r.Now
	for key := range r.Section() {
		s, _ := m.Insert(key)
		m.values[s] = m.arena.Put(r.Bytes())
		m.expiry.Load(r, s)
		if more != nil {
			more(s)
		}
	}
	m.expiry.Loaded()
}

// Save adds when s was last written to the entry, or 0. That outlasts a change of the TTL.
func (e *Expiry) Save(w *Writer, s Slot) {
	if int(s) < len(e.deadlines) && e.deadlines[s] != 0 {
		w.Int(e.deadlines[s] - e.TTL)
	} else {
		w.Int(0)
	}
}

// Load reads what Save has written. Call Loaded after the last slot.
func (e *Expiry) Load(r *Reader, s Slot) {
	written := cmp.Or(r.Int(), r.Now)
	if e.TTL != 0 {
		e.deadlines = Grow(e.deadlines, s)
		e.deadlines[s] = min(written, r.Now) + e.TTL
	}
}

// Loaded puts the loaded slots in the order of their deadlines.
func (e *Expiry) Loaded() {
	var tracked []Slot
	for s, deadline := range e.deadlines {
		if deadline != 0 {
			tracked = append(tracked, Slot(s))
		}
	}
	slices.SortFunc(tracked, func(a, b Slot) int { return cmp.Compare(e.deadlines[a], e.deadlines[b]) })
	for _, s := range tracked {
		e.queue.PushBack(0, s)
	}
}

// Save adds owner's bag to the entry. If more is not nil, it adds to each item.
func (b *Bags) Save(w *Writer, owner Slot, more func(entry Slot)) {
	for e := b.First(owner); e != None; e = b.Next(e) {
		w.BagItem(b.Item(e), b.Count(e))
		if more != nil {
			more(e)
		}
	}
	w.EndBag()
}

// Load reads what Save has written into an empty bag.
func (b *Bags) Load(r *Reader, owner Slot, more func(entry Slot)) {
	for item, count := range r.Bag() {
		e, _ := b.Add(owner, item, count)
		if more != nil {
			more(e)
		}
	}
}

// Save writes a section with an entry for each timer.
func (t *Timers) Save(w *Writer) {
	w.section.Timed = true
	start := func(id []byte) {
		w.Entry(id[timeSize:])
		w.Int(int64(binary.LittleEndian.Uint64(id)))
	}
	t.index.save(w, start, func(s Slot) { w.Int(t.schedule.Sequence(s)) })
}

// Load reads what Save has written.
func (t *Timers) Load(r *Reader) {
	for key := range r.Section() {
		t.setWithSequence(key, r.Int(), r.Int())
	}
}
