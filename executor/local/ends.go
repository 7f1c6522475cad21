package local

import (
	"context"
	"encoding/json"
	"io"

	"sluice/executor/local/internal/operator"
	"sluice/internal/connector"
	"sluice/internal/data/vec"
	"sluice/internal/sql/expr"
	"sluice/internal/sql/fn"
	"sluice/internal/sql/plan"
)

// values is the source of VALUES, and its only reader.
type values struct {
	rows [][]*expr.Expr
	env  fn.Env
	next int
}

func (v *values) Position() ([]byte, error) { return json.Marshal(v.next) }

func (v *values) Resume(positions [][]byte) error { return json.Unmarshal(positions[0], &v.next) }

func (v *values) Open(context.Context, connector.Task) (connector.Reader, error) { return v, nil }

func (v *values) Close() error { return nil }

func (v *values) Read(_ context.Context, b *vec.Batch, limit int) error {
	for ; b.Len() < limit; v.next++ {
		if v.next >= len(v.rows) {
			return io.EOF
		}
		program, err := expr.Compile(v.env, v.rows[v.next]...)
		if err != nil {
			return err
		}
		fields, err := program.Eval(nil, 1)
		if err != nil {
			return err
		}
		b.AppendFrom(&vec.Batch{Cols: fields, Kinds: []vec.RowKind{vec.Insert}}, 0)
	}
	return nil
}

func newSink(s *stage, op *plan.Sink, instance connector.Task) (operator.Operator, error) {
	if s.sink == nil {
		return clientSink{task: s.task, name: op.Output}, nil
	}
	writer, err := s.sink.Open(s.task.ctx, instance)
	return tableSink{task: s.task, writer: writer, ledger: s.env.Ledger}, err
}

// clientSink hands rows to the run's Output.
type clientSink struct {
	*task
	name string
}

func (s clientSink) Process(_ int, b *vec.Batch) error {
	if s.job.opts.Output == nil {
		return nil
	}
	s.job.outputMu.Lock()
	defer s.job.outputMu.Unlock()
	return s.job.opts.Output(s.ctx, s.name, b)
}

// tableSink writes rows through a connector.
type tableSink struct {
	*task
	writer connector.Writer
	ledger *connector.Ledger
}

func (s tableSink) Process(_ int, b *vec.Batch) error {
	s.ledger.Wrote(b.Size())
	return s.writer.Write(s.ctx, b)
}

// Tick comes before each Process too, so both stop once the run is fenced out.
func (s tableSink) Tick(int64) error { return s.flush(false) }

func (s tableSink) flush(final bool) error {
	if err := s.job.held(); err != nil {
		return err
	}
	return s.writer.Flush(s.ctx, final)
}

func (s tableSink) Advance(watermark int64) error {
	if follower, ok := s.writer.(connector.WatermarkFollower); ok {
		follower.Advance(watermark)
	}
	if watermark != operator.EndOfTime {
		return nil
	}
	return s.flush(true)
}

func (s tableSink) Close() error {
	if closer, ok := s.writer.(io.Closer); ok {
		return closer.Close()
	}
	return nil
}

func newLookupJoin(s *stage, op *plan.LookupJoin) (operator.Operator, error) {
	lookup, err := connector.NewLookup(s.task.ctx, &op.Scan, (&plan.Join{Keys: op.Keys}).RightKeys(), s.env)
	if err != nil {
		return nil, err
	}
	return operator.NewLookupJoin(&s.ctx, op, lookup)
}
