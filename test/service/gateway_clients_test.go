//go:build services

package service

import (
	"io"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sluice/test/support/testservice"
)

// runOutside runs another project's program in a folder that is also its home, and gives what it said.
func runOutside(t *testing.T, home, program string, args ...string) (string, error) {
	command := exec.CommandContext(t.Context(), program, args...)
	command.Dir = home
	command.Env = append(os.Environ(), "HOME="+home, "DO_NOT_TRACK=1", "FLINK_CONF_DIR="+home)
	testservice.DieWithParent(command)
	said, err := command.CombinedOutput()
	_, _ = watched(t, "an outside client's output", io.Discard).Write(said)
	return string(said), err
}

func TestDbtSeedsBuildsAndTests(t *testing.T) {
	t.Parallel()
	s := serve(t, brisk...)
	home := t.TempDir()
	address := must(url.Parse(s.url))
	for name, content := range map[string]string{
		".dbt/profiles.yml": "config: {send_anonymous_usage_stats: false, use_colors: false}\nshop: {target: dev, " +
			"outputs: {dev: {type: flink, host: 127.0.0.1, port: " +
			address.Port() + ", session_name: dbt, database: default_catalog, schema: default_database}}}",
		"dbt_project.yml": "{name: shop, version: 1.0.0, config-version: 2, profile: shop,\n" +
			"seeds: {+pre-hook: \"SET 'table.dml-sync' = 'true'\", +connector_properties: {connector: filesystem, format: csv, path: '" +
			s.files + "/orders'}},\n" +
			"models: {+connector_properties: {connector: filesystem, format: csv, path: '" + s.files + "/totals'}}}",
		"seeds/orders.csv": "customer,amount\nann,5\nbo,7\nann,30\n",
		"models/totals.sql": "{{ config(materialized='table', execution_config={'pipeline.name': 'totals by dbt'}) }}\nSELECT " +
			"customer, SUM(amount) AS total FROM {{ ref('orders') }} GROUP BY customer",
		"tests/none_owes.sql": "SELECT * FROM {{ ref('totals') }} WHERE total < 0",
		"tests/none_buys.sql": "{{ config(severity='warn') }}\nSELECT * FROM {{ ref('totals') }} WHERE total > 0",
	} {
		path := filepath.Join(home, name)
		equal(t, os.MkdirAll(filepath.Dir(path), 0o700), nil)
		writeFile(t, path, content)
	}
	said, err := runOutside(t, home, testservice.Install(t, "dbt")+"/bin/dbt", "build")
	if err != nil {
		t.Fatalf("%v: %s", err, said)
	}
	contains(t, said, "PASS none_owes", "WARN 2 none_buys", "ERROR=0")
	equal(t, s.expect(200, "GET jobs?state=finished", nil).names(), []string{"totals by dbt", "orders"})
	equal(t, slices.Sorted(slices.Values(s.debug(script("SELECT * FROM totals")).rows)), []string{"+I ann 35", "+I bo 7"})
}

// flinkClientJars is the class path of Flink's SQL client.
func flinkClientJars(t *testing.T) string {
	flink := testservice.Install(t, "flink-2.2")
	return strings.Join([]string{
		flink + "/lib/*", flink + "/opt/flink-sql-client-2.2.0.jar", testservice.Install(t, "sql-gateway") + "/*",
	}, ":")
}

func TestFlinkSQLClientCreatesInsertsAndQueries(t *testing.T) {
	s := serve(t, append([]string{withLogin + "}"}, brisk...)...).logIn("admin", adminPassword)
	home := t.TempDir()
	t.Setenv("FLINK_REST_CLIENT_HEADERS", "Authorization:Bearer "+s.newToken(object{"workspace": "default"}))
	writeFile(t, filepath.Join(home, "config.yaml"), "jobmanager.rpc.address: 127.0.0.1\nrest.address: 127.0.0.1\nparallelism.default: 1\n")
	first := writeFile(t, filepath.Join(home, "init.sql"),
		"SET 'sql-client.execution.result-mode' = 'tableau';\nSET 'table.dml-sync' = 'true';\nCREATE DATABASE shop;\nUSE shop;\n")
	main := writeFile(t, filepath.Join(home, "main.sql"), file("orders", "customer STRING, amount DECIMAL(9, 2)", s.files+"/orders", "csv")+
		"INSERT INTO orders VALUES ('ann', 5), ('bo', 7);\nEXECUTE STATEMENT SET BEGIN\nINSERT INTO orders VALUES ('ann', 30);\nEND;\n"+
		"SELECT COUNT(*) AS n FROM orders;\nSET 'execution.runtime-mode' = 'batch';\nSELECT customer, SUM(amount) AS total FROM orders "+
		"GROUP BY customer;\n"+
		allTypes+";\nDESCRIBE orders;\nSHOW JOBS;\nSELECT amout FROM orders;\n")
	said, _ := runOutside(t, home, "java", "-XX:TieredStopAtLevel=1", "-cp", flinkClientJars(t), "org.apache.flink.table.client.SqlClient",
		"gateway", "-e", strings.TrimPrefix(s.url, "http://"), "-i", first, "-f", main, "-hist", filepath.Join(home, "history"))
	contains(t, strings.Join(strings.Fields(said), " "), "| -U | 2 | | +U | 3 |", "| ann | 35.00 |", "| bo | 7.00 |", "| x'0102' |",
		"| amount | DECIMAL(9, 2) | TRUE |", "| orders | FINISHED |", `did you mean "amount"?`)
	equal(t, len(s.expect(200, "GET jobs?state=finished", nil).Items), 2)
}

// Flink's JDBC driver is a thin layer over this executor, which reads pages as JSON.
func TestFlinkClientLibraryReadsTypedValues(t *testing.T) {
	said, err := runOutside(t, t.TempDir(), "java", "-XX:TieredStopAtLevel=1", "-cp", flinkClientJars(t),
		must(filepath.Abs("testdata/ReadTyped.java")),
		serve(t).url, allTypes)
	if err != nil {
		t.Fatalf("%v: %s", err, said)
	}
	contains(t, said,
		`+I[true, 1, 9007199254740993, 1.5, NaN, 100.25, a"b, [1, 2], 2031-05-06, 07:08:09, 2031-05-06T07:08:09.120, `+
			`1970-01-01T00:00:00Z, [1, null], {a, b=c=d}, +I[1, b], null]`)
}

func TestGatewaySessionRunsOnACluster(t *testing.T) {
	server := serve(t, brisk...)
	server.expect(201, "POST clusters", object{"name": "main", "type": "flink", "url": testservice.Flink(t).URL})
	t.Cleanup(func() { cancelAll(t) })
	s := server.openSession(object{
		"sluice.cluster":                        "main",
		"execution.target":                      "local",
		"execution.checkpointing.savepoint-dir": "file://" + t.TempDir(),
	})
	s.ok("CREATE DATABASE d", "USE d", "CREATE TEMPORARY VIEW v AS SELECT 2.50 AS price, TIMESTAMP '2031-05-06 07:08:09.120' AS sold",
		"CREATE TEMPORARY TABLE ticks (n INT) WITH ('connector' = 'datagen', 'rows-per-second' = '10')",
		"CREATE TABLE nowhere (n INT) WITH ('connector' = 'blackhole')")
	equal(t, s.rows("SELECT * FROM v"), `INSERT [2.50,"2031-05-06T07:08:09.12"]`)
	_, last := s.fetch("INSERT INTO nowhere SELECT n FROM ticks", "JSON")
	equal(t, s.await("jobs/"+last.JobID, "running").get("cluster"), any("main"))
	contains(t, s.rows("STOP JOB '"+last.JobID+"' WITH SAVEPOINT"), "/savepoint-")
}
