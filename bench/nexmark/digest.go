package main

import (
	"context"
	"fmt"
	"strings"

	"sluice/bench/internal/race"
	"sluice/executor/local"
	"sluice/internal/data/vec"
	"sluice/planner"
	"sluice/test/support/oracle"
)

const noRows = "no rows"

// sluiceDigest gives the last row of a digest's changelog.
func sluiceDigest(statements []string) string {
	digest := noRows
	result := race.Must(planner.Plan(planner.Request{SQL: strings.Join(statements, ";\n"), Mode: planner.Debug}))
	keepLast := func(_ context.Context, _ string, b *vec.Batch) error {
		digest = fmt.Sprint(b.Cols[0].Int64s()[b.Len()-1], b.Cols[1].Int64s()[b.Len()-1])
		return nil
	}
	race.Check(local.Start(context.Background(), result.Dataflows[0], local.Options{Output: keepLast}).Wait())
	return digest
}

func flinkDigest(flink *oracle.Flink, statements []string) string {
	rows := race.Ask(flink, statements).Changes()
	if len(rows) == 0 {
		return noRows
	}
	return strings.Join(rows[len(rows)-1][1:], " ")
}

// compare runs a query's digest on both engines, and on Sluice in each mode.
func compare(flink *oracle.Flink, q query) (verdict string, agree bool) {
	theirs := flinkDigest(flink, q.digest(miniBatch))
	if !q.comparable() {
		return "not comparable", true
	}
	for _, m := range q.modes() {
		if mine := sluiceDigest(q.digest(m)); mine != theirs {
			return fmt.Sprintf("DIFFER: %s and %s", mine, theirs), false
		}
	}
	if theirs == noRows {
		return "both empty", true
	}
	rows, _, _ := strings.Cut(theirs, " ")
	return rows + " equal", true
}
