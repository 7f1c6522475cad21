// Package engines keeps a server's executors: one for each Flink cluster, and an embedded one for each workspace.
package engines

import (
	"context"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"sluice/control/store"
	"sluice/executor"
	"sluice/executor/flink"
	"sluice/executor/local"
	"sluice/sqlgateway/internal/sandbox"
)

// HealthTimeout bounds the wait for a cluster whose answer a request can do without.
const HealthTimeout = 3 * time.Second

// Pool makes executors as they are needed, and keeps them.
type Pool struct {
	Store   *store.Store
	Sandbox *sandbox.Confined
	// FlinkHomes are the installations of Flink on this machine.
	FlinkHomes []string
	// Changed is called with the id of an embedded run whose state has changed.
	Changed func(id string)

	embedded sync.Map // Workspace -> *local.Executor.
	clusters sync.Map // clusterKey -> connection.
}

type clusterKey struct{ workspace, name string }

// connection is the executor of a cluster, for as long as its record has this digest.
type connection struct {
	cluster *flink.Cluster
	digest  string
}

// Executor gives that of a cluster, or for an empty name the embedded one.
func (p *Pool) Executor(ctx context.Context, workspace, cluster string) (executor.Executor, error) {
	if cluster != "" {
		return p.Cluster(ctx, workspace, cluster)
	}
	known, ok := p.embedded.Load(workspace)
	if !ok {
		known, _ = p.embedded.LoadOrStore(workspace, local.NewExecutor(p.Sandbox.Engine(workspace), p.Changed))
	}
	return known.(*local.Executor), nil
}

// Cluster finds a registered cluster.
func (p *Pool) Cluster(ctx context.Context, workspace, name string) (*flink.Cluster, error) {
	record, err := p.Store.Cluster(ctx, workspace, name)
	if err != nil {
		return nil, err
	}
	return p.Connect(record), nil
}

// Connect gives the executor for a cluster's record.
func (p *Pool) Connect(record *store.Cluster) *flink.Cluster {
	key := clusterKey{workspace: record.Workspace, name: record.Name}
	digest := store.Digest(record)
	if known, ok := p.clusters.Load(key); ok && known.(connection).digest == digest {
		return known.(connection).cluster
	}

	cluster := flink.New(flink.Target{
		Kind:       flink.Kind(record.Type),
		URLs:       record.URLs,
		Config:     record.Config,
		Home:       p.FlinkHome(record.Flink),
		LocalState: filepath.Join(p.Sandbox.FlinkStateOf(record.Workspace), "flink"),
		ReadJar:    p.Store.ReadJar,
		Reveal:     sandbox.Reveal(p.Sandbox, record.Workspace),
	})
	p.clusters.Store(key, connection{cluster: cluster, digest: digest})
	return cluster
}

// FlinkHome finds the first installation of a release, or of any release for "". It gives "" if there is none.
func (p *Pool) FlinkHome(release string) string {
	for _, home := range p.FlinkHomes {
		installed, err := flink.InstalledVersion(home)
		if err == nil && (release == "" || strings.HasPrefix(installed+".", release+".")) {
			return home
		}
	}
	return ""
}
