package kafka

import (
	"strings"

	kafkaspec "sluice/internal/connector/kafka/spec"
	"sluice/internal/connector/spec"
	"sluice/internal/format"
	"sluice/internal/sql/plan"
)

// half is a message's key or its value.
type half struct {
	format.Config
	// columns are the table's that it holds.
	columns []int
}

// halves gives the layout of a table's messages. The key has no columns if it is not used.
func halves(t *plan.Table) (key, value half) {
	var primaryKey []string
	for _, i := range t.PrimaryKey {
		primaryKey = append(primaryKey, t.Columns[i].Name)
	}
	key.columns, value.columns = kafkaspec.Layout(t.Options, t.Columns, primaryKey)
	key.Name, key.Options = spec.FormatOf(t.Options, kafkaspec.KeyFormat)
	value.Name, value.Options = spec.FormatOf(t.Options, kafkaspec.ValueFormat(t.Options))
	for _, i := range key.columns {
		c := t.Columns[i]
		c.Name = strings.TrimPrefix(c.Name, kafkaspec.KeyPrefix.Get(t.Options))
		key.Columns = append(key.Columns, c)
	}
	for _, i := range value.columns {
		value.Columns = append(value.Columns, t.Columns[i])
	}
	return key, value
}
