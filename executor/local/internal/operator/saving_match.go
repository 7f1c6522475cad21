package operator

import (
	"bytes"
	"maps"
	"slices"

	"sluice/internal/state"
)

// loggedRows begins an entry that has a log of rows. In the older form, an entry begins with its number of links, which is positive.
const loggedRows = 0

func (m *match) Save(w *state.Writer) {
	m.index.Save(w, func(s state.Slot) {
		m.partitions[s].save(w)
	})
	m.pending.Save(w)
	m.timeouts.Save(w)
}

// save counts positions from the start of the log.
func (p *partitionMatches) save(w *state.Writer) {
	w.Int(loggedRows)
	w.Int(int64(len(p.log.events)))
	for _, e := range p.log.events {
		w.Int(e.time)
		for _, args := range e.args {
			w.Bytes(args)
		}
	}
	w.Int(int64(p.countPartial()))
	for _, a := range slices.Concat(p.partial...) {
		a.save(w, p.log.start)
	}
	w.Int(int64(len(p.complete)))
	for _, rows := range p.complete {
		rows.save(w, p.log.start)
		w.Int(int64(rows.end - p.log.start))
	}
}

// save writes the variables from the last to the first, each counted from 1, and then 0.
func (a *partialMatch) save(w *state.Writer, logStart int) {
	for ; a != nil; a = a.earlier {
		w.Int(int64(a.step + 1))
		w.Int(int64(a.since - logStart))
	}
	w.Int(0)
}

func (m *match) Load(r *state.Reader) {
	for key := range r.Section() {
		s, _ := m.index.Insert(key)
		m.partitions = state.Grow(m.partitions, s)
		p := &m.partitions[s]
		if links := r.Int(); links == loggedRows {
			m.loadLogged(r, p)
		} else {
			m.loadLinked(r, p, links)
		}
		p.bytes = p.estimateSize(len(m.op.Pattern))
		m.bytes += p.bytes
	}
	m.pending.Load(r)
	m.timeouts.Load(r)
}

func (m *match) loadLogged(r *state.Reader, p *partitionMatches) {
	for range r.Int() {
		p.log.add(m.loadEvent(r))
	}
	for range r.Int() {
		m.addPartial(p, cohort{loadPartialMatch(r)})
	}
	for range r.Int() {
		a := loadPartialMatch(r)
		p.complete = append(p.complete, matchedRows{a, int(r.Int())})
	}
}

func (m *match) loadEvent(r *state.Reader) *event {
	e := &event{time: r.Int()}
	for range m.reads {
		e.args = append(e.args, bytes.Clone(r.Bytes()))
	}
	return e
}

func loadPartialMatch(r *state.Reader) *partialMatch {
	step := int(r.Int()) - 1
	if step < 0 {
		return nil
	}
	since := int(r.Int())
	return new(loadPartialMatch(r).then(step, since))
}

// loadLinked reads the older form, which has a link for each row of each match. A link comes after that of the row before, and
// is known by its place, counted from 1. An event is spelt out where its number first appears.
func (m *match) loadLinked(r *state.Reader, p *partitionMatches, count int64) {
	type link struct{ earlier, step, taken, event int64 }
	links := make([]link, count)
	events := map[int64]*event{}
	for i := range links {
		links[i] = link{earlier: r.Int(), step: r.Int(), taken: r.Int(), event: r.Int()}
		if number := links[i].event; events[number] == nil {
			events[number] = m.loadEvent(r)
		}
	}
	numbers := slices.Sorted(maps.Keys(events))
	for _, number := range numbers {
		p.log.add(events[number])
	}

	byPlace := []matchedRows{{}}
	for _, l := range links {
		position, _ := slices.BinarySearch(numbers, l.event)
		a := byPlace[l.earlier].partialMatch
		if l.taken == 1 {
			a = new(a.then(int(l.step), position))
		}
		byPlace = append(byPlace, matchedRows{a, position + 1})
	}
	for range r.Int() {
		m.addPartial(p, cohort{byPlace[r.Int()].partialMatch})
	}
	for range r.Int() {
		p.complete = append(p.complete, byPlace[r.Int()])
	}
}
