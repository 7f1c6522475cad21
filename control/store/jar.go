package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"sluice/internal/base/fault"
	"sluice/internal/base/jar"
)

const jarChunkSize = 512 << 10

// Jar is one version of a jar in a workspace's library.
type Jar struct {
	ID        string
	Workspace string
	jar.File
	Created Time
}

type jarChunk struct {
	Digest  string
	Number  int
	Content []byte
}

// AddJar stores a jar as the next version of its name. If it equals the newest version, it gives that.
func (s *Store) AddJar(ctx context.Context, j *Jar, content []byte) (*Jar, error) {
	j.Digest = jar.Digest(content)
	j.Size = int64(len(content))
	if err := s.writeChunks(ctx, j.Digest, content); err != nil {
		return nil, err
	}
	for {
		var newest []*Jar
		if err := s.in(ctx, j.Workspace).Where("name = ?", j.Name).Order("version DESC").Limit(1).Find(&newest).Error; err != nil {
			return nil, err
		}
		j.Version = 1
		if len(newest) > 0 && newest[0].Digest == j.Digest && newest[0].Flink == j.Flink {
			return newest[0], nil
		} else if len(newest) > 0 {
			j.Version = newest[0].Version + 1
		}
		j.ID = NewID()
		j.Created = Now()
		switch err := s.createWithin(ctx, j.Workspace, jarQuota, j); {
		case err == nil: // Until the row named them, the chunks could be freed as unused.
			return j, s.writeChunks(context.WithoutCancel(ctx), j.Digest, content)
		case fault.KindOf(err) == fault.Conflict:
			return nil, cmp.Or(s.dropUnusedChunks(ctx, j.Digest), err)
		case !errors.Is(err, gorm.ErrDuplicatedKey):
			return nil, err
		}
	}
}

// writeChunks stores a content unless that is there. Chunks mean nothing until a row names them.
func (s *Store) writeChunks(ctx context.Context, digest string, content []byte) error {
	if _, err := s.ReadJar(ctx, digest); err == nil {
		return nil
	}
	// An upload that was cut short may have left chunks of another size.
	db := s.db.WithContext(ctx)
	if err := db.Where("digest = ? AND LENGTH(content) > ?", digest, jarChunkSize).Delete(&jarChunk{}).Error; err != nil {
		return err
	}
	for number, chunk := range slices.Collect(slices.Chunk(content, jarChunkSize)) {
		if err := db.Clauses(clause.Insert{Modifier: s.ignore}).Create(&jarChunk{digest, number, chunk}).Error; err != nil {
			return err
		}
	}
	return nil
}

// Jars lists the versions of all jars, or of those of one name, the newest first.
func (s *Store) Jars(ctx context.Context, workspace, name string, p Paging) (Page[*Jar], error) {
	query := s.in(ctx, workspace)
	if name != "" {
		query = query.Where("name = ?", name)
	}
	return newestFirst(query, p, func(j *Jar) string { return j.ID })
}

// Library gives a workspace's jars. It reads the description of each only once.
func (s *Store) Library(ctx context.Context, workspace string) (library jar.Library, err error) {
	var ids []string
	if err := s.in(ctx, workspace).Model(&Jar{}).Order("version DESC, id DESC").Pluck("id", &ids).Error; err != nil {
		return nil, err
	}
	for _, id := range ids {
		file, known := s.jars.Load(id)
		if !known {
			j, err := one[Jar](s.in(ctx, workspace).Where("id = ?", id), "jar", id)
			if err != nil {
				return nil, err
			}
			file, _ = s.jars.LoadOrStore(id, &j.File)
		}
		library = append(library, file.(*jar.File))
	}
	return library, nil
}

// ReadJar gives the content that has a digest.
func (s *Store) ReadJar(ctx context.Context, digest string) ([]byte, error) {
	var chunks [][]byte
	err := s.db.WithContext(ctx).Model(&jarChunk{}).Where("digest = ?", digest).Order("number").
		Pluck("content", &chunks).Error
	if err != nil {
		return nil, err
	}
	content := slices.Concat(chunks...)
	if jar.Digest(content) != digest {
		return nil, fmt.Errorf("the stored jar %s is missing or damaged", digest)
	}
	return content, nil
}

// DeleteJar removes one version from the library. While a job has its content, that is left for FreeJars.
func (s *Store) DeleteJar(ctx context.Context, workspace, name string, version int) error {
	j, err := one[Jar](s.in(ctx, workspace).Where("name = ? AND version = ?", name, version), "jar",
		jar.Ref{Name: name, Version: version}.String())
	if err != nil {
		return err
	}
	if err := s.db.WithContext(ctx).Delete(j).Error; err != nil {
		return err
	}
	s.jars.Delete(j.ID)
	return s.dropUnusedChunks(ctx, j.Digest)
}

// FreeJars deletes the contents that are in no library, and that no job's version or run has any more.
func (s *Store) FreeJars(ctx context.Context) error {
	var unlisted []string
	err := s.db.WithContext(ctx).Model(&jarChunk{}).Where("digest NOT IN (SELECT digest FROM jars)").Distinct().
		Pluck("digest", &unlisted).Error
	if err != nil {
		return err
	}
	for _, digest := range unlisted {
		if err := s.dropUnusedChunks(ctx, digest); err != nil {
			return err
		}
	}
	return nil
}

func (s *Store) dropUnusedChunks(ctx context.Context, digest string) error {
	return s.db.WithContext(ctx).
		Exec(`DELETE FROM jar_chunks WHERE digest = @digest AND NOT EXISTS (SELECT 1 FROM jars WHERE digest = @digest)
		AND NOT EXISTS (SELECT 1 FROM job_versions WHERE INSTR(program, @digest) > 0)
		AND NOT EXISTS (SELECT 1 FROM run_attachments WHERE INSTR(content, @digest) > 0)`, map[string]any{"digest": digest}).Error
}
