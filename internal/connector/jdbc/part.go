package jdbc

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"sluice/internal/sql/plan"
	"sluice/internal/sql/syntax/ast"
	"sluice/internal/sql/types"
)

// restrict selects a list from a part of a table.
func restrict(list, from string, t *plan.Table, part plan.Part) (string, error) {
	by := part.By
	if by == "" && len(t.PrimaryKey) > 0 && part.From == 0 && part.To == 0 {
		by = t.Columns[t.PrimaryKey[0]].Name
	}
	if by == "" && (part.Latest || part.From != 0 || part.To != 0) {
		return "", errors.New("say by which column the latest rows, or a range of time, are chosen")
	}
	if at := slices.Index(types.Names(t.Columns), by); at >= 0 && t.Columns[at].Type.IsNumeric() && (part.From != 0 || part.To != 0) {
		return "", fmt.Errorf("column %q is a number, and a range needs a date or a time", by)
	}
	rest := " WHERE TRUE"
	for operator, millis := range map[string]int64{">=": part.From, "<": part.To} {
		if millis != 0 {
			rest += fmt.Sprintf(" AND %s %s '%s'", ast.Backtick(by), operator, time.UnixMilli(millis).UTC().Format("2006-01-02 15:04:05.000"))
		}
	}
	if part.Latest { // They still come oldest first, or a watermark would drop them.
		return fmt.Sprintf("SELECT %s FROM (SELECT * FROM %s%s ORDER BY %s DESC LIMIT %d) latest ORDER BY %[4]s", list, from, rest, ast.Backtick(by), part.Rows), nil
	} else if part.By != "" {
		rest += " ORDER BY " + ast.Backtick(by)
	}
	return fmt.Sprintf("SELECT %s FROM %s%s LIMIT %d", list, from, rest, part.Rows), nil
}
