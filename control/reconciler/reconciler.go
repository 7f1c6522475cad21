// Package reconciler runs the stored jobs. A request only stores what is wanted of a run; the server that has
// claimed the run brings its engine into line, and records what it sees.
//
// A server may die between any two actions, so each action on an engine is stored before it is taken, and
// is safe to take again.
package reconciler

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"sluice/control/config"
	"sluice/control/store"
	"sluice/executor"
)

// Engines gives the executor of a cluster, or of the embedded engine for no name.
type Engines func(ctx context.Context, workspace, cluster string) (executor.Executor, error)

// Reconciler moves the stored runs toward the states that were asked for.
type Reconciler struct {
	// ID names this server in the store.
	ID      string
	store   *store.Store
	engines Engines
	config  config.Config
	log     *slog.Logger
	wake    chan struct{}
	working sync.WaitGroup
	// renewed is when Run last renewed the lease.
	renewed time.Time

	mu      sync.Mutex
	drivers map[string]*driver
	// sweeping holds the clusters whose strays are being looked after.
	sweeping map[[2]string]bool
}

// New returns a reconciler that is not running yet, and takes this server's lease.
func New(ctx context.Context, s *store.Store, engines Engines, cfg config.Config, log *slog.Logger) (*Reconciler, error) {
	r := &Reconciler{ID: store.NewID(), store: s, engines: engines, config: cfg, log: log, wake: make(chan struct{}, 1), drivers: map[string]*driver{}, sweeping: map[[2]string]bool{}}
	return r, s.RenewLease(ctx, r.ID, cfg.Advertise, cfg.Jobs.Lease)
}

func signal(c chan struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// Wake asks for a look soon at a job that has changed, or at a run whose engine has news, by either's id.
func (r *Reconciler) Wake(id string) {
	signal(r.wake)
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, d := range r.drivers {
		if d.jobID == id || d.engineID.Load() == id {
			signal(d.wake)
		}
	}
}

// Running counts the jobs that run on this server's embedded engine.
func (r *Reconciler) Running() (count int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, d := range r.drivers {
		if d.embedded {
			count++
		}
	}
	return count
}

// Run works until ctx ends. It then ends the embedded runs, and leaves the others to the next server.
func (r *Reconciler) Run(ctx context.Context) {
	ticker := time.NewTicker(r.config.Jobs.Poll)
	defer ticker.Stop()
	lasting := context.WithoutCancel(ctx)
	var swept time.Time
	troubled := time.Now()
	failing := false // An outage may have just ended.
	for ctx.Err() == nil {
		bounded, cancel := context.WithTimeout(lasting, r.config.Jobs.Lease)
		var err error
		if now := time.Now(); now.Sub(r.renewed) > r.config.Jobs.Lease/5 {
			err = r.store.RenewLease(bounded, r.ID, r.config.Advertise, r.config.Jobs.Lease)
			if err == nil {
				if r.stalled() {
					troubled = time.Now()
				}
				r.renewed = now
			}
		}
		// After an outage of the store every lease has run out, so the others get time to renew theirs.
		settled := time.Since(troubled) > r.config.Jobs.Lease
		if err == nil {
			err = r.claim(ctx, bounded, settled)
		}
		if err == nil && settled && time.Since(swept) > r.config.Jobs.Absence/5 {
			swept = time.Now()
			err = r.sweep(ctx, bounded)
		}
		cancel()
		if err != nil {
			troubled = time.Now()
		}
		if err != nil && !failing {
			r.log.Warn("the jobs cannot be brought up to date; those that run go on", "error", err)
		} else if err == nil && failing {
			r.log.Info("the jobs are up to date again")
		}
		failing = err != nil
		select {
		case <-ticker.C:
		case <-r.wake:
		case <-ctx.Done():
		}
	}
	r.working.Wait()
	bounded, cancel := context.WithTimeout(lasting, r.config.Jobs.Lease)
	defer cancel()
	if err := r.store.EndLease(bounded, r.ID); err != nil {
		r.log.Warn("the lease could not be given back", "error", err)
	}
}

// stalled reports whether the lease is overdue. A store that hangs for a while gives no error, yet the other
// servers could not renew theirs either.
func (r *Reconciler) stalled() bool { return time.Since(r.renewed) > r.config.Jobs.Lease*2/3 }

// claim starts a driver for each run that lacks one. The drivers last as long as life.
func (r *Reconciler) claim(life, ctx context.Context, takeOver bool) error {
	runs, err := r.store.ClaimableRuns(ctx, r.ID, takeOver)
	for _, run := range runs {
		r.mu.Lock()
		driven := r.drivers[run.ID] != nil
		r.mu.Unlock()
		if driven || run.Owner != "" && run.Owner != r.ID && r.stalled() || run.Cluster == "" && r.Running() >= r.config.Jobs.Running {
			continue
		}
		if claimed, err := r.store.Claim(ctx, run, r.ID); err != nil {
			return err
		} else if !claimed {
			continue
		}
		d := &driver{Reconciler: r, run: run, jobID: run.JobID, embedded: run.Cluster == "", wake: make(chan struct{}, 1), claimed: time.Now()}
		r.mu.Lock()
		r.drivers[run.ID] = d
		r.mu.Unlock()
		r.working.Go(func() {
			d.drive(life)
			r.mu.Lock()
			defer r.mu.Unlock()
			delete(r.drivers, run.ID)
			signal(r.wake)
		})
	}
	return err
}
