package debugging

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"sluice/catalog"
	"sluice/control/reconciler"
	"sluice/executor/debug"
	"sluice/internal/base/fault"
	"sluice/internal/connector/given"
	"sluice/internal/data/vec"
	"sluice/internal/mask"
	"sluice/internal/mask/scriptmask"
	"sluice/internal/sql/fn"
	"sluice/internal/sql/syntax"
	"sluice/internal/sql/types"
	"sluice/planner"
	"sluice/planner/flinksql"
	"sluice/sqlgateway/api"
	"sluice/sqlgateway/debugging/sqltest"
	"sluice/sqlgateway/internal/planning"
)

// Recorder writes debug runs down as SQL tests.
type Recorder struct {
	Sessions *Service
	// RunAlone runs a test as its user will: in a process with no catalog and no store.
	RunAlone func(ctx context.Context, test *sqltest.File) (difference string, err error)
}

// TestFile is a SQL test, for "sluice test".
type TestFile struct {
	YAML     string   `json:"yaml"`
	Warnings []string `json:"warnings,omitempty"`
}

// Record debugs a script on the embedded engine, and writes its inputs and results down. Secrets are masked.
func (rec *Recorder) Record(ctx context.Context, caller api.Caller, q DebugRequest) (*TestFile, error) {
	if q.Cluster != "" {
		return nil, fault.Invalid.New("a test runs on the embedded engine, so name no cluster")
	}
	r, err := rec.Sessions.plan(ctx, caller, q, inputPolicy{inMemory: true})
	if err != nil {
		return nil, err
	}
	results, err := rec.Sessions.finalTables(ctx, r)
	if err != nil {
		return nil, err
	}

	file := sqltest.File{
		SQL:       scriptmask.Mask(q.SQL),
		Variables: r.testVariables(q.Variables),
		Config:    mask.Options(q.Config),
		Watch:     q.Watch,
		Catalog:   catalogDDL(r.planned),
		Inputs:    r.testInputs(),
		Expect:    map[string][]sqltest.Row{},
	}
	for _, o := range r.planned.Outputs {
		if !o.Static {
			file.Expect[o.Name] = sqltest.Rows(results.Named(o.Name))
		}
	}
	if len(file.Expect) == 0 {
		return nil, fault.Invalid.New("a test needs a query, an INSERT or a watched view")
	}
	text, err := file.Text()
	if err != nil {
		return nil, err
	}
	return &TestFile{YAML: text, Warnings: r.inputs.warnings}, rec.checkPasses(ctx, text)
}

func (r *run) testVariables(own map[string]string) map[string]string {
	variables := api.Overlay(r.planned.SharedVariables(own), own)
	for name, value := range variables {
		variables[name] = mask.Scrub(value, r.inputs.script.Secrets)
		if scriptmask.FillsSecret(r.planned.Request.SQL, name) {
			variables[name] = mask.Placeholder
		}
	}
	return variables
}

func (r *run) testInputs() map[string][]sqltest.Row {
	all := map[string][]sqltest.Row{}
	for _, source := range r.planned.Sources {
		name := source.Table.Name
		if _, ambiguous := sourceNamed(r.planned.Sources, name); ambiguous != nil {
			name = source.Table.Path()
		}
		rows := given.Rows{Text: *r.inputs.chosen[source.Table.Path()].Rows}
		all[name] = api.Map(rows.Objects(), func(row json.RawMessage) sqltest.Row { return sqltest.Row(row) })
	}
	return all
}

func (rec *Recorder) checkPasses(ctx context.Context, text string) error {
	test, err := sqltest.Parse([]byte(text))
	if err != nil {
		return err
	}
	difference, err := rec.RunAlone(ctx, test)
	if err != nil {
		return fault.Invalid.New("the test would not run by itself: %v", err.Error())
	}
	if difference != "" {
		oneLine := strings.ReplaceAll(difference, "\n", " ")
		return fault.Invalid.New("the test would fail at once; do its results depend on the clock or on chance? %.600s", oneLine)
	}
	return nil
}

// catalogDDL defines the stored objects that a script uses, each after what it may depend on.
func catalogDDL(p *planning.Planned) string {
	objects := slices.Clone(p.Stored)
	for i := 0; i < len(objects); i++ {
		if parent := p.Base.Snapshot[objects[i].ID.Parent()]; parent != nil && !slices.Contains(objects, parent) {
			objects = append(objects, parent)
		}
	}

	home := catalog.DatabaseID(catalog.DefaultCatalog, catalog.DefaultDatabase)
	var ddl strings.Builder
	for _, o := range flinksql.InOrder(objects) {
		if o.ID != home && o.ID != home.Parent() {
			ddl.WriteString(syntax.EscapeVariables(strings.TrimSpace(flinksql.DDL(o))) + ";\n")
		}
	}
	return ddl.String()
}

// RunTest says how the results of a test differ from those expected. It reaches nothing outside.
func (s *Service) RunTest(ctx context.Context, caller api.Caller, test *sqltest.File) (difference string, err error) {
	defined, err := s.Planner.PlanValid(ctx, caller, api.Script{SQL: test.Catalog}, planning.Purpose{Mode: planner.Execute})
	if err != nil {
		return "", fmt.Errorf("its catalog: %s", err.Error())
	}
	objects := api.Map(defined.Changes, func(c catalog.Change) *catalog.Object { return c.New })

	q := DebugRequest{
		Script: api.Script{SQL: test.SQL, Variables: test.Variables, Config: test.Config},
		Watch:  test.Watch,
		Inputs: map[string]Input{},
	}
	for name, rows := range test.Inputs {
		q.Inputs[name] = Input{Rows: api.Map(rows, func(row sqltest.Row) json.RawMessage { return json.RawMessage(row) })}
	}
	r, err := s.plan(ctx, caller, q, inputPolicy{inMemory: true, testCatalog: &reconciler.Program{Catalog: objects}})
	if err != nil {
		return "", err
	}
	results, err := s.finalTables(ctx, r)
	if err != nil {
		return "", err
	}
	return test.Difference(results), nil
}

// finalTables runs a script to its end, and gives the tables that its changes leave.
func (s *Service) finalTables(ctx context.Context, r *run) (debug.Tables, error) {
	var results collector
	last, err := s.runInto(ctx, r, &results, func() {})
	switch {
	case err != nil:
		return nil, err
	case len(last.Diagnostics) > 0:
		return nil, &api.Rejection{Diagnostics: last.Diagnostics}
	case last.Reason != debug.Finished:
		return nil, fault.Invalid.New("the run did not finish: %s", cmp.Or(last.Message, string(last.Reason)))
	}
	return results.tables, nil
}

// collector is the Receiver that applies each change to a table.
type collector struct {
	mu     sync.Mutex
	tables debug.Tables
}

func (c *collector) Emit(e debug.Event) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.tables.Apply(&e)
}

func (c *collector) TextRows(_ context.Context, output string, rows []debug.Row) error {
	c.Emit(debug.Event{Type: "rows", Output: output, Rows: rows})
	return nil
}

func (c *collector) Rows(ctx context.Context, output string, b *vec.Batch, columns []types.Field, zone *time.Location) error {
	rows := make([]debug.Row, b.Len())
	for i := range rows {
		fields := make([]*string, len(b.Cols))
		for k, column := range b.Cols {
			if !column.IsNull(i) {
				text := fn.AppendText(nil, column, columns[k].Type, i, zone)
				fields[k] = new(strings.ToValidUTF8(string(text), "\uFFFD"))
			}
		}
		rows[i] = debug.Row{Kind: b.Kinds[i].String(), Fields: fields}
	}
	return c.TextRows(ctx, output, rows)
}
