package planning

import (
	"context"
	"fmt"
	"slices"

	"sluice/catalog"
	"sluice/control/access"
	"sluice/control/secrets"
	"sluice/internal/base/fault"
	"sluice/internal/connector"
	"sluice/internal/sql/diag"
	"sluice/planner"
	"sluice/sqlgateway/api"
	"sluice/sqlgateway/internal/check"
)

// maxFlinkParallelism is Flink's own bound.
const maxFlinkParallelism = 1 << 15

// CheckSize refuses a script that is past the limit.
func (pl *Planner) CheckSize(sql string) error {
	if limit := pl.Limits.Script; len(sql) > int(limit) {
		return fault.TooLarge.New("the script is larger than %s (the setting limits.script)", limit)
	}
	return nil
}

// CheckParallelism checks one for a cluster, or for an empty name for the embedded engine. Zero is the default.
func (pl *Planner) CheckParallelism(n int, cluster string) error {
	switch {
	case cluster != "" && (n < 0 || n > maxFlinkParallelism):
		return fault.Invalid.New("the parallelism must be from 1 to %d", maxFlinkParallelism)
	case cluster == "" && (n < 0 || n > pl.Limits.Parallelism):
		return fault.Invalid.New("the parallelism must be from 1 to %d (the setting limits.parallelism)", pl.Limits.Parallelism)
	}
	return nil
}

// CheckValid refuses a script that is invalid, or asks the embedded engine for more parallelism than it allows.
func (pl *Planner) CheckValid(p *Planned) error {
	if p.Request.Engine == planner.Embedded {
		for _, dataflow := range p.Dataflows {
			if err := pl.CheckParallelism(dataflow.Settings.Parallelism, ""); err != nil {
				return err
			}
		}
	}
	return p.Rejection()
}

// checkCode needs the jars right of a script that brings code to a cluster, or a function to the catalog.
// Without it a script still uses stored functions, and gets its connectors from the library.
func checkCode(caller api.Caller, p *Planned, purpose Purpose) error {
	mayRunCode := caller.Require(access.Jars) == nil
	if mayRunCode || !p.Valid() {
		return nil
	}
	storesFunction := func(c catalog.Change) bool { return c.New != nil && c.New.Function != nil }
	reachesCluster := p.Cluster != nil && (purpose.Mode != planner.Validate || purpose.Deep)
	switch {
	case slices.ContainsFunc(p.Changes, storesFunction):
		return check.NeedsJarsRight("storing a function")
	case !reachesCluster:
		return nil
	case p.Code != nil:
		line := p.Locator.Position(p.Code.Span.Start).Line
		return check.NeedsJarsRight(fmt.Sprintf("line %d: %s", line, p.Code.What))
	case len(p.Request.Jars) > 0:
		return check.NeedsJarsRight("naming jars")
	}
	return check.CodeSettings(caller, p.Request.Settings)
}

// checkSecretsAndHosts reports the secrets that a script lacks, and for Flink, the hosts that it may not reach.
func (pl *Planner) checkSecretsAndHosts(ctx context.Context, caller api.Caller, p *Planned) error {
	usesSecrets := secrets.Used(p.Reaches) != nil
	// DDL may come before its secrets, and the embedded engine's debug run opens only what it reads live.
	needsThemNow := p.Request.Mode == planner.Validate || p.Request.Mode == planner.Job
	forFlink := p.Script != nil
	if !forFlink && (!usesSecrets || !needsThemNow) {
		return nil
	}

	policy, err := pl.Sandbox.Policy(ctx, caller.Workspace)
	if err != nil {
		return err
	}
	problems, err := policy.Judge(ctx, p.Reaches, p.Script)
	if err != nil {
		return err
	}
	if !p.Valid() { // A warning that follows from an error would only repeat it.
		problems = slices.DeleteFunc(problems, func(d diag.Diagnostic) bool { return d.Code == diag.MisplacedSecret })
	}
	p.Report(problems...)

	if p.Cluster != nil && usesSecrets {
		p.Hidden, err = pl.Sandbox.SecretValues(ctx, caller.Workspace)
	}
	return err
}

// checkFolders reports the tables that lie outside the workspace's folders, before a run would fail to open them.
func (p *Planned) checkFolders(env connector.Env) {
	if !env.Files.Confined {
		return
	}
	for _, dataflow := range p.Dataflows {
		for _, node := range dataflow.Nodes {
			table := node.Table()
			if table == nil {
				continue
			}
			if err := connector.CheckPaths(table, env); err != nil {
				p.Report(diag.Errorf(diag.InvalidOptionValue, node.Span, "table %q: %v", table.Name, err))
			}
		}
	}
}
