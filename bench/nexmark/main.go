// Command nexmark races Sluice against Flink on the same files, and checks that their results agree. It needs Linux.
package main

import (
	"errors"
	"flag"
	"fmt"
	"math"
	"strings"

	"sluice/bench/internal/race"
)

var (
	events  = flag.Int("events", 1_000_000, "how many events to generate")
	seed    = flag.Uint64("seed", 1, "their seed")
	cores   = flag.Int("parallelism", 2, "the parallelism of both engines, and the number of files")
	runs    = flag.Int("runs", 1, "the runs of each query, of which the median counts")
	only    = flag.String("queries", ".*", "a regular expression for the names of the queries to run")
	heap    = flag.String("heap", "8g", "Flink's heap while it is timed")
	scaling = flag.Bool("scaling", false, "measure Sluice alone: on one core, on a tenth of the events, and with checkpoints")
)

func main() {
	race.Main(func(dir string) {
		if min(*events, *cores, *runs) < 1 {
			race.Check(errors.New("-events, -parallelism and -runs must be at least 1"))
		}
		chosen := queries(dir)
		size := race.Must(generate(dir, *seed, *events, *cores))
		binary := race.Build(dir)
		reading := race.Median(*runs, func() race.Cost { return readFiles(dir) })
		fmt.Printf("%d events, %d MiB. Reading the files takes %.2f s.\n\n", *events, size>>20, reading.Wall.Seconds())
		if *scaling {
			scale(dir, binary, chosen)
		} else {
			raceFlink(dir, binary, chosen)
		}
	})
}

func raceFlink(dir, binary string, chosen []query) {
	flink := startRoomyFlink(dir)
	defer flink.Close()
	race.PrintHeader("Query", "State", "Sluice s", "Flink s", "Speed", "Sluice MiB", "Flink MiB", "Memory", "Rows")
	logs := 0.0
	least := math.Inf(1)
	var differing []string
	for _, q := range chosen {
		verdict, agree := compare(flink.Flink, q) // This also warms the JVM for the query.
		if !agree {
			differing = append(differing, q.name)
		}
		mine, _ := q.best(func(job []string) race.Cost { return race.OnSluice(binary, job) })
		theirs, job := q.best(flink.run)
		theirMemory := leastMemory(job, flink.liveHeap(), theirs.Wall)

		speed := theirs.Over(mine)
		logs += math.Log(speed)
		least = min(least, speed)
		state := "bounded"
		if q.grows {
			state = "grows"
		}
		fmt.Printf("| %s | %s | %.2f | %.2f | %.1f | %d | %d | %.2f | %s |\n", q.name, state,
			mine.Wall.Seconds(), theirs.Wall.Seconds(), speed,
			mine.Peak, theirMemory, float64(mine.Peak)/float64(theirMemory), verdict)
	}
	fmt.Printf("\nThe geometric mean of the speeds is %.1f, and the least is %.1f.\n", math.Exp(logs/float64(len(chosen))), least)
	if differing != nil {
		race.Check(fmt.Errorf("the results of %s differ", strings.Join(differing, ", ")))
	}
}
