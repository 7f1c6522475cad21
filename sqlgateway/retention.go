package sqlgateway

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"sluice/control/store"
)

// prune deletes what is past its retention, until ctx ends. Servers that share a store may do so at once.
func (g *Gateway) prune(ctx context.Context, log *slog.Logger) {
	var wg sync.WaitGroup
	keep := func(what string, age time.Duration, deleteBefore func(context.Context, store.Time) (int, error)) {
		for age > 0 && ctx.Err() == nil {
			if count, err := deleteBefore(ctx, store.Now().Add(-age)); err != nil && ctx.Err() == nil {
				log.Warn("old rows could not be deleted", "of", what, "error", err)
			} else if count > 0 {
				log.Info("old rows were deleted", "of", what, "rows", count)
			}
			select {
			case <-time.After(min(max(age/10, g.config.Jobs.Poll), time.Hour)):
			case <-ctx.Done():
			}
		}
	}
	wg.Go(func() { keep("history", g.config.Retention.History, g.store.PruneHistory) })
	wg.Go(func() { keep("samples", g.config.Retention.Samples, g.store.PruneSamples) })
	wg.Go(func() { keep("audit", g.config.Retention.Audit, g.store.PruneAudit) })
	wg.Go(func() { keep("logins", g.config.Auth.Lockout, g.store.PruneLogins) })
	wg.Wait()
}
