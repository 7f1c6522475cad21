package testservice

import (
	"context"
	"fmt"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
)

// KafkaBroker is a running Kafka broker. It creates no topic unasked.
type KafkaBroker struct {
	*Process
	// Addr is its host and port.
	Addr string
}

var sharedKafka = shared("kafka", startKafka)

// Kafka returns the package's shared broker.
func Kafka(t Owner) *KafkaBroker {
	t.Helper()
	return must(t, sharedKafka)
}

func startKafka(s *site) (*KafkaBroker, error) {
	ports, err := FreePorts(2)
	if err != nil {
		return nil, err
	}
	k := &KafkaBroker{Addr: "127.0.0.1:" + ports[0]}
	k.Process = s.add("kafka", k.ready, "kafka.sh", s.dir, ports[0], ports[1])
	return k, start(k.Process)
}

func (k *KafkaBroker) ready(ctx context.Context) error {
	client, err := kgo.NewClient(kgo.SeedBrokers(k.Addr), kgo.RequestRetries(0))
	if err != nil {
		return err
	}
	defer client.Close()
	return client.Ping(ctx)
}

// Client returns a client that is closed when the test ends.
func (k *KafkaBroker) Client(t Owner, options ...kgo.Opt) *kgo.Client {
	t.Helper()
	client := must(t, func() (*kgo.Client, error) { return kgo.NewClient(append(options, kgo.SeedBrokers(k.Addr))...) })
	t.Cleanup(client.Close)
	return client
}

// NewTopic creates a topic for one test, and returns its name.
func (k *KafkaBroker) NewTopic(t Owner, partitions int32) string {
	t.Helper()
	name := fmt.Sprintf("test%d", lastName.Add(1))
	admin := kadm.NewClient(k.Client(t))
	if _, err := admin.CreateTopic(t.Context(), partitions, 1, nil, name); err != nil {
		t.Fatal(err)
	}
	// The controller answers before the broker has heard of the topic.
	for t.Context().Err() == nil {
		if ends, err := admin.ListEndOffsets(t.Context(), name); err == nil && ends.Error() == nil && len(ends[name]) == int(partitions) {
			break
		}
		time.Sleep(20 * time.Millisecond)
	}
	return name
}
