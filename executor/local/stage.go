package local

import (
	"errors"
	"io"

	"sluice/executor/local/internal/operator"
	"sluice/internal/connector"
	"sluice/internal/connector/spec"
	"sluice/internal/data/vec"
	"sluice/internal/sql/plan"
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
	// op is nil at the head of a source's task.
	op       operator.Operator
	timed    operator.EventTimed
	clocked  operator.Clocked
	stateful operator.Stateful

	// delay is taken off the watermarks that are passed on, and sent is the last of those.
	delay int64
	sent  int64
	idle  bool

	// resumedAt is the watermark that the stage starts from.
	resumedAt int64
	// These are a source's. noPosition says why it cannot tell its position.
	rowsRead   int64
	position   []byte
	noPosition error
}

func (s *stage) open() (err error) {
	job := s.task.job
	s.sent = operator.BeforeTime
	s.resumedAt = operator.BeforeTime
	s.ctx = operator.Context{
		Context:    s.task.ctx,
		Node:       s.Node,
		Settings:   job.flow.Settings,
		Zone:       job.opts.Env.Zone,
		QueryStart: job.queryStart,
		Out:        operator.NewOutput(s.Types(), s.task.batchSize, s.send),
		Watermark:  operator.BeforeTime,
		Now:        s.task.now,
	}
	s.ctx.Out.SkipUpdateBefore = !s.needsUpdateBefore()
	instance := connector.Task{Index: s.index, Count: s.instances()}
	switch op := s.Op.(type) {
	case *plan.Scan, *plan.Values:
		if !s.exhausted {
			s.task.reader, err = s.source.Open(s.task.ctx, instance)
		}
	case *plan.Sink:
		s.op, err = newSink(s, op, instance)
	case *plan.LookupJoin:
		s.op, err = newLookupJoin(s, op)
	case *plan.Watermark:
		s.op, err = newAssigner(s, op)
	default:
		s.op, err = operator.New(&s.ctx)
	}
	if err != nil {
		s.op = nil
		if s == s.task.head {
			s.task.reader = nil
		}
		return err
	}
	s.timed, _ = s.op.(operator.EventTimed)
	s.clocked, _ = s.op.(operator.Clocked)
	s.stateful, _ = s.op.(operator.Stateful)
	if delayed, ok := s.op.(operator.Delayed); ok {
		s.delay = delayed.WatermarkDelay()
	}
	return s.restore()
}

func (s *stage) close() error {
	err := s.task.job.charge(s.meter, 0)
	closer, _ := s.op.(io.Closer)
	if s == s.task.head && s.task.reader != nil {
		closer = s.task.reader
	}
	if closer != nil {
		err = errors.Join(err, s.guard(closer.Close))
	}
	return err
}

// enter and leave surround every call of the operator.
func (s *stage) enter() (caller *stage) {
	caller = s.task.current
	s.task.current = s
	s.ctx.Now = s.task.now
	return caller
}

func (s *stage) leave(caller *stage, err error) {
	s.ctx.Out.Flush()
	s.check(err)
	if s.stateful != nil {
		s.check(s.task.job.charge(s.meter, s.stateful.Size()))
	}
	if s.ctx.LateRows > 0 {
		s.meter.lateRows.Add(s.ctx.LateRows)
		s.ctx.LateRows = 0
	}
	if s.ctx.UnappliedChanges > 0 {
		s.counters.add(spec.UnappliedChanges.Counter, s.ctx.UnappliedChanges)
		s.ctx.UnappliedChanges = 0
	}
	s.task.current = caller
}

// check ends the task if there is an error.
func (s *stage) check(err error) {
	if err != nil {
		panic(unwind{s.failure(err)})
	}
}

func (s *stage) process(input int, b *vec.Batch) {
	s.tick()
	caller := s.enter()
	s.meter.rowsIn.Add(int64(b.Len()))
	s.leave(caller, s.op.Process(input, b))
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
		watermark = max(watermark, operator.BeforeTime+s.delay) - s.delay
	}
	if watermark <= s.sent {
		return
	}
	s.sent = watermark
	s.idle = false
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
