package clients

import (
	"context"
	"strings"
	"time"

	"sluice/control/store"
	"sluice/executor/debug"
	"sluice/internal/base/fault"
	"sluice/internal/data/vec"
	"sluice/internal/sql/types"
	"sluice/planner"
	"sluice/sqlgateway/api"
	"sluice/sqlgateway/clients/resultset"
)

// query runs a SELECT as a debug session that reads its tables as they are, and passes its rows on.
func (s *statement) query(ctx context.Context) error {
	script, err := s.standalone(ctx)
	if err != nil {
		return err
	}
	query, err := s.Queries.PlanQuery(ctx, s.caller, script, s.settings[ClusterKey])
	if err != nil {
		return s.placed(script, err)
	}

	receiver := &queryReceiver{
		result:    s.result,
		header:    resultset.Header{Columns: query.Columns(), Query: true, JobID: store.NewID()},
		onCluster: query.OnCluster(),
	}
	last, err := query.Run(ctx, receiver, s.yield)
	switch {
	case err != nil:
		return err
	case last.Type == "error":
		return fault.Conflict.New("the query failed: %s", last.Message)
	case last.Reason != debug.Finished: // A result that was cut short must not look whole.
		reason := strings.ReplaceAll(string(last.Reason), "_", " ")
		return fault.Conflict.New("the query was ended early: %s (see the settings under debug)", reason)
	}
	s.result.Open(receiver.header) // Flink sends no schema if there is no row.
	return nil
}

// queryReceiver is the debugging.Receiver that fills a result set.
type queryReceiver struct {
	result    *resultset.Set
	header    resultset.Header
	onCluster bool
}

func (r *queryReceiver) Emit(e debug.Event) {
	switch e.Type {
	case "schema":
		header := r.header
		if r.onCluster { // Flink knows columns that Sluice does not.
			header.Columns = api.Map(e.Columns, fieldOf)
		}
		r.result.Open(header)
	case "warning":
		r.result.Warn("warning: " + e.Message)
	}
}

func fieldOf(c debug.Column) types.Field {
	return types.Field{Name: c.Name, Type: planner.ParseType(c.Type)}
}

func (r *queryReceiver) Rows(ctx context.Context, _ string, b *vec.Batch, columns []types.Field, zone *time.Location) error {
	return r.result.Add(ctx, resultset.Rows(b, columns, zone))
}

func (r *queryReceiver) TextRows(ctx context.Context, _ string, rows []debug.Row) error {
	return r.result.Add(ctx, api.Map(rows, func(row debug.Row) resultset.Row { return resultset.Row{Kind: row.Kind, Fields: row.Fields} }))
}
