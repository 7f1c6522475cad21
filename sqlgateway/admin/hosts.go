package admin

import (
	"context"

	"sluice/control/store"
	"sluice/internal/base/fault"
	"sluice/internal/base/hosts"
	"sluice/sqlgateway/api"
)

// Hosts keeps the limits on where a workspace's connectors and webhooks may go.
type Hosts struct {
	Store *store.Store
	// OfServer is the setting allowed_hosts.
	OfServer []string
}

// HostLimit says which hosts a workspace's connectors and webhooks may reach.
type HostLimit struct {
	Limited bool     `json:"limited" audit:"true" doc:"With false, the workspace has no limit of its own."`
	Hosts   []string `json:"hosts" audit:"true" doc:"Each like db.example.com, *.example.com, 10.0.0.5 or 10.0.0.0/8, with or without a :port."`
}

// AllowedHosts is a workspace's limit, with the server's.
type AllowedHosts struct {
	HostLimit
	Server []string `json:"server,omitempty" doc:"The setting allowed_hosts, which limits every workspace as well."`
}

func (h *Hosts) describe(row *store.HostLimit) *AllowedHosts {
	return &AllowedHosts{HostLimit: HostLimit{Limited: row.Limited, Hosts: row.Hosts}, Server: h.OfServer}
}

// Get reads the limits.
func (h *Hosts) Get(ctx context.Context, caller api.Caller, _ struct{}) (*AllowedHosts, error) {
	row, err := h.Store.HostLimit(ctx, caller.Workspace)
	if err != nil {
		return nil, err
	}
	return h.describe(row), nil
}

// Set replaces the workspace's limit. It holds for the tables that are opened from now on.
func (h *Hosts) Set(ctx context.Context, caller api.Caller, limit HostLimit) (*AllowedHosts, error) {
	if err := hosts.Check(limit.Hosts); err != nil {
		return nil, fault.Invalid.New("%v", err)
	}
	row := &store.HostLimit{Workspace: caller.Workspace, Limited: limit.Limited, Hosts: append([]string{}, limit.Hosts...)}
	return h.describe(row), h.Store.PutHostLimit(ctx, row)
}
