package kafka

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"sluice/internal/connector"
	kafkaspec "sluice/internal/connector/kafka/spec"
	"sluice/internal/connector/spec"
	"sluice/internal/data/vec"
	"sluice/internal/format"
	"sluice/internal/sql/plan"
)

type sink struct {
	op  *plan.Sink
	env connector.Env
}

// NewSink prepares writing to a topic.
func NewSink(op *plan.Sink, env connector.Env) (connector.Sink, error) {
	s := &sink{op, env}
	switch {
	case !kafkaspec.ExactlyOnce(op.Table.Options):
	case env.Checkpointed:
		return &transactionalSink{sink: s}, nil
	default:
		env.Warn("exactly-once needs checkpoints, and the job takes none; " +
			"it writes to Kafka without transactions, so a failure leaves what it has written")
	}
	return s, nil
}

// encoder turns the rows of a sink into records.
type encoder struct {
	op         *plan.Sink
	key, value half
	keys       format.Encoder
	values     format.Encoder
	topics     []string
	pattern    *regexp.Regexp
	// spare is room that the records to come are encoded into.
	spare []byte
}

func newEncoder(op *plan.Sink) (e *encoder, err error) {
	e = &encoder{op: op, topics: kafkaspec.Topics.Get(op.Table.Options)}
	e.key, e.value = halves(op.Table)
	if e.key.columns != nil {
		e.keys, err = format.NewEncoder(e.key.Config)
		if err != nil {
			return nil, err
		}
	}
	e.pattern, err = spec.WholeMatch(kafkaspec.TopicPattern.Get(op.Table.Options))
	if err == nil {
		e.values, err = format.NewEncoder(e.value.Config)
	}
	return e, err
}

func (e *encoder) half(with format.Encoder, name string, cols []*vec.Vector, i int, kind vec.RowKind) (message []byte, err error) {
	if with == nil || name == "raw" && cols[0].IsNull(i) {
		return nil, nil
	}
	if cap(e.spare) < 1<<10 {
		e.spare = make([]byte, 0, 64<<10)
	}
	message, err = with.Encode(e.spare, cols, i, kind)
	e.spare = message[len(message):]
	return slices.Clip(message), err
}

func (e *encoder) encode(b *vec.Batch, emit func(*kgo.Record)) (err error) {
	keys := b.Pick(nil, e.key.columns)
	values := b.Pick(nil, e.value.columns)
	connector := e.op.Table.Connector
	records := make([]kgo.Record, b.Len())
	for i, kind := range b.Kinds {
		if connector == kafkaspec.LegacyUpsertName && !kind.Adds() {
			continue
		}
		r := &records[i]
		r.Key, err = e.half(e.keys, e.key.Name, keys, i, vec.Insert)
		if err == nil && (connector != kafkaspec.UpsertName || kind.Adds()) {
			r.Value, err = e.half(e.values, e.value.Name, values, i, kind)
		}
		err = cmp.Or(err, e.address(r, b, i))
		if err != nil {
			return err
		}
		emit(r)
	}
	return nil
}

// address gives a record its topic and its metadata.
func (e *encoder) address(r *kgo.Record, b *vec.Batch, i int) error {
	for n, key := range e.op.Metadata {
		switch v := b.Cols[len(e.op.Table.Columns)+n]; {
		case v.IsNull(i):
		case key == "topic":
			r.Topic = string(v.BytesAt(i))
		case key == "timestamp":
			r.Timestamp = time.UnixMilli(v.Timestamps()[i].Millis)
		default:
			for h, end := v.Range(i); h < end; h++ {
				if !v.Child(0).IsNull(h) && !v.Child(1).IsNull(h) {
					r.Headers = append(r.Headers, kgo.RecordHeader{
						Key:   string(v.Child(0).BytesAt(h)),
						Value: bytes.Clone(v.Child(1).BytesAt(h)),
					})
				}
			}
		}
	}
	switch {
	case len(e.topics) == 1:
		r.Topic = e.topics[0]
	case r.Topic == "":
		return errors.New("a table with several topics needs the metadata 'topic' in each row")
	case !slices.Contains(e.topics, r.Topic) && !e.pattern.MatchString(r.Topic):
		return fmt.Errorf("a row names the topic %q, which is not one of the table's", r.Topic)
	}
	return nil
}

var codecs = map[string]kgo.CompressionCodec{
	"gzip":   kgo.GzipCompression(),
	"snappy": kgo.SnappyCompression(),
	"lz4":    kgo.Lz4Compression(),
	"zstd":   kgo.ZstdCompression(),
}

func producerOptions(options spec.Options, task int) []kgo.Opt {
	properties := kafkaspec.ClientProperties(options)
	opts := []kgo.Opt{ // By default a key goes where Java's client sends it.
		kgo.ProducerBatchCompression(codecs[kafkaspec.Compression.Get(properties)]),
		kgo.ProducerLinger(min(time.Duration(kafkaspec.Linger.Get(properties))*time.Millisecond, time.Minute)),
		kgo.ProducerBatchMaxBytes(int32(min(max(kafkaspec.MaxMessageBytes.Get(properties), 512), 100<<20))), // The client's own range.
		kgo.MaxBufferedRecords(1 << 16),
		kgo.MaxBufferedBytes(int(kafkaspec.BufferBytes.Get(properties))),
	}
	switch kafkaspec.Partitioner.Get(options) {
	case "round-robin":
		opts = append(opts, kgo.RecordPartitioner(kgo.RoundRobinPartitioner()))
	case "fixed":
		opts = append(opts, kgo.RecordPartitioner(kgo.BasicConsistentPartitioner(func(string) func(*kgo.Record, int) int {
			return func(_ *kgo.Record, partitions int) int { return task % partitions }
		})))
	}
	return opts
}

type writer struct {
	*cluster
	*encoder
	failure atomic.Pointer[error]
	// patience is how long a batch may wait for the brokers, unless the run is to wait their outage out.
	patience time.Duration
	waitsOut bool
	closing  sync.Once
	// room is the largest batch that the topics take, or 0 if the client makes none as large. unsent is an upper bound of the next.
	room, unsent int
}

func (s *sink) Open(ctx context.Context, task connector.Task) (connector.Writer, error) {
	w, err := s.newWriter(ctx, task.Index)
	if err != nil {
		return nil, err
	}
	return s.buffered(w), nil
}

func (s *sink) newWriter(ctx context.Context, task int, more ...kgo.Opt) (*writer, error) {
	e, err := newEncoder(s.op)
	if err != nil {
		return nil, err
	}
	options := s.op.Table.Options
	c, err := connect(ctx, options, s.env, append(producerOptions(options, task), more...)...)
	if err != nil {
		return nil, err
	}
	partitions, err := c.listPartitions(ctx)
	if err != nil {
		c.Close()
		return nil, err
	}
	w := &writer{cluster: c, encoder: e}
	w.patience = max(time.Duration(kafkaspec.DeliveryTimeout.Get(c.properties))*time.Millisecond, time.Second)
	_, chosen := c.properties[kafkaspec.DeliveryTimeout.Key]
	w.waitsOut = s.env.Patient && !chosen
	if limit := c.batchLimit(ctx, partitions); limit < kafkaspec.MaxMessageBytes.Get(c.properties) {
		w.room = int(limit)
	}
	return w, nil
}

// batchLimit is the least max.message.bytes of some partitions' topics. If the brokers do not tell, it is their default.
func (c *cluster) batchLimit(ctx context.Context, partitions []partition) int64 {
	const brokersDefault = 1<<20 + 12
	var topics []string
	for _, p := range partitions {
		topics = append(topics, p.topic)
	}
	ctx, cancel := context.WithTimeout(ctx, answerTimeout)
	defer cancel()
	described, _ := c.admin.DescribeTopicConfigs(ctx, slices.Compact(topics)...) // A writer need not have the right to ask.

	var limits []int64
	for _, topic := range described {
		for _, config := range topic.Configs {
			if limit, err := strconv.ParseInt(config.MaybeValue(), 10, 64); err == nil && config.Key == "max.message.bytes" {
				limits = append(limits, limit)
			}
		}
	}
	if limits == nil {
		return brokersDefault
	}
	return slices.Min(limits)
}

// makeRoom sends what is waiting if a record would make a batch of it too large. The client has one limit for a message
// and for a batch, and unlike Java's it does not split a batch that a broker refuses.
func (w *writer) makeRoom(ctx context.Context, r *kgo.Record) {
	const batchOverhead, recordFraming, headerOverhead = 128, 32, 10
	size := recordFraming + len(r.Key) + len(r.Value)
	for _, h := range r.Headers {
		size += headerOverhead + len(h.Key) + len(h.Value)
	}
	if w.unsent+size > w.room-batchOverhead {
		_ = w.Client.Flush(ctx) // It fails only with ctx, and then so does the record.
		w.unsent = 0
	}
	w.unsent += size
}

func (w *writer) settle(r *kgo.Record, err error) {
	if errors.Is(err, kerr.MessageTooLarge) {
		w.fail(fmt.Errorf(
			"a message of %d bytes is too large for topic %q; see 'properties.max.request.size' and the topic's max.message.bytes",
			len(r.Key)+len(r.Value), r.Topic))
	} else if err != nil {
		w.fail(fmt.Errorf("writing to topic %q: %w", r.Topic, w.explain(err)))
	}
}

func (w *writer) fail(err error) { w.failure.CompareAndSwap(nil, &err) }

func (w *writer) failed() error { return *cmp.Or(w.failure.Load(), new(error)) }

func (w *writer) Write(ctx context.Context, b *vec.Batch) error {
	d := w.beginDelivery()
	settle := func(r *kgo.Record, err error) {
		w.settle(r, err)
		d.settleOne()
	}
	err := w.encode(b, func(r *kgo.Record) {
		if w.room > 0 {
			w.makeRoom(ctx, r)
		}
		d.unsettled.Add(1)
		w.Produce(ctx, r, settle)
	})
	d.settleOne()
	return cmp.Or(err, w.failed())
}

func (w *writer) Flush(ctx context.Context, final bool) (err error) {
	if final {
		err = w.Client.Flush(ctx)
	}
	return cmp.Or(w.failed(), err)
}

func (w *writer) Close() error {
	w.closing.Do(w.Client.Close)
	return nil
}
