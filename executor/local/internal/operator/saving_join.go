package operator

import (
	"bytes"

	"sluice/internal/state"
)

// save writes both sides' rows by key, and lets more add to each.
func (s *joinState) save(w *state.Writer, more func(side int, entry state.Slot)) {
	s.index.Save(w, func(k state.Slot) { s.saveKey(w, k, more) })
}

func (s *joinState) saveKey(w *state.Writer, k state.Slot, more func(side int, entry state.Slot)) {
	for side := range s.sides {
		s.sides[side].Save(w, k, func(e state.Slot) {
			w.Int(s.sides[side].partners[e])
			more(side, e)
		})
	}
}

func (s *joinState) load(r *state.Reader, more func(side int, entry state.Slot)) {
	for key := range r.Section() {
		k, _ := s.index.Insert(key)
		for side := range s.sides {
			own := &s.sides[side]
			own.Load(r, k, func(e state.Slot) {
				own.partners = state.Grow(own.partners, e)
				own.partners[e] = r.Int()
				more(side, e)
			})
		}
	}
}

func (j *regularJoin) Save(w *state.Writer) {
	j.save(w, func(side int, e state.Slot) { j.sides[side].expiry.Save(w, e) })
}

func (j *regularJoin) Load(r *state.Reader) {
	j.load(r, func(side int, e state.Slot) { j.sides[side].expiry.Load(r, e) })
	j.sides[left].expiry.Loaded()
	j.sides[right].expiry.Loaded()
}

// Save writes what a regular join does.
func (j *semiJoin) Save(w *state.Writer) {
	j.index.Save(w, func(k state.Slot) {
		j.settle(k)
		j.saveKey(w, k, func(side int, e state.Slot) { j.sides[side].expiry.Save(w, e) })
	})
}

func (j *semiJoin) Load(r *state.Reader) {
	j.regularJoin.Load(r)
	for k := range j.index.All() {
		j.tallies = state.Grow(j.tallies, k)
		j.settle(k)
	}
}

// Save keeps each timer with its row, since the timer's key is a slot, which a restore does not keep.
func (j *intervalJoin) Save(w *state.Writer) {
	j.save(w, func(side int, e state.Slot) { w.Int(j.timers.Sequence(timerOf(side, e))) })
}

func (j *intervalJoin) Load(r *state.Reader) {
	j.load(r, func(side int, e state.Slot) {
		j.timers.SetWithSequence(timerOf(side, e), j.due(side, e), r.Int())
	})
}

func (j *temporalJoin) Save(w *state.Writer) {
	j.index.Save(w, func(s state.Slot) {
		w.Int(int64(len(j.versions[s])))
		for _, v := range j.versions[s] {
			w.Int(v.since)
			w.Bytes(v.row)
		}
	})
	j.probes.Save(w)
	j.replaced.Save(w)
}

func (j *temporalJoin) Load(r *state.Reader) {
	for key := range r.Section() {
		s, _ := j.index.Insert(key)
		j.versions = state.Grow(j.versions, s)
		for range r.Int() {
			v := version{since: r.Int()}
			if row := r.Bytes(); len(row) > 0 { // A row has at least its key and its time.
				v.row = bytes.Clone(row)
			}
			j.versions[s] = append(j.versions[s], v)
			j.bytes += int64(len(v.row)) + sliceOverhead
		}
	}
	j.probes.Load(r)
	j.replaced.Load(r)
}
