package local

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"sluice/executor"
)

// What a detached run keeps of its messages and its past.
const (
	maxWarnings     = 50
	maxPrintedLines = 100
	maxPrintedWidth = 2000
	maxHistory      = 10
)

// detached is what an Executor knows of a run, through all its restarts.
type detached struct {
	run    *executor.Run
	opts   Options
	cancel context.CancelCauseFunc
	news   func()

	mu sync.Mutex
	// interrupt ends the current attempt, or the pause after it. restoring is the state that it has started from.
	interrupt context.CancelFunc
	restoring string
	// stop is a request that is to be answered with the last checkpoint.
	stop *executor.SavepointRequest
	// hasRun says that an attempt has opened all its tables.
	hasRun bool
	// current is the latest attempt, and before counts the rows of the earlier ones.
	current *Run
	before  executor.RowCounts
	status  executor.Status
	// savepoints are by their trigger. One that is under way is nil.
	savepoints map[string]*error
	outages
}

func newDetached(run *executor.Run, opts Options, cancel context.CancelCauseFunc, news func()) *detached {
	d := &detached{run: run, cancel: cancel, news: news, savepoints: map[string]*error{}}
	d.status = executor.Status{State: executor.Starting, SavepointFolder: run.Folders.Savepoints}
	if run.Folders.Checkpoints != "" {
		d.status.Interval = time.Duration(run.Dataflows[run.Step].Settings.CheckpointInterval) * time.Millisecond
	}
	opts.Parallelism = run.Parallelism
	opts.Rescale = run.Rescale
	d.patience = patience(run.Dataflows[run.Step])
	d.waits = map[any]*executor.Wait{}
	opts.Env.Patient = d.patience != 0
	opts.Env.OnOutage = d.noteOutage
	opts.Env.Warn = d.warn
	if opts.Env.Stdout == nil {
		opts.Env.Stdout = d
	}
	d.opts = opts
	return d
}

// change calls f under the lock, and tells the executor's owner.
func (d *detached) change(f func()) {
	d.mu.Lock()
	f()
	d.mu.Unlock()
	d.news()
}

func newestFirst[T any](history []T, newest T) []T {
	return append([]T{newest}, history[:min(len(history), maxHistory-1)]...)
}

func (d *detached) fail(state executor.State, err error) {
	d.status.State = state
	exception := executor.Exception{Time: time.Now().UTC(), Message: err.Error(), Span: SpanOf(err)}
	d.status.Exceptions = newestFirst(d.status.Exceptions, exception)
}

func (d *detached) end(err error) {
	d.change(func() {
		d.forgetWaitsBut(nil)
		if err != nil && !errors.Is(err, ErrStopped) {
			d.refuseSavepoints()
		}
		switch {
		case err == nil, errors.Is(err, ErrStopped):
			d.status.State = executor.Finished
		case errors.Is(err, context.Canceled):
			d.status.State = executor.Cancelled
		default:
			d.fail(executor.Failed, err)
		}
	})
}

func (d *detached) figures() executor.Figures {
	if d.current == nil {
		return executor.Figures{}
	}
	rows := d.current.Rows()
	rows.Read += d.before.Read
	rows.Written += d.before.Written
	return executor.Figures{Rows: rows, Vertices: d.current.Metrics()}
}

func (d *detached) noteCheckpoint(c executor.Checkpoint) {
	d.mu.Lock()
	s := &d.status
	if len(s.Checkpoints) > 0 && s.Checkpoints[0].Number == c.Number {
		s.Checkpoints = s.Checkpoints[1:]
	}
	s.Checkpoints = newestFirst(s.Checkpoints, c)
	if c.State == "failed" {
		s.FailedCheckpoints++
	}
	if c.State == "completed" {
		s.Latest = c.Path
		if !c.Opening {
			d.unmended = nil
			s.Completed++
			s.CompletedAt = time.Now().UTC()
		}
	}
	d.mu.Unlock()
	if c.State == "completed" && !c.Opening {
		d.noteOutage(d, nil)
	}
}

func (d *detached) warn(message string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if len(d.status.Warnings) < maxWarnings && !slices.Contains(d.status.Warnings, message) {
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
