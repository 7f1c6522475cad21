package conformance

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"sluice/executor"
	"sluice/executor/local"
	"sluice/internal/sql/plan"
	"sluice/internal/state/checkpoint"
	"sluice/test/support/flinkcase"
)

// runWithLayers takes checkpoints as fast as it can, stops after some rows, and gives the rest from a copy of the last checkpoint.
func runWithLayers(t *testing.T, script string, rows int64, inspect func(taken executor.Checkpoint)) flinkcase.Answer {
	script = "SET 'execution.checkpointing.interval' = '1 ms';" + script
	return flinkcase.RunBy(script, local.Options{BatchSize: 1}, func(d *plan.Dataflow, o local.Options) error {
		folder, err := checkpoint.Claim(unsyncedDisk{}, t.TempDir())
		if err != nil {
			return err
		}
		o.Checkpoints = &local.Checkpoints{Folder: folder, StopAfterRows: rows, LayersFrom: 1, Report: inspect}
		if err := local.Start(t.Context(), d, o).Wait(); !errors.Is(err, local.ErrStopped) {
			return errors.Join(err, errors.New("it has not stopped"))
		}
		newest, _ := checkpoint.Newest(folder.Disk, folder.Path)
		savepoint := t.TempDir()
		if err := errors.Join(checkpoint.Copy(folder.Disk, newest, savepoint, true), os.RemoveAll(folder.Path)); err != nil {
			return err
		}

		o.Checkpoints = &local.Checkpoints{}
		o.Checkpoints.From, err = checkpoint.Load(unsyncedDisk{}, savepoint)
		if err == nil {
			o.Checkpoints.Folder, err = checkpoint.Claim(unsyncedDisk{}, t.TempDir())
		}
		if err != nil {
			return err
		}
		return local.Start(t.Context(), d, o).Wait()
	})
}

func TestCheckpointsBuildOnEachOtherAndAreCompacted(t *testing.T) {
	const script = `CREATE TABLE e (n INT) WITH ('connector' = 'datagen', 'rows-per-second' = '1000',
			'fields.n.kind' = 'sequence', 'fields.n.start' = '1', 'fields.n.end' = '2000');
		SELECT COUNT(*), SUM(c), SUM(s) FROM (SELECT COUNT(*) c, SUM(n) s FROM e GROUP BY MOD(n, 700))`
	var mu sync.Mutex
	var mostFiles, compactions int
	got := runWithLayers(t, script, 1500, func(taken executor.Checkpoint) {
		files, _ := filepath.Glob(filepath.Dir(taken.Path) + "/state-*")
		mu.Lock()
		defer mu.Unlock()
		mostFiles = max(mostFiles, len(files))
		compactions += strings.Count(fmt.Sprint(files), "merged")
	})
	if table := fmt.Sprint(got.Table(), got.Error); table != "[[+I 700 2000 2001000]] <nil>" || compactions == 0 || mostFiles > 140 {
		t.Fatalf("with at most %d files, and %d sights of a compaction: %s", mostFiles, compactions, table)
	}
}

func TestADamagedLayerIsRefused(t *testing.T) {
	for name, damage := range map[string]func(path string, content []byte) error{
		"missing": func(path string, _ []byte) error { return os.Remove(path) },
		"short":   func(path string, content []byte) error { return os.WriteFile(path, content[:len(content)-1], 0o600) },
		"changed": func(path string, content []byte) error { return os.WriteFile(path, make([]byte, len(content)), 0o600) },
	} {
		folder := filepath.Join(t.TempDir(), "savepoint")
		copied := os.CopyFS(folder, os.DirFS(fixtures+"/2/top.chk"))
		content, unread := os.ReadFile(folder + "/state-3")
		if err := errors.Join(copied, unread, damage(folder+"/state-3", content)); err != nil {
			t.Fatal(err)
		}
		if _, err := checkpoint.Load(unsyncedDisk{}, folder); err == nil || !strings.Contains(err.Error(), "state-3") {
			t.Errorf("a %s layer gives %v", name, err)
		}
	}
}

// BenchmarkCheckpointOfAHundredth builds 1 GiB of state, changes one key in a hundred, and reports what the next checkpoint writes.
func BenchmarkCheckpointOfAHundredth(b *testing.B) {
	const keys = 1 << 20
	script := fmt.Sprintf(`CREATE TABLE e (n INT) WITH ('connector' = 'datagen', 'rows-per-second' = '100000000',
			'fields.n.kind' = 'sequence', 'fields.n.start' = '0', 'fields.n.end' = '2000000000');
		SELECT COUNT(*) FROM (SELECT LAST_VALUE(RPAD(CAST(n AS STRING), 1024, 'x')) s FROM e
			GROUP BY CASE WHEN n < %[1]d THEN n ELSE MOD(n * 100, %[1]d) END) WHERE CHAR_LENGTH(s) > 0`, keys)
	for b.Loop() {
		folder, err := checkpoint.Claim(checkpoint.Disk{}, b.TempDir())
		if err != nil {
			b.Fatal(err)
		}
		var from *checkpoint.Snapshot
		var sizes []float64
		for _, rows := range []int64{keys, keys / 100} {
			var last executor.Checkpoint
			c := &local.Checkpoints{Folder: folder, From: from, StopAfterRows: rows, Report: func(c executor.Checkpoint) { last = c }}
			ran := flinkcase.Run(script, local.Options{Checkpoints: c})
			from, err = checkpoint.Load(folder.Disk, last.Path)
			if err != nil {
				b.Fatal(ran.Error, err)
			}
			sizes = append(sizes, float64(last.Bytes))
		}
		b.ReportMetric(sizes[0]/(1<<20), "state-MiB")
		b.ReportMetric(100*sizes[1]/sizes[0], "%-written")
	}
}
