package state

import (
	"cmp"
	"slices"
)

// Expiry finds the slots that have not been written for TTL milliseconds. With
// a TTL of 0 nothing expires, and it costs nothing.
type Expiry struct {
	TTL int64

	deadlines []int64 // 0 for a slot that is not tracked.
	queue     Lists   // One list, by deadline.
	unsorted  bool
}

// Size returns the bytes that it holds on to.
func (e *Expiry) Size() int64 { return SizeOf(e.deadlines) + e.queue.Size() }

// Touch records that s was written at now.
func (e *Expiry) Touch(s Slot, now int64) {
	if e.TTL == 0 {
		return
	}
	e.Forget(s)
	e.deadlines = Grow(e.deadlines, s)
	e.deadlines[s] = now + e.TTL
	if last := e.queue.Last(0); last != None && e.deadlines[last] > e.deadlines[s] {
		e.unsorted = true // State was restored, or the clock was set back.
	}
	e.queue.PushBack(0, s)
}

// Forget stops tracking s.
func (e *Expiry) Forget(s Slot) {
	if int(s) < len(e.deadlines) && e.deadlines[s] != 0 {
		e.deadlines[s] = 0
		e.queue.Unlink(0, s)
	}
}

// Pop forgets and returns a slot that has expired by now, or None.
func (e *Expiry) Pop(now int64) Slot {
	if e.unsorted {
		e.sort()
	}
	s := e.queue.First(0)
	if s == None || e.deadlines[s] > now {
		return None
	}
	e.Forget(s)
	return s
}

func (e *Expiry) sort() {
	var slots []Slot
	for s := e.queue.First(0); s != None; s = e.queue.Next(s) {
		slots = append(slots, s)
	}
	slices.SortStableFunc(slots, func(a, b Slot) int { return cmp.Compare(e.deadlines[a], e.deadlines[b]) })
	e.queue, e.unsorted = Lists{}, false
	for _, s := range slots {
		e.queue.PushBack(0, s)
	}
}

// Save appends the time at which s was last written, or 0 if it is not tracked.
func (e *Expiry) Save(dst []byte, s Slot) []byte {
	if int(s) >= len(e.deadlines) || e.deadlines[s] == 0 {
		return AppendInt(dst, 0)
	}
	return AppendInt(dst, e.deadlines[s]-e.TTL)
}

// Load reads what Save wrote. State that was saved without a TTL starts to age now.
func (e *Expiry) Load(s Slot, d *Decoder, now int64) { e.Touch(s, cmp.Or(d.Int(), now)) }
