package mysql

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pingcap/tidb/pkg/parser"
	tidb "github.com/pingcap/tidb/pkg/parser/ast"
	_ "github.com/pingcap/tidb/pkg/parser/test_driver"

	"sluice/internal/connector"
	"sluice/internal/connector/jdbc"
	mysqlspec "sluice/internal/connector/jdbc/mysql/spec"
	jdbcspec "sluice/internal/connector/jdbc/spec"
	"sluice/internal/connector/spec"
)

// dump is the tables that some DDL defines.
type dump struct {
	tables []*dumpedTable
	// unread says why some statements could not be read.
	unread []string
}

type dumpedTable struct {
	tableName
	*tidb.CreateTableStmt
}

// parseDDL reads the named tables, or all. Among all, one that cannot be read is passed over with a warning.
func parseDDL(request connector.ImportRequest) ([]*jdbc.StoredTable, error) {
	var d dump
	for _, s := range definitions(request.DDL) {
		if len(request.Names) == 0 || slices.ContainsFunc(request.Names, s.isCalled) {
			d.apply(s, 1+strings.Count(request.DDL[:s.start], "\n"))
		}
	}
	if d.unread != nil && (d.tables == nil || len(request.Names) > 0) {
		return nil, errors.New(d.unread[0])
	}
	for _, name := range request.Names {
		if !slices.ContainsFunc(d.tables, func(t *dumpedTable) bool { return t.isCalled(name) }) {
			return nil, fmt.Errorf("there is no CREATE TABLE of %q", name)
		}
	}
	if d.tables == nil {
		return nil, errors.New("there is no CREATE TABLE")
	}

	var tables []*jdbc.StoredTable
	for _, t := range d.tables {
		tables = append(tables, t.describe(request.Options))
	}
	tables[0].Doubts = d.unread
	return tables, nil
}

// find gives the last table of a name, or nil.
func (d *dump) find(name tableName) *dumpedTable {
	for _, t := range slices.Backward(d.tables) {
		if t.name == name.name && (t.database == name.database || t.database == "" || name.database == "") {
			return t
		}
	}
	return nil
}

func (d *dump) apply(s statement, line int) {
	node, err := parser.New().ParseOneStmt(simplified(s.text), "", "")
	switch n := node.(type) {
	case *tidb.CreateTableStmt:
		if like := n.ReferTable; like != nil {
			if model := d.find(tableName{database: like.Schema.O, name: like.Name.O}); model != nil {
				n.Cols = model.Cols
				n.Constraints = model.Constraints
			}
		}
		if len(n.Cols) == 0 {
			d.unread = append(d.unread, fmt.Sprintf("table %q lists no columns", s.name))
			return
		}
		d.tables = append(d.tables, &dumpedTable{s.tableName, n})
	case *tidb.AlterTableStmt:
		for _, change := range n.Specs {
			if t := d.find(s.tableName); t != nil && change.Constraint != nil {
				t.Constraints = append(slices.Clip(t.Constraints), change.Constraint)
			}
		}
	default:
		d.unread = append(d.unread, fmt.Sprintf("the statement on table %q at line %d cannot be read: %.200v", s.name, line, err))
	}
}

func (t *dumpedTable) describe(options spec.Options) *jdbc.StoredTable {
	table := &jdbc.StoredTable{Name: t.name}
	table.Options = spec.Options{jdbcspec.URL.Key: mysqlspec.InDatabase(jdbcspec.URL.Get(options), t.database)}
	for _, o := range t.CreateTableStmt.Options {
		if o.Tp == tidb.TableOptionComment {
			table.Comment = o.StrValue
		}
	}

	parameters := jdbcspec.ParametersOf(options)
	for _, definition := range t.Cols {
		c := newColumn(definition.Name.Name.O, typeOf(definition), parameters)
		table.Columns = append(table.Columns, c)
		for _, o := range definition.Options {
			switch comment, isValue := o.Expr.(tidb.ValueExpr); {
			case o.Tp == tidb.ColumnOptionComment && isValue:
				c.Comment = comment.GetString()
			case o.Tp == tidb.ColumnOptionPrimaryKey:
				table.Key = append(table.Key, c.Name)
			case o.Tp == tidb.ColumnOptionNotNull:
				c.NotNull = true
			case o.Tp == tidb.ColumnOptionGenerated:
				c.Generated = true
			}
		}
	}

	for _, constraint := range t.Constraints {
		for _, part := range constraint.Keys {
			if constraint.Tp != tidb.ConstraintPrimaryKey || part.Column == nil {
				continue
			}
			if c := table.Column(part.Column.Name.O); c != nil { // MySQL's names have no letter case, and Flink's do.
				table.Key = append(table.Key, c.Name)
			}
		}
	}
	return table
}

// typeOf spells a column's type as the server would describe it.
func typeOf(c *tidb.ColumnDef) string {
	name := c.Tp.InfoSchemaStr()
	if parseType(name).base == "tinyint" { // The parser leaves the width out, or gives its own.
		_, attributes, _ := strings.Cut(name, " ")
		return fmt.Sprintf("tinyint(%d) %s", cmp.Or(max(c.Tp.GetFlen(), 0), 4), attributes)
	}
	return name
}
