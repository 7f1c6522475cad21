package sqlgateway

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"sluice/catalog"
	"sluice/control/reconciler"
	"sluice/executor/debug"
	"sluice/internal/base/fault"
	"sluice/internal/connector/given"
	"sluice/internal/connector/spec"
	"sluice/planner"
	"sluice/sqlgateway/debugging/sqltest"
)

// TestFile is a SQL test, for "sluice test".
type TestFile struct {
	YAML     string   `json:"yaml"`
	Warnings []string `json:"warnings,omitempty"`
}

// RecordTest debugs a script on the embedded engine, and writes its inputs and results down. Secrets are masked.
func (w *Workspace) RecordTest(ctx context.Context, request DebugRequest) (*TestFile, error) {
	if request.Cluster != "" {
		return nil, fault.Invalid.New("a test runs on the embedded engine, so name no cluster")
	}
	p, in, err := w.planDebug(ctx, request, true)
	if err != nil {
		return nil, err
	}
	tables, err := w.finalTables(ctx, request, p, in)
	if err != nil {
		return nil, err
	}
	file := sqltest.File{
		SQL: planner.MaskScript(request.SQL), Variables: map[string]string{}, Config: spec.Mask(request.Config), Watch: request.Watch,
		Catalog: catalogDDL(p), Inputs: map[string][]sqltest.Row{}, Expect: map[string][]sqltest.Row{},
	}
	variables := p.sharedVariables(request.Variables)
	maps.Copy(variables, request.Variables)
	for name, value := range variables {
		file.Variables[name] = spec.Scrub(value, in.script.Secrets)
		if planner.FillsSecret(request.SQL, name) {
			file.Variables[name] = spec.Masked
		}
	}
	for _, source := range p.Sources {
		name := source.Table.Name
		if _, ambiguous := sourceNamed(p.Sources, name); ambiguous != nil {
			name = source.Table.Path()
		}
		file.Inputs[name] = nil
		for _, row := range (given.Rows{Text: *in.chosen[source.Table.Path()].Rows}).Objects() {
			file.Inputs[name] = append(file.Inputs[name], sqltest.Row(row))
		}
	}
	for _, o := range p.Outputs {
		if !o.Static {
			file.Expect[o.Name] = sqltest.Rows(tables.Named(o.Name))
		}
	}
	if len(file.Expect) == 0 {
		return nil, fault.Invalid.New("a test needs a query, an INSERT or a watched view")
	}
	text, err := file.Text()
	if err != nil {
		return nil, err
	}
	return &TestFile{text, in.warnings}, checkRepeats(ctx, text)
}

// checkRepeats runs a new test as its user will.
func checkRepeats(ctx context.Context, text string) error {
	alone := InProcess(io.Discard).Workspace()
	defer alone.Close()
	test, err := sqltest.Parse([]byte(text))
	if err != nil {
		return err
	}
	if difference, err := alone.RunTest(ctx, test); err != nil {
		return fault.Invalid.New("the test would not run by itself: %v", err.Error())
	} else if difference != "" {
		return fault.Invalid.New("the test would fail at once; do its results depend on the clock or on chance? %.600s", strings.ReplaceAll(difference, "\n", " "))
	}
	return nil
}

// catalogDDL defines stored objects anew, each after what it may depend on.
func catalogDDL(p *planned) string {
	objects := slices.Clone(p.Stored)
	home := catalog.DatabaseID(catalog.DefaultCatalog, catalog.DefaultDatabase)
	for i := 0; i < len(objects); i++ {
		if parent := p.base.Snapshot[objects[i].ID.Parent()]; parent != nil && !slices.Contains(objects, parent) {
			objects = append(objects, parent)
		}
	}
	var ddl strings.Builder
	for _, o := range planner.InOrder(objects) {
		if o.ID != home && o.ID != home.Parent() {
			ddl.WriteString(literally(strings.TrimSpace(planner.DDL(o))) + ";\n")
		}
	}
	return ddl.String()
}

// literally keeps text from being read as a script's variables.
func literally(sql string) string { return strings.ReplaceAll(sql, "${", "$${") }

// finalTables runs a session to its end.
func (w *Workspace) finalTables(ctx context.Context, request DebugRequest, p *planned, in *inputs) (tables debug.Tables, err error) {
	_, session, err := w.startDebug(ctx, request, p, in)
	if err != nil {
		return nil, err
	}
	defer session.Close()
	err = session.Follow(ctx, 0, func(raw []byte) error {
		var e debug.Event
		switch err := json.Unmarshal(raw, &e); {
		case err != nil:
			return err
		case len(e.Diagnostics) > 0 && e.Type == "error":
			return &Rejection{e.Diagnostics}
		case e.Type == "error" || e.Type == "done" && e.Reason != debug.Finished:
			return fault.Invalid.New("the run did not finish: %s", cmp.Or(e.Message, string(e.Reason)))
		}
		tables.Apply(&e)
		return nil
	})
	return tables, err
}

// RunTest says how the results of a test differ from those expected. It reaches nothing outside.
func (w *Workspace) RunTest(ctx context.Context, test *sqltest.File) (difference string, err error) {
	request := DebugRequest{Script: Script{SQL: test.SQL, Variables: test.Variables, Config: test.Config}, Watch: test.Watch, Inputs: map[string]Input{}}
	for name, rows := range test.Inputs {
		objects := []json.RawMessage{}
		for _, row := range rows {
			objects = append(objects, json.RawMessage(row))
		}
		request.Inputs[name] = Input{Rows: objects}
	}
	defined, err := w.planValid(ctx, Script{SQL: test.Catalog}, purpose{mode: planner.Execute})
	if err != nil {
		return "", fmt.Errorf("its catalog: %s", err.Error())
	}
	request.closed = &reconciler.Program{Catalog: []*catalog.Object{}}
	for _, c := range defined.Changes {
		request.closed.Catalog = append(request.closed.Catalog, c.New)
	}
	p, in, err := w.planDebug(ctx, request, true)
	if err != nil {
		return "", err
	}
	tables, err := w.finalTables(ctx, request, p, in)
	return test.Difference(tables), err
}
