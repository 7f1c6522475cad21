//go:build services

package mysql_test

import (
	"fmt"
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

var columnTypes = map[types.Kind]string{
	types.KindVarChar:      "TEXT CHARACTER SET utf8mb4",
	types.KindVarBinary:    "BLOB",
	types.KindTimestamp:    "DATETIME(6)",
	types.KindTimestampLTZ: "TIMESTAMP(3) NULL",
}

func newTable(t *testing.T, columns []types.Field) spec.Options {
	kind, differs := columnTypes[columns[1].Type.Kind]
	if !differs {
		kind = columns[1].Type.String()
	}
	db := testservice.MySQL(t).NewDatabase(t)
	if _, err := db.Exec(fmt.Sprintf("CREATE TABLE t (id BIGINT PRIMARY KEY, v %s)", kind)); err != nil {
		t.Fatal(err)
	}
	options := db.Options()
	options["table-name"] = "t"
	return options
}

func TestContract(t *testing.T) {
	contract.Run(t, contract.Fixture{Connector: "jdbc", Keyed: true, NewTable: newTable, Lacks: types.Type.IsNested})
}
