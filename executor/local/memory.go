package local

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/dustin/go-humanize"

	"sluice/internal/sql/plan"
)

// ErrMemory is the cause of a run's failure when its state outgrew a budget.
var ErrMemory = errors.New("out of memory")

// Pool is a budget of memory for state.
type Pool struct {
	limit int64
	used  atomic.Int64
}

// NewPool returns a budget of so many bytes; 0 is no bound.
func NewPool(bytes int64) *Pool { return &Pool{limit: bytes} }

// Used returns the bytes that runs hold now.
func (p *Pool) Used() int64 { return p.used.Load() }

// take changes what is used, and reports whether that was within the budget.
func (p *Pool) take(delta int64) bool {
	return p.used.Add(delta) <= p.limit || p.limit == 0 || delta <= 0
}

// charge records that an instance's state now has this size.
func (r *Run) charge(m *meter, size int64) error {
	delta := size - m.stateBytes.Load()
	if delta == 0 {
		return nil
	}
	m.stateBytes.Store(size)
	m.peakStateBytes.Store(max(size, m.peakStateBytes.Load()))
	withinOwn := r.memory.take(delta)
	withinShared := r.opts.Pool.take(delta)
	switch {
	case !withinOwn:
		return r.overrun("the job's budget of " + byteSize(r.memory.limit))
	case !withinShared:
		return r.overrun("what other jobs leave of the server's budget of " + byteSize(r.opts.Pool.limit))
	}
	return nil
}

// overrun blames the operator with the most state, which need not be the one that grew last.
func (r *Run) overrun(budget string) error {
	v := slices.MaxFunc(r.vertices, func(a, b *vertex) int { return cmp.Compare(a.stateBytes(), b.stateBytes()) })
	return v.failure(fmt.Errorf("%w: its state of %s exceeds %s; %s, or raise the budget",
		ErrMemory, byteSize(v.stateBytes()), budget, r.remedy(v)))
}

func (r *Run) remedy(v *vertex) string {
	switch {
	case r.flow.Settings.Batch:
		return "filter the input or select fewer columns"
	case v.StateTTL == nil && v.waitsForWatermark():
		return "check that the watermark advances ('table.exec.source.idle-timeout'), use shorter windows"
	}
	if _, ok := v.Op.(*plan.Join); ok {
		return "SET 'table.exec.state.ttl' so that old rows expire, bound the join in time"
	}
	return "SET 'table.exec.state.ttl' so that idle keys expire, use a window"
}

func byteSize(bytes int64) string { return humanize.IBytes(uint64(bytes)) }
