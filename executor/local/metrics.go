package local

import (
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/dustin/go-humanize/english"

	"sluice/executor"
	"sluice/executor/local/internal/operator"
	"sluice/internal/connector/spec"
)

// The names of an operator's metrics, beside the counters of its connector.
const (
	// MetricStateBytes is the memory that state holds now, and MetricPeakStateBytes the most it has.
	MetricStateBytes     = "stateBytes"
	MetricPeakStateBytes = "peakStateBytes"
)

// meter holds the figures of one instance, which alone writes them.
type meter struct {
	rowsIn, rowsOut, lateRows  atomic.Int64
	stateBytes, peakStateBytes atomic.Int64
	watermark                  atomic.Int64
	hasWatermark               atomic.Bool
	_                          [64]byte // Instances run on different cores.
}

func (m *meter) noteWatermark(watermark int64) {
	if watermark != operator.BeforeTime && watermark != operator.EndOfTime {
		m.watermark.Store(watermark)
		m.hasWatermark.Store(true)
	}
}

// counters are the named figures that a connector keeps.
type counters struct {
	mu     sync.Mutex
	values map[string]int64
}

func (c *counters) add(name string, delta int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.values == nil {
		c.values = map[string]int64{}
	}
	c.values[name] += delta
}

func (v *vertex) stateBytes() (size int64) {
	for i := range v.meters {
		size += v.meters[i].stateBytes.Load()
	}
	return size
}

func (v *vertex) report() executor.Vertex {
	out := executor.Vertex{ID: v.ID, Name: v.name, Parallelism: v.instances(), Metrics: map[string]float64{}}
	for _, input := range v.inputs {
		out.Inputs = append(out.Inputs, input.ID)
	}
	for i := range v.meters {
		m := &v.meters[i]
		out.RowsIn += m.rowsIn.Load()
		out.RowsOut += m.rowsOut.Load()
		if late := m.lateRows.Load(); late > 0 {
			out.Metrics[executor.MetricLateRows] += float64(late)
		}
		if peak := m.peakStateBytes.Load(); peak > 0 {
			out.Metrics[MetricPeakStateBytes] += float64(peak)
			out.Metrics[MetricStateBytes] += float64(m.stateBytes.Load())
		}
		if m.hasWatermark.Load() {
			watermark := float64(m.watermark.Load())
			if least, ok := out.Metrics[executor.MetricWatermark]; !ok || watermark < least {
				out.Metrics[executor.MetricWatermark] = watermark
			}
		}
	}
	v.counters.mu.Lock()
	defer v.counters.mu.Unlock()
	for name, value := range v.counters.values {
		out.Metrics[name] = float64(value)
	}
	return out
}

// Losses gives the totals of what has been dropped or changed, which a user who reads no metrics would take for a wrong result.
func (r *Run) Losses() (sentences []string) {
	for _, v := range r.vertices {
		metrics := v.report().Metrics
		if late := int(metrics[executor.MetricLateRows]); late > 0 {
			const advice = "to keep such rows, lengthen the delay in WATERMARK FOR"
			rows := english.Plural(late, "late row", "")
			sentences = append(sentences,
				fmt.Sprintf("%s has dropped %s that came after the watermark had passed; %s", v.name, rows, advice))
		}
		for _, loss := range spec.Losses {
			if count := int(metrics[loss.Counter]); count > 0 {
				verb := english.PluralWord(count, "was", "were")
				sentences = append(sentences,
					fmt.Sprintf("%s: in all, %s %s %s", v.name, english.Plural(count, loss.Noun, ""), verb, loss.Fate))
			}
		}
	}
	return sentences
}

func countRows(vertices []*vertex) *executor.RowCounts {
	var rows executor.RowCounts
	for _, v := range vertices {
		for i := range v.meters {
			if v.isSource() {
				rows.Read += v.meters[i].rowsOut.Load()
			} else if v.isSink() {
				rows.Written += v.meters[i].rowsIn.Load()
			}
		}
	}
	return &rows
}
