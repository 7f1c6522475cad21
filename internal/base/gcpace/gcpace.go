// Package gcpace fits the garbage collector's pace to a heap that is mostly keyed state.
//
// By default Go lets garbage grow as large as the live heap, because it assumes that a collection scans all of that.
// Most keyed state lies in byte slices, which the collector does not scan, so collecting more often costs little.
package gcpace

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const (
	// freeRoom is the garbage that any heap may gather, so that small ones are paced as Go paces them.
	freeRoom     = 16 << 20
	leastPercent = 10
)

// Start sets the pace anew after each collection, for the rest of the process, unless GOGC has set it.
func Start() {
	if os.Getenv("GOGC") == "" {
		adjust(struct{}{})
	}
}

func adjust(struct{}) {
	samples := []metrics.Sample{{Name: "/gc/scan/total:bytes"}, {Name: "/gc/heap/live:bytes"}}
	metrics.Read(samples)
	debug.SetGCPercent(percent(samples[0].Value.Uint64(), samples[1].Value.Uint64()))
	// The new object is garbage at once, so the next collection calls adjust again.
	runtime.AddCleanup(new(*byte), adjust, struct{}{})
}

// percent is the value of GOGC that allows as much garbage as there is memory to scan.
func percent(scanned, live uint64) int {
	return int(min(max(100*(scanned+freeRoom)/max(live, 1), leastPercent), 100))
}
