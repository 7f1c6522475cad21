package sqlgateway

import (
	"cmp"
	"context"
	"regexp"
	"strings"

	"sluice/control/store"
	"sluice/internal/base/fault"
	"sluice/internal/base/jar"
)

// JarUpload names a jar for the library.
type JarUpload struct {
	Name  string `json:"-" path:"name"`
	Flink string `json:"-" query:"flink" doc:"The release of Flink that it is built for, such as 2.2, or any. By default it is read from the name of one of Flink's own jars."`
}

var flinkRelease = regexp.MustCompile(`^([12]\.\d{1,2}|any|)$`)

// AddJar inspects a jar, and stores it as the next version of its name.
func (w *Workspace) AddJar(ctx context.Context, q JarUpload, content []byte) (*store.Jar, error) {
	if err := checkPlainName("jar", q.Name); err != nil {
		return nil, err
	}
	if !flinkRelease.MatchString(q.Flink) {
		return nil, fault.Invalid.New("flink must be a release such as 2.2, or any")
	}
	info, err := jar.Read(content)
	if err != nil {
		return nil, fault.Invalid.New("%s: %v", q.Name, err)
	}
	release := strings.TrimSuffix(cmp.Or(q.Flink, jar.ReleaseOf(q.Name)), "any")
	return w.store.AddJar(ctx, &store.Jar{Workspace: w.name, File: jar.File{Ref: jar.Ref{Name: q.Name}, Flink: release, Info: *info}}, content)
}

// JarFilter selects a page of the library.
type JarFilter struct {
	store.Paging
	Name string `json:"-" query:"name"`
}

// Jars lists the library.
func (w *Workspace) Jars(ctx context.Context, f JarFilter) (store.Page[*store.Jar], error) {
	return w.store.Jars(ctx, w.name, f.Name, f.Paging)
}

// JarVersion names one version of a jar.
type JarVersion struct {
	Name    string `json:"-" path:"name"`
	Version int    `json:"-" path:"version"`
}

// DeleteJar takes a version out of the library.
func (w *Workspace) DeleteJar(ctx context.Context, q JarVersion) error {
	return w.store.DeleteJar(ctx, w.name, q.Name, q.Version)
}
