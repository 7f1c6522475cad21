package local

import (
	"fmt"
	"time"

	"sluice/executor"
	"sluice/internal/sql/diag"
	"sluice/internal/sql/plan"
)

// Silence says why an output has had no row.
type Silence struct {
	Output, Reason string
	// Span is the SQL of the step that is to blame.
	Span diag.Span
}

// Silences explains each output that has had no row so far.
func (r *Run) Silences() (list []Silence) {
	for _, v := range r.vertices {
		if sink, ok := v.Op.(*plan.Sink); ok && v.report().RowsIn == 0 {
			culprit, reason := v.inputs[0].silence(r.ended())
			list = append(list, Silence{Output: sink.Output, Reason: reason, Span: culprit.Span})
		}
	}
	return list
}

func (r *Run) ended() bool {
	select {
	case <-r.done:
		return true
	default:
		return false
	}
}

// silence finds the first step on the way to v that has emitted nothing.
func (v *vertex) silence(ended bool) (*vertex, string) {
	for _, input := range v.inputs {
		if input.report().RowsOut == 0 {
			return input.silence(ended)
		}
	}
	figures := v.report()
	switch _, joins := v.Op.(*plan.Join); {
	case v.Table() != nil:
		return v, fmt.Sprintf("no input: table %q has given no row", v.Table().Name)
	case figures.RowsIn > 0 && int64(figures.Metrics[executor.MetricLateRows]) == figures.RowsIn:
		return v, "every row has come to " + v.name + " too late, after the watermark had passed it"
	case v.waitsForWatermark() && !ended && v.slowest() != nil:
		return v, v.name + " waits for the watermark, which is held back by " + v.slowest().holdUp()
	case joins:
		return v, "no rows have matched in " + v.name
	case v.waitsForWatermark():
		return v, v.name + " has had rows, and no result yet"
	}
	return v, "all rows are filtered out at " + v.name
}

// slowest finds, among the watermarks that lead to v, the one that is furthest behind.
func (v *vertex) slowest() (found *vertex) {
	if _, assigns := v.Op.(*plan.Watermark); assigns {
		return v
	}
	for _, input := range v.inputs {
		next := input.slowest()
		if next != nil && (found == nil || next.watermark() < found.watermark()) {
			found = next
		}
	}
	return found
}

// watermark is the least of the instances', or 0 if none has one.
func (v *vertex) watermark() float64 { return v.report().Metrics[executor.MetricWatermark] }

// holdUp names the source of a watermark that is behind, and says what would move it.
func (v *vertex) holdUp() string {
	source := v
	for len(source.inputs) > 0 {
		source = source.inputs[0]
	}
	text := fmt.Sprintf("table %q", source.Table().Name)
	if partition := v.slowestPartition.Load(); partition != nil {
		text += " (" + *partition + ")"
	}
	if at, has := v.report().Metrics[executor.MetricWatermark]; has {
		return text + " at " + time.UnixMilli(int64(at)).UTC().Format("2006-01-02 15:04:05.000") + "; only later rows move it on"
	}
	return text + ", which has none yet; for a source or a partition with no rows, set 'table.exec.source.idle-timeout'"
}
