package store

import (
	"context"

	"gorm.io/gorm"

	"sluice/internal/base/fault"
)

// Secret is a password, a token or a key that scripts name. Its value is never shown.
type Secret struct {
	Workspace   string `gorm:"primaryKey"`
	Name        string `gorm:"primaryKey"`
	Description string
	Hosts       []string `gorm:"serializer:json"`
	KeyID       string
	Sealed      string
	Author      string
	Changed     Time
}

// Secret reads one secret.
func (s *Store) Secret(ctx context.Context, workspace, name string) (*Secret, error) {
	return one[Secret](s.in(ctx, workspace).Where("name = ?", name), "secret", name)
}

// Secrets lists all secrets of a workspace.
func (s *Store) Secrets(ctx context.Context, workspace string) ([]*Secret, error) {
	return all[Secret](s.in(ctx, workspace))
}

// PutSecret stores a secret after seal has filled it in, from the one that it replaces or from nil.
func (s *Store) PutSecret(ctx context.Context, secret *Secret, seal func(old *Secret) error) error {
	return s.transact(ctx, func(tx *gorm.DB) error {
		old, err := one[Secret](tx.Clauses(forUpdate).Where("workspace = ? AND name = ?", secret.Workspace, secret.Name),
			"secret", secret.Name)
		if err != nil && fault.KindOf(err) != fault.NotFound {
			return err
		}
		if err := seal(old); err != nil {
			return err
		}
		return tx.Clauses(upsert).Create(secret).Error
	})
}

// DeleteSecret removes a secret.
func (s *Store) DeleteSecret(ctx context.Context, secret *Secret) error {
	return s.db.WithContext(ctx).Delete(secret).Error
}

// SecretsByKey counts the secrets of all workspaces by the id of their key.
func (s *Store) SecretsByKey(ctx context.Context) (map[string]int, error) {
	var rows []struct {
		KeyID string
		Count int
	}
	err := s.db.WithContext(ctx).Model(&Secret{}).Select("key_id, COUNT(*) AS count").Group("key_id").Scan(&rows).Error
	counts := map[string]int{}
	for _, row := range rows {
		counts[row.KeyID] = row.Count
	}
	return counts, err
}

// ResealSecrets has reseal change each secret that is not under a key, until none is left. A value that is
// written meanwhile is not undone.
func (s *Store) ResealSecrets(ctx context.Context, keyID string, reseal func(*Secret) error) error {
	for {
		var left []*Secret
		if err := s.db.WithContext(ctx).Where("key_id <> ?", keyID).Limit(MaxPageSize).Find(&left).Error; err != nil || len(left) == 0 {
			return err
		}
		for _, secret := range left {
			before := secret.Sealed
			if err := reseal(secret); err != nil {
				return err
			}
			err := s.db.WithContext(ctx).Model(secret).Where("sealed = ?", before).
				Select("key_id", "sealed").Updates(secret).Error
			if err != nil {
				return err
			}
		}
	}
}
