package store

import (
	"context"
	"encoding/json"
)

// TableSample is rows that were copied from a table, for debug runs.
type TableSample struct {
	ID        string
	Workspace string
	Name      string
	Source    string
	Count     int
	// Content is left out of lists.
	Content []json.RawMessage `gorm:"serializer:json"`
	Created Time
}

// CreateSample stores a sample.
func (s *Store) CreateSample(ctx context.Context, sample *TableSample) error {
	return s.createWithin(ctx, sample.Workspace, sampleQuota, sample)
}

// Sample reads a sample with its rows.
func (s *Store) Sample(ctx context.Context, workspace, id string) (*TableSample, error) {
	return one[TableSample](s.in(ctx, workspace).Where("id = ?", id), "sample", id)
}

// Samples lists samples without their rows, the newest first.
func (s *Store) Samples(ctx context.Context, workspace string, p Paging) (Page[*TableSample], error) {
	return newestFirst(s.in(ctx, workspace).Omit("content"), p, func(s *TableSample) string { return s.ID })
}

// DeleteSample removes a sample.
func (s *Store) DeleteSample(ctx context.Context, sample *TableSample) error {
	return s.db.WithContext(ctx).Delete(sample).Error
}
