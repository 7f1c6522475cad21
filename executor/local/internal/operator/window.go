package operator

import (
	"cmp"

	"sluice/internal/data/calendar"
	"sluice/internal/data/vec"
	"sluice/internal/sql/plan"
	"sluice/internal/state"
)

// aligned is the arithmetic of TUMBLE, HOP and CUMULATE. Windows are known by their ends, and are
// made of slices, which no boundary cuts.
type aligned struct {
	plan.Window
	// stride is the distance between two ends, and slice the length of a slice.
	stride, slice int64
}

func newAligned(w plan.Window) aligned {
	return aligned{Window: w, stride: cmp.Or(w.Step, w.Size), slice: GCD(w.Step, w.Size)}
}

func (a *aligned) floor(t, length int64) int64 { return t - calendar.FloorMod(t-a.Offset, length) }

func (a *aligned) sliceEnd(t int64) int64 { return a.floor(t, a.slice) + a.slice }

// ends gives those of the first and the last window that holds t. With gaps, there may be none.
func (a *aligned) ends(t int64) (first, last int64) {
	if a.Kind == plan.Cumulate {
		return a.sliceEnd(t), a.floor(t, a.Size) + a.Size
	}
	first = a.floor(t-a.Size, a.stride) + a.stride + a.Size
	last = a.floor(t, a.stride) + a.Size
	return first, last
}

func (a *aligned) start(end int64) int64 {
	if a.Kind == plan.Cumulate {
		return a.floor(end-1, a.Size)
	}
	return end - a.Size
}

// windowTable gives each row its windows.
type windowTable struct {
	clock
	aligned
}

func newWindowTable(c *Context, op *plan.WindowTable) Operator {
	if op.Window.Kind == plan.Session {
		return newSessionTable(c, op.Window)
	}
	nothingToFire := func(int64) error { return nil }
	return &windowTable{clock: inputClock(c, op.Window.Time, nothingToFire), aligned: newAligned(op.Window)}
}

func (w *windowTable) Process(_ int, b *vec.Batch) error {
	for i, kind := range b.Kinds {
		if !w.hasTime(b, i) {
			continue
		}
		first, last := w.ends(w.wallTimeOf(b, i))
		for end := first; end <= last; end += w.stride {
			w.Out.Copy(b, i)
			w.endWindowRow(kind, w.start(end), end)
		}
	}
	return nil
}

// endWindowRow completes a row of a window table function.
func (k *clock) endWindowRow(kind vec.RowKind, start, end int64) {
	for i, p := range [...]plan.WindowProperty{plan.WindowStart, plan.WindowEnd, plan.WindowTime} {
		k.appendProperty(k.Out.Cols[len(k.Out.Cols)-3+i], p, start, end)
	}
	k.Out.EndRow(kind)
}

// windowGroups is what all window aggregates share.
type windowGroups struct {
	clock
	groups
	op  *plan.WindowAggregate
	key rowEncoder
	id  []byte
}

func (w *windowGroups) emit(key []byte, s state.Slot, start, end int64) error {
	if w.rows[s] <= 0 {
		return nil
	}
	keys := len(w.op.Keys)
	calls := len(w.op.Calls)
	vec.DecodeRow(key, w.Out.Cols[:keys])
	if err := w.Results(s, w.Out.Cols[keys:]); err != nil {
		return err
	}
	for i, p := range w.op.Properties {
		w.appendProperty(w.Out.Cols[keys+calls+i], p, start, end)
	}
	w.Out.EndRow(vec.Insert)
	return nil
}

// windowAggregate keeps a group for each key and slice, which overlapping windows share. A timer's key
// is the group's, then the window's end; rows that bring their window also put its start before that.
type windowAggregate struct {
	windowGroups
	aligned
	timers state.Timers
}

func newWindowAggregate(c *Context, op *plan.WindowAggregate) (Operator, error) {
	g, err := newGroups(c, op.Calls, !c.Node.Input().Changelog.InsertOnly())
	shared := windowGroups{groups: g, op: op, key: rowEncoder{columns: op.Keys}}
	if op.Window != nil && op.Window.Kind == plan.Session {
		return newSessionAggregate(c, shared), err
	}
	w := &windowAggregate{windowGroups: shared}
	if op.Attached != nil {
		w.clock = newClock(c, op.Attached.Time, op.Attached.End, w.fireDue)
	} else {
		w.clock = inputClock(c, op.Window.Time, w.fireDue)
		w.aligned = newAligned(*op.Window)
	}
	return w, err
}

func (w *windowAggregate) Size() int64 { return w.groups.Size() + w.timers.Size() }

func (w *windowAggregate) Process(_ int, b *vec.Batch) error {
	w.Bind(b)
	for i, kind := range b.Kinds {
		if !w.hasTime(b, i) {
			continue
		}
		key := w.key.of(b, i)
		var slice, first, last int64
		if attached := w.op.Attached; attached != nil {
			slice = w.timeOf(b, i)
			w.key.buf = withTime(key, key, b.Cols[attached.Start].Timestamps()[i].Millis)
			key = w.key.buf
			first = slice
			last = slice
		} else {
			t := w.wallTimeOf(b, i)
			slice = w.sliceEnd(t)
			first, last = w.ends(t)
		}
		late := w.closed(first)
		if first > last || late && w.closed(last) {
			w.LateRows++
			continue
		}
		for late && w.closed(first) {
			first += w.stride
			if w.Kind == plan.Cumulate {
				slice = first // Its own slice has been folded away.
			}
		}
		w.id = withTime(w.id, key, slice)
		s, added := w.open(w.id)
		w.add(s, i, sign(kind))
		if added || late {
			w.schedule(key, first)
		}
	}
	return nil
}

func (w *windowAggregate) schedule(key []byte, end int64) {
	w.id = withTime(w.id, key, end)
	w.timers.Set(w.id, w.closesAt(end))
}

func (w *windowAggregate) slot(key []byte, slice int64) state.Slot {
	w.id = withTime(w.id, key, slice)
	return w.keys.Find(w.id)
}

func (w *windowAggregate) fireDue(now int64) (err error) {
	for id, _, ok := w.timers.Pop(now); ok && err == nil; id, _, ok = w.timers.Pop(now) {
		switch key, end := splitTime(id); w.Kind {
		case plan.Hop:
			err = w.fireHop(key, end)
		case plan.Cumulate:
			err = w.fireCumulate(key, end)
		default:
			s := w.slot(key, end)
			start := end - w.Window.Size
			if w.op.Attached != nil {
				key, start = splitTime(key)
			}
			err = w.emit(key, s, start, end)
			w.drop(s)
		}
	}
	return err
}

func (w *windowAggregate) fireHop(key []byte, end int64) error {
	whole, _ := w.open(nil) // No slice has an empty id.
	defer w.drop(whole)
	start := w.start(end)
	continues := false
	for slice := end; slice > start; slice -= w.slice {
		if s := w.slot(key, slice); s != state.None {
			w.merge(whole, s)
			if slice <= start+w.stride {
				w.drop(s)
			} else {
				continues = true
			}
		}
	}
	if continues {
		w.schedule(key, end+w.stride)
	}
	return w.emit(key, whole, start, end)
}

// fireCumulate folds each slice into a group for the whole, whose id no slice can have.
func (w *windowAggregate) fireCumulate(key []byte, end int64) error {
	start := w.start(end)
	w.id = append(withTime(w.id, key, start), 0)
	whole, _ := w.open(w.id)
	if s := w.slot(key, end); s != state.None {
		w.merge(whole, s)
		w.drop(s)
	}
	err := w.emit(key, whole, start, end)
	if end < start+w.Window.Size {
		w.schedule(key, end+w.stride)
	} else {
		w.drop(whole)
	}
	return err
}
