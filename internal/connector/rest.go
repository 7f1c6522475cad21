package connector

import (
	"context"
	"sync"
	"time"
)

// PollInterval is how long a busy Reader may wait for rows. Between reads the engine fires timers and notices idle sources.
const PollInterval = 50 * time.Millisecond

// Rest lets the engine allow one Reader longer waits, and cut them short.
type Rest struct {
	mu    sync.Mutex
	until time.Time
	woken bool
	// end is that of the latest wait.
	end context.CancelFunc
}

type restKey struct{}

// Over gives the context for the Reader's calls.
func (r *Rest) Over(ctx context.Context) context.Context { return context.WithValue(ctx, restKey{}, r) }

// Allow says when the waits of the next call must end.
func (r *Rest) Allow(until time.Time) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.until = until
}

// Wake ends the present wait, and the next, which the Reader may be about to begin.
func (r *Rest) Wake() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.woken = true
	if r.end != nil {
		r.end()
	}
}

// Poll gives a context that ends when a Reader must stop waiting for rows, or after the longest time that it wants to wait.
func Poll(ctx context.Context, longest time.Duration) (context.Context, context.CancelFunc) {
	r, rests := ctx.Value(restKey{}).(*Rest)
	if !rests {
		return context.WithTimeout(ctx, min(longest, PollInterval))
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	ctx, r.end = context.WithTimeout(ctx, min(longest, time.Until(r.until)))
	if r.woken {
		r.woken = false
		r.end()
	}
	return ctx, r.end
}

// Pause waits for a time, but no longer than a Reader may.
func Pause(ctx context.Context, length time.Duration) {
	ctx, cancel := Poll(ctx, length)
	defer cancel()
	<-ctx.Done()
}
