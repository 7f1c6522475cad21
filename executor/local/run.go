package local

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"sluice/executor"
	"sluice/internal/connector"
	_ "sluice/internal/connector/all" // It registers the connectors, which the engine knows only by their interfaces.
	"sluice/internal/data/calendar"
	"sluice/internal/sql/fn"
	"sluice/internal/sql/plan"
)

// MaxTasks is the most goroutines of one run.
const MaxTasks = 4096

// Run is one dataflow that is running, or has ended.
type Run struct {
	flow       *plan.Dataflow
	opts       Options
	vertices   []*vertex
	account    account
	stateBytes atomic.Int64
	// packetBytes is the size at which a packet is sent, however few rows it has.
	packetBytes int
	queryStart  int64
	outputMu    sync.Mutex
	warned      sync.Map
	done        chan struct{}
	err         error
	// running is closed when every task has opened its operators; unopened counts those that have not.
	running  chan struct{}
	unopened atomic.Int64

	coordinator
}

// Start runs a dataflow until its input ends, something fails, or ctx ends.
func Start(ctx context.Context, d *plan.Dataflow, opts Options) *Run {
	opts.BatchSize = cmp.Or(opts.BatchSize, DefaultBatchSize)
	opts.Pool = cmp.Or(opts.Pool, NewPool(0))
	if opts.Clock == nil {
		opts.Clock = time.Now
	}
	if opts.Env.Stdout == nil {
		opts.Env.Stdout = io.Discard
	}
	opts.Env.Ledger = &connector.Ledger{}
	r := &Run{flow: d, opts: opts, done: make(chan struct{}), running: make(chan struct{})}
	r.account.pool = opts.Pool
	r.requests = make(chan *savepoint)
	r.vertices = layOut(d, cmp.Or(opts.Rescale, d.Settings.Parallelism, opts.Parallelism, 1))
	if d.Settings.Batch {
		r.queryStart = opts.Clock().UnixMilli()
	}
	go func() {
		defer close(r.done)
		r.err = r.execute(ctx)
	}()
	return r
}

// Done is closed when the run has ended, and its goroutines with it.
func (r *Run) Done() <-chan struct{} { return r.done }

// Wait returns why the run ended; nil means that all its input was processed and written, and ErrStopped
// that it has stopped as asked.
func (r *Run) Wait() error {
	<-r.done
	return r.err
}

// Metrics gives the current figures of every operator.
func (r *Run) Metrics() []executor.Vertex {
	report := make([]executor.Vertex, len(r.vertices))
	for i, v := range r.vertices {
		report[i] = v.report()
	}
	return report
}

// Rows counts what has been read and written.
func (r *Run) Rows() executor.RowCounts { return *countRows(r.vertices) }

func (r *Run) execute(parent context.Context) (err error) {
	ctx, cancel := context.WithCancelCause(parent)
	defer cancel(nil)
	defer r.account.close()
	if r.opts.Debug {
		r.account.giveWay(cancel)
	}
	r.opts.Env.Zone, err = calendar.Zone(r.flow.Settings.TimeZone)
	if err != nil {
		return err
	}
	defer func() {
		_ = each(r, sinkOf, func(_ *vertex, c connector.Committer) error {
			c.Close(!r.inDoubt)
			return nil
		})
	}()
	if finished, err := r.claimState(); finished || err != nil {
		return err
	}
	for _, v := range r.vertices {
		if err := v.guard(func() error { return r.connect(v) }); err != nil {
			return err
		}
	}
	r.tasks, err = r.makeTasks(ctx)
	if err != nil {
		return err
	}
	if err := r.resumeConnectors(ctx); err != nil {
		return err
	}
	first := r.firstBarrier()
	r.unopened.Store(int64(len(r.tasks)))
	var wg sync.WaitGroup
	for _, t := range r.tasks {
		wg.Go(func() {
			defer close(t.ended)
			err := t.run()
			for _, s := range t.stages {
				err = cmp.Or(err, s.close())
			}
			if err != nil {
				cancel(err)
			}
		})
	}
	r.coordinate(ctx, cancel, first)
	wg.Wait()
	for _, total := range r.Losses() {
		r.warn(total)
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return r.finish(ctx)
}

// opened is called by each task once its operators are open and restored.
func (r *Run) opened() {
	if r.unopened.Add(-1) > 0 {
		return
	}
	close(r.running)
}

func sourceOf(v *vertex) any { return v.source }
func sinkOf(v *vertex) any   { return v.sink }

// each calls f with the sources or the sinks that are a T, until one fails.
func each[T any](r *Run, end func(*vertex) any, f func(*vertex, T) error) error {
	for _, v := range r.vertices {
		if found, ok := end(v).(T); ok {
			if err := v.guard(func() error { return f(v, found) }); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *Run) warn(message string) {
	if _, repeated := r.warned.LoadOrStore(message, true); !repeated && r.opts.Env.Warn != nil {
		r.opts.Env.Warn(message)
	}
}

// connect makes the source or sink of a vertex, if it has one.
func (r *Run) connect(v *vertex) (err error) {
	env := r.opts.Env
	env.Batch = r.flow.Settings.Batch
	env.Checkpointed = r.interval() > 0
	env.Count = v.counters.add
	env.Warn = r.warn
	env.Memory = connector.Memory{Share: r.bufferBytes, Charge: r.hold}
	v.env = env
	switch op := v.Op.(type) {
	case *plan.Scan:
		v.source, err = connector.NewSource(op, env)
		if pruner, ok := v.source.(connector.Pruner); ok && err == nil {
			pruner.Prune(v.filters())
		}
	case *plan.Values:
		v.source = &values{rows: op.Rows, env: fn.Env{Zone: env.Zone, QueryStart: r.queryStart}}
	case *plan.Sink:
		if op.Table != nil && !r.opts.Debug {
			v.sink, err = connector.NewSink(op, env)
		}
	}
	return err
}

// makeTasks makes a task for each parallel instance of each chain of operators, and the edges between them.
func (r *Run) makeTasks(ctx context.Context) ([]*task, error) {
	var tasks []*task
	var channels int
	stages := map[*vertex][]*stage{}
	for _, v := range r.vertices {
		var gates []*gate
		for i := range v.instances() {
			s := &stage{vertex: v, index: i, meter: &v.meters[i]}
			if v.chained {
				before := stages[v.inputs[0]][i]
				s.task = before.task
				before.next = append(before.next, s)
			} else {
				s.task = newTask(ctx, r, s)
				tasks = append(tasks, s.task)
				if len(v.inputs) > 0 {
					s.task.gate = &gate{task: s.task}
					gates = append(gates, s.task.gate)
				}
			}
			s.task.stages = append(s.task.stages, s)
			stages[v] = append(stages[v], s)
		}
		if len(tasks) > MaxTasks {
			return nil, fmt.Errorf("the job needs more than the limit of %d tasks; lower its parallelism, or split it", MaxTasks)
		}
		for input := 0; gates != nil && input < len(v.inputs); input++ {
			for i, from := range stages[v.inputs[input]] {
				e := connect(from.task, i, v, input, gates)
				from.edges = append(from.edges, e)
				from.task.edges = append(from.task.edges, e)
			}
		}
		for _, g := range gates {
			g.seal()
			channels += len(g.valve.inputs)
		}
	}
	r.packetBytes = int(min(max(r.bufferBytes()/int64(max(channels, 1)*packetsPerChannel), minPacketBytes), maxPacketBytes))
	return tasks, nil
}
