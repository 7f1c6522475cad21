package mysqlcdc_test

import (
	"testing"

	"sluice/internal/connector/spec"
	"sluice/internal/sql/types"
	"sluice/test/support/contract"
)

func TestContract(t *testing.T) {
	contract.Run(t, contract.Fixture{
		Connector: "mysql-cdc",
		Keyed:     true,
		NewTable: func(*testing.T, []types.Field) spec.Options { // It runs only on Flink, so nothing connects.
			return spec.Options{"hostname": "db.example", "username": "u", "password": "p", "database-name": "shop", "table-name": "t"}
		},
	})
}
