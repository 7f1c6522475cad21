// Package kafka reads and writes Kafka topics, as the connectors kafka and upsert-kafka.
package kafka

import (
	"context"

	"sluice/internal/connector"
	kafkaspec "sluice/internal/connector/kafka/spec"
	"sluice/internal/connector/spec"
	"sluice/internal/sql/plan"
)

// Connectors are the registrations. They share one implementation, and an import gives a table of the first.
var Connectors = []connector.Connector{
	implement(kafkaspec.Connector, importer),
	implement(kafkaspec.Upsert, nil),
	implement(kafkaspec.LegacyUpsert, nil),
}

func implement(declaration *spec.Connector, importer *connector.Importer) connector.Connector {
	return connector.Connector{
		Spec:      declaration,
		NewSource: NewSource,
		NewSink:   NewSink,
		Check:     Check,
		Twins:     &connector.Twins{Create: createTwin, Fill: FillTwin, Send: Send},
		Importer:  importer,
	}
}

func createTwin(ctx context.Context, _, twin *plan.Table, env connector.Env) error {
	return CreateTwin(ctx, twin, env)
}
