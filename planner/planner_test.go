package planner_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"sluice/internal/sql/diag"
	"sluice/internal/sql/syntax"
	"sluice/planner"
)

const tables = `CREATE TABLE t (id INT, name STRING, ts TIMESTAMP(3), WATERMARK FOR ts AS ts) WITH ('connector' = 'datagen');
CREATE TABLE keyed (name STRING PRIMARY KEY NOT ENFORCED, n BIGINT) WITH ('connector' = 'blackhole');
CREATE TABLE pair (a INT, b INT) WITH ('connector' = 'blackhole');
`

func plan(t *testing.T, request planner.Request) *planner.Result {
	t.Helper()
	result, err := planner.Plan(request)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// found lists the diagnostics of a severity, each as its code and the text that it marks.
func found(t *testing.T, sql string, severity diag.Severity) (marks []string) {
	t.Helper()
	for _, d := range plan(t, planner.Request{SQL: sql}).Diagnostics {
		if d.Severity == severity {
			marks = append(marks, string(d.Code)+" "+sql[d.Span.Start:d.Span.End])
		}
	}
	return marks
}

func TestEveryErrorAndNoKnockOn(t *testing.T) {
	for sql, want := range map[string][]string{
		"SELECT nme + 1, idd FROM t; SELECT * FROM absent": {"unknown_column nme", "unknown_column idd",
			"unknown_table absent"},
		"CREATE VIEW v AS SELECT nme FROM t; SELECT x FROM v": {"unknown_column nme"},
		"SELECT id AS value, nme FROM t": {"reserved_word value",
			"unknown_column nme"},
		"SELECT id，nme FROM t":                         {"syntax_error ，", "unknown_column nme"},
		"ALTER TABLE t ADD x INTT; SELECT x, y FROM t": {"unknown_type INTT", "unknown_column y"},
		"CREAT TABLE u (a INT); SELECT * FROM u":       {"syntax_error CREAT"},
		"CREATE DATABSE d; USE d":                      {"syntax_error DATABSE"},
		"EXECUTE STATEMENT SET BEGIN INSERT INTO u VALUES (1); INSERT INTO pair SELEC 1; END": {"unknown_table u", "syntax_error SELEC"},
		"CREATE VIEW v AS SELECT 1 AS a; ALTER VIEW v AS SELECT * FROM v":                     {"invalid_view AS SELECT * FROM v"},
	} {
		if diff := cmp.Diff(want, found(t, tables+sql, diag.Error)); diff != "" {
			t.Errorf("%s\n%s", sql, diff)
		}
	}
}

func TestFixesMendTheScript(t *testing.T) {
	for _, sql := range []string{
		"SELECT nme FROM t", "SELECT * FROM keyd", "SELECT UPER(name) FROM t", "SELECT id AS value FROM t",
		"SELECT id，name FROM t", "SELEC 1",
		"SELECT id, FROM t", `SELECT "a" FROM t`, "SELECT 1 FROM t WHERE id != 1", "SELECT id FROM t LIMIT 1, 2",
		"SELECT id > 1 && id < 3 FROM t",
		"CREATE TABLE u (d DATETIME)", "CREATE TABLE u (n INT AUTO_INCREMENT)", "SELECT /*+ BRODCAST(t) */ id FROM t",
		"CREATE TABLE u (n INT) WITH ('connector' = 'datagen', 'rows-per-secnd' = '1'); SELECT * FROM u",
	} {
		script := strings.Replace(tables, "'blackhole'", "'datagen'", 1) + sql
		all := plan(t, planner.Request{SQL: script}).Diagnostics
		i := slices.IndexFunc(all, func(d diag.Diagnostic) bool { return d.Severity == diag.Error && d.Fix != nil })
		if i < 0 {
			t.Errorf("%s has no fix: %+v", sql, all)
		} else if fix := all[i].Fix; found(t, script[:fix.Span.Start]+fix.Text+script[fix.Span.End:], diag.Error) != nil {
			t.Errorf("%s is not mended by %q", sql, fix.Text)
		}
	}
	inVariable := plan(t, planner.Request{SQL: tables + "SELECT ${x} FROM t", Variables: map[string]string{"x": "idd + 1"}})
	if fix := inVariable.Diagnostics[0].Fix; fix != nil {
		t.Errorf("a variable is replaced by %q", fix.Text)
	}
}

func TestWarningsOfRegret(t *testing.T) {
	const ttl = "SET 'table.exec.state.ttl' = '1 h';"
	for sql, want := range map[string]string{
		"SELECT name, COUNT(*) FROM t GROUP BY name":                             "endless_state",
		"SELECT COUNT(DISTINCT name) FROM t":                                     "endless_state",
		"SELECT COUNT(*) OVER (PARTITION BY name ORDER BY ts) FROM t":            "endless_state",
		"SELECT /*+ STATE_TTL('a' = '1d') */ 1 FROM t a JOIN t b ON a.id = b.id": "endless_state",
		ttl + "SELECT name, COUNT(*) FROM t GROUP BY name":                       "",
		ttl + "INSERT INTO keyed SELECT name, COUNT(*) FROM t GROUP BY name":     "",
		ttl + "INSERT INTO keyed SELECT name, COUNT(*) FROM t GROUP BY name, id": "sink_key_mismatch",
		"INSERT INTO pair SELECT id AS b, id + 1 AS a FROM t":                    "swapped_columns",
		"SELECT DATE_FORMAT(ts, '%Y-%m-%d') FROM t":                              "invalid_arguments",
		"CREATE TABLE u (n INT) WITH ('password' = '******')":                    "invalid_option_value",
		"SET 'table.exec.mini-batch.enabled' = 'true'; SELECT id FROM t":         "invalid_setting",
		"CALL sys.compact('t')":                                                  "unverified",
	} {
		if code, _, _ := strings.Cut(strings.Join(found(t, tables+sql, diag.Warning), " "), " "); code != want {
			t.Errorf("%s warns of %q, want %q", sql, code, want)
		}
	}
}

func TestAStoredViewReadsNothingTemporary(t *testing.T) {
	const sql = "CREATE TEMPORARY VIEW a AS SELECT 1; CREATE VIEW b AS SELECT * FROM a"
	if plan(t, planner.Request{SQL: sql, Mode: planner.Execute}).Valid() || !plan(t, planner.Request{SQL: sql}).Valid() {
		t.Fatal("the view should be valid in a script, and refused by the catalog")
	}
}

func TestOnlyEqualWorkIsShared(t *testing.T) {
	const setup = `CREATE TABLE dim (id INT, n INT) WITH ('connector' = 'jdbc', 'url' = 'jdbc:mysql://127.0.0.1/d', 'table-name' = 'dim');
		CREATE VIEW low AS SELECT * FROM dim WHERE n < 5; CREATE VIEW high AS SELECT * FROM dim WHERE n > 5;`
	lookUp := func(table string) string {
		return "SELECT n FROM t JOIN " + table + " FOR SYSTEM_TIME AS OF PROCTIME() AS d ON t.id = d.id;"
	}
	for _, c := range []struct {
		sql, operator string
		want          int
	}{
		{lookUp("low") + lookUp("low"), "LookupJoin", 1},
		{lookUp("low") + lookUp("high"), "LookupJoin", 2},
		{lookUp("dim") + lookUp("dim /*+ OPTIONS('table-name' = 'other') */"), "LookupJoin", 2},
		{"SELECT * FROM t; SET 'table.exec.source.idle-timeout' = '1 s'; SELECT * FROM t", "Watermark", 2},
	} {
		text := planner.Explain(plan(t, planner.Request{SQL: tables + setup + c.sql}).Dataflows[0]).Text
		if strings.Count(text, c.operator+"(") != c.want {
			t.Errorf("%s should have %d of %s:\n%s", c.sql, c.want, c.operator, text)
		}
	}
}

func TestShowJarsListsWhatWasAdded(t *testing.T) {
	rows := plan(t, planner.Request{SQL: "ADD JAR 'a.jar'; ADD JAR 'https://u:p@h/b.jar'; REMOVE JAR 'a.jar'; SHOW JARS"}).Outputs[0].Rows
	if diff := cmp.Diff([][]*string{{new("https://u:******@h/b.jar")}}, rows); diff != "" {
		t.Fatal(diff)
	}
}

func TestFormatKeepsCommentsAndVariables(t *testing.T) {
	got, _ := syntax.Format("select a, -- why\n b from t where d=${d} and x=1 group by a,b")
	if diff := cmp.Diff("SELECT\n  a, -- why\n  b\nFROM t\nWHERE d = ${d} AND x = 1\nGROUP BY a, b\n", got); diff != "" {
		t.Fatal(diff)
	}
}

func TestLineageAndExplain(t *testing.T) {
	result := plan(t, planner.Request{
		SQL: tables +
			"CREATE VIEW v AS SELECT name AS who, id FROM t WHERE ts IS NOT NULL; " +
			"INSERT INTO keyed SELECT who, SUM(id) FROM v GROUP BY who",
	})
	lineage := result.Lineage()[0]
	var traced []string
	for _, column := range lineage.Columns {
		for _, origin := range column.Origins {
			traced = append(traced, column.Name+" < "+origin.Table.Name+"."+origin.Column)
		}
	}
	if diff := cmp.Diff([]string{"name < t.name", "n < t.id"}, traced); diff != "" ||
		!slices.ContainsFunc(lineage.Conditions, func(o planner.Origin) bool {
			return o.Column == "ts"
		}) {
		t.Error(diff, lineage.Conditions)
	}
	operators := planner.Explain(result.Dataflows[0]).Operators
	aggregate := operators[slices.IndexFunc(operators, func(o planner.Operator) bool { return strings.Contains(o.Name, "Aggregate") })]
	if operators[0].Changelog != "I" || !strings.Contains(aggregate.Changelog, "UA") || aggregate.Chain == operators[0].Chain {
		t.Errorf("%+v", operators)
	}
}

func TestConnectorDiscovery(t *testing.T) {
	const kafka = "'connector.type' = 'kafka', 'connector.topic' = 't', 'connector.properties.bootstrap.servers' = 'b', " +
		"'connector.properties.group.id' = 'g', 'format.type' = 'json'"
	for options, want := range map[string]string{
		"'connector' = 'kafak'":                               "unknown_connector",
		"'connector' = 'datagen', 'connector.type' = 'kafka'": "ambiguous_connector",
		"'connector' = 'datagen', 'fields.m.max' = '1'":       "unknown_option",
		"'connector' = 'datagen', 'fields.n.max' = 'x'":       "invalid_option_value",
		"'connector' = 'filesystem', 'format' = 'csv'":        "missing_option",
		kafka: "'connector' = 'kafka', 'format' = 'json'",
	} {
		all := plan(t, planner.Request{SQL: "CREATE TABLE u (n INT) WITH (" + options + "); SELECT * FROM u"}).Diagnostics
		if len(all) == 0 || string(all[0].Code) != want && !strings.Contains(all[0].Hint, want) {
			t.Errorf("%s gives %+v, want %s", options, all, want)
		}
	}
}
