package admin

import (
	"cmp"
	"context"
	"regexp"
	"strings"

	"sluice/control/store"
	"sluice/internal/base/fault"
	"sluice/internal/base/jar"
	"sluice/sqlgateway/api"
)

// Jars keeps each workspace's library of functions and connectors.
type Jars struct{ Store *store.Store }

// Jar is one version of a jar in the library.
type Jar struct {
	ID string `json:"id"`
	jar.File
	Created api.Time `json:"created"`
}

func jarOf(row *store.Jar) *Jar {
	return &Jar{ID: row.ID, File: row.File, Created: api.Time(row.Created)}
}

// JarUpload names a jar for the library.
type JarUpload struct {
	Name  string `json:"-" path:"name"`
	Flink string `json:"-" query:"flink" doc:"The release of Flink that it is built for, such as 2.2, or any. By default it is read from the name of one of Flink's own jars."`
}

var flinkRelease = regexp.MustCompile(`^([12]\.\d{1,2}|any|)$`)

// Add inspects a jar, and stores it as the next version of its name.
func (j *Jars) Add(ctx context.Context, caller api.Caller, q JarUpload, content []byte) (*Jar, error) {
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
	file := jar.File{Ref: jar.Ref{Name: q.Name}, Flink: release, Info: *info}
	row, err := j.Store.AddJar(ctx, &store.Jar{Workspace: caller.Workspace, File: file}, content)
	if err != nil {
		return nil, err
	}
	return jarOf(row), nil
}

// JarFilter selects a page of the library.
type JarFilter struct {
	api.Paging
	Name string `json:"-" query:"name"`
}

// List lists the library.
func (j *Jars) List(ctx context.Context, caller api.Caller, f JarFilter) (api.Page[*Jar], error) {
	page, err := j.Store.Jars(ctx, caller.Workspace, f.Name, store.Paging(f.Paging))
	return api.MapPage(page, jarOf), err
}

// JarVersion names one version of a jar.
type JarVersion struct {
	Name    string `json:"-" path:"name"`
	Version int    `json:"-" path:"version"`
}

// Delete takes a version out of the library.
func (j *Jars) Delete(ctx context.Context, caller api.Caller, q JarVersion) error {
	return j.Store.DeleteJar(ctx, caller.Workspace, q.Name, q.Version)
}
