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
			for buffer, err := make([]byte, 256<<10), error(nil); err == nil; {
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
	small, saved := filepath.Join(dir, "tenth"), filepath.Join(dir, "checkpoints")
	race.Check(os.Mkdir(small, 0o750))
	race.Must(generate(small, *seed, *events/10, *cores))
	tenths := queries(small)
	fmt.Println("| Query | Seconds | One core takes | Over a tenth of the input | With checkpoints |\n|---|---|---|---|---|")
	for i, q := range chosen {
		job := q.job(*cores, false)
		whole := q.median(func() race.Cost { return race.OnSluice(binary, job) })
		tenth := tenths[i].median(func() race.Cost { return race.OnSluice(binary, tenths[i].job(*cores, false)) })
		alone := q.median(func() race.Cost {
			return race.Measure(race.WithScript(exec.Command("taskset", "-c", "0", binary, "run", "-"), q.job(1, false)))
		})
		saving := q.median(func() race.Cost {
			race.Check(os.RemoveAll(saved))
			return race.Measure(race.WithScript(exec.Command(binary, "run", "--checkpoints", saved, "-"), append([]string{"SET 'execution.checkpointing.interval' = '10 s'"}, job...)))
		})
		fmt.Printf("| %s | %.2f | %.2f | %.1f | %+.0f%% |\n", q.name, whole.Wall.Seconds(), alone.Over(whole), whole.Over(tenth), 100*(saving.Over(whole)-1))
	}
}
