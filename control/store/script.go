package store

import (
	"context"
	"strconv"

	"gorm.io/gorm"

	"sluice/internal/base/fault"
)

// ScriptEntry is a saved script's place and its latest change.
type ScriptEntry struct {
	ID        string
	Workspace string
	Path      string
	Version   int
	Author    string
	Updated   Time
}

// TableName is for gorm.
func (ScriptEntry) TableName() string { return "scripts" }

// ScriptVersion is what a script was when it was saved once.
type ScriptVersion struct {
	Workspace string
	Script    string
	Number    int
	Content   string
	Author    string
	Created   Time
}

func (e *ScriptEntry) versionWith(content string) *ScriptVersion {
	return &ScriptVersion{e.Workspace, e.ID, e.Version, content, e.Author, e.Updated}
}

// CreateScript stores a script with its first version.
func (s *Store) CreateScript(ctx context.Context, e *ScriptEntry, content string) error {
	return s.transact(ctx, func(tx *gorm.DB) error {
		if err := tx.Create(e).Error; err != nil {
			return nameTaken(err, "script", e.Path)
		}
		return tx.Create(e.versionWith(content)).Error
	})
}

// AdvanceScript stores e's version, unless the one before it is no longer the latest.
func (s *Store) AdvanceScript(ctx context.Context, e *ScriptEntry, content string) error {
	return s.transact(ctx, func(tx *gorm.DB) error {
		moved := tx.Model(e).Where("version = ?", e.Version-1).Select("version", "author", "updated").Updates(e)
		if moved.Error != nil {
			return moved.Error
		} else if moved.RowsAffected == 0 {
			return fault.Conflict.New("version %d of the script %q is not its latest; read it again, and merge", e.Version-1, e.Path)
		}
		return tx.Create(e.versionWith(content)).Error
	})
}

// MoveScript stores e's path.
func (s *Store) MoveScript(ctx context.Context, e *ScriptEntry) error {
	return nameTaken(s.db.WithContext(ctx).Model(e).Update("path", e.Path).Error, "script", e.Path)
}

// Script reads a script's entry.
func (s *Store) Script(ctx context.Context, workspace, id string) (*ScriptEntry, error) {
	return one[ScriptEntry](s.in(ctx, workspace).Where("id = ?", id), "script", id)
}

// Scripts lists scripts by path.
func (s *Store) Scripts(ctx context.Context, workspace string, p Paging) (Page[*ScriptEntry], error) {
	size, after, err := p.bounds()
	if err != nil {
		return Page[*ScriptEntry]{}, err
	}
	var rows []*ScriptEntry
	err = s.in(ctx, workspace).Where("path > ?", after).Order("path").Limit(size + 1).Find(&rows).Error
	return cut(rows, size, func(e *ScriptEntry) string { return e.Path }), err
}

// ScriptVersion reads one version of a script.
func (s *Store) ScriptVersion(ctx context.Context, e *ScriptEntry, number int) (*ScriptVersion, error) {
	return one[ScriptVersion](s.db.WithContext(ctx).Where("script = ? AND number = ?", e.ID, number), "version", number)
}

// ScriptVersions lists a script's versions without their content, the newest first.
func (s *Store) ScriptVersions(ctx context.Context, e *ScriptEntry, p Paging) (Page[*ScriptVersion], error) {
	size, after, err := p.bounds()
	if err != nil {
		return Page[*ScriptVersion]{}, err
	}
	query := s.db.WithContext(ctx).Omit("content").Where("script = ?", e.ID)
	if number, err := strconv.Atoi(after); err == nil {
		query = query.Where("number < ?", number)
	}
	var rows []*ScriptVersion
	err = query.Order("number DESC").Limit(size + 1).Find(&rows).Error
	return cut(rows, size, func(v *ScriptVersion) string { return strconv.Itoa(v.Number) }), err
}

// DeleteScript removes a script with its versions.
func (s *Store) DeleteScript(ctx context.Context, e *ScriptEntry) error {
	return s.transact(ctx, func(tx *gorm.DB) error {
		if err := tx.Delete(e).Error; err != nil {
			return err
		}
		return tx.Where("script = ?", e.ID).Delete(&ScriptVersion{}).Error
	})
}
