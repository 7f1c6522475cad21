package local

import (
	"cmp"
	"context"
	"errors"
	"io"
	"math"

	"sluice/executor/local/internal/operator"
	"sluice/internal/connector"
	"sluice/internal/connector/spec"
	"sluice/internal/data/vec"
	"sluice/internal/sql/plan"
)

// task is one goroutine: an instance of a chain of operators, fed by a source
// or by a gate.
type task struct {
	job       *Run
	ctx       context.Context
	batchSize int
	// stages come after their inputs, so head is the first.
	head   *stage
	stages []*stage
	edges  []*edge
	// One of these is set, except for a source that an earlier run has read to its end.
	reader connector.Reader
	gate   *gate

	// reading says that rows which the reader has given are still on their way.
	reading bool
	pace    pace
	rest    connector.Rest
	now     int64
	// current is the stage that a panic is blamed on.
	current *stage
	// passed has a value once the task has saved its state for a barrier, and ended is closed when it is over.
	passed, ended chan struct{}
}

func newTask(ctx context.Context, job *Run, head *stage) *task {
	return &task{
		job:       job,
		ctx:       ctx,
		batchSize: job.opts.BatchSize,
		head:      head,
		passed:    make(chan struct{}, 1),
		ended:     make(chan struct{}),
	}
}

// run returns when the input has ended, or the run has.
func (t *task) run() error {
	t.current = t.head
	return guard(func() *vertex { return t.current.vertex }, func() error {
		t.readClock()
		for _, s := range t.stages {
			t.current = s
			s.check(s.open())
		}
		for _, s := range t.stages {
			s.forward(s.resumedAt)
		}
		t.job.opened()
		t.pace = newPace(t.stages)
		t.current = t.head
		if t.gate == nil {
			t.read()
		} else {
			t.gate.run()
		}
		t.flush()
		return nil
	})
}

func (t *task) readClock() { t.now = max(t.now, t.job.opts.Clock().UnixMilli()) }

// pulse does what is due between two batches.
func (t *task) pulse() {
	t.checkCancelled()
	if t.pace.next() {
		t.tick()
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

// read feeds the chain from its source.
func (t *task) read() {
	head := t.head
	limit := int64(math.MaxInt64)
	stopAt := int64(math.MaxInt64)
	var rate int64
	if scan, ok := head.Op.(*plan.Scan); ok {
		limit = *cmp.Or(scan.Limit, &limit)
		rate = spec.ByteRate.Get(scan.Table.Options)
	}
	if c := t.job.opts.Checkpoints; c != nil && c.StopAfterRows > 0 {
		stopAt = head.rowsRead + c.StopAfterRows
	}
	ctx := t.rest.Over(t.ctx)
	rows := vec.NewBatch(head.Types())
	var last *barrier
	for ; !head.exhausted && head.rowsRead < limit && !t.job.draining.Load(); t.pulse() {
		if b := t.job.barrier.Load(); b != last {
			last = b
			t.pass(b)
			continue
		}
		if head.rowsRead >= stopAt {
			t.job.offer(&savepoint{stop: true})
			continue
		}
		rows.Reset()
		want := int(min(int64(t.batchSize), limit-head.rowsRead, stopAt-head.rowsRead))
		t.rest.Allow(t.pace.due)
		err := t.readMetered(ctx, rows, want, rate)
		t.readClock()
		head.rowsRead += int64(rows.Len())
		if rows.Len() > 0 {
			t.pace.quicken()
			t.reading = true
			head.send(rows)
			t.reading = false
		}
		if errors.Is(err, io.EOF) {
			break
		}
		head.check(err)
		if rows.Len() < want {
			t.flush()
		}
	}
	head.notePosition()
	head.advance(operator.EndOfTime)
}
