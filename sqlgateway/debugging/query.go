package debugging

import (
	"cmp"
	"context"
	"errors"
	"sync/atomic"
	"time"

	"sluice/executor/debug"
	"sluice/internal/data/vec"
	"sluice/internal/sql/types"
	"sluice/sqlgateway/api"
)

// Query is a script that reads its tables as production does, for a receiver in this process.
type Query struct {
	service *Service
	run     *run
}

// PlanQuery plans a script for a cluster, or for an empty name for the embedded engine.
func (s *Service) PlanQuery(ctx context.Context, caller api.Caller, script api.Script, cluster string) (*Query, error) {
	r, err := s.plan(ctx, caller, DebugRequest{Script: script, Cluster: cluster}, inputPolicy{allLive: true})
	if err != nil {
		return nil, err
	}
	if r.onFlink == nil { // The setting debug.rows does not bound such a query.
		r.limits.Rows = 0
	}
	return &Query{service: s, run: r}, nil
}

// Columns are those of the script's first output, as Sluice has planned it.
func (q *Query) Columns() []types.Field { return q.run.planned.Outputs[0].Columns }

// OnCluster reports whether Flink runs the query. Its schema event may then have columns that Sluice does not know.
func (q *Query) OnCluster() bool { return q.run.onFlink != nil }

// Run gives the query's rows to a receiver, and returns its last event, which is done or error.
// It calls started once the query has been admitted.
func (q *Query) Run(ctx context.Context, to Receiver, started func()) (debug.Event, error) {
	return q.service.runInto(ctx, q.run, to, started)
}

// runInto runs a session whose results go straight to a receiver. The session still bounds its time,
// counts against the quotas, and ends with the server.
func (s *Service) runInto(ctx context.Context, r *run, to Receiver, started func()) (debug.Event, error) {
	ended := make(chan debug.Event, 1)
	session, err := s.start(ctx, r, func(ctx context.Context, _ *debug.Session) *debug.Event {
		ctx, stop := context.WithCancelCause(ctx)
		defer stop(nil)
		last := r.execute(ctx, &limited{Receiver: to, maxRows: int64(r.limits.Rows), run: ctx, stop: stop})
		if last == nil {
			reason, _ := errors.AsType[debug.Reason](context.Cause(ctx))
			last = &debug.Event{Type: "done", Reason: cmp.Or(reason, debug.Finished)}
		}
		ended <- *last
		return last
	})
	if err != nil {
		return debug.Event{}, err
	}
	defer session.Close()
	started()

	// A session that nobody follows is abandoned.
	if err := session.Follow(ctx, 0, func([]byte) error { return nil }); err != nil {
		return debug.Event{}, err
	}
	return <-ended, nil
}

// limited ends a run whose receiver fails, or would get more than maxRows. Zero is no limit.
type limited struct {
	Receiver
	maxRows int64
	rows    atomic.Int64
	run     context.Context
	stop    context.CancelCauseFunc
}

func (l *limited) count(rows int) error {
	total := l.rows.Add(int64(rows))
	if l.maxRows > 0 && total > l.maxRows {
		l.stop(debug.RowLimit)
	}
	return context.Cause(l.run)
}

func (l *limited) Rows(ctx context.Context, output string, b *vec.Batch, columns []types.Field, zone *time.Location) error {
	if err := l.count(b.Len()); err != nil {
		return err
	}
	return l.Receiver.Rows(ctx, output, b, columns, zone)
}

// TextRows waits for as long as the run lasts, and not only the request that has brought the rows.
func (l *limited) TextRows(_ context.Context, output string, rows []debug.Row) error {
	if err := l.count(len(rows)); err != nil {
		return err
	}
	err := l.Receiver.TextRows(l.run, output, rows)
	if err != nil {
		l.stop(err)
	}
	return err
}
