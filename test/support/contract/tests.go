package contract

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"sluice/executor/local"
	"sluice/internal/connector"
	"sluice/internal/connector/spec"
	"sluice/internal/data/vec"
	"sluice/internal/sql/plan"
	"sluice/internal/sql/types"
	"sluice/planner"
)

// testDeclaration checks that the fixture's options pass, and that the declaration gives away no secret.
func (s *suite) testDeclaration(t *testing.T) {
	table := s.newTable(t, types.String)
	for _, role := range []spec.Role{spec.Scan, spec.Sink} {
		if s.has(role) {
			table.planned(t, role)
		}
	}

	const secret = "not-to-be-shown"
	for _, o := range s.registered.Spec.Options {
		if o.Doc == "" {
			t.Errorf("option '%s' has no sentence for the reference", o.Key)
		}
		if o.Secret {
			table.Options[o.Key] = secret
		}
	}
	if shown := spec.Location(table.Options) + " " + spec.PlaceOf(table.Options); strings.Contains(shown, secret) {
		t.Errorf("the location or the place shows a secret: %s", shown)
	}
}

func (s *suite) testRoundTrip(t *testing.T) {
	for _, sample := range samples {
		if s.Lacks != nil && s.Lacks(sample.sqlType) {
			continue
		}
		t.Run(sample.sqlType.Kind.String(), func(t *testing.T) {
			table, written := s.filledTable(t, sample.sqlType, slices.Concat(sample.values, []string{"null"}))
			switch {
			case s.has(spec.Scan):
				rows, err := table.read(t)
				if err != nil {
					t.Fatalf("reading: %v", err)
				}
				table.expect(t, rows, written)
			case s.CountWritten != nil:
				if count := table.count(t); count != written.Len() {
					t.Errorf("%d rows have arrived, of %d", count, written.Len())
				}
			}
		})
	}
}

// testUpsert checks that a row which adds replaces that of its key, and that any other removes it.
func (s *suite) testUpsert(t *testing.T) {
	table, _ := s.filledTable(t, types.String, words(4))
	changes := table.decode(t, `+U{"id":1,"v":"new"}
-D{"id":2,"v":null}
-U{"id":3,"v":null}
-U{"id":4,"v":null}
+U{"id":4,"v":"moved"}
`)
	if err := table.write(t, changes); err != nil {
		t.Fatalf("writing: %v", err)
	}
	rows, err := table.read(t)
	if err != nil {
		t.Fatalf("reading: %v", err)
	}
	table.expect(t, rows, table.decode(t, `+I{"id":1,"v":"new"}`+"\n"+`+I{"id":4,"v":"moved"}`))
}

// testResume stops two readers part of the way, and goes on with fewer, as many, and more.
func (s *suite) testResume(t *testing.T) {
	table, written := s.filledTable(t, types.String, words(manyRows))
	_, resumes := table.newSource(t).(connector.Resumer)
	if resumes == (s.NoResume != "") {
		t.Fatalf("the source must be a connector.Resumer, or else the fixture's NoResume must say why it is not")
	}
	if !resumes {
		return
	}

	for _, tasks := range []int{1, 2, 3} {
		rows, positions := table.readPart(t, 2)
		if rows.Len() == 0 || rows.Len() >= manyRows {
			t.Fatalf("the first reads gave %d of %d rows, though each was asked for %d", rows.Len(), manyRows, readLimit)
		}
		source := table.newSource(t)
		if err := source.(connector.Resumer).Resume(positions); err != nil {
			t.Fatalf("resuming: %v", err)
		}
		if err := table.readRest(t, source, tasks, rows); err != nil {
			t.Fatalf("reading on with %d tasks: %v", tasks, err)
		}
		table.expect(t, rows, written)
	}
}

func (table *Table) newSource(t *testing.T) connector.Source {
	source, err := connector.NewSource(table.scan(t), table.env())
	if err != nil {
		t.Fatal(err)
	}
	return source
}

// readPart gives the first rows of so many readers, and their positions afterwards.
func (table *Table) readPart(t *testing.T, tasks int) (rows *vec.Batch, positions [][]byte) {
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	source := table.newSource(t)
	rows = table.newBatch()
	for index := range tasks {
		reader, err := source.Open(ctx, connector.Task{Index: index, Count: tasks})
		if err != nil {
			t.Fatal(err)
		}
		positioned, ok := reader.(connector.Positioned)
		if !ok {
			t.Fatal("the reader of a connector.Resumer must be connector.Positioned")
		}
		table.readSome(ctx, t, reader, rows)
		position, err := positioned.Position()
		if err := errors.Join(err, reader.Close()); err != nil {
			t.Fatal(err)
		}
		positions = append(positions, position)
	}
	return rows, positions
}

// testCancelRead checks that a cancelled reader does not hang, and does not pass a part of the table off as the whole.
func (s *suite) testCancelRead(t *testing.T) {
	table, written := s.filledTable(t, types.String, words(manyRows))
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	reader, err := table.newSource(t).Open(ctx, connector.Task{Count: 1})
	if err != nil {
		t.Fatal(err)
	}
	rows := table.newBatch()
	table.readSome(ctx, t, reader, rows)

	cancel()
	mustReturn(t, "a cancelled reader", func() {
		for i := 0; i < manyRows && err == nil; i++ {
			err = table.readOnce(ctx, reader, rows)
		}
		_ = reader.Close() // It may report the cancellation.
	})
	if errors.Is(err, io.EOF) {
		table.expect(t, rows, written)
	}
}

// testCancelWrite checks that a cancelled writer does not hang, and that a Committer shows nothing that it has not committed.
func (s *suite) testCancelWrite(t *testing.T) {
	table := s.newTable(t, types.String)
	rows := table.rows(t, words(manyRows))
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	sink, err := connector.NewSink(&plan.Sink{Table: table.planned(t, spec.Sink)}, table.env())
	if err != nil {
		t.Fatal(err)
	}
	writer, err := sink.Open(ctx, connector.Task{Count: 1})
	if err != nil {
		t.Fatal(err)
	}
	if err := writer.Write(ctx, rows); err != nil {
		t.Fatal(err)
	}

	cancel()
	committer, commits := sink.(connector.Committer)
	mustReturn(t, "a cancelled writer", func() {
		_ = writer.Flush(ctx, true) // It may finish, or report the cancellation.
		closeWriter(writer)
		if commits {
			committer.Close(true)
		}
	})
	if commits && table.count(t) != 0 {
		t.Error("rows that were never committed can be read")
	}
}

func mustReturn(t *testing.T, who string, work func()) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		work()
	}()
	select {
	case <-done:
	case <-time.After(patience):
		t.Fatalf("%s hangs", who)
	}
}

func (s *suite) testLookup(t *testing.T) {
	const stored = 3
	table, written := s.filledTable(t, types.String, words(stored))
	scan := table.scan(t)
	if !scan.Table.Lookup && !s.registered.Spec.Internal {
		t.Fatal("the connector has the role spec.Lookup, so its rules must set Match.Lookup")
	}
	scan.Fields = []int{1, 0} // So the key's place in the scan is not that in the table.
	lookup, err := connector.NewLookup(t.Context(), scan, []int{1}, table.env())
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = lookup.Close() }()

	keys := table.rows(t, words(stored+1)) // The last has no row.
	found := table.newBatch()
	for i := range keys.Len() {
		matches, err := lookup.Find(t.Context(), keys.Cols[:1], i)
		if err != nil {
			t.Fatal(err)
		}
		for _, row := range matches {
			vec.DecodeRow(row, found.Pick(nil, scan.Fields))
			found.EndRow(vec.Insert)
		}
	}
	table.expect(t, found, written)
}

// testOutage checks that a system which is down gives errors that allow a restart, and neither an empty table nor a lost write.
func (s *suite) testOutage(t *testing.T) {
	table, written := s.filledTable(t, types.String, words(3))
	role := spec.Scan
	if !s.has(spec.Scan) {
		role = spec.Sink
	}
	check := func() error { return connector.Check(t.Context(), table.planned(t, role), table.env()) }
	if err := check(); err != nil {
		t.Fatalf("the connection test fails before the outage: %v", err)
	}

	restore := s.beginOutage(t, table)
	failures := map[string]error{"the connection test": check()}
	if s.has(spec.Scan) {
		_, failures["a read"] = table.read(t)
	}
	if s.has(spec.Sink) {
		failures["a write"] = table.write(t, written)
	}
	for what, err := range failures {
		if _, final := errors.AsType[connector.Final](err); err == nil || final {
			t.Errorf("during an outage, %s must fail with an error that is not connector.Final; it gives: %v", what, err)
		}
		if s.Outage == nil && connector.AsOutage(err) == nil {
			t.Errorf("when the network is down, %s must fail with a connector.Outage; it gives: %v", what, err)
		}
	}

	restore()
	if err := check(); err != nil {
		t.Errorf("the connection test fails after the outage: %v", err)
	}
	if count := table.count(t); count != written.Len() {
		t.Errorf("after the outage the table has %d rows, and not %d", count, written.Len())
	}
}

func (s *suite) beginOutage(t *testing.T, table *Table) (restore func()) {
	if s.Outage != nil {
		return s.Outage(t, table)
	}
	if table.dials.Load() == 0 {
		t.Fatal("the connector must connect with the Dial of connector.Env.Access, or else its fixture needs Outage")
	}
	table.down.Store(true)
	return func() { table.down.Store(false) }
}

// testNoWriteInDebug runs one script twice: the debug run must leave the table empty, and the real run must not.
func (s *suite) testNoWriteInDebug(t *testing.T) {
	table := s.newTable(t, types.String)
	script := table.ddl() + "INSERT INTO t VALUES (1, 'a'), (2, 'b');"
	keepsRows := !s.registered.Spec.DiscardsRows

	if shown := table.runScript(t, script, planner.Debug); shown != 2 {
		t.Errorf("the debug run shows %d rows, and not 2", shown)
	}
	if table.dials.Load() != 0 {
		t.Error("the debug run has connected to its sink")
	}
	if keepsRows && table.count(t) != 0 {
		t.Error("the debug run has written to its sink")
	}

	table.runScript(t, script, planner.Job)
	if keepsRows && table.count(t) != 2 {
		t.Error("the same script, run as a job, has not written its 2 rows")
	}
}

func (table *Table) ddl() string {
	var pairs []string
	for key, value := range table.Options {
		pairs = append(pairs, fmt.Sprintf("'%s' = '%s'", key, strings.ReplaceAll(value, "'", "''")))
	}
	columns := "id BIGINT NOT NULL, v STRING"
	if table.suite.Keyed {
		columns += ", PRIMARY KEY (id) NOT ENFORCED"
	}
	return "CREATE TABLE t (" + columns + ") WITH (" + strings.Join(pairs, ", ") + ");\n"
}

// runScript runs a script on the embedded engine, and says how many rows it has shown to its client.
func (table *Table) runScript(t *testing.T, script string, mode planner.Mode) (shown int) {
	result, err := planner.Plan(planner.Request{SQL: script, Mode: mode, Engine: planner.Embedded})
	if err != nil {
		t.Fatal(err)
	}
	if len(result.Dataflows) != 1 {
		t.Fatalf("the script does not plan: %+v", result.Diagnostics)
	}

	options := local.Options{Env: table.env(), Debug: mode == planner.Debug}
	options.Output = func(_ context.Context, _ string, b *vec.Batch) error {
		shown += b.Len()
		return nil
	}
	if err := local.Start(t.Context(), result.Dataflows[0], options).Wait(); err != nil {
		t.Fatal(err)
	}
	return shown
}
