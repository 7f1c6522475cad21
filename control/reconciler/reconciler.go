// Package reconciler runs the stored jobs. A request only stores what is wanted of a run; the server that has
// claimed the run brings its engine into line, and records what it sees.
//
// A server may die between any two actions, so each action on an engine is stored before it is taken, and
// is safe to take again.
package reconciler

import (
	"context"
	"log/slog"
	"math/rand/v2"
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

	// Only Run's goroutine uses these: when it last renewed the lease, swept the strays, and had trouble with the store.
	renewed  time.Time
	swept    time.Time
	troubled time.Time

	mu      sync.Mutex
	drivers map[string]*driver
	// sweeping holds the clusters whose strays are being checked.
	sweeping map[clusterKey]bool
}

// New returns a reconciler that is not running yet, and takes this server's lease.
func New(ctx context.Context, s *store.Store, engines Engines, cfg config.Config, log *slog.Logger) (*Reconciler, error) {
	r := &Reconciler{
		ID:       store.NewID(),
		store:    s,
		engines:  engines,
		config:   cfg,
		log:      log,
		wake:     make(chan struct{}, 1),
		drivers:  map[string]*driver{},
		sweeping: map[clusterKey]bool{},
	}
	return r, s.RenewLease(ctx, r.ID, cfg.Advertise, cfg.Jobs.Lease)
}

func signal(c chan struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// Wake has a job that has changed, or a run whose engine has news, reconciled soon. id is the job's, or the engine's.
func (r *Reconciler) Wake(id string) {
	signal(r.wake)
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, d := range r.drivers {
		if d.jobID == id || d.engineID.Load() == id {
			d.refresh()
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

	r.troubled = time.Now() // An outage may have just ended.
	failing := false
	for ctx.Err() == nil {
		err := r.pass(ctx)
		if err != nil {
			r.troubled = time.Now()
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
	bounded, cancel := context.WithTimeout(context.WithoutCancel(ctx), r.config.Jobs.Lease)
	defer cancel()
	if err := r.store.EndLease(bounded, r.ID); err != nil {
		r.log.Warn("the lease could not be given back", "error", err)
	}
}

// pass renews the lease, claims runs and sweeps strays. The goroutines that it starts end with life.
func (r *Reconciler) pass(life context.Context) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(life), r.config.Jobs.Lease)
	defer cancel()
	if err := r.renewIfDue(ctx); err != nil {
		return err
	}

	// After an outage of the store every lease has expired, so the other servers get time to renew theirs.
	mayTakeOver := time.Since(r.troubled) > r.config.Jobs.Lease
	if err := r.claim(life, ctx, mayTakeOver); err != nil {
		return err
	}

	if !mayTakeOver || time.Since(r.swept) <= r.config.Jobs.Absence/5 {
		return nil
	}
	r.swept = time.Now()
	return r.sweep(life, ctx)
}

func (r *Reconciler) renewIfDue(ctx context.Context) error {
	now := time.Now()
	if now.Sub(r.renewed) <= r.config.Jobs.Lease/5 {
		return nil
	}
	if err := r.store.RenewLease(ctx, r.ID, r.config.Advertise, r.config.Jobs.Lease); err != nil {
		return err
	}
	if r.stalled() {
		r.troubled = time.Now()
	}
	r.renewed = now
	return nil
}

// stalled reports whether the lease is overdue. A store that hangs for a while gives no error, yet the other
// servers could not renew theirs either.
func (r *Reconciler) stalled() bool { return time.Since(r.renewed) > r.config.Jobs.Lease*2/3 }

// claim starts a driver for each run that lacks one. The drivers last as long as life.
func (r *Reconciler) claim(life, ctx context.Context, takeOver bool) error {
	runs, err := r.store.ClaimableRuns(ctx, r.ID, takeOver)
	if err != nil {
		return err
	}
	r.refreshDrivers(runs)
	for _, run := range runs {
		if !r.shouldClaim(run) {
			continue
		}
		claimed, err := r.store.Claim(ctx, run, r.ID)
		if err != nil {
			return err
		}
		if claimed {
			r.startDriver(life, run)
		}
	}
	return nil
}

// refreshDrivers wakes the drivers whose runs have something wanted of them, or are no longer among this server's.
func (r *Reconciler) refreshDrivers(runs []*store.Run) {
	quiet := make(map[string]int64, len(runs))
	for _, run := range runs {
		if run.Want == "" && !run.SavepointPending {
			quiet[run.ID] = run.Fence
		}
	}

	r.mu.Lock()
	defer r.mu.Unlock()
	for id, d := range r.drivers {
		if quiet[id] != d.fencing {
			d.refresh()
		}
	}
}

func (r *Reconciler) shouldClaim(run *store.Run) bool {
	r.mu.Lock()
	driven := r.drivers[run.ID] != nil
	r.mu.Unlock()

	ownedByAnother := run.Owner != "" && run.Owner != r.ID
	if driven || ownedByAnother && r.stalled() {
		return false
	}
	return run.Cluster != "" || r.Running() < r.config.Jobs.Running
}

func (r *Reconciler) startDriver(ctx context.Context, run *store.Run) {
	d := &driver{
		Reconciler: r,
		run:        run,
		jobID:      run.JobID,
		embedded:   run.Cluster == "",
		fencing:    run.Fence,
		wake:       make(chan struct{}, 1),
		phase:      rand.Float64(),
		claimed:    time.Now(),
	}
	d.outdated.Store(true)
	r.mu.Lock()
	r.drivers[run.ID] = d
	r.mu.Unlock()

	r.working.Go(func() {
		d.drive(ctx)
		r.mu.Lock()
		defer r.mu.Unlock()
		delete(r.drivers, run.ID)
		signal(r.wake)
	})
}
