package state

// Expiry finds the slots that have not been written for TTL milliseconds. With
// a TTL of 0 nothing expires, and it costs nothing.
type Expiry struct {
	TTL int64

	deadlines []int64 // 0 for a slot that is not tracked.
	queue     Lists   // One list, by deadline.
}

// Size returns the bytes that it holds on to.
func (e *Expiry) Size() int64 { return SizeOf(e.deadlines) + e.queue.Size() }

// Touch records that s was written at now, which never goes back.
func (e *Expiry) Touch(s Slot, now int64) {
	if e.TTL == 0 {
		return
	}
	e.Forget(s)
	e.deadlines = Grow(e.deadlines, s)
	e.deadlines[s] = now + e.TTL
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
	s := e.queue.First(0)
	if s == None || e.deadlines[s] > now {
		return None
	}
	e.Forget(s)
	return s
}
