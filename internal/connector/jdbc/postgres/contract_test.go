//go:build services

package postgres_test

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
	types.KindTinyInt:      "smallint",
	types.KindFloat:        "real",
	types.KindDouble:       "float8",
	types.KindVarChar:      "text",
	types.KindVarBinary:    "bytea",
	types.KindTimestampLTZ: "timestamptz",
	types.KindArray:        "int[]",
}

func newTable(t *testing.T, columns []types.Field) spec.Options {
	kind, differs := columnTypes[columns[1].Type.Kind]
	if !differs {
		kind = columns[1].Type.String()
	}
	db := testservice.PostgreSQL(t).NewDatabase(t)
	if _, err := db.Exec(fmt.Sprintf("CREATE TABLE t (id bigint PRIMARY KEY, v %s)", kind)); err != nil {
		t.Fatal(err)
	}
	options := db.Options()
	options["table-name"] = "t"
	return options
}

func TestContract(t *testing.T) {
	lacks := func(t types.Type) bool { return t.IsNested() && t.Kind != types.KindArray }
	contract.Run(t, contract.Fixture{Connector: "jdbc", Keyed: true, NewTable: newTable, Lacks: lacks})
}
