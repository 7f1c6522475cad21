package filesystem

import (
	"context"
	"fmt"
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
