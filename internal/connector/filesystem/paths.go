package filesystem

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sluice/internal/connector"
	filesystemspec "sluice/internal/connector/filesystem/spec"
	"sluice/internal/connector/spec"
	"sluice/internal/format"
	"sluice/internal/sql/plan"
)

// table is what reading and writing share.
type table struct {
	*plan.Table
	env connector.Env
	// written is the path as the script gives it, for messages, and root is where it leads.
	written, root string
	format        format.Config
	// stored lists the columns that are in the files, which the partition keys are not.
	stored []int
}

func newTable(t *plan.Table, env connector.Env) (_ *table, err error) {
	f := &table{Table: t, env: env, written: filesystemspec.Path.Get(t.Options)}
	f.format.Name, f.format.Options = spec.FormatOf(t.Options, filesystemspec.Format)
	for i, c := range t.Columns {
		if !slices.Contains(t.PartitionKeys, i) {
			f.stored = append(f.stored, i)
			f.format.Columns = append(f.format.Columns, c)
		}
	}
	f.root, err = env.Files.ResolveOption(f.written)
	return f, err
}

// hidden files are not part of a table: they are being written, or are markers such as _SUCCESS.
func hidden(name string) bool { return strings.HasPrefix(name, ".") || strings.HasPrefix(name, "_") }

// maxFolderDepth stops links that lead in a circle.
const maxFolderDepth = 32

// walk visits the files at or under path, in the order of their names. Each link is checked.
func (t *table) walk(path string, depth int, visit func(path string, info fs.FileInfo) error) error {
	resolved, err := t.env.Files.Resolve(path)
	if err != nil {
		return err
	}
	info, err := os.Stat(resolved)
	switch {
	case err != nil:
		return err
	case info.Mode().IsRegular():
		return visit(path, info)
	case !info.IsDir():
		return fmt.Errorf("%s is neither a regular file nor a folder", path)
	case depth > maxFolderDepth:
		return fmt.Errorf("%s lies more than %d folders deep; does a link lead in a circle?", path, maxFolderDepth)
	}
	entries, err := os.ReadDir(resolved)
	for i := 0; i < len(entries) && err == nil; i++ {
		if !hidden(entries[i].Name()) {
			err = t.walk(filepath.Join(path, entries[i].Name()), depth+1, visit)
		}
		if errors.Is(err, fs.ErrNotExist) { // It has been removed since it was listed.
			err = nil
		}
	}
	return err
}

// escapeName makes a partition's key or value safe as part of a folder's name, as Hive does.
func escapeName(name string) string {
	var b strings.Builder
	for _, c := range []byte(name) {
		if c < ' ' || c == 0x7f || strings.IndexByte("\"#%'*/:=?\\{[]^", c) >= 0 {
			fmt.Fprintf(&b, "%%%02X", c)
		} else {
			b.WriteByte(c)
		}
	}
	return b.String()
}

func partitionFolder(key, value string) string {
	return escapeName(key) + "=" + escapeName(value) + "/"
}

// partitionValue finds the value of a key among the folders of a file.
func (t *table) partitionValue(path, key string) (string, bool) {
	for _, folder := range slices.Backward(strings.Split(filepath.ToSlash(filepath.Dir(path)), "/")) {
		if value, ok := strings.CutPrefix(folder, escapeName(key)+"="); ok {
			if plain, err := url.PathUnescape(value); err == nil {
				return plain, true
			}
			return value, true
		}
	}
	return "", false
}

// Check says why a table's files cannot be read, if they cannot.
func Check(_ context.Context, t *plan.Table, env connector.Env) error {
	f, err := newTable(t, env)
	if err == nil {
		_, err = os.Stat(f.root)
	}
	return err
}
