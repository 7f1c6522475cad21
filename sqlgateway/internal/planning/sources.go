package planning

import (
	"context"
	"maps"
	"sync"

	"sluice/catalog"
	"sluice/control/store"
	"sluice/executor/flink"
	"sluice/internal/base/fault"
	"sluice/internal/base/jar"
)

// Store is what a workspace keeps that a script may use. A server's is a *store.Store.
type Store interface {
	Catalog(ctx context.Context, workspace string) (*store.Catalog, error)
	// ChangeCatalog fails with store.ErrCatalogChanged if base is no longer the latest.
	ChangeCatalog(ctx context.Context, base *store.Catalog, changes []catalog.Change) error
	Library(ctx context.Context, workspace string) (jar.Library, error)
	Variables(ctx context.Context, workspace string) ([]*store.Variable, error)
}

// Clusters finds a workspace's Flink clusters.
type Clusters interface {
	Cluster(ctx context.Context, workspace, name string) (*flink.Cluster, error)
}

// Memory is the Store of a user's own process: one catalog that starts empty, no jars and no variables.
type Memory struct {
	mu sync.Mutex
	// latest is replaced, never modified.
	latest *store.Catalog
}

// NewMemory returns an empty store.
func NewMemory() *Memory { return &Memory{latest: &store.Catalog{Snapshot: catalog.Snapshot{}}} }

// Catalog implements Store.
func (m *Memory) Catalog(context.Context, string) (*store.Catalog, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.latest, nil
}

// ChangeCatalog implements Store.
func (m *Memory) ChangeCatalog(_ context.Context, base *store.Catalog, changes []catalog.Change) error {
	if len(changes) == 0 {
		return nil
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if base != m.latest {
		return store.ErrCatalogChanged
	}

	changed := maps.Clone(base.Snapshot)
	for _, change := range changes {
		if change.New == nil {
			delete(changed, change.ID)
		} else {
			changed[change.ID] = change.New
		}
	}
	m.latest = &store.Catalog{Snapshot: changed}
	return nil
}

// Library implements Store.
func (*Memory) Library(context.Context, string) (jar.Library, error) { return nil, nil }

// Variables implements Store.
func (*Memory) Variables(context.Context, string) ([]*store.Variable, error) { return nil, nil }

// NoClusters is the Clusters of a user's own process.
type NoClusters struct{}

// Cluster implements Clusters.
func (NoClusters) Cluster(_ context.Context, _, name string) (*flink.Cluster, error) {
	return nil, fault.Invalid.New("there is no cluster %q: only a server has clusters", name)
}

// NoSavedTables is the Planner.SavedTable of a user's own process.
func NoSavedTables(*store.Catalog, string) (*catalog.Object, error) {
	return nil, fault.Invalid.New("only a server has saved tables")
}
