package debugging

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"sluice/executor/local"
	"sluice/internal/connector"
	"sluice/internal/connector/given"
	"sluice/internal/connector/spec"
	"sluice/internal/sql/plan"
	"sluice/planner"
	"sluice/sqlgateway/api"
)

// TwinRequest creates a table's twin if it is missing, and adds to it.
type TwinRequest struct {
	api.TableRef
	Fill     *Selection          `json:"fill,omitempty" doc:"Copy this part of the table itself."`
	Messages []connector.Message `json:"messages,omitempty" doc:"For a topic: records, as they are to be."`
	Rows     []json.RawMessage   `json:"rows,omitempty" doc:"Objects whose members are columns, written as an INSERT would."`
}

// Twin says what was done to a twin.
type Twin struct {
	Place string `json:"place" doc:"Its topic or table."`
	Added int    `json:"added"`
}

func (s *Service) twinOf(source *planner.Source, bounded bool) (*plan.Table, error) {
	return spec.TwinOf(source.Table, spec.TwinRequest{Servers: s.Planner.TwinServers, Bounded: bounded})
}

// MakeTwin writes only to a table's twin, whose name ends in _debug.
func (s *Service) MakeTwin(ctx context.Context, caller api.Caller, q TwinRequest) (*Twin, error) {
	p, source, err := s.Planner.Inspect(ctx, caller, q.TableRef)
	if err != nil {
		return nil, err
	}
	twin, err := s.twinOf(source, true)
	if err != nil {
		return nil, p.InputError(source, err)
	}
	added, err := fillTwin(ctx, s.Sandbox.Engine(caller.Workspace), source, twin, q)
	if err != nil {
		return nil, p.InputError(source, err)
	}
	return &Twin{Place: spec.PlaceOf(twin.Options), Added: added}, nil
}

func fillTwin(ctx context.Context, engine local.Options, source *planner.Source, twin *plan.Table, q TwinRequest) (int, error) {
	engine.Env.Warn = func(string) {}
	part, err := cmp.Or(q.Fill, &Selection{}).part()
	if err != nil {
		return 0, err
	}
	rows, err := given.NewTarget(twin.Options, twin.Columns, engine.Env.Warn).FromJSON(q.Rows)
	twins := connector.TwinsOf(twin)
	switch {
	case err != nil:
		return 0, err
	case hasUpdates(rows):
		return 0, errors.New("only inserts can be written to a twin as rows")
	case twins == nil:
		return 0, fmt.Errorf("the connector '%s' cannot create a twin", twin.Connector)
	case q.Messages != nil && twins.Send == nil:
		return 0, errors.New("it is no topic, so give its twin rows, and not messages")
	}

	if err := twins.Create(ctx, source.Table, twin, engine.Env); err != nil {
		return 0, err
	}
	copied := 0
	if q.Fill != nil {
		copied, err = twins.Fill(ctx, source.Table, twin, part, engine.Env)
		if err != nil {
			return 0, err
		}
	}
	if len(q.Messages) > 0 {
		if err := twins.Send(ctx, twin, q.Messages, engine.Env); err != nil {
			return 0, err
		}
	}
	if rows.Count > 0 {
		dataflow, err := source.Writing(twin, rows.Text)
		if err != nil {
			return 0, err
		}
		if err := local.Start(ctx, dataflow, engine).Wait(); err != nil {
			return 0, err
		}
	}
	return copied + len(q.Messages) + rows.Count, nil
}
