package operator

import (
	"time"

	"sluice/internal/data/calendar"
	"sluice/internal/data/vec"
	"sluice/internal/sql/plan"
	"sluice/internal/sql/types"
)

// clock gives an operator its times: those of a column and the watermark, or processing time.
// Embedding it makes the operator EventTimed and Clocked.
type clock struct {
	*Context
	column     int
	processing bool
	// zone is set when windows are cut by the wall clock of the session.
	zone *time.Location
	fire func(now int64) error
}

func newClock(c *Context, t types.Type, column int, fire func(now int64) error) clock {
	k := clock{Context: c, column: column, processing: t.Time == types.ProcTime, zone: time.UTC, fire: fire}
	if t.Kind == types.KindTimestampLTZ {
		k.zone = c.Zone
	}
	return k
}

// inputClock is newClock for a column of the first input.
func inputClock(c *Context, column int, fire func(now int64) error) clock {
	return newClock(c, c.Node.Input().Columns[column].Type, column, fire)
}

func (k *clock) Advance(watermark int64) error {
	if k.processing {
		return nil
	}
	return k.fire(watermark)
}

func (k *clock) Tick(now int64) error {
	if !k.processing {
		return nil
	}
	return k.fire(now - 1) // More rows may come in this millisecond.
}

// progress is the time up to which everything has fired.
func (k *clock) progress() int64 {
	if k.processing {
		return k.Now - 1
	}
	return k.Watermark
}

func (k *clock) timeOf(b *vec.Batch, i int) int64 {
	if k.processing {
		return k.Now
	}
	return b.Cols[k.column].Timestamps()[i].Millis
}

func (k *clock) hasTime(b *vec.Batch, i int) bool { return k.processing || !b.Cols[k.column].IsNull(i) }

func (k *clock) wallTimeOf(b *vec.Batch, i int) int64 {
	return calendar.ToLocal(vec.Timestamp{Millis: k.timeOf(b, i)}, k.zone).Millis
}

// closesAt is the time at which a window with this wall-clock end is complete.
func (k *clock) closesAt(end int64) int64 {
	first, last := calendar.Instants(end-1, k.zone)
	if calendar.ToLocal(vec.Timestamp{Millis: first}, k.zone).Millis != end-1 {
		return first - calendar.FloorMod(first, calendar.Hour) // The clocks skip that time.
	}
	return last
}

func (k *clock) closed(end int64) bool { return k.closesAt(end) <= k.progress() }

func (k *clock) appendProperty(v *vec.Vector, p plan.WindowProperty, start, end int64) {
	t := vec.Timestamp{Millis: end}
	switch p {
	case plan.WindowStart:
		t.Millis = start
	case plan.WindowTime:
		t = calendar.FromLocal(vec.Timestamp{Millis: end - 1}, k.zone)
	case plan.WindowProcTime:
		t.Millis = k.Now
	}
	vec.Append(v, t)
}

// GCD is the greatest common divisor of lengths; 0 among them counts for nothing.
func GCD(lengths ...int64) (divisor int64) {
	for _, n := range lengths {
		for n = max(n, -n); n != 0; {
			divisor, n = n, divisor%n
		}
	}
	return divisor
}
