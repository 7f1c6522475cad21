package kafka

import (
	"strings"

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
	key.columns, value.columns = spec.KafkaLayout(t.Options, t.Columns, primaryKey)
	key.Name, key.Options = spec.FormatOf(t.Options, spec.KafkaKeyFormat)
	value.Name, value.Options = spec.FormatOf(t.Options, spec.KafkaValueFormat(t.Options))
	for _, i := range key.columns {
		c := t.Columns[i]
		c.Name = strings.TrimPrefix(c.Name, spec.KafkaKeyPrefix.Get(t.Options))
		key.Columns = append(key.Columns, c)
	}
	for _, i := range value.columns {
		value.Columns = append(value.Columns, t.Columns[i])
	}
	return key, value
}
