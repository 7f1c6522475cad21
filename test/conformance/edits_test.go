package conformance

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"sluice/executor"
	"sluice/executor/local"
	"sluice/internal/sql/plan"
	"sluice/internal/state/checkpoint"
)

// edited is a job whose SQL changes between its runs. Its table src has the numbers 1 to 4, and a and b are sinks.
type edited struct {
	*testing.T
	dir      string
	folder   *checkpoint.Folder
	warnings []string
	taken    []executor.Checkpoint
}

func newEdited(t *testing.T, disk checkpoint.FS) *edited {
	e := &edited{T: t, dir: t.TempDir()}
	var err error
	e.folder, err = checkpoint.Claim(disk, t.TempDir())
	for name, rows := range map[string]string{"src": "1\n2\n3\n4\n", "other": "5\n6\n7\n8\n"} {
		err = errors.Join(err, os.WriteFile(filepath.Join(e.dir, name), []byte(rows), 0o600))
	}
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func (e *edited) plan(statements string) *plan.Dataflow {
	sql := "SET 'execution.checkpointing.interval' = '1 h';"
	for _, name := range []string{"src", "a", "b"} {
		sql += fmt.Sprintf("CREATE TABLE %s (n INT) WITH ('connector' = 'filesystem', 'format' = 'csv', 'path' = '%[1]s');", name)
	}
	return jobOf(e, sql+statements)
}

// run goes on from the newest checkpoint, for so many rows or, with 0, to the end.
func (e *edited) run(statements string, rows int64) (err error) {
	o := within(e.dir)
	o.Env.Warn = func(message string) { e.warnings = append(e.warnings, message) }
	o.Checkpoints = &local.Checkpoints{Folder: e.folder, StopAfterRows: rows}
	o.Checkpoints.Report = func(c executor.Checkpoint) { e.taken = append(e.taken, c) }
	if newest, _ := checkpoint.Newest(e.folder.Disk, e.folder.Path); newest != "" {
		o.Checkpoints.From, err = checkpoint.Load(e.folder.Disk, newest)
		if err != nil {
			return err
		}
	}
	return local.Start(e.Context(), e.plan(statements), o).Wait()
}

func (e *edited) ends(got, want error) {
	e.Helper()
	if !errors.Is(got, want) {
		e.Fatalf("the run has ended with %v; want %v", got, want)
	}
}

func (e *edited) holds(sink, want string) {
	rows := sortedWords(e, filepath.Join(e.dir, sink, "part-*"))
	if strings.Join(rows, " ") != want {
		e.Helper()
		e.Errorf("%s holds %v; want %s", sink, rows, want)
	}
}

const (
	intoA       = "INSERT INTO a SELECT n FROM src"
	intoB       = "INSERT INTO b SELECT n FROM src"
	lenient     = " /*+ OPTIONS('csv.ignore-parse-errors' = 'true') */;"
	inBatchMode = "SET 'execution.runtime-mode' = 'batch';"
)

func TestPositionsFollowTheSinksThatTheyFeed(t *testing.T) {
	const other = " /*+ OPTIONS('path' = 'other') */;"
	const otherLenient = " /*+ OPTIONS('path' = 'other', 'csv.ignore-parse-errors' = 'true') */;"
	for _, c := range []struct{ name, before, after, b string }{
		{"a shared read is split", intoA + ";" + intoB, intoA + ";" + intoB + lenient, "1 2 3 4"},
		{"two reads change places", intoA + ";" + intoB + other, intoB + otherLenient + intoA + lenient, "5 6 7 8"},
		{"a new read comes first", intoA, intoB + other + intoA + lenient, "5 6 7 8"},
	} {
		t.Run(c.name, func(t *testing.T) {
			e := newEdited(t, unsyncedDisk{})
			e.ends(e.run(c.before, 2), local.ErrStopped)
			e.ends(e.run(c.after, 0), nil)
			e.holds("a", "1 2 3 4")
			e.holds("b", c.b)
		})
	}
}

func TestABatchJobKeepsTheRowsThatItHoldsBack(t *testing.T) {
	e := newEdited(t, unsyncedDisk{})
	e.ends(e.run(inBatchMode+intoA, 2), local.ErrStopped)
	e.ends(e.run(intoA, 0), local.ErrUnfit)
	e.ends(e.run(inBatchMode+intoB, 0), local.ErrUnfit)
	e.ends(e.run(inBatchMode+intoA, 0), nil)
	e.holds("a", "1 2 3 4")
}

func TestANewSinkIsCheckpointedBeforeItsFirstRow(t *testing.T) {
	e := newEdited(t, unsyncedDisk{})
	for _, part := range []struct {
		sql   string
		opens bool
	}{{intoA, true}, {intoA, false}, {intoA + ";" + intoB, true}} {
		e.taken = nil
		e.ends(e.run(part.sql, 1), local.ErrStopped)
		if slices.ContainsFunc(e.taken, func(c executor.Checkpoint) bool { return c.Opening }) != part.opens {
			t.Errorf("%s has taken %+v", part.sql, e.taken)
		}
	}
}

func TestAFencedRunThatRestartsLeavesTheSinkAlone(t *testing.T) {
	e := newEdited(t, unsyncedDisk{})
	e.ends(e.run(intoA, 2), local.ErrStopped)
	published, _ := filepath.Glob(filepath.Join(e.dir, "a", "part-*"))
	successors := filepath.Join(e.dir, "a", "."+filepath.Base(published[0])+"9.inprogress")
	_, err := checkpoint.Fence(unsyncedDisk{}, e.folder.Path)
	e.ends(errors.Join(err, os.WriteFile(successors, nil, 0o600)), nil)
	e.ends(e.run(intoA, 0), checkpoint.ErrFenced)
	e.ends(os.Remove(successors), nil)
}

func TestTheMarkOfARemovedCheckpointIsNotInherited(t *testing.T) {
	e := newEdited(t, unsyncedDisk{})
	e.ends(e.run(intoA, 2), local.ErrStopped)
	newest, _ := checkpoint.Newest(unsyncedDisk{}, e.folder.Path)
	e.ends(os.Remove(newest), nil)
	folder, err := checkpoint.Claim(unsyncedDisk{}, e.folder.Path)
	e.ends(err, nil)
	path, err := folder.Begin().Complete(&checkpoint.Manifest{})
	e.ends(err, nil)
	if s, err := checkpoint.Load(unsyncedDisk{}, path); err != nil || s.Committed {
		t.Fatalf("%s passes for committed, or is not read: %v", path, err)
	}
}

func TestPendingRowsNeedASinkThatCommits(t *testing.T) {
	e := newEdited(t, unsyncedDisk{})
	e.ends(e.run(intoA, 2), local.ErrStopped)
	from, err := checkpoint.Load(unsyncedDisk{}, e.folder.Path)
	e.ends(err, nil)
	from.Committed = false
	o := within(e.dir)
	o.Debug = true
	o.Checkpoints = &local.Checkpoints{Folder: e.folder, From: from} // Like a Kafka sink without transactions, it commits nothing.
	e.ends(local.Start(t.Context(), e.plan(intoA), o).Wait(), local.ErrUnfit)
}

func TestAFailedCheckpointIsWarnedOf(t *testing.T) {
	disk := fullDisk{left: new(atomic.Int64)}
	e := newEdited(t, disk)
	disk.left.Store(1)
	e.ends(e.run(intoA, 0), nil)
	e.holds("a", "1 2 3 4")
	if len(e.warnings) != 1 || !strings.Contains(e.warnings[0], "a checkpoint has failed in "+e.folder.Path) {
		t.Fatal(e.warnings)
	}
}

func TestIDsSayNothingOfPasswords(t *testing.T) {
	e := newEdited(t, unsyncedDisk{})
	ids := func(first, second string) (all []string) {
		const read = " SELECT n FROM db /*+ OPTIONS('password' = '%s') */;"
		const table = `CREATE TABLE db (n INT) WITH (
			'connector' = 'jdbc', 'url' = 'jdbc:mysql://127.0.0.1/d', 'table-name' = 't', 'username' = 'u', 'password' = 'p');`
		inserts := fmt.Sprintf("INSERT INTO a"+read+"INSERT INTO b"+read, first, second)
		for _, n := range e.plan(table + inserts).Nodes {
			all = append(all, n.ID)
		}
		return all
	}
	one := ids("w", "x")
	other := ids("y", "z")
	shared := ids("w", "w")
	if !slices.Equal(one, other) || len(shared) >= len(one) {
		t.Fatal(one, other, shared)
	}
}
