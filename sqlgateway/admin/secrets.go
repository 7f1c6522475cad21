package admin

import (
	"context"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"sluice/control/reconciler"
	"sluice/control/secrets"
	"sluice/control/store"
	"sluice/internal/base/fault"
	"sluice/internal/base/hosts"
	"sluice/internal/mask"
	"sluice/sqlgateway/api"
)

// The bounds on secrets and variables. A value may be a certificate chain.
const (
	maxValueBytes  = 64 << 10
	maxDescription = 1000
	maxNamed       = 1000
)

// Secrets keeps the workspaces' secrets, and the keys that encrypt them.
type Secrets struct {
	Store *store.Store
	Vault secrets.Vault
}

// Secret is a password, a token or a key that scripts name. Its value is never shown.
type Secret struct {
	Name        string   `json:"name"`
	Description string   `json:"description,omitempty"`
	Hosts       []string `json:"hosts,omitempty" doc:"The only hosts that it is sent to; absent, any."`
	KeyID       string   `json:"key" doc:"The id of the key that it is encrypted with."`
	Author      string   `json:"author"`
	Changed     api.Time `json:"changed"`
}

func secretOf(row *store.Secret) *Secret {
	return &Secret{
		Name:        row.Name,
		Description: row.Description,
		Hosts:       row.Hosts,
		KeyID:       row.KeyID,
		Author:      row.Author,
		Changed:     api.Time(row.Changed),
	}
}

// Named names a secret or a variable.
type Named struct {
	Name string `json:"-" path:"name"`
}

// SecretChange sets a secret.
type SecretChange struct {
	Named
	Value       string   `json:"value,omitempty" audit:"presence" doc:"It is never shown again. Absent, the value stays, and its hosts can only be narrowed."`
	Hosts       []string `json:"hosts,omitempty" audit:"true" doc:"The only hosts that it may be sent to, each like db.example.com, *.example.com, 10.0.0.5 or 10.0.0.0/8, with or without a :port."`
	Description string   `json:"description,omitempty"`
}

func checkNamed(what, value, description string, others int) error {
	switch {
	case len(value) > maxValueBytes:
		return fault.TooLarge.New("a %s's value has at most %d KiB", what, maxValueBytes>>10)
	case utf8.RuneCountInString(description) > maxDescription:
		return fault.Invalid.New("a %s's description has at most %d characters", what, maxDescription)
	case strings.Contains(value, mask.Placeholder):
		return fault.Invalid.New("the value holds the mask that Sluice shows in place of a secret; write the value itself")
	case others >= maxNamed:
		return fault.Conflict.New("a workspace has at most %d %ss", maxNamed, what)
	}
	return nil
}

// Set creates or replaces a secret. Runs that start from now on have the new value.
func (s *Secrets) Set(ctx context.Context, caller api.Caller, q SecretChange) (*Secret, error) {
	if !mask.IsSecretName(q.Name) {
		return nil, fault.Invalid.New("a secret's name has up to 100 ASCII letters, digits and _ . -, and does not start with . or -")
	}
	if err := hosts.Check(q.Hosts); err != nil {
		return nil, fault.Invalid.New("%v", err)
	}
	all, err := s.Store.Secrets(ctx, caller.Workspace)
	if err != nil {
		return nil, err
	}
	others := slices.DeleteFunc(all, func(other *store.Secret) bool { return other.Name == q.Name })
	if err := checkNamed("secret", q.Value, q.Description, len(others)); err != nil {
		return nil, err
	}

	row := &store.Secret{
		Workspace:   caller.Workspace,
		Name:        q.Name,
		Description: q.Description,
		Hosts:       q.Hosts,
		Author:      caller.User,
		Changed:     store.Now(),
	}
	if err := s.Vault.Put(ctx, row, q.Value); err != nil {
		return nil, err
	}
	return secretOf(row), nil
}

// List lists the secrets, without their values.
func (s *Secrets) List(ctx context.Context, caller api.Caller, p api.Paging) (api.Page[*Secret], error) {
	all, err := s.Store.Secrets(ctx, caller.Workspace)
	if err != nil {
		return api.Page[*Secret]{}, err
	}
	return api.PageOf(api.Map(all, secretOf), p, func(secret *Secret) string { return secret.Name })
}

// Delete removes a secret, unless a job that has not ended needs it to restart and to mask its errors.
func (s *Secrets) Delete(ctx context.Context, caller api.Caller, q Named) error {
	secret, err := s.Store.Secret(ctx, caller.Workspace, q.Name)
	if err != nil {
		return err
	}
	runs, err := s.Store.LiveRuns(ctx, caller.Workspace)
	if err != nil {
		return err
	}
	for _, run := range runs {
		if err := s.checkUnused(ctx, run, q.Name); err != nil && fault.KindOf(err) != fault.NotFound { // The job may have gone.
			return err
		}
	}
	return s.Store.DeleteSecret(ctx, secret)
}

func (s *Secrets) checkUnused(ctx context.Context, run *store.Run, name string) error {
	job, current, err := reconciler.Current(ctx, s.Store, run.Workspace, run.JobID)
	if err != nil {
		return err
	}
	running, err := reconciler.ProgramOf(ctx, s.Store, run) // It may be of another version, or have its own variables.
	if err != nil {
		return err
	}
	if slices.Contains(current.Named, name) || slices.Contains(running.Named, name) {
		return fault.Conflict.New("job %s (%s) uses the secret, and is %s", job.Name, job.ID, job.State)
	}
	return nil
}

// SecretKey is a key that secrets are encrypted with.
type SecretKey struct {
	ID      string `json:"id"`
	Secrets int    `json:"secrets" doc:"How many it encrypts, in all workspaces."`
	Present bool   `json:"present" doc:"Whether the server that answers has it."`
}

// Keys lists the keys of this server's file in their order, after those that are in use and that it lacks.
func (s *Secrets) Keys(ctx context.Context, _ api.Caller, p api.Paging) (api.Page[SecretKey], error) {
	keys, err := s.Vault.Keys()
	if err != nil {
		return api.Page[SecretKey]{}, err
	}
	used, err := s.Store.SecretsByKey(ctx)
	if err != nil {
		return api.Page[SecretKey]{}, err
	}

	var all []SecretKey
	for _, id := range slices.Sorted(maps.Keys(used)) {
		if _, present := keys.Find(id); !present {
			all = append(all, SecretKey{ID: id, Secrets: used[id]})
		}
	}
	for _, key := range keys {
		all = append(all, SecretKey{ID: key.ID, Secrets: used[key.ID], Present: true})
	}
	return api.PageAt(all, p)
}

// Rotate encrypts the secrets of all workspaces with the newest key.
func (s *Secrets) Rotate(ctx context.Context, caller api.Caller, _ struct{}) (api.Page[SecretKey], error) {
	if err := s.Vault.Rotate(ctx); err != nil {
		return api.Page[SecretKey]{}, err
	}
	return s.Keys(ctx, caller, api.Paging{})
}
