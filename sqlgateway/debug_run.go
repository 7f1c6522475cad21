package sqlgateway

import (
	"cmp"
	"context"
	"errors"
	"time"

	"sluice/control/reconciler"
	"sluice/executor"
	"sluice/executor/debug"
	"sluice/executor/local"
	"sluice/internal/data/calendar"
	"sluice/internal/data/vec"
	"sluice/internal/sql/diag"
	"sluice/internal/sql/types"
	"sluice/planner"
)

const (
	metricsInterval = time.Second
	// silenceInterval is how often a session says why an output is still empty.
	silenceInterval = 5 * time.Second
)

// debugRun runs a script's dataflows into a session.
type debugRun struct {
	*planner.Result
	inputs  *inputs
	program *reconciler.Program
	options local.Options
	onFlink *flinkDebug
	rows    func(context.Context, *vec.Batch, *time.Location) error
}

func (r *debugRun) run(ctx context.Context, s *debug.Session) *debug.Event {
	for _, used := range r.inputs.used {
		s.Emit(debug.Event{Type: "input", Message: used.Message})
	}
	for _, warning := range r.inputs.warnings {
		s.Emit(debug.Event{Type: "warning", Message: warning})
	}
	for _, o := range r.Outputs {
		if o.Static || r.onFlink == nil { // Flink names the columns that only it knows.
			s.Emit(debug.Event{Type: "schema", Output: o.Name, Columns: debug.Columns(o.Columns), Key: o.Key})
		}
		if len(o.Rows) > 0 {
			rows := make([]debug.Row, len(o.Rows))
			for i, fields := range o.Rows {
				rows[i] = debug.Row{Kind: vec.Insert.String(), Fields: fields}
			}
			s.Emit(debug.Event{Type: "rows", Output: o.Name, Rows: rows})
		}
	}
	run := r.runEmbedded
	if r.onFlink != nil {
		run = r.onFlink.run
	}
	err := run(ctx, s)
	if _, ended := errors.AsType[debug.Reason](cmp.Or(context.Cause(ctx), err)); ended || err == nil {
		return nil
	}
	message := r.program.Scrub(err.Error())
	at := local.SpanOf(err)
	if refusal, ok := errors.AsType[*executor.Refusal](err); ok {
		at = refusal.Span
	}
	return &debug.Event{Type: "error", Message: message, Diagnostics: r.program.Locate(message, at)}
}

func (r *debugRun) runEmbedded(ctx context.Context, s *debug.Session) error {
	columns := map[string][]types.Field{}
	for _, o := range r.Outputs {
		columns[o.Name] = o.Columns
	}
	r.options.Env.Warn = func(message string) { s.Emit(debug.Event{Type: "warning", Message: r.program.Scrub(message)}) }
	for _, d := range r.Dataflows {
		zone, err := calendar.Zone(d.Settings.TimeZone)
		if err != nil {
			return err
		}
		r.options.Output = func(ctx context.Context, output string, b *vec.Batch) error {
			if r.rows != nil {
				return r.rows(ctx, b, zone)
			}
			return s.Rows(ctx, output, b, columns[output], zone)
		}
		if err := r.watch(local.Start(ctx, d, r.options), s); err != nil {
			return err
		}
	}
	return nil
}

// watch reports a run's metrics until it ends, and once more then. It also says why an output has no rows.
func (r *debugRun) watch(run *local.Run, s *debug.Session) error {
	ticker := time.NewTicker(metricsInterval)
	defer ticker.Stop()
	said := map[string]time.Time{}
	for running := true; running; {
		select {
		case <-ticker.C:
		case <-run.Done():
			running = false
		}
		s.Emit(debug.Event{Type: "metrics", Operators: run.Metrics()})
		if !running && run.Wait() != nil && !s.Over() {
			break
		}
		for _, silence := range run.Silences() {
			if message := r.program.Scrub(silence.Reason); !running || time.Since(said[silence.Output]) > silenceInterval {
				said[silence.Output] = time.Now()
				s.Emit(debug.Event{Type: "silence", Output: silence.Output, Message: message, Range: r.place(message, silence.Span)})
			}
		}
	}
	return run.Wait()
}

func (r *debugRun) place(message string, at diag.Span) *diag.Range {
	if located := r.program.Locate(message, at); len(located) > 0 {
		return &located[0].Range
	}
	return nil
}
