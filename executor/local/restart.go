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

// supervise runs the dataflow, and again from its newest checkpoint for as long as its strategy allows.
func (d *detached) supervise(ctx context.Context) (err error) {
	var folder *checkpoint.Folder
	if path := d.run.Folders.Checkpoints; path != "" {
		folder, err = checkpoint.Claim(checkpoint.Disk{}, path)
		needed := d.status.Interval > 0 || d.run.Restore != nil
		if err != nil && (needed || errors.Is(err, checkpoint.ErrFenced)) {
			return fmt.Errorf("the folder for checkpoints: %w", err)
		}
		if err == nil {
			defer func() { _ = folder.Release() }() // What is left is removed by the next holder.
		}
	}
	var failures []time.Time
	for {
		opts := d.opts
		opts.Checkpoints, err = d.checkpoints(folder)
		if err != nil {
			return err
		}
		err := d.attempt(ctx, opts)
		if err == nil || ctx.Err() != nil || isFinal(err) {
			return err
		}
		s := d.strategy()
		if s.Window > 0 {
			failures = slices.DeleteFunc(failures, func(at time.Time) bool { return time.Since(at).Milliseconds() > s.Window })
		}
		if len(failures) >= s.Attempts {
			return err
		}
		delay := backOff(s, len(failures))
		failures = append(failures, time.Now())
		d.change(func() { d.fail(executor.Restarting, err) })
		select {
		case <-time.After(delay):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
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
	d.mu.Lock()
	defer d.mu.Unlock()
	switch chosen := d.run.Dataflows[d.run.Step].Settings.Restart; {
	case chosen != nil:
		return *chosen
	case d.status.Interval > 0 && (d.status.Completed > 0 || d.run.Restore != nil):
		return defaultRestart
	}
	return plan.Restart{}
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

func (d *detached) attempt(ctx context.Context, opts Options) error {
	var restored string
	if c := opts.Checkpoints; c != nil && c.From != nil {
		restored = c.From.Path
	}
	run := Start(ctx, d.run.Dataflows[d.run.Step], opts)
	d.mu.Lock()
	d.before = d.figures().Rows
	d.current = run
	d.mu.Unlock()
	select {
	case <-run.running:
	case <-run.done:
	}
	select {
	case <-run.running:
		d.change(func() {
			d.status.State = executor.Running
			d.status.Restored = restored
		})
	default:
	}
	return run.Wait()
}
