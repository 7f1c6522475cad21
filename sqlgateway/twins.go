package sqlgateway

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"

	"sluice/executor/local"
	"sluice/internal/connector/given"
	"sluice/internal/connector/jdbc"
	"sluice/internal/connector/kafka"
	"sluice/internal/connector/spec"
	"sluice/internal/sql/plan"
	"sluice/internal/sql/types"
	"sluice/planner"
)

func (w *Workspace) twinOf(s *planner.Source, bounded bool) (*plan.Table, error) {
	twin := *s.Table
	twin.Options = spec.Twin(twin.Options, w.config.Debug.Kafka, w.config.Debug.MySQL, bounded)
	if twin.Options == nil {
		return nil, errors.New("only a table that names its topics, or a MySQL table, can have a twin")
	}
	twin.Bounded = bounded || !spec.IsKafka(twin.Connector)
	return &twin, nil
}

// TwinRequest creates a table's twin if it is missing, and adds to it.
type TwinRequest struct {
	TableRef
	Fill     *Selection        `json:"fill,omitempty" doc:"Copy this part of the table itself."`
	Messages []kafka.Message   `json:"messages,omitempty" doc:"For a topic: records, as they are to be."`
	Rows     []json.RawMessage `json:"rows,omitempty" doc:"Objects whose members are columns, written as an INSERT would."`
}

// Twin says what was done to a twin.
type Twin struct {
	Place string `json:"place" doc:"Its topic or table."`
	Added int    `json:"added"`
}

// MakeTwin writes only to a topic or a table whose name ends in _debug.
func (w *Workspace) MakeTwin(ctx context.Context, q TwinRequest) (*Twin, error) {
	p, source, err := w.source(ctx, q.TableRef)
	if err != nil {
		return nil, err
	}
	twin, err := w.twinOf(source, true)
	if err != nil {
		return nil, p.blame(source, err)
	}
	added, err := w.fillTwin(ctx, source, twin, q)
	if err != nil {
		return nil, p.blame(source, err)
	}
	return &Twin{placeOf(twin), added}, nil
}

func (w *Workspace) fillTwin(ctx context.Context, s *planner.Source, twin *plan.Table, q TwinRequest) (added int, err error) {
	topic := spec.IsKafka(twin.Connector)
	options := w.engine
	options.Env.Warn = func(string) {}
	part, err := cmp.Or(q.Fill, &Selection{}).part()
	rows, wrong := given.FromJSON(q.Rows, twin.Columns, options.Env.Warn)
	err = cmp.Or(err, wrong)
	switch {
	case err != nil:
	case rows.Changes&^types.Insert != 0:
		err = errors.New("only inserts can be written to a twin as rows")
	case topic:
		err = kafka.CreateTwin(ctx, twin, options.Env)
	case q.Messages != nil:
		err = errors.New("it is no topic, so give its twin rows, and not messages")
	default:
		err = jdbc.CreateTwin(ctx, options.Env, s.Table, twin)
	}
	if err == nil && q.Fill != nil && topic {
		added, err = kafka.FillTwin(ctx, s.Table, twin, part, options.Env)
	} else if err == nil && q.Fill != nil {
		added, err = jdbc.FillTwin(ctx, options.Env, s.Table, twin, part)
	}
	if err == nil && len(q.Messages) > 0 {
		err = kafka.Send(ctx, twin, q.Messages, options.Env)
	}
	if err == nil && rows.Count > 0 {
		var d *plan.Dataflow
		d, err = s.Writing(twin, rows.Text)
		if err == nil {
			err = local.Start(ctx, d, options).Wait()
		}
	}
	return added + len(q.Messages) + rows.Count, err
}
