package reconciler

import (
	"os"
	"path/filepath"
	"slices"
	"time"

	"sluice/control/store"
	"sluice/executor"
	"sluice/internal/state/checkpoint"
)

const (
	// keptRuns is how many of a job's ended runs keep their checkpoints.
	keptRuns = 2
	// fenceLife is how long the folder of a lost run with no checkpoint is kept, so that its server stays fenced off.
	fenceLife = 7 * 24 * time.Hour
)

// WorkspaceState is the folder with all that a workspace's jobs keep on the embedded engine.
func WorkspaceState(state, workspace string) string {
	return filepath.Join(state, "embedded", workspace)
}

// CheckpointsOf is the folder with those of all a job's runs on the embedded engine.
func CheckpointsOf(state, workspace, job string) string {
	return filepath.Join(WorkspaceState(state, workspace), "checkpoints", job)
}

func foldersOf(state string, run *store.Run) executor.Folders {
	within := WorkspaceState(state, run.Workspace)
	return executor.Folders{
		Checkpoints: filepath.Join(CheckpointsOf(state, run.Workspace, run.JobID), run.EngineID),
		Savepoints:  filepath.Join(within, "savepoints", run.JobID),
		Within:      within,
	}
}

// fence stops the server of a lost run, which may only be stalled, from committing anything more. It returns the
// run's newest checkpoint, which the store may not know yet.
func (d *driver) fence() (newest string, err error) {
	folder := d.task().Folders.Checkpoints
	newest, err = checkpoint.Fence(checkpoint.Disk{}, folder)
	if err == nil {
		d.pruneCheckpoints(folder, false)
	}
	return newest, err
}

// mayHaveState reports whether anything could resume the run, which must then be fenced first.
func (d *driver) mayHaveState() bool {
	task := d.task()
	takesCheckpoints := task.Dataflows[task.Step].Settings.CheckpointInterval > 0
	return takesCheckpoints || task.Restore != nil || d.run.Progress.Resume != nil
}

// pruneCheckpoints removes the checkpoints that the end of a run has made useless. Whatever it fails to remove is
// tried again when the next run ends.
func (d *driver) pruneCheckpoints(own string, finished bool) {
	if finished {
		_ = os.RemoveAll(own)
	}
	_ = os.Remove(own) // This succeeds only if it is empty.

	type ended struct {
		folder string
		taken  time.Time
	}
	var runs []ended
	job := filepath.Dir(own)
	entries, _ := os.ReadDir(job)
	for _, e := range entries {
		folder := filepath.Join(job, e.Name())
		newest, err := checkpoint.Newest(checkpoint.Disk{}, folder)
		if err != nil || checkpoint.InUse(checkpoint.Disk{}, folder) {
			continue
		}
		if info, err := os.Stat(newest); err == nil {
			runs = append(runs, ended{folder: folder, taken: info.ModTime()})
		} else if info, err := e.Info(); newest == "" && err == nil && time.Since(info.ModTime()) > fenceLife {
			_ = os.RemoveAll(folder)
		}
	}

	slices.SortFunc(runs, func(a, b ended) int { return b.taken.Compare(a.taken) })
	for _, old := range runs[min(keptRuns, len(runs)):] {
		_ = os.RemoveAll(old.folder)
	}
}
