package state

import "math/bits"

// Schedule is a priority queue of slots: by time, and for one time in the order in which they were set.
type Schedule struct {
	heap         []heapEntry
	positions    []int32 // By slot: where in the heap.
	lastSequence int64
}

type heapEntry struct {
	time, sequence int64
	slot           Slot
}

// before is 1 if a comes first, and otherwise 0. It does not branch, since no processor could guess it.
func (a *heapEntry) before(b *heapEntry) int {
	const sign = 1 << 63
	_, borrow := bits.Sub64(uint64(a.sequence), uint64(b.sequence), 0)
	_, borrow = bits.Sub64(uint64(a.time)^sign, uint64(b.time)^sign, borrow)
	return int(borrow)
}

// Size returns the bytes that the schedule holds on to.
func (q *Schedule) Size() int64 { return SizeOf(q.heap) + SizeOf(q.positions) }

// Set adds a slot that is not in the schedule.
func (q *Schedule) Set(s Slot, time int64) { q.SetWithSequence(s, time, q.lastSequence+1) }

// SetWithSequence is Set with the Sequence that the slot had.
func (q *Schedule) SetWithSequence(s Slot, time, sequence int64) {
	q.lastSequence = max(q.lastSequence, sequence)
	q.positions = Grow(q.positions, s)
	q.heap = Grow(q.heap, Slot(len(q.heap)))
	q.siftUp(len(q.heap)-1, heapEntry{time: time, sequence: sequence, slot: s})
}

// Sequence orders a slot among those for its time.
func (q *Schedule) Sequence(s Slot) int64 { return q.heap[q.positions[s]].sequence }

// Pop removes and returns the first slot that is due at or before now, or None.
func (q *Schedule) Pop(now int64) (s Slot, time int64) {
	if len(q.heap) == 0 || q.heap[0].time > now {
		return None, 0
	}
	first := q.heap[0]
	q.Cancel(first.slot)
	return first.slot, first.time
}

// Cancel removes a slot that is in the schedule.
func (q *Schedule) Cancel(s Slot) {
	end := len(q.heap) - 1
	last := q.heap[end]
	hole := int(q.positions[s])
	q.heap = q.heap[:end]
	if hole == end {
		return
	}
	// The last one most likely belongs at the bottom, so the hole goes there first.
	for child := 2*hole + 1; child < end; hole, child = child, 2*child+1 {
		if child+1 < end {
			child += q.heap[child+1].before(&q.heap[child])
		}
		q.place(hole, q.heap[child])
	}
	q.siftUp(hole, last)
}

// siftUp puts x into the hole, which moves up as far as the heap's order needs.
func (q *Schedule) siftUp(hole int, x heapEntry) {
	for ; hole > 0 && x.before(&q.heap[(hole-1)/2]) == 1; hole = (hole - 1) / 2 {
		q.place(hole, q.heap[(hole-1)/2])
	}
	q.place(hole, x)
}

func (q *Schedule) place(i int, x heapEntry) {
	q.heap[i] = x
	q.positions[x.slot] = int32(i)
}
