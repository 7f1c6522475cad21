package sqlgateway

import (
	"cmp"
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
	"sluice/internal/connector/spec"
)

// The bounds on secrets and variables. A value may be a certificate chain.
const (
	maxValueBytes  = 64 << 10
	maxDescription = 1000
	maxNamed       = 1000
)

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

func (g *Gateway) vault() secrets.Vault {
	return secrets.Vault{Store: g.store, KeyFile: g.config.Secrets.Keys}
}

func checkNamed(what, value, description string, others int) error {
	switch {
	case len(value) > maxValueBytes:
		return fault.TooLarge.New("a %s's value has at most %d KiB", what, maxValueBytes>>10)
	case utf8.RuneCountInString(description) > maxDescription:
		return fault.Invalid.New("a %s's description has at most %d characters", what, maxDescription)
	case strings.Contains(value, spec.Masked):
		return fault.Invalid.New("the value holds the mask that Sluice shows in place of a secret; write the value itself")
	case others >= maxNamed:
		return fault.Conflict.New("a workspace has at most %d %ss", maxNamed, what)
	}
	return nil
}

// SetSecret creates or replaces a secret. Runs that start from now on have the new value.
func (w *Workspace) SetSecret(ctx context.Context, q SecretChange) (*store.Secret, error) {
	if !spec.IsSecretName(q.Name) {
		return nil, fault.Invalid.New("a secret's name has up to 100 ASCII letters, digits and _ . -, and does not start with . or -")
	} else if err := hosts.Check(q.Hosts); err != nil {
		return nil, fault.Invalid.New("%v", err)
	}
	all, err := w.store.Secrets(ctx, w.name)
	others := slices.DeleteFunc(all, func(s *store.Secret) bool { return s.Name == q.Name })
	err = cmp.Or(err, checkNamed("secret", q.Value, q.Description, len(others)))
	if err != nil {
		return nil, err
	}
	secret := &store.Secret{Workspace: w.name, Name: q.Name, Description: q.Description, Hosts: q.Hosts, Author: w.User(), Changed: store.Now()}
	return secret, w.vault().Put(ctx, secret, q.Value)
}

// Secrets lists the secrets, without their values.
func (w *Workspace) Secrets(ctx context.Context, p store.Paging) (store.Page[*store.Secret], error) {
	all, err := w.store.Secrets(ctx, w.name)
	if err != nil {
		return store.Page[*store.Secret]{}, err
	}
	return store.PageOf(all, p, func(s *store.Secret) string { return s.Name })
}

// DeleteSecret removes a secret, unless a job that has not ended needs it to restart and to mask its errors.
func (w *Workspace) DeleteSecret(ctx context.Context, q Named) error {
	secret, err := w.store.Secret(ctx, w.name, q.Name)
	if err != nil {
		return err
	}
	runs, err := w.store.LiveRuns(ctx, w.name)
	if err != nil {
		return err
	}
	for _, run := range runs {
		job, current, err := w.current(ctx, run.JobID)
		running, unread := reconciler.ProgramOf(ctx, w.store, run) // It may be of another version, or have its own variables.
		err = cmp.Or(err, unread)
		if err != nil && fault.KindOf(err) != fault.NotFound {
			return err
		} else if err == nil && slices.Contains(slices.Concat(current.Named, running.Named), q.Name) {
			return fault.Conflict.New("job %s (%s) uses the secret, and is %s", job.Name, job.ID, job.State)
		}
	}
	return w.store.DeleteSecret(ctx, secret)
}

// SecretKey is a key that secrets are encrypted with.
type SecretKey struct {
	ID      string `json:"id"`
	Secrets int    `json:"secrets" doc:"How many it encrypts, in all workspaces."`
	Present bool   `json:"present" doc:"Whether the server that answers has it."`
}

// SecretKeys lists the keys of this server's file in their order, after those that are in use and that it lacks.
func (w *Workspace) SecretKeys(ctx context.Context, p store.Paging) (store.Page[SecretKey], error) {
	keys, unreadable := w.vault().Keys()
	used, err := w.store.SecretsByKey(ctx)
	err = cmp.Or(unreadable, err)
	if err != nil {
		return store.Page[SecretKey]{}, err
	}
	var all []SecretKey
	for _, id := range slices.Sorted(maps.Keys(used)) {
		if _, present := keys.Find(id); !present {
			all = append(all, SecretKey{id, used[id], false})
		}
	}
	for _, key := range keys {
		all = append(all, SecretKey{key.ID, used[key.ID], true})
	}
	return store.PageAt(all, p)
}

// RotateSecrets encrypts the secrets of all workspaces with the newest key.
func (w *Workspace) RotateSecrets(ctx context.Context, _ struct{}) (store.Page[SecretKey], error) {
	if err := w.vault().Rotate(ctx); err != nil {
		return store.Page[SecretKey]{}, err
	}
	return w.SecretKeys(ctx, store.Paging{})
}
