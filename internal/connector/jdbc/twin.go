package jdbc

import (
	"context"
	"errors"
	"io"

	"sluice/internal/connector"
	jdbcspec "sluice/internal/connector/jdbc/spec"
	"sluice/internal/connector/spec"
	"sluice/internal/data/vec"
	"sluice/internal/sql/plan"
	"sluice/internal/sql/types"
)

func createTwin(ctx context.Context, original, twin *plan.Table, env connector.Env) error {
	from, err := connect(ctx, env, original.Options, ReadOnly)
	if err != nil {
		return err
	}
	defer from.close()
	to, err := connect(ctx, env, twin.Options, Copying)
	if err != nil {
		return err
	}
	defer to.close()
	return to.CreateTwin(ctx, to, jdbcspec.Table.Get(twin.Options), from, jdbcspec.Table.Get(original.Options))
}

// fillTwin copies a part of a table to its twin, with all its columns, whichever of them are declared.
func fillTwin(ctx context.Context, original, twin *plan.Table, part plan.Part, env connector.Env) (int, error) {
	env.Ledger = &connector.Ledger{}
	env.Count = func(string, int64) {}
	whole, err := wholeTable(ctx, original, env)
	if err != nil {
		return 0, err
	}
	whole.Part = &part
	source, _ := newSource(&plan.Scan{Table: whole, Fields: plan.Range(0, len(whole.Columns))}, env)
	reader, err := source.Open(ctx, connector.Task{Count: 1})
	if err != nil {
		return 0, err
	}
	defer func() { _ = reader.Close() }()

	target := &plan.Table{Columns: whole.Columns, Options: spec.WithoutPrefixes(twin.Options, spec.EmbeddedPrefix)}
	target.Options[jdbcspec.WriteMode.Key] = jdbcspec.WriteReplace
	writer, err := (&sink{Table: target, env: env, use: Copying}).Open(ctx, connector.Task{Count: 1})
	if err != nil {
		return 0, err
	}
	defer func() { _ = writer.(io.Closer).Close() }()
	return copyRows(ctx, reader, writer, vec.NewBatch(types.Of(whole.Columns)))
}

// wholeTable declares every column that can be written as text or as bytes, which carry any value.
func wholeTable(ctx context.Context, original *plan.Table, env connector.Env) (*plan.Table, error) {
	whole := &plan.Table{Options: spec.WithoutPrefixes(original.Options, spec.EmbeddedPrefix)}
	t, err := openTable(ctx, env, whole, ReadOnly)
	if err != nil {
		return nil, err
	}
	defer t.close()

	places := map[*Column]int{}
	for _, c := range t.stored.Columns {
		if c.Generated {
			continue
		}
		field := types.Field{Name: c.Name, Type: types.String}
		if c.Class == BinaryColumn {
			field.Type = types.Bytes
		}
		places[c] = len(whole.Columns)
		whole.Columns = append(whole.Columns, field)
	}

	key := t.stored.Key
	if len(original.PrimaryKey) > 0 { // The latest rows are chosen by the declared key.
		key = []string{original.Columns[original.PrimaryKey[0]].Name}
	}
	for _, name := range key {
		if at, copied := places[t.stored.Column(name)]; copied {
			whole.PrimaryKey = append(whole.PrimaryKey, at)
		}
	}
	return whole, nil
}

func copyRows(ctx context.Context, from connector.Reader, to connector.Writer, b *vec.Batch) (copied int, err error) {
	for {
		b.Reset()
		readErr := from.Read(ctx, b, maxStatementRows)
		if readErr != nil && !errors.Is(readErr, io.EOF) {
			return 0, readErr
		}
		if err := to.Write(ctx, b); err != nil {
			return 0, err
		}
		copied += b.Len()
		if readErr != nil {
			return copied, to.Flush(ctx, true)
		}
	}
}
