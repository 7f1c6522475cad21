package sqlgateway

import (
	"cmp"
	"context"

	"sluice/control/store"
	"sluice/internal/base/fault"
	"sluice/internal/connector/registry"
	"sluice/internal/connector/spec"
	"sluice/internal/sql/plan"
	"sluice/planner"
)

// TableRef names a table, saved or not.
type TableRef struct {
	Table     string            `json:"table" audit:"true" doc:"Its name, or the id of a saved one."`
	SQL       string            `json:"sql,omitempty" doc:"A script that defines it, if it is not saved."`
	Variables map[string]string `json:"variables,omitempty"`
}

// source plans as much as it takes to know a table.
func (w *Workspace) source(ctx context.Context, ref TableRef) (*planned, *planner.Source, error) {
	if ref.Table == "" {
		return nil, nil, fault.Invalid.New("name the table")
	}
	if _, saved, err := w.savedTable(ctx, ref.Table); err == nil {
		ref.Table = saved.ID.String()
	}
	p, err := w.plan(ctx, Script{SQL: ref.SQL, Variables: ref.Variables}, purpose{mode: planner.Debug, inspect: ref.Table})
	if err != nil {
		return nil, nil, err
	} else if len(p.Sources) == 0 {
		return nil, nil, &Rejection{p.located}
	}
	return p, p.Sources[0], nil
}

// Connection says whether a table can be reached.
type Connection struct {
	OK      bool   `json:"ok"`
	Problem string `json:"problem,omitempty"`
}

// TestConnection finds what a job would as it opens a table. It changes nothing.
func (w *Workspace) TestConnection(ctx context.Context, ref TableRef) (*Connection, error) {
	p, source, err := w.source(ctx, ref)
	if err != nil {
		return nil, err
	}
	if err := registry.Check(ctx, source.Table, w.engine.Env); err != nil {
		return &Connection{Problem: p.scrub(err.Error())}, nil
	}
	return &Connection{OK: true}, nil
}

// Selection is a part of a topic or of a MySQL table.
type Selection struct {
	First  int        `json:"first,omitempty" doc:"So many of the first records."`
	Latest int        `json:"latest,omitempty" doc:"So many of the latest."`
	From   store.Time `json:"from,omitzero"`
	To     store.Time `json:"to,omitzero" doc:"It is not part of the range."`
	By     string     `json:"by,omitempty" doc:"For MySQL, the column that orders the rows or holds their time, in UTC; for latest, by default the first of the key."`
}

func (s Selection) part() (plan.Part, error) {
	count := cmp.Or(s.First, s.Latest, recentRows)
	switch {
	case s.First != 0 && s.Latest != 0:
		return plan.Part{}, fault.Invalid.New("give first or latest, and not both")
	case count < 1 || count > maxInputRows:
		return plan.Part{}, fault.Invalid.New("first and latest must be from 1 to %d", maxInputRows)
	case s.To != 0 && s.To <= s.From:
		return plan.Part{}, fault.Invalid.New("to must be later than from")
	}
	return plan.Part{Rows: int64(count), Latest: s.Latest != 0, From: int64(s.From), To: int64(s.To), By: s.By}, nil
}

// SampleRequest says what to copy: unless it says otherwise, the first 1000 records.
type SampleRequest struct {
	TableRef
	Selection
	Name string `json:"name,omitempty"`
}

// TakeSample copies a part of a table into the store.
func (w *Workspace) TakeSample(ctx context.Context, q SampleRequest) (*store.TableSample, error) {
	part, err := q.part()
	err = cmp.Or(err, checkName("sample", q.Name))
	if err != nil {
		return nil, err
	}
	p, source, err := w.source(ctx, q.TableRef)
	if err != nil {
		return nil, err
	}
	table := *source.Table
	table.Part = &part
	if !spec.IsKafka(table.Connector) && table.Connector != "jdbc" {
		return nil, fault.Invalid.New("only a topic or a MySQL table can be sampled, and this table's connector is '%s'", table.Connector)
	}
	rows, err := w.read(ctx, source, &table)
	if err != nil {
		return nil, p.blame(source, err)
	}
	sample := &store.TableSample{ID: store.NewID(), Workspace: w.name, Name: q.Name, Source: table.Path(), Count: rows.Count, Content: rows.Objects(), Created: store.Now()}
	return sample, w.store.CreateSample(ctx, sample)
}

// Samples lists the samples.
func (w *Workspace) Samples(ctx context.Context, p store.Paging) (store.Page[*store.TableSample], error) {
	return w.store.Samples(ctx, w.name, p)
}

// GetSample reads a sample with its rows.
func (w *Workspace) GetSample(ctx context.Context, id ID) (*store.TableSample, error) {
	if w.store == nil {
		return nil, fault.Invalid.New("only a server has samples")
	}
	return w.store.Sample(ctx, w.name, id.ID)
}

// DeleteSample removes a sample.
func (w *Workspace) DeleteSample(ctx context.Context, id ID) error {
	sample, err := w.GetSample(ctx, id)
	if err != nil {
		return err
	}
	return w.store.DeleteSample(ctx, sample)
}
