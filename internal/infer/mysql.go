// Package infer writes the definitions of tables from what outside systems say of them.
package infer

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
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

var (
	// piece matches what a semicolon cannot be in, or else one.
	piece = regexp.MustCompile(`(?s)'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|` + "`[^`]*`" + `|/\*.*?\*/|(?:--\s|#)[^\n]*|;|\w+`)
	// spatial matches the type of a column that the parser lacks.
	spatial = regexp.MustCompile("(?i)(`\\s+)(?:geometry|geom(?:etry)?collection|(?:multi)?(?:point|linestring|polygon))\\b")
)

// statement is a CREATE TABLE, with the offset at which it starts.
type statement struct {
	text  string
	start int
}

// creations picks the CREATE TABLE statements, since a dump also has rows, triggers and commands of the client.
func creations(text string) (list []statement) {
	var words []string
	start := 0
	for _, at := range append(piece.FindAllStringIndex(text, -1), []int{len(text), len(text)}) {
		switch found := text[at[0]:at[1]]; {
		case found == ";" || found == "":
			if slices.Equal(words, []string{"CREATE", "TABLE"}) {
				list = append(list, statement{text[start:at[0]], start})
			}
			words = nil
		case strings.ContainsAny(found[:1], "/-#") || len(words) == 2:
		default:
			if words == nil {
				start = at[0]
			}
			words = append(words, strings.ToUpper(found))
		}
	}
	return list
}

// FromMySQL gives a jdbc table for each of the named tables in MySQL's DDL, or for all.
func FromMySQL(ddl string, names []string, options spec.Options) (tables []*Table, err error) {
	missing := slices.Clone(names)
	for _, s := range creations(ddl) {
		line := 1 + strings.Count(ddl[:s.start], "\n")
		node, err := parser.New().ParseOneStmt(spatial.ReplaceAllString(s.text, "${1}longblob"), "", "")
		create, _ := node.(*tidb.CreateTableStmt)
		if err != nil || len(create.Cols) == 0 {
			return nil, fmt.Errorf("the CREATE TABLE at line %d cannot be read: %.200s", line, cmp.Or(err, errors.New("it lists no columns")).Error())
		}
		if name := create.Table.Name.O; len(names) == 0 || slices.Contains(names, name) {
			tables, missing = append(tables, fromCreate(create, options)), slices.DeleteFunc(missing, func(n string) bool { return n == name })
		}
	}
	if len(missing) > 0 {
		return nil, fmt.Errorf("there is no CREATE TABLE of %q", missing[0])
	} else if len(tables) == 0 {
		return nil, errors.New("there is no CREATE TABLE")
	}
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
	kind, length, fraction := of.GetType(), of.GetFlen(), max(of.GetDecimal(), 0)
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
