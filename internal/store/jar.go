package store

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"

	"gorm.io/gorm"
)

// jarChunkSize keeps each statement well under MySQL's max_allowed_packet.
const jarChunkSize = 1 << 20

// Jar is one version of an uploaded Java archive.
type Jar struct {
	ID        string `json:"id"`
	Workspace string `json:"-"`
	Name      string `json:"name"`
	Version   int    `json:"version"`
	SHA256    string `json:"sha256" gorm:"column:sha256"`
	Size      int    `json:"size"`
	// Info is what was read from its classes, as JSON.
	Info    string `json:"-"`
	Created Time   `json:"created"`
}

type jarChunk struct {
	Workspace string
	JarID     string
	Seq       int
	Data      []byte
}

type jarUse struct {
	Workspace string `gorm:"primaryKey"`
	JarID     string
	JobID     string
}

func checksum(content []byte) string {
	sum := sha256.Sum256(content)
	return hex.EncodeToString(sum[:])
}

// AddJar stores content as the next version of a name. If it equals the newest
// version, that one is returned.
func (s *Store) AddJar(ctx context.Context, ws, name, info string, content []byte) (*Jar, error) {
	jar := &Jar{ID: NewID(), Workspace: ws, Name: name, SHA256: checksum(content), Size: len(content), Info: info, Created: Now()}
	err := s.transact(ctx, func(tx *gorm.DB) error {
		// Holding the workspace's row makes uploads take their numbers in turn.
		if _, err := one[workspace](tx.Clauses(forUpdate).Where("name = ?", ws), "workspace", ws); err != nil {
			return err
		}
		var newest Jar
		if err := tx.Where("workspace = ? AND name = ?", ws, name).Order("version DESC").Limit(1).Find(&newest).Error; err != nil {
			return err
		}
		if newest.SHA256 == jar.SHA256 {
			jar = &newest
			return nil
		}
		jar.Version = newest.Version + 1
		for seq, data := range slices.Collect(slices.Chunk(content, jarChunkSize)) {
			if err := tx.Create(&jarChunk{ws, jar.ID, seq, data}).Error; err != nil {
				return err
			}
		}
		return tx.Create(jar).Error
	})
	return jar, err
}

// Jar returns one version of a jar.
func (s *Store) Jar(ctx context.Context, workspace, id string) (*Jar, error) {
	return one[Jar](s.in(ctx, workspace).Where("id = ?", id), "jar", id)
}

// Jars lists jars, newest first; with a name, only its versions.
func (s *Store) Jars(ctx context.Context, workspace, name string, p Paging) (Page[*Jar], error) {
	return list(s.in(ctx, workspace).Where(&Jar{Name: name}), p, newestFirst, func(j *Jar) string { return j.ID })
}

// Library returns every jar without its Info, the newest version of a name first.
func (s *Store) Library(ctx context.Context, workspace string) (jars []*Jar, err error) {
	err = s.in(ctx, workspace).Omit("info").Order("name, version DESC").Find(&jars).Error
	return jars, err
}

// JarContent returns a jar's bytes, checked against its hash.
func (s *Store) JarContent(ctx context.Context, workspace, id string) ([]byte, error) {
	jar, err := s.Jar(ctx, workspace, id)
	if err != nil {
		return nil, err
	}
	content := make([]byte, 0, jar.Size)
	for seq := 0; seq*jarChunkSize < jar.Size; seq++ {
		var chunk jarChunk
		if err := s.in(ctx, workspace).Where("jar_id = ? AND seq = ?", id, seq).Take(&chunk).Error; err != nil {
			return nil, err
		}
		content = append(content, chunk.Data...)
	}
	if checksum(content) != jar.SHA256 {
		return nil, fmt.Errorf("the stored copy of jar %q, version %d, is damaged", jar.Name, jar.Version)
	}
	return content, nil
}

// DeleteJar removes one version of a jar, unless a version of a job needs it.
func (s *Store) DeleteJar(ctx context.Context, workspace, id string) error {
	return s.transact(ctx, func(tx *gorm.DB) error {
		jar, err := one[Jar](tx.Clauses(forUpdate).Where("workspace = ? AND id = ?", workspace, id), "jar", id)
		if err != nil {
			return err
		}
		users := tx.Where("id IN (SELECT job_id FROM jar_uses WHERE jar_id = ?)", id)
		if err := refuseFor(users, "the jar is part of these jobs"); err != nil {
			return err
		}
		if err := tx.Where("jar_id = ?", id).Delete(&jarChunk{}).Error; err != nil {
			return err
		}
		return tx.Delete(jar).Error
	})
}
