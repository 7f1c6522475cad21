// Package race holds what the benchmarks share: running each side, and measuring it as Linux counts.
package race

import (
	"cmp"
	"flag"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"
)

// failure unwinds to Main, so that files and processes are removed on the way.
type failure struct{ error }

// Check ends the benchmark on an error.
func Check(err error) {
	if err != nil {
		panic(failure{err})
	}
}

// Must gives the value, or ends the benchmark.
func Must[T any](value T, err error) T {
	Check(err)
	return value
}

// Main parses the flags and runs a benchmark in a folder that lasts as long.
func Main(run func(dir string)) {
	defer func() {
		switch caught := recover().(type) {
		case nil:
		case failure:
			log.Fatal(caught.error)
		default:
			panic(caught)
		}
	}()
	flag.Parse()
	dir := Must(os.MkdirTemp("", "sluice-bench-"))
	defer func() { _ = os.RemoveAll(dir) }()
	run(dir)
}

// Build compiles Sluice into dir, and gives the binary's path.
func Build(dir string) string {
	binary := filepath.Join(dir, "sluice")
	Must(exec.Command("go", "build", "-o", binary, "sluice").Output())
	return binary
}

// Cost is what one run took.
type Cost struct {
	Wall, CPU time.Duration
	// Peak is the most resident memory, in MiB.
	Peak int64
}

// ByWall orders costs from the fastest.
func ByWall(a, b Cost) int { return cmp.Compare(a.Wall, b.Wall) }

// Over is how many times longer c took than other.
func (c Cost) Over(other Cost) float64 { return c.Wall.Seconds() / other.Wall.Seconds() }

// Median gives the middle one of so many runs.
func Median(runs int, run func() Cost) Cost {
	costs := make([]Cost, runs)
	for i := range costs {
		costs[i] = run()
	}
	slices.SortFunc(costs, ByWall)
	return costs[runs/2]
}

// Fastest tries each way to run a job once, and gives the one that took the least time. An only way is not tried.
func Fastest[Way any](ways []Way, try func(Way) Cost) Way {
	best := ways[0]
	if len(ways) == 1 {
		return best
	}
	least := try(best)
	for _, way := range ways[1:] {
		if cost := try(way); cost.Wall < least.Wall {
			best = way
			least = cost
		}
	}
	return best
}
