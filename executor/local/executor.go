package local

import (
	"cmp"
	"context"
	"crypto/rand"
	"slices"
	"sync"

	"sluice/executor"
)

// Executor runs jobs in this process.
type Executor struct {
	opts Options
	// news is told the id of a run that has started, ended or taken a savepoint.
	news  func(id string)
	epoch string
	runs  sync.Map // ID -> *detached.
}

// NewExecutor returns an executor whose runs have these options. Without an Env.Stdout, what they
// print is kept in their status.
func NewExecutor(opts Options, news func(id string)) *Executor {
	return &Executor{opts: opts, news: news, epoch: rand.Text()}
}

// Epoch implements executor.Executor.
func (e *Executor) Epoch(context.Context) (string, error) { return e.epoch, nil }

// Submit implements executor.Executor.
func (e *Executor) Submit(ctx context.Context, run *executor.Run) error {
	ctx, cancel := context.WithCancelCause(context.WithoutCancel(ctx))
	d := newDetached(run, e.opts, cancel, func() { e.news(run.ID) })
	if _, known := e.runs.LoadOrStore(run.ID, d); known {
		cancel(nil)
		return nil
	}
	go func() {
		defer cancel(nil)
		d.end(d.supervise(ctx))
	}()
	return nil
}

// with calls f under the lock of a run.
func (e *Executor) with(run *executor.Run, f func(*detached)) error {
	found, ok := e.runs.Load(run.ID)
	if !ok {
		return executor.ErrNotFound
	}
	d := found.(*detached)
	d.mu.Lock()
	defer d.mu.Unlock()
	f(d)
	return nil
}

// Status implements executor.Executor.
func (e *Executor) Status(_ context.Context, run *executor.Run) (s executor.Status, err error) {
	err = e.with(run, func(d *detached) {
		s = d.status
		s.Warnings = slices.Clone(s.Warnings)
		s.Printed = slices.Clone(s.Printed)
		s.Checkpoints = slices.Clone(s.Checkpoints)
		if d.current != nil {
			s.Transfer, s.Dirty = d.current.opts.Env.Ledger.Snapshot()
			s.Warnings = append(s.Warnings, d.current.Losses()...)
		}
	})
	return s, err
}

// Measure implements executor.Executor.
func (e *Executor) Measure(_ context.Context, run *executor.Run) (f executor.Figures, err error) {
	err = e.with(run, func(d *detached) { f = d.figures() })
	return f, err
}

// Savepoint implements executor.Executor.
func (e *Executor) Savepoint(_ context.Context, run *executor.Run, request executor.SavepointRequest) (path string, err error) {
	unknown := e.with(run, func(d *detached) { path, err = d.savepoint(request) })
	return path, cmp.Or(unknown, err)
}

// Cancel implements executor.Executor.
func (e *Executor) Cancel(_ context.Context, run *executor.Run) error {
	return e.with(run, func(d *detached) { d.cancel(nil) })
}

// Release implements executor.Executor.
func (e *Executor) Release(_ context.Context, run *executor.Run) error {
	e.runs.Delete(run.ID)
	return nil
}
