package catalog

import "slices"

// The names that a script starts in, unless others are configured.
const (
	DefaultCatalog  = "default_catalog"
	DefaultDatabase = "default_database"
)

// Catalog is a read-only view of definitions. Its errors are failures of storage, never absences.
type Catalog interface {
	// Get returns the object, or nil if there is none.
	Get(id ID) (*Object, error)
	// List returns, in any order, the objects of a space that lie directly in parent. The parent of
	// catalogs is the zero ID.
	List(space Space, parent ID) ([]*Object, error)
}

// Snapshot is a Catalog in memory. The zero value is empty.
type Snapshot map[ID]*Object

// NewSnapshot indexes objects.
func NewSnapshot(objects []*Object) Snapshot {
	s := make(Snapshot, len(objects))
	for _, o := range objects {
		s[o.ID] = o
	}
	return s
}

// Get implements Catalog.
func (s Snapshot) Get(id ID) (*Object, error) { return s[id], nil }

// List implements Catalog.
func (s Snapshot) List(space Space, parent ID) ([]*Object, error) {
	var found []*Object
	for id, o := range s {
		if id.Space == space && id.Parent() == parent {
			found = append(found, o)
		}
	}
	return found, nil
}

// WithHome returns base with the database home, and its catalog, present even if never stored.
func WithHome(base Catalog, home ID) Catalog {
	builtins := NewSnapshot([]*Object{
		{ID: home.Parent(), Options: map[string]string{"type": InMemoryType}},
		{ID: home},
	})
	return withBuiltins{base: base, builtins: builtins}
}

// InMemoryType is the 'type' option of the catalogs whose contents Sluice itself keeps.
const InMemoryType = "generic_in_memory"

type withBuiltins struct {
	base     Catalog
	builtins Snapshot
}

func (c withBuiltins) Get(id ID) (*Object, error) {
	o, err := c.base.Get(id)
	if o == nil && err == nil {
		o = c.builtins[id]
	}
	return o, err
}

func (c withBuiltins) List(space Space, parent ID) ([]*Object, error) {
	found, err := c.base.List(space, parent)
	if err != nil {
		return nil, err
	}
	for id, builtin := range c.builtins {
		stored := slices.ContainsFunc(found, func(o *Object) bool { return o.ID == id })
		if id.Space == space && id.Parent() == parent && !stored {
			found = append(slices.Clip(found), builtin)
		}
	}
	return found, nil
}
