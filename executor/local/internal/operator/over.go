package operator

import (
	"sluice/internal/data/vec"
	"sluice/internal/sql/plan"
	"sluice/internal/sql/types"
	"sluice/internal/state"
)

func newOver(c *Context, op *plan.Over) (Operator, error) {
	if c.Settings.Batch || c.Node.Input().Columns[op.Order[0].Column].Type.Time == types.NoTime {
		return newPartitionOver(c, op)
	}
	g, err := newGroups(c, op.Calls, op.Frame.Lower != nil)
	input := c.Node.Input()
	o := &timeOver{
		groups:  g,
		pending: newBuffer(),
		frame:   op.Frame,
		key:     rowEncoder{columns: op.Partition},
		row:     wholeRow(input),
		due:     vec.NewBatch(input.Types()),
		leaving: vec.NewBatch(input.Types()),
	}
	o.clock = inputClock(c, op.Order[0].Column, o.fireDue)
	return o, err
}

// timeOver is OVER in the order of a time attribute: a row comes out, once, when its time has passed.
type timeOver struct {
	clock
	groups
	pending  buffer
	frame    plan.Frame
	key, row rowEncoder
	// frames holds, by partition, the rows of a bounded frame, each followed by its time.
	frames     []boundedFrame
	frameBytes int64
	// idle are the times at which all of a partition's range has passed, unless a later row has come.
	idle         state.Timers
	due, leaving *vec.Batch
}

type boundedFrame struct {
	rows [][]byte
	// last is the time of the partition's latest timer, and idleAt that of the one that clears it.
	last, idleAt int64
}

func (o *timeOver) Size() int64 {
	return o.groups.Size() + o.pending.Size() + o.idle.Size() + state.SizeOf(o.frames) + o.frameBytes
}

func (o *timeOver) Process(_ int, b *vec.Batch) error {
	for s := o.keys.Expired(o.Now); s != state.None; s = o.keys.Expired(o.Now) {
		o.forget(s)
	}
	for i := range b.Kinds {
		key := o.key.of(b, i)
		t := o.timeOf(b, i)
		switch {
		case o.processing:
			o.keepRange(key, t)
			o.due.Reset()
			o.due.AppendFrom(b, i)
			if err := o.emitPeers(key, t); err != nil {
				return err
			}
		case o.isLate(key, t):
			o.LateRows++
		default:
			o.keepRange(key, t)
			o.pending.put(key, t, byte(vec.Insert), o.row.of(b, i))
		}
	}
	return nil
}

// keepRange keeps a partition for a row at time t. It sets the timers that Flink sets, as they decide what is late.
func (o *timeOver) keepRange(key []byte, t int64) {
	if o.frame.Lower == nil || o.frame.Rows {
		return
	}
	s, added := o.open(key)
	o.frames = state.Grow(o.frames, s)
	f := &o.frames[s]
	length := -*o.frame.Lower
	if added || f.idleAt <= t+length {
		f.idleAt = t + length*3/2 + 1
		o.idle.Set(key, f.idleAt)
	}
}

// isLate follows Flink, where a bounded frame takes any row after its latest timer.
func (o *timeOver) isLate(key []byte, t int64) bool {
	if o.frame.Lower == nil || t > o.Watermark {
		return t <= o.Watermark
	}
	s := o.keys.Find(key)
	return s != state.None && t <= o.frames[s].last
}

func (o *timeOver) fireDue(now int64) error {
	err := o.pending.drain(now, func(key []byte, t int64, packed []byte) error {
		decodePacked(o.due, packed)
		return o.emitPeers(key, t)
	})
	for key, t, ok := o.idle.Pop(now); ok; key, t, ok = o.idle.Pop(now) {
		switch s := o.keys.Find(key); {
		case s == state.None:
		case t >= o.frames[s].idleAt:
			o.forget(s)
		default:
			o.frames[s].last = max(o.frames[s].last, t)
		}
	}
	return err
}

func (o *timeOver) forget(s state.Slot) {
	for _, row := range o.frames[s].rows {
		o.frameBytes -= int64(len(row)) + sliceOverhead
	}
	o.frames[s] = boundedFrame{}
	o.drop(s)
}

// emitPeers emits the due rows, which share a partition and a time.
func (o *timeOver) emitPeers(key []byte, t int64) error {
	s, _ := o.open(key)
	o.keys.Set(s, nil) // It renews the TTL.
	o.frames = state.Grow(o.frames, s)
	f := &o.frames[s]
	f.last = t
	o.BeginPeers(s)
	for from, to := 0, 0; from < o.due.Len(); from = to {
		to = o.due.Len()
		if o.frame.Rows {
			to = from + 1
		}
		o.slide(s, f, t)
		o.Bind(o.due)
		for i := from; i < to; i++ {
			o.add(s, i, 1)
			if o.frame.Lower != nil {
				o.keep(f, withTime(nil, o.row.of(o.due, i), t))
			}
		}
		for i := from; i < to; i++ {
			o.Out.Copy(o.due, i)
			if err := o.Results(s, o.Out.Cols[len(o.due.Cols):]); err != nil {
				return err
			}
			o.Out.EndRow(vec.Insert)
		}
	}
	return nil
}

func (o *timeOver) keep(f *boundedFrame, row []byte) {
	f.rows = append(f.rows, row)
	o.frameBytes += int64(len(row)) + sliceOverhead
}

// slide takes out the rows that are not in the frame of a row at time t.
func (o *timeOver) slide(s state.Slot, f *boundedFrame, t int64) {
	for ; len(f.rows) > 0; f.rows = f.rows[1:] {
		row, since := splitTime(f.rows[0])
		withinRows := o.frame.Rows && int64(len(f.rows)) <= -*o.frame.Lower
		withinRange := !o.frame.Rows && since >= t+*o.frame.Lower
		if withinRows || withinRange {
			return
		}
		o.leaving.Reset()
		vec.DecodeRow(row, o.leaving.Cols)
		o.Bind(o.leaving)
		o.add(s, 0, -1)
		o.frameBytes -= int64(len(f.rows[0])) + sliceOverhead
	}
}
