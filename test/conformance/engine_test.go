package conformance

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"testing"

	"sluice/executor/local"
	"sluice/internal/calendar"
	"sluice/internal/fn"
	"sluice/internal/vec"
	"sluice/planner"
)

// null stands for NULL among a row's texts.
const null = "\x00NULL"

func texts(fields []*string) []string {
	row := make([]string, len(fields))
	for i, f := range fields {
		if row[i] = null; f != nil {
			row[i] = *f
		}
	}
	return row
}

func plan(t testing.TB, sql string) *planner.Result {
	t.Helper()
	result, err := planner.Plan(planner.Request{SQL: sql, Mode: planner.Debug, Engine: planner.Embedded})
	if err != nil || !result.Valid() {
		t.Fatalf("%s\nis refused: %v %+v", sql, err, result.Diagnostics)
	}
	return result
}

// changes runs a plan and returns its last output, each row led by its kind.
func changes(result *planner.Result, options local.Options) (rows [][]string, err error) {
	last := result.Outputs[len(result.Outputs)-1]
	for _, fields := range last.Rows {
		rows = append(rows, append([]string{"+I"}, texts(fields)...))
	}
	for _, d := range result.Dataflows {
		zone, err := calendar.Zone(d.Settings.TimeZone)
		if err != nil {
			return nil, err
		}
		options.Debug, options.Env.Warn = true, func(string) {}
		options.Output = func(_ context.Context, output string, b *vec.Batch) error {
			for i := 0; i < len(b.Kinds) && output == last.Name; i++ {
				row := []string{b.Kinds[i].String()}
				for k, v := range b.Cols {
					if row = append(row, null); !v.IsNull(i) {
						row[k+1] = strings.ToValidUTF8(string(fn.AppendText(nil, v, last.Columns[k].Type, i, zone)), "\uFFFD")
					}
				}
				rows = append(rows, row)
			}
			return nil
		}
		if err := local.Start(context.Background(), d, options).Wait(); err != nil {
			return rows, err
		}
	}
	return rows, nil
}

// table applies a changelog, and sorts what is left.
func table(t testing.TB, changelog [][]string) (rows [][]string) {
	t.Helper()
	for _, change := range changelog {
		row := append([]string{"+I"}, change[1:]...)
		at, found := slices.BinarySearchFunc(rows, row, slices.Compare)
		switch {
		case change[0][0] == '+':
			rows = slices.Insert(rows, at, row)
		case found:
			rows = slices.Delete(rows, at, at+1)
		default:
			t.Fatalf("%q retracts a row that is not there", change)
		}
	}
	return rows
}

func quoted(rows [][]string) string {
	var b strings.Builder
	for _, row := range rows {
		b.WriteString(strconv.Quote(strings.Join(row, "|")) + "\n")
	}
	return b.String()
}
