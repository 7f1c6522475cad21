package store

import (
	"context"
	"errors"
	"strings"

	"gorm.io/gorm"

	"sluice/internal/base/fault"
)

// Cluster is a registered place to run Flink jobs. URLs and Config may hold secrets.
type Cluster struct {
	Workspace string `gorm:"primaryKey"`
	Name      string `gorm:"primaryKey"`
	Type      string
	URLs      []string `gorm:"column:urls;serializer:json"`
	Flink     string
	Config    map[string]string `gorm:"serializer:json"`
	Created   Time
}

// CreateCluster stores a cluster under a new name.
func (s *Store) CreateCluster(ctx context.Context, c *Cluster) error {
	return nameTaken(s.db.WithContext(ctx).Create(c).Error, "cluster", c.Name)
}

// UpdateCluster replaces a cluster's addresses and settings.
func (s *Store) UpdateCluster(ctx context.Context, c *Cluster) error {
	return s.db.WithContext(ctx).Model(c).Select("urls", "flink", "config").Updates(c).Error
}

// Cluster reads one cluster.
func (s *Store) Cluster(ctx context.Context, workspace, name string) (*Cluster, error) {
	return one[Cluster](s.in(ctx, workspace).Where("name = ?", name), "cluster", name)
}

// Clusters lists all clusters.
func (s *Store) Clusters(ctx context.Context, workspace string) ([]*Cluster, error) {
	return all[Cluster](s.in(ctx, workspace))
}

// DeleteCluster removes a cluster, unless that would leave jobs that cannot be stopped.
func (s *Store) DeleteCluster(ctx context.Context, workspace, name string) error {
	return s.transact(ctx, func(tx *gorm.DB) error {
		cluster, err := one[Cluster](tx.Clauses(forUpdate).Where("workspace = ? AND name = ?", workspace, name), "cluster", name)
		if err != nil {
			return err
		}
		var jobs []*Job
		err = tx.Where("id IN (SELECT job_id FROM runs WHERE workspace = ? AND cluster = ? AND state IN ?)", workspace, name,
			liveStates).Find(&jobs).Error
		if err != nil {
			return err
		}
		var names []string
		for _, job := range jobs {
			names = append(names, job.Name+" ("+job.ID+")")
		}
		if names != nil {
			return fault.Conflict.New("cluster %q has jobs that have not ended: %s", name, strings.Join(names, ", "))
		}
		return errors.Join(tx.Where("workspace = ? AND cluster = ?", workspace, name).Delete(&Stray{}).Error, tx.Delete(cluster).Error)
	})
}
