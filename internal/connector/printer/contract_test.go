package printer_test

import (
	"regexp"
	"testing"

	"sluice/internal/connector/spec"
	"sluice/internal/sql/types"
	"sluice/test/support/contract"
)

var printedRow = regexp.MustCompile(`(?m)^\+I\[\d+, `)

func TestContract(t *testing.T) {
	contract.Run(t, contract.Fixture{
		Connector: "print",
		NewTable:  func(*testing.T, []types.Field) spec.Options { return nil },
		CountWritten: func(_ *testing.T, table *contract.Table) int {
			return len(printedRow.FindAll(table.Stdout.Bytes(), -1))
		},
	})
}
