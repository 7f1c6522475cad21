// Package tables holds the use cases of the catalog: browsing it, saving and importing tables, testing their
// connections, and listing the connectors that they may use.
package tables

import (
	"cmp"
	"context"
	"maps"
	"strings"

	"sluice/catalog"
	"sluice/control/store"
	"sluice/internal/base/fault"
	"sluice/internal/connector"
	"sluice/internal/connector/spec"
	"sluice/internal/mask/scriptmask"
	"sluice/planner"
	"sluice/planner/flinksql"
	"sluice/sqlgateway/api"
	"sluice/sqlgateway/internal/planning"
	"sluice/sqlgateway/internal/sandbox"
)

// Service works on a workspace's catalog.
type Service struct {
	Catalogs planning.Store
	Planner  *planning.Planner
	Sandbox  sandbox.Sandbox
}

// SavedTable is a table of the catalog, by itself.
type SavedTable struct {
	ID        string `json:"id" doc:"It follows from the full name."`
	Catalog   string `json:"catalog"`
	Database  string `json:"database"`
	Name      string `json:"name"`
	Role      string `json:"role,omitempty" enum:"source,sink,dimension"`
	Connector string `json:"connector,omitempty"`
	Comment   string `json:"comment,omitempty"`
	DDL       string `json:"ddl" doc:"With its secrets masked."`
}

func savedTableOf(o *catalog.Object) *SavedTable {
	return &SavedTable{
		ID:        store.TableID(o.ID),
		Catalog:   o.ID.Catalog,
		Database:  o.ID.Database,
		Name:      o.ID.Name,
		Role:      o.Role,
		Connector: o.Options[spec.ConnectorName.Key],
		Comment:   o.Comment,
		DDL:       flinksql.DDL(o),
	}
}

// find gives a saved table, and the catalog that it was read from.
func (s *Service) find(ctx context.Context, caller api.Caller, id string) (*store.Catalog, *catalog.Object, error) {
	base, err := s.Catalogs.Catalog(ctx, caller.Workspace)
	if err != nil {
		return nil, nil, err
	}
	table, err := base.Table(id)
	return base, table, err
}

// Filter narrows a list of saved tables.
type Filter struct {
	api.Paging
	Search    string `query:"search" doc:"Text in the name, a comment, a column or an option, in any letter case."`
	Role      string `query:"role" enum:"source,sink,dimension"`
	Connector string `query:"connector"`
}

// matches searches the masked text, so that a secret cannot be guessed.
func (f Filter) matches(t *SavedTable) bool {
	return (f.Role == "" || f.Role == t.Role) &&
		(f.Connector == "" || f.Connector == t.Connector) &&
		strings.Contains(strings.ToLower(t.DDL), strings.ToLower(f.Search))
}

// List lists the tables of all databases.
func (s *Service) List(ctx context.Context, caller api.Caller, f Filter) (api.Page[*SavedTable], error) {
	base, err := s.Catalogs.Catalog(ctx, caller.Workspace)
	if err != nil {
		return api.Page[*SavedTable]{}, err
	}
	var found []*SavedTable
	for _, o := range base.Snapshot {
		if o.Table == nil {
			continue
		}
		if table := savedTableOf(o); f.matches(table) {
			found = append(found, table)
		}
	}
	return api.PageOf(found, f.Paging, func(t *SavedTable) string { return t.Name + "\x00" + t.ID })
}

// Get reads a saved table.
func (s *Service) Get(ctx context.Context, caller api.Caller, q api.ID) (*SavedTable, error) {
	_, table, err := s.find(ctx, caller, q.ID)
	if err != nil {
		return nil, err
	}
	return savedTableOf(table), nil
}

// TableDraft is a table to save.
type TableDraft struct {
	DDL  string `json:"ddl" doc:"One CREATE TABLE. In an edit, a secret that is left masked stays as it was."`
	Role string `json:"role,omitempty" enum:"source,sink,dimension"`
}

// TableEdit is a new definition of a saved table.
type TableEdit struct {
	ID string `json:"-" path:"id"`
	TableDraft
}

// Save adds a table to the catalog.
func (s *Service) Save(ctx context.Context, caller api.Caller, draft TableDraft) (*SavedTable, error) {
	return s.Edit(ctx, caller, TableEdit{TableDraft: draft})
}

// Edit replaces a saved table's definition. Jobs keep the one that is frozen into their version.
func (s *Service) Edit(ctx context.Context, caller api.Caller, q TableEdit) (*SavedTable, error) {
	return planning.RetryOnConflict(func() (*SavedTable, error) { return s.write(ctx, caller, q) })
}

func (s *Service) write(ctx context.Context, caller api.Caller, q TableEdit) (*SavedTable, error) {
	p, err := s.Planner.Prepare(ctx, caller, api.Script{SQL: q.DDL}, planning.Purpose{Mode: planner.Execute})
	if err != nil {
		return nil, err
	}
	old := &catalog.Object{}
	if q.ID != "" { // The DDL is planned in the table's database, as if the table were not there.
		old, err = p.Base.Table(q.ID)
		if err != nil {
			return nil, err
		}
		others := maps.Clone(p.Base.Snapshot)
		delete(others, old.ID)
		p.Request.Catalog = others
		p.Request.DefaultCatalog = old.ID.Catalog
		p.Request.DefaultDatabase = old.ID.Database
	}
	if err := p.PlanAsPrepared(ctx); err != nil {
		return nil, err
	}

	if len(p.Statements) != 1 || len(p.Changes) != 1 || p.Changes[0].Old != nil || p.Changes[0].New.Table == nil {
		return nil, fault.Invalid.New("the DDL must be one CREATE TABLE, of a table that is not there yet")
	}
	table := *p.Changes[0].New
	if q.ID != "" && table.ID != old.ID {
		return nil, fault.Invalid.New("the DDL must be of %s; to rename it, execute ALTER TABLE", old.ID)
	}

	table.Role = cmp.Or(q.Role, old.Role)
	if err := scriptmask.UnmaskObject(&table, old); err != nil {
		return nil, fault.Invalid.New("%v", err)
	}
	return savedTableOf(&table), s.Catalogs.ChangeCatalog(ctx, p.Base, []catalog.Change{{ID: table.ID, New: &table}})
}

// Delete drops a saved table.
func (s *Service) Delete(ctx context.Context, caller api.Caller, q api.ID) error {
	_, err := planning.RetryOnConflict(func() (*catalog.Object, error) {
		base, table, err := s.find(ctx, caller, q.ID)
		if err != nil {
			return nil, err
		}
		return table, s.Catalogs.ChangeCatalog(ctx, base, []catalog.Change{{ID: table.ID, Old: table}})
	})
	return err
}

// Connection says whether a table can be reached.
type Connection struct {
	OK      bool   `json:"ok"`
	Problem string `json:"problem,omitempty"`
}

// TestConnection finds the problems that a job would as it opens a table. It changes nothing.
func (s *Service) TestConnection(ctx context.Context, caller api.Caller, ref api.TableRef) (*Connection, error) {
	p, source, err := s.Planner.Inspect(ctx, caller, ref)
	if err != nil {
		return nil, err
	}
	if err := connector.Check(ctx, source.Table, s.Sandbox.Engine(caller.Workspace).Env); err != nil {
		return &Connection{Problem: p.Scrub(err.Error())}, nil
	}
	return &Connection{OK: true}, nil
}
