package local

import (
	"bytes"
	"errors"
	"io"

	"sluice/executor/local/internal/checkpoint"
	"sluice/executor/local/internal/operator"
	"sluice/internal/connector"
	"sluice/internal/plan"
	"sluice/internal/state"
	"sluice/internal/vec"
)

// stage is one instance of a vertex: its operator, and where the output goes.
type stage struct {
	*vertex
	task  *task
	index int
	meter *meter
	next  []*stage
	edges []*edge

	ctx operator.Context
	// op is a *source at the head of a source's task, and else an operator.Operator.
	op       any
	input    operator.Operator
	timed    operator.EventTimed
	clocked  operator.Clocked
	stateful operator.Stateful

	// lastFinite is the watermark to store, since a restored source may find more to read.
	lastFinite int64
	delay      int64
	sent       int64
	idle       bool
}

func (s *stage) open() (err error) {
	a := s.task.attempt
	s.lastFinite, s.sent = operator.BeforeTime, operator.BeforeTime
	s.ctx = operator.Context{
		Context: s.task.ctx, Node: s.Node, Settings: a.flow.Settings, Zone: a.opts.Env.Zone,
		Task:      connector.Task{Index: s.index, Count: s.instances(), Restored: a.restoredID},
		Out:       operator.NewOutput(s.Types(), s.Changelog, s.task.batchSize, s.send),
		Watermark: operator.BeforeTime, Now: s.task.now,
		Warn: a.warn,
		OpenLookup: func(scan *plan.Scan, keys []int) (connector.Lookup, error) {
			return a.openLookup(s.vertex, scan, keys)
		},
	}
	stored := a.restored[s.vertex]
	if len(s.inputs) == 0 {
		s.op = s.task.source
		return s.task.source.open(stored)
	}
	if s.input, err = newOperator(s); err != nil {
		return err
	}
	s.op = s.input
	s.timed, _ = s.op.(operator.EventTimed)
	s.clocked, _ = s.op.(operator.Clocked)
	s.stateful, _ = s.op.(operator.Stateful)
	if delayed, ok := s.op.(operator.Delayed); ok {
		s.delay = delayed.WatermarkDelay()
	}
	if stored != nil {
		s.ctx.Watermark, s.lastFinite = stored.Watermark, stored.Watermark
		if s.stateful != nil && len(stored.State) > 0 {
			s.stateful.Restore(state.NewReader(joined(stored), s.index, s.instances()))
		}
	}
	a.opened(s)
	return nil
}

func joined(stored *checkpoint.Operator) []byte {
	if len(stored.State) == 1 {
		return stored.State[0]
	}
	return bytes.Join(stored.State, nil)
}

// resume repeats the restored watermark, which the gates downstream have forgotten.
func (s *stage) resume() {
	caller := s.enter()
	s.forward(s.ctx.Watermark)
	s.leave(caller, nil)
}

func (s *stage) close() error {
	err := s.task.attempt.charge(s.meter, 0)
	if closer, ok := s.op.(io.Closer); ok {
		err = errors.Join(err, s.guard(closer.Close))
	}
	return err
}

// enter and leave surround every call of the operator.
func (s *stage) enter() (caller *stage) {
	caller, s.task.current = s.task.current, s
	s.ctx.Now = s.task.now
	return caller
}

func (s *stage) leave(caller *stage, err error) {
	s.ctx.Out.Flush()
	s.check(err)
	if s.stateful != nil {
		s.check(s.task.attempt.charge(s.meter, s.stateful.Size()))
	}
	if s.ctx.LateRows > 0 {
		s.meter.lateRows.Add(s.ctx.LateRows)
		s.ctx.LateRows = 0
	}
	s.task.current = caller
}

func (s *stage) check(err error) {
	if err != nil {
		panic(unwind{s.failure(err)})
	}
}

func (s *stage) process(input int, b *vec.Batch) {
	s.tick()
	caller := s.enter()
	s.meter.rowsIn.Add(int64(b.Len()))
	s.leave(caller, s.input.Process(input, b))
}

func (s *stage) tick() {
	if s.clocked != nil {
		caller := s.enter()
		s.leave(caller, s.clocked.Tick(s.ctx.Now))
	}
}

// advance takes the input's watermark.
func (s *stage) advance(watermark int64) {
	_, assigns := s.op.(*assigner)
	if watermark <= s.ctx.Watermark || assigns && watermark != operator.EndOfTime {
		return
	}
	s.ctx.Watermark = watermark
	if s.timed != nil {
		caller := s.enter()
		s.leave(caller, s.timed.Advance(watermark))
	}
	s.forward(watermark)
}

// forward passes a watermark on.
func (s *stage) forward(watermark int64) {
	s.meter.noteWatermark(watermark)
	if watermark != operator.EndOfTime {
		s.lastFinite = watermark
		watermark = max(watermark, operator.BeforeTime+s.delay) - s.delay
	}
	if watermark <= s.sent {
		return
	}
	s.sent, s.idle = watermark, false
	for _, next := range s.next {
		next.advance(watermark)
	}
	for _, e := range s.edges {
		e.sendMark(watermark)
	}
}

// sendIdle tells the gates downstream not to wait for this instance's watermark.
// The next row or watermark takes that back.
func (s *stage) sendIdle() {
	if s.idle || s.sent == operator.EndOfTime {
		return
	}
	s.idle = true
	for _, next := range s.next {
		next.sendIdle()
	}
	for _, e := range s.edges {
		e.sendMark(idleMark)
	}
}

func (s *stage) send(b *vec.Batch) {
	s.task.checkCancelled()
	s.idle = false
	s.meter.rowsOut.Add(int64(b.Len()))
	for _, next := range s.next {
		next.process(0, b)
	}
	for _, e := range s.edges {
		e.send(b)
	}
}

// part is one instance's share of a checkpoint.
type part struct {
	vertex    *vertex
	watermark int64
	state     [][]byte
	positions []connector.Position
}

func (s *stage) snapshot(b *barrier) part {
	caller := s.enter()
	p := part{vertex: s.vertex, watermark: s.lastFinite}
	switch op := s.op.(type) {
	case *source:
		p.positions = op.reader.Positions()
	case *tableSink:
		s.check(op.prepare(b.id))
	}
	if s.stateful != nil && b.withState {
		var w state.Writer
		s.stateful.Snapshot(&w)
		p.state = w.Chunks()
	}
	s.leave(caller, nil)
	return p
}
