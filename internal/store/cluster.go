package store

import (
	"context"
	"fmt"
	"strings"

	"gorm.io/gorm"

	"sluice/internal/fault"
)

// Cluster is a place where Flink jobs run.
type Cluster struct {
	Workspace     string            `json:"-" gorm:"primaryKey"`
	Name          string            `json:"name" gorm:"primaryKey"`
	Type          string            `json:"type"`
	URLs          []string          `json:"urls,omitempty" gorm:"column:urls;serializer:json" doc:"The JobManagers' REST addresses, without their passwords."`
	CheckpointDir string            `json:"checkpointDir,omitempty"`
	SavepointDir  string            `json:"savepointDir,omitempty"`
	Config        map[string]string `json:"config,omitempty" gorm:"serializer:json"`
	Created       Time              `json:"created"`
}

// CreateCluster registers a cluster under a new name.
func (s *Store) CreateCluster(ctx context.Context, cluster *Cluster) error {
	return named(s.db.WithContext(ctx).Create(cluster).Error, "cluster", cluster.Name)
}

// UpdateCluster replaces a cluster's settings.
func (s *Store) UpdateCluster(ctx context.Context, cluster *Cluster) error {
	return s.db.WithContext(ctx).Select("*").Updates(cluster).Error
}

// Cluster returns a cluster by name.
func (s *Store) Cluster(ctx context.Context, workspace, name string) (*Cluster, error) {
	return one[Cluster](s.in(ctx, workspace).Where("name = ?", name), "cluster", name)
}

// Clusters lists clusters by name.
func (s *Store) Clusters(ctx context.Context, workspace string, p Paging) (Page[*Cluster], error) {
	return list(s.in(ctx, workspace), p, byName, func(c *Cluster) string { return c.Name })
}

// DeleteCluster forgets a cluster, unless that would put live jobs out of reach.
func (s *Store) DeleteCluster(ctx context.Context, workspace, name string) error {
	return s.transact(ctx, func(tx *gorm.DB) error {
		cluster, err := one[Cluster](tx.Clauses(forUpdate).Where("workspace = ? AND name = ?", workspace, name), "cluster", name)
		if err != nil {
			return err
		}
		live := tx.Where("workspace = ? AND cluster = ? AND state IN ?", workspace, name, []State{Pending, Running, Restarting, Unreachable})
		if err := refuseFor(live, "cancel or stop the cluster's jobs first"); err != nil {
			return err
		}
		return tx.Delete(cluster).Error
	})
}

// refuseFor fails if query finds jobs, and names them.
func refuseFor(query *gorm.DB, why string) error {
	const shown = 20
	var jobs []Job
	if err := query.Order("id").Limit(shown + 1).Find(&jobs).Error; err != nil || len(jobs) == 0 {
		return err
	}
	names := make([]string, len(jobs))
	for i, job := range jobs {
		names[i] = fmt.Sprintf("%q (%s)", job.Name, job.ID)
	}
	if len(names) > shown {
		names[shown] = "and more"
	}
	return fault.Conflict.New("%s: %s", why, strings.Join(names, ", "))
}
