package sqlgateway

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"sluice/catalog"
	"sluice/control/reconciler"
	"sluice/control/store"
	"sluice/internal/base/fault"
	"sluice/internal/connector/spec"
	"sluice/planner"
)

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

func describeTable(o *catalog.Object) *SavedTable {
	return &SavedTable{store.TableID(o.ID), o.ID.Catalog, o.ID.Database, o.ID.Name, o.Role, o.Options[spec.ConnectorName.Key], o.Comment, planner.DDL(o)}
}

func (w *Workspace) savedTable(ctx context.Context, id string) (*store.Catalog, *catalog.Object, error) {
	if w.store == nil {
		return nil, nil, errNoSavedTables
	}
	base, err := w.store.Catalog(ctx, w.name)
	if err != nil {
		return nil, nil, err
	}
	o, err := base.Table(id)
	return base, o, err
}

var errNoSavedTables = fault.Invalid.New("only a server has saved tables")

// aliases puts the tables that a request gives by id into the database in which its script starts.
func (w *Workspace) aliases(base *store.Catalog, ids []string) (catalog.Snapshot, error) {
	if w.store == nil && len(ids) > 0 {
		return nil, errNoSavedTables
	}
	aliases := catalog.Snapshot{}
	seen := map[catalog.ID]catalog.ID{}
	for _, id := range ids {
		o, err := base.Table(id)
		if err != nil {
			return nil, fault.Invalid.New("tables: %v", err)
		}
		alias := *o
		alias.ID = catalog.TableID(w.config.Catalog.Name, w.config.Catalog.Database, o.ID.Name)
		if other, taken := seen[alias.ID]; taken && other != o.ID {
			return nil, fault.Invalid.New("tables: %s and %s have the same name", other, o.ID)
		}
		aliases[alias.ID] = &alias
		seen[alias.ID] = o.ID
	}
	return aliases, nil
}

// TableFilter narrows a list of saved tables.
type TableFilter struct {
	store.Paging
	Search    string `query:"search" doc:"Text in the name, a comment, a column or an option, in any letter case."`
	Role      string `query:"role" enum:"source,sink,dimension"`
	Connector string `query:"connector"`
}

// SavedTables lists the tables of all databases.
func (w *Workspace) SavedTables(ctx context.Context, f TableFilter) (store.Page[*SavedTable], error) {
	base, err := w.store.Catalog(ctx, w.name)
	if err != nil {
		return store.Page[*SavedTable]{}, err
	}
	var found []*SavedTable
	for _, o := range base.Snapshot {
		if o.Table == nil {
			continue
		}
		t := describeTable(o) // The masked text is searched, so that a secret cannot be guessed.
		if cmp.Or(f.Role, t.Role) == t.Role && cmp.Or(f.Connector, t.Connector) == t.Connector && strings.Contains(strings.ToLower(t.DDL), strings.ToLower(f.Search)) {
			found = append(found, t)
		}
	}
	return store.PageOf(found, f.Paging, func(t *SavedTable) string { return t.Name + "\x00" + t.ID })
}

// GetSavedTable reads a saved table.
func (w *Workspace) GetSavedTable(ctx context.Context, id ID) (*SavedTable, error) {
	_, o, err := w.savedTable(ctx, id.ID)
	if err != nil {
		return nil, err
	}
	return describeTable(o), nil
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

// SaveTable adds a table to the catalog.
func (w *Workspace) SaveTable(ctx context.Context, draft TableDraft) (*SavedTable, error) {
	return w.EditTable(ctx, TableEdit{TableDraft: draft})
}

// EditTable replaces a saved table's definition. Jobs keep the one that is frozen into their version.
func (w *Workspace) EditTable(ctx context.Context, q TableEdit) (*SavedTable, error) {
	return onLatestCatalog(func() (*SavedTable, error) { return w.writeTable(ctx, q) })
}

func (w *Workspace) writeTable(ctx context.Context, q TableEdit) (*SavedTable, error) {
	p, err := w.prepare(ctx, Script{SQL: q.DDL}, purpose{mode: planner.Execute})
	if err != nil {
		return nil, err
	}
	old := &catalog.Object{}
	if q.ID != "" {
		p.base, old, err = w.savedTable(ctx, q.ID)
		if err != nil {
			return nil, err
		}
		without := maps.Clone(p.base.Snapshot)
		delete(without, old.ID)
		p.request.Catalog, p.request.DefaultCatalog, p.request.DefaultDatabase = without, old.ID.Catalog, old.ID.Database
	}
	p.Result, err = planner.Plan(p.request)
	if err != nil {
		return nil, err
	}
	p.add()
	if !p.Valid() {
		return nil, p.rejection()
	}
	if len(p.Statements) != 1 || len(p.Changes) != 1 || p.Changes[0].Old != nil || p.Changes[0].New.Table == nil {
		return nil, fault.Invalid.New("the DDL must be one CREATE TABLE, of a table that is not there yet")
	}
	table := *p.Changes[0].New
	if q.ID != "" && table.ID != old.ID {
		return nil, fault.Invalid.New("the DDL must be of %s; to rename it, execute ALTER TABLE", old.ID)
	}
	table.Role = cmp.Or(q.Role, old.Role)
	if err := keepSecrets(&table, old); err != nil {
		return nil, err
	}
	return describeTable(&table), w.store.ChangeCatalog(ctx, p.base, []catalog.Change{{ID: table.ID, New: &table}})
}

// DeleteTable drops a saved table.
func (w *Workspace) DeleteTable(ctx context.Context, id ID) error {
	_, err := onLatestCatalog(func() (*catalog.Object, error) {
		base, o, err := w.savedTable(ctx, id.ID)
		if err != nil {
			return nil, err
		}
		return o, w.store.ChangeCatalog(ctx, base, []catalog.Change{{ID: o.ID, Old: o}})
	})
	return err
}

// TableJobs lists the jobs whose current version uses a saved table.
func (w *Workspace) TableJobs(ctx context.Context, q Of) (page store.Page[*store.Job], err error) {
	_, table, err := w.savedTable(ctx, q.ID)
	if err != nil {
		return page, err
	}
	return w.jobsWith(ctx, q.Paging, func(p *reconciler.Program) bool {
		return slices.Contains(p.Tables, q.ID) || slices.ContainsFunc(p.Catalog, func(o *catalog.Object) bool { return o.ID == table.ID })
	})
}
