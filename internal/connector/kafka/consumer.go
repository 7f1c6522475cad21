package kafka

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"sluice/internal/connector"
	kafkaspec "sluice/internal/connector/kafka/spec"
	"sluice/internal/connector/spec"
	"sluice/internal/sql/plan"
)

// consumer reads partitions that it is given. It joins no group.
type consumer struct {
	*cluster
	// partitions are numbered in the order in which they were added, and open says which have more to come.
	partitions []partition
	spans      []span
	open       []bool
	fetched    [][]*kgo.Record
	// displaced says that some partition no longer has the place that was to be read next.
	displaced bool
	budget    *fetchBudget
}

// newConsumer makes one of so many that share the table's memory.
func newConsumer(ctx context.Context, options spec.Options, env connector.Env, consumers int) (*consumer, error) {
	budget := newFetchBudget(env.Memory, consumers)
	// Control records are kept, since the last offset of a partition may be one.
	opts := append(budget.options(), kgo.KeepControlRecords(), kgo.ConsumeResetOffset(kgo.NoResetOffset()))
	if kafkaspec.Isolation.Get(kafkaspec.ClientProperties(options)) == "read_committed" {
		opts = append(opts, kgo.FetchIsolationLevel(kgo.ReadCommitted()))
	}
	c, err := connect(ctx, options, env, opts...)
	return &consumer{cluster: c, budget: budget}, err
}

// Close gives the memory of the fetches back.
func (c *consumer) Close() {
	c.Client.Close()
	_ = c.budget.hold(0) // Giving back cannot fail.
}

// assign begins to read partitions. One that is known keeps its number.
func (c *consumer) assign(spans map[partition]span) {
	assigned := map[string]map[int32]kgo.Offset{}
	for p, s := range spans {
		if !slices.Contains(c.partitions, p) {
			c.partitions = append(c.partitions, p)
			c.spans = append(c.spans, span{})
			c.open = append(c.open, false)
		}
		number := slices.Index(c.partitions, p)
		s.topicID = c.topicIDs[p.topic]
		c.spans[number] = s
		c.open[number] = s.next < s.end
		if !c.open[number] {
			continue
		}
		if assigned[p.topic] == nil {
			assigned[p.topic] = map[int32]kgo.Offset{}
		}
		assigned[p.topic][p.number] = kgo.NewOffset().At(s.next)
		c.ResumeFetchPartitions(map[string][]int32{p.topic: {p.number}})
	}
	c.AddConsumePartitions(assigned)
}

// poll takes what the client has fetched, after a short wait at most.
func (c *consumer) poll(ctx context.Context) (err error) {
	ctx, cancel := connector.Poll(ctx, answerTimeout/2)
	defer cancel()
	c.PollFetches(ctx).EachPartition(func(p kgo.FetchTopicPartition) {
		switch {
		case errors.Is(p.Err, kerr.OffsetOutOfRange), errors.Is(p.Err, kerr.UnknownTopicID), errors.Is(p.Err, kerr.UnknownTopicOrPartition):
			c.displaced = true
		case p.Err != nil && !errors.Is(p.Err, ctx.Err()) && !errors.Is(p.Err, errFetchFull):
			err = fmt.Errorf("%v: %w", partition{p.Topic, p.Partition}, c.explain(p.Err))
		}
		if len(p.Records) == 0 {
			return
		}
		c.fetched = append(c.fetched, p.Records)
		s := &c.spans[slices.Index(c.partitions, partition{p.Topic, p.Partition})]
		s.written = p.HighWatermark
		if c.readsCommitted() {
			s.written = p.LastStableOffset
		}
	})
	return cmp.Or(err, c.budget.polled(c.Client))
}

// next gives at most so many records of one partition, with its number. It may give none, after a short wait.
func (c *consumer) next(ctx context.Context, limit int) (number int, records []*kgo.Record, err error) {
	if len(c.fetched) == 0 && c.displaced {
		return 0, nil, errDisplaced
	}
	if len(c.fetched) == 0 {
		err = c.poll(ctx)
	}
	if err != nil || len(c.fetched) == 0 {
		return 0, nil, err
	}
	// The partitions take turns, so that none runs far ahead in event time.
	records = c.fetched[0]
	c.fetched[0] = nil
	c.fetched = c.fetched[1:]
	if count := batchOf(records, limit); count < len(records) {
		c.fetched = append(c.fetched, records[count:])
		records = records[:count]
	}
	p := partition{records[0].Topic, records[0].Partition}
	number = slices.Index(c.partitions, p)
	s := &c.spans[number]
	s.next = min(records[len(records)-1].Offset+1, s.end)
	if s.next == s.end && c.open[number] {
		c.open[number] = false
		c.PauseFetchPartitions(map[string][]int32{p.topic: {p.number}})
	}
	return number, slices.DeleteFunc(records, func(r *kgo.Record) bool { return r.Attrs.IsControl() || r.Offset >= s.end }), nil
}

// readPart gives a part of a table's topics, in the order of the records' times.
func readPart(ctx context.Context, options spec.Options, env connector.Env, part plan.Part) (all []*kgo.Record, err error) {
	c, err := newConsumer(ctx, options, env, 1)
	if err != nil {
		return nil, err
	}
	defer c.Close()
	partitions, err := c.listPartitions(ctx)
	if err != nil {
		return nil, err
	}
	spans, err := c.findSpans(ctx, partitions, &part)
	if err != nil {
		return nil, err
	}
	// reached is the latest time of a partition so far, by which its records keep their order.
	reached := map[int]time.Time{}
	order := map[*kgo.Record]time.Time{}
	trim := func() {
		slices.SortStableFunc(all, func(a, b *kgo.Record) int { return order[a].Compare(order[b]) })
		if extra := len(all) - int(part.Rows); extra > 0 && part.Rows > 0 {
			from := int(part.Rows)
			if part.Latest {
				from = 0
			}
			for _, r := range all[from : from+extra] {
				delete(order, r)
			}
			all = slices.Delete(all, from, from+extra)
		}
	}
	c.assign(spans)
	for heard := time.Now(); slices.Contains(c.open, true); {
		number, records, err := c.next(ctx, math.MaxInt)
		err = cmp.Or(err, context.Cause(ctx))
		if err != nil {
			return nil, err
		}
		if len(records) > 0 {
			heard = time.Now()
		} else if time.Since(heard) > answerTimeout {
			return nil, c.explain(context.DeadlineExceeded)
		}
		for _, r := range records {
			if r.Timestamp.After(reached[number]) {
				reached[number] = r.Timestamp
			}
			all = append(all, r)
			order[r] = reached[number]
		}
		if len(all) > 2*int(part.Rows) {
			trim()
		}
	}
	trim()
	return all, nil
}
