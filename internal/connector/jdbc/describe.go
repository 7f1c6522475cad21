package jdbc

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"sluice/internal/connector"
	"sluice/internal/connector/spec"
	"sluice/internal/sql/plan"
	"sluice/internal/sql/syntax/ast"
)

// Describe gives the columns and the key of the table or the query in some options.
func Describe(ctx context.Context, env connector.Env, options spec.Options) (*spec.Description, error) {
	d, err := connect(ctx, env, options, true)
	if err != nil {
		return nil, err
	}
	defer func() { _ = d.Close() }()
	return d.describe(ctx, &plan.Table{Options: options})
}

func (d *database) describe(ctx context.Context, t *plan.Table) (*spec.Description, error) {
	if spec.JDBCQuery.Get(t.Options) != "" {
		return d.describeQuery(ctx, t)
	}
	columns, err := d.rows(ctx, "SHOW COLUMNS FROM "+tableOf(t))
	if err != nil {
		return nil, err
	}
	found := &spec.Description{}
	for _, c := range columns {
		const name, kind, extra = 0, 1, 5
		if !strings.Contains(string(c[extra]), "INVISIBLE") {
			found.Columns = append(found.Columns, spec.StoredColumn{Name: string(c[name]), Type: string(c[kind])})
		}
	}
	parts, err := d.rows(ctx, "SHOW KEYS FROM "+tableOf(t)+" WHERE Key_name = 'PRIMARY'")
	for _, part := range parts {
		const column = 4
		found.Key = append(found.Key, string(part[column]))
	}
	if slices.ContainsFunc(found.Key, func(name string) bool { return storedType(found, name) == "" }) {
		found.Key = nil
	}
	return found, err
}

func (d *database) describeQuery(ctx context.Context, t *plan.Table) (*spec.Description, error) {
	rows, err := d.QueryContext(ctx, "SELECT * FROM "+relation(t)+" LIMIT 0")
	if err != nil {
		return nil, d.explain(err)
	}
	defer func() { _ = rows.Close() }()
	columns, err := rows.ColumnTypes()
	found := &spec.Description{}
	for _, c := range columns {
		kind := strings.ToLower(c.DatabaseTypeName())
		if digits, scale, ok := c.DecimalSize(); ok && kind == "decimal" { // The driver takes one digit of an unsigned one for a sign.
			kind = fmt.Sprintf("decimal(%d,%d)", digits+1, scale)
		} else if ok && (kind == "datetime" || kind == "timestamp") {
			kind = fmt.Sprintf("%s(%d)", kind, min(scale, 6))
		}
		found.Columns = append(found.Columns, spec.StoredColumn{Name: c.Name(), Type: kind})
	}
	return found, d.explain(errors.Join(err, rows.Err()))
}

// Definitions gives MySQL's CREATE TABLE of the named tables, or of all.
func Definitions(ctx context.Context, env connector.Env, options spec.Options, names []string) (statements []string, err error) {
	d, err := connect(ctx, env, options, true)
	if err != nil {
		return nil, err
	}
	defer func() { _ = d.Close() }()
	if len(names) == 0 {
		tables, err := d.rows(ctx, "SHOW FULL TABLES WHERE Table_type = 'BASE TABLE'")
		if err != nil {
			return nil, err
		}
		for _, table := range tables {
			names = append(names, string(table[0]))
		}
	}
	for _, name := range names {
		rows, err := d.rows(ctx, "SHOW CREATE TABLE "+ast.Backtick(name))
		if err != nil {
			return nil, err
		}
		statements = append(statements, string(rows[0][1]))
	}
	return statements, nil
}

// storedType gives the first word of a column's type, or nothing if there is no such column.
func storedType(table *spec.Description, name string) string {
	for _, c := range table.Columns {
		if strings.EqualFold(c.Name, name) {
			kind := strings.TrimPrefix(c.Type, "unsigned ")
			return kind[:strings.IndexAny(kind+" ", " (")]
		}
	}
	return ""
}
