package local

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"

	"sluice/internal/connector"
	"sluice/internal/sql/plan"
)

// bufferParts says how small a part of a budget the buffers of one table take, or those of all exchanges.
const bufferParts = 8

// bufferBytes is that part of the run's own budget or, if that is less, of what is left of the shared one.
func (r *Run) bufferBytes() int64 {
	const least = 64 << 10
	size := int64(connector.DefaultBufferBytes)
	if own := r.opts.Memory; own > 0 {
		size = min(size, own/bufferParts)
	}
	if shared := r.opts.Pool; shared.limit > 0 {
		size = min(size, (shared.limit-shared.Used())/bufferParts)
	}
	return max(size, least)
}

// charge records that an instance's state now has this size.
func (r *Run) charge(m *meter, size int64) error {
	delta := size - m.stateBytes.Load()
	if delta == 0 {
		return nil
	}
	m.stateBytes.Store(size)
	m.peakStateBytes.Store(max(size, m.peakStateBytes.Load()))
	state := r.stateBytes.Add(delta)
	err := r.hold(delta)
	if budget := r.opts.Memory; budget > 0 && state > budget && delta > 0 {
		return r.overrun("the job's budget of " + byteSize(budget))
	}
	return err
}

// hold charges state or buffers to the budget that the run shares with others.
func (r *Run) hold(delta int64) error {
	if delta == 0 || r.account.take(delta) {
		return nil
	}
	budget := "what other jobs leave of the server's budget of " + byteSize(r.opts.Pool.limit)
	if state := r.stateBytes.Load(); 2*state < r.account.held.Load() {
		const message = "%w: its buffers of %s exceed %s; lower its parallelism, or raise the budget"
		return fmt.Errorf(message, ErrMemory, byteSize(r.account.held.Load()-state), budget)
	}
	return r.overrun(budget)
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
