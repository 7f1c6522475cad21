package local

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"sluice/executor"
	"sluice/internal/plan"
)

// What a detached run keeps of its messages.
const (
	maxWarnings     = 50
	maxPrintedLines = 100
	maxPrintedWidth = 2000
)

// Executor runs jobs in this process.
type Executor struct {
	opts Options
	// Ended receives a value, if it has room, whenever a run ends.
	Ended chan struct{}
	runs  sync.Map // ID -> *detached.
}

// NewExecutor returns an executor whose runs have these options. Without an Env.Stdout, what they
// print is kept in their status.
func NewExecutor(opts Options) *Executor { return &Executor{opts: opts, Ended: make(chan struct{}, 1)} }

type detached struct {
	cancel context.CancelFunc
	done   chan struct{}

	mu      sync.Mutex
	current *Run
	// status counts the rows of the dataflows before the current one.
	status executor.Status
}

// Submit implements executor.Executor.
func (e *Executor) Submit(ctx context.Context, run *executor.Run) error {
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	d := &detached{cancel: cancel, done: make(chan struct{}), status: executor.Status{State: executor.Running}}
	if _, known := e.runs.LoadOrStore(run.ID, d); known {
		cancel()
		return nil
	}
	opts := e.opts
	if opts.Parallelism, opts.Env.Warn = run.Parallelism, d.warn; opts.Env.Stdout == nil {
		opts.Env.Stdout = d
	}
	go func() {
		d.run(ctx, run.Dataflows, opts)
		close(d.done)
		select {
		case e.Ended <- struct{}{}:
		default:
		}
	}()
	return nil
}

func (d *detached) run(ctx context.Context, flows []*plan.Dataflow, opts Options) {
	var err error
	for i := 0; i < len(flows) && err == nil; i++ {
		r := Start(ctx, flows[i], opts)
		d.mu.Lock()
		d.status, d.current = d.snapshot(), r
		d.mu.Unlock()
		err = r.Wait()
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	switch {
	case err == nil:
		d.status.State = executor.Finished
	case errors.Is(err, context.Canceled):
		d.status.State = executor.Cancelled
	default:
		d.status.State, d.status.Failure, d.status.Span = executor.Failed, err.Error(), SpanOf(err)
	}
}

func (d *detached) snapshot() executor.Status {
	status := d.status
	status.Warnings, status.Printed = slices.Clone(status.Warnings), slices.Clone(status.Printed)
	if d.current != nil {
		rows := d.current.Rows()
		status.Rows = executor.RowCounts{Read: status.Rows.Read + rows.Read, Written: status.Rows.Written + rows.Written}
	}
	return status
}

func (d *detached) warn(message string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if len(d.status.Warnings) < maxWarnings {
		d.status.Warnings = append(d.status.Warnings, message)
	}
}

// Write keeps the last lines that are printed.
func (d *detached) Write(text []byte) (int, error) {
	lines := bytes.Split(bytes.TrimSuffix(text, []byte("\n")), []byte("\n"))
	d.mu.Lock()
	defer d.mu.Unlock()
	printed := d.status.Printed
	for _, line := range lines[max(len(lines)-maxPrintedLines, 0):] {
		printed = append(printed, strings.ToValidUTF8(string(line[:min(len(line), maxPrintedWidth)]), ""))
	}
	d.status.Printed = slices.Delete(printed, 0, max(len(printed)-maxPrintedLines, 0))
	return len(text), nil
}

// Status implements executor.Executor.
func (e *Executor) Status(_ context.Context, id string) (executor.Status, error) {
	found, ok := e.runs.Load(id)
	if !ok {
		return executor.Status{}, executor.ErrNotFound
	}
	d := found.(*detached)
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.snapshot(), nil
}

// Release implements executor.Executor.
func (e *Executor) Release(ctx context.Context, id string) (executor.Status, error) {
	if found, ok := e.runs.Load(id); ok {
		d := found.(*detached)
		d.cancel()
		select {
		case <-d.done:
		case <-ctx.Done():
			return executor.Status{}, ctx.Err()
		}
	}
	defer e.runs.Delete(id)
	return e.Status(ctx, id)
}
