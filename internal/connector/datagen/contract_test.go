package datagen_test

import (
	"strconv"
	"testing"

	"sluice/internal/connector/spec"
	"sluice/internal/data/vec"
	"sluice/internal/sql/types"
	"sluice/test/support/contract"
)

func TestContract(t *testing.T) {
	contract.Run(t, contract.Fixture{
		Connector: "datagen",
		NewTable: func(*testing.T, []types.Field) spec.Options {
			return spec.Options{"rows-per-second": "1000000000", "fields.id.kind": "sequence", "fields.id.start": "1", "fields.id.end": "1"}
		},
		Seed: func(_ *testing.T, table *contract.Table, rows *vec.Batch) {
			table.Options["fields.id.end"] = strconv.Itoa(rows.Len())
		},
		MakesUpValues: true,
	})
}
