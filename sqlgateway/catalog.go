package sqlgateway

import (
	"context"

	"sluice/catalog"
	"sluice/control/store"
	"sluice/internal/base/fault"
	"sluice/internal/connector/spec"
	"sluice/planner"
)

// Entry is an object in a list.
type Entry struct {
	Name      string `json:"name"`
	Kind      string `json:"kind" enum:"catalog,database,table,view,function"`
	Comment   string `json:"comment,omitempty"`
	Connector string `json:"connector,omitempty"`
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
	store.Paging
}

// InDatabase asks for a page of a database's objects.
type InDatabase struct {
	DatabasePath
	store.Paging
}

// stored returns the catalog, and the object of an id unless that is the zero ID.
func (w *Workspace) stored(ctx context.Context, id catalog.ID) (*catalog.Overlay, *catalog.Object, error) {
	base, err := w.store.Catalog(ctx, w.name)
	if err != nil {
		return nil, nil, err
	}
	view := catalog.NewOverlay(catalog.WithHome(base, catalog.DatabaseID(w.config.Catalog.Name, w.config.Catalog.Database)))
	if o := view.Get(id); o != nil || id == (catalog.ID{}) {
		return view, o, nil
	}
	return nil, nil, fault.NotFound.New("there is no %s %q", id.Space, id)
}

func (w *Workspace) list(ctx context.Context, space catalog.Space, parent catalog.ID, p store.Paging) (store.Page[Entry], error) {
	view, _, err := w.stored(ctx, parent)
	if err != nil {
		return store.Page[Entry]{}, err
	}
	var entries []Entry
	for _, o := range view.List(space, parent) {
		entries = append(entries, Entry{o.ID.Base(), o.Kind(), o.Comment, o.Options[spec.ConnectorName.Key]})
	}
	return store.PageOf(entries, p, func(e Entry) string { return e.Name })
}

// Catalogs lists the catalogs.
func (w *Workspace) Catalogs(ctx context.Context, p store.Paging) (store.Page[Entry], error) {
	return w.list(ctx, catalog.Catalogs, catalog.ID{}, p)
}

// Databases lists a catalog's databases.
func (w *Workspace) Databases(ctx context.Context, in InCatalog) (store.Page[Entry], error) {
	return w.list(ctx, catalog.Databases, catalog.CatalogID(in.Catalog), in.Paging)
}

// Tables lists a database's tables and views.
func (w *Workspace) Tables(ctx context.Context, in InDatabase) (store.Page[Entry], error) {
	return w.list(ctx, catalog.Tables, catalog.DatabaseID(in.Catalog, in.Database), in.Paging)
}

// Functions lists a database's functions.
func (w *Workspace) Functions(ctx context.Context, in InDatabase) (store.Page[Entry], error) {
	return w.list(ctx, catalog.Functions, catalog.DatabaseID(in.Catalog, in.Database), in.Paging)
}

// Definition is a table or a view, with its secrets masked.
type Definition struct {
	catalog.Object
	DDL string `json:"ddl"`
}

// Table gives the definition of a table or a view.
func (w *Workspace) Table(ctx context.Context, path TablePath) (*Definition, error) {
	_, o, err := w.stored(ctx, catalog.TableID(path.Catalog, path.Database, path.Table))
	if err != nil {
		return nil, err
	}
	d := &Definition{*o, planner.DDL(o)}
	d.Options = spec.Mask(o.Options)
	if o.View != nil {
		d.View = new(*o.View)
		d.View.Query = planner.MaskScript(o.View.Query)
	}
	return d, nil
}
