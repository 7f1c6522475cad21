package jdbc

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"sluice/internal/connector"
	"sluice/internal/connector/spec"
	"sluice/internal/sql/plan"
	"sluice/internal/sql/syntax/ast"
)

// Constraints have names that are unique in a database, and foreign keys would tie a twin to production.
var constraint = regexp.MustCompile(`,\n  CONSTRAINT [^\n]*[^,\n]`)

var charset = regexp.MustCompile(` DEFAULT CHARSET=\w+( COLLATE=\w+)?`)

// CreateTwin creates a table like another, if it is missing.
func CreateTwin(ctx context.Context, env connector.Env, original, twin *plan.Table) error {
	definitions, err := Definitions(ctx, env, original.Options, []string{spec.JDBCTable.Get(original.Options)})
	if err != nil {
		return err
	}
	d, err := connect(ctx, env, twin.Options, false)
	if err != nil {
		return err
	}
	defer func() { _ = d.Close() }()
	_, columns, isTable := strings.Cut(definitions[0], " (\n")
	if !isTable || !strings.HasPrefix(definitions[0], "CREATE TABLE") {
		return errors.New("only a table can have a twin, and not a view")
	}
	// An engine such as MERGE or FEDERATED would pass the twin's rows on to other tables, and so would a view.
	const plain = "\n) ENGINE=InnoDB"
	columns, options, _ := strings.Cut(columns, "\n)")
	_, err = d.ExecContext(ctx, "CREATE TABLE IF NOT EXISTS "+tableOf(twin)+" (\n"+constraint.ReplaceAllString(columns, "")+plain+charset.FindString(options))
	if err != nil {
		return d.explain(err)
	}
	made, err := Definitions(ctx, env, twin.Options, []string{spec.JDBCTable.Get(twin.Options)})
	if err == nil && (!strings.HasPrefix(made[0], "CREATE TABLE") || !strings.Contains(made[0], plain)) {
		return fmt.Errorf("%s is there already, and is no plain InnoDB table, so writing it might change another", tableOf(twin))
	}
	return err
}

// FillTwin copies a part of a table to its twin, with all its columns.
func FillTwin(ctx context.Context, env connector.Env, original, twin *plan.Table, part plan.Part) (int, error) {
	from, err := connect(ctx, env, original.Options, true)
	if err != nil {
		return 0, err
	}
	defer func() { _ = from.Close() }()
	columns, err := from.rows(ctx, `SELECT column_name, data_type FROM information_schema.columns
		WHERE table_schema = DATABASE() AND table_name = ? AND generation_expression = '' ORDER BY ordinal_position`, spec.JDBCTable.Get(original.Options))
	var names, reads, values []string
	for _, c := range columns {
		name := ast.Backtick(string(c[0]))
		kind := string(c[1])
		read, value := name, "?"
		switch kind {
		case "char", "varchar", "tinytext", "text", "mediumtext", "longtext", "enum", "set", "json":
			value = "CONVERT(? USING utf8mb4)"
		case "float": // MySQL would show only six digits.
			read += " + 0e0"
		case "year": // As a number, 0000 would come back as 2000.
			read = "CONCAT(" + name + ")"
		}
		names = append(names, name)
		reads = append(reads, read)
		values = append(values, value)
	}
	query, refused := restrict(strings.Join(reads, ", "), tableOf(original), original, part)
	err = cmp.Or(err, refused)
	if err != nil {
		return 0, err
	}
	rows, err := from.rows(ctx, query)
	if err != nil {
		return 0, err
	}
	to, err := connect(ctx, env, twin.Options, false)
	if err != nil {
		return 0, err
	}
	defer func() { _ = to.Close() }()
	tx, err := to.BeginTx(ctx, nil)
	if err != nil {
		return 0, to.explain(err)
	}
	defer func() { _ = tx.Rollback() }()
	replace := "REPLACE INTO " + tableOf(twin) + " (" + strings.Join(names, ", ") + ") VALUES "
	// The copy keeps an id or a date of zero.
	_, err = tx.ExecContext(ctx, "SET SESSION sql_mode = 'NO_AUTO_VALUE_ON_ZERO'")
	if err == nil {
		err = insertAll(ctx, tx, replace, "("+strings.Join(values, ", ")+")", rows)
	}
	if err == nil {
		err = tx.Commit()
	}
	return len(rows), to.explain(err)
}

// insertAll runs a statement for rows of bytes, each of which fills the placeholders of a tuple.
func insertAll(ctx context.Context, tx *sql.Tx, head, tuple string, rows [][][]byte) error {
	for len(rows) > 0 {
		var fields []any
		count, size := 0, 0
		for ; count < min(len(rows), maxStatementRows) && size < maxStatementBytes; count++ {
			for _, field := range rows[count] {
				fields = append(fields, field)
				size = size + 20 + len(field)
			}
		}
		if _, err := tx.ExecContext(ctx, head+strings.Repeat(tuple+", ", count-1)+tuple, fields...); err != nil {
			return err
		}
		rows = rows[count:]
	}
	return nil
}
