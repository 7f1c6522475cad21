package flinkcase

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// null stands for NULL among a row's texts.
const null = "\x00NULL"

// Changes spells the answer's rows.
func (a Answer) Changes() [][]string {
	rows := make([][]string, len(a.Rows))
	for i, fields := range a.Rows {
		for _, field := range fields {
			rows[i] = append(rows[i], *cmp.Or(field, new(null)))
		}
	}
	return rows
}

// Table applies the answer's changes, and sorts what is left. A retraction of a row that is not there stays in it.
func (a Answer) Table() (rows [][]string) {
	var stray [][]string
	for _, change := range a.Changes() {
		row := append([]string{"+I"}, change[1:]...)
		at, found := slices.BinarySearchFunc(rows, row, slices.Compare)
		switch {
		case change[0][0] == '+':
			rows = slices.Insert(rows, at, row)
		case found:
			rows = slices.Delete(rows, at, at+1)
		default:
			stray = append(stray, append([]string{"-D"}, change[1:]...))
		}
	}
	return append(rows, stray...)
}

// Difference says how an answer departs from the one that is wanted, as far as the mode cares; "" if it does not.
func Difference(mode string, got, want Answer) string {
	if got.Error != nil || want.Error != nil {
		if got.Error != nil && want.Error != nil && got.Error.Phase == want.Error.Phase {
			return ""
		}
		return fmt.Sprintf("the error is %+v, want %+v", got.Error, want.Error)
	}
	if want.Columns != nil && !slices.Equal(got.Columns, want.Columns) {
		return fmt.Sprintf("the columns are %v, want %v", got.Columns, want.Columns)
	}
	mine, theirs := got.Changes(), want.Changes()
	if mode == "table" {
		mine, theirs = got.Table(), want.Table()
	}
	if slices.EqualFunc(mine, theirs, func(a, b []string) bool { return sameRow(a, b, got.Columns) }) {
		return ""
	}
	return fmt.Sprintf("the rows are\n%swant\n%s", quoted(mine), quoted(theirs))
}

// sameRow lets a DOUBLE differ in its last digits, where Go's and Java's mathematics do.
func sameRow(got, want []string, columns []Column) bool {
	for i, c := range columns {
		a, _ := strconv.ParseFloat(got[i+1], 64)
		b, _ := strconv.ParseFloat(want[i+1], 64)
		near := strings.HasPrefix(c.Type, "DOUBLE") && a != b && math.Abs(a-b) <= 1e-12*math.Abs(b)
		if got[i+1] != want[i+1] && !near {
			return false
		}
	}
	return got[0] == want[0]
}

func quoted(rows [][]string) string {
	var b strings.Builder
	for _, row := range rows {
		b.WriteString(strconv.Quote(strings.ReplaceAll(strings.Join(row, "|"), null, "<NULL>")) + "\n")
	}
	return b.String()
}
