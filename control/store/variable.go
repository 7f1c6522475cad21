package store

import "context"

// Variable is the value of a ${name} in every script of a workspace.
type Variable struct {
	Workspace   string `gorm:"primaryKey"`
	Name        string `gorm:"primaryKey"`
	Value       string
	Description string
	Author      string
	Changed     Time
}

// Variables lists all variables of a workspace.
func (s *Store) Variables(ctx context.Context, workspace string) ([]*Variable, error) {
	return all[Variable](s.in(ctx, workspace))
}

// PutVariable stores a variable.
func (s *Store) PutVariable(ctx context.Context, v *Variable) error {
	return s.db.WithContext(ctx).Clauses(upsert).Create(v).Error
}

// DeleteVariable removes a variable.
func (s *Store) DeleteVariable(ctx context.Context, workspace, name string) error {
	v, err := one[Variable](s.in(ctx, workspace).Where("name = ?", name), "variable", name)
	if err != nil {
		return err
	}
	return s.db.WithContext(ctx).Delete(v).Error
}
