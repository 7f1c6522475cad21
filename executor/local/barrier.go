package local

import (
	"cmp"
	"errors"
	"sync/atomic"
	"time"

	"sluice/executor/local/internal/operator"
	"sluice/internal/connector"
	"sluice/internal/state"
	"sluice/internal/state/checkpoint"
)

// barrier is a checkpoint under way. It travels with the rows, and each task saves its state as it passes.
type barrier struct {
	writer   *checkpoint.Writer
	manifest *checkpoint.Manifest
	// base is the checkpoint before, if this one may add layers to it.
	base    *checkpoint.Manifest
	started time.Time
	// request is nil for a checkpoint that nobody has asked for.
	request *savepoint
	// opening says that it goes ahead of all the run's rows.
	opening bool
	// failure is why an instance could not be saved.
	failure atomic.Pointer[error]
	// settled is closed when the checkpoint has been committed, or has failed.
	settled chan struct{}
}

// pass saves the task's state, and sends the barrier on. A task whose sink commits then waits for the outcome, so that
// after a crash at most one of its commits has an unknown result. Every task waits if the run is to stop.
func (t *task) pass(b *barrier) {
	t.head.notePosition()
	for _, e := range t.edges {
		e.sendBarrier(b)
	}
	waits := b.request != nil && b.request.stop
	for _, s := range t.stages {
		t.current = s
		if sink, ok := s.op.(tableSink); ok {
			s.check(sink.flush(true))
		}
		_, commits := s.sink.(connector.Committer)
		waits = waits || commits
		s.save(b)
	}
	t.current = t.head
	t.passed <- struct{}{}
	if !waits {
		return
	}
	select {
	case <-b.settled:
	case <-t.ctx.Done():
	}
	t.checkCancelled()
}

// notePosition asks the reader now, since it may be closed by the time of a checkpoint.
func (s *stage) notePosition() {
	if s.task.reader == nil || s.task.job.opts.Checkpoints == nil {
		return
	}
	if reader, ok := s.task.reader.(connector.Positioned); ok {
		s.position, s.noPosition = reader.Position()
	} else {
		s.noPosition = errors.New("its connector cannot go on from a checkpoint")
	}
}

// save is called by the stage's task or, once that has ended, by the coordinator.
func (s *stage) save(b *barrier) {
	saved := &b.manifest.Operators[s.ID].Instances[s.index]
	// Draining ends time, but not the input.
	inputEnded := s.ctx.Watermark == operator.EndOfTime && !s.task.job.draining.Load()
	*saved = checkpoint.Instance{
		Ended:     s.exhausted || inputEnded,
		Watermark: s.ctx.Watermark,
		Position:  s.position,
		Rows:      s.rowsRead,
	}
	if s.noPosition != nil && !saved.Ended {
		b.failure.Store(new(s.failure(s.noPosition)))
	}
	if a, ok := s.op.(*assigner); ok {
		saved.Watermark = a.emitted
		saved.Progress = a.current
	}
	if s.stateful != nil && !saved.Ended {
		s.saveState(b, saved)
	}
}

// defaultLayersFrom lets a job with little state have each checkpoint in one file.
const defaultLayersFrom = 1 << 20

func (s *stage) saveState(b *barrier, saved *checkpoint.Instance) {
	saving := state.Saving{Put: b.writer.Add, Checkpoint: b.writer.Number}
	saved.Layered = s.stateful.Size() >= cmp.Or(s.task.job.opts.Checkpoints.LayersFrom, defaultLayersFrom)
	if saved.Layered {
		saving.Put = b.writer.AddLayer
		saving.Track = true
		saving.Earlier = s.layersIn(b.base)
	}
	w := state.NewWriter(saving)
	s.stateful.Save(w)
	saved.Sections = w.Sections()
}

// layersIn gives the instance's sections in a checkpoint of the same plan, if it can add to them. It takes nil.
func (s *stage) layersIn(base *checkpoint.Manifest) []state.Section {
	if base == nil {
		return nil
	}
	instances := base.Operators[s.ID].Instances
	if len(instances) != s.instances() || !instances[s.index].Layered {
		return nil
	}
	return instances[s.index].Sections
}

// store completes the checkpoint's file, unless an instance could not be saved.
func (b *barrier) store() (path string, err error) {
	if failure := b.failure.Load(); failure != nil {
		return "", *failure
	}
	return b.writer.Complete(b.manifest)
}
