package store

import (
	"context"
	"errors"
	"maps"
	"sync"

	"gorm.io/gorm"

	"sluice/catalog"
	"sluice/internal/base/fault"
)

// ErrCatalogChanged means that another request wrote first. Plan again on the new catalog.
var ErrCatalogChanged = errors.New("the catalog has changed")

type workspace struct {
	Name            string `gorm:"primaryKey"`
	CatalogRevision int64
}

type catalogObject struct {
	Workspace  string `gorm:"primaryKey"`
	ID         string `gorm:"primaryKey"`
	Revision   int64
	Definition *storedObject `gorm:"serializer:json"`
}

// storedObject outlives its object, so that other servers learn of a DROP.
type storedObject struct {
	ID     catalog.ID
	Object *catalog.Object
}

// Catalog is a workspace's catalog at one revision. It must not be modified.
type Catalog struct {
	catalog.Snapshot
	workspace string
	revision  int64

	indexed sync.Once
	tables  map[string]*catalog.Object
}

// TableID is the id under which the API knows a saved table.
func TableID(id catalog.ID) string { return Digest(id)[:32] }

// Table finds a saved table by its TableID.
func (c *Catalog) Table(id string) (*catalog.Object, error) {
	c.indexed.Do(func() {
		c.tables = map[string]*catalog.Object{}
		for _, o := range c.Snapshot {
			if o.Table != nil {
				c.tables[TableID(o.ID)] = o
			}
		}
	})
	if o := c.tables[id]; o != nil {
		return o, nil
	}
	return nil, fault.NotFound.New("there is no saved table %q", id)
}

// Catalog returns the present catalog. It asks the database every time, but
// only for what has changed since the last.
func (s *Store) Catalog(ctx context.Context, workspace string) (*Catalog, error) {
	known := &Catalog{workspace: workspace}
	if cached, ok := s.catalogs.Load(workspace); ok {
		known = cached.(*Catalog)
	}
	var changed []catalogObject
	if err := s.in(ctx, workspace).Where("revision > ?", known.revision).Find(&changed).Error; err != nil || len(changed) == 0 {
		return known, err
	}
	fresh := &Catalog{Snapshot: catalog.Snapshot{}, workspace: workspace}
	maps.Copy(fresh.Snapshot, known.Snapshot)
	for _, row := range changed {
		fresh.revision = max(fresh.revision, row.Revision)
		if row.Definition.Object == nil {
			delete(fresh.Snapshot, row.Definition.ID)
		} else {
			fresh.Snapshot[row.Definition.ID] = row.Definition.Object
		}
	}
	s.catalogs.Store(workspace, fresh)
	return fresh, nil
}

// ChangeCatalog applies all of the changes that were planned on base, or none.
func (s *Store) ChangeCatalog(ctx context.Context, base *Catalog, changes []catalog.Change) error {
	if len(changes) == 0 {
		return nil
	}
	rows := make([]catalogObject, len(changes))
	for i, change := range changes {
		rows[i] = catalogObject{base.workspace, Digest(change.ID), base.revision + 1, &storedObject{change.ID, change.New}}
	}
	return s.transact(ctx, func(tx *gorm.DB) error {
		advance := tx.Model(&workspace{Name: base.workspace}).
			Where("catalog_revision = ?", base.revision).Update("catalog_revision", base.revision+1)
		if advance.Error != nil {
			return advance.Error
		}
		if advance.RowsAffected == 0 {
			s.catalogs.Delete(base.workspace)
			return ErrCatalogChanged
		}
		return tx.Clauses(upsert).CreateInBatches(rows, 100).Error
	})
}
