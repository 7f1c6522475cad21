package postgres

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"sluice/internal/connector/jdbc"
	postgresspec "sluice/internal/connector/jdbc/postgres/spec"
)

// Tables lists those of the schemas on the search path. A partition is left to its parent.
func (*server) Tables(ctx context.Context, db *jdbc.Database) (names []string, err error) {
	rows, err := db.Rows(ctx, `SELECT c.oid::regclass::text AS name FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
		WHERE c.relkind IN ('r', 'p') AND NOT c.relispartition AND n.nspname = ANY (current_schemas(false)) ORDER BY 1`)
	for _, row := range rows {
		names = append(names, row["name"])
	}
	return names, err
}

// columnsQuery describes a domain as the type that it is made of.
const columnsQuery = `
	SELECT a.attname::text AS name, a.attnotnull::text AS not_null, (a.attgenerated <> '')::text AS generated,
		col_description(a.attrelid, a.attnum) AS comment,
		format_type(t.oid, CASE own.typtype WHEN 'd' THEN own.typtypmod ELSE a.atttypmod END) AS spelt,
		CASE COALESCE(e.typtype, t.typtype) WHEN 'e' THEN 'enum' ELSE COALESCE(e.typname, t.typname)::text END AS type,
		format_type(e.oid, -1) AS element
	FROM pg_attribute a
	JOIN pg_type own ON own.oid = a.atttypid
	JOIN pg_type t ON t.oid = CASE own.typtype WHEN 'd' THEN own.typbasetype ELSE own.oid END
	LEFT JOIN pg_type e ON e.typarray = t.oid
	WHERE a.attrelid = $1::regclass AND a.attnum > 0 AND NOT a.attisdropped
	ORDER BY a.attnum`

const keyQuery = `
	SELECT a.attname::text AS name
	FROM pg_constraint k, unnest(k.conkey) WITH ORDINALITY AS part (number, place), pg_attribute a
	WHERE k.conrelid = $1::regclass AND k.contype = 'p' AND a.attrelid = k.conrelid AND a.attnum = part.number
	ORDER BY part.place`

func (s *server) DescribeTable(ctx context.Context, db *jdbc.Database, name string) (*jdbc.StoredTable, error) {
	quoted, _ := s.QuoteTable(name)
	about, err := db.Rows(ctx, "SELECT obj_description($1::regclass, 'pg_class') AS comment", quoted)
	if err != nil {
		return nil, err
	}
	parts := postgresspec.SplitName(name)
	table := &jdbc.StoredTable{Name: parts[len(parts)-1], Comment: about[0]["comment"], Options: map[string]string{"table-name": name}}

	columns, err := db.Rows(ctx, columnsQuery, quoted)
	if err != nil {
		return nil, err
	}
	for _, row := range columns {
		c := newColumn(row["name"], columnType{name: row["type"], spelt: row["spelt"], element: row["element"]})
		c.Comment = row["comment"]
		c.NotNull = row["not_null"] == "true"
		c.Generated = row["generated"] == "true"
		if postgresspec.NeedsQuotes(c.Name) {
			c.Doubt = "needs quotes in SQL, and Flink's connector writes none; for Flink, use a view that renames it"
		}
		table.Columns = append(table.Columns, c)
	}

	key, err := db.Rows(ctx, keyQuery, quoted)
	for _, row := range key {
		table.Key = append(table.Key, row["name"])
	}
	return table, err
}

func (*server) DescribeQuery(ctx context.Context, db *jdbc.Database, query string) (*jdbc.StoredTable, error) {
	columns, err := db.ColumnTypes(ctx, query)
	table := &jdbc.StoredTable{}
	for _, c := range columns {
		name, isArray := strings.CutPrefix(strings.ToLower(c.DatabaseTypeName()), "_")
		t := columnType{name: name, spelt: name}
		if digits, scale, sized := c.DecimalSize(); sized && digits <= maxNumericDigits {
			t.spelt = fmt.Sprintf("numeric(%d,%d)", digits, scale)
		}
		if isArray {
			t.element = name
		}
		table.Columns = append(table.Columns, newColumn(c.Name(), t))
	}
	return table, err
}

// maxNumericDigits is the most that a numeric can be declared with. The driver gives more for one without a limit.
const maxNumericDigits = 1000

func (*server) Estimate(ctx context.Context, db *jdbc.Database, query string) int64 {
	rows, err := db.Rows(ctx, "EXPLAIN (FORMAT JSON) "+query)
	var plans []struct {
		Plan struct {
			Rows float64 `json:"Plan Rows"`
		}
	}
	if err != nil || len(rows) != 1 || json.Unmarshal([]byte(rows[0]["QUERY PLAN"]), &plans) != nil || len(plans) != 1 {
		return 0
	}
	return int64(plans[0].Plan.Rows)
}
