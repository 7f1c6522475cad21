// Package flink runs jobs on Apache Flink, over the JobManager's REST API and with no JVM of its own.
//
// A job travels as a bundle: a jar with the runner (whose Java source is in runner/), an order that tells
// it what to do, and the job's own jars.
package flink

import (
	"context"
	"sync"
	"time"

	"sluice/executor"
	"sluice/internal/sql/plan"
)

// Kind says how a cluster runs jobs.
type Kind string

// A session cluster is shared; on the others each job has a cluster of its own.
const (
	Session    Kind = "flink"
	YARN       Kind = "yarn"
	Kubernetes Kind = "kubernetes"
)

// Target says where jobs go.
type Target struct {
	Kind Kind
	// URLs are those of the JobManagers or of YARN's ResourceManagers. For Kubernetes it is that of a
	// job's JobManager, with {id} for the name of the job's cluster.
	URLs []string
	// Config is Flink configuration for every job, which the job's own overrides.
	Config map[string]string
	// Home is the Flink installation that launches applications.
	Home string
	// LocalState is a folder of this machine, for a cluster on loopback that has no folders for state.
	LocalState string
	// ReadJar gives a jar by its digest.
	ReadJar func(ctx context.Context, digest string) ([]byte, error)
	// Reveal gives a script with its named secrets in place, or refuses it.
	Reveal func(ctx context.Context, script *plan.Script) (*plan.Script, error)
}

// Cluster is an executor.Executor on one target.
type Cluster struct {
	Target
	rest *rest

	mu       sync.Mutex
	own      map[string]string
	ownUntil time.Time
}

// New returns the executor of a target, without contacting it.
func New(target Target) *Cluster { return &Cluster{Target: target, rest: &rest{urls: target.URLs}} }

// manager finds the JobManager of a run. If its own cluster has none, it gives the run's status instead.
func (c *Cluster) manager(ctx context.Context, run *executor.Run) (*rest, *executor.Status, error) {
	switch c.Kind {
	case YARN:
		return c.findOnYARN(ctx, run)
	case Kubernetes:
		return c.findOnKubernetes(ctx, run)
	}
	return c.rest, nil, nil
}
