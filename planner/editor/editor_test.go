package editor_test

import (
	"strings"
	"testing"

	"sluice/planner"
	"sluice/planner/editor"
)

const tables = `CREATE TABLE t (id INT, name STRING, ts TIMESTAMP(3), WATERMARK FOR ts AS ts) WITH ('connector' = 'datagen');
CREATE TABLE keyed (name STRING PRIMARY KEY NOT ENFORCED, n BIGINT) WITH ('connector' = 'blackhole');
CREATE TABLE pair (a INT, b INT) WITH ('connector' = 'blackhole');
`

func TestCompletion(t *testing.T) {
	for typed, want := range map[string]string{
		"SELECT | FROM t":                                                "id",
		"SELECT a.n| FROM t a WHERE":                                     "name",
		"SELECT | FROM t WHERE id =":                                     "id",
		"SELECT id, | FROM t GROUP BY":                                   "id",
		"SELECT `na| FROM t":                                             "name",
		"SELECT * FROM k|":                                               "keyed",
		"SELECT UPPER(na| FROM t":                                        "name",
		"SELECT * FROM t WHERE CHAR_L|":                                  "CHAR_LENGTH",
		"INSERT INTO pair (|":                                            "a",
		"ALTER TABLE keyed DROP |":                                       "name",
		"CREATE TABLE u (at TIMESTAMP(3), e INT, PRIMARY KEY (e|":        "e",
		"CREATE TABLE u (n INT) WITH ('connector' = 'datagen', 'rows-p|": "rows-per-second",
		"SELECT id FROM t GROUP |":                                       "BY",
	} {
		before, after, _ := strings.Cut(tables+typed, "|")
		got, err := editor.Complete(planner.Request{SQL: before + after}, len(before))
		if err != nil || len(got.Items) == 0 || got.Items[0].Label != want {
			t.Errorf("%s offers %v, %v; want %s first", typed, got.Items[:min(3, len(got.Items))], err, want)
		}
	}
}
