package kafka

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"sluice/internal/connector"
	kafkaspec "sluice/internal/connector/kafka/spec"
	"sluice/internal/connector/spec"
)

// errDisplaced says that the log no longer has the place that was to be read next.
var errDisplaced = errors.New("records were deleted from the topic while it was being read")

// bounds are the offsets that a partition has now: from first, and before end.
type bounds struct{ first, end int64 }

// withinLog gives the offset at which to read on, for one that the log may no longer have. No record is passed over
// unless the table allows that, and then the gap is counted.
func (c *cluster) withinLog(p partition, next int64, log bounds) (int64, error) {
	if next >= log.first && next <= log.end {
		return next, nil
	}
	if kafkaspec.OffsetReset.Get(c.properties) == "none" {
		return 0, connector.Final{Cause: fmt.Errorf(
			"%v no longer has the records that were to be read next, from offset %d; it has those from %d to %d; "+
				"to go on without them, set 'properties.auto.offset.reset' = 'earliest'", p, next, log.first, log.end)}
	}

	moved := log.first
	if kafkaspec.SkipsToLatest(c.options) {
		moved = log.end
	}
	if next > log.end {
		c.env.Warn(fmt.Sprintf("%v ends at offset %d, before the %d that was to be read next; it is read from %d", p, log.end, next, moved))
		return moved, nil
	}
	c.env.Count(spec.MissedRecords.Counter, moved-next)
	c.env.Warn(fmt.Sprintf("%v has a gap: offset %d was to be read next, but is deleted; "+
		"%d records are passed over, and it is read from %d",
		p, next, moved-next, moved))
	return moved, nil
}

// isRecreated reports whether a span is of an earlier topic of the same name. Brokers before 2.8 give topics no id.
func (c *cluster) isRecreated(p partition, s span) bool {
	now := c.topicIDs[p.topic]
	return s.topicID != "" && now != "" && now != s.topicID
}

// noticeChanges marks the reader as displaced if a topic has been made anew, or has got back a partition that it had lost.
func (r *reader) noticeChanges(listed []partition) {
	for i, p := range r.partitions {
		isBack := !r.open[i] && r.spans[i].next < r.spans[i].end && slices.Contains(listed, p)
		r.displaced = r.displaced || isBack || r.isRecreated(p, r.spans[i])
	}
}

// reposition finds each partition's place again, as a restore from a checkpoint does.
func (r *reader) reposition(ctx context.Context) error {
	known := map[partition]span{}
	var topics []string
	for i, p := range r.partitions {
		known[p] = r.spans[i]
		topics = append(topics, p.topic)
	}
	r.PurgeTopicsFromClient(topics...) // The client never takes up a topic's new id by itself.

	listed, err := r.listPartitions(ctx)
	if err != nil {
		return err
	}
	listed = slices.DeleteFunc(listed, func(p partition) bool { return !r.owns(p) })
	spans, err := r.laterSpans(ctx, listed, known)
	if err != nil {
		return err
	}
	for i, p := range r.partitions { // One that is not listed is gone. Should it come back, it is read from its start.
		r.open[i] = false
		r.spans[i] = span{end: r.spans[i].end, topicID: r.topicIDs[p.topic]}
	}
	r.displaced = false
	r.assign(spans)
	return nil
}
