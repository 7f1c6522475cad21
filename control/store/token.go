package store

import (
	"context"

	"gorm.io/gorm"

	"sluice/control/access"
)

// Token is an API token, or a browser's session. It never allows more than its user holds at the time.
type Token struct {
	ID        string
	Hash      string
	Browser   bool
	Name      string
	UserName  string
	Workspace string
	access.Grant
	Admin   bool
	Created Time
	Expires Time
	Used    Time
}

// CreateToken stores a token.
func (s *Store) CreateToken(ctx context.Context, t *Token) error {
	return s.forUser(ctx, t.UserName, func(tx *gorm.DB) error { return tx.Create(t).Error })
}

// TokenByHash finds a token or a session that has not expired.
func (s *Store) TokenByHash(ctx context.Context, hash string) (*Token, error) {
	return one[Token](s.db.WithContext(ctx).Where("hash = ? AND (expires = 0 OR expires > ?)", hash, Now()), "token", "")
}

// TouchToken notes that a token is in use.
func (s *Store) TouchToken(ctx context.Context, t *Token) error {
	return s.db.WithContext(ctx).Model(t).Update("used", Now()).Error
}

func (s *Store) apiTokens(ctx context.Context, user string) *gorm.DB {
	return s.db.WithContext(ctx).Where("browser = ?", false).Where(&Token{UserName: user})
}

// Token reads an API token of a user, or for "" of anybody.
func (s *Store) Token(ctx context.Context, user, id string) (*Token, error) {
	return one[Token](s.apiTokens(ctx, user).Where("id = ?", id), "token", id)
}

// Tokens lists the API tokens of a user, or for "" of everybody, the newest first.
func (s *Store) Tokens(ctx context.Context, user string, p Paging) (Page[*Token], error) {
	return newestFirst(s.apiTokens(ctx, user), p, func(t *Token) string { return t.ID })
}

// DeleteToken revokes a token, or ends a session.
func (s *Store) DeleteToken(ctx context.Context, hash string) error {
	return s.db.WithContext(ctx).Where("hash = ?", hash).Delete(&Token{}).Error
}
