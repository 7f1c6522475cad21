// Package retention deletes what the store has kept for long enough.
package retention

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"sluice/control/config"
	"sluice/control/store"
)

type rule struct {
	subject string
	// age is zero for what is kept for ever.
	age          time.Duration
	deleteBefore func(context.Context, store.Time) (int, error)
}

// Prune deletes what is past its retention, until ctx ends. Servers that share a store may do so at once.
func Prune(ctx context.Context, s *store.Store, cfg config.Config, log *slog.Logger) {
	rules := []rule{
		{"history", cfg.Retention.History, s.PruneHistory},
		{"samples", cfg.Retention.Samples, s.PruneSamples},
		{"audit", cfg.Retention.Audit, s.PruneAudit},
		{"logins", cfg.Auth.Lockout, s.PruneLogins},
	}
	var pruning sync.WaitGroup
	for _, r := range rules {
		interval := min(max(r.age/10, cfg.Jobs.Poll), time.Hour)
		pruning.Go(func() { r.enforce(ctx, interval, log) })
	}
	pruning.Wait()
}

func (r rule) enforce(ctx context.Context, interval time.Duration, log *slog.Logger) {
	for r.age > 0 && ctx.Err() == nil {
		count, err := r.deleteBefore(ctx, store.Now().Add(-r.age))
		switch {
		case err != nil && ctx.Err() == nil:
			log.Warn("old rows could not be deleted", "of", r.subject, "error", err)
		case count > 0:
			log.Info("old rows were deleted", "of", r.subject, "rows", count)
		}
		select {
		case <-time.After(interval):
		case <-ctx.Done():
		}
	}
}
