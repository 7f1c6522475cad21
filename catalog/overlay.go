package catalog

import (
	"cmp"
	"maps"
	"slices"
)

// Change replaces one stored object. Old is nil for a creation and New for a removal.
//
// A list of changes is right only for the catalog that it was planned on: it also relies on what was
// read, such as a database being empty. So a store applies it only if nothing has changed since.
type Change struct {
	ID  ID
	Old *Object
	New *Object
}

// Overlay is one request's view of a catalog: the stored objects, the request's own DDL over them,
// and its temporary objects. It never writes to the catalog below, and reads each object once.
//
// A failed read counts as an absence and is kept for Err, so that callers check once, at the end.
type Overlay struct {
	base      Catalog
	err       error
	stored    map[ID]*Object // What base said; nil for an absence.
	written   map[ID]*Object // Nil for a removal.
	temporary Snapshot
	used      Snapshot // The temporary objects that Get has given.
}

// NewOverlay starts an overlay on base.
func NewOverlay(base Catalog) *Overlay {
	return &Overlay{
		base:      base,
		stored:    map[ID]*Object{},
		written:   map[ID]*Object{},
		temporary: Snapshot{},
		used:      Snapshot{},
	}
}

// Err is the first failure to read the catalog below.
func (o *Overlay) Err() error { return o.err }

// Get resolves an ID as a query does: a temporary object hides a permanent one.
func (o *Overlay) Get(id ID) *Object {
	if t := o.temporary[id]; t != nil {
		o.used[id] = t
		return t
	}
	return o.Permanent(id)
}

// Lookup returns the temporary or the permanent object, as DDL names them, or nil.
func (o *Overlay) Lookup(id ID, temporary bool) *Object {
	if temporary {
		return o.Temporary(id)
	}
	return o.Permanent(id)
}

// External reports whether id lies in a catalog that keeps its own contents, which only Flink can see.
func (o *Overlay) External(id ID) bool {
	owner := o.Get(CatalogID(id.Catalog))
	return id.Space != Catalogs && owner != nil && owner.Options["type"] != InMemoryType
}

// Temporary returns the temporary object, or nil.
func (o *Overlay) Temporary(id ID) *Object { return o.temporary[id] }

// Temporaries lists the temporary objects, and those of them that a name has resolved to.
func (o *Overlay) Temporaries() (all, used []*Object) {
	all = sorted(slices.Collect(maps.Values(o.temporary)))
	used = sorted(slices.Collect(maps.Values(o.used)))
	return all, used
}

// Permanent returns the permanent object, or nil.
func (o *Overlay) Permanent(id ID) *Object {
	if w, ok := o.written[id]; ok {
		return w
	}
	return o.readStored(id)
}

// Inherited reports whether the permanent object is the stored one, untouched by this request.
func (o *Overlay) Inherited(id ID) bool {
	_, written := o.written[id]
	return !written && o.readStored(id) != nil
}

func (o *Overlay) readStored(id ID) *Object {
	object, ok := o.stored[id]
	if !ok {
		var err error
		object, err = o.base.Get(id)
		o.err = cmp.Or(o.err, err)
		o.stored[id] = object
	}
	return object
}

// List returns the permanent objects of a space in parent, sorted by name.
func (o *Overlay) List(space Space, parent ID) []*Object {
	stored, err := o.base.List(space, parent)
	o.err = cmp.Or(o.err, err)
	var found []*Object
	for _, object := range stored {
		if _, ok := o.stored[object.ID]; !ok {
			o.stored[object.ID] = object
		}
		if o.Inherited(object.ID) {
			found = append(found, o.stored[object.ID])
		}
	}
	for id, object := range o.written {
		if object != nil && id.Space == space && id.Parent() == parent {
			found = append(found, object)
		}
	}
	return sorted(found)
}

// ListTemporary returns the temporary objects of a space in parent, sorted by name.
func (o *Overlay) ListTemporary(space Space, parent ID) []*Object {
	found, _ := o.temporary.List(space, parent)
	return sorted(found)
}

// Put creates or replaces an object.
func (o *Overlay) Put(object *Object, temporary bool) {
	if temporary {
		o.temporary[object.ID] = object
		return
	}
	o.written[object.ID] = object
}

// Drop removes an object. A catalog or database takes its permanent contents with it.
func (o *Overlay) Drop(id ID, temporary bool) {
	if temporary {
		delete(o.temporary, id)
		return
	}
	for _, child := range o.Contents(id) {
		o.Drop(child.ID, false)
	}
	o.written[id] = nil
}

// Contents lists the permanent objects that lie directly in a catalog or database.
func (o *Overlay) Contents(id ID) []*Object {
	switch id.Space {
	case Catalogs:
		return o.List(Databases, id)
	case Databases:
		return append(o.List(Tables, id), o.List(Functions, id)...)
	}
	return nil
}

// Changes is the net effect of the request on the stored catalog, parents before their contents.
func (o *Overlay) Changes() []Change {
	var changes []Change
	for _, id := range slices.SortedFunc(maps.Keys(o.written), ID.Compare) {
		if old, now := o.readStored(id), o.written[id]; old != nil || now != nil {
			changes = append(changes, Change{ID: id, Old: old, New: now})
		}
	}
	return changes
}

func sorted(objects []*Object) []*Object {
	slices.SortFunc(objects, func(a, b *Object) int { return a.ID.Compare(b.ID) })
	return objects
}

// Read lists the stored objects that the request has looked at.
func (o *Overlay) Read() (objects []*Object) {
	for _, object := range o.stored {
		if object != nil {
			objects = append(objects, object)
		}
	}
	return sorted(objects)
}
