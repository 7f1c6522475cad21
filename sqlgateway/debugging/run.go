package debugging

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"time"

	"sluice/control/reconciler"
	"sluice/executor"
	"sluice/executor/debug"
	"sluice/executor/local"
	"sluice/internal/data/calendar"
	"sluice/internal/data/vec"
	"sluice/internal/sql/types"
	"sluice/sqlgateway/api"
	"sluice/sqlgateway/internal/planning"
)

const (
	metricsInterval = time.Second
	// silenceInterval is how often a session says why an output is still empty.
	silenceInterval = 5 * time.Second
)

// Receiver takes what a run produces, from several goroutines at once. A *debug.Session is one.
type Receiver interface {
	// Emit takes an event, and does not wait.
	Emit(e debug.Event)
	// Rows borrows a batch of the embedded engine. An error ends the run.
	Rows(ctx context.Context, output string, b *vec.Batch, columns []types.Field, zone *time.Location) error
	// TextRows takes rows that Flink has spelt.
	TextRows(ctx context.Context, output string, rows []debug.Row) error
}

// run is a script that is planned on its inputs, and ready to be debugged.
type run struct {
	id      string
	planned *planning.Planned
	inputs  *inputs
	limits  debug.Limits
	engine  local.Options
	// program places errors in the script.
	program *reconciler.Program
	// onFlink is nil for the embedded engine.
	onFlink *flinkRun
}

func (s *Service) newRun(q DebugRequest, p *planning.Planned, in *inputs) *run {
	r := &run{
		id:      s.Host.NewSessionID(),
		planned: p,
		inputs:  in,
		engine:  in.engine,
		program: &reconciler.Program{Definition: reconciler.Definition{SQL: q.SQL}, Secrets: p.Secrets, Hidden: p.Hidden},
		limits: debug.Limits{
			Rows:   lower(s.Config.Rows, q.MaxRows),
			Time:   lower(s.Config.Time, time.Duration(q.MaxTime)),
			Replay: int(s.Config.Replay),
			Wait:   s.Config.Wait,
			Grace:  s.Config.Grace,
		},
	}
	r.engine.Memory = int64(s.Config.Memory)
	r.engine.Debug = true
	if p.Cluster != nil {
		r.onFlink = &flinkRun{FlinkRuns: s.Flink, planned: p, workspace: in.workspace, sessionID: r.id, token: rand.Text()}
	}
	return r
}

// lower gives the smaller of two limits, of which zero is none.
func lower[T int | time.Duration](a, b T) T { return cmp.Or(min(a, b), max(a, b)) }

// execute runs the script. It gives the event of its failure, or nil if it finished or was ended for a debug.Reason.
func (r *run) execute(ctx context.Context, out Receiver) *debug.Event {
	r.announce(out)
	var err error
	if r.onFlink != nil {
		err = r.onFlink.execute(ctx, out)
	} else {
		err = r.executeEmbedded(ctx, out)
	}
	if _, ended := errors.AsType[debug.Reason](cmp.Or(context.Cause(ctx), err)); ended || err == nil {
		return nil
	}

	message := r.planned.Scrub(err.Error())
	at := local.SpanOf(err)
	if refusal, ok := errors.AsType[*executor.Refusal](err); ok {
		at = refusal.Span
	}
	return &debug.Event{Type: "error", Message: message, Diagnostics: r.program.Locate(message, at)}
}

// announce sends what is known before anything runs: the inputs, the schemas, and the rows of SHOW and the like.
func (r *run) announce(out Receiver) {
	for _, used := range r.inputs.used {
		out.Emit(debug.Event{Type: "input", Message: used.Message})
	}
	for _, warning := range r.inputs.warnings {
		out.Emit(debug.Event{Type: "warning", Message: warning})
	}
	inserted := func(fields []*string) debug.Row { return debug.Row{Kind: vec.Insert.String(), Fields: fields} }
	for _, o := range r.planned.Outputs {
		if o.Static || r.onFlink == nil { // Flink names the columns that only it knows.
			out.Emit(debug.Event{Type: "schema", Output: o.Name, Columns: debug.Columns(o.Columns), Key: o.Key})
		}
		if len(o.Rows) > 0 {
			out.Emit(debug.Event{Type: "rows", Output: o.Name, Rows: api.Map(o.Rows, inserted)})
		}
	}
}

func (r *run) executeEmbedded(ctx context.Context, out Receiver) error {
	columns := map[string][]types.Field{}
	for _, o := range r.planned.Outputs {
		columns[o.Name] = o.Columns
	}
	options := r.engine
	options.Env.Warn = func(message string) { out.Emit(debug.Event{Type: "warning", Message: r.planned.Scrub(message)}) }

	for _, dataflow := range r.planned.Dataflows {
		zone, err := calendar.Zone(dataflow.Settings.TimeZone)
		if err != nil {
			return err
		}
		options.Output = func(ctx context.Context, output string, b *vec.Batch) error {
			return out.Rows(ctx, output, b, columns[output], zone)
		}
		if err := r.monitor(ctx, local.Start(ctx, dataflow, options), out); err != nil {
			return err
		}
	}
	return nil
}

// monitor reports a dataflow's metrics until it ends, and once more then. It also says why an output has no rows.
func (r *run) monitor(ctx context.Context, dataflow *local.Run, out Receiver) error {
	ticker := time.NewTicker(metricsInterval)
	defer ticker.Stop()
	explained := map[string]time.Time{}
	for running := true; running; {
		select {
		case <-ticker.C:
		case <-dataflow.Done():
			running = false
		}
		out.Emit(debug.Event{Type: "metrics", Operators: dataflow.Metrics()})
		if failed := !running && dataflow.Wait() != nil && ctx.Err() == nil; failed {
			break
		}

		for _, silence := range dataflow.Silences() {
			if running && time.Since(explained[silence.Output]) <= silenceInterval {
				continue
			}
			explained[silence.Output] = time.Now()
			event := debug.Event{Type: "silence", Output: silence.Output, Message: r.planned.Scrub(silence.Reason)}
			if located := r.program.Locate(event.Message, silence.Span); len(located) > 0 {
				event.Range = &located[0].Range
			}
			out.Emit(event)
		}
	}
	return dataflow.Wait()
}
