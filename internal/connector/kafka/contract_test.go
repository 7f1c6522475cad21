//go:build services

package kafka_test

import (
	"maps"
	"testing"

	"sluice/internal/connector/spec"
	"sluice/internal/sql/types"
	"sluice/test/support/contract"
	"sluice/test/support/testservice"
)

func TestMain(m *testing.M) {
	defer testservice.StopAll()
	m.Run()
}

// newTopic gives a NewTable whose tables have some more options.
func newTopic(more spec.Options) func(*testing.T, []types.Field) spec.Options {
	return func(t *testing.T, _ []types.Field) spec.Options {
		broker := testservice.Kafka(t)
		options := spec.Options{
			"properties.bootstrap.servers": broker.Addr,
			"topic":                        broker.NewTopic(t, 3),
			"scan.bounded.mode":            "latest-offset",
		}
		maps.Copy(options, more)
		return options
	}
}

var plainJSON = spec.Options{"format": "json", "scan.startup.mode": "earliest-offset", "sink.partitioner": "round-robin"}

func TestContract(t *testing.T) {
	contract.Run(t, contract.Fixture{Connector: "kafka", NewTable: newTopic(plainJSON)})
}

func TestUpsertContract(t *testing.T) {
	formats := spec.Options{"key.format": "json", "value.format": "json"}
	contract.Run(t, contract.Fixture{Connector: "upsert-kafka", Keyed: true, KeepsChanges: true, NewTable: newTopic(formats)})
}

func TestLegacyUpsertContract(t *testing.T) {
	contract.Run(t, contract.Fixture{Connector: "sluice-legacy-upsert-kafka", NewTable: newTopic(plainJSON)})
}
