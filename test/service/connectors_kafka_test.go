//go:build services

package service

import (
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	"sluice/test/support/testservice"
)

func TestRealKafkaWithTransactions(t *testing.T) {
	k, topic := realTopics(t, 1)
	producer := testservice.Kafka(t).Client(t, kgo.TransactionalID(topic[0]), kgo.DefaultProduceTopic(topic[0]))
	for _, value := range []string{"committed", "aborted", "open"} {
		equal(t, producer.BeginTransaction(), nil)
		equal(t, producer.ProduceSync(t.Context(), kgo.StringRecord(value)).FirstErr(), nil)
		if value != "open" {
			equal(t, producer.EndTransaction(t.Context(), value == "committed"), nil)
		}
	}
	for level, want := range map[string]string{"read_committed": "committed", "read_uncommitted": "aborted committed open"} {
		table := k.table("src", "s STRING", "topic="+topic[0], "format=raw", untilLatest, "properties.isolation.level="+level,
			"properties.group.id=new", "properties.auto.offset.reset=earliest")
		equal(t, printedValues(t, table, "SELECT s FROM src"), want)
	}
	failsPromptly(t, k.table("src", "s STRING", "topic=absent", "format=raw", fromEarliest)+discardAll, `topic "absent"`, "no such topic")
}

func TestRealKafkaGapLosesNoRetainedRecord(t *testing.T) {
	k, topic := realTopics(t, 1, 1)
	aGapLosesNoRetainedRecord(t, k, topic[0], topic[1])
}

func TestRealKafkaTopicMadeAgainIsReadFromItsStart(t *testing.T) {
	k, topic := realTopics(t, 1, 1)
	aTopicMadeAgainIsReadFromItsStart(t, k, topic[0], topic[1])
}

func TestRealKafkaMessagesFitTheirTopic(t *testing.T) {
	k, topic := realTopics(t, 1)
	messagesFitTheirTopic(t, k, topic[0]+"-")
}
