package jobs

import (
	"context"
	"fmt"

	"sluice/control/reconciler"
	"sluice/control/store"
	"sluice/internal/base/jar"
	"sluice/internal/mask"
	"sluice/internal/mask/scriptmask"
	"sluice/sqlgateway/api"
)

// Script gives the script of a job, with its secrets masked.
func (s *Service) Script(ctx context.Context, caller api.Caller, q api.ID) (*api.Text, error) {
	_, program, err := reconciler.Current(ctx, s.Store, caller.Workspace, q.ID)
	if err != nil {
		return nil, err
	}
	return &api.Text{SQL: scriptmask.Mask(program.SQL)}, nil
}

// Variables gives those of a job's current version, or nil. They are not masked, and are for parsing an edit of it.
func (s *Service) Variables(ctx context.Context, caller api.Caller, id string) map[string]string {
	_, program, err := reconciler.Current(ctx, s.Store, caller.Workspace, id)
	if err != nil {
		return nil
	}
	return program.Variables
}

// Version is what a job was at one time, with its secrets masked.
type Version struct {
	Number      int               `json:"number"`
	SQL         string            `json:"sql"`
	Variables   map[string]string `json:"variables,omitempty"`
	Config      map[string]string `json:"config,omitempty"`
	Jars        []string          `json:"jars,omitempty"`
	Tables      []string          `json:"tables,omitempty"`
	Cluster     string            `json:"cluster,omitempty"`
	Parallelism int               `json:"parallelism,omitempty"`
	Overlap     bool              `json:"overlap,omitempty"`
	Recovery    string            `json:"recovery,omitempty" enum:"lost,always,never"`
	TrustFlink  bool              `json:"trustFlink,omitempty"`
	Attached    []jar.Ref         `json:"attached,omitempty" doc:"The jars that go with it."`
	Uses        []string          `json:"uses,omitempty" doc:"The stored tables, views and functions that are frozen into it."`
	Warnings    []string          `json:"warnings,omitempty"`
	Created     api.Time          `json:"created,omitzero"`
}

func versionOf(number int, p *reconciler.Program) Version {
	v := Version{
		Number:      number,
		SQL:         scriptmask.Mask(p.SQL),
		Variables:   shownVariables(p),
		Config:      mask.Options(p.Config),
		Jars:        p.Jars,
		Tables:      p.Tables,
		Cluster:     p.Cluster,
		Parallelism: p.Parallelism,
		Overlap:     p.Overlap,
		Recovery:    string(p.Recovery),
		TrustFlink:  p.TrustFlink,
		Attached:    api.Map(p.Library, func(f *jar.File) jar.Ref { return f.Ref }),
		Warnings:    p.Warnings,
		Created:     api.Time(p.Created),
	}
	for _, o := range p.Catalog {
		if o.ID.Name != "" {
			v.Uses = append(v.Uses, o.ID.String())
		}
	}
	return v
}

func shownVariables(p *reconciler.Program) map[string]string {
	return scriptmask.Variables(p.SQL, p.Variables, p.Secrets, p.Hidden)
}

// unmaskVariables gives each variable that is as it was shown the value that it has in a program.
func unmaskVariables(edited map[string]string, p *reconciler.Program) map[string]string {
	return scriptmask.UnmaskVariables(edited, shownVariables(p), p.Variables)
}

// Versions lists a job's versions, the oldest first.
func (s *Service) Versions(ctx context.Context, caller api.Caller, q api.Sublist) (api.Page[Version], error) {
	if _, err := s.Store.Job(ctx, caller.Workspace, q.ID); err != nil {
		return api.Page[Version]{}, err
	}
	stored, err := s.Store.Versions(ctx, caller.Workspace, q.ID)
	if err != nil {
		return api.Page[Version]{}, err
	}
	chosen, err := api.PageOf(stored, q.Paging, func(v *store.JobVersion) string { return fmt.Sprintf("%010d", v.Number) })
	if err != nil {
		return api.Page[Version]{}, err
	}

	page := api.Page[Version]{Items: []Version{}, Next: chosen.Next}
	for _, version := range chosen.Items {
		program, err := reconciler.Decode(version, nil)
		if err != nil {
			return page, err
		}
		page.Items = append(page.Items, versionOf(version.Number, program))
	}
	return page, nil
}
