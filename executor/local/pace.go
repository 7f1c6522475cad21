package local

import (
	"slices"
	"time"

	"sluice/internal/connector"
	"sluice/internal/sql/plan"
	"sluice/internal/sql/types"
)

const (
	longestTick = time.Second
	tickGrowth  = 4
)

// pace says when a task ticks: often after it has had rows, and ever more rarely without, so that an idle job costs little.
type pace struct {
	interval, longest time.Duration
	due               time.Time
}

func newPace(stages []*stage) pace {
	p := pace{interval: connector.PollInterval, longest: longestTick, due: time.Now().Add(connector.PollInterval)}
	if slices.ContainsFunc(stages, (*stage).goesByTheClock) {
		p.longest = connector.PollInterval
	}
	return p
}

// goesByTheClock reports whether the stage may have something to emit however long it has had no row.
func (s *stage) goesByTheClock() bool {
	if op, assigns := s.Op.(*plan.Watermark); assigns {
		return op.IdleTimeout > 0 || s.task.job.flow.Settings.WatermarkInterval >= longestTick.Milliseconds()
	}
	isProcessingTime := func(f types.Field) bool { return f.Type.Time == types.ProcTime }
	hasProcessingTime := func(v *vertex) bool { return slices.ContainsFunc(v.Columns, isProcessingTime) }
	return s.clocked != nil && !s.isSink() && slices.ContainsFunc(s.inputs, hasProcessingTime)
}

// quicken is called when rows have come.
func (p *pace) quicken() {
	if p.interval > connector.PollInterval {
		p.interval = connector.PollInterval
		p.due = time.Now().Add(p.interval)
	}
}

// next reports whether a tick is due, and if so sets the one after it.
func (p *pace) next() bool {
	now := time.Now()
	if now.Before(p.due) {
		return false
	}
	p.interval = min(p.interval*tickGrowth, p.longest)
	p.due = now.Add(p.interval)
	return true
}
