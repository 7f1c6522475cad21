package connector

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

// Parallel writers of a table make the same partition folders.
func TestResolveWhileFoldersAreMade(t *testing.T) {
	files := Files{Confined: true, Roots: []string{t.TempDir()}}
	var writers sync.WaitGroup
	for range 4 {
		writers.Go(func() {
			for i := range 500 {
				dir, err := files.Resolve(fmt.Sprintf("day=%d/hour=0", i))
				if err == nil {
					err = os.MkdirAll(dir, 0o750)
				}
				if err != nil {
					t.Error(err)
					return
				}
			}
		})
	}
	writers.Wait()
}

func TestResolveRefusesABrokenLink(t *testing.T) {
	dir := t.TempDir()
	if err := os.Symlink("nothing", filepath.Join(dir, "link")); err != nil {
		t.Fatal(err)
	}
	if path, err := (Files{}).Resolve(filepath.Join(dir, "link", "rows")); err == nil || !strings.Contains(err.Error(), "is a link") {
		t.Errorf("it resolves to %q, %v", path, err)
	}
}
