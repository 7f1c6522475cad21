package kafka

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"

	kafkaspec "sluice/internal/connector/kafka/spec"
	"sluice/internal/sql/plan"
)

// span is the offsets of a partition that are to be read: from next, and before end.
type span struct {
	next, end int64
	// written is how far the partition is known to reach.
	written int64
	// topicID tells the topic from a later one of its name. It is empty if it is not known.
	topicID string
}

const endless = math.MaxInt64

// uncommittedEnd is latest-offset, counting open transactions whatever the isolation level.
const uncommittedEnd = "uncommitted-end"

// offsets looks up one offset of each partition, in one of the connector's modes. It is -1 where there is none.
func (c *cluster) offsets(
	ctx context.Context,
	all []partition,
	mode string,
	millis int64,
	specific map[int32]int64,
) (map[partition]int64, error) {
	ctx, cancel := context.WithTimeout(ctx, answerTimeout)
	defer cancel()
	for {
		// A group's coordinator or a partition's leader may be on its way, for longer than the client waits.
		found, err := c.askOffsets(ctx, all, mode, millis, specific)
		if !kerr.IsRetriable(err) {
			return found, c.explain(err)
		}
		select {
		case <-time.After(answerTimeout / 50):
		case <-ctx.Done():
			return found, c.explain(err)
		}
	}
}

func (c *cluster) askOffsets(
	ctx context.Context,
	all []partition,
	mode string,
	millis int64,
	specific map[int32]int64,
) (map[partition]int64, error) {
	found, topics := map[partition]int64{}, []string{}
	for _, p := range all {
		found[p] = -1
		topics = append(topics, p.topic)
	}
	var listed kadm.ListedOffsets
	var err error
	topics = slices.Compact(topics)
	switch {
	case len(all) == 0:
	case mode == "earliest-offset":
		listed, err = c.admin.ListStartOffsets(ctx, topics...)
	case mode == "latest-offset" && c.readsCommitted():
		listed, err = c.admin.ListCommittedOffsets(ctx, topics...)
	case mode == "latest-offset", mode == uncommittedEnd:
		listed, err = c.admin.ListEndOffsets(ctx, topics...)
	case mode == "timestamp":
		listed, err = c.admin.ListOffsetsAfterMilli(ctx, millis, topics...)
	case kafkaspec.Group.Get(c.options) != "": // Flink fills in specific offsets with the group's.
		var committed kadm.OffsetResponses
		committed, err = c.admin.FetchOffsets(ctx, kafkaspec.Group.Get(c.options))
		if errors.Is(err, kerr.GroupIDNotFound) {
			err = nil
		}
		err = cmp.Or(err, committed.Error())
		committed.Each(func(o kadm.OffsetResponse) { found[partition{o.Topic, o.Partition}] = o.At })
	}
	listed.Each(func(o kadm.ListedOffset) { found[partition{o.Topic, o.Partition}] = o.Offset })
	if mode == "specific-offsets" && len(all) > 0 {
		for number, offset := range specific {
			found[partition{topics[0], number}] = offset
		}
	}
	return found, cmp.Or(err, listed.Error())
}

func (c *cluster) readsCommitted() bool {
	return kafkaspec.Isolation.Get(c.properties) == "read_committed"
}

// ends gives where the read of each partition stops: at its present end, if the mode finds no other.
func (c *cluster) ends(ctx context.Context, all []partition, mode string, millis int64) (map[partition]int64, error) {
	if mode == "unbounded" {
		ends := map[partition]int64{}
		for _, p := range all {
			ends[p] = endless
		}
		return ends, nil
	}
	ends, err := c.offsets(ctx, all, mode, millis, kafkaspec.EndOffsets.Get(c.options))
	if err != nil {
		return nil, err
	}
	lacking := slices.DeleteFunc(slices.Clone(all), func(p partition) bool { return ends[p] >= 0 })
	present, err := c.offsets(ctx, lacking, "latest-offset", 0, nil)
	for _, p := range lacking {
		ends[p] = present[p]
	}
	return ends, err
}

// findSpans says what is to be read of each partition: the part, if there is one, or else what the options say.
func (c *cluster) findSpans(ctx context.Context, all []partition, part *plan.Part) (map[partition]span, error) {
	o := c.options
	startMode := kafkaspec.StartOf(o)
	startTime := kafkaspec.StartTime.Get(o)
	endMode := kafkaspec.EndMode.Get(o)
	endTime := kafkaspec.EndTime.Get(o)
	if part != nil {
		startMode = "timestamp"
		startTime = part.From
		endMode = "timestamp"
		endTime = part.To
		if part.To == 0 {
			endMode = "latest-offset"
		}
	}
	if startMode == "timestamp" && startTime == 0 {
		startMode = "earliest-offset"
	}
	starts, err := c.offsets(ctx, all, startMode, startTime, kafkaspec.StartOffsets.Get(o))
	if err != nil {
		return nil, err
	}
	ends, err := c.ends(ctx, all, endMode, endTime)
	look := func(mode string) (found map[partition]int64) {
		if err == nil {
			found, err = c.offsets(ctx, all, mode, 0, nil)
		}
		return found
	}
	// These come second, so that a start in a growing partition is not beyond its end.
	first := look("earliest-offset")
	last := look("latest-offset")
	written := look(uncommittedEnd)
	if err != nil {
		return nil, err
	}
	given := startMode == "specific-offsets" || startMode == "group-offsets"
	spans := map[partition]span{}
	for _, p := range all {
		s := span{next: starts[p], end: ends[p], written: last[p]}
		switch {
		case s.next >= 0 && !given:
		case s.next >= 0:
			s.next, err = c.withinLog(p, s.next, bounds{first[p], written[p]})
			if err != nil {
				return nil, err
			}
		case kafkaspec.SkipsToLatest(o) || startMode == "timestamp":
			s.next = last[p]
		case kafkaspec.OffsetReset.Get(c.properties) == "earliest" || startMode == "specific-offsets":
			s.next = first[p]
		default:
			return nil, fmt.Errorf("the group %q has no offset for %v; set 'properties.auto.offset.reset' or 'scan.startup.mode'",
				kafkaspec.Group.Get(o), p)
		}
		if part != nil && part.Latest { // The newest of the topic may all be in this partition.
			s.next = max(s.next, s.end-part.Rows)
		} else if part != nil && part.Rows > 0 {
			s.end = min(s.end, s.next+part.Rows)
		}
		spans[p] = s
	}
	return spans, nil
}
