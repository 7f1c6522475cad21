package main

import (
	"flag"
	"strings"
	"syscall"
	"testing"
	"time"

	"sluice/bench/internal/race"
	"sluice/executor/local"
	"sluice/planner"
)

var profiled = flag.String("mode", string(plain), "the mode to profile in")

func cpuTime() time.Duration {
	var usage syscall.Rusage
	race.Check(syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// BenchmarkQueries runs Sluice alone and in this process, for -cpuprofile and -memprofile.
func BenchmarkQueries(b *testing.B) {
	dir := b.TempDir()
	race.Must(generate(dir, *seed, *events, *cores))
	for _, q := range queries(dir) {
		b.Run(q.name, func(b *testing.B) {
			script := strings.Join(q.job(*cores, mode(*profiled)), ";\n")
			flow := race.Must(planner.Plan(planner.Request{SQL: script, Mode: planner.Job})).Dataflows[0]
			before := cpuTime()
			for b.Loop() {
				race.Check(local.Start(b.Context(), flow, local.Options{Parallelism: *cores}).Wait())
			}
			b.ReportMetric(float64(cpuTime()-before)/float64(b.N**events), "cpu-ns/event")
		})
	}
}
