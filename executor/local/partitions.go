package local

import (
	"sluice/executor/local/internal/operator"
	"sluice/internal/connector"
)

// partitionClocks keeps the event time of each of a reader's partitions, since one may lie far behind another.
type partitionClocks struct {
	reader connector.Partitioned
	clocks []partitionClock
	// timeout is the silence after which a partition holds nothing back, or 0.
	timeout int64
}

// backlogged is a reader that knows which partitions have records waiting. Those are not silent, however
// long back-pressure or the other partitions keep them from their turn.
type backlogged interface{ Behind(number int) bool }

type partitionClock struct{ watermark, heardAt int64 }

// survey gives the clock of the partition that was read last. It also gives the least watermark among the partitions
// that are open and not silent, and the number of the one that has it, or -1. The last one counts only if all is set.
func (p *partitionClocks) survey(now int64, all bool) (own *partitionClock, least int64, slowest int) {
	last, open := p.reader.Partitions()
	for len(p.clocks) <= max(len(open)-1, last) {
		p.clocks = append(p.clocks, partitionClock{heardAt: now})
	}
	least = operator.EndOfTime
	slowest = -1
	backlog, knows := p.reader.(backlogged)
	for i := range open {
		c := &p.clocks[i]
		if knows && backlog.Behind(i) {
			c.heardAt = now
		}
		silent := p.timeout > 0 && now-c.heardAt > p.timeout
		counts := open[i] && !silent && (all || i != last)
		if counts && c.watermark < least {
			least = c.watermark
			slowest = i
		}
	}
	return &p.clocks[last], least, slowest
}

// furthest is the greatest watermark of any partition.
func (p *partitionClocks) furthest() (watermark int64) {
	for _, c := range p.clocks {
		watermark = max(watermark, c.watermark)
	}
	return watermark
}
