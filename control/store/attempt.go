package store

import "context"

// LoginAttempt is a try of a password that has not turned out right.
type LoginAttempt struct {
	ID, Name, Address string
	Created           Time
}

// AttemptCounts are the attempts with the same name, from the same address, and with both.
type AttemptCounts struct{ OfName, OfAddress, OfBoth int }

// AddAttempt stores an attempt and then counts it with its like, so that attempts at one moment see each other.
func (s *Store) AddAttempt(ctx context.Context, a *LoginAttempt, since Time) (counts AttemptCounts, err error) {
	if err := s.db.WithContext(ctx).Create(a).Error; err != nil {
		return counts, err
	}
	err = s.db.WithContext(ctx).
		Raw("SELECT COALESCE(SUM(name = @Name), 0) AS of_name, COALESCE(SUM(address = @Address), 0) AS of_address, "+
			"COALESCE(SUM(name = @Name AND address = @Address), 0) AS of_both FROM login_attempts "+
			"WHERE (name = @Name OR address = @Address) AND created > @Created",
			LoginAttempt{Name: a.Name, Address: a.Address, Created: since}).Scan(&counts).Error
	return counts, err
}

// DropAttempt forgets an attempt that was not let through.
func (s *Store) DropAttempt(ctx context.Context, a *LoginAttempt) error {
	return s.db.WithContext(ctx).Delete(a).Error
}

// ForgiveAttempts forgets all attempts with the name and the address of one that was right.
func (s *Store) ForgiveAttempts(ctx context.Context, a *LoginAttempt) error {
	return s.db.WithContext(ctx).Where("name = ? AND address = ?", a.Name, a.Address).Delete(&LoginAttempt{}).Error
}

// PruneLogins deletes the attempts from before a time, and the sessions that had expired by then, and counts them.
func (s *Store) PruneLogins(ctx context.Context, before Time) (int, error) {
	return s.prune(ctx, before,
		expiry{table: "login_attempts", old: "1 = 1"},
		expiry{table: "tokens", old: "browser = 1 AND expires < @cutoff"})
}
