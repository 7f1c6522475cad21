package local

import (
	"context"

	"sluice/internal/state/checkpoint"
)

// layering is the part of the coordinator that has each checkpoint build on the one before.
type layering struct {
	// base is the manifest that the next checkpoint adds layers to. Without it, that writes all the state.
	base *checkpoint.Manifest
	// restored is the first base, if the run has restored a checkpoint of its own folder and plan.
	restored *checkpoint.Manifest
	// compacted is nil unless a compaction is under way. It then gets the result, which is nil after a failure.
	compacted      chan checkpoint.Compaction
	stopCompaction context.CancelFunc
}

// takeBase gives the next checkpoint its base. Should that checkpoint fail, the changes that it took are in no other.
func (l *layering) takeBase() *checkpoint.Manifest {
	base := l.base
	l.base = nil
	if len(l.compacted) > 0 {
		if result := l.endCompaction(); base != nil {
			result.Apply(base)
		}
	}
	if base == nil || !base.CanBeBuiltOn() {
		return nil
	}
	return base
}

// compactIfNeeded starts to merge the layers of a checkpoint that has just been stored.
func (r *Run) compactIfNeeded(ctx context.Context, b *barrier) {
	folder := r.opts.Checkpoints.Folder
	if r.compacted != nil || !folder.NeedsCompaction(b.manifest) {
		return
	}
	ctx, r.stopCompaction = context.WithCancel(ctx)
	r.compacted = make(chan checkpoint.Compaction, 1)
	go func(outcome chan<- checkpoint.Compaction) {
		result, err := folder.Compact(ctx, b.writer.Number, b.manifest)
		if err != nil && ctx.Err() == nil {
			r.warnOfFailure("compacting the checkpoints", "it is tried again later", err)
		}
		if err != nil {
			result = nil
		}
		outcome <- result
	}(r.compacted)
}

// endCompaction stops one that is under way, and gives its result.
func (l *layering) endCompaction() checkpoint.Compaction {
	if l.compacted == nil {
		return nil
	}
	l.stopCompaction()
	result := <-l.compacted
	l.compacted = nil
	return result
}
