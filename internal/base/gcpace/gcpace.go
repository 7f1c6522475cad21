// Package gcpace fits the garbage collector's pace to a heap that is mostly keyed state.
//
// Go lets garbage grow as large as all that is live, since it takes that to be the cost of a collection. State
// has no pointers, so it costs almost nothing to collect around, and need not earn any such room.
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
	runtime.AddCleanup(new(*byte), adjust, struct{}{})
}

// percent gives as much room as there is to scan.
func percent(scanned, live uint64) int {
	return int(min(max(100*(scanned+freeRoom)/max(live, 1), leastPercent), 100))
}
