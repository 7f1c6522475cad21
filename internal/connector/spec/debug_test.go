package spec

import "testing"

func TestTwinLeavesTheTableAlone(t *testing.T) {
	table := Options{ConnectorName.Key: "jdbc", JDBCURL.Key: "jdbc:mysql://host/shop", JDBCTable.Key: "t", "sluice.sink.before.1": "TRUNCATE t"}
	if twin := jdbcTwin(table, TwinRequest{}).Options; JDBCTable.Get(twin) != "t_debug" || len(JDBCBeforeWrite.All(twin)) > 0 {
		t.Errorf("writing the twin would change the table: %v", twin)
	}
	table[JDBCQuery.Key] = "SELECT * FROM t"
	if twin := jdbcTwin(table, TwinRequest{}); twin != nil {
		t.Errorf("a query's twin would read the table: %v", twin)
	}
}
