package kafka

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"

	"sluice/internal/connector"
	kafkaspec "sluice/internal/connector/kafka/spec"
	"sluice/internal/connector/spec"
)

// inferredFrom is how many of a topic's latest messages an import looks at.
const inferredFrom = 200

var importer = &connector.Importer{
	Forms: []connector.ImportForm{{
		ID:    "kafka",
		Title: "Kafka topic",
		Hint:  "The columns are inferred from the topic's latest JSON messages.",
		Fields: []connector.ImportField{
			{Key: kafkaspec.Servers.Key, Label: "Brokers", Placeholder: "kafka-1:9092,kafka-2:9092", Required: true},
			{Key: kafkaspec.Topics.Key, Label: "Topic", Required: true},
		},
		Named: true,
	}},
	Accepts:  func(options spec.Options) bool { return options[kafkaspec.Topics.Key] != "" },
	Needs:    "a topic",
	Discover: discover,
}

func discover(ctx context.Context, request connector.ImportRequest, env connector.Env) ([]*connector.Definition, error) {
	messages, err := RecentValues(ctx, request.Options, inferredFrom, env)
	if err != nil {
		return nil, err
	}
	name := request.Options[kafkaspec.Topics.Key]
	if len(request.Names) > 0 {
		name = request.Names[0]
	}
	table, err := inferTable(name, messages, request.Options)
	if err != nil {
		return nil, err
	}
	return []*connector.Definition{table}, nil
}

// inferTable defines a table that can read all of some JSON messages.
func inferTable(name string, messages [][]byte, options spec.Options) (*connector.Definition, error) {
	root := &shape{}
	skipped := 0
	for _, message := range messages {
		message = bytes.TrimSpace(message)
		if json.Valid(message) && message[0] == '{' {
			root.add(message, 0)
		} else {
			skipped++
		}
	}
	if len(root.names) == 0 {
		return nil, fmt.Errorf("none of the topic's %d latest messages is a JSON object with members", len(messages))
	}

	defaults := spec.Options{
		spec.ConnectorName.Key:  kafkaspec.Name,
		kafkaspec.Format.Key:    "json",
		kafkaspec.StartMode.Key: "earliest-offset",
	}
	table := connector.NewDefinition(name, defaults, options)
	if skipped > 0 {
		table.Warnf("%d of the %d latest messages are no JSON objects; to pass over such, set 'json.ignore-parse-errors'",
			skipped, len(messages))
	}
	for _, member := range root.names {
		t := root.members[member].sqlType(member, table.Warnf)
		table.Columns = append(table.Columns, connector.Column{Name: member, Type: t})
	}
	return table, nil
}
