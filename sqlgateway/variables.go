package sqlgateway

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"sluice/control/store"
	"sluice/internal/base/fault"
	"sluice/internal/connector/spec"
	"sluice/internal/sql/syntax"
	"sluice/internal/translate/flinkx"
	"sluice/planner"
)

const maxVariableName = 100

// VariableChange sets a variable.
type VariableChange struct {
	Named
	Value       string `json:"value" audit:"true" doc:"Any text, such as a name or several options. It may name secrets, and must not hold a password."`
	Description string `json:"description,omitempty"`
}

// SetVariable creates or replaces a variable. A job keeps the value that its version was made with.
func (w *Workspace) SetVariable(ctx context.Context, q VariableChange) (*store.Variable, error) {
	if !syntax.IsVariableName(q.Name) || len(q.Name) > maxVariableName {
		return nil, fault.Invalid.New("a variable's name has up to %d bytes of letters, digits and _ . -", maxVariableName)
	}
	all, err := w.store.Variables(ctx, w.name)
	others := slices.DeleteFunc(all, func(v *store.Variable) bool { return v.Name == q.Name })
	err = cmp.Or(err, checkNamed("variable", q.Value, q.Description, len(others)))
	if err != nil {
		return nil, err
	}
	key := ""
	if spec.NamesLogin(q.Name) {
		key = q.Name
	}
	// Any query can read a variable, so masking one would protect nothing.
	if planner.MaskScript(q.Value) != q.Value || !strings.Contains(q.Value, "'") && spec.MaskValue(key, q.Value) != q.Value {
		return nil, fault.Invalid.New("this looks like a password, and everyone in the workspace can read a variable; store it as a secret, and write ${secret:NAME} here")
	}
	v := &store.Variable{Workspace: w.name, Name: q.Name, Value: q.Value, Description: q.Description, Author: w.User(), Changed: store.Now()}
	return v, w.store.PutVariable(ctx, v)
}

// Variables lists the variables.
func (w *Workspace) Variables(ctx context.Context, p store.Paging) (store.Page[*store.Variable], error) {
	all, err := w.store.Variables(ctx, w.name)
	if err != nil {
		return store.Page[*store.Variable]{}, err
	}
	return store.PageOf(all, p, func(v *store.Variable) string { return v.Name })
}

// DeleteVariable removes a variable.
func (w *Workspace) DeleteVariable(ctx context.Context, q Named) error {
	return w.store.DeleteVariable(ctx, w.name, q.Name)
}

// variablesFor gives a script's own variables, over those that are frozen with it, over the workspace's.
func (w *Workspace) variablesFor(ctx context.Context, script Script, frozen map[string]string) (map[string]string, error) {
	if w.store == nil || !strings.Contains(script.SQL, "${") {
		return script.Variables, nil
	}
	stored, err := w.store.Variables(ctx, w.name)
	all := map[string]string{}
	for _, v := range stored {
		all[v.Name] = v.Value
	}
	maps.Copy(all, frozen)
	maps.Copy(all, script.Variables)
	return all, err
}

// sharedVariables gives those that the script uses and that are not among its own.
func (p *planned) sharedVariables(own map[string]string) map[string]string {
	shared := map[string]string{}
	source, _ := syntax.Expand(p.request.SQL, p.request.Variables)
	if p.SyncJob != nil {
		_, source.Uses = flinkx.Substitute(p.request.SQL, nil)
	}
	for _, use := range source.Uses {
		value, known := p.request.Variables[use.Name]
		if _, given := own[use.Name]; known && !given {
			shared[use.Name] = value
		}
	}
	return shared
}
