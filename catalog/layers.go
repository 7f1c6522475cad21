package catalog

// Over returns base with some objects in the place of its own, or beside them. It copies neither.
func (s Snapshot) Over(base Catalog) Catalog { return layers{top: s, base: base} }

type layers struct {
	top  Snapshot
	base Catalog
}

func (c layers) Get(id ID) (*Object, error) {
	if o := c.top[id]; o != nil {
		return o, nil
	}
	return c.base.Get(id)
}

func (c layers) List(space Space, parent ID) ([]*Object, error) {
	below, err := c.base.List(space, parent)
	if err != nil {
		return nil, err
	}
	found, _ := c.top.List(space, parent)
	for _, o := range below {
		if c.top[o.ID] == nil {
			found = append(found, o)
		}
	}
	return found, nil
}
