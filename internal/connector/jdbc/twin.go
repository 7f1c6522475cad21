package jdbc

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"

	"sluice/internal/connector/spec"
	"sluice/internal/plan"
)

func (d *database) column(ctx context.Context, query string, args ...any) (values []string, err error) {
	rows, err := d.rows(ctx, query, args...)
	for _, row := range rows {
		values = append(values, string(row[0].([]byte)))
	}
	return values, err
}

// rows gives each field as its bytes, or nil.
func (d *database) rows(ctx context.Context, query string, args ...any) (all [][]any, err error) {
	rows, err := d.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, d.explain(err)
	}
	defer func() { _ = rows.Close() }()
	names, err := rows.Columns()
	for err == nil && rows.Next() {
		fields, row := make([][]byte, len(names)), make([]any, len(names))
		for i := range row {
			row[i] = &fields[i]
		}
		err = rows.Scan(row...)
		for i, field := range fields {
			row[i] = field
		}
		all = append(all, row)
	}
	return all, d.explain(cmp.Or(err, rows.Err()))
}

// Definitions gives MySQL's CREATE TABLE of the named tables, or of all.
func Definitions(ctx context.Context, options spec.Options, names []string) (statements []string, err error) {
	d, err := connect(ctx, options, true)
	if err != nil {
		return nil, err
	}
	defer func() { _ = d.Close() }()
	if len(names) == 0 {
		names, err = d.column(ctx, "SHOW FULL TABLES WHERE Table_type = 'BASE TABLE'")
	}
	for _, name := range names {
		rows, err := d.rows(ctx, "SHOW CREATE TABLE "+quote(name))
		if err != nil {
			return nil, err
		}
		statements = append(statements, string(rows[0][1].([]byte)))
	}
	return statements, err
}

// Constraints have names that are unique in a database, and foreign keys would tie a twin to production.
var constraint = regexp.MustCompile(`,\n  CONSTRAINT [^\n]*[^,\n]`)

// CreateTwin creates a table like another, if it is missing.
func CreateTwin(ctx context.Context, original, twin *plan.Table) error {
	definitions, err := Definitions(ctx, original.Options, []string{spec.JDBCTable.Get(original.Options)})
	if err != nil {
		return err
	}
	d, err := connect(ctx, twin.Options, false)
	if err != nil {
		return err
	}
	defer func() { _ = d.Close() }()
	_, columns, isTable := strings.Cut(definitions[0], " (\n")
	if !isTable || !strings.HasPrefix(definitions[0], "CREATE TABLE") {
		return errors.New("only a table can have a twin, and not a view")
	}
	_, err = d.ExecContext(ctx, "CREATE TABLE IF NOT EXISTS "+tableOf(twin)+" (\n"+constraint.ReplaceAllString(columns, ""))
	return d.explain(err)
}

// FillTwin copies a part of a table to its twin, with all its columns.
func FillTwin(ctx context.Context, original, twin *plan.Table, part plan.Part) (int, error) {
	from, err := connect(ctx, original.Options, true)
	if err != nil {
		return 0, err
	}
	defer func() { _ = from.Close() }()
	columns, err := from.rows(ctx, `SELECT column_name, data_type FROM information_schema.columns
		WHERE table_schema = DATABASE() AND table_name = ? AND generation_expression = '' ORDER BY ordinal_position`, spec.JDBCTable.Get(original.Options))
	var names, values []string
	for _, c := range columns {
		textual := slices.Contains([]string{"char", "varchar", "tinytext", "text", "mediumtext", "longtext", "enum", "set", "json"}, string(c[1].([]byte)))
		names, values = append(names, quote(string(c[0].([]byte)))), append(values, map[bool]string{true: "CONVERT(? USING utf8mb4)", false: "?"}[textual])
	}
	query, refused := restrict("SELECT "+strings.Join(names, ", ")+" FROM "+tableOf(original), original, part)
	if err = cmp.Or(err, refused); err != nil {
		return 0, err
	}
	rows, err := from.rows(ctx, query)
	if err != nil {
		return 0, err
	}
	to, err := connect(ctx, twin.Options, false)
	if err != nil {
		return 0, err
	}
	defer func() { _ = to.Close() }()
	tx, err := to.BeginTx(ctx, nil)
	if err != nil {
		return 0, to.explain(err)
	}
	defer func() { _ = tx.Rollback() }()
	replace := statement{"REPLACE INTO " + tableOf(twin) + " (" + strings.Join(names, ", ") + ") VALUES ", "(" + strings.Join(values, ", ") + ")", ", ", ""}
	if err = replace.run(ctx, tx, rows); err == nil {
		err = tx.Commit()
	}
	return len(rows), to.explain(err)
}
