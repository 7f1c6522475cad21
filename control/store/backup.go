package store

import (
	"cmp"
	"compress/gzip"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"sluice/internal/sql/syntax/ast"
	"sluice/migrations"
)

// A backup is gzip around JSON lines, the same for both databases: a header, and then each table's name and
// columns, followed by its rows. Gzip's checksum finds a file that is damaged or cut short.
const backupFormat = 1

type backupHeader struct {
	Format int   `json:"sluiceBackup"`
	Schema int64 `json:"schema"`
}

type backupLine struct {
	Table   string   `json:"table,omitempty"`
	Columns []string `json:"columns,omitempty"`
	// Row holds nulls, numbers and strings, and {"base64": …} for bytes that are not UTF-8.
	Row []any `json:"row,omitempty"`
}

// Copied says how much a backup holds.
type Copied struct {
	Schema       int64
	Tables, Rows int
}

// Backup writes every table as it is at one instant. Servers may be at work meanwhile, and the schema stays as it is.
func (p Place) Backup(ctx context.Context, out io.Writer) (copied Copied, err error) {
	err = p.snapshot(ctx, func(conn *sql.Conn, tables []string) error {
		copied, err = dump(ctx, conn, tables, out)
		return err
	})
	return copied, err
}

// MoveTo copies a store that no server is using into an empty one.
func (p Place) MoveTo(ctx context.Context, target Place) (copied Copied, err error) {
	err = p.snapshot(ctx, func(conn *sql.Conn, tables []string) error {
		var alive int
		if slices.Contains(tables, "servers") {
			err := conn.QueryRowContext(ctx, "SELECT COUNT(*) FROM servers WHERE expires > "+p.dialect(sqliteNow, mysqlNow)).
				Scan(&alive)
			if err != nil {
				return err
			}
		}
		if alive > 0 {
			return fmt.Errorf(
				"a server is using %s, and what it writes would be lost; stop it first, or if it was killed wait for jobs.lease", p)
		}
		in, out := io.Pipe()
		dumped := make(chan error, 1)
		go func() {
			_, err := dump(ctx, conn, tables, out)
			_ = out.CloseWithError(err)
			dumped <- err
		}()
		copied, err = target.Restore(ctx, in)
		_ = in.Close()
		if cause := <-dumped; cause != nil && !errors.Is(cause, io.ErrClosedPipe) {
			return cause
		}
		return err
	})
	return copied, err
}

// snapshot gives read a connection that sees no later change, and holds up no writer.
func (p Place) snapshot(ctx context.Context, read func(conn *sql.Conn, tables []string) error) error {
	if _, err := os.Stat(p.file()); p.DSN == "" && err != nil {
		return fmt.Errorf("there is no store: %w", err)
	}
	db, err := p.connect()
	if err != nil {
		return err
	}
	defer func() { _ = db.Close() }()
	conn, err := db.Conn(ctx)
	if err != nil {
		return fmt.Errorf("%s: %w", p, err)
	}
	defer func() { _ = conn.Close() }()
	begin := p.dialect("BEGIN", "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ;START TRANSACTION WITH CONSISTENT SNAPSHOT")
	for statement := range strings.SplitSeq(begin, ";") {
		if _, err := conn.ExecContext(ctx, statement); err != nil {
			return err
		}
	}
	tables, err := p.tables(ctx, conn)
	if err != nil {
		return err
	}
	versions := slices.Index(tables, migrations.VersionTable)
	if versions < 0 {
		return fmt.Errorf("there is no store in %s", p)
	}
	return read(conn, slices.Delete(tables, versions, versions+1))
}

func dump(ctx context.Context, conn *sql.Conn, tables []string, out io.Writer) (Copied, error) {
	copied := Copied{Tables: len(tables)}
	zipped := gzip.NewWriter(out)
	lines := json.NewEncoder(zipped)
	if err := conn.QueryRowContext(ctx, "SELECT MAX(version_id) FROM "+migrations.VersionTable).Scan(&copied.Schema); err != nil {
		return copied, err
	}
	if err := lines.Encode(backupHeader{backupFormat, copied.Schema}); err != nil {
		return copied, err
	}
	for _, table := range tables {
		count, err := dumpTable(ctx, conn, table, lines)
		if err != nil {
			return copied, fmt.Errorf("table %s: %w", table, err)
		}
		copied.Rows += count
	}
	return copied, zipped.Close()
}

func dumpTable(ctx context.Context, conn *sql.Conn, table string, lines *json.Encoder) (count int, err error) {
	rows, err := conn.QueryContext(ctx, "SELECT * FROM "+ast.Backtick(table))
	if err != nil {
		return 0, err
	}
	defer func() { _ = rows.Close() }()
	columns, err := rows.Columns()
	err = cmp.Or(err, lines.Encode(backupLine{Table: table, Columns: columns}))
	if err != nil {
		return 0, err
	}
	row := make([]any, len(columns))
	targets := make([]any, len(columns))
	for i := range row {
		targets[i] = &row[i]
	}
	for ; rows.Next(); count++ {
		if err := rows.Scan(targets...); err != nil {
			return count, err
		}
		for i, value := range row {
			row[i] = portable(value)
		}
		if err := lines.Encode(backupLine{Row: row}); err != nil {
			return count, err
		}
	}
	return count, rows.Err()
}

// portable hides whether a database calls a value text or bytes.
func portable(value any) any {
	switch v := value.(type) {
	case []byte:
		return portable(string(v))
	case string:
		if !utf8.ValidString(v) {
			return map[string][]byte{"base64": []byte(v)}
		}
	}
	return value
}
