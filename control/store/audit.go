package store

import "context"

// AuditEntry is one request that changed or ran something, or tried to.
type AuditEntry struct {
	ID        string `json:"id"`
	Created   Time   `json:"time"`
	Workspace string `json:"workspace,omitempty" doc:"Absent for what concerns the whole server."`
	UserName  string `json:"user,omitempty" doc:"Absent for a login with an unknown name."`
	Token     string `json:"token,omitempty" doc:"The id of the API token that was used."`
	Address   string `json:"address"`
	RequestID string `json:"requestId"`
	Action    string `json:"action" doc:"The route's operationId."`
	Path      string `json:"path"`
	Status    int    `json:"status,omitempty" doc:"That of the answer. Absent while the request is under way, or if its server died."`
	Object    string `json:"object,omitempty" doc:"The name and the id of what was made or changed."`
	Detail    string `json:"detail,omitempty" doc:"The script, with its secrets masked, or the rights that were given."`
}

// AuditFilter selects a page of the audit log.
type AuditFilter struct {
	Paging
	User   string `json:"-" query:"user"`
	Action string `json:"-" query:"action" doc:"An operationId, such as submitJob."`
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
