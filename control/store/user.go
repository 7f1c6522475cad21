package store

import (
	"context"
	"errors"

	"gorm.io/gorm"
)

// User is a person, or an account that only has tokens.
type User struct {
	Name string `gorm:"primaryKey"`
	// PasswordHash is empty for one who cannot log in with a password.
	PasswordHash string
	// Subject is set for a user of the identity provider.
	Subject  *string
	Admin    bool
	Disabled bool
	Created  Time
}

// CreateUser stores a user under a new name.
func (s *Store) CreateUser(ctx context.Context, u *User) error {
	return nameTaken(s.db.WithContext(ctx).Create(u).Error, "user", u.Name)
}

// User reads one user.
func (s *Store) User(ctx context.Context, name string) (*User, error) {
	return one[User](s.db.WithContext(ctx).Where("name = ?", name), "user", name)
}

// UserBySubject finds a user of the identity provider.
func (s *Store) UserBySubject(ctx context.Context, subject string) (*User, error) {
	return one[User](s.db.WithContext(ctx).Where("subject = ?", subject), "user", subject)
}

// Users lists all users.
func (s *Store) Users(ctx context.Context) ([]*User, error) {
	return all[User](s.db.WithContext(ctx))
}

// ChangeUser applies change to a user. A new password, or disabling, ends the user's browser sessions.
func (s *Store) ChangeUser(ctx context.Context, name string, change func(*User) error) (u *User, err error) {
	err = s.transact(ctx, func(tx *gorm.DB) error {
		u, err = one[User](tx.Clauses(forUpdate).Where("name = ?", name), "user", name)
		if err != nil {
			return err
		}
		before := u.PasswordHash
		if err := change(u); err != nil {
			return err
		}
		if u.Disabled || u.PasswordHash != before {
			if err := tx.Where("user_name = ? AND browser = ?", name, true).Delete(&Token{}).Error; err != nil {
				return err
			}
		}
		return tx.Model(u).Select("password_hash", "admin", "disabled").Updates(u).Error
	})
	return u, err
}

// DeleteUser removes a user, with their tokens and memberships.
func (s *Store) DeleteUser(ctx context.Context, name string) error {
	return s.transact(ctx, func(tx *gorm.DB) error {
		u, err := one[User](tx.Clauses(forUpdate).Where("name = ?", name), "user", name)
		if err != nil {
			return err
		}
		return errors.Join(tx.Where("user_name = ?", name).Delete(&Token{}).Error,
			tx.Where("user_name = ?", name).Delete(&Member{}).Error, tx.Delete(u).Error)
	})
}

// forUser runs work while a user cannot be deleted, so that nothing is left for a later one of the same name.
func (s *Store) forUser(ctx context.Context, name string, work func(tx *gorm.DB) error) error {
	return s.transact(ctx, func(tx *gorm.DB) error {
		if _, err := one[User](tx.Clauses(forUpdate).Where("name = ?", name), "user", name); err != nil {
			return err
		}
		return work(tx)
	})
}
