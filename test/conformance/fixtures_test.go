package conformance

import (
	"encoding/json"
	"errors"
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sluice/executor/local"
	"sluice/internal/connector"
	"sluice/internal/sql/plan"
	"sluice/internal/state/checkpoint"
	"sluice/test/support/flinkcase"
)

var record = flag.String("record", "", "write checkpoints of today's format into this new folder of testdata/checkpoints")

const fixtures = "../../testdata/checkpoints"

// fixture is a script whose input lies beside it, the rows that it gave before its checkpoint, and its final table.
type fixture struct {
	SQL    string
	Before [][]*string
	Table  [][]string
}

func within(folder string) local.Options {
	return local.Options{Env: connector.Env{Files: connector.Files{Roots: []string{folder}}}}
}

func TestReleasedCheckpointsRestore(t *testing.T) {
	if *record != "" {
		recordFixtures(t, filepath.Join(fixtures, *record))
	}
	paths, _ := filepath.Glob(filepath.Join(fixtures, "*", "*.json"))
	if len(paths) == 0 {
		t.Fatal("there are no fixtures")
	}
	for _, path := range paths {
		var f fixture
		text, err := os.ReadFile(path)
		err = errors.Join(err, json.Unmarshal(text, &f))
		if err != nil {
			t.Fatal(err)
		}
		for _, parallelism := range []int{1, 3} {
			got := flinkcase.RunBy(f.SQL, within(filepath.Dir(path)), func(d *plan.Dataflow, o local.Options) error {
				folder, err := checkpoint.Claim(unsyncedDisk{}, t.TempDir())
				// It is a file in format 1, and later a savepoint's folder.
				from, unread := checkpoint.Load(unsyncedDisk{}, strings.TrimSuffix(path, "json")+"chk")
				err = errors.Join(err, unread)
				if err != nil {
					return err
				}
				from.Committed = true // No mark is to be left among the fixtures.
				o.Parallelism = parallelism
				o.Checkpoints = &local.Checkpoints{Folder: folder, From: from}
				return local.Start(t.Context(), d, o).Wait()
			})
			got.Rows = append(slices.Clone(f.Before), got.Rows...)
			if got.Error != nil || !slices.EqualFunc(got.Table(), f.Table, slices.Equal) {
				t.Errorf("%s at parallelism %d gives %v, %v; want %v", path, parallelism, got.Table(), got.Error, f.Table)
			}
		}
	}
}

func recordFixtures(t *testing.T, dir string) {
	declaration := events(t, 1, 90)
	source := strings.Split(declaration[strings.Index(declaration, "'path' = '"):], "'")[3]
	if err := errors.Join(os.Mkdir(dir, 0o750), os.CopyFS(filepath.Join(dir, "input"), os.DirFS(source))); err != nil {
		t.Fatal(err)
	}
	for name, query := range everyOperator() {
		f := fixture{SQL: strings.Replace(declaration, source, "input", 1) + query}
		path := filepath.Join(dir, strings.ReplaceAll(name, " ", "-"))
		before := flinkcase.RunBy(f.SQL, within(dir), func(d *plan.Dataflow, o local.Options) error {
			folder, err := checkpoint.Claim(unsyncedDisk{}, t.TempDir())
			var from *checkpoint.Snapshot
			for _, rows := range []int64{48, 1, 1} { // The later checkpoints add layers.
				if err != nil {
					return err
				}
				o.Checkpoints = &local.Checkpoints{Folder: folder, From: from, StopAfterRows: rows, LayersFrom: 1}
				if err := local.Start(t.Context(), d, o).Wait(); !errors.Is(err, local.ErrStopped) {
					return errors.Join(err, errors.New("it has not stopped"))
				}
				from, err = checkpoint.Load(folder.Disk, folder.Path)
			}
			return checkpoint.Copy(folder.Disk, from.Path, path+".chk", true)
		})
		f.Before = before.Rows
		f.Table = flinkcase.Run(f.SQL, within(dir)).Table()
		text, _ := json.Marshal(f)
		if err := os.WriteFile(path+".json", append(text, '\n'), 0o600); err != nil || before.Error != nil {
			t.Fatal(err, before.Error)
		}
	}
}
