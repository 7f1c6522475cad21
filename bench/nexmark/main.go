// Command nexmark races Sluice against Flink on the same files, and checks that their results agree. It needs Linux.
package main

import (
	"flag"
	"fmt"
	"log"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"

	"sluice/internal/oracle"
)

var (
	events = flag.Int("events", 1_000_000, "how many events to generate")
	seed   = flag.Uint64("seed", 1, "their seed")
	cores  = flag.Int("parallelism", 2, "the parallelism of both engines, and the number of files")
	runs   = flag.Int("runs", 1, "the runs of each query, of which the median counts")
	only   = flag.String("queries", ".*", "a regular expression for the names of the queries to run")
	heap   = flag.String("heap", "3g", "the most heap that Flink may use")
)

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func median(run func() cost) cost {
	costs := make([]cost, *runs)
	for i := range costs {
		costs[i] = run()
	}
	slices.SortFunc(costs, func(a, b cost) int { return int(a.wall - b.wall) })
	return costs[len(costs)/2]
}

func main() {
	flag.Parse()
	dir := must(os.MkdirTemp("", "sluice-nexmark-"))
	agreed := race(dir)
	if check(os.RemoveAll(dir)); !agreed {
		os.Exit(1)
	}
}

func race(dir string) (agreed bool) {
	binary := filepath.Join(dir, "sluice")
	must(exec.Command("go", "build", "-o", binary, "sluice").Output())
	fmt.Printf("%d events, %d MiB\n\n", *events, must(generate(dir, *seed, *events, *cores))>>20)
	flink := must(oracle.Start("64m", "-Xmx"+*heap, "-XX:+UseParallelGC"))
	defer flink.Close()
	shared := []string{fmt.Sprintf("SET 'parallelism.default' = '%d'", *cores), "SET 'pipeline.object-reuse' = 'true'"}
	batched := append(slices.Clip(shared), "SET 'table.exec.mini-batch.enabled' = 'true'", "SET 'table.exec.mini-batch.allow-latency' = '1 s'", "SET 'table.exec.mini-batch.size' = '50000'")

	fmt.Println("| Query | Sluice s | Flink s | Ratio | Sluice CPU s | Flink CPU s | Sluice MiB | Flink MiB | Results |\n|---|---|---|---|---|---|---|---|---|")
	agreed, logs, chosen := true, []float64{}, regexp.MustCompile("^("+*only+")$")
	for _, q := range queries(dir) {
		if !chosen.MatchString(q.name) {
			continue
		}
		// Flink's digest also warms its JVM for this query.
		verdict := "not comparable"
		if theirs := flinkDigest(flink, q.digest(batched...)); q.comparable() {
			if verdict = "equal"; theirs != sluiceDigest(q.digest(shared...)) {
				verdict, agreed = fmt.Sprintf("DIFFER: %s and %s", sluiceDigest(q.digest(shared...)), theirs), false
			}
		}
		mine := median(func() cost { return onSluice(binary, q.job(shared...)) })
		theirs := median(func() cost { return onFlink(flink, q.job(shared...)) })
		if regexp.MustCompile("GROUP BY|OVER|JOIN").MatchString(q.sql) { // Flink gets the better of its two ways.
			if other := median(func() cost { return onFlink(flink, q.job(batched...)) }); other.wall < theirs.wall {
				theirs = other
			}
		}
		check(os.RemoveAll(filepath.Join(dir, "written")))
		ratio := theirs.wall.Seconds() / mine.wall.Seconds()
		logs = append(logs, math.Log(ratio))
		fmt.Printf("| %s | %.2f | %.2f | %.1f | %.1f | %.1f | %d | %d | %s |\n", q.name, mine.wall.Seconds(), theirs.wall.Seconds(), ratio, mine.cpu.Seconds(), theirs.cpu.Seconds(), mine.peak, theirs.peak, verdict)
	}
	var mean float64
	for _, l := range logs {
		mean += l / float64(len(logs))
	}
	fmt.Printf("\nThe geometric mean of the ratios is %.1f.\n", math.Exp(mean))
	return agreed
}
