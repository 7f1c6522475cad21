package kafka

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"sluice/internal/connector"
	kafkaspec "sluice/internal/connector/kafka/spec"
	"sluice/internal/connector/spec"
	"sluice/internal/sql/plan"
)

// Message is a record as text.
type Message = connector.Message

// CreateTwin creates a twin's topics, where they are missing, with one partition so that their order is defined.
func CreateTwin(ctx context.Context, twin *plan.Table, env connector.Env) error {
	c, err := connect(ctx, twin.Options, env)
	if err != nil {
		return err
	}
	defer c.Close()
	for _, topic := range kafkaspec.Topics.Get(twin.Options) {
		if _, err := c.admin.CreateTopic(ctx, 1, -1, map[string]*string{"retention.ms": new("-1")}, topic); err != nil &&
			!errors.Is(err, kerr.TopicAlreadyExists) {
			return fmt.Errorf("creating topic %q: %w", topic, c.explain(err))
		}
	}
	return nil
}

// FillTwin copies a part of a table's topics to its twin's, byte for byte.
func FillTwin(ctx context.Context, original, twin *plan.Table, part plan.Part, env connector.Env) (int, error) {
	records, err := readPart(ctx, original.Options, env, part)
	for i, r := range records {
		records[i] = &kgo.Record{Topic: r.Topic + spec.TwinSuffix, Key: r.Key, Value: r.Value, Headers: r.Headers, Timestamp: r.Timestamp}
	}
	if err != nil {
		return 0, err
	}
	return len(records), produce(ctx, twin, records, env)
}

// Send writes messages to a table's first topic.
func Send(ctx context.Context, t *plan.Table, messages []Message, env connector.Env) error {
	records := make([]*kgo.Record, len(messages))
	for i, m := range messages {
		records[i] = (&kgo.Record{Topic: kafkaspec.Topics.Get(t.Options)[0]})
		if m.Key != nil {
			records[i].Key = []byte(*m.Key)
		}
		if m.Value != nil {
			records[i].Value = []byte(*m.Value)
		}
	}
	return produce(ctx, t, records, env)
}

func produce(ctx context.Context, t *plan.Table, records []*kgo.Record, env connector.Env) error {
	c, err := connect(ctx, t.Options, env, producerOptions(t.Options, 0)...)
	if err != nil {
		return err
	}
	defer c.Close()
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	return c.explain(c.ProduceSync(ctx, records...).FirstErr())
}

// RecentValues gives the values of the newest messages that options lead to.
func RecentValues(ctx context.Context, options spec.Options, count int64, env connector.Env) (values [][]byte, err error) {
	records, err := readPart(ctx, options, env, plan.Part{Rows: count, Latest: true})
	for _, r := range records {
		if r.Value != nil {
			values = append(values, r.Value)
		}
	}
	return values, err
}
