package secrets

import (
	"context"
	"encoding/json"
	"slices"

	"sluice/control/store"
	"sluice/internal/base/fault"
)

// keptValues is how many values of a secret are kept, the present one included. A job on Flink runs on with
// the value that it started with, so that one must still be masked in its errors.
const keptValues = 5

// Vault keeps secrets in the store. It reads its key file at each use, so a new key needs no restart.
type Vault struct {
	Store   *store.Store
	KeyFile string
}

// Keys reads the key file.
func (v Vault) Keys() (Keys, error) {
	keys, err := ReadKeys(v.KeyFile)
	if err != nil {
		return nil, fault.Conflict.New("the keys of the secrets cannot be read: %v", err)
	}
	return keys, nil
}

func errMissingKey(id string) error {
	return fault.Conflict.New("this server lacks the key %s; every server needs the same key file (the setting secrets.keys)", id)
}

// label ties a value to its name and its hosts, so that changing those in the database does not redirect it.
func label(s *store.Secret) string {
	text, _ := json.Marshal(append([]string{s.Workspace, s.Name}, s.Hosts...)) // They are strings.
	return string(text)
}

// open gives a secret's values, the present one first.
func (keys Keys) open(s *store.Secret) (values []string, err error) {
	key, found := keys.Find(s.KeyID)
	if !found {
		return nil, fault.Conflict.New("secret %q cannot be read: %v", s.Name, errMissingKey(s.KeyID))
	}
	plain, err := key.Open(label(s), s.Sealed)
	if err != nil || json.Unmarshal(plain, &values) != nil || len(values) == 0 {
		return nil, fault.Conflict.New("secret %q is damaged; set it again", s.Name)
	}
	return values, nil
}

func seal(key Key, s *store.Secret, values []string) {
	plain, _ := json.Marshal(values) // They are strings.
	s.KeyID = key.ID
	s.Sealed = key.Seal(label(s), plain)
}

// sealingKey is the newest that is in use already. A key that was just added may not have reached all servers,
// so only Rotate brings it into use.
func (v Vault) sealingKey(ctx context.Context) (Keys, Key, error) {
	used, err := v.Store.SecretsByKey(ctx)
	if err != nil {
		return nil, Key{}, err
	}
	if len(used) == 0 {
		if keys, _ := ReadKeys(v.KeyFile); keys == nil {
			if err := CreateKeys(v.KeyFile); err != nil {
				return nil, Key{}, fault.Conflict.New("the key file cannot be created (the setting secrets.keys): %v", err)
			}
		}
	}

	keys, err := v.Keys()
	if err != nil {
		return nil, Key{}, err
	}
	for _, key := range slices.Backward(keys) {
		if used[key.ID] > 0 || len(used) == 0 {
			return keys, key, nil
		}
	}
	for id := range used {
		return nil, Key{}, errMissingKey(id)
	}
	return nil, Key{}, fault.Conflict.New("%s holds no key; add one with \"sluice key add\"", v.KeyFile)
}

// Put stores a secret. With "" it keeps the value, whose hosts can then only be narrowed: whoever could widen
// them could have the value sent to a host of their own.
func (v Vault) Put(ctx context.Context, s *store.Secret, value string) error {
	keys, key, err := v.sealingKey(ctx)
	if err != nil {
		return err
	}
	return v.Store.PutSecret(ctx, s, func(old *store.Secret) error {
		var values []string
		unreadable := fault.Invalid.New("a new secret needs a value")
		if old != nil {
			values, unreadable = keys.open(old)
		}
		switch {
		case value != "":
			values = slices.DeleteFunc(values, func(earlier string) bool { return earlier == value })
			values = slices.Insert(values, 0, value)
		case unreadable != nil:
			return unreadable
		case widens(old.Hosts, s.Hosts):
			return fault.Invalid.New("to let a secret go to more hosts, give its value again")
		}
		seal(key, s, values[:min(len(values), keptValues)])
		return nil
	})
}

// widens reports whether a change of a secret's hosts lets it go anywhere new. An empty list allows every host.
func widens(before, after []string) bool {
	isNew := func(host string) bool { return !slices.Contains(before, host) }
	return len(before) > 0 && (len(after) == 0 || slices.ContainsFunc(after, isNew))
}

// Rotate encrypts every workspace's secrets with the last key of the file. It can be repeated after a failure.
func (v Vault) Rotate(ctx context.Context) error {
	keys, err := v.Keys()
	if err != nil {
		return err
	} else if keys == nil {
		return fault.Conflict.New("%s holds no key; add one with \"sluice key add\"", v.KeyFile)
	}
	newest := keys[len(keys)-1]
	return v.Store.ResealSecrets(ctx, newest.ID, func(s *store.Secret) error {
		values, err := keys.open(s)
		if err != nil {
			return fault.Conflict.New("in workspace %q: %v", s.Workspace, err)
		}
		seal(newest, s, values)
		return nil
	})
}

// Hidden lists the texts that must not be shown of a workspace's secrets, as far as this server can read them.
func (v Vault) Hidden(ctx context.Context, workspace string) (hidden []string, err error) {
	all, err := v.Store.Secrets(ctx, workspace)
	if len(all) == 0 {
		return nil, err
	}
	keys, _ := v.Keys()
	for _, s := range all {
		values, _ := keys.open(s)
		for _, value := range values {
			hidden = append(hidden, Pieces(value)...)
		}
	}
	return hidden, nil
}

// Of gives the secrets of one workspace.
func (v Vault) Of(workspace string) Source { return stored{Vault: v, workspace: workspace} }

type stored struct {
	Vault
	workspace string
}

func (s stored) Hosts(ctx context.Context, name string) ([]string, error) {
	secret, err := s.Store.Secret(ctx, s.workspace, name)
	if err != nil {
		return nil, err
	}
	return secret.Hosts, nil
}

func (s stored) Value(ctx context.Context, name string) (string, []string, error) {
	secret, err := s.Store.Secret(ctx, s.workspace, name)
	if err != nil {
		return "", nil, err
	}
	keys, err := s.Keys()
	if err != nil {
		return "", nil, err
	}
	values, err := keys.open(secret)
	if err != nil {
		return "", nil, err
	}
	return values[0], secret.Hosts, nil
}
