package admin

import (
	"context"
	"slices"
	"strings"

	"sluice/control/store"
	"sluice/internal/base/fault"
	"sluice/internal/mask"
	"sluice/internal/mask/scriptmask"
	"sluice/internal/sql/syntax"
	"sluice/sqlgateway/api"
)

const maxVariableName = 100

// Variables keeps the values that all scripts of a workspace share.
type Variables struct{ Store *store.Store }

// Variable is the value of a ${name} in every script of a workspace.
type Variable struct {
	Name        string   `json:"name"`
	Value       string   `json:"value"`
	Description string   `json:"description,omitempty"`
	Author      string   `json:"author"`
	Changed     api.Time `json:"changed"`
}

func variableOf(row *store.Variable) *Variable {
	return &Variable{Name: row.Name, Value: row.Value, Description: row.Description, Author: row.Author, Changed: api.Time(row.Changed)}
}

// VariableChange sets a variable.
type VariableChange struct {
	Named
	Value       string `json:"value" audit:"true" doc:"Any text, such as a name or several options. It may name secrets, and must not hold a password."`
	Description string `json:"description,omitempty"`
}

func (q VariableChange) looksLikePassword() bool {
	key := ""
	if mask.NamesLogin(q.Name) {
		key = q.Name
	}
	isSQL := strings.Contains(q.Value, "'")
	return scriptmask.Mask(q.Value) != q.Value || !isSQL && mask.Value(key, q.Value) != q.Value
}

// Set creates or replaces a variable. A job keeps the value that its version was made with.
func (v *Variables) Set(ctx context.Context, caller api.Caller, q VariableChange) (*Variable, error) {
	if !syntax.IsVariableName(q.Name) || len(q.Name) > maxVariableName {
		return nil, fault.Invalid.New("a variable's name has up to %d bytes of letters, digits and _ . -", maxVariableName)
	}
	all, err := v.Store.Variables(ctx, caller.Workspace)
	if err != nil {
		return nil, err
	}
	others := slices.DeleteFunc(all, func(other *store.Variable) bool { return other.Name == q.Name })
	if err := checkNamed("variable", q.Value, q.Description, len(others)); err != nil {
		return nil, err
	}
	if q.looksLikePassword() { // Any query can read a variable, so masking one would protect nothing.
		const advice = "store it as a secret, and write ${secret:NAME} here"
		return nil, fault.Invalid.New("this looks like a password, and everyone in the workspace can read a variable; %s", advice)
	}

	row := &store.Variable{
		Workspace:   caller.Workspace,
		Name:        q.Name,
		Value:       q.Value,
		Description: q.Description,
		Author:      caller.User,
		Changed:     store.Now(),
	}
	return variableOf(row), v.Store.PutVariable(ctx, row)
}

// List lists the variables.
func (v *Variables) List(ctx context.Context, caller api.Caller, p api.Paging) (api.Page[*Variable], error) {
	all, err := v.Store.Variables(ctx, caller.Workspace)
	if err != nil {
		return api.Page[*Variable]{}, err
	}
	return api.PageOf(api.Map(all, variableOf), p, func(variable *Variable) string { return variable.Name })
}

// Delete removes a variable.
func (v *Variables) Delete(ctx context.Context, caller api.Caller, q Named) error {
	return v.Store.DeleteVariable(ctx, caller.Workspace, q.Name)
}
