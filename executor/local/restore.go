package local

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"sluice/executor/local/internal/operator"
	"sluice/executor/local/internal/statemap"
	"sluice/internal/connector"
	"sluice/internal/data/vec"
	"sluice/internal/sql/plan"
	"sluice/internal/state"
	"sluice/internal/state/checkpoint"
)

// ErrUnfit is the cause of a failure to restore a checkpoint of another plan.
var ErrUnfit = errors.New("the state does not fit the job")

// claimState gives each vertex what the checkpoint has for it, and reports whether the job had finished.
func (r *Run) claimState() (finished bool, err error) {
	c := r.opts.Checkpoints
	if c == nil {
		return false, nil
	}
	r.plan, err = json.Marshal(statemap.WithoutOptions(r.flow))
	if err != nil || c.From == nil {
		return false, err
	}
	var old plan.Dataflow
	if err := json.Unmarshal(c.From.Plan, &old); err != nil {
		return false, fmt.Errorf("%w: %w", ErrUnfit, err)
	}
	mapping := statemap.Match(&old, r.flow)
	if reasons := unclaimed(mapping); len(reasons) > 0 && !c.SkipUnclaimed && !c.SourcesOnly {
		return false, fmt.Errorf("%w: %s; to go on without that state, skip what is unclaimed", ErrUnfit, strings.Join(reasons, "; "))
	}
	r.opts.Env.Ledger.Note(func(t *connector.Transfer) {
		t.StartLocation = c.From.StartLocation
		t.EndLocation = c.From.EndLocation
	})
	if c.From.Finished {
		if r.opts.Env.Warn != nil {
			r.opts.Env.Warn(fmt.Sprintf("%s shows that these statements have finished, so they are not run again", c.From.Path))
		}
		return true, nil
	}
	for _, n := range mapping.Dropped {
		if hasPrepared(c.From.Operators[n.ID]) && !c.From.Committed {
			return false, fmt.Errorf("%w: %s is gone, and has rows to commit; restore the old version first", ErrUnfit, describe(n))
		}
	}
	for _, v := range r.vertices {
		if from := mapping.RestoredFrom[v.ID]; from != nil {
			if err := v.claim(from, c); err != nil {
				return false, err
			}
		}
	}
	r.stored = true
	if filepath.Dir(c.From.Path) == c.Folder.Path && bytes.Equal(c.From.Plan, r.plan) && !c.SourcesOnly {
		r.base = &c.From.Manifest
		r.restored = r.base
	}
	r.queryStart = c.From.QueryStart
	return false, nil
}

// claim takes what a node of the checkpoint's plan has saved.
func (v *vertex) claim(from *plan.Node, c *Checkpoints) error {
	if c.SourcesOnly && !v.isSink() && !v.isSource() {
		return nil
	}
	v.saved = c.From.Operators[from.ID]
	if v.saved == nil {
		return fmt.Errorf("%w: the checkpoint lacks %s", ErrUnfit, v.name)
	}
	unfinished := slices.ContainsFunc(v.saved.Instances, func(i checkpoint.Instance) bool { return !i.Ended })
	v.exhausted = !v.isSink() && !unfinished
	return nil
}

// hasPrepared reports whether a sink had rows to commit when it was saved. It takes nil.
func hasPrepared(saved *checkpoint.Operator) bool { return saved != nil && len(saved.Prepared) > 0 }

// positions lists those of a source's readers. They are bytes that only its connector understands.
func positions(saved *checkpoint.Operator) (all [][]byte) {
	for _, instance := range saved.Instances {
		if instance.Position != nil {
			all = append(all, instance.Position)
		}
	}
	return all
}

// resumeConnectors completes the commits that were pending, and tells the sources where to go on.
func (r *Run) resumeConnectors(ctx context.Context) error {
	// A sink that recovers or opens would take its files and transactions from the job's new holder.
	if err := r.held(); err != nil {
		return err
	}
	if r.stored {
		if err := r.recoverSinks(ctx); err != nil {
			return err
		}
	}
	err := each(r, sourceOf, func(v *vertex, source connector.Resumer) error {
		if v.saved == nil || v.exhausted {
			return nil
		}
		return source.Resume(positions(v.saved))
	})
	if err != nil {
		return err
	}
	return each(r, sinkOf, func(v *vertex, sink connector.Bracketed) error {
		if v.saved != nil {
			return nil
		}
		return sink.Begin(ctx)
	})
}

// recoverSinks completes the commits that the restored checkpoint had prepared.
func (r *Run) recoverSinks(ctx context.Context) error {
	c := r.opts.Checkpoints
	for _, v := range r.vertices {
		_, commits := v.sink.(connector.Committer)
		if !commits && hasPrepared(v.saved) && !c.From.Committed {
			const advice = "restore the old version first"
			return fmt.Errorf("%w: %s has rows to commit, and no longer uses transactions; %s", ErrUnfit, v.name, advice)
		}
	}

	r.inDoubt = true
	err := each(r, sinkOf, func(v *vertex, sink connector.Committer) error {
		if !hasPrepared(v.saved) {
			return nil
		}
		return sink.Recover(ctx, v.saved.Prepared, c.From.Committed)
	})
	if err == nil && !c.From.Committed { // Once the sinks are open again, the commit cannot be repeated.
		err = checkpoint.MarkCommitted(c.Folder.Disk, c.From.Path)
	}
	r.inDoubt = err != nil
	return err
}

// restore gives a stage that has just been opened its share of the state.
func (s *stage) restore() error {
	if s.saved == nil {
		return nil
	}
	switch a, assigns := s.op.(*assigner); {
	case s.exhausted:
		s.timed = nil // What is due at the end has been emitted.
	case s.source != nil && s.index == 0:
		for _, instance := range s.saved.Instances {
			s.rowsRead += instance.Rows
		}
	case assigns:
		// The rows to come may be those that any instance had yet to read.
		a.current = operator.EndOfTime
		a.emitted = operator.EndOfTime
		for _, instance := range s.saved.Instances {
			if !instance.Ended {
				a.current = min(a.current, instance.Progress)
				a.emitted = min(a.emitted, instance.Watermark)
			}
		}
		if a.emitted > 0 {
			s.resumedAt = a.emitted
		}
	case s.stateful != nil:
		if err := s.load(); err != nil {
			return err
		}
		return s.task.job.charge(s.meter, s.stateful.Size())
	}
	return nil
}

// load reads the state of the same instance or, if the parallelism has changed, its keys from the instances that had any.
func (s *stage) load() error {
	instances := s.saved.Instances
	owns := func([]byte) bool { return true }
	if len(instances) == s.instances() {
		instances = instances[s.index:][:1]
	} else if s.instances() > 1 {
		owns = s.ownsKey()
	}
	var sections [][]state.Section
	for i, instance := range instances {
		if state.ShareKeys(i, len(instances), s.index, s.instances()) {
			sections = append(sections, instance.Sections)
		}
		if instance.Watermark != operator.EndOfTime {
			s.resumedAt = max(s.resumedAt, instance.Watermark)
		}
	}
	s.ctx.Watermark = s.resumedAt
	reader := state.NewReader(sections, s.task.job.opts.Checkpoints.From.Read, owns, s.ctx.Now)
	s.stateful.Load(reader)
	if s.layersIn(s.task.job.restored) != nil { // The next checkpoint need write only what changes from here on.
		s.stateful.Save(state.NewWriter(state.Saving{Track: true}))
	}
	return reader.Err()
}

// ownsKey tests the start of a key of state, which is the key that rows are sent by.
func (s *stage) ownsKey() func(key []byte) bool {
	columns := vec.NewBatch(s.Input().Types()).Pick(nil, s.exchanges[0].Keys)
	return func(key []byte) bool {
		rest := vec.DecodeRow(key, columns)
		for _, v := range columns {
			v.Reset()
		}
		return state.Owner(key[:len(key)-len(rest)], s.instances()) == s.index
	}
}
