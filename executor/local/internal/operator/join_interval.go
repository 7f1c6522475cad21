package operator

import (
	"sluice/internal/data/vec"
	"sluice/internal/state"
)

// intervalJoin keeps a row for as long as a partner may still come. A stored item is the row, then its time.
type intervalJoin struct {
	joinState
	clocks [2]clock
	// reach is how far before and after a side's row its partners' times may lie.
	reach  [2]timeRange
	timers state.Schedule
	item   []byte
}

// timeRange includes both its ends.
type timeRange struct{ from, to int64 }

func newIntervalJoin(j *joiner) Operator {
	bounds := j.op.Interval
	v := &intervalJoin{joinState: joinState{joiner: j}}
	v.reach[left] = timeRange{from: -bounds.Upper, to: -bounds.Lower}
	v.reach[right] = timeRange{from: bounds.Lower, to: bounds.Upper}
	for side, column := range []int{bounds.LeftTime, bounds.RightTime} {
		v.clocks[side] = newClock(j.Context, j.Node.Inputs[side].Columns[column].Type, column, v.expire)
		v.sides[side].KeepApart()
	}
	return v
}

func (j *intervalJoin) Size() int64 { return j.joinState.Size() + j.timers.Size() }

func (j *intervalJoin) WatermarkDelay() int64 {
	if j.clocks[left].processing {
		return 0
	}
	return max(j.reach[left].to, j.reach[right].to, 0)
}

func (j *intervalJoin) Advance(watermark int64) error { return j.clocks[left].Advance(watermark) }

func (j *intervalJoin) Tick(now int64) error { return j.clocks[left].Tick(now) }

func (j *intervalJoin) Process(side int, b *vec.Batch) error {
	near := func(i int, item []byte) bool {
		t := j.clocks[side].timeOf(b, i)
		_, since := splitTime(item)
		return t+j.reach[side].from <= since && since <= t+j.reach[side].to
	}
	return j.probeBatch(side, b, near, func(i int, key state.Slot, matches []state.Slot) {
		if row := j.rows[side].of(b, i); key == state.None {
			j.emitUnmatched(vec.Insert, side, row)
		} else {
			j.join(side, key, j.clocks[side].timeOf(b, i), row, matches)
		}
	})
}

func (j *intervalJoin) join(side int, key state.Slot, t int64, row []byte, matches []state.Slot) {
	own := &j.sides[side]
	other := &j.sides[1-side]
	for _, e := range matches {
		other.partners[e]++
		partner, _ := splitTime(other.Item(e))
		for range other.Count(e) {
			j.emitPair(vec.Insert, side, row, partner)
		}
	}
	if t+j.reach[side].to <= j.clocks[side].progress() {
		if len(matches) == 0 {
			j.emitUnmatched(vec.Insert, side, row)
		}
		return
	}
	j.item = withTime(j.item, row, t)
	entry, _ := own.Add(key, j.item, 1)
	own.partners = state.Grow(own.partners, entry)
	own.partners[entry] = int64(len(matches))
	j.timers.Set(timerOf(side, entry), j.due(side, entry))
}

// timerOf gives the entries of both sides distinct numbers: even for the left, odd for the right.
func timerOf(side int, entry state.Slot) state.Slot { return 2*entry + state.Slot(side) }

// due is when an entry is dropped.
func (j *intervalJoin) due(side int, entry state.Slot) int64 {
	_, t := splitTime(j.sides[side].Item(entry))
	return t + j.reach[side].to + 1
}

func (j *intervalJoin) expire(now int64) error {
	for timer, _ := j.timers.Pop(now); timer != state.None; timer, _ = j.timers.Pop(now) {
		side := int(timer % 2)
		entry := timer / 2
		row, _ := splitTime(j.sides[side].Item(entry))
		for n := j.sides[side].Count(entry); n > 0 && j.sides[side].partners[entry] == 0; n-- {
			j.emitUnmatched(vec.Insert, side, row)
		}
		j.evict(side, entry)
	}
	return nil
}
