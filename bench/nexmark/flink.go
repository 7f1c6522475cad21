package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"time"

	"sluice/bench/internal/race"
	"sluice/test/support/oracle"
)

// startFlink fixes the heap's size, as Flink's own scripts do, and takes the collector with the best throughput.
func startFlink(heap string, flags ...string) *oracle.Flink {
	return race.Must(oracle.Start("64m", append(flags, "-Xms"+heap, "-Xmx"+heap, "-XX:+UseParallelGC")...))
}

// roomyFlink has all the heap that it wants, and logs its collections.
type roomyFlink struct {
	*oracle.Flink
	log string
}

func startRoomyFlink(dir string) roomyFlink {
	path := filepath.Join(dir, "gc.log")
	return roomyFlink{startFlink(*heap, "-XX:+AlwaysPreTouch", "-Xlog:gc:file="+path+"::filecount=0"), path}
}

var collection = regexp.MustCompile(`\(Allocation Failure\) \d+M->(\d+)M`)

// run measures a job. Its Peak is the most heap that a collection left in use.
func (f roomyFlink) run(job []string) race.Cost {
	from := len(race.Must(os.ReadFile(f.log)))
	cost := race.OnFlink(f.Flink, job)
	cost.Peak = 0
	for _, m := range collection.FindAllSubmatch(race.Must(os.ReadFile(f.log))[from:], -1) {
		cost.Peak = max(cost.Peak, race.Must(strconv.ParseInt(string(m[1]), 10, 64)))
	}
	return cost
}

const (
	leastHeapMiB = 128
	// patience is how much longer than twice its best time a job may take in a tight heap, in a JVM that is cold.
	patience = 20 * time.Second
)

// leastMemory gives the peak of a new JVM, in MiB, whose old generation just holds what the job keeps. Its speed there
// is not measured. The heap is raised if the job does not end in time.
func leastMemory(job []string, roomy race.Cost) int64 {
	for size := max(roomy.Peak*3/2, leastHeapMiB); size < 8*max(roomy.Peak, leastHeapMiB); size = size * 5 / 4 {
		flink := startFlink(fmt.Sprint(size, "m"))
		giveUp := time.AfterFunc(2*roomy.Wall+patience, func() { _ = flink.Process.Kill() })
		var peak int64
		if a, err := flink.Ask(job, 0); giveUp.Stop() && err == nil && a.Error == nil {
			peak = race.Peak(flink.Process.Pid)
		}
		flink.Close()
		if peak > 0 {
			return peak
		}
	}
	race.Check(fmt.Errorf("%s\nends in no heap near the %d MiB that it keeps", job[len(job)-1], roomy.Peak))
	return 0
}
