package sandbox

import (
	"context"
	"sync"

	"sluice/control/secrets"
	"sluice/control/store"
	"sluice/executor/local"
	"sluice/internal/base/hosts"
	"sluice/internal/connector"
)

// Confined keeps each workspace of a server to its own folders, hosts and secrets.
type Confined struct {
	Folders
	Store *store.Store
	Vault secrets.Vault
	// AllowedHosts limit every workspace. If there are none, there is no limit.
	AllowedHosts []string
	// Pool is the memory that all runs share, and JobMemory the most that one of them takes.
	Pool      *local.Pool
	JobMemory int64

	// hostLimits maps a workspace to the last *store.HostLimit that was read.
	hostLimits sync.Map
}

// Engine implements Sandbox. A request that has no workspace reaches no folder.
func (c *Confined) Engine(workspace string) local.Options {
	env := connector.Env{Files: c.FilesOf(workspace), Admit: admit(c, workspace)}
	return local.Options{Memory: c.JobMemory, Pool: c.Pool, Env: env}
}

// Policy implements Sandbox.
func (c *Confined) Policy(ctx context.Context, workspace string) (secrets.Policy, error) {
	own, err := c.workspaceLimit(ctx, workspace)
	if err != nil {
		return secrets.Policy{}, err
	}
	limit := c.ServerLimit()
	if own.Limited {
		limit = append(limit, hosts.Rule{Why: "it is not among the workspace's allowed hosts", Patterns: own.Hosts})
	}
	return secrets.Policy{Source: c.Vault.Of(workspace), Limit: limit}, nil
}

// SecretValues implements Sandbox.
func (c *Confined) SecretValues(ctx context.Context, workspace string) ([]string, error) {
	return c.Vault.Hidden(ctx, workspace)
}

// ServerLimit is the limit on hosts that holds for every workspace.
func (c *Confined) ServerLimit() hosts.Limit {
	if len(c.AllowedHosts) == 0 {
		return nil
	}
	const why = "it is not among the server's allowed hosts (the setting allowed_hosts)"
	return hosts.Limit{{Why: why, Patterns: c.AllowedHosts}}
}

// workspaceLimit falls back on the last limit that was read, so that a running job can reconnect while the store is down.
func (c *Confined) workspaceLimit(ctx context.Context, workspace string) (*store.HostLimit, error) {
	limit, err := c.Store.HostLimit(ctx, workspace)
	if err == nil {
		c.hostLimits.Store(workspace, limit)
		return limit, nil
	}
	if last, known := c.hostLimits.Load(workspace); known {
		return last.(*store.HostLimit), nil
	}
	return nil, err
}
