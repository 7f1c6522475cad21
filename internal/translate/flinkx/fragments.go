package flinkx

import (
	"errors"
	"regexp"
	"strings"

	"github.com/pingcap/tidb/pkg/parser"
	tidb "github.com/pingcap/tidb/pkg/parser/ast"
	"github.com/pingcap/tidb/pkg/parser/format"
	"github.com/pingcap/tidb/pkg/parser/opcode"
	_ "github.com/pingcap/tidb/pkg/parser/test_driver"

	jdbcspec "sluice/internal/connector/jdbc/spec"
	"sluice/internal/sql/diag"
)

// maxFragment bounds a piece of MySQL's SQL, and with that how deep it nests.
const maxFragment = 256 << 10

var errUnreadable = errors.New("a literal in it cannot be read")

func parseMySQL(sql string) (statements []tidb.StmtNode, err error) {
	defer func() {
		if recover() != nil { // It panics at a number of too many digits.
			statements, err = nil, errUnreadable
		}
	}()
	statements, _, err = parser.New().ParseSQL(sql)
	return statements, err
}

var (
	// beyondTiDB is MySQL that TiDB's parser lacks, which is left to the database.
	beyondTiDB = regexp.MustCompile(`(?i)^\s*(?:optimize|repair|check|checksum)\s+(?:\w+\s+)?table\b|` +
		`^\s*(?:create|drop)\s+(?:trigger|function|event)\b|\bjson_table\s*\(|\blateral\s*\(`)
	nearText = regexp.MustCompile(`(?s)near "(.*)"`)
)

// fragment parses a piece of a database's SQL after a prefix. It reports false if the text was not understood.
func (t *translator) fragment(dialect *jdbcspec.Dialect, at *value, prefix, sql string) ([]tidb.StmtNode, bool) {
	if len(sql) > maxFragment {
		t.report(diag.Error, diag.LimitExceeded, at, "this is longer than the limit of %d KiB", maxFragment>>10)
		return nil, false
	}
	if !dialect.Sync.MySQLSyntax { // The database will judge it.
		return nil, false
	}
	statements, err := parseMySQL(prefix + sql)
	if err == nil {
		return statements, true
	}
	switch near := nearText.FindStringSubmatch(err.Error()); {
	case beyondTiDB.MatchString(sql):
		t.report(diag.Warning, diag.Unverified, at, "this is not checked; MySQL will judge it")
	case near != nil && strings.TrimSpace(near[1]) == "":
		t.report(diag.Error, diag.SyntaxError, at, "this is not valid MySQL: it ends too soon")
	case near != nil:
		t.report(diag.Error, diag.SyntaxError, at, "this is not valid MySQL, near %.30q", strings.Fields(near[1])[0])
	default:
		t.report(diag.Error, diag.SyntaxError, at, "this is not valid MySQL: %.200v", err)
	}
	return nil, false
}

func withoutEnd(sql string) string { return strings.TrimSpace(strings.TrimRight(sql, "; \t\r\n")) }

func (t *translator) checkedQuery(dialect *jdbcspec.Dialect, at *value) string {
	sql := withoutEnd(t.text(at))
	if statements, ok := t.fragment(dialect, at, "", sql); ok {
		if len(statements) == 1 {
			if _, isQuery := statements[0].(tidb.ResultSetNode); isQuery {
				return sql
			}
		}
		t.bad(at, "this must be one SELECT")
	}
	return sql
}

// checkedCondition checks a "where". It gives nil if there is none.
func (t *translator) checkedCondition(dialect *jdbcspec.Dialect, at *value) *tidb.SelectStmt {
	if strings.TrimSpace(t.text(at)) == "" {
		return nil
	}
	statements, ok := t.fragment(dialect, at, "SELECT 1 FROM t WHERE ", at.text)
	if ok && len(statements) == 1 && !strings.HasSuffix(strings.TrimSpace(at.text), ";") {
		if query, isQuery := statements[0].(*tidb.SelectStmt); isQuery {
			return query
		}
	}
	if ok || !dialect.Sync.MySQLSyntax && strings.HasSuffix(strings.TrimSpace(at.text), ";") {
		t.bad(at, "this must be one condition, without a semicolon")
	}
	return &tidb.SelectStmt{}
}

func (t *translator) checkedStatements(dialect *jdbcspec.Dialect, at *value) (list []string) {
	statements, ok := t.fragment(dialect, at, "", t.text(at))
	if !ok || len(statements) == 1 {
		return []string{withoutEnd(at.text)}
	}
	for _, statement := range statements {
		list = append(list, withoutEnd(statement.Text()))
	}
	return list
}

// portable writes a condition as Flink SQL if it means the same there, and otherwise gives nothing. It takes only
// comparisons of numbers and of dates, since MySQL compares text by collation.
func portable(query *tidb.SelectStmt, columns []column) string {
	if query.Limit != nil || query.OrderBy != nil || query.GroupBy != nil || query.Having != nil {
		return ""
	}
	return condition(query.Where, columns)
}

var (
	comparisons = map[opcode.Op]string{opcode.EQ: "=", opcode.NE: "<>", opcode.LT: "<", opcode.LE: "<=", opcode.GT: ">", opcode.GE: ">="}
	connectives = map[opcode.Op]string{opcode.LogicAnd: "AND", opcode.LogicOr: "OR"}
	plainNumber = regexp.MustCompile(`^-?\d{1,18}(?:\.\d{1,18})?$`)
	plainDate   = regexp.MustCompile(`^'\d{4}-\d\d-\d\d( \d\d:\d\d:\d\d)?'$`)
)

func condition(e tidb.ExprNode, columns []column) string {
	columnOf := func(e tidb.ExprNode) (column, bool) {
		if named, ok := e.(*tidb.ColumnNameExpr); ok && find(columns, named.Name.Name.O) >= 0 {
			return columns[find(columns, named.Name.Name.O)], true
		}
		return column{}, false
	}
	switch e := e.(type) {
	case *tidb.ParenthesesExpr:
		return condition(e.Expr, columns)
	case *tidb.IsNullExpr:
		if c, ok := columnOf(e.Expr); ok {
			if e.Not {
				return name(c.name) + " IS NOT NULL"
			}
			return name(c.name) + " IS NULL"
		}
	case *tidb.BinaryOperationExpr:
		if word := connectives[e.Op]; word != "" {
			if left, right := condition(e.L, columns), condition(e.R, columns); left != "" && right != "" {
				return "(" + left + " " + word + " " + right + ")"
			}
		} else if c, ok := columnOf(e.L); ok && comparisons[e.Op] != "" && constant(e.R, c.kind) != "" {
			return name(c.name) + " " + comparisons[e.Op] + " " + constant(e.R, c.kind)
		}
	}
	return ""
}

func constant(e tidb.ExprNode, kind string) string {
	var written strings.Builder
	if e.Restore(format.NewRestoreCtx(format.RestoreStringSingleQuotes|format.RestoreStringWithoutCharset, &written)) != nil {
		return ""
	}
	switch sql, date := written.String(), plainDate.FindStringSubmatch(written.String()); {
	case isNumeric(kind) && plainNumber.MatchString(sql):
		return sql
	case date == nil || !isDated(kind):
	case kind == "DATE" && date[1] == "":
		return "DATE " + sql
	case date[1] == "":
		return "TIMESTAMP " + strings.TrimSuffix(sql, "'") + " 00:00:00'"
	case kind != "DATE":
		return "TIMESTAMP " + sql
	}
	return ""
}
