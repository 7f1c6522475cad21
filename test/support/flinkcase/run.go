package flinkcase

import (
	"context"
	"strings"
	"time"

	"sluice/executor/debug"
	"sluice/executor/local"
	"sluice/internal/data/calendar"
	"sluice/internal/data/vec"
	"sluice/internal/sql/diag"
	"sluice/internal/sql/fn"
	"sluice/internal/sql/plan"
	"sluice/internal/sql/types"
	"sluice/planner"
)

// Run gives Sluice's answer to a script: that of its last output, on the embedded engine.
func Run(sql string, options local.Options) Answer {
	return RunBy(sql, options, func(d *plan.Dataflow, options local.Options) error {
		return local.Start(context.Background(), d, options).Wait()
	})
}

// RunBy is Run with a way of one's own to run each dataflow.
func RunBy(sql string, options local.Options, run func(*plan.Dataflow, local.Options) error) (a Answer) {
	result, err := planner.Plan(planner.Request{SQL: sql, Mode: planner.Debug, Engine: planner.Embedded})
	if err != nil {
		return Answer{Error: &Failure{Phase: "validate", Message: err.Error()}}
	}
	for _, d := range result.Diagnostics {
		if d.Severity == diag.Error {
			return Answer{Error: &Failure{Phase: "validate", Message: d.Message}}
		}
	}
	last := result.Outputs[len(result.Outputs)-1]
	for _, c := range debug.Columns(last.Columns) {
		a.Columns = append(a.Columns, Column(c))
	}
	for _, fields := range last.Rows {
		a.Rows = append(a.Rows, append([]*string{new(vec.Insert.String())}, fields...))
	}
	for _, d := range result.Dataflows {
		zone, _ := calendar.Zone(d.Settings.TimeZone) // The run reports a wrong one.
		options.Debug = true
		options.Output = func(_ context.Context, output string, b *vec.Batch) error {
			if output != last.Name {
				return nil
			}
			for i := range b.Len() {
				a.Rows = append(a.Rows, spellRow(b, i, last.Columns, zone))
			}
			return nil
		}
		if err := run(d, options); err != nil {
			return Answer{Error: &Failure{Phase: "run", Message: err.Error()}}
		}
	}
	return a
}

// spellRow gives the kind of row i, and then its fields as Flink's client prints them. NULL is nil.
func spellRow(b *vec.Batch, i int, columns []types.Field, zone *time.Location) []*string {
	row := make([]*string, 1+len(b.Cols))
	row[0] = new(b.Kinds[i].String())
	for k, v := range b.Cols {
		if !v.IsNull(i) {
			text := fn.AppendText(nil, v, columns[k].Type, i, zone)
			row[k+1] = new(strings.ToValidUTF8(string(text), "\uFFFD"))
		}
	}
	return row
}
