package given_test

import (
	"testing"

	"sluice/internal/connector/given"
	givenspec "sluice/internal/connector/given/spec"
	"sluice/internal/connector/spec"
	"sluice/internal/data/vec"
	"sluice/internal/sql/types"
	"sluice/test/support/contract"
)

func TestContract(t *testing.T) {
	contract.Run(t, contract.Fixture{
		Connector: "sluice-rows",
		NewTable:  func(*testing.T, []types.Field) spec.Options { return nil },
		Seed: func(t *testing.T, table *contract.Table, rows *vec.Batch) {
			text, err := given.Encode(nil, rows, table.Columns)
			if err != nil {
				t.Fatal(err)
			}
			table.Options[givenspec.Rows] = string(text)
		},
		NoResume: "only debug runs read it, and they take no checkpoints",
	})
}
