package mysqlspec

import (
	"testing"

	jdbcspec "sluice/internal/connector/jdbc/spec"
	"sluice/internal/connector/spec"
)

func TestTwinLeavesTheTableAlone(t *testing.T) {
	twinOf := jdbcspec.Declare([]*jdbcspec.Dialect{Dialect}).Twin
	table := spec.Options{"url": "jdbc:mysql://host/shop", "table-name": "t", "sluice.sink.before.1": "TRUNCATE t"}
	twin := twinOf(table, spec.TwinRequest{}).Options
	if twin["table-name"] != "t_debug" || len(jdbcspec.BeforeWrite.All(twin)) > 0 {
		t.Errorf("writing the twin would change the table: %v", twin)
	}

	table["sluice.scan.query"] = "SELECT * FROM t"
	if twin := twinOf(table, spec.TwinRequest{}); twin != nil {
		t.Errorf("a query's twin would read the table: %v", twin)
	}
}
