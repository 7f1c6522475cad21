package store

import (
	"cmp"
	"compress/gzip"
	"context"
	"database/sql"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/pressly/goose/v3"

	"sluice/internal/sql/syntax/ast"
	"sluice/migrations"
)

// One INSERT takes rows until it has so many values, or so many bytes.
const (
	batchValues = 900
	batchBytes  = 1 << 20
)

func openBackup(in io.Reader) (header backupHeader, lines *json.Decoder, err error) {
	unzipped, err := gzip.NewReader(in)
	if err != nil {
		return header, nil, fmt.Errorf("it is not a backup of Sluice's: %w", err)
	}
	lines = json.NewDecoder(unzipped)
	lines.UseNumber()
	if err := lines.Decode(&header); err != nil || header.Format < 1 || header.Schema < 1 {
		return header, nil, errors.New("it is not a backup of Sluice's, or it is damaged")
	}
	return header, lines, nil
}

// IsBackup reports whether a file starts as a backup does.
func IsBackup(in io.Reader) bool {
	_, _, err := openBackup(in)
	return err == nil
}

// Restore fills a database that has no tables from a backup: it builds the backup's schema, adds the rows, and
// then migrates as a server would. If it fails, the database has no tables again.
func (p Place) Restore(ctx context.Context, in io.Reader) (copied Copied, err error) {
	header, lines, err := openBackup(in)
	if err != nil {
		return copied, err
	}
	copied.Schema = header.Schema
	err = p.changeSchema(ctx, func(db *sql.DB) migrations.Work {
		return func(ctx context.Context, provider *goose.Provider) error {
			steps := provider.ListSources()
			if known := steps[len(steps)-1].Version; header.Schema > known || header.Format > backupFormat {
				return fmt.Errorf("the backup is of a newer Sluice (schema %d, where this one knows %d)", header.Schema, known)
			}
			if tables, err := p.tables(ctx, db); err != nil || len(tables) > 0 {
				return cmp.Or(err, errors.New("the target has tables already; name an empty database, or a new data folder"))
			}
			_, err := provider.UpTo(ctx, header.Schema)
			if err == nil {
				err = p.load(ctx, db, lines, &copied)
			}
			if err == nil {
				err = migrations.Update(ctx, provider)
			}
			if err != nil {
				return errors.Join(err, p.dropTables(context.WithoutCancel(ctx), db))
			}
			return nil
		}
	})
	return copied, err
}

func (p Place) dropTables(ctx context.Context, db *sql.DB) error {
	tables, err := p.tables(ctx, db)
	for i := 0; i < len(tables) && err == nil; i++ {
		_, err = db.ExecContext(ctx, "DROP TABLE "+ast.Backtick(tables[i]))
	}
	return err
}

// load adds the rows in one transaction.
func (p Place) load(ctx context.Context, db *sql.DB, lines *json.Decoder, copied *Copied) error {
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	missing, err := p.tables(ctx, tx)
	if err != nil {
		return err
	}
	missing = slices.DeleteFunc(missing, func(name string) bool { return name == migrations.VersionTable })
	table := &tableLoader{}
	for number := 2; ; number++ {
		var line backupLine
		err = lines.Decode(&line)
		switch {
		case errors.Is(err, io.EOF) && len(missing) > 0:
			return fmt.Errorf("the backup lacks the table %s", missing[0])
		case errors.Is(err, io.EOF):
			if err := table.flush(ctx); err != nil {
				return err
			}
			return tx.Commit()
		case err != nil:
			return fmt.Errorf("the backup is damaged at line %d: %w", number, err)
		case line.Table == "":
			copied.Rows++
			err = table.add(ctx, line.Row)
		case !slices.Contains(missing, line.Table):
			err = fmt.Errorf("the schema has no table %q, or the backup has it twice", line.Table)
		default:
			copied.Tables++
			missing = slices.DeleteFunc(missing, func(name string) bool { return name == line.Table })
			err = table.flush(ctx)
			if err == nil {
				table, err = newTableLoader(ctx, tx, line.Table, line.Columns)
			}
		}
		if err != nil {
			return fmt.Errorf("at line %d of the backup: %w", number, err)
		}
	}
}

// tableLoader inserts one table's rows in batches.
type tableLoader struct {
	tx            *sql.Tx
	name, columns string
	// blobs marks the columns of bytes, which SQLite tells from text by the value that it is given.
	blobs  []bool
	values []any
	bytes  int
}

func newTableLoader(ctx context.Context, tx *sql.Tx, name string, columns []string) (*tableLoader, error) {
	if _, err := tx.ExecContext(ctx, "DELETE FROM "+ast.Backtick(name)); err != nil { // A migration may have added rows.
		return nil, err
	}
	for i, column := range columns {
		columns[i] = ast.Backtick(column)
	}
	t := &tableLoader{tx: tx, name: name, columns: strings.Join(columns, ", ")}
	rows, err := tx.QueryContext(ctx, "SELECT "+t.columns+" FROM "+ast.Backtick(name))
	if err != nil {
		return nil, fmt.Errorf("table %s: %w", name, err)
	}
	defer func() { _ = rows.Close() }()
	types, err := rows.ColumnTypes()
	for _, column := range types {
		t.blobs = append(t.blobs, strings.Contains(column.DatabaseTypeName(), "BLOB"))
	}
	return t, cmp.Or(err, rows.Err())
}

func (t *tableLoader) add(ctx context.Context, row []any) error {
	if len(row) == 0 || len(row) != len(t.blobs) {
		return fmt.Errorf("a row has %d values, and its table %d columns", len(row), len(t.blobs))
	}
	for i, field := range row {
		value, err := native(field)
		if err != nil {
			return err
		}
		if text, ok := value.(string); ok {
			t.bytes += len(text)
			if t.blobs[i] {
				value = []byte(text)
			}
		}
		t.values = append(t.values, value)
	}
	if len(t.values) < batchValues && t.bytes < batchBytes {
		return nil
	}
	return t.flush(ctx)
}

func (t *tableLoader) flush(ctx context.Context) error {
	if len(t.values) == 0 {
		return nil
	}
	rows := strings.Repeat(", (?"+strings.Repeat(", ?", len(t.blobs)-1)+")", len(t.values)/len(t.blobs))[1:]
	if _, err := t.tx.ExecContext(ctx, "INSERT INTO "+ast.Backtick(t.name)+" ("+t.columns+") VALUES"+rows, t.values...); err != nil {
		return fmt.Errorf("table %s: %w", t.name, err)
	}
	t.values = t.values[:0]
	t.bytes = 0
	return nil
}

// native undoes portable, and gives bytes as a string.
func native(field any) (any, error) {
	switch v := field.(type) {
	case nil, string, bool:
		return v, nil
	case json.Number:
		if whole, err := v.Int64(); err == nil {
			return whole, nil
		}
		return v.Float64()
	case map[string]any:
		if text, ok := v["base64"].(string); ok {
			decoded, err := base64.StdEncoding.DecodeString(text)
			return string(decoded), err
		}
	}
	return nil, errors.New("a value is neither a number, nor text, nor bytes")
}
