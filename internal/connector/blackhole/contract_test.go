package blackhole_test

import (
	"testing"

	"sluice/internal/connector/spec"
	"sluice/internal/sql/types"
	"sluice/test/support/contract"
)

func TestContract(t *testing.T) {
	contract.Run(t, contract.Fixture{
		Connector: "blackhole",
		NewTable:  func(*testing.T, []types.Field) spec.Options { return nil },
	})
}
