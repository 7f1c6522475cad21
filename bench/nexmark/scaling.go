package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"time"

	"sluice/bench/internal/race"
)

// readFiles times reading the events and doing nothing with them, each file on a core of its own.
func readFiles(dir string) race.Cost {
	began := time.Now()
	var readers sync.WaitGroup
	for _, path := range race.Must(filepath.Glob(filepath.Join(dir, "events", "*"))) {
		file := race.Must(os.Open(path))
		readers.Go(func() {
			buffer := make([]byte, 256<<10)
			var err error
			for err == nil {
				_, err = file.Read(buffer)
			}
			_ = file.Close()
		})
	}
	readers.Wait()
	return race.Cost{Wall: time.Since(began)}
}

// scale measures what Sluice's time depends on: cores, the input's size and checkpoints.
func scale(dir, binary string, chosen []query) {
	small := filepath.Join(dir, "tenth")
	race.Check(os.Mkdir(small, 0o750))
	race.Must(generate(small, *seed, *events/10, *cores))
	tenths := queries(small)
	race.PrintHeader("Query", "Seconds", "One core takes", "Over a tenth of the input", "With checkpoints")
	for i, q := range chosen {
		job := q.job(*cores, plain)
		whole := q.median(func() race.Cost { return race.OnSluice(binary, job) })
		tenth := tenths[i].median(func() race.Cost { return race.OnSluice(binary, tenths[i].job(*cores, plain)) })
		alone := q.median(func() race.Cost {
			return race.Measure(race.WithScript(exec.Command("taskset", "-c", "0", binary, "run", "-"), q.job(1, plain)))
		})
		fmt.Printf("| %s | %.2f | %.2f | %.1f | %s |\n", q.name,
			whole.Wall.Seconds(), alone.Over(whole), whole.Over(tenth), checkpointCost(binary, q, whole))
	}
}

const interval = 10 * time.Second

func checkpointCost(binary string, q query, without race.Cost) string {
	if without.Wall < interval {
		return "too short"
	}
	folder := filepath.Join(q.dir, "checkpoints")
	job := append([]string{fmt.Sprintf("SET 'execution.checkpointing.interval' = '%v'", interval)}, q.job(*cores, plain)...)
	with := q.median(func() race.Cost {
		defer func() { race.Check(os.RemoveAll(folder)) }()
		return race.Measure(race.WithScript(exec.Command(binary, "run", "--checkpoints", folder, "-"), job))
	})
	return fmt.Sprintf("%+.0f%%", 100*(with.Over(without)-1))
}
