package conformance

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"sluice/executor/local"
	"sluice/internal/sql/plan"
	"sluice/test/support/flinkcase"
)

// wide has a column of each layout before n, so that a condition on n passes over them all in a stored row.
const wide = `CREATE VIEW w AS SELECT id, k, ts,
	n > 9 AS flag,
	n / 3e0 AS ratio,
	CAST(NULLIF(n, 7) AS DECIMAL(38, 0)) * 1000000000000000000 AS huge,
	CAST('2024-01-01 00:00:00.123456789' AS TIMESTAMP(9)) + id * INTERVAL '1' SECOND AS fine,
	CAST(ROW(k, ARRAY[n, NULLIF(id, 3)]) AS ROW<s STRING, a ARRAY<INT>>) AS r,
	MAP[k, ARRAY[k, REPEAT(k, id)]] AS m,
	NULLIF(n, 5) AS n
FROM e;
CREATE VIEW counted AS SELECT k, MOD(n, 8) AS m, COUNT(*) AS c FROM e GROUP BY k, MOD(n, 8);`

func TestJoinConditionsAgreeWithBatchModeAtAnyBatchSize(t *testing.T) {
	queries := []string{
		"SELECT * FROM w a WHERE EXISTS (SELECT 1 FROM counted b WHERE a.k = b.k AND b.c > a.n)",
		"SELECT * FROM w a WHERE NOT EXISTS (SELECT 1 FROM counted b WHERE a.k = b.k AND b.c > a.n)",
		"SELECT * FROM counted a WHERE NOT EXISTS (SELECT 1 FROM w b WHERE a.k = b.k AND a.c > b.n)",
	}
	for _, kind := range []string{"INNER", "LEFT", "FULL"} {
		for _, rest := range []string{
			"w b ON a.k = b.k AND a.n > b.n + 25",
			"w b ON a.k = b.k AND CASE WHEN a.flag THEN a.r.a[1] > b.n + 25 ELSE CHAR_LENGTH(b.m[a.k][2]) < a.n END",
			`w b ON a.n = b.n AND a.id <> b.id
				AND b.ts BETWEEN a.ts - INTERVAL '4' SECOND AND a.ts + INTERVAL '9' SECOND AND a.ratio + b.n > 9`,
			"counted b ON a.k = b.k AND b.c > a.n",
		} {
			const columns = "a.id, a.flag, a.ratio, a.huge, a.fine, a.r, a.m, b.k"
			queries = append(queries, fmt.Sprintf("SELECT %s FROM w a %s JOIN %s", columns, kind, rest))
		}
	}
	tables := events(t, 1, 200) + wide
	for _, query := range queries {
		want := flinkcase.Run("SET 'execution.runtime-mode' = 'batch';"+tables+query, local.Options{})
		for _, size := range []int{1, 7, 1024} {
			got := flinkcase.Run(tables+query, local.Options{BatchSize: size})
			if difference := flinkcase.Difference("table", got, want); difference != "" || len(got.Table()) == 0 {
				t.Fatalf("%s at batch size %d: %s %v", query, size, difference, got.Error)
			}
		}
	}
}

func TestAJoinEmitsTheRowsBeforeOneThatFailsItsCondition(t *testing.T) {
	script := fileTable(t, "csv", "k INT, n INT", "1,1\n2,2\n3,3\n4,4\n") +
		"SELECT a.k FROM t a JOIN t b ON a.k = b.k AND 6 / (a.n + b.n - 6) <> 0"
	for _, size := range []int{1, 2, 1024} {
		var failure error
		got := changesOf(flinkcase.RunBy(script, local.Options{BatchSize: size}, func(d *plan.Dataflow, o local.Options) error {
			failure = local.Start(t.Context(), d, o).Wait()
			return nil // An answer with an error has no rows.
		}))
		if !strings.Contains(fmt.Sprint(failure), "division by zero") || !slices.Equal(got, []string{"+I 1", "+I 2"}) {
			t.Errorf("batch size %d gives %q, %v", size, got, failure)
		}
	}
}
