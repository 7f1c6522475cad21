package mysql

import (
	"context"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"sluice/internal/connector/jdbc"
)

func (s *server) Tables(ctx context.Context, db *jdbc.Database) (names []string, err error) {
	rows, err := db.Rows(ctx, `SELECT table_name AS name FROM information_schema.tables
		WHERE table_schema = DATABASE() AND table_type IN ('BASE TABLE', 'SYSTEM VERSIONED') ORDER BY table_name`)
	for _, row := range rows {
		names = append(names, row["name"])
	}
	return names, err
}

var generated = regexp.MustCompile(`\b(VIRTUAL|STORED) GENERATED\b`)

func (s *server) DescribeTable(ctx context.Context, db *jdbc.Database, name string) (*jdbc.StoredTable, error) {
	columns, err := db.Rows(ctx, "SHOW FULL COLUMNS FROM "+s.Quote(name))
	if err != nil {
		return nil, err
	}
	table := &jdbc.StoredTable{Name: name}
	for _, row := range columns {
		c := newColumn(row["Field"], row["Type"], s.parameters)
		c.Comment = row["Comment"]
		c.NotNull = row["Null"] == "NO"
		c.Generated = generated.MatchString(row["Extra"])
		c.Invisible = strings.Contains(row["Extra"], "INVISIBLE")
		c.NumbersZero = strings.Contains(row["Extra"], "auto_increment")
		table.Columns = append(table.Columns, c)
	}

	parts, err := db.Rows(ctx, "SHOW KEYS FROM "+s.Quote(name))
	if err != nil {
		return nil, err
	}
	for _, part := range parts {
		if part["Key_name"] == "PRIMARY" {
			table.Key = append(table.Key, part["Column_name"])
		}
	}

	status, err := tableStatus(ctx, db, name)
	if status["kind"] != "VIEW" {
		table.Comment = status["comment"]
		table.NoRollback = status["transactions"] == "NO"
	}
	return table, err
}

// tableStatus gives an empty row for a table that the server does not list.
func tableStatus(ctx context.Context, db *jdbc.Database, name string) (jdbc.Row, error) {
	rows, err := db.Rows(ctx, `SELECT table_type AS kind, table_comment AS comment, t.engine AS engine, transactions AS transactions
		FROM information_schema.tables AS t LEFT JOIN information_schema.engines AS e ON e.engine = t.engine
		WHERE table_schema = DATABASE() AND table_name = ?`, name)
	if len(rows) == 0 {
		return nil, err
	}
	return rows[0], err
}

func (s *server) DescribeQuery(ctx context.Context, db *jdbc.Database, query string) (*jdbc.StoredTable, error) {
	columns, err := db.ColumnTypes(ctx, query)
	table := &jdbc.StoredTable{}
	for _, c := range columns {
		kind := strings.ToLower(c.DatabaseTypeName())
		switch digits, scale, sized := c.DecimalSize(); {
		case sized && kind == "decimal": // The driver takes one digit of an unsigned one for a sign.
			kind = fmt.Sprintf("decimal(%d,%d)", digits+1, scale)
		case sized && (kind == "datetime" || kind == "timestamp" || kind == "time"):
			kind = fmt.Sprintf("%s(%d)", kind, min(scale, 6))
		}
		table.Columns = append(table.Columns, newColumn(c.Name(), kind, s.parameters))
	}
	return table, err
}

func (s *server) Estimate(ctx context.Context, db *jdbc.Database, query string) int64 {
	steps, err := db.Rows(ctx, "EXPLAIN FORMAT=TRADITIONAL "+query)
	if err != nil || len(steps) != 1 {
		return 0
	}
	count, _ := strconv.ParseInt(steps[0]["rows"], 10, 64)
	return count
}
