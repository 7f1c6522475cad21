package local

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
)

// ErrMemory is the cause of a run's failure when it has outgrown a budget.
var ErrMemory = errors.New("out of memory")

// Pool is a budget of memory that runs share, for their state and their buffers. Debug runs give way to jobs.
type Pool struct {
	limit int64
	// used counts all runs, and lent the debug runs among them.
	used, lent atomic.Int64

	mu sync.Mutex
	// borrowers are the debug runs, and say of each whether it has been told to end.
	borrowers map[*account]bool
}

// NewPool returns a budget of so many bytes; 0 is no bound.
func NewPool(bytes int64) *Pool { return &Pool{limit: bytes, borrowers: map[*account]bool{}} }

// Used returns the bytes that runs hold now.
func (p *Pool) Used() int64 { return p.used.Load() }

// account is what one run holds of a pool.
type account struct {
	pool *Pool
	held atomic.Int64
	// evict ends a debug run, and is nil for a job.
	evict context.CancelCauseFunc
}

// giveWay makes the account a debug run's.
func (a *account) giveWay(evict context.CancelCauseFunc) {
	a.pool.mu.Lock()
	defer a.pool.mu.Unlock()
	a.evict = evict
	a.pool.borrowers[a] = false
}

func (a *account) close() {
	a.take(-a.held.Load())
	a.pool.mu.Lock()
	defer a.pool.mu.Unlock()
	delete(a.pool.borrowers, a)
}

// take changes what is held, and reports whether that was within the budget.
func (a *account) take(delta int64) bool {
	p := a.pool
	a.held.Add(delta)
	if a.evict != nil {
		p.lent.Add(delta)
	}
	used := p.used.Add(delta)
	switch {
	case used <= p.limit || p.limit == 0 || delta <= 0:
		return true
	case a.evict != nil || used-p.lent.Load() > p.limit:
		return false
	}
	p.reclaim(used - p.limit)
	return true
}

// reclaim ends the largest debug runs, until those that are ending hold so much.
func (p *Pool) reclaim(needed int64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for {
		var largest *account
		var freed int64
		for a, ending := range p.borrowers {
			if ending {
				freed += a.held.Load()
			} else if largest == nil || a.held.Load() > largest.held.Load() {
				largest = a
			}
		}
		if freed >= needed || largest == nil {
			return
		}
		p.borrowers[largest] = true
		const message = "%w: a job needs the %s that this debug run holds of the server's budget of %s; run it on less input, or later"
		largest.evict(fmt.Errorf(message, ErrMemory, byteSize(largest.held.Load()), byteSize(p.limit)))
	}
}
