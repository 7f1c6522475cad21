package aggregate

import (
	"sluice/internal/data/vec"
	"sluice/internal/state"
)

// arrivals is FIRST_VALUE or LAST_VALUE of values that may be taken out. Of equal values, the earliest goes first.
type arrivals struct {
	last   bool
	values state.Bags
	// Each arrival has a slot, which is in the list of its group and in that of its entry in values.
	byGroup, byValue state.Lists
	valueOf          []state.Slot
	free             []state.Slot
	item             []byte
}

func (a *arrivals) size() int64 {
	return a.values.Size() + a.byGroup.Size() + a.byValue.Size() + state.SizeOf(a.valueOf) + state.SizeOf(a.free)
}

func (a *arrivals) reset(s state.Slot) {
	for arrival := a.byGroup.First(s); arrival != state.None; arrival = a.byGroup.First(s) {
		a.unlink(s, arrival)
	}
	a.values.Clear(s)
}

func (a *arrivals) add(s state.Slot, args []*vec.Vector, i int, sign int64) {
	if args[0].IsNull(i) {
		return
	}
	a.item = vec.EncodeRow(a.item[:0], args, i)
	if sign > 0 {
		a.push(s, a.item)
		return
	}
	if value := a.values.Find(s, a.item); value != state.None {
		a.unlink(s, a.byValue.First(value))
		a.values.Add(s, a.item, -1)
	}
}

func (a *arrivals) push(s state.Slot, item []byte) {
	arrival := state.Slot(len(a.valueOf))
	if last := len(a.free) - 1; last >= 0 {
		arrival = a.free[last]
		a.free = a.free[:last]
	}
	value, _ := a.values.Add(s, item, 1)
	a.valueOf = state.Grow(a.valueOf, arrival)
	a.valueOf[arrival] = value
	a.byGroup.PushBack(s, arrival)
	a.byValue.PushBack(value, arrival)
}

func (a *arrivals) unlink(s, arrival state.Slot) {
	a.byGroup.Unlink(s, arrival)
	a.byValue.Unlink(a.valueOf[arrival], arrival)
	a.free = append(a.free, arrival)
}

func (a *arrivals) itemOf(arrival state.Slot) []byte { return a.values.Item(a.valueOf[arrival]) }

func (a *arrivals) merge(dst, src state.Slot) {
	for arrival := a.byGroup.First(src); arrival != state.None; arrival = a.byGroup.Next(arrival) {
		a.push(dst, a.itemOf(arrival))
	}
}

func (a *arrivals) result(s state.Slot, out *vec.Vector) error {
	arrival := a.byGroup.First(s)
	if a.last {
		arrival = a.byGroup.Last(s)
	}
	if arrival == state.None {
		out.AppendNull()
	} else {
		out.Decode(a.itemOf(arrival))
	}
	return nil
}
