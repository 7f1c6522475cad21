package tables

import (
	"context"

	"sluice/catalog"
	"sluice/internal/base/fault"
	"sluice/internal/connector/spec"
	"sluice/internal/mask"
	"sluice/internal/mask/scriptmask"
	"sluice/planner/flinksql"
	"sluice/sqlgateway/api"
)

// Entry is an object in a list.
type Entry struct {
	Name      string `json:"name"`
	Kind      string `json:"kind" enum:"catalog,database,table,view,function"`
	Comment   string `json:"comment,omitempty"`
	Connector string `json:"connector,omitempty"`
}

func entryOf(o *catalog.Object) Entry {
	return Entry{Name: o.ID.Base(), Kind: o.Kind(), Comment: o.Comment, Connector: o.Options[spec.ConnectorName.Key]}
}

// CatalogPath names a catalog.
type CatalogPath struct {
	Catalog string `json:"-" path:"catalog"`
}

// DatabasePath names a database.
type DatabasePath struct {
	CatalogPath
	Database string `json:"-" path:"database"`
}

// TablePath names a table or a view.
type TablePath struct {
	DatabasePath
	Table string `json:"-" path:"table"`
}

// InCatalog asks for a page of a catalog's databases.
type InCatalog struct {
	CatalogPath
	api.Paging
}

// InDatabase asks for a page of a database's objects.
type InDatabase struct {
	DatabasePath
	api.Paging
}

// view gives the catalog as a script sees it, with the database in which scripts start.
// It fails unless the catalog has the object of an id, or that is the zero ID.
func (s *Service) view(ctx context.Context, caller api.Caller, id catalog.ID) (*catalog.Overlay, error) {
	base, err := s.Catalogs.Catalog(ctx, caller.Workspace)
	if err != nil {
		return nil, err
	}
	view := catalog.NewOverlay(catalog.WithHome(base, s.Planner.Home))
	if id != (catalog.ID{}) && view.Get(id) == nil {
		return nil, fault.NotFound.New("there is no %s %q", id.Space, id)
	}
	return view, nil
}

func (s *Service) children(
	ctx context.Context, caller api.Caller, space catalog.Space, parent catalog.ID, p api.Paging,
) (api.Page[Entry], error) {
	view, err := s.view(ctx, caller, parent)
	if err != nil {
		return api.Page[Entry]{}, err
	}
	entries := api.Map(view.List(space, parent), entryOf)
	return api.PageOf(entries, p, func(e Entry) string { return e.Name })
}

// ListCatalogs lists the catalogs.
func (s *Service) ListCatalogs(ctx context.Context, caller api.Caller, p api.Paging) (api.Page[Entry], error) {
	return s.children(ctx, caller, catalog.Catalogs, catalog.ID{}, p)
}

// ListDatabases lists a catalog's databases.
func (s *Service) ListDatabases(ctx context.Context, caller api.Caller, q InCatalog) (api.Page[Entry], error) {
	return s.children(ctx, caller, catalog.Databases, catalog.CatalogID(q.Catalog), q.Paging)
}

// ListTables lists a database's tables and views.
func (s *Service) ListTables(ctx context.Context, caller api.Caller, q InDatabase) (api.Page[Entry], error) {
	return s.children(ctx, caller, catalog.Tables, catalog.DatabaseID(q.Catalog, q.Database), q.Paging)
}

// ListFunctions lists a database's functions.
func (s *Service) ListFunctions(ctx context.Context, caller api.Caller, q InDatabase) (api.Page[Entry], error) {
	return s.children(ctx, caller, catalog.Functions, catalog.DatabaseID(q.Catalog, q.Database), q.Paging)
}

// Definition is a table or a view, with its secrets masked.
type Definition struct {
	catalog.Object
	DDL string `json:"ddl"`
}

// Definition gives that of a table or a view.
func (s *Service) Definition(ctx context.Context, caller api.Caller, path TablePath) (*Definition, error) {
	id := catalog.TableID(path.Catalog, path.Database, path.Table)
	view, err := s.view(ctx, caller, id)
	if err != nil {
		return nil, err
	}

	o := view.Get(id)
	shown := &Definition{Object: *o, DDL: flinksql.DDL(o)}
	shown.Options = mask.Options(o.Options)
	if o.View != nil {
		shown.View = new(*o.View)
		shown.View.Query = scriptmask.Mask(o.View.Query)
	}
	return shown, nil
}
