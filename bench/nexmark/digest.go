package main

import (
	"context"
	"fmt"
	"strings"

	"sluice/bench/internal/race"
	"sluice/executor/local"
	"sluice/internal/oracle"
	"sluice/internal/vec"
	"sluice/planner"
)

const noRows = "no rows"

// sluiceDigest gives the last row of a digest's changelog.
func sluiceDigest(statements []string) string {
	digest := noRows
	result := race.Must(planner.Plan(planner.Request{SQL: strings.Join(statements, ";\n"), Mode: planner.Debug}))
	race.Check(local.Start(context.Background(), result.Dataflows[0], local.Options{Output: func(_ context.Context, _ string, b *vec.Batch) error {
		digest = fmt.Sprint(b.Cols[0].Int64s()[b.Len()-1], b.Cols[1].Int64s()[b.Len()-1])
		return nil
	}}).Wait())
	return digest
}

func flinkDigest(flink *oracle.Flink, statements []string) string {
	rows := race.Ask(flink, statements).Changes()
	if len(rows) == 0 {
		return noRows
	}
	return strings.Join(rows[len(rows)-1][1:], " ")
}

// compare runs each query's digest on both engines, and gives a verdict for each and the names of those that differ.
func compare(chosen []query) (verdicts map[string]string, differing []string) {
	flink := startFlink(*heap)
	defer flink.Close()
	verdicts = map[string]string{}
	for _, q := range chosen {
		if !q.comparable() {
			verdicts[q.name] = "not comparable"
			continue
		}
		theirs := flinkDigest(flink, q.digest(miniBatch))
		rows, _, _ := strings.Cut(theirs, " ")
		if verdicts[q.name] = rows + " equal"; theirs == noRows {
			verdicts[q.name] = "both empty"
		}
		for _, m := range q.modes() {
			if mine := sluiceDigest(q.digest(m)); mine != theirs {
				verdicts[q.name], differing = fmt.Sprintf("DIFFER: %s and %s", mine, theirs), append(differing, q.name)
				break
			}
		}
	}
	return verdicts, differing
}
