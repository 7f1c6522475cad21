// Package secrets keeps named secrets encrypted, and decides where they and a workspace's connections may go.
// A secret takes its reference's place at two points only: as a connector of the embedded engine logs in, and
// as a job's statements are packed for Flink.
package secrets

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"sluice/executor"
	"sluice/internal/base/fault"
	"sluice/internal/base/hosts"
	"sluice/internal/connector"
	"sluice/internal/connector/spec"
	"sluice/internal/mask"
	"sluice/internal/sql/diag"
	"sluice/internal/sql/plan"
	"sluice/internal/sql/syntax/ast"
)

// Source has one workspace's secrets. For a name that it lacks, its error is fault.NotFound.
type Source interface {
	// Hosts gives those that a secret is bound to, or none.
	Hosts(ctx context.Context, name string) ([]string, error)
	// Value gives a secret, with the hosts that this very value is bound to.
	Value(ctx context.Context, name string) (value string, hosts []string, err error)
}

// Policy is what holds for one workspace at one moment.
type Policy struct {
	Source
	Limit hosts.Limit
}

// binding returns the limit that a secret's own hosts put on a connection.
func binding(name string, patterns []string) hosts.Limit {
	if len(patterns) == 0 {
		return nil
	}
	return hosts.Limit{{Why: fmt.Sprintf("the secret %q is bound to other hosts", name), Patterns: patterns}}
}

// Open gives a secret, and the limit on a connection that uses it.
func (p Policy) Open(ctx context.Context, name string) (string, hosts.Limit, error) {
	value, bound, err := p.Value(ctx, name)
	return value, slices.Concat(p.Limit, binding(name, bound)), err
}

// Admit gives a table of the embedded engine its secrets, and a dialer that keeps them to their hosts.
func (p Policy) Admit(ctx context.Context, options spec.Options) (connector.Access, error) {
	access := connector.Access{Options: maps.Clone(options)}
	values := map[string]string{}
	limit := slices.Clone(p.Limit)
	for _, name := range spec.ReachOf(options).Secrets {
		value, bound, err := p.Value(ctx, name)
		if err != nil {
			return access, err
		}
		values[name] = value
		limit = append(limit, binding(name, bound)...)
		access.Secrets = append(access.Secrets, Pieces(value)...)
	}
	for key, value := range options {
		var err error
		access.Options[key], err = mask.Resolve(key, value, values)
		if err != nil {
			return access, fmt.Errorf("option '%s': %w", key, err)
		}
	}
	access.Dial = limit.Dial
	access.Limited = len(limit) > 0
	return access, nil
}

// Pieces lists the texts to hide of a secret: itself, and the passwords within it.
func Pieces(value string) []string { return append(mask.Secrets(spec.Options{"": value}), value) }

// Used lists the secrets that a script's tables and catalogs log in with.
func Used(reaches []plan.Reach) (names []string) {
	for _, r := range reaches {
		if !r.Idle {
			names = append(names, r.Secrets...)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// Judge reports the secrets that a script lacks. For Flink it also checks the hosts that the options name. script is
// nil for the embedded engine, whose hosts are checked as they are dialled.
func (p Policy) Judge(ctx context.Context, reaches []plan.Reach, script *plan.Script) (diag.List, error) {
	return p.judge(reaches, script, func(name string) ([]string, error) { return p.Hosts(ctx, name) })
}

// hostsLookup returns the hosts that a secret is bound to.
type hostsLookup func(secret string) ([]string, error)

func (p Policy) judge(reaches []plan.Reach, script *plan.Script, hostsOf hostsLookup) (problems diag.List, err error) {
	bindings := map[string]hosts.Limit{}
	for _, name := range Used(reaches) {
		bound, err := hostsOf(name)
		if kind := fault.KindOf(err); kind == fault.NotFound || kind == fault.Conflict {
			at := slices.IndexFunc(reaches, func(r plan.Reach) bool { return !r.Idle && slices.Contains(r.Secrets, name) })
			problems.Add(diag.Errorf(diag.MissingSecret, reaches[at].Span, "%v", err))
		} else if err != nil {
			return nil, err
		}
		bindings[name] = binding(name, bound)
	}
	if script == nil {
		return problems, nil
	}

	if doubt := script.Doubt; doubt != nil && len(bindings) > 0 {
		problems.Add(diag.Errorf(diag.MisplacedSecret, doubt.Span, "this script cannot use named secrets: %s", doubt.Why))
	}
	for _, r := range reaches {
		var limit hosts.Limit
		for _, name := range r.Secrets {
			limit = append(limit, bindings[name]...)
		}
		if !r.Idle && limit != nil && r.Hosts == nil && r.Unclear == "" {
			problems.Add(diag.Errorf(diag.HostNotAllowed, r.Span, "these options name no host, and %s", limit[0].Why))
		}
		if !r.Idle {
			limit = append(limit, p.Limit...)
		}
		if err := checkReach(r, limit); err != nil {
			problems.Add(diag.Errorf(diag.HostNotAllowed, r.Span, "%v", err))
		}
	}
	return problems, nil
}

func checkReach(r plan.Reach, limit hosts.Limit) error {
	if limit != nil && r.Unclear != "" {
		return fmt.Errorf("the hosts are limited here, and Sluice cannot tell where option '%s' leads; "+
			"give a plain HOST:PORT, with no proxy", r.Unclear)
	}
	for _, address := range r.Hosts {
		if err := limit.Check(address); err != nil {
			return err
		}
	}
	return nil
}

// Reveal judges a script anew, and gives the copy of it that Flink gets, with its secrets in place.
func (p Policy) Reveal(ctx context.Context, script *plan.Script) (*plan.Script, error) {
	values := map[string]string{}
	problems, err := p.judge(script.Reaches, script, func(name string) (bound []string, err error) {
		values[name], bound, err = p.Value(ctx, name)
		return bound, err
	})
	if err != nil {
		return nil, err
	} else if len(problems) > 0 {
		return nil, &executor.Refusal{Message: problems[0].Message, Span: problems[0].Span}
	}
	revealed := *script
	revealed.Statements = slices.Clone(script.Statements)
	for i := range revealed.Statements {
		if err := fill(&revealed.Statements[i], values); err != nil {
			return nil, err
		}
	}
	return &revealed, nil
}

// fill writes secrets into a statement's slots. It skips a slot whose secrets the script never uses.
func fill(st *plan.Statement, values map[string]string) error {
	for _, slot := range slices.Backward(st.Slots) {
		if slices.ContainsFunc(mask.References(slot.Value), func(name string) bool { return values[name] == "" }) {
			continue
		}
		value, err := mask.Resolve(slot.Key, slot.Value, values)
		if err != nil {
			return &executor.Refusal{Message: fmt.Sprintf("option '%s': %v", slot.Key, err), Span: st.Span}
		}
		st.Text = st.Text[:slot.Literal.Start] + ast.QuoteString(value) + st.Text[slot.Literal.End:]
	}
	st.Slots = nil
	return nil
}
