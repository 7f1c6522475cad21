package kafka

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"sluice/internal/connector"
	kafkaspec "sluice/internal/connector/kafka/spec"
	"sluice/internal/connector/spec"
	"sluice/internal/data/vec"
	"sluice/internal/sql/plan"
)

type source struct {
	scan *plan.Scan
	env  connector.Env
	// resumed is nil unless the source goes on from a checkpoint.
	resumed map[partition]span

	// clients are those of the open readers. None is closed while mu is held.
	mu      sync.Mutex
	clients []*cluster
}

// NewSource prepares the scan of topics.
func NewSource(scan *plan.Scan, env connector.Env) (connector.Source, error) {
	return &source{scan: scan, env: env}, nil
}

func (s *source) Open(ctx context.Context, task connector.Task) (connector.Reader, error) {
	d, err := newDecoder(s.scan, s.env)
	if err != nil {
		return nil, err
	}
	t := s.scan.Table
	if t.Part != nil {
		r := &partReader{decoder: d}
		if task.Index == 0 {
			r.records, err = readPart(ctx, t.Options, s.env, *t.Part)
		}
		return r, err
	}
	c, err := newConsumer(ctx, t.Options, s.env, task.Count)
	if err != nil {
		return nil, err
	}
	r := &reader{consumer: c, decoder: d, source: s, task: task, bounded: t.Bounded}
	if err := r.discover(ctx, true); err != nil {
		c.Close()
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.clients = append(s.clients, c.cluster)
	return r, nil
}

// partReader gives records that have been read already.
type partReader struct {
	*decoder
	records []*kgo.Record
}

func (r *partReader) Read(_ context.Context, b *vec.Batch, limit int) error {
	some := r.records[:batchOf(r.records, limit)]
	r.records = r.records[len(some):]
	if len(some) == 0 {
		return io.EOF
	}
	return r.decode(some, b)
}

func (r *partReader) Close() error { return nil }

type reader struct {
	*consumer
	*decoder
	source  *source
	task    connector.Task
	bounded bool

	// last is the partition that the last rows came from.
	last       int
	discovered time.Time
	measured   time.Time
	lag        int64
	// lockedOut is set once the brokers no longer let the reader in.
	lockedOut error
}

// owns deals a topic's partitions out in turn, starting at a task that depends on the topic.
func (r *reader) owns(p partition) bool {
	return (int(vec.Hash([]byte(p.topic))>>33)+int(p.number))%r.task.Count == r.task.Index
}

// checkSpecific refuses an offset for a partition that the topic lacks: the one that was meant would be read in full.
func checkSpecific(options spec.Options, all []partition) error {
	if kafkaspec.StartMode.Get(options) != "specific-offsets" {
		return nil
	}
	for number := range kafkaspec.StartOffsets.Get(options) {
		if p := (partition{kafkaspec.Topics.Get(options)[0], number}); !slices.Contains(all, p) {
			return fmt.Errorf("'%s' names %v, which does not exist", kafkaspec.StartOffsets.Key, p)
		}
	}
	return nil
}

// discover takes on the partitions that are this task's. Those that come later are read from their start.
func (r *reader) discover(ctx context.Context, first bool) error {
	r.discovered = time.Now()
	found, err := r.listPartitions(ctx)
	if first && err == nil && r.source.resumed == nil {
		err = checkSpecific(r.options, found)
	}
	found = slices.DeleteFunc(found, func(p partition) bool { return !r.owns(p) || slices.Contains(r.partitions, p) })
	if err != nil || len(found) == 0 {
		return err
	}
	var spans map[partition]span
	if first && r.source.resumed == nil {
		spans, err = r.findSpans(ctx, found, nil)
	} else {
		spans, err = r.laterSpans(ctx, found, r.source.resumed)
	}
	if err == nil {
		r.assign(spans)
	}
	return err
}

func (r *reader) Read(ctx context.Context, b *vec.Batch, limit int) (err error) {
	if r.bounded && !r.displaced && !slices.Contains(r.open, true) {
		return io.EOF
	}
	if every := kafkaspec.Discovery.Get(r.options); !r.bounded && every > 0 && time.Since(r.discovered) > every {
		r.tolerate(r.discover(ctx, false))
	}
	if time.Since(r.measured) > answerTimeout/2 {
		r.measure(ctx)
	}
	if r.lockedOut != nil {
		return r.lockedOut
	}
	var records []*kgo.Record
	r.last, records, err = r.next(ctx, limit)
	if errors.Is(err, errDisplaced) {
		err = r.reposition(ctx)
		if _, final := errors.AsType[connector.Final](err); !final && !r.bounded {
			r.tolerate(err)
			connector.Pause(ctx, connector.PollInterval)
			return nil
		}
	}
	if err != nil {
		return err
	}
	return r.decode(records, b)
}

// tolerate reports a failure that the client will get over if the brokers come back.
func (r *reader) tolerate(err error) {
	if _, lasting := errors.AsType[loginFailure](err); lasting {
		r.lockedOut = err
		return
	}
	r.source.env.ReportOutage(r, err)
	if err != nil {
		r.source.env.Warn(err.Error() + "; the job waits for it")
	}
}

// measure finds how far behind the reader is, and so also notices brokers that are gone.
func (r *reader) measure(ctx context.Context) {
	var ends map[partition]int64
	listed, err := r.listPartitions(ctx)
	if err == nil {
		r.noticeChanges(listed)
		ends, err = r.offsets(ctx, r.partitions, "latest-offset", 0, nil)
	}
	r.measured = time.Now()
	if ctx.Err() != nil {
		return
	}
	r.tolerate(err)
	if err != nil || r.displaced {
		return
	}
	var lag int64
	for i, p := range r.partitions {
		r.spans[i].written = max(r.spans[i].written, ends[p])
		lag += max(min(ends[p], r.spans[i].end)-r.spans[i].next, 0)
	}
	r.source.env.Count(connector.Lag, lag-r.lag)
	r.lag = lag
}

func (r *reader) Partitions() (last int, open []bool) { return r.last, r.open }

func (r *reader) Behind(number int) bool {
	s := r.spans[number]
	return s.next < s.written
}

func (r *reader) PartitionName(number int) string { return r.partitions[number].String() }

func (r *reader) Close() error {
	r.source.mu.Lock()
	r.source.clients = slices.DeleteFunc(r.source.clients, func(c *cluster) bool { return c == r.cluster })
	r.source.mu.Unlock()
	r.source.env.ReportOutage(r, nil)
	r.consumer.Close()
	return nil
}
