package secrets_test

import (
	"context"
	"strings"
	"testing"

	"sluice/control/secrets"
	"sluice/internal/base/fault"
	"sluice/internal/base/hosts"
	"sluice/planner"
)

// oneSecret has "db", which is bound to db.example.
type oneSecret struct{}

func (oneSecret) Hosts(context.Context, string) ([]string, error) { return []string{"db.example"}, nil }

func (oneSecret) Value(_ context.Context, name string) (string, []string, error) {
	if name != "db" {
		return "", nil, fault.NotFound.New("there is no secret %q", name)
	}
	return "it's real", []string{"db.example"}, nil
}

// sent gives all that Flink would get of a script, even of an invalid one, or else why it gets nothing.
func sent(t *testing.T, sql string, mode planner.Mode, limit hosts.Limit) (text string) {
	result, err := planner.Plan(planner.Request{SQL: sql, Mode: mode, Engine: planner.Flink})
	if err != nil {
		t.Fatal(err)
	}
	script, err := secrets.Policy{Source: oneSecret{}, Limit: limit}.Reveal(t.Context(), result.Script)
	if err != nil {
		return "refused: " + err.Error()
	}
	for i, st := range script.Statements {
		text += st.Text + ";\n"
		if strings.Contains(result.Script.Statements[i].Text, "real") {
			t.Errorf("the stored script has the secret: %s", st.Text)
		}
	}
	return text
}

const (
	tables = `CREATE TABLE t (s STRING) WITH ('connector' = 'jdbc', 'url' = 'jdbc:mysql://db.example/d', 'table-name' = 't',
		'username' = 'u', 'password' = '${secret:db}');
		CREATE TABLE o (s STRING) WITH ('connector' = 'blackhole');`
	copyRows = "INSERT INTO o SELECT s FROM t"
	lake     = "CREATE CATALOG lake WITH ('type' = 'paimon', 'warehouse' = '/lake');"
	login    = "CREATE CATALOG c WITH ('type' = 'jdbc', 'default-database' = 'd', 'base-url' = 'jdbc:mysql://db.example', " +
		"'username' = 'u', 'password' = '${secret:db}');"
	other = "('url' = 'jdbc:mysql://other.example/d')"
)

func TestWhatFlinkGetsOfASecret(t *testing.T) {
	const real, bound, unfit = "'password' = 'it''s real'", "refused: other.example:3306 may not be reached", "refused: this script " +
		"cannot use named secrets"
	for _, c := range [][2]string{
		{tables + copyRows, real},
		{tables + copyRows + " /*+ OPTIONS('table-name' = 'u') */", real},
		{
			tables + "CREATE VIEW v AS SELECT s FROM t /*+ OPTIONS('url' = 'jdbc:mysql://db.example/e') */; INSERT INTO o SELECT s FROM v",
			real,
		},
		{tables + copyRows + " WHERE ('password' = '${secret:db}')", "WHERE ('password' = '${secret:db}')"},
		{tables + "INSERT INTO o VALUES ('a')", "'password' = '${secret:db}'"},
		{tables + lake + "CREATE TABLE lake.d.x (s STRING); INSERT INTO lake.d.x SELECT s FROM t", real},
		{tables + login + "INSERT INTO o SELECT s FROM c.d.x", real},
		{`CREATE TABLE t (s STRING) WITH ('connector.type' = 'jdbc', 'connector.url' = 'jdbc:mysql://db.example/d', 'connector.table' = 't',
			'connector.username' = 'u', 'connector.password' = '${secret:db}'); INSERT INTO t VALUES ('a')`, real},
		{strings.Replace(tables, ":db}", ":absent}", 1) + copyRows, `refused: there is no secret "absent"`},

		{tables + copyRows + " /*+ OPTIONS" + other + " */", bound},
		{tables + copyRows + " /*+ OPTIONS" + other + ", OPTIONS('url' = 'jdbc:mysql://db.example/d') */", bound},
		{tables + "INSERT INTO t /*+ OPTIONS" + other + " */ VALUES ('a')", bound},
		{tables + "ALTER TABLE t SET " + other + ";" + copyRows, bound},
		{tables + "CREATE TABLE u WITH " + other + " LIKE t;" + copyRows, bound},
		{tables + login + "ALTER CATALOG c SET ('base-url' = 'jdbc:mysql://other.example');" + copyRows, bound},
		{
			tables + "ALTER TABLE t SET ('url' = 'jdbc:mysql://db.example/d?socksProxyHost=other.example');" + copyRows,
			"cannot tell where option 'url' leads",
		},
		{
			"CREATE TABLE f (s STRING) WITH ('connector' = 'faker', 'token' = '${secret:db}'); INSERT INTO f VALUES ('a')",
			"refused: these options name no host",
		},

		{tables + login + "INSERT INTO o SELECT s FROM c.d.x /*+ OPTIONS" + other + " */", unfit},
		{
			tables + login + "CREATE TABLE n WITH ('password' = 'p') LIKE t; SELECT s FROM n /*+ OPTIONS" + other +
				" */; INSERT INTO o SELECT s FROM c.d.x /*+ OPTIONS" + other + " */", unfit,
		},
		{
			tables + login + "CREATE TABLE n WITH ('password' = 'p') LIKE t; SELECT s FROM n /*+ OPTIONS" + other +
				" */; INSERT INTO c.d.x /*+ OPTIONS" + other + " */ VALUES ('a')", unfit,
		},
		{tables + login + "CREATE TABLE u WITH " + other + " LIKE c.d.x; INSERT INTO o SELECT s FROM u", unfit},
		{tables + lake + "CREATE TABLE lake.d.x LIKE t;" + copyRows, unfit},
		{tables + lake + "CREATE TABLE lake.d.x (s STRING) WITH ('password' = '${secret:db}');" + copyRows, unfit},
		{tables + "COMPILE PLAN '/plan.json' FOR " + copyRows + ";" + copyRows, unfit},
		{tables + "SET 'table.sql-dialect' = 'hive';" + copyRows, unfit},
		{tables + copyRows + "; INSERT INTO o SELECT novel syntax here FROM t", unfit},
	} {
		if got := sent(t, c[0], planner.Job, nil); !strings.Contains(got, c[1]) {
			t.Errorf("%s\ngives %s\nwant %s", c[0], got, c[1])
		}
	}
	if got := sent(t, tables+"INSERT INTO t VALUES ('a')", planner.Debug, nil); strings.Contains(got, "real") ||
		strings.Contains(got, "refused") {
		t.Errorf("a debug run's sink needs no secret: %s", got)
	}
}

func TestTheHostsOfAJobForFlinkAreLimited(t *testing.T) {
	limit := hosts.Limit{{Patterns: []string{"db.example:3306"}}}
	typed := strings.Replace(tables, "${secret:db}", "p", 1)
	for sql, refused := range map[string]bool{
		typed + copyRows: false,
		typed + "CREATE TABLE unused WITH " + other + " LIKE t;" + copyRows:                            false,
		typed + copyRows + " /*+ OPTIONS" + other + " */":                                              true,
		typed + copyRows + " /*+ OPTIONS('url' = 'jdbc:mysql://db.example:22/d') */":                   true,
		typed + "INSERT INTO o SELECT novel syntax here FROM t /*+ OPTIONS" + other + " */":            true,
		typed + lake + "INSERT INTO o SELECT s FROM lake.d.x /*+ OPTIONS" + other + " */":              true,
		typed + "CREATE MODEL m WITH ('provider' = 'p', 'endpoint' = 'https://m.example');" + copyRows: true,
		typed + "CREATE CATALOG h WITH ('type' = 'iceberg', 'uri' = 'thrift://h.example');" + copyRows: true,
	} {
		if got := sent(t, sql, planner.Job, limit); strings.Contains(got, "may not be reached") != refused {
			t.Errorf("%s\ngives %s", sql, got)
		}
	}
}
