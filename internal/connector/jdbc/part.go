package jdbc

import (
	"errors"
	"fmt"
	"time"

	"sluice/internal/sql/plan"
)

// selectPart selects a list from a part of the rows that meet some conditions.
func (t *table) selectPart(list string, conditions []string, part plan.Part) (string, error) {
	ranged := part.From != 0 || part.To != 0
	if part.By == "" && part.Latest && !ranged && len(t.PrimaryKey) > 0 {
		part.By = t.Columns[t.PrimaryKey[0]].Name
	}
	if part.By == "" {
		if part.Latest || ranged {
			return "", errors.New("say by which column the latest rows, or a range of time, are chosen")
		}
		return fmt.Sprintf("SELECT %s FROM %s LIMIT %d", list, t.narrowed(conditions...), part.Rows), nil
	}

	column, err := t.column(part.By)
	if err != nil {
		return "", err
	}
	if ranged && column.IsNumeric() {
		return "", fmt.Errorf("column %q is a number, and a range needs a date or a time", part.By)
	}
	by := t.Order(column)
	bound := func(operator string, millis int64) string {
		switch {
		case millis == 0:
			return always
		case column.Class == InstantColumn:
			return by.Compare(operator, by.Epoch(millis*1000))
		}
		return by.Compare(operator, by.Literal(time.UnixMilli(millis).UTC().AppendFormat(nil, "2006-01-02 15:04:05.000")))
	}
	from := t.narrowed(append(conditions, bound(">=", part.From), bound("<", part.To))...)

	if part.Latest { // They still come oldest first, or a watermark would drop them.
		from = fmt.Sprintf("(SELECT * FROM %s ORDER BY %s LIMIT %d) AS latest", from, by.Reverse, part.Rows)
	}
	return fmt.Sprintf("SELECT %s FROM %s ORDER BY %s LIMIT %d", list, from, by.By, part.Rows), nil
}
