package local

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync/atomic"
	"syscall"
	"time"

	"sluice/executor"
	"sluice/internal/base/failpoint"
	"sluice/internal/connector"
	"sluice/internal/state/checkpoint"
)

const (
	defaultRetained = 3
	// commitTimeout bounds a commit, which goes on when the run is cancelled.
	commitTimeout = time.Minute
)

// ErrStopped is the end of a run that has stopped with a savepoint.
var ErrStopped = errors.New("the run has stopped with a savepoint")

// coordinator is the part of a run that takes checkpoints, one at a time.
type coordinator struct {
	tasks    []*task
	requests chan *savepoint
	// barrier is the latest, which sources look for between two reads.
	barrier  atomic.Pointer[barrier]
	draining atomic.Bool
	drain    *savepoint
	// plan is the dataflow as checkpoints hold it.
	plan json.RawMessage
	// stored says that the job has a checkpoint, of this run or an earlier one.
	stored bool
	// inDoubt says that a checkpoint may hold rows which the sinks have not published.
	inDoubt bool

	layering
}

// savepoint is a request for a checkpoint, which is copied to folder if there is one.
type savepoint struct {
	folder      string
	stop, drain bool
	// outcome, if set, has room for one value.
	outcome chan error
	// taken is set by whichever comes first: the checkpoint that answers the request, or its withdrawal.
	taken atomic.Bool
}

// withdraw reports whether the request is now void. A drain cannot be undone.
func (s *savepoint) withdraw() bool { return !s.drain && s.taken.CompareAndSwap(false, true) }

func (s *savepoint) answer(err error) {
	if s != nil && s.outcome != nil {
		s.outcome <- err
	}
}

// Savepoint takes one, and waits for it.
func (r *Run) Savepoint(request executor.SavepointRequest) error {
	s, err := r.newSavepoint(request)
	if err != nil {
		return err
	}
	return r.await(s)
}

func (r *Run) newSavepoint(request executor.SavepointRequest) (*savepoint, error) {
	switch {
	case r.opts.Checkpoints == nil:
		return nil, errors.New("the run has no folder for its state")
	case request.Drain && r.flow.Settings.Batch:
		return nil, errors.New("a batch job cannot be drained, since its results would be those of a part of its input")
	}
	return &savepoint{
		folder:  request.Folder,
		stop:    request.Stop,
		drain:   request.Stop && request.Drain,
		outcome: make(chan error, 1),
	}, nil
}

func (r *Run) await(s *savepoint) error {
	select {
	case r.requests <- s:
	case <-r.done:
	}
	select {
	case err := <-s.outcome:
		return err
	case <-r.done:
		if len(s.outcome) > 0 {
			return <-s.outcome
		}
		return fmt.Errorf("the run has ended before its savepoint: %w", cmp.Or(r.err, errors.New("it has finished")))
	}
}

// offer makes a request if the coordinator is free for it.
func (r *Run) offer(s *savepoint) {
	select {
	case r.requests <- s:
	default:
		runtime.Gosched()
	}
}

// interval is the time between two checkpoints, or 0 if the run takes none unasked.
func (r *Run) interval() time.Duration {
	if r.opts.Checkpoints == nil {
		return 0
	}
	return time.Duration(r.flow.Settings.CheckpointInterval) * time.Millisecond
}

// held gives checkpoint.ErrFenced once another process has taken the job over.
func (r *Run) held() error {
	if r.opts.Checkpoints == nil {
		return nil
	}
	return r.opts.Checkpoints.Folder.Held()
}

// firstBarrier goes ahead of all rows, so that a job can resume wherever it is interrupted. A restored checkpoint
// serves as well, if it knows where each source starts, and each task that may leave something uncommitted.
func (r *Run) firstBarrier() *barrier {
	unknown := func(v *vertex) bool {
		if v.saved == nil {
			return v.source != nil || v.sink != nil
		}
		return v.sink != nil && len(v.saved.Instances) < v.instances()
	}
	if r.interval() == 0 || r.stored && !slices.ContainsFunc(r.vertices, unknown) {
		return nil
	}
	b := r.trigger(nil)
	b.opening = true // No task runs yet.
	return b
}

// coordinate takes checkpoints until every task has ended, starting with b if that is not nil.
func (r *Run) coordinate(ctx context.Context, cancel context.CancelCauseFunc, b *barrier) {
	defer r.endCompaction()
	var due <-chan time.Time
	for waiting := r.tasks; len(waiting) > 0 && ctx.Err() == nil; {
		if b != nil {
			stored, err := r.complete(ctx, b, false)
			if err != nil {
				cancel(err)
			}
			close(b.settled)
			if stored && r.interval() > 0 {
				r.acknowledge(ctx, b)
			}
			if stored && err == nil {
				r.compactIfNeeded(ctx, b)
			}
			b = nil
			due = nil
			continue
		}
		if due == nil && r.interval() > 0 {
			due = time.After(r.interval())
		}
		select {
		case <-waiting[0].ended:
			waiting = waiting[1:]
		case <-due:
			b = r.trigger(nil)
		case s := <-r.requests:
			if s.drain {
				r.drain = s
				r.draining.Store(true)
				r.wakeSources()
				return
			}
			b = r.trigger(s)
		}
	}
}

// trigger begins a checkpoint, whose barrier the sources pick up.
func (r *Run) trigger(request *savepoint) *barrier {
	c := r.opts.Checkpoints
	b := &barrier{writer: c.Folder.Begin(), started: time.Now().UTC(), request: request, settled: make(chan struct{})}
	b.base = r.takeBase()
	b.manifest = &checkpoint.Manifest{
		Time:       b.started,
		Step:       c.Step,
		Plan:       r.plan,
		QueryStart: r.queryStart,
		Operators:  map[string]*checkpoint.Operator{},
	}
	for _, v := range r.vertices {
		b.manifest.Operators[v.ID] = &checkpoint.Operator{Instances: make([]checkpoint.Instance, v.instances())}
	}
	r.report(b, "pending", "", nil)
	r.barrier.Store(b)
	r.wakeSources()
	return b
}

func (r *Run) wakeSources() {
	for _, t := range r.tasks {
		t.rest.Wake()
	}
}

// gather waits until every task has passed the barrier, and saves those that have ended instead.
func (r *Run) gather(ctx context.Context, b *barrier) error {
	for _, t := range r.tasks {
		select {
		case <-t.passed:
			continue
		case <-t.ended:
		}
		if len(t.passed) > 0 {
			<-t.passed
			continue
		}
		for _, s := range t.stages {
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
			err := s.guard(func() error {
				s.save(b)
				return nil
			})
			if err != nil {
				return err
			}
		}
	}
	return context.Cause(ctx)
}

// complete stores a checkpoint, and has the sinks commit. One that cannot be stored fails alone, unless it is
// the last. The error ends the run.
func (r *Run) complete(ctx context.Context, b *barrier, last bool) (stored bool, err error) {
	defer b.writer.Discard()
	err = r.gather(ctx, b)
	if err == nil {
		err = each(r, sinkOf, func(v *vertex, c connector.Committer) (err error) {
			b.manifest.Operators[v.ID].Prepared, err = c.Prepare(last && r.drain == nil)
			return err
		})
	}
	if err != nil {
		r.report(b, "failed", "", err)
		return false, err
	}
	failpoint.CheckpointPrepared.Reach()
	r.opts.Env.Ledger.Note(func(t *connector.Transfer) {
		b.manifest.StartLocation = t.StartLocation
		b.manifest.EndLocation = t.EndLocation
	})
	path, err := b.store()
	r.inDoubt = err == nil || errors.Is(err, checkpoint.ErrInDoubt)
	if err != nil {
		r.report(b, "failed", "", err)
		err = fmt.Errorf("a checkpoint has failed: %w", err)
		if last || r.inDoubt || errors.Is(err, checkpoint.ErrFenced) {
			return false, err
		}
		b.request.answer(err)
		if b.request == nil {
			r.opts.Env.ReportOutage(r, connector.MarkOutage(connector.OwnDisk, err))
			r.warnOfFailure("a checkpoint", "the job goes on, and commits nothing until one succeeds", errors.Unwrap(err))
		}
		return false, nil
	}
	failpoint.CheckpointStored.Reach()
	r.opts.Env.ReportOutage(r, nil)
	r.stored = true
	r.base = b.manifest
	r.report(b, "completed", path, nil)
	if err := r.commit(ctx); err != nil {
		return false, err
	}
	return true, r.settle(b, path)
}

// warnOfFailure leaves out the file's name, so that the warning is given once.
func (r *Run) warnOfFailure(what, outlook string, err error) {
	where := ""
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		where = " in " + r.opts.Checkpoints.Folder.Path
		err = errno
	}
	r.warn(fmt.Sprintf("%s has failed%s: %v; %s", what, where, err, outlook))
}

func (r *Run) commit(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), commitTimeout)
	defer cancel()
	err := each(r, sinkOf, func(_ *vertex, c connector.Committer) error { return c.Commit(ctx) })
	r.inDoubt = r.inDoubt && err != nil
	return err
}

// settle records a commit, removes old checkpoints, and answers the request for a savepoint.
// It gives ErrStopped if the run is to stop.
func (r *Run) settle(b *barrier, path string) error {
	folder := r.opts.Checkpoints.Folder
	failpoint.CheckpointCommitted.Reach()
	// Without the mark a restore only repeats the commit, and the next checkpoint prunes again.
	_ = checkpoint.MarkCommitted(folder.Disk, path)
	failpoint.CheckpointMarked.Reach()
	_ = checkpoint.Prune(folder.Disk, folder.Path, cmp.Or(r.flow.Settings.Retained, defaultRetained))
	if r.compacted == nil { // A compaction reads older files, and no checkpoint refers to its own yet.
		_ = folder.PruneLayers()
	}
	s := b.request
	if s == nil || !s.taken.CompareAndSwap(false, true) {
		return nil
	}
	var err error
	if s.folder != "" {
		err = checkpoint.Copy(folder.Disk, path, s.folder, true)
	}
	s.answer(err)
	if s.drain || s.stop && err == nil {
		return cmp.Or(err, ErrStopped)
	}
	return nil
}

// acknowledge only warns of a failure, since a restore does not depend on it.
func (r *Run) acknowledge(ctx context.Context, b *barrier) {
	_ = each(r, sourceOf, func(v *vertex, a connector.Acknowledger) error {
		if err := a.Acknowledge(context.WithoutCancel(ctx), positions(b.manifest.Operators[v.ID])); err != nil {
			v.env.Warn(err.Error())
		}
		return nil
	})
}

// finish publishes what is left once every task has ended well. A job that could be resumed first takes a
// checkpoint, or else a crash in the middle would write those rows again.
func (r *Run) finish(ctx context.Context) error {
	if !r.stored && r.interval() == 0 && r.drain == nil {
		return r.finishWithoutCheckpoint(ctx)
	}
	b := r.trigger(r.drain)
	stored, err := r.complete(ctx, b, true)
	if stored && r.interval() > 0 {
		r.acknowledge(ctx, b)
	}
	if err == nil {
		err = r.endSinks(ctx)
	}
	if err != nil {
		return err
	}
	folder := r.opts.Checkpoints.Folder
	b.manifest.Finished = true
	_, err = folder.Begin().Complete(b.manifest)
	if err == nil {
		_ = checkpoint.Prune(folder.Disk, folder.Path, 2) // The one before is what the run last reported.
		_ = folder.PruneLayers()
	} else if !errors.Is(err, checkpoint.ErrFenced) {
		r.vertices[0].env.Warn("the job has finished, which could not be recorded in its checkpoints: " + err.Error())
		return nil
	}
	return err
}

func (r *Run) finishWithoutCheckpoint(ctx context.Context) error {
	fenced := r.held()
	unprepared := each(r, sinkOf, func(_ *vertex, c connector.Committer) error {
		_, err := c.Prepare(true)
		return err
	})
	if err := cmp.Or(fenced, unprepared); err != nil {
		return err
	}
	if err := r.commit(ctx); err != nil {
		return err
	}
	return r.endSinks(ctx)
}

func (r *Run) endSinks(ctx context.Context) error {
	return each(r, sinkOf, func(_ *vertex, b connector.Bracketed) error { return b.End(ctx) })
}

func (r *Run) report(b *barrier, state, path string, err error) {
	c := executor.Checkpoint{
		Number:    b.writer.Number,
		State:     state,
		Savepoint: b.request != nil,
		Started:   b.started,
		Path:      path,
		Opening:   b.opening,
	}
	if state != "pending" {
		c.Millis = time.Since(b.started).Milliseconds()
		c.Bytes = b.writer.Size()
	}
	if err != nil {
		c.Error = err.Error()
	}
	if report := r.opts.Checkpoints.Report; report != nil {
		report(c)
	}
}
