package conformance

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"sluice/executor"
	"sluice/executor/local"
	"sluice/internal/state/checkpoint"
)

// fullDisk refuses one of the calls that change it: the one with which left reaches zero.
type fullDisk struct {
	unsyncedDisk
	left *atomic.Int64
}

type fullFile struct {
	checkpoint.File
	disk fullDisk
}

func (d fullDisk) try(call func() error) error {
	if d.left.Add(-1) == 0 {
		return syscall.ENOSPC
	}
	return call()
}

func (d fullDisk) SyncDir(string) error { return d.try(func() error { return nil }) }
func (f fullFile) Sync() error          { return f.disk.SyncDir("") }

func (d fullDisk) Rename(from, to string) error {
	return d.try(func() error { return d.unsyncedDisk.Rename(from, to) })
}

func (d fullDisk) Create(path string) (f checkpoint.File, err error) {
	err = d.try(func() (err error) {
		f, err = d.unsyncedDisk.Create(path)
		return err
	})
	if err != nil {
		return nil, err
	}
	return fullFile{f, d}, nil
}

func (f fullFile) Write(data []byte) (int, error) {
	if err := f.Sync(); err != nil {
		n, _ := f.File.Write(data[:len(data)/2])
		return n, err
	}
	return f.File.Write(data)
}

func TestAFullDiskFailsTheCheckpointAndNotTheData(t *testing.T) {
	survived := 0
	for refused := int64(1); ; refused++ {
		out := t.TempDir()
		disk := fullDisk{left: new(atomic.Int64)}
		dataflow := jobOf(t, fmt.Sprintf(`SET 'execution.checkpointing.interval' = '1 h';
			CREATE TABLE dst (n INT) WITH ('connector' = 'filesystem', 'format' = 'csv', 'path' = '%s');
			INSERT INTO dst SELECT n FROM (
				SELECT n, ROW_NUMBER() OVER (PARTITION BY n ORDER BY PROCTIME()) r FROM (VALUES (1), (2), (1), (3), (2)) t(n)
			) WHERE r = 1`, out))
		folder, err := checkpoint.Claim(disk, t.TempDir())
		disk.left.Store(refused)
		if err != nil {
			t.Fatal(err)
		}
		for {
			failed := false
			c := &local.Checkpoints{Folder: folder, StopAfterRows: 2, LayersFrom: 1}
			c.Report = func(taken executor.Checkpoint) { failed = failed || taken.State == "failed" }
			if newest, _ := checkpoint.Newest(disk, folder.Path); newest != "" {
				c.From, err = checkpoint.Load(disk, newest)
				if err != nil {
					t.Fatal(err)
				}
			}
			err := local.Start(t.Context(), dataflow, local.Options{Checkpoints: c}).Wait()
			if err == nil {
				break
			}
			if !errors.Is(err, local.ErrStopped) && !errors.Is(err, syscall.ENOSPC) {
				t.Fatalf("with call %d refused: %v", refused, err)
			}
			if failed && errors.Is(err, local.ErrStopped) {
				survived++
			}
		}
		rows := sortedWords(t, filepath.Join(out, "*"))
		if strings.Join(rows, " ") != "1 2 3" {
			t.Fatalf("with call %d refused, the rows are %v", refused, rows)
		}
		if disk.left.Load() > 0 {
			break
		}
	}
	if survived == 0 {
		t.Fatal("no run has outlived a checkpoint that failed")
	}
}
