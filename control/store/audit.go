package store

import "context"

// AuditEntry is one request that changed or ran something, or tried to.
type AuditEntry struct {
	ID        string
	Created   Time
	Workspace string
	UserName  string
	Token     string
	Address   string
	RequestID string
	Action    string
	Path      string
	Status    int
	Object    string
	Detail    string
}

// AuditFilter selects a page of the audit log.
type AuditFilter struct {
	Paging
	User   string
	Action string
}

// AddAuditEntry stores an entry.
func (s *Store) AddAuditEntry(ctx context.Context, e *AuditEntry) error {
	return s.db.WithContext(ctx).Create(e).Error
}

// CompleteAuditEntry adds the outcome to an entry.
func (s *Store) CompleteAuditEntry(ctx context.Context, e *AuditEntry) error {
	return s.db.WithContext(ctx).Model(e).Select("status", "object", "detail").Updates(e).Error
}

// AuditEntries lists the entries of a workspace, or for "" all, the newest first.
func (s *Store) AuditEntries(ctx context.Context, workspace string, f AuditFilter) (Page[*AuditEntry], error) {
	query := s.db.WithContext(ctx).Where(&AuditEntry{Workspace: workspace, UserName: f.User, Action: f.Action})
	return newestFirst(query, f.Paging, func(e *AuditEntry) string { return e.ID })
}

// PruneAudit deletes the entries from before a time, and counts them.
func (s *Store) PruneAudit(ctx context.Context, before Time) (int, error) {
	return s.prune(ctx, before, expiry{table: "audit_entries", old: "1 = 1"})
}
