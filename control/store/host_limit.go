package store

import (
	"context"
	"errors"

	"gorm.io/gorm"
)

// HostLimit says which hosts a workspace's connectors and webhooks may reach.
type HostLimit struct {
	Workspace string   `json:"-" gorm:"primaryKey"`
	Limited   bool     `json:"limited" audit:"true" doc:"With false, the workspace has no limit of its own."`
	Hosts     []string `json:"hosts" audit:"true" gorm:"serializer:json" doc:"Each like db.example.com, *.example.com, 10.0.0.5 or 10.0.0.0/8, with or without a :port."`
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
