package local

import (
	"fmt"
	"slices"

	"sluice/executor/local/internal/operator"
	"sluice/internal/connector"
	"sluice/internal/data/calendar"
	"sluice/internal/data/vec"
	"sluice/internal/sql/expr"
	"sluice/internal/sql/plan"
	"sluice/internal/sql/types"
)

// assigner derives watermarks from rows. As in Flink, one follows a row at once when event time has
// moved on by more than the interval, and otherwise when that much processing time has passed.
type assigner struct {
	stage   *stage
	op      *plan.Watermark
	program *expr.Program
	segment *vec.Batch
	// step is the distance between the watermarks that matter downstream, or 0 if none does. Others
	// wait for the end of the batch, so that they do not cut it.
	step int64
	// current is the event time that has been reached, and emitted the last watermark.
	current, emitted int64
	// emittedAt and heardAt are processing times.
	emittedAt, heardAt int64
	// partitions is nil unless the source has them.
	partitions *partitionClocks
}

func newAssigner(s *stage, op *plan.Watermark) (operator.Operator, error) {
	program, err := s.ctx.Compile(op.Expr)
	a := &assigner{
		stage:     s,
		op:        op,
		program:   program,
		segment:   vec.NewBatch(s.Types()),
		step:      watermarkStep(s.vertex, map[*vertex]bool{}),
		emittedAt: s.ctx.Now,
		heardAt:   s.ctx.Now,
	}
	if reader, ok := s.task.reader.(connector.Partitioned); ok {
		a.partitions = &partitionClocks{reader: reader, timeout: op.IdleTimeout}
	}
	return a, err
}

func (a *assigner) Process(_ int, b *vec.Batch) error {
	results, err := a.program.Eval(b.Cols, b.Len())
	if err != nil {
		return err
	}
	interval := a.stage.ctx.Settings.WatermarkInterval
	marks := results[0]
	from := 0
	a.heardAt = a.stage.ctx.Now
	own := &partitionClock{}
	others := operator.EndOfTime
	if a.partitions != nil {
		own, others, _ = a.partitions.survey(a.heardAt, false)
		own.heardAt = a.heardAt
	}

	for i, t := range marks.Timestamps() {
		if b.Cols[a.op.Column].IsNull(i) {
			a.pass(b, from, i)
			column := a.stage.Columns[a.op.Column].Name
			return fmt.Errorf("the event time %q is NULL in a row; give it a value with COALESCE in a computed column", column)
		}
		if !marks.IsNull(i) {
			own.watermark = max(own.watermark, t.Millis)
			a.current = max(a.current, min(own.watermark, others))
		}
		if a.current-a.emitted <= interval {
			continue
		}
		crossesBoundary := a.step > 0 && (a.emitted == 0 || (a.current+1)/a.step != (a.emitted+1)/a.step)
		a.emitted = a.current
		a.emittedAt = a.heardAt
		if crossesBoundary {
			a.pass(b, from, i+1)
			from = i + 1
			a.stage.forward(a.emitted)
		}
	}
	a.pass(b, from, b.Len())
	if a.emitted > 0 {
		a.stage.forward(a.emitted)
	}
	return nil
}

func (a *assigner) pass(b *vec.Batch, from, to int) {
	if to-from < b.Len() {
		a.segment.Reset()
		a.segment.AppendRange(b, from, to)
		b = a.segment
	}
	a.stage.ctx.Out.Emit(b)
}

func (a *assigner) Tick(now int64) error {
	idle := a.op.IdleTimeout > 0 && now-a.heardAt > a.op.IdleTimeout
	// The rows at hand may be a partition's last, so it must not be passed before them.
	if a.partitions != nil {
		idle = !a.stage.task.reading && a.followPartitions(now)
	}

	interval := a.stage.ctx.Settings.WatermarkInterval
	if interval > 0 && now-a.emittedAt >= interval && a.current > a.emitted {
		a.emitted = a.current
		a.emittedAt = now
		a.stage.forward(a.emitted)
	}
	if idle {
		a.stage.sendIdle()
	}
	return nil
}

// followPartitions moves on as partitions end or fall silent, and reports whether none is left to wait for.
func (a *assigner) followPartitions(now int64) (idle bool) {
	_, least, slowest := a.partitions.survey(now, true)
	if slowest < 0 {
		a.current = max(a.current, a.partitions.furthest())
		return a.current == a.emitted
	}
	a.current = max(a.current, least)
	a.stage.slowestPartition.Store(new(a.partitions.reader.PartitionName(slowest)))
	return false
}

// watermarkStep is the greatest length that divides every window boundary after v; 1 if other times matter.
func watermarkStep(v *vertex, seen map[*vertex]bool) (step int64) {
	if seen[v] {
		return 0
	}
	seen[v] = true
	w, windowed := windowOf(v.Op)
	if v.waitsForWatermark() && !windowed || slices.ContainsFunc(plan.Expressions(v.Op), readsWatermark) {
		return 1
	}
	if w != nil {
		step = operator.GCD(w.Size, w.Step, w.Offset)
		if v.Input().Columns[w.Time].Type.Kind == types.KindTimestampLTZ {
			step = operator.GCD(step, calendar.Minute) // Zones move the boundaries by whole minutes.
		}
	}
	for _, next := range v.consumers {
		step = operator.GCD(step, watermarkStep(next, seen))
	}
	return step
}

// windowOf reports whether an operator acts only at fixed window boundaries. The window is nil if one upstream sets them.
// Leaving an operator out costs speed alone, since it then gets every watermark.
func windowOf(op plan.Op) (w *plan.Window, fixed bool) {
	switch op := op.(type) {
	case *plan.WindowTable:
		return &op.Window, op.Window.Kind != plan.Session
	case *plan.WindowAggregate:
		return op.Window, op.Window == nil || op.Window.Kind != plan.Session
	case *plan.Rank:
		return nil, op.Window != nil
	case *plan.Join:
		return nil, op.Windows != nil
	}
	return nil, false
}

func readsWatermark(e *expr.Expr) bool {
	return expr.Find(e, func(part *expr.Expr) bool { return part.IsCall("CURRENT_WATERMARK") }) != nil
}
