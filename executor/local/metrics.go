package local

import (
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/dustin/go-humanize/english"

	"sluice/executor"
	"sluice/executor/local/internal/operator"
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

// warnOfLateRows tells of dropped rows, which a user who reads no metrics would take for a wrong result.
func (r *Run) warnOfLateRows() {
	for _, v := range r.vertices {
		if late := int64(v.report().Metrics[executor.MetricLateRows]); late > 0 {
			const advice = "to keep such rows, lengthen the delay in WATERMARK FOR"
			rows := english.Plural(int(late), "late row", "")
			v.env.Warn(fmt.Sprintf("%s has dropped %s that came after the watermark had passed; %s", v.name, rows, advice))
		}
	}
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
