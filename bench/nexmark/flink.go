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
	// logged is the length of the log when the last job started.
	logged int
}

func startRoomyFlink(dir string) *roomyFlink {
	path := filepath.Join(dir, "gc.log")
	flink := startFlink(*heap, "-XX:+AlwaysPreTouch", "-Xlog:gc:file="+path+"::filecount=0")
	return &roomyFlink{Flink: flink, log: path}
}

var collection = regexp.MustCompile(`\(Allocation Failure\) \d+M->(\d+)M`)

// run measures a job. Its Peak says nothing of the job, since the whole heap is resident; see leastMemory.
func (f *roomyFlink) run(job []string) race.Cost {
	f.logged = len(race.Must(os.ReadFile(f.log)))
	return race.OnFlink(f.Flink, job)
}

// liveHeap is the most heap that a collection left in use during the last job, in MiB.
func (f *roomyFlink) liveHeap() (most int64) {
	log := race.Must(os.ReadFile(f.log))[f.logged:]
	for _, m := range collection.FindAllSubmatch(log, -1) {
		most = max(most, race.Must(strconv.ParseInt(string(m[1]), 10, 64)))
	}
	return most
}

const (
	leastHeapMiB = 128
	// patience is how much longer than twice its best time a job may take in a tight heap, in a JVM that is cold.
	patience = 20 * time.Second
)

// leastMemory gives the peak resident memory of a new JVM, in MiB, whose old generation just holds the job's live heap.
// Its speed there is not measured. The heap is raised if the job does not end in time.
func leastMemory(job []string, liveHeap int64, bestTime time.Duration) int64 {
	smallest := max(liveHeap*3/2, leastHeapMiB)
	largest := 8 * max(liveHeap, leastHeapMiB)
	for size := smallest; size < largest; size = size * 5 / 4 {
		flink := startFlink(fmt.Sprint(size, "m"))
		giveUp := time.AfterFunc(2*bestTime+patience, func() { _ = flink.Process.Kill() })
		answer, err := flink.Ask(job, 0)
		inTime := giveUp.Stop()

		var peak int64
		if inTime && err == nil && answer.Error == nil {
			peak = race.Peak(flink.Process.Pid)
		}
		flink.Close()
		if peak > 0 {
			return peak
		}
	}
	race.Check(fmt.Errorf("%s\nends in no heap near the %d MiB that it keeps", job[len(job)-1], liveHeap))
	return 0
}
