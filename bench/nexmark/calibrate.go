package main

import (
	"encoding/json"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"time"

	"sluice/bench/internal/race"
	"sluice/internal/oracle"
)

// heaps are the sizes tried, in MiB.
var heaps = []int{128, 192, 256, 384, 512, 768, 1024, 1280, 1536, 2048, 2560, 3072, 3584, 4096, 5120, 6144, 8192}

// slack is the share of a job's time that a smaller heap may add in collections, and still count as fast.
const slack = 0.05

// watched is a JVM that logs its collections. Their CPU time is the measure, since it does not depend on how warm the JVM is.
type watched struct {
	*oracle.Flink
	log string
	// from is where in the log the current job begins.
	from int
}

func watch(dir, heap string) *watched {
	path := filepath.Join(dir, "gc.log")
	race.Check(os.WriteFile(path, nil, 0o600)) // It may be read before the JVM has opened it.

	return &watched{Flink: startFlink(heap, "-XX:+AlwaysPreTouch", "-Xlog:gc,gc+cpu:file="+path+"::filecount=0"), log: path}
}

var collection = regexp.MustCompile(`Pause \w+ \((.*)\) \d+M->(\d+)M.*\n.*User=([\d.]+)s Sys=([\d.]+)s`)

// collections gives the CPU seconds of the current job's collections, and the most MiB that one left.
func (w *watched) collections() (seconds float64, left int) {
	for _, m := range collection.FindAllStringSubmatch(string(race.Must(os.ReadFile(w.log))[w.from:]), -1) {
		if m[1] != "System.gc()" {
			seconds += race.Must(strconv.ParseFloat(m[3], 64)) + race.Must(strconv.ParseFloat(m[4], 64))
			left = max(left, race.Must(strconv.Atoi(m[2])))
		}
	}
	return seconds, left
}

func (w *watched) begin() { w.from = len(race.Must(os.ReadFile(w.log))) }

// keepsUp runs a job, and gives up once its collections have taken more than allowed.
func (w *watched) keepsUp(job []string, allowed float64) bool {
	w.begin()
	done := make(chan bool, 1)
	go func() {
		a, err := w.Ask(job, 0)
		done <- err == nil && a.Error == nil
	}()
	for finished := false; ; {
		if seconds, _ := w.collections(); seconds > allowed || finished {
			return seconds <= allowed
		}
		select {
		case finished = <-done:
			if !finished {
				return false
			}
		case <-time.After(time.Second / 2):
		}
	}
}

// reference is how a query runs with all the heap that it wants.
type reference struct {
	mode mode
	// allowed is the CPU time that its collections may take in a smaller heap, and left the most that one left.
	allowed float64
	left    int
}

func references(dir string, chosen []query) map[string]reference {
	flink := watch(dir, *heap)
	defer flink.Close()
	race.Ask(flink.Flink, chosen[0].job(*cores, plain))
	best := map[string]reference{}
	for _, q := range chosen {
		found := map[mode]reference{}
		fastest := q.fastest(func(m mode) race.Cost {
			flink.begin()
			cost := race.OnFlink(flink.Flink, q.job(*cores, m))
			seconds, left := flink.collections()
			log.Printf("%s, %s: %v; collections take %.1f s of CPU and leave %d MiB", q.name, m, cost.Wall, seconds, left)
			found[m] = reference{m, seconds + slack*float64(*cores)*cost.Wall.Seconds(), left}
			return cost
		})
		best[q.name] = found[fastest]
	}
	return best
}

// calibrate prints, for each query, Flink's fastest mode and the least heap in which it keeps its speed.
func calibrate(dir string, chosen []query) {
	best, found := references(dir, chosen), tuning{*events, map[string]setup{}}
	for _, size := range heaps {
		var flink *watched
		for _, q := range chosen {
			r := best[q.name]
			if _, settled := found.Queries[q.name]; settled || size < r.left {
				continue
			}
			if flink == nil {
				flink = watch(dir, fmt.Sprint(size, "m"))
			}
			enough := flink.keepsUp(q.job(*cores, r.mode), r.allowed)
			if log.Printf("%s in %d MiB: %t", q.name, size, enough); enough {
				found.Queries[q.name] = setup{size, r.mode}
			} else {
				flink.Close()
				flink = nil
			}
		}
		if flink != nil {
			flink.Close()
		}
	}
	fmt.Printf("%s\n", race.Must(json.MarshalIndent(found, "", "  ")))
}
