package tables

import (
	"context"
	"strings"

	"sluice/catalog"
	"sluice/internal/base/fault"
	"sluice/internal/connector"
	"sluice/internal/mask"
	"sluice/planner"
	"sluice/sqlgateway/api"
	"sluice/sqlgateway/internal/planning"
)

// Import says where the definitions of tables come from.
type Import struct {
	Options map[string]string `json:"options" doc:"The connector's, which the tables get. The imports of GET connectors list those that each kind of system needs."`
	Dump    string            `json:"mysql,omitempty" doc:"The database's own CREATE TABLE statements, or a dump. Absent, the database or the topic is asked."`
	Names   []string          `json:"names,omitempty" doc:"The database's tables to take, by default all; or the name for a topic's table."`
	Save    bool              `json:"save,omitempty" doc:"Also add them to the catalog, all or none."`
	Role    string            `json:"role,omitempty" enum:"source,sink,dimension"`
}

// Imported is the tables that an import has found.
type Imported struct {
	Items    []*SavedTable `json:"items"`
	Warnings []string      `json:"warnings,omitempty"`
}

// Import defines the tables that a connector discovers in an outside system.
func (s *Service) Import(ctx context.Context, caller api.Caller, q Import) (*Imported, error) {
	request := connector.ImportRequest{Options: q.Options, Names: q.Names, DDL: q.Dump}
	found, err := connector.Import(ctx, request, s.Sandbox.Engine(caller.Workspace).Env)
	if err != nil {
		return nil, fault.Invalid.New("%s", mask.Scrub(err.Error(), mask.Secrets(q.Options)))
	}

	out := &Imported{}
	var objects []*catalog.Object
	for _, definition := range found {
		table := objectOf(definition, s.Planner.Home, q.Role)
		objects = append(objects, table)
		out.Items = append(out.Items, savedTableOf(table))
		out.Warnings = append(out.Warnings, definition.Warnings...)
	}
	if !q.Save {
		return out, nil
	}

	purpose := planning.Purpose{Mode: planner.Execute, Tables: objects}
	if _, err := s.Planner.Apply(ctx, caller, api.Script{}, purpose); err != nil {
		return nil, err
	}
	return out, nil
}

func objectOf(d *connector.Definition, database catalog.ID, role string) *catalog.Object {
	table := &catalog.Table{}
	for _, c := range d.Columns {
		table.Columns = append(table.Columns, catalog.Column{Name: c.Name, Type: c.Type.SQL(), Comment: c.Comment})
	}
	if len(d.PrimaryKey) > 0 {
		table.PrimaryKey = &catalog.PrimaryKey{Name: "PK_" + strings.Join(d.PrimaryKey, "_"), Columns: d.PrimaryKey}
	}
	return &catalog.Object{
		ID:      catalog.TableID(database.Catalog, database.Database, d.Name),
		Comment: d.Comment,
		Options: d.Options,
		Role:    role,
		Table:   table,
	}
}
