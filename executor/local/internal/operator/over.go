package operator

import (
	"sluice/internal/plan"
	"sluice/internal/state"
	"sluice/internal/types"
	"sluice/internal/vec"
)

func newOver(c *Context, op *plan.Over) (Operator, error) {
	if c.Settings.Batch || c.Node.Input().Columns[op.Order[0].Column].Type.Time == types.NoTime {
		return newPartitionOver(c, op)
	}
	g, err := newGroups(c, op.Calls, op.Frame.Lower != nil)
	input := c.Node.Input()
	o := &timeOver{
		groups: g, pending: newBuffer(), frame: op.Frame, key: keyer{columns: op.Partition}, row: wholeRow(input),
		due: vec.NewBatch(input.Types()), leaving: vec.NewBatch(input.Types()),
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
	key, row keyer
	// frames holds, by partition, the rows of a bounded frame, each before its time.
	frames     []boundedFrame
	frameBytes int64
	// idle are the times at which all of a partition's range has passed.
	idle         state.Timers
	due, leaving *vec.Batch
}

type boundedFrame struct {
	rows [][]byte
	last int64
}

func (o *timeOver) Size() int64 {
	return o.groups.Size() + o.pending.Size() + o.idle.Size() + state.SizeOf(o.frames) + o.frameBytes
}

func (o *timeOver) Process(_ int, b *vec.Batch) error {
	for s := o.keys.Expired(o.Now); s != state.None; s = o.keys.Expired(o.Now) {
		o.forget(s)
	}
	for i := range b.Kinds {
		key, t := o.key.of(b, i), o.timeOf(b, i)
		switch {
		case o.processing:
			o.due.Reset()
			o.due.AppendFrom(b, i)
			if err := o.emitPeers(key, t); err != nil {
				return err
			}
		case o.isLate(key, t):
			o.LateRows++
		default:
			o.pending.put(key, t, byte(vec.Insert), o.row.of(b, i))
		}
	}
	return nil
}

// isLate follows Flink, where a bounded frame takes any row after the last that it emitted.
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
	for key, _, ok := o.idle.Pop(now); ok; key, _, ok = o.idle.Pop(now) {
		if s := o.keys.Find(key); s != state.None {
			o.forget(s)
		}
	}
	return err
}

func (o *timeOver) forget(s state.Slot) {
	for _, row := range o.frames[s].rows {
		o.frameBytes -= int64(len(row)) + rankedOverhead
	}
	o.frames[s] = boundedFrame{}
	o.drop(s)
}

// emitPeers emits the due rows, which share a partition and a time.
func (o *timeOver) emitPeers(key []byte, t int64) error {
	s, added := o.open(key)
	o.keys.Set(s, nil) // It renews the TTL.
	o.frames = state.Grow(o.frames, s)
	f := &o.frames[s]
	if lower := o.frame.Lower; lower != nil && !o.frame.Rows {
		keptFor := -*lower*3/2 + 1 // As long as Flink keeps it, which decides what is late.
		if !added {
			o.idle.Cancel(key, f.last+keptFor)
		}
		o.idle.Set(key, t+keptFor)
	}
	f.last = t
	o.BeginPeers(s)
	for from, to := 0, 0; from < o.due.Len(); from = to {
		if to = o.due.Len(); o.frame.Rows {
			to = from + 1
		}
		o.slide(s, f, t)
		o.Bind(o.due)
		for i := from; i < to; i++ {
			if o.add(s, i, 1); o.frame.Lower != nil {
				f.rows = append(f.rows, withTime(nil, o.row.of(o.due, i), t))
				o.frameBytes += int64(len(f.rows[len(f.rows)-1])) + rankedOverhead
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

// slide takes out the rows that are not in the frame of a row at time t.
func (o *timeOver) slide(s state.Slot, f *boundedFrame, t int64) {
	for ; len(f.rows) > 0; f.rows = f.rows[1:] {
		row, since := splitTime(f.rows[0])
		if o.frame.Rows && int64(len(f.rows)) <= -*o.frame.Lower || !o.frame.Rows && since >= t+*o.frame.Lower {
			return
		}
		o.leaving.Reset()
		vec.DecodeRow(row, o.leaving.Cols)
		o.Bind(o.leaving)
		o.add(s, 0, -1)
		o.frameBytes -= int64(len(f.rows[0])) + rankedOverhead
	}
}
