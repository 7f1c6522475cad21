//go:build linux

package main

import (
	"errors"
	"log"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"sluice/test/support/testservice"
)

// fault is one way to break one part.
type fault struct {
	part, how string
	begin     func() (mend func())
}

func (p *pipeline) faults() []fault {
	all := []fault{{part: "the disk", how: "filled", begin: p.fillDisk}}
	all = append(all, p.faultsOf("Sluice", p.sluice.Process)...)
	all = append(all, p.faultsOf("Kafka", p.broker.Process)...)
	return append(all, p.faultsOf("MySQL", p.mysql.Process)...)
}

func (p *pipeline) faultsOf(part string, process *testservice.Process) []fault {
	ending := func(signal os.Signal) func() func() {
		return func() (mend func()) {
			process.End(signal)
			return func() { process.Restart(p) }
		}
	}
	freeze := func() (mend func()) {
		process.Signal(syscall.SIGSTOP)
		return func() { process.Signal(syscall.SIGCONT) }
	}
	return []fault{
		{part: part, how: "killed", begin: ending(syscall.SIGKILL)},
		{part: part, how: "shut down", begin: ending(syscall.SIGTERM)},
		{part: part, how: "frozen", begin: freeze},
	}
}

func (p *pipeline) fillDisk() (mend func()) {
	path := filepath.Join(p.disk, "ballast")
	ballast := must(os.Create(path))
	var err error
	for block := make([]byte, 1<<16); err == nil; {
		_, err = ballast.Write(block)
	}
	if !errors.Is(err, syscall.ENOSPC) {
		check(err)
	}
	check(ballast.Close())
	return func() { check(os.Remove(path)) }
}

// torment goes through all the faults in a shuffled order, again and again, and counts them. Some come two at a time.
func torment(p *pipeline, random *rand.Rand) map[string]int {
	counts := map[string]int{}
	all := p.faults()
	var waiting []fault
	for start := time.Now(); time.Since(start) < *length || len(counts) < len(all); {
		if len(waiting) == 0 {
			waiting = slices.Clone(all)
			random.Shuffle(len(waiting), func(i, j int) { waiting[i], waiting[j] = waiting[j], waiting[i] })
		}
		together := 1
		if len(waiting) > 1 && waiting[0].part != waiting[1].part && random.IntN(3) == 0 {
			together = 2
		}

		// Most are short, and one in eight takes the longest time.
		lasts := time.Duration(random.Int64N(int64(*longest / 4)))
		if random.IntN(8) == 0 {
			lasts = *longest
		}
		suffer(waiting[:together], lasts)
		for _, f := range waiting[:together] {
			counts[f.part+" "+f.how]++
		}
		waiting = waiting[together:]
		time.Sleep(2*time.Second + time.Duration(random.Int64N(int64(*longest/6))))
	}
	return counts
}

func suffer(faults []fault, lasts time.Duration) {
	var mends []func()
	for _, f := range faults {
		log.Printf("%s is %s for %v", f.part, f.how, lasts.Round(time.Second))
		if f.part == "the disk" { // A server cannot start on a full one, so that is mended first.
			mends = slices.Insert(mends, 0, f.begin())
		} else {
			mends = append(mends, f.begin())
		}
	}
	time.Sleep(lasts)
	for _, mend := range mends {
		mend()
	}
}
