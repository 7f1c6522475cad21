package contract

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"sluice/internal/connector"
	"sluice/internal/connector/given"
	"sluice/internal/connector/spec"
	"sluice/internal/data/vec"
	"sluice/internal/sql/plan"
	"sluice/internal/sql/types"
)

// patience ends a step that hangs. It is long enough for any machine.
const patience = 2 * time.Minute

// namedSecret stands in a plan for each secret, as it does on a server. Only Env.Access gives the value.
const namedSecret = "${secret:contract}"

// Table is a table under test.
type Table struct {
	Columns []types.Field
	Options spec.Options
	// Stdout has what the connector has printed.
	Stdout bytes.Buffer

	suite *suite
	// down refuses every connection, and dials counts the attempts.
	down  atomic.Bool
	dials atomic.Int64
}

func (s *suite) newTable(t *testing.T, valueType types.Type) *Table {
	columns := []types.Field{{Name: "id", Type: types.BigInt.WithNotNull(true)}, {Name: "v", Type: valueType}}
	options := spec.Options{spec.ConnectorName.Key: s.Connector}
	for key, value := range s.NewTable(t, columns) {
		options[key] = value
	}
	return &Table{Columns: columns, Options: options, suite: s}
}

// filledTable gives a table that has a row for each value, and those rows.
func (s *suite) filledTable(t *testing.T, valueType types.Type, values []string) (*Table, *vec.Batch) {
	table := s.newTable(t, valueType)
	rows := table.rows(t, values)
	if !s.has(spec.Sink) {
		s.Seed(t, table, rows)
	} else if err := table.write(t, rows); err != nil {
		t.Fatalf("writing: %v", err)
	}
	return table, rows
}

// rows numbers values from 1.
func (table *Table) rows(t *testing.T, values []string) *vec.Batch {
	var text strings.Builder
	for i, value := range values {
		fmt.Fprintf(&text, `+I{"id":%d,"v":%s}`+"\n", i+1, value)
	}
	return table.decode(t, text.String())
}

func (table *Table) decode(t *testing.T, text string) *vec.Batch {
	rows, err := given.Decode(text, table.Columns, func(warning string) { t.Error(warning) })
	if err != nil {
		t.Fatal(err)
	}
	return rows
}

func (table *Table) newBatch() *vec.Batch { return vec.NewBatch(types.Of(table.Columns)) }

func (table *Table) env() connector.Env {
	return connector.Env{
		Zone:   time.UTC,
		Stdout: &table.Stdout,
		Warn:   func(string) {},
		Count:  func(string, int64) {},
		Ledger: &connector.Ledger{},
		Admit: func(_ context.Context, options spec.Options) (connector.Access, error) {
			access := connector.Access{Options: maps.Clone(options), Dial: table.dial}
			for key, value := range options {
				if value == namedSecret {
					access.Options[key] = table.Options[key]
				}
			}
			return access, nil
		},
	}
}

func (table *Table) dial(ctx context.Context, network, address string) (net.Conn, error) {
	table.dials.Add(1)
	if table.down.Load() {
		return nil, &net.OpError{Op: "dial", Net: network, Err: syscall.ECONNREFUSED}
	}
	return new(net.Dialer).DialContext(ctx, network, address)
}

// planned checks the table's options for a role, as the planner does.
func (table *Table) planned(t *testing.T, role spec.Role) *plan.Table {
	planned := &plan.Table{Name: "t", Connector: table.suite.Connector, Options: table.Options, Columns: table.Columns}
	declared := spec.Table{Name: "t", Options: table.Options, Columns: table.Columns}
	planned.Options = maps.Clone(table.Options)
	for _, o := range table.suite.registered.Spec.Options {
		if o.Secret && o.IsSet(table.Options) {
			planned.Options[o.Key] = namedSecret
		}
	}
	if table.suite.Keyed {
		planned.PrimaryKey = []int{0}
		declared.PrimaryKey = []string{"id"}
	}
	if table.suite.registered.Spec.Internal { // No script can name it, so it has no rules.
		return planned
	}

	match, problems := spec.Discover(declared, role, spec.Context{})
	if match == nil {
		t.Fatalf("the fixture's table is refused: %s; if the system has no such type, say so in Fixture.Lacks", problems[0].Message)
	}
	planned.Changelog = match.Changelog
	planned.Bounded = match.Bounded
	planned.Lookup = match.Lookup
	return planned
}

func (table *Table) scan(t *testing.T) *plan.Scan {
	return &plan.Scan{Table: table.planned(t, spec.Scan), Fields: []int{0, 1}}
}

// write writes rows as a job that ends well does.
func (table *Table) write(t *testing.T, rows *vec.Batch) error {
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	sink, err := connector.NewSink(&plan.Sink{Table: table.planned(t, spec.Sink)}, table.env())
	if err != nil {
		return err
	}
	committer, commits := sink.(connector.Committer)
	if commits {
		defer committer.Close(true)
	}
	bracketed, isBracketed := sink.(connector.Bracketed)
	if isBracketed {
		if err := bracketed.Begin(ctx); err != nil {
			return err
		}
	}

	writer, err := sink.Open(ctx, connector.Task{Count: 1})
	if err != nil {
		return err
	}
	defer closeWriter(writer)
	if err := errors.Join(writer.Write(ctx, rows), writer.Flush(ctx, true)); err != nil {
		return err
	}

	if commits {
		if _, err := committer.Prepare(true); err != nil {
			return err
		}
		if err := committer.Commit(ctx); err != nil {
			return err
		}
	}
	if isBracketed {
		return bracketed.End(ctx)
	}
	return nil
}

func closeWriter(writer connector.Writer) {
	if closer, ok := writer.(io.Closer); ok {
		_ = closer.Close() // What was flushed is judged by reading it.
	}
}

// readLimit is small, so that a reader stops in the middle of whatever it has fetched.
const readLimit = 7

// read reads the whole table.
func (table *Table) read(t *testing.T) (*vec.Batch, error) {
	source, err := connector.NewSource(table.scan(t), table.env())
	if err != nil {
		return nil, err
	}
	rows := table.newBatch()
	return rows, table.readRest(t, source, 1, rows)
}

// readRest appends all that so many readers of a source give.
func (table *Table) readRest(t *testing.T, source connector.Source, tasks int, rows *vec.Batch) error {
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	for index := range tasks {
		reader, err := source.Open(ctx, connector.Task{Index: index, Count: tasks})
		if err != nil {
			return err
		}
		for err == nil {
			err = errors.Join(table.readOnce(ctx, reader, rows), ctx.Err())
		}
		closeErr := reader.Close()
		if !errors.Is(err, io.EOF) {
			return err
		}
		if closeErr != nil {
			return closeErr
		}
	}
	return nil
}

func (table *Table) readOnce(ctx context.Context, reader connector.Reader, rows *vec.Batch) error {
	b := table.newBatch()
	err := reader.Read(ctx, b, readLimit)
	rows.AppendRange(b, 0, b.Len())
	return err
}

// readSome reads until the reader has given a row, or has ended.
func (table *Table) readSome(ctx context.Context, t *testing.T, reader connector.Reader, rows *vec.Batch) {
	for before := rows.Len(); rows.Len() == before; {
		err := errors.Join(table.readOnce(ctx, reader, rows), ctx.Err())
		if errors.Is(err, io.EOF) {
			return
		}
		if err != nil {
			t.Fatalf("reading: %v", err)
		}
	}
}

// count says how many rows the table has.
func (table *Table) count(t *testing.T) int {
	if table.suite.CountWritten != nil {
		return table.suite.CountWritten(t, table)
	}
	rows, err := table.read(t)
	if err != nil {
		t.Fatalf("reading: %v", err)
	}
	return rows.Len()
}

// expect compares rows, in any order.
func (table *Table) expect(t *testing.T, got, want *vec.Batch) {
	t.Helper()
	gotLines := table.lines(t, got)
	wantLines := table.lines(t, want)
	if !slices.Equal(gotLines, wantLines) {
		t.Errorf("the rows are\n%s\nand should be\n%s", strings.Join(gotLines, "\n"), strings.Join(wantLines, "\n"))
	}
}

func (table *Table) lines(t *testing.T, rows *vec.Batch) (lines []string) {
	text, err := given.Encode(nil, rows, table.Columns)
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(text)) {
		// A table of upserts gives +U where +I was written.
		line = strings.TrimPrefix(strings.TrimPrefix(line, "+I"), "+U")
		if table.suite.MakesUpValues {
			line, _, _ = strings.Cut(line, ",")
		}
		lines = append(lines, strings.TrimSpace(line))
	}
	slices.Sort(lines)
	return lines
}
