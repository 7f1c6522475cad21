package local

import (
	"sluice/executor/local/internal/operator"
	"sluice/internal/data/vec"
	"sluice/internal/sql/plan"
	"sluice/internal/sql/types"
	"sluice/internal/state"
)

const (
	// packetsPerChannel bounds what is in flight between two instances. A sender
	// with no packet left waits, which is the back-pressure.
	packetsPerChannel              = 8
	minPacketBytes, maxPacketBytes = 1 << 10, 1 << 20
	// idleMark stands where a watermark would, to say that none is to be expected.
	idleMark = operator.BeforeTime
)

// packet is what crosses a channel: rows, and the watermarks between them.
type packet struct {
	channel *channel
	rows    *vec.Batch
	marks   []mark
	// barrier, if set, follows all the rest.
	barrier *barrier
	// size is the most that its rows have taken, which their buffers keep.
	size int
}

// mark is a watermark that follows so many of a packet's rows.
type mark struct {
	after     int
	watermark int64
}

// channel leads from one instance to one input of another.
type channel struct {
	to *gate
	// input is the operator's input, and index the channel's place in the gate.
	input, index int
	columns      []types.Type
	free         chan *packet

	// These belong to the sender.
	made int
	// size sums those of the packets.
	size    int
	filling *packet
}

// edge sends one instance's output to the instances of a consumer.
type edge struct {
	task     *task
	exchange plan.Exchange
	channels []*channel

	turn      int
	keys      []*vec.Vector
	key       []byte
	selection [][]int32
}

// connect makes the edge from instance index of a vertex to an input of its consumer.
func connect(t *task, index int, to *vertex, input int, gates []*gate) *edge {
	e := &edge{task: t, exchange: to.exchanges[input], turn: index}
	if e.exchange.Distribution == plan.Forward {
		gates = []*gate{gates[index%len(gates)]}
	}
	for _, g := range gates {
		e.channels = append(e.channels, g.addChannel(input, to.inputs[input].Types()))
	}
	e.selection = make([][]int32, len(e.channels))
	return e
}

func (e *edge) send(b *vec.Batch) {
	if len(e.channels) == 1 || e.exchange.Distribution != plan.Hash {
		e.turn++
		c := e.channels[e.turn%len(e.channels)]
		e.packet(c).rows.AppendRange(b, 0, b.Len())
		e.shipIfFull(c)
		return
	}
	e.keys = b.Pick(e.keys[:0], e.exchange.Keys)
	for i := range b.Len() {
		e.key = vec.EncodeRow(e.key[:0], e.keys, i)
		owner := state.Owner(e.key, len(e.channels))
		e.selection[owner] = append(e.selection[owner], int32(i))
	}
	for owner, c := range e.channels {
		if rows := e.selection[owner]; len(rows) > 0 {
			e.packet(c).rows.Gather(b, rows)
			e.selection[owner] = rows[:0]
			e.shipIfFull(c)
		}
	}
}

func (e *edge) sendMark(watermark int64) {
	for _, c := range e.channels {
		p := e.packet(c)
		p.marks = append(p.marks, mark{after: p.rows.Len(), watermark: watermark})
		if len(p.marks) >= e.task.batchSize {
			e.ship(c)
		}
	}
}

func (e *edge) sendBarrier(b *barrier) {
	for _, c := range e.channels {
		e.packet(c).barrier = b
		e.ship(c)
	}
}

func (e *edge) flush() {
	for _, c := range e.channels {
		if c.filling != nil {
			e.ship(c)
		}
	}
}

func (e *edge) shipIfFull(c *channel) {
	if rows := c.filling.rows; rows.Len() >= e.task.batchSize || rows.Size() >= e.task.job.packetBytes {
		e.ship(c)
	}
}

// packet returns the packet being filled for c, and waits for one if need be.
func (e *edge) packet(c *channel) *packet {
	switch {
	case c.filling != nil:
	case len(c.free) == 0 && c.made < packetsPerChannel && c.size < packetsPerChannel*e.task.job.packetBytes:
		c.made++
		c.filling = &packet{channel: c, rows: vec.NewBatch(c.columns)}
	default:
		select {
		case c.filling = <-c.free:
		case <-e.task.ctx.Done():
			e.task.checkCancelled()
		}
	}
	return c.filling
}

// ship never waits, since an inbox has room for every packet of its channels.
func (e *edge) ship(c *channel) {
	p := c.filling
	grown := max(p.rows.Size()-p.size, 0)
	p.size += grown
	c.size += grown
	c.filling = nil
	c.to.inbox <- p
	e.task.current.check(e.task.job.hold(int64(grown)))
}

// endsWithRows reports whether any row follows the last watermark.
func (p *packet) endsWithRows() bool {
	if len(p.marks) == 0 {
		return p.rows.Len() > 0
	}
	return p.marks[len(p.marks)-1].after < p.rows.Len()
}

func (p *packet) recycle() {
	p.rows.Reset()
	p.marks = p.marks[:0]
	p.barrier = nil
	p.channel.free <- p
}
