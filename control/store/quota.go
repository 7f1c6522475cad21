package store

import (
	"context"
	"encoding/json"

	"gorm.io/gorm"

	"sluice/internal/base/fault"
)

// Quotas are a workspace's limits, of which 0 is none, or its use of them.
type Quotas struct {
	Jobs          int64
	Runs          int64
	DebugSessions int64
	Samples       int64
	JarBytes      int64
}

// OwnQuotas are those in which a workspace departs from the configuration's. 0 is no limit.
type OwnQuotas struct {
	Jobs          *int64 `json:"jobs,omitempty"`
	Runs          *int64 `json:"runs,omitempty"`
	DebugSessions *int64 `json:"debugSessions,omitempty"`
	Samples       *int64 `json:"samples,omitempty"`
	JarBytes      *int64 `json:"jarBytes,omitempty"`
}

// Over lays them over defaults.
func (o OwnQuotas) Over(defaults Quotas) Quotas {
	text, _ := json.Marshal(o) // Both are plain numbers under the same names.
	_ = json.Unmarshal(text, &defaults)
	return defaults
}

type workspaceQuotas struct {
	Workspace string    `gorm:"primaryKey"`
	Own       OwnQuotas `gorm:"serializer:json"`
}

func (workspaceQuotas) TableName() string { return "workspace_quotas" }

// quota is one limit on what is stored.
type quota struct {
	what  string
	field func(*Quotas) *int64
	// usage is SQL for a workspace's use of it.
	usage string
	// refusal is Busy for one that frees itself.
	refusal fault.Kind
}

var (
	jobQuota = quota{"saved jobs", func(q *Quotas) *int64 { return &q.Jobs },
		"SELECT COUNT(*) FROM jobs WHERE workspace = @workspace", fault.Conflict}
	runQuota = quota{"runs at a time", func(q *Quotas) *int64 { return &q.Runs },
		"SELECT COUNT(*) FROM runs WHERE workspace = @workspace AND state IN @live AND after_run = ''", fault.Busy}
	sampleQuota = quota{"samples", func(q *Quotas) *int64 { return &q.Samples },
		"SELECT COUNT(*) FROM table_samples WHERE workspace = @workspace", fault.Conflict}
	jarQuota = quota{"bytes of jars", func(q *Quotas) *int64 { return &q.JarBytes },
		"SELECT COALESCE(SUM(size), 0) FROM jars WHERE workspace = @workspace", fault.Conflict}
)

func (q quota) used(db *gorm.DB, workspace string) (used int64, err error) {
	err = db.Raw(q.usage, map[string]any{"workspace": workspace, "live": liveStates}).Scan(&used).Error
	return used, err
}

func (q quota) check(used, limit int64) error {
	if limit > 0 && used > limit {
		return q.refusal.New("this workspace's quota of %s is %d; an admin of the server can raise it", q.what, limit)
	}
	return nil
}

// AdmitSession refuses another debug session beside those that are open.
func (q Quotas) AdmitSession(open int64) error {
	return quota{what: "debug sessions", refusal: fault.Busy}.check(open+1, q.DebugSessions)
}

// countActive counts the runs that runQuota counts.
func countActive(runs []*Run) (count int) {
	for _, run := range runs {
		if !run.State.Ended() && run.AfterRun == "" {
			count++
		}
	}
	return count
}

// admit fails a transaction that has taken a workspace past a quota.
func (s *Store) admit(tx *gorm.DB, name string, q quota) error {
	own, err := ownQuotas(tx, name)
	limit := *q.field(new(own.Over(s.DefaultQuotas)))
	if err != nil || limit == 0 {
		return err
	}
	// The lock has transactions count in turn, so each sees what the one before it has added.
	if _, err := one[workspace](tx.Clauses(forUpdate).Where("name = ?", name), "workspace", name); err != nil {
		return err
	}
	used, err := q.used(tx, name)
	if err != nil {
		return err
	}
	return q.check(used, limit)
}

// createWithin stores a row that a quota has room for.
func (s *Store) createWithin(ctx context.Context, workspace string, q quota, row any) error {
	return s.transact(ctx, func(tx *gorm.DB) error {
		if err := tx.Create(row).Error; err != nil {
			return err
		}
		return s.admit(tx, workspace, q)
	})
}

func ownQuotas(db *gorm.DB, workspace string) (OwnQuotas, error) {
	var row workspaceQuotas
	err := db.Where("workspace = ?", workspace).Find(&row).Error
	return row.Own, err
}

// OwnQuotas reads a workspace's.
func (s *Store) OwnQuotas(ctx context.Context, workspace string) (OwnQuotas, error) {
	return ownQuotas(s.db.WithContext(ctx), workspace)
}

// SetOwnQuotas replaces a workspace's. What is past them already stays.
func (s *Store) SetOwnQuotas(ctx context.Context, workspace string, own OwnQuotas) error {
	return s.db.WithContext(ctx).Clauses(upsert).Create(&workspaceQuotas{workspace, own}).Error
}

// Usage gives a workspace's use of the quotas on what is stored.
func (s *Store) Usage(ctx context.Context, workspace string) (used Quotas, err error) {
	for _, q := range []quota{jobQuota, runQuota, sampleQuota, jarQuota} {
		*q.field(&used), err = q.used(s.db.WithContext(ctx), workspace)
		if err != nil {
			break
		}
	}
	return used, err
}
