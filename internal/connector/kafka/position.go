package kafka

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/twmb/franz-go/pkg/kadm"

	kafkaspec "sluice/internal/connector/kafka/spec"
)

// place is how far a partition has been read. A list of them is a reader's position, and a stored format.
type place struct {
	Topic     string `json:"topic"`
	Partition int32  `json:"partition"`
	Next      int64  `json:"next"`
	// End is where a bounded read stops.
	End *int64 `json:"end,omitempty"`
	// TopicID is absent in older checkpoints, and with brokers that give none.
	TopicID string `json:"topicId,omitempty"`
}

func (r *reader) Position() ([]byte, error) {
	places := []place{}
	for i, p := range r.partitions {
		s := r.spans[i]
		places = append(places, place{Topic: p.topic, Partition: p.number, Next: s.next, TopicID: s.topicID})
		if s.end != endless {
			places[i].End = &s.end
		}
	}
	return json.Marshal(places)
}

func spansAt(positions [][]byte) (map[partition]span, error) {
	spans := map[partition]span{}
	for _, stored := range positions {
		var places []place
		if err := json.Unmarshal(stored, &places); err != nil {
			return nil, err
		}
		for _, p := range places {
			spans[partition{p.Topic, p.Partition}] = span{next: p.Next, end: *cmp.Or(p.End, new(int64(endless))), topicID: p.TopicID}
		}
	}
	return spans, nil
}

func (s *source) Resume(positions [][]byte) (err error) {
	s.resumed, err = spansAt(positions)
	return err
}

// laterSpans says what is to be read of partitions once the job has begun: the rest of those that were
// being read, and the others from their start.
func (r *reader) laterSpans(ctx context.Context, found []partition, earlier map[partition]span) (map[partition]span, error) {
	earlier = maps.Clone(earlier)
	for p, s := range earlier {
		if r.isRecreated(p, s) {
			r.env.Warn(fmt.Sprintf("topic %q has been deleted and made again, so it is read from its start; "+
				"whatever had not been read of the earlier one is lost", p.topic))
			delete(earlier, p)
		}
	}
	first, err := r.offsets(ctx, found, "earliest-offset", 0, nil)
	if err != nil {
		return nil, err
	}
	written, err := r.offsets(ctx, found, uncommittedEnd, 0, nil)
	if err != nil {
		return nil, err
	}
	endMode := "unbounded"
	if r.bounded {
		endMode = kafkaspec.EndMode.Get(r.options)
	}
	// A bounded read keeps the ends that it first found.
	unsettled := slices.DeleteFunc(slices.Clone(found), func(p partition) bool {
		s, known := earlier[p]
		return r.bounded && known && s.end != endless
	})
	ends, err := r.ends(ctx, unsettled, endMode, kafkaspec.EndTime.Get(r.options))
	if err != nil {
		return nil, err
	}
	spans := map[partition]span{}
	for _, p := range found {
		s, known := earlier[p]
		if slices.Contains(unsettled, p) {
			s.end = ends[p]
		}
		switch {
		case !known:
			s.next = first[p]
		case s.next < s.end:
			s.next, err = r.withinLog(p, s.next, bounds{first[p], written[p]})
			if err != nil {
				return nil, err
			}
		}
		spans[p] = s
	}
	return spans, nil
}

// Acknowledge commits the offsets to the table's group, for those who watch its lag.
func (s *source) Acknowledge(ctx context.Context, positions [][]byte) error {
	options := s.scan.Table.Options
	group := kafkaspec.Group.Get(options)
	spans, err := spansAt(positions)
	if len(spans) == 0 || group == "" || !kafkaspec.CommitsOffsets.Get(kafkaspec.ClientProperties(options)) {
		return err
	}
	offsets := kadm.Offsets{}
	for p, read := range spans {
		offsets.AddOffset(p.topic, p.number, read.next, -1)
	}
	ctx, cancel := context.WithTimeout(ctx, answerTimeout)
	defer cancel()
	if err := s.withClient(ctx, func(c *cluster) error { return c.explain(c.admin.CommitAllOffsets(ctx, group, offsets)) }); err != nil {
		return fmt.Errorf("the offsets of group %q could not be committed, which does not harm the job: %w", group, err)
	}
	return nil
}

// withClient borrows a reader's connections, or makes new ones if all the readers have ended.
func (s *source) withClient(ctx context.Context, use func(*cluster) error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.clients) > 0 {
		if err := s.clients[0].ping(ctx); err != nil {
			return err
		}
		return use(s.clients[0])
	}
	c, err := connect(ctx, s.scan.Table.Options, s.env)
	if err != nil {
		return err
	}
	defer c.Close()
	return use(c)
}
