package reconciler

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"sluice/control/store"
	"sluice/executor"
)

// advanceSavepoints triggers the savepoints that are wanted, and records their outcomes. It returns the path of the
// savepoint that stopped the run, and whether that one is still under way.
func (d *driver) advanceSavepoints(ctx context.Context, status executor.Status) (stopPath string, stopping bool, err error) {
	if !d.reread && d.run.Want == "" && !status.State.Ended() { // A pending savepoint would have had the run read again.
		return "", false, nil
	}
	open, err := d.store.OpenSavepoints(ctx, d.run)
	if err != nil {
		return "", false, err
	}
	if d.needsStopSavepoint(status, open) {
		err := d.save(ctx, func(c *store.JobChange, run *store.Run) {
			folder := cmp.Or(status.SavepointFolder, run.Progress.SavepointFolder)
			open = append(open, c.AddSavepoint(run, store.StopSavepoint, folder, ""))
		})
		if err != nil {
			return "", false, err
		}
	}

	for _, p := range open {
		if p.State == store.Pending {
			if err := d.advanceSavepoint(ctx, p, status); err != nil {
				return "", false, err
			}
		}
		if p.Kind == store.StopSavepoint {
			stopPath = p.Path
			stopping = p.State == store.Pending
		}
	}
	return stopPath, stopping, nil
}

func (d *driver) needsStopSavepoint(status executor.Status, open []*store.Savepoint) bool {
	wanted := d.run.Want == store.WantStop || d.run.Want == store.WantDrain
	folderIsKnown := status.State != executor.Starting || status.SavepointFolder != ""
	exists := slices.ContainsFunc(open, func(p *store.Savepoint) bool { return p.Kind == store.StopSavepoint })
	return wanted && !status.State.Ended() && folderIsKnown && !exists
}

func (d *driver) advanceSavepoint(ctx context.Context, p *store.Savepoint, status executor.Status) error {
	var path string
	var err error
	switch {
	case p.Folder == "/"+p.ID:
		err = &executor.Refusal{Message: NoSavepointFolder}
	case status.State == executor.Starting && time.Since(p.Created.Time()) < d.config.Jobs.Start:
		return nil // Only a running job can take one.
	default:
		path, err = d.engine.Savepoint(ctx, d.task(), executor.SavepointRequest{
			Trigger: p.ID,
			Folder:  p.Folder,
			Stop:    p.Kind == store.StopSavepoint,
			Drain:   d.run.Want == store.WantDrain,
		})
	}

	refusal, refused := errors.AsType[*executor.Refusal](err)
	if !refused && path == "" {
		return err
	}
	return d.save(ctx, func(c *store.JobChange, run *store.Run) {
		if refused {
			failSavepoint(c, run, p, d.program.Scrub(refusal.Message))
			return
		}
		p.State = store.Finished
		p.Path = path
		// An embedded savepoint is a copy of a checkpoint, which a newer one may have followed already.
		if !d.embedded || p.Kind == store.StopSavepoint {
			run.Progress.Resume = &executor.Restore{Path: path, Step: run.Progress.Step}
			run.Progress.LastCheckpoint = status.Latest // It is not newer.
		}
		c.SaveSavepoint(p)
		c.Note(run, store.SavepointTaken, "a savepoint was written to %s", path)
	})
}

// NoSavepointFolder is the refusal of a savepoint that has no place.
const NoSavepointFolder = "there is no folder for savepoints; set execution.checkpointing.savepoint-dir in the cluster's config"

// failSavepoint leaves the run as it is, so whatever was to follow its stop is called off.
func failSavepoint(c *store.JobChange, run *store.Run, p *store.Savepoint, why string) {
	p.State = store.Failed
	p.Error = why
	c.SaveSavepoint(p)
	c.Note(run, store.SavepointFailed, "%s", why)
	if p.Kind != store.StopSavepoint || run.Want == store.WantCancel || run.State.Ended() {
		return
	}
	run.Want = ""
	if next := successor(c, run); next != nil {
		abortWaiting(c, next, store.Failed, "the run before it could not be stopped with a savepoint, and goes on: "+why)
	}
}
