package sqlgateway

import (
	"context"
	"net/url"
	"slices"

	"sluice/control/access"
	"sluice/control/secrets"
	"sluice/control/store"
	"sluice/internal/base/fault"
	"sluice/internal/base/hosts"
	"sluice/internal/connector"
	"sluice/internal/sql/diag"
	"sluice/internal/sql/plan"
	"sluice/planner"
)

// AllowedHosts says where a workspace's connectors and webhooks may go.
type AllowedHosts struct {
	store.HostLimit
	Server []string `json:"server,omitempty" doc:"The setting allowed_hosts, which limits every workspace as well."`
}

// AllowedHosts reads the limits.
func (w *Workspace) AllowedHosts(ctx context.Context, _ struct{}) (*AllowedHosts, error) {
	limit, err := w.store.HostLimit(ctx, w.name)
	if err != nil {
		return nil, err
	}
	return &AllowedHosts{*limit, w.config.AllowedHosts}, nil
}

// SetAllowedHosts replaces the workspace's limit. It holds for the tables that are opened from now on.
func (w *Workspace) SetAllowedHosts(ctx context.Context, limit store.HostLimit) (*AllowedHosts, error) {
	if err := hosts.Check(limit.Hosts); err != nil {
		return nil, fault.Invalid.New("%v", err)
	}
	limit.Workspace, limit.Hosts = w.name, append([]string{}, limit.Hosts...)
	return &AllowedHosts{limit, w.config.AllowedHosts}, w.store.PutHostLimit(ctx, &limit)
}

func (g *Gateway) serverLimit() hosts.Limit {
	if len(g.config.AllowedHosts) == 0 {
		return nil
	}
	return hosts.Limit{{Why: "it is not among the server's allowed hosts (the setting allowed_hosts)", Patterns: g.config.AllowedHosts}}
}

// checkClusterHost holds a workspace's admin to the server's limit, since a cluster is sent secrets.
func (w *Workspace) checkClusterHost(address string) error {
	if w.Require(access.ServerAdmin) == nil {
		return nil
	}
	u, err := url.Parse(address)
	if err == nil {
		err = w.serverLimit().CheckURL(u)
	}
	if err != nil {
		return fault.Forbidden.New("%v; an admin of the server can register it", err)
	}
	return nil
}

// hostLimit gives the server's limit with a workspace's. While the store is away the last that was read holds,
// so that a running job can reconnect.
func (g *Gateway) hostLimit(ctx context.Context, workspace string) (limit hosts.Limit, err error) {
	own, err := g.store.HostLimit(ctx, workspace)
	if err == nil {
		g.hostLimits.Store(workspace, own)
	} else if last, known := g.hostLimits.Load(workspace); known {
		own = last.(*store.HostLimit)
	} else {
		return nil, err
	}
	limit = g.serverLimit()
	if own.Limited {
		limit = append(limit, hosts.Rule{Why: "it is not among the workspace's allowed hosts", Patterns: own.Hosts})
	}
	return limit, nil
}

func (g *Gateway) policy(ctx context.Context, workspace string) (secrets.Policy, error) {
	if g.store == nil {
		return secrets.Policy{Source: secrets.Environment{}}, nil
	}
	limit, err := g.hostLimit(ctx, workspace)
	return secrets.Policy{Source: g.vault().Of(workspace), Limit: limit}, err
}

// admit is the connector.Env.Admit of a workspace.
func (g *Gateway) admit(workspace string) func(context.Context, map[string]string) (connector.Access, error) {
	return func(ctx context.Context, options map[string]string) (connector.Access, error) {
		policy, err := g.policy(ctx, workspace)
		if err != nil {
			return connector.Access{}, err
		}
		return policy.Admit(ctx, options)
	}
}

// reveal is the flink.Target.Reveal of a workspace.
func (g *Gateway) reveal(workspace string) func(context.Context, *plan.Script) (*plan.Script, error) {
	return func(ctx context.Context, script *plan.Script) (*plan.Script, error) {
		policy, err := g.policy(ctx, workspace)
		if err != nil {
			return nil, err
		}
		return policy.Reveal(ctx, script)
	}
}

// checkReaches says beforehand which secrets a script lacks, and for Flink, which hosts it may not reach.
func (w *Workspace) checkReaches(ctx context.Context, p *planned) error {
	// DDL may come before its secrets, and the embedded engine's debug run opens only what it reads live.
	if mode := p.request.Mode; p.Script == nil && (mode != planner.Validate && mode != planner.Job || secrets.Used(p.Reaches) == nil) {
		return nil
	}
	policy, err := w.policy(ctx, w.name)
	if err != nil {
		return err
	}
	problems, err := policy.Judge(ctx, p.Reaches, p.Script)
	if !p.Valid() { // A doubt that follows from an error would only repeat it.
		problems = slices.DeleteFunc(problems, func(d diag.Diagnostic) bool { return d.Code == diag.MisplacedSecret })
	}
	p.add(problems...)
	if err == nil && p.cluster != nil && secrets.Used(p.Reaches) != nil {
		p.hidden, err = w.vault().Hidden(ctx, w.name)
	}
	return err
}
