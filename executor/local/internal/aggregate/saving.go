package aggregate

import (
	"bytes"
	"math"

	"sluice/internal/data/decimal"
	"sluice/internal/data/vec"
	"sluice/internal/state"
)

// What is written here is a stored format.

// Save adds a group's accumulators to the entry.
func (s *Set) Save(w *state.Writer, slot state.Slot) {
	for _, a := range s.accumulators {
		a.save(w, slot)
	}
}

// Load reads what Save has written into a slot that has been reset.
func (s *Set) Load(r *state.Reader, slot state.Slot) {
	for _, a := range s.accumulators {
		a.load(r, slot)
	}
}

func saveValue[T vec.Fixed](w *state.Writer, value *T) {
	switch v := any(value).(type) {
	case *int64:
		w.Int(*v)
	case *float64:
		w.Int(int64(math.Float64bits(*v)))
	case *decimal.Dec:
		w.Int(int64(v.Lo))
		w.Int(v.Hi)
	case *vec.Timestamp:
		w.Int(v.Millis)
		w.Int(v.Nanos)
	}
}

func loadValue[T vec.Fixed](r *state.Reader, value *T) {
	switch v := any(value).(type) {
	case *int64:
		*v = r.Int()
	case *float64:
		*v = math.Float64frombits(uint64(r.Int()))
	case *decimal.Dec:
		v.Lo = uint64(r.Int())
		v.Hi = r.Int()
	case *vec.Timestamp:
		v.Millis = r.Int()
		v.Nanos = r.Int()
	}
}

func (c *count) save(w *state.Writer, s state.Slot) { w.Int(c.of[s]) }
func (c *count) load(r *state.Reader, s state.Slot) { c.of[s] = r.Int() }

func (k *rank) save(w *state.Writer, s state.Slot) {
	w.Int(k.of[s].rows)
	w.Int(k.of[s].rank)
}

func (k *rank) load(r *state.Reader, s state.Slot) {
	k.of[s].rows = r.Int()
	k.of[s].rank = r.Int()
}

func (a *sum[T]) save(w *state.Writer, s state.Slot) {
	w.Int(a.of[s].count)
	saveValue(w, &a.of[s].sum)
}

func (a *sum[T]) load(r *state.Reader, s state.Slot) {
	a.of[s].count = r.Int()
	loadValue(r, &a.of[s].sum)
}

func (e *extreme[T]) save(w *state.Writer, s state.Slot) {
	if !e.of[s].set {
		w.Int(0)
		return
	}
	w.Int(1)
	saveValue(w, &e.of[s].value)
}

func (e *extreme[T]) load(r *state.Reader, s state.Slot) {
	e.of[s].set = r.Int() != 0
	if e.of[s].set {
		loadValue(r, &e.of[s].value)
	}
}

func (o *orderedBag) save(w *state.Writer, s state.Slot) { o.values.Save(w, s, nil) }

func (o *orderedBag) load(r *state.Reader, s state.Slot) {
	o.values.Load(r, s, func(e state.Slot) {
		if o.values.Count(e) > 0 {
			o.of[s] = o.ranked.add(&o.values, o.of[s]-1, e) + 1
		}
	})
}

func (m *multiset) save(w *state.Writer, s state.Slot) { m.values.Save(w, s, nil) }
func (m *multiset) load(r *state.Reader, s state.Slot) { m.values.Load(r, s, nil) }

func (q *sequence) save(w *state.Writer, s state.Slot) {
	w.Int(int64(len(q.of[s])))
	for _, row := range q.of[s] {
		w.Bytes(row)
	}
}

func (q *sequence) load(r *state.Reader, s state.Slot) {
	for range r.Int() {
		q.of[s] = append(q.of[s], bytes.Clone(r.Bytes()))
	}
	q.account(1, q.of[s]...)
}

// save writes what a sequence does.
func (a *arrivals) save(w *state.Writer, s state.Slot) {
	var count int64
	for value := a.values.First(s); value != state.None; value = a.values.Next(value) {
		count += a.values.Count(value)
	}
	w.Int(count)
	for arrival := a.byGroup.First(s); arrival != state.None; arrival = a.byGroup.Next(arrival) {
		w.Bytes(a.itemOf(arrival))
	}
}

func (a *arrivals) load(r *state.Reader, s state.Slot) {
	for range r.Int() {
		a.push(s, r.Bytes())
	}
}

func (d *distinct) save(w *state.Writer, s state.Slot) {
	for e := d.seen.First(s); e != state.None; e = d.seen.Next(e) {
		if times := d.times(e); times != 0 {
			w.BagItem(d.seen.Item(e), times)
		}
	}
	w.EndBag()
	d.accumulator.save(w, s)
}

func (d *distinct) load(r *state.Reader, s state.Slot) {
	for value, times := range r.Bag() {
		d.note(s, value, times)
	}
	d.accumulator.load(r, s)
}
