package store

import (
	"context"

	"gorm.io/gorm/clause"
)

// Variable is the value of a ${name} in every script of a workspace.
type Variable struct {
	Workspace   string `json:"-" gorm:"primaryKey"`
	Name        string `json:"name" gorm:"primaryKey"`
	Value       string `json:"value"`
	Description string `json:"description,omitempty"`
	Author      string `json:"author"`
	Changed     Time   `json:"changed"`
}

// Variables lists all variables of a workspace.
func (s *Store) Variables(ctx context.Context, workspace string) (all []*Variable, err error) {
	return all, s.in(ctx, workspace).Find(&all).Error
}

// PutVariable stores a variable.
func (s *Store) PutVariable(ctx context.Context, v *Variable) error {
	return s.db.WithContext(ctx).Clauses(clause.OnConflict{UpdateAll: true}).Create(v).Error
}

// DeleteVariable removes a variable.
func (s *Store) DeleteVariable(ctx context.Context, workspace, name string) error {
	v, err := one[Variable](s.in(ctx, workspace).Where("name = ?", name), "variable", name)
	if err != nil {
		return err
	}
	return s.db.WithContext(ctx).Delete(v).Error
}
