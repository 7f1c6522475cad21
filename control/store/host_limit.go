package store

import (
	"context"
	"errors"

	"gorm.io/gorm"
)

// HostLimit says which hosts a workspace's connectors and webhooks may reach.
type HostLimit struct {
	Workspace string `gorm:"primaryKey"`
	Limited   bool
	Hosts     []string `gorm:"serializer:json"`
}

// HostLimit reads a workspace's limit.
func (s *Store) HostLimit(ctx context.Context, workspace string) (*HostLimit, error) {
	limit := &HostLimit{Hosts: []string{}}
	if err := s.in(ctx, workspace).Take(limit).Error; err != nil && !errors.Is(err, gorm.ErrRecordNotFound) {
		return nil, err
	}
	return limit, nil
}

// PutHostLimit stores a workspace's limit.
func (s *Store) PutHostLimit(ctx context.Context, limit *HostLimit) error {
	return s.db.WithContext(ctx).Clauses(upsert).Create(limit).Error
}
