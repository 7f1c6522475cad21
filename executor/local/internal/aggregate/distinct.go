package aggregate

import (
	"sluice/internal/data/vec"
	"sluice/internal/state"
)

// distinct lets only the first of equal values through, and the last one back out.
type distinct struct {
	accumulator
	seen *state.Bags
	// mark, if not 0, says that no value is taken out. Calls that differ only in their filters then share the bags,
	// and a value's count has the bit of each call that has seen it.
	mark    int64
	scratch *vec.Batch
	encoded []byte
}

// shareWith takes the next bit in the bags of an earlier call, if there is one and they have a bit to spare.
func (d *distinct) shareWith(before *distinct) {
	d.mark = 1
	if before != nil && before.mark<<1 > 0 {
		d.seen = before.seen
		d.mark = before.mark << 1
	}
}

func (d *distinct) reset(s state.Slot) {
	d.seen.Clear(s)
	d.accumulator.reset(s)
}

func (d *distinct) size() int64 {
	if d.mark > 1 {
		return d.accumulator.size()
	}
	return d.seen.Size() + d.accumulator.size()
}

// note adds a value so many times, and gives how often it was there before.
func (d *distinct) note(s state.Slot, value []byte, times int64) (before int64) {
	if d.mark != 0 {
		return min(d.seen.Mark(s, value, d.mark)&d.mark, 1)
	}
	_, count := d.seen.Add(s, value, times)
	return count - times
}

// times gives how often this call has an entry's value.
func (d *distinct) times(entry state.Slot) int64 {
	if d.mark != 0 {
		return min(d.seen.Count(entry)&d.mark, 1)
	}
	return d.seen.Count(entry)
}

func (d *distinct) add(s state.Slot, args []*vec.Vector, i int, sign int64) {
	d.encoded = vec.EncodeRow(d.encoded[:0], args, i)
	after := d.note(s, d.encoded, sign) + sign
	if sign > 0 && after == 1 || sign < 0 && after == 0 {
		d.accumulator.add(s, args, i, sign)
	}
}

func (d *distinct) merge(dst, src state.Slot) {
	for e := d.seen.First(src); e != state.None; e = d.seen.Next(e) {
		d.encoded = append(d.encoded[:0], d.seen.Item(e)...)
		times := d.times(e)
		if times == 0 {
			continue
		}
		before := d.note(dst, d.encoded, times)
		if before == 0 && times > 0 {
			d.scratch.Reset()
			vec.DecodeRow(d.encoded, d.scratch.Cols)
			d.accumulator.add(dst, d.scratch.Cols, 0, 1)
		}
	}
}
