package state

import "encoding/binary"

// Timers is a set of (key, time) pairs that leave in order of time, and for
// one time in the order in which they were set.
type Timers struct {
	index           Index // The time, then the key.
	schedule        Schedule
	scratch, popped []byte
}

const timeSize = 8

// Size returns the bytes that the timers hold on to.
func (t *Timers) Size() int64 { return t.index.Size() + t.schedule.Size() }

func (t *Timers) id(key []byte, time int64) []byte {
	t.scratch = append(binary.LittleEndian.AppendUint64(t.scratch[:0], uint64(time)), key...)
	return t.scratch
}

// Set adds a timer, unless there is one for this key and time.
func (t *Timers) Set(key []byte, time int64) { t.setWithSequence(key, time, t.schedule.lastSequence+1) }

func (t *Timers) setWithSequence(key []byte, time, sequence int64) {
	if s, added := t.index.Insert(t.id(key, time)); added {
		t.schedule.SetWithSequence(s, time, sequence)
	}
}

// Cancel removes a timer, if it is there.
func (t *Timers) Cancel(key []byte, time int64) {
	if s := t.index.Find(t.id(key, time)); s != None {
		t.schedule.Cancel(s)
		t.index.Remove(s)
	}
}

// Pop removes and returns the first timer that is due at or before now. The key
// is valid until the next Pop.
func (t *Timers) Pop(now int64) (key []byte, time int64, ok bool) {
	s, time := t.schedule.Pop(now)
	if s == None {
		return nil, 0, false
	}
	t.popped = append(t.popped[:0], t.index.Key(s)[timeSize:]...)
	t.index.Remove(s)
	return t.popped, time, true
}
