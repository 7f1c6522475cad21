package filesystem

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// maxFolderDepth stops links that lead in a circle.
const maxFolderDepth = 32

// listing is one look for the files at or under a table's path, which finds them in the order of their names. It is done a
// path at a time, so that a reader can attend to checkpoints in between.
type listing struct {
	*table
	// seen has the files that need no second look, and gains those that are found.
	seen map[string]bool
	// pending are the paths that have yet to be examined, the next one last.
	pending []pendingPath
	found   []file
}

type pendingPath struct {
	path  string
	depth int
}

func newListing(t *table, seen map[string]bool) *listing {
	return &listing{table: t, seen: seen, pending: []pendingPath{{path: t.root}}}
}

// advance examines at most so many paths, and reports whether that was all.
func (l *listing) advance(most int) (done bool, err error) {
	for ; most > 0 && len(l.pending) > 0; most-- {
		next := l.pending[len(l.pending)-1]
		l.pending = l.pending[:len(l.pending)-1]
		err := l.examine(next)
		removedSinceListed := errors.Is(err, fs.ErrNotExist) && next.depth > 0
		if err != nil && !removedSinceListed {
			l.pending = append(l.pending, next) // No other reader may take the listing for complete.
			return false, err
		}
	}
	return len(l.pending) == 0, nil
}

// examine checks each link.
func (l *listing) examine(p pendingPath) error {
	resolved, err := l.env.Files.Resolve(p.path)
	if err != nil {
		return err
	}
	info, err := os.Stat(resolved)
	switch {
	case err != nil:
		return err
	case info.Mode().IsRegular():
		if !l.seen[p.path] {
			l.seen[p.path] = true
			l.found = append(l.found, file{p.path, info})
		}
		return nil
	case !info.IsDir():
		return fmt.Errorf("%s is neither a regular file nor a folder", p.path)
	case p.depth > maxFolderDepth:
		return fmt.Errorf("%s lies more than %d folders deep; does a link lead in a circle?", p.path, maxFolderDepth)
	}
	entries, err := os.ReadDir(resolved)
	if err != nil {
		return err
	}
	for _, entry := range slices.Backward(entries) {
		path := filepath.Join(p.path, entry.Name())
		if !hidden(entry.Name()) && (entry.IsDir() || !l.seen[path]) {
			l.pending = append(l.pending, pendingPath{path, p.depth + 1})
		}
	}
	return nil
}
