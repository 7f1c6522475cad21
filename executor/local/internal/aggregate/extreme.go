package aggregate

import (
	"bytes"
	"cmp"
	"encoding/binary"

	"sluice/internal/data/decimal"
	"sluice/internal/data/vec"
	"sluice/internal/sql/fn"
	"sluice/internal/sql/types"
	"sluice/internal/state"
)

func newExtreme(t types.Type, greatest, retracts bool) accumulator {
	sign := 1
	if greatest {
		sign = -1
	}
	switch layout := vec.LayoutOf(t); {
	case retracts: // Every value must be kept.
	case layout == vec.Int64:
		return &extreme[int64]{sign: sign, compare: cmp.Compare[int64]}
	case layout == vec.Float64:
		return &extreme[float64]{sign: sign, compare: cmp.Compare[float64]}
	case layout == vec.Decimal:
		return &extreme[decimal.Dec]{sign: sign, compare: decimal.Dec.Cmp}
	case layout == vec.Time:
		return &extreme[vec.Timestamp]{sign: sign, compare: vec.Timestamp.Cmp}
	}
	return &orderedBag{greatest: greatest, retracts: retracts}
}

type candidate[T any] struct {
	value T
	set   bool
}

// extreme is MIN or MAX of values of a fixed width that are never taken out.
type extreme[T vec.Fixed] struct {
	cells[candidate[T]]
	sign    int
	compare func(a, b T) int
}

func (e *extreme[T]) offer(s state.Slot, value T) {
	if c := &e.of[s]; !c.set || e.compare(value, c.value)*e.sign < 0 {
		*c = candidate[T]{value: value, set: true}
	}
}

func (e *extreme[T]) add(s state.Slot, args []*vec.Vector, i int, _ int64) {
	if !args[0].IsNull(i) {
		e.offer(s, vec.Values[T](args[0])[i])
	}
}

func (e *extreme[T]) merge(dst, src state.Slot) {
	if e.of[src].set {
		e.offer(dst, e.of[src].value)
	}
}

func (e *extreme[T]) result(s state.Slot, out *vec.Vector) error {
	vec.Append(out, e.of[s].value)
	if !e.of[s].set {
		out.SetNull(out.Len() - 1)
	}
	return nil
}

// orderedBag is MIN or MAX of any values. If they may be taken out it keeps them all, to find the next.
// An item is the value's sort key, its stored form, and the length of the key.
type orderedBag struct {
	// cells hold the best entry plus one.
	cells[state.Slot]
	values state.Bags
	// ranked has the entries whose count is positive, in a heap for each group.
	ranked             heaps
	greatest, retracts bool
	item               []byte
}

func (o *orderedBag) reset(s state.Slot) {
	o.cells.reset(s)
	o.values.Clear(s)
}

func (o *orderedBag) size() int64 { return o.cells.size() + o.values.Size() + o.ranked.size() }

func (o *orderedBag) add(s state.Slot, args []*vec.Vector, i int, sign int64) {
	if args[0].IsNull(i) {
		return
	}
	o.item = args[0].EncodeOrdered(o.item[:0], i, o.greatest, false)
	keyLength := len(o.item)
	o.item = binary.LittleEndian.AppendUint32(args[0].Encode(o.item, i), uint32(keyLength))
	o.change(s, sign)
}

func (o *orderedBag) change(s state.Slot, times int64) {
	best := o.of[s] - 1
	if !o.retracts {
		if best != state.None && bytes.Compare(o.item, o.values.Item(best)) >= 0 {
			return
		}
		o.values.Clear(s)
		best = state.None
	}
	entry, count := o.values.Add(s, o.item, times)
	switch before := count - times; {
	case before <= 0 && count > 0:
		best = o.ranked.add(&o.values, best, entry)
	case before > 0 && count <= 0:
		best = o.ranked.remove(&o.values, best, entry)
	}
	o.of[s] = best + 1
}

func (o *orderedBag) merge(dst, src state.Slot) {
	for e := o.values.First(src); e != state.None; e = o.values.Next(e) {
		o.item = append(o.item[:0], o.values.Item(e)...)
		o.change(dst, o.values.Count(e))
	}
}

func (o *orderedBag) result(s state.Slot, out *vec.Vector) error {
	if o.of[s] == 0 {
		out.AppendNull()
		return nil
	}
	item := o.values.Item(o.of[s] - 1)
	keyLength := binary.LittleEndian.Uint32(item[len(item)-4:])
	out.Decode(item[keyLength:])
	return nil
}

// multiset is COLLECT.
type multiset struct {
	element  types.Type
	distinct *vec.Vector
	values   state.Bags
	item     []byte
}

func (m *multiset) reset(s state.Slot) { m.values.Clear(s) }

func (m *multiset) size() int64 { return m.values.Size() }

func (m *multiset) add(s state.Slot, args []*vec.Vector, i int, sign int64) {
	if !args[0].IsNull(i) {
		m.item = args[0].Encode(m.item[:0], i)
		m.values.Add(s, m.item, sign)
	}
}

func (m *multiset) merge(dst, src state.Slot) {
	for e := m.values.First(src); e != state.None; e = m.values.Next(e) {
		m.values.Add(dst, m.values.Item(e), m.values.Count(e))
	}
}

func (m *multiset) result(s state.Slot, out *vec.Vector) error {
	var counts []int64
	m.distinct.Truncate(0)
	for e := m.values.First(s); e != state.None; e = m.values.Next(e) {
		if count := m.values.Count(e); count > 0 {
			m.distinct.Decode(m.values.Item(e))
			counts = append(counts, count)
		}
	}
	for _, i := range fn.KeyOrder(m.distinct, m.element) {
		out.Child(0).AppendFrom(m.distinct, i)
		vec.Append(out.Child(1), counts[i])
	}
	out.EndNested()
	return nil
}
