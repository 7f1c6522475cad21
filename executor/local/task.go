package local

import (
	"context"
	"time"

	"sluice/internal/connector"
)

// task is one goroutine: an instance of a chain of operators, fed by a source
// or by a gate.
type task struct {
	attempt   *attempt
	ctx       context.Context
	batchSize int
	// stages come after their inputs, so head is the first.
	head   *stage
	stages []*stage
	edges  []*edge
	// Exactly one of these is set.
	source *source
	gate   *gate

	ticker *time.Ticker
	now    int64
	// current is the stage that a panic is blamed on.
	current *stage
}

// run returns when the attempt ends. A task whose input has ended still passes
// barriers, so that every checkpoint holds all state.
func (t *task) run() error {
	t.ticker = time.NewTicker(connector.PollInterval)
	defer t.ticker.Stop()
	t.current = t.head
	return guard(func() *vertex { return t.current.vertex }, func() error {
		t.readClock()
		for _, s := range t.stages {
			t.current = s
			s.check(s.open())
		}
		t.current = t.head
		for _, s := range t.stages {
			s.resume()
		}
		if t.source != nil {
			t.source.run()
		} else {
			t.gate.run()
		}
		return nil
	})
}

func (t *task) readClock() { t.now = max(t.now, t.attempt.opts.Clock().UnixMilli()) }

// pulse does what is due between two batches.
func (t *task) pulse() {
	t.checkCancelled()
	select {
	case <-t.ticker.C:
		t.tick()
	default:
	}
}

func (t *task) checkCancelled() {
	select {
	case <-t.ctx.Done():
		panic(unwind{context.Cause(t.ctx)})
	default:
	}
}

// tick fires timers, and sends on the rows that would otherwise wait for a packet to fill.
func (t *task) tick() {
	t.readClock()
	for _, s := range t.stages {
		s.tick()
	}
	t.flush()
}

func (t *task) flush() {
	for _, e := range t.edges {
		e.flush()
	}
}

// checkpoint passes a barrier on, then records the state before it.
func (t *task) checkpoint(b *barrier) {
	for _, e := range t.edges {
		e.sendBarrier(b)
	}
	parts := make([]part, len(t.stages))
	for i, s := range t.stages {
		parts[i] = s.snapshot(b)
	}
	b.acks <- parts
	if b.hold != nil {
		select {
		case <-b.hold:
		case <-t.ctx.Done():
			t.checkCancelled()
		}
	}
}
