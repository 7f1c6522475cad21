package sqlgateway

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"

	"sluice/control/store"
	"sluice/examples"
	"sluice/internal/base/fault"
)

// Examples lists the built-in scripts.
func (w *Workspace) Examples(_ context.Context, p store.Paging) (store.Page[examples.Example], error) {
	return store.PageOf(examples.All(), p, func(e examples.Example) string { return e.Name })
}

// ExampleName names a built-in script.
type ExampleName struct {
	Name string `json:"-" path:"name"`
}

// OpenExample gives a built-in script, and puts the examples' data where it reads it: under the first
// of the server's folders. Files that are there already are left alone.
func (w *Workspace) OpenExample(_ context.Context, name ExampleName) (*examples.Example, error) {
	all := examples.All()
	i := slices.IndexFunc(all, func(e examples.Example) bool { return e.Name == name.Name })
	if i < 0 {
		return nil, fault.NotFound.New("there is no example %q", name.Name)
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	for path, content := range examples.Data() {
		target, err := w.engine.Env.Files.Resolve(path)
		if _, absent := os.Stat(target); err == nil && absent != nil {
			err = cmp.Or(os.MkdirAll(filepath.Dir(target), 0o750), os.WriteFile(target, content, 0o600))
		}
		if err != nil {
			return nil, fault.Conflict.New("the example's data cannot be written: %v", err)
		}
	}
	return &all[i], nil
}
