package operator

import (
	"bytes"
	"slices"

	"sluice/internal/state"
)

func (m *match) Save(w *state.Writer) {
	m.index.Save(w, func(s state.Slot) {
		m.partitions[s].save(w)
	})
	m.pending.Save(w)
	m.timeouts.Save(w)
}

// save writes each partial match and each event once, however many share it. A partial match comes after its earlier
// one, and is known by its place, counted from 1; an event is spelt out where its number first appears.
func (p *partitionMatches) save(w *state.Writer) {
	var all []*partialMatch
	places := map[*partialMatch]int64{}
	for _, last := range slices.Concat(p.partial, p.complete) {
		known := len(all)
		for a := last; a != nil && places[a] == 0; a = a.earlier {
			all = append(all, a)
		}
		slices.Reverse(all[known:])
		for i := known; i < len(all); i++ {
			places[all[i]] = int64(i + 1)
		}
	}
	written := map[*event]bool{}
	w.Int(int64(len(all)))
	for _, a := range all {
		for _, n := range [...]int64{places[a.earlier], int64(a.step), int64(a.count), a.event.number} {
			w.Int(n)
		}
		if !written[a.event] {
			written[a.event] = true
			w.Int(a.event.time)
			for _, args := range a.event.args {
				w.Bytes(args)
			}
		}
	}
	for _, list := range [...][]*partialMatch{p.partial, p.complete} {
		w.Int(int64(len(list)))
		for _, a := range list {
			w.Int(places[a])
		}
	}
}

func (m *match) Load(r *state.Reader) {
	for key := range r.Section() {
		s, _ := m.index.Insert(key)
		m.partitions = state.Grow(m.partitions, s)
		p := &m.partitions[s]
		all := m.loadPartialMatches(r)
		for _, list := range [...]*[]*partialMatch{&p.partial, &p.complete} {
			for range r.Int() {
				*list = append(*list, all[r.Int()])
			}
		}
		p.bytes = m.estimateSize(p)
		m.bytes += p.bytes
	}
	m.pending.Load(r)
	m.timeouts.Load(r)
}

func (m *match) loadPartialMatches(r *state.Reader) []*partialMatch {
	all := []*partialMatch{nil}
	events := map[int64]*event{}
	for range r.Int() {
		earlier := all[r.Int()]
		step := int(r.Int())
		count := int(r.Int())
		number := r.Int()
		if events[number] == nil {
			e := &event{number: number, time: r.Int()}
			for range m.reads {
				e.args = append(e.args, bytes.Clone(r.Bytes()))
			}
			events[number] = e
			m.events = max(m.events, number)
		}
		all = append(all, earlier.with(events[number], step, count))
	}
	return all
}
