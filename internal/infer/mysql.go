// Package infer writes the definitions of tables from what outside systems say of them.
package infer

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pingcap/tidb/pkg/parser"
	tidb "github.com/pingcap/tidb/pkg/parser/ast"
	"github.com/pingcap/tidb/pkg/parser/mysql"
	_ "github.com/pingcap/tidb/pkg/parser/test_driver"
	fieldtypes "github.com/pingcap/tidb/pkg/parser/types"

	"sluice/catalog"
	"sluice/internal/connector/spec"
)

// Table is a definition, with what is doubtful in it. Its ID has only a name.
type Table struct {
	catalog.Object
	Warnings []string
}

func newTable(name string, options, own spec.Options) *Table {
	maps.Copy(own, options)
	return &Table{Object: catalog.Object{ID: catalog.ID{Name: name}, Options: own, Table: &catalog.Table{}}}
}

func (t *Table) warnf(format string, args ...any) {
	t.Warnings = append(t.Warnings, fmt.Sprintf("table %q: ", t.ID.Name)+fmt.Sprintf(format, args...))
}

// FromMySQL gives a jdbc table for each of the named tables in MySQL's DDL, or for all. Among all, one that cannot
// be read is passed over with a warning.
func FromMySQL(ddl string, names []string, options spec.Options) (tables []*Table, err error) {
	var creates []*tidb.CreateTableStmt
	var unread []string
	find := func(name string) int {
		return slices.IndexFunc(creates, func(c *tidb.CreateTableStmt) bool { return c.Table.Name.O == name })
	}
	for _, s := range definitions(ddl) {
		if len(names) > 0 && !slices.Contains(names, s.table) {
			continue
		}
		switch node, err := parser.New().ParseOneStmt(simplified(s.text), "", ""); n := node.(type) {
		case *tidb.CreateTableStmt:
			if like := n.ReferTable; like != nil && find(like.Name.O) >= 0 {
				n.Cols = creates[find(like.Name.O)].Cols
				n.Constraints = creates[find(like.Name.O)].Constraints
			}
			if len(n.Cols) > 0 {
				creates = append(creates, n)
			} else {
				unread = append(unread, fmt.Sprintf("table %q lists no columns", s.table))
			}
		case *tidb.AlterTableStmt:
			for _, change := range n.Specs {
				if at := find(s.table); at >= 0 && change.Constraint != nil {
					creates[at].Constraints = append(slices.Clip(creates[at].Constraints), change.Constraint)
				}
			}
		default:
			unread = append(unread, fmt.Sprintf("the statement on table %q at line %d cannot be read: %.200v", s.table, 1+strings.Count(ddl[:s.start], "\n"), err))
		}
	}
	missing := slices.IndexFunc(names, func(name string) bool { return find(name) < 0 })
	switch {
	case unread != nil && (creates == nil || len(names) > 0):
		return nil, errors.New(unread[0])
	case missing >= 0:
		return nil, fmt.Errorf("there is no CREATE TABLE of %q", names[missing])
	case creates == nil:
		return nil, errors.New("there is no CREATE TABLE")
	}
	for _, create := range creates {
		tables = append(tables, fromCreate(create, options))
	}
	tables[0].Warnings = append(unread, tables[0].Warnings...)
	return tables, nil
}

func fromCreate(create *tidb.CreateTableStmt, options spec.Options) *Table {
	t := newTable(create.Table.Name.O, options, spec.Options{spec.ConnectorName.Key: "jdbc"})
	t.Options[spec.JDBCTable.Key] = t.ID.Name
	for _, o := range create.Options {
		if o.Tp == tidb.TableOptionComment {
			t.Comment = o.StrValue
		}
	}
	var key []string
	for _, c := range create.Cols {
		column := catalog.Column{Name: c.Name.Name.O, Type: t.flinkType(c.Name.Name.O, c.Tp)}
		for _, o := range c.Options {
			if comment, isValue := o.Expr.(tidb.ValueExpr); isValue && o.Tp == tidb.ColumnOptionComment {
				column.Comment = comment.GetString()
			} else if o.Tp == tidb.ColumnOptionPrimaryKey {
				key = append(key, column.Name)
			} else if o.Tp == tidb.ColumnOptionNotNull && !strings.HasSuffix(column.Type, "NULL") {
				column.Type += " NOT NULL"
			} else if o.Tp == tidb.ColumnOptionGenerated {
				t.warnf("MySQL computes column %q, so take it out to write the table", column.Name)
			}
		}
		t.Table.Columns = append(t.Table.Columns, column)
	}
	for _, c := range create.Constraints {
		for _, part := range c.Keys {
			if c.Tp != tidb.ConstraintPrimaryKey || part.Column == nil {
				continue
			}
			// MySQL's names have no letter case, and Flink's do.
			at := slices.IndexFunc(create.Cols, func(def *tidb.ColumnDef) bool { return def.Name.Name.L == part.Column.Name.L })
			if at >= 0 {
				key = append(key, t.Table.Columns[at].Name)
			}
		}
	}
	if key != nil {
		t.Table.PrimaryKey = &catalog.PrimaryKey{Name: "PK_" + strings.Join(key, "_"), Columns: key}
	}
	return t
}

// integers gives the type of each of MySQL's, signed and unsigned, as Flink's connector reads it.
var integers = map[byte][2]string{
	mysql.TypeTiny: {"TINYINT", "SMALLINT"}, mysql.TypeShort: {"SMALLINT", "INT"}, mysql.TypeInt24: {"INT", "INT"},
	mysql.TypeLong: {"INT", "BIGINT"}, mysql.TypeLonglong: {"BIGINT", "DECIMAL(20, 0)"},
}

var plain = map[byte]string{mysql.TypeFloat: "FLOAT", mysql.TypeDouble: "DOUBLE", mysql.TypeDate: "DATE", mysql.TypeYear: "DATE"}

const maxDecimal = 38

func (t *Table) flinkType(column string, of *fieldtypes.FieldType) string {
	kind := of.GetType()
	length := of.GetFlen()
	fraction := max(of.GetDecimal(), 0)
	unsigned := mysql.HasUnsignedFlag(of.GetFlag())
	switch names, isInteger := integers[kind]; {
	case kind == mysql.TypeTiny && length == 1 && !unsigned, kind == mysql.TypeBit && length <= 1:
		return "BOOLEAN"
	case isInteger && unsigned:
		return names[1]
	case isInteger:
		return names[0]
	case plain[kind] != "":
		return plain[kind]
	case kind == mysql.TypeNewDecimal && length > maxDecimal:
		t.warnf("column %q has %d digits, and Flink's DECIMAL at most %d, so it is a STRING", column, length, maxDecimal)
	case kind == mysql.TypeNewDecimal:
		return fmt.Sprintf("DECIMAL(%d, %d)", cmp.Or(max(length, 0), 10), fraction)
	case kind == mysql.TypeDuration:
		return fmt.Sprintf("TIME(%d)", min(fraction, 3))
	case kind == mysql.TypeDatetime || kind == mysql.TypeTimestamp:
		return fmt.Sprintf("TIMESTAMP(%d)", fraction)
	case kind == mysql.TypeBit || of.GetCharset() == "binary" && kind != mysql.TypeJSON:
		return "BYTES"
	}
	return "STRING"
}
