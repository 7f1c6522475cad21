package local

import (
	"time"

	"sluice/executor/local/internal/operator"
	"sluice/internal/data/vec"
	"sluice/internal/sql/types"
)

// gate is where a task's channels meet. It merges their watermarks, and aligns their barriers.
type gate struct {
	task  *task
	inbox chan *packet
	valve valve

	segments map[int]*vec.Batch // By input: the rows between two watermarks.

	// barrier is the one that some channels have brought. They are ahead, and their packets are held.
	barrier *barrier
	ahead   []bool
	held    []*packet
}

func (g *gate) addChannel(input int, columns []types.Type) *channel {
	return &channel{
		to:      g,
		input:   input,
		index:   g.valve.add(),
		columns: columns,
		free:    make(chan *packet, packetsPerChannel),
	}
}

// seal is called once all channels are added.
func (g *gate) seal() {
	g.inbox = make(chan *packet, len(g.valve.inputs)*packetsPerChannel)
	g.segments = map[int]*vec.Batch{}
	g.ahead = make([]bool, len(g.valve.inputs))
}

func (g *gate) run() {
	t := g.task
	timer := time.NewTimer(0)
	defer timer.Stop()
	for g.valve.watermark != operator.EndOfTime {
		if len(g.inbox) == 0 {
			t.flush()
			timer.Reset(time.Until(t.pace.due))
		}
		select {
		case p := <-g.inbox:
			t.readClock()
			t.pace.quicken()
			g.admit(p)
		case <-timer.C:
		case <-t.ctx.Done():
		}
		t.pulse()
	}
}

// admit lets a packet in, unless it comes after a barrier that other channels have yet to bring.
func (g *gate) admit(p *packet) {
	if g.ahead[p.channel.index] {
		g.held = append(g.held, p)
		return
	}
	if p.barrier != nil {
		g.barrier = p.barrier
		g.ahead[p.channel.index] = true
	}
	g.receive(p)
	if g.barrier == nil {
		return
	}
	for i, in := range g.valve.inputs {
		if !g.ahead[i] && in.watermark != operator.EndOfTime {
			return
		}
	}
	g.task.pass(g.barrier)
	held := g.held
	g.barrier = nil
	g.held = nil
	clear(g.ahead)
	for _, p := range held {
		g.admit(p)
	}
}

// receive hands a packet's rows and watermarks to the task, in their order.
func (g *gate) receive(p *packet) {
	c := p.channel
	from := 0
	for _, m := range p.marks {
		before := g.valve
		if from < m.after {
			g.valve.wake(c.index)
		}
		g.valve.update(c.index, m.watermark)
		// A watermark that another channel holds back need not cut the batch.
		if g.valve.watermark == before.watermark && !g.valve.idle {
			continue
		}
		g.deliver(p, from, m.after)
		from = m.after
		g.task.head.advance(g.valve.watermark)
		if g.valve.idle {
			g.task.head.sendIdle()
		}
	}
	if p.endsWithRows() {
		g.valve.wake(c.index)
	}
	g.deliver(p, from, p.rows.Len())
	p.recycle()
}

func (g *gate) deliver(p *packet, from, to int) {
	if from == to {
		return
	}
	rows := p.rows
	input := p.channel.input
	if to-from < rows.Len() {
		if g.segments[input] == nil {
			g.segments[input] = vec.NewBatch(p.channel.columns)
		}
		rows = g.segments[input]
		rows.Reset()
		rows.AppendRange(p.rows, from, to)
	}
	g.task.head.process(input, rows)
}

// valve merges watermarks as Flink does: it takes the least among the inputs
// that are not idle. An input that wakes counts again once it has caught up.
type valve struct {
	inputs    []valveInput
	watermark int64
	idle      bool
}

type valveInput struct {
	watermark int64
	idle      bool
}

// add makes room for one more input, and returns its index.
func (v *valve) add() int {
	if len(v.inputs) == 0 {
		v.watermark = operator.BeforeTime
	}
	v.inputs = append(v.inputs, valveInput{watermark: operator.BeforeTime})
	return len(v.inputs) - 1
}

func (v *valve) wake(input int) {
	v.inputs[input].idle = false
	v.idle = false
}

// update takes an input's watermark, or idleMark.
func (v *valve) update(input int, watermark int64) {
	in := &v.inputs[input]
	in.watermark = max(in.watermark, watermark)
	in.idle = watermark == idleMark

	least := operator.EndOfTime
	greatest := operator.BeforeTime
	var open, awake int
	for _, in := range v.inputs {
		if in.watermark == operator.EndOfTime {
			continue
		}
		open++
		greatest = max(greatest, in.watermark)
		if !in.idle {
			awake++
			if in.watermark >= v.watermark {
				least = min(least, in.watermark)
			}
		}
	}
	v.idle = open > 0 && awake == 0
	switch {
	case v.idle:
		// The result must not depend on which input fell silent last.
		v.watermark = max(v.watermark, greatest)
	case open == 0 || least != operator.EndOfTime:
		v.watermark = least
	}
}
