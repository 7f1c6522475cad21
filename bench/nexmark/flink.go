package main

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"fmt"
	"log"

	"sluice/bench/internal/race"
	"sluice/internal/oracle"
)

// tuning is how Flink runs each query best, up to a number of events. -calibrate finds it.
type tuning struct {
	Events  int
	Queries map[string]setup
}

type setup struct {
	HeapMiB int
	Mode    mode
}

//go:embed flink.json
var tuned []byte

// startFlink fixes the heap's size, as Flink's own scripts do, and takes the collector with the best throughput.
func startFlink(heap string, flags ...string) *oracle.Flink {
	return race.Must(oracle.Start("64m", append(flags, "-Xms"+heap, "-Xmx"+heap, "-XX:+UseParallelGC")...))
}

// onWarmFlink measures a query in a JVM of its own, which has run it once before.
func onWarmFlink(q query) race.Cost {
	var t tuning
	race.Check(json.Unmarshal(tuned, &t))
	best, known := t.Queries[q.name]
	size := fmt.Sprint(best.HeapMiB, "m")
	if !known || *events > t.Events {
		log.Printf("flink.json does not cover %s at %d events, so Flink may be slower or larger than it need be; see -calibrate", q.name, *events)
		best.Mode, size = cmp.Or(best.Mode, plain), *heap
	}
	flink := startFlink(size)
	defer flink.Close()
	job := q.job(*cores, best.Mode)
	race.Ask(flink, job)
	return q.median(func() race.Cost { return race.OnFlink(flink, job) })
}
