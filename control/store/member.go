package store

import (
	"context"
	"errors"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"sluice/control/access"
	"sluice/internal/base/fault"
)

// WorkspaceInfo is a workspace as it is listed.
type WorkspaceInfo struct {
	Name     string
	Archived bool
}

type archivedWorkspace struct {
	Name string `gorm:"primaryKey"`
}

// Member is a user in a workspace.
type Member struct {
	Workspace string `gorm:"primaryKey"`
	UserName  string `gorm:"primaryKey"`
	access.Grant
	ByGroup bool
}

// CreateWorkspace adds an empty workspace.
func (s *Store) CreateWorkspace(ctx context.Context, name string) error {
	return nameTaken(s.db.WithContext(ctx).Create(&workspace{Name: name}).Error, "workspace", name)
}

func (s *Store) workspaceInfos(ctx context.Context) *gorm.DB {
	return s.db.WithContext(ctx).Table("workspaces").Select("name, name IN (SELECT name FROM archived_workspaces) AS archived")
}

// WorkspaceInfo reads one workspace.
func (s *Store) WorkspaceInfo(ctx context.Context, name string) (*WorkspaceInfo, error) {
	return one[WorkspaceInfo](s.workspaceInfos(ctx).Where("name = ?", name), "workspace", name)
}

// WorkspaceInfos lists all workspaces by name.
func (s *Store) WorkspaceInfos(ctx context.Context) ([]*WorkspaceInfo, error) {
	return all[WorkspaceInfo](s.workspaceInfos(ctx).Order("name"))
}

// ArchiveWorkspace closes a workspace, unless that would leave jobs that cannot be stopped, or opens it again.
func (s *Store) ArchiveWorkspace(ctx context.Context, name string, archived bool) error {
	if !archived {
		return s.db.WithContext(ctx).Delete(&archivedWorkspace{name}).Error
	}
	var live int64
	if err := s.in(ctx, name).Model(&Run{}).Where("state IN ?", liveStates).Count(&live).Error; err != nil {
		return err
	} else if live > 0 {
		return fault.Conflict.New("workspace %q has jobs that have not ended", name)
	}
	return s.db.WithContext(ctx).Clauses(clause.OnConflict{DoNothing: true}).Create(&archivedWorkspace{name}).Error
}

// Member reads what a user holds in a workspace.
func (s *Store) Member(ctx context.Context, workspace, user string) (*Member, error) {
	return one[Member](s.in(ctx, workspace).Where("user_name = ?", user), "member", user)
}

// Members lists the members of a workspace.
func (s *Store) Members(ctx context.Context, workspace string) ([]*Member, error) {
	return all[Member](s.in(ctx, workspace))
}

// Memberships lists what a user holds in any workspace.
func (s *Store) Memberships(ctx context.Context, user string) ([]*Member, error) {
	return all[Member](s.db.WithContext(ctx).Where("user_name = ?", user))
}

// SaveMember adds a member, or replaces what they hold.
func (s *Store) SaveMember(ctx context.Context, m *Member) error {
	return s.forUser(ctx, m.UserName, func(tx *gorm.DB) error { return tx.Clauses(upsert).Create(m).Error })
}

// DeleteMember takes a user out of a workspace.
func (s *Store) DeleteMember(ctx context.Context, m *Member) error {
	return s.db.WithContext(ctx).Delete(m).Error
}

// SetGroupGrants replaces what a user holds through groups. What an admin has given stands in front of it.
func (s *Store) SetGroupGrants(ctx context.Context, user string, grants map[string]access.Grant) error {
	return s.forUser(ctx, user, func(tx *gorm.DB) error {
		err := tx.Where("user_name = ? AND by_group = ?", user, true).Delete(&Member{}).Error
		for workspace, grant := range grants {
			err = errors.Join(err, tx.Clauses(clause.OnConflict{DoNothing: true}).Create(&Member{workspace, user, grant, true}).Error)
		}
		return err
	})
}
