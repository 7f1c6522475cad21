package scripts

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"sluice/examples"
	"sluice/internal/base/fault"
	"sluice/internal/connector"
	"sluice/sqlgateway/api"
)

// Examples offers the built-in scripts.
type Examples struct {
	// FilesOf gives the folders that a workspace's tables may use.
	FilesOf func(workspace string) connector.Files

	// writing keeps one request from taking a file that another has half written for a whole one.
	writing sync.Mutex
}

// ExampleName names a built-in script.
type ExampleName struct {
	Name string `json:"-" path:"name"`
}

// List lists the built-in scripts.
func (*Examples) List(_ context.Context, _ api.Caller, p api.Paging) (api.Page[examples.Example], error) {
	return api.PageOf(examples.All(), p, func(e examples.Example) string { return e.Name })
}

// Open gives a built-in script, and puts the examples' data where it reads it: under the first
// of the workspace's folders. Files that are there already are left alone.
func (e *Examples) Open(_ context.Context, caller api.Caller, q ExampleName) (*examples.Example, error) {
	all := examples.All()
	i := slices.IndexFunc(all, func(example examples.Example) bool { return example.Name == q.Name })
	if i < 0 {
		return nil, fault.NotFound.New("there is no example %q", q.Name)
	}

	e.writing.Lock()
	defer e.writing.Unlock()
	files := e.FilesOf(caller.Workspace)
	for path, content := range examples.Data() {
		if err := writeIfAbsent(files, path, content); err != nil {
			return nil, fault.Conflict.New("the example's data cannot be written: %v", err)
		}
	}
	return &all[i], nil
}

func writeIfAbsent(files connector.Files, path string, content []byte) error {
	target, err := files.Resolve(path)
	if err != nil {
		return err
	}
	if _, err := os.Stat(target); err == nil {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(target), 0o750); err != nil {
		return err
	}
	return os.WriteFile(target, content, 0o600)
}
