package debugging

import (
	"cmp"
	"context"
	"encoding/json"

	"sluice/control/store"
	"sluice/internal/base/fault"
	"sluice/internal/connector/spec"
	"sluice/internal/sql/plan"
	"sluice/sqlgateway/api"
	"sluice/sqlgateway/internal/check"
	"sluice/sqlgateway/internal/planning"
	"sluice/sqlgateway/internal/sandbox"
)

// Samples keeps copies of parts of tables, for debug runs to read.
type Samples struct {
	Store   *store.Store
	Planner *planning.Planner
	Sandbox sandbox.Sandbox
}

// Selection is a part of a topic or of a MySQL table.
type Selection struct {
	First  int      `json:"first,omitempty" doc:"So many of the first records."`
	Latest int      `json:"latest,omitempty" doc:"So many of the latest."`
	From   api.Time `json:"from,omitzero"`
	To     api.Time `json:"to,omitzero" doc:"It is not part of the range."`
	By     string   `json:"by,omitempty" doc:"For MySQL, the column that orders the rows or holds their time, in UTC; for latest, by default the first of the key."`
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
	api.TableRef
	Selection
	Name string `json:"name,omitempty"`
}

// TableSample is rows that were copied from a table. A list leaves the rows out.
type TableSample struct {
	ID      string            `json:"id"`
	Name    string            `json:"name,omitempty"`
	Table   string            `json:"table" doc:"The full name of the table that it is of."`
	Count   int               `json:"count"`
	Rows    []json.RawMessage `json:"rows,omitzero"`
	Created api.Time          `json:"created"`
}

func sampleOf(row *store.TableSample) *TableSample {
	return &TableSample{ID: row.ID, Name: row.Name, Table: row.Source, Count: row.Count, Rows: row.Content, Created: api.Time(row.Created)}
}

// Take copies a part of a table into the store.
func (s *Samples) Take(ctx context.Context, caller api.Caller, q SampleRequest) (*TableSample, error) {
	part, err := q.part()
	if err != nil {
		return nil, err
	}
	if err := check.Name("sample", q.Name); err != nil {
		return nil, err
	}
	p, source, err := s.Planner.Inspect(ctx, caller, q.TableRef)
	if err != nil {
		return nil, err
	}
	if name := source.Table.Connector; !spec.Sampled(name) {
		return nil, fault.Invalid.New("only a topic or a database's table can be sampled, and this table's connector is '%s'", name)
	}

	table := *source.Table
	table.Part = &part
	rows, err := readAll(ctx, s.Sandbox.Engine(caller.Workspace), source, &table)
	if err != nil {
		return nil, p.InputError(source, err)
	}
	row := &store.TableSample{
		ID:        store.NewID(),
		Workspace: caller.Workspace,
		Name:      q.Name,
		Source:    table.Path(),
		Count:     rows.Count,
		Content:   rows.Objects(),
		Created:   store.Now(),
	}
	return sampleOf(row), s.Store.CreateSample(ctx, row)
}

// List lists the samples.
func (s *Samples) List(ctx context.Context, caller api.Caller, p api.Paging) (api.Page[*TableSample], error) {
	page, err := s.Store.Samples(ctx, caller.Workspace, store.Paging(p))
	return api.MapPage(page, sampleOf), err
}

// Get reads a sample with its rows.
func (s *Samples) Get(ctx context.Context, caller api.Caller, q api.ID) (*TableSample, error) {
	row, err := s.Store.Sample(ctx, caller.Workspace, q.ID)
	if err != nil {
		return nil, err
	}
	return sampleOf(row), nil
}

// Delete removes a sample.
func (s *Samples) Delete(ctx context.Context, caller api.Caller, q api.ID) error {
	row, err := s.Store.Sample(ctx, caller.Workspace, q.ID)
	if err != nil {
		return err
	}
	return s.Store.DeleteSample(ctx, row)
}
