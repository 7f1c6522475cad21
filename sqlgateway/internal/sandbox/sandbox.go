// Package sandbox says which folders, hosts and secrets a workspace's scripts may reach.
package sandbox

import (
	"context"
	"io"

	"sluice/control/secrets"
	"sluice/executor/local"
	"sluice/internal/connector"
	"sluice/internal/sql/plan"
	"sluice/internal/sql/settings"
)

// Sandbox is Confined on a server, and Unconfined in a user's own process.
type Sandbox interface {
	// Engine gives the embedded engine's options for a workspace.
	Engine(workspace string) local.Options
	// Policy says which secrets a workspace has, and which hosts it may reach.
	Policy(ctx context.Context, workspace string) (secrets.Policy, error)
	// SecretValues gives the values of a workspace's secrets, to scrub them from what a cluster says.
	SecretValues(ctx context.Context, workspace string) ([]string, error)
	// CheckStatePaths refuses folders for state, and paths to restore, that are not the workspace's to use.
	// The cluster is empty for the embedded engine.
	CheckStatePaths(workspace, cluster string, values settings.Values, restores ...string) error
}

// Reveal gives the function that fills a workspace's secrets into a script on its way to Flink.
func Reveal(s Sandbox, workspace string) func(context.Context, *plan.Script) (*plan.Script, error) {
	return func(ctx context.Context, script *plan.Script) (*plan.Script, error) {
		policy, err := s.Policy(ctx, workspace)
		if err != nil {
			return nil, err
		}
		return policy.Reveal(ctx, script)
	}
}

// admit gives the function that a connector calls before it opens a table.
func admit(s Sandbox, workspace string) func(context.Context, map[string]string) (connector.Access, error) {
	return func(ctx context.Context, options map[string]string) (connector.Access, error) {
		policy, err := s.Policy(ctx, workspace)
		if err != nil {
			return connector.Access{}, err
		}
		return policy.Admit(ctx, options)
	}
}

// Unconfined reaches any file and host, takes secrets from the environment, and does not bound memory.
type Unconfined struct {
	// Stdout takes the rows of the print connector.
	Stdout io.Writer
}

// Engine implements Sandbox.
func (u Unconfined) Engine(workspace string) local.Options {
	return local.Options{Attended: true, Env: connector.Env{Stdout: u.Stdout, Admit: admit(u, workspace)}}
}

// Policy implements Sandbox.
func (Unconfined) Policy(context.Context, string) (secrets.Policy, error) {
	return secrets.Policy{Source: secrets.Environment{}}, nil
}

// SecretValues implements Sandbox. Without a store there are no saved secrets.
func (Unconfined) SecretValues(context.Context, string) ([]string, error) { return nil, nil }

// CheckStatePaths implements Sandbox.
func (Unconfined) CheckStatePaths(string, string, settings.Values, ...string) error { return nil }
