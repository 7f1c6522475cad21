package connector

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Files limits the paths that tables may use. The zero value allows them all.
type Files struct {
	// Confined restricts paths to Roots; with no roots it allows nothing.
	Confined bool
	// Roots are the allowed folders. A relative path starts in the first.
	Roots []string
	// Except are folders to leave out of the roots that they lie in.
	Except []string
}

// Resolve returns path as an absolute one with no symbolic links, or an error
// if that lies outside the roots. The path need not exist yet. Call it for each
// file found in a folder as well, since any of them may be a link.
func (f Files) Resolve(path string) (string, error) {
	full := path
	if !filepath.IsAbs(path) && len(f.Roots) > 0 {
		full = filepath.Join(f.Roots[0], path)
	}
	resolved, err := realPath(full)
	if !f.Confined {
		return resolved, err
	}
	for _, root := range f.Roots {
		if realRoot, rootErr := realPath(root); err == nil && rootErr == nil && within(realRoot, resolved) &&
			!f.leavesOut(realRoot, resolved) {
			return resolved, nil
		}
	}
	// One answer for every failure, so that nothing is learnt of what lies outside.
	return "", fmt.Errorf("path %q is not inside the folders that this server may use (%s); "+
		"move it there, or start the server with --files", path, strings.Join(f.Roots, ", "))
}

// ResolveOption is Resolve for an option's value, which may start with file: or file://.
func (f Files) ResolveOption(value string) (string, error) {
	if rest, ok := strings.CutPrefix(value, "file:"); ok {
		value = strings.TrimPrefix(rest, "//")
	}
	return f.Resolve(value)
}

// Allows reports whether Resolve takes a path.
func (f Files) Allows(path string) bool {
	_, err := f.Resolve(path)
	return err == nil
}

// leavesOut ignores case, as some file systems do.
func (f Files) leavesOut(root, path string) bool {
	return slices.ContainsFunc(f.Except, func(folder string) bool {
		resolved, err := realPath(folder)
		return err != nil || !within(resolved, root) && within(strings.ToLower(resolved), strings.ToLower(path))
	})
}

func within(root, path string) bool {
	rel, err := filepath.Rel(root, path)
	return err == nil && filepath.IsLocal(rel)
}

// realPath resolves the links in the part of path that exists.
func realPath(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	for missing := ""; ; path, missing = filepath.Dir(path), filepath.Join(filepath.Base(path), missing) {
		resolved, err := filepath.EvalSymlinks(path)
		if err == nil {
			return filepath.Join(resolved, missing), nil
		}
		if !errors.Is(err, fs.ErrNotExist) || path == filepath.Dir(path) {
			return "", err
		}
		if _, err := os.Lstat(path); err != nil {
			continue
		}
		// Either it is a broken link, or another writer has made it just now.
		resolved, err = filepath.EvalSymlinks(path)
		if err != nil {
			return "", fmt.Errorf("%s is a link to something that does not exist", path)
		}
		return filepath.Join(resolved, missing), nil
	}
}
