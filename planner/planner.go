// Package planner gives a script its meaning: it applies the statements in order to an overlay on
// the stored catalog, and returns diagnostics, results and plans. It runs nothing and stores nothing.
//
// Package translate turns text into statements, flinksql writes the SQL for Flink, and editor serves
// completion and hover.
package planner

import (
	"context"

	"sluice/internal/sql/diag"
	"sluice/internal/translate"
	"sluice/planner/internal/abandon"
	"sluice/planner/internal/bind"
)

// Plan plans a script. Whatever is wrong with the script is in the result's diagnostics; the error
// is a failure to read the stored catalog.
func Plan(request Request) (*Result, error) { return PlanContext(context.Background(), request) }

// PlanContext is Plan, but gives up with the context's error when that ends.
func PlanContext(ctx context.Context, request Request) (_ *Result, err error) {
	defer abandon.Recover(&err)
	script, job := translate.Parse(translate.Request{
		Text:      request.SQL,
		Variables: request.Variables,
		Settings:  request.Settings,
		ForFlink:  request.Engine == Flink,
		Describe:  request.Describe,
		Runs:      request.Mode == Job || request.Mode == Debug,
	})

	s := newSession(ctx, request)
	s.diags = script.Diagnostics
	if request.Engine == Flink {
		s.flink = newFlinkWriter(s, script.Source)
	}
	for _, f := range request.Jars {
		s.attach(f, diag.Span{})
	}

	s.run(script.Statements)
	for _, table := range request.Tables {
		s.appended("create_table", func() { s.createGivenTable(table) })
	}
	for _, view := range request.Watch {
		s.appended("select", func() { s.watch(view) })
	}
	if request.Inspect != "" {
		s.appended("select", func() { s.inspect(request.Inspect) })
	}

	result := s.finish(script.Source)
	if job != nil {
		result.SyncJob = job
		for i, d := range result.Diagnostics {
			result.Diagnostics[i] = job.Explain(d)
		}
	}
	return result, s.catalog.Err()
}

// FlinkOnlyFunctions lists the built-in functions that only Flink can check and run.
func FlinkOnlyFunctions() []string { return bind.FlinkOnlyFunctions() }
