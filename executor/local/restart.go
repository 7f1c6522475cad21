package local

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"sluice/executor"
	"sluice/internal/connector"
	"sluice/internal/sql/plan"
	"sluice/internal/state/checkpoint"
)

// defaultRestart is for a job that has come as far as a checkpoint, and has chosen no strategy. Unlike Flink's it
// gives up, so that a job which cannot get past a row is seen to have failed.
var defaultRestart = plan.Restart{Attempts: 5, Window: time.Hour.Milliseconds(), Delay: 1000, MaxDelay: 60_000, Factor: 1.5}

// steadyAfter is how long an attempt must run for the outage before it to be over, unless it completes a checkpoint sooner.
const steadyAfter = 10 * time.Second

// supervisor runs a dataflow, and again from its newest checkpoint for as long as its strategy or its patience allows.
type supervisor struct {
	*detached
	folder *checkpoint.Folder
	// failures are the times of those that the strategy counts, and retries counts the attempts of the present outage.
	failures []time.Time
	retries  int
}

func (d *detached) supervise(ctx context.Context) error {
	s := &supervisor{detached: d}
	defer func() {
		if s.folder != nil {
			_ = s.folder.Release() // What is left is removed by the next holder.
		}
	}()
	for {
		if again, err := s.round(ctx); !again {
			return err
		}
	}
}

// round makes one attempt, and pauses if another is to follow.
func (s *supervisor) round(parent context.Context) (again bool, err error) {
	ctx, interrupt := context.WithCancel(parent)
	defer interrupt()
	s.mu.Lock()
	if s.stop != nil {
		interrupt()
	}
	s.interrupt = interrupt
	s.mu.Unlock()

	err = s.attempt(ctx)
	if err == nil || isFinal(err) {
		return false, err
	}
	if ctx.Err() == nil {
		pause, restarts := s.judge(err)
		if !restarts {
			return false, err
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
		}
	}

	if s.stopIfAsked(s.folder) {
		return false, ErrStopped
	}
	return parent.Err() == nil, context.Cause(parent)
}

// claimFolder fails only if the run needs the folder.
func (s *supervisor) claimFolder() error {
	if s.folder != nil || s.run.Folders.Checkpoints == "" {
		return nil
	}
	folder, err := checkpoint.Claim(checkpoint.Disk{}, s.run.Folders.Checkpoints)
	switch {
	case err == nil:
		s.folder = folder
	case s.status.Interval > 0, s.run.Restore != nil, errors.Is(err, checkpoint.ErrFenced):
		return fmt.Errorf("the folder for checkpoints: %w", err)
	}
	return nil
}

// judge records a failure, and says whether a restart follows, and how soon.
func (s *supervisor) judge(err error) (pause time.Duration, restarts bool) {
	defer s.news()
	s.mu.Lock()
	defer s.mu.Unlock()
	defer s.forgetWaitsBut(s.detached)

	if outage := outageOf(err); outage != nil && s.canWait() {
		if s.waits[s.detached] == nil {
			s.retries = 0
			s.fail(executor.Restarting, err)
		}
		s.status.State = executor.Restarting
		s.waits[s.detached] = s.waitFor(outage)
		if s.status.Interval > 0 {
			s.unmended = s.waits[s.detached]
		}
		s.retries++
		return connector.Backoff(s.retries), true
	}

	delete(s.waits, s.detached)
	strategy := s.strategy()
	if strategy.Window > 0 {
		s.failures = slices.DeleteFunc(s.failures, func(at time.Time) bool { return time.Since(at).Milliseconds() > strategy.Window })
	}
	if len(s.failures) >= strategy.Attempts {
		return 0, false
	}
	pause = backOff(strategy, len(s.failures))
	s.failures = append(s.failures, time.Now())
	s.fail(executor.Restarting, err)
	return pause, true
}

// canWait reports whether an outage is met by starting again. That must neither lose state nor write rows twice. A job that has
// never run may have a mistyped address, so it waits only if nobody is waiting for it in turn, or if its script says so.
func (d *detached) canWait() bool {
	switch {
	case d.patience == 0:
		return false
	case d.status.Interval > 0 && (d.run.Restore != nil || d.hasRun && d.resumable() != ""):
		return true
	case d.figures().Rows.Written > 0, d.hasRun && d.run.Dataflows[d.run.Step].Endless():
		return false
	}
	return d.hasRun || d.run.Dataflows[d.run.Step].Settings.OutageTimeout != nil || d.patience == forEver && !d.opts.Attended
}

// backOff is the wait before a restart that follows so many earlier ones.
func backOff(s plan.Restart, earlier int) time.Duration {
	grown := float64(s.Delay) * math.Pow(max(s.Factor, 1), float64(earlier))
	longest := float64(max(s.MaxDelay, s.Delay))
	return time.Duration(min(grown, longest)) * time.Millisecond
}

// isFinal reports whether a restart would be of no use.
func isFinal(err error) bool {
	_, final := errors.AsType[connector.Final](err)
	return final || errors.Is(err, ErrStopped) || errors.Is(err, ErrUnfit) || errors.Is(err, checkpoint.ErrFenced)
}

func (d *detached) strategy() plan.Restart {
	switch chosen := d.run.Dataflows[d.run.Step].Settings.Restart; {
	case chosen != nil:
		return *chosen
	case d.status.Interval > 0 && (d.status.Completed > 0 || d.run.Restore != nil):
		return defaultRestart
	}
	return plan.Restart{}
}

func (d *detached) latest() string {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.status.Latest
}

// checkpoints says what an attempt starts from: the newest state that the folder has, or else what the run was given.
func (d *detached) checkpoints(folder *checkpoint.Folder) (*Checkpoints, error) {
	if folder == nil {
		return nil, nil
	}
	c := &Checkpoints{Folder: folder, Step: d.run.Step, Report: d.noteCheckpoint}
	given := d.run.Restore
	newest, err := checkpoint.Newest(folder.Disk, folder.Path)
	if given != nil {
		c.SkipUnclaimed = given.SkipUnclaimed
	}
	if reported := d.latest(); newest == "" && reported != "" && err == nil {
		return nil, fmt.Errorf("the job's checkpoint %s is gone, and without it rows would be written again", reported)
	}
	if newest != "" {
		c.From, err = checkpoint.Load(folder.Disk, newest)
		if err == nil && c.From.Step != c.Step {
			c.From = nil
		} else if err == nil { // One that was in doubt has not been reported, and is about to be committed.
			d.change(func() { d.status.Latest = newest })
		}
	}
	if err != nil || c.From != nil || given == nil {
		return c, err
	}
	within := d.run.Folders.Within
	path, err := connector.Files{Confined: true, Roots: []string{within}}.Resolve(strings.TrimPrefix(given.Path, "file:"))
	switch {
	case given.Path == "":
		return nil, errors.New("the run before this one has left no checkpoint")
	case within == "":
		path = strings.TrimPrefix(given.Path, "file:")
	case err != nil:
		return nil, fmt.Errorf("%s is not among this workspace's checkpoints and savepoints, which lie in %s", given.Path, within)
	}
	c.SourcesOnly = given.Keep != nil
	c.From, err = checkpoint.Load(folder.Disk, path)
	return c, err
}

func (s *supervisor) attempt(ctx context.Context) (err error) {
	opts := s.opts
	err = s.claimFolder()
	if err == nil {
		opts.Checkpoints, err = s.checkpoints(s.folder)
	}
	if outageOf(err) != nil {
		return err
	}
	if err != nil {
		return connector.Final{Cause: err}
	}

	opts.Env.Proven = s.hasRun // Only this goroutine sets it.
	run := Start(ctx, s.run.Dataflows[s.run.Step], opts)
	s.mu.Lock()
	s.before = s.figures().Rows
	s.current = run
	if c := opts.Checkpoints; c != nil && c.From != nil {
		s.restoring = c.From.Path
	}
	s.mu.Unlock()

	select {
	case <-run.running:
	case <-run.done:
	}
	select {
	case <-run.running:
		s.change(func() {
			s.hasRun = true
			s.status.State = executor.Running
			s.status.Restored = s.restoring
		})
		defer time.AfterFunc(steadyAfter, func() { s.noteOutage(s.detached, nil) }).Stop()
	default:
	}
	return run.Wait()
}
