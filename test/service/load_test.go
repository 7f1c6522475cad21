package service

import (
	"flag"
	"fmt"
	"regexp"
	"runtime"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"sluice/executor/debug"
)

var (
	loadRounds = flag.Int("load.rounds", 1, "how often TestLoad opens its 200 sessions")
	loadRows   = flag.Int("load.rows", 300, "the rows of each of them")
)

func (s *server) metric(name string) float64 {
	found := regexp.MustCompile(`(?m)^` + name + ` (\S+)$`).FindStringSubmatch(s.expect(200, "GET /metrics", nil).text)
	return must(strconv.ParseFloat(found[1], 64))
}

// liveHeap is that of the whole test, which the server is part of.
func liveHeap() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC() // Pools are emptied over two cycles.
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestLoad(t *testing.T) {
	const sessions, slack = 200, 1536 << 10
	// With so little room for replay, no run can end before its client comes. The log would grow in this heap.
	s := serve(t, "debug: {sessions: 200, replay: 1KiB, wait: 5m, grace: 100ms}", "log: {level: warn}")
	// All scripts use the same names, and each has a mark of its own in its rows and its state.
	open := func(mark string) (stream string) {
		return s.expect(201, "POST debug",
			script(fmt.Sprintf(`CREATE TABLE numbers (n INT) WITH ('connector' = 'datagen', 'rows-per-second' = '1000',
			'fields.n.kind' = 'sequence', 'fields.n.start' = '1', 'fields.n.end' = '%d');
			CREATE VIEW marked AS SELECT n, '%s' AS mark FROM numbers; SELECT n, MAX(mark), COUNT(*) FROM marked GROUP BY n`,
				*loadRows, mark))).Stream
	}
	check := func(stream, mark string) {
		t := s.t
		var got results
		got.readAll(t, s.dial(stream))
		equal(t, []any{got.last.Type, got.last.Reason, len(got.rows)}, []any{"done", debug.Finished, *loadRows})
		for i, row := range got.rows {
			if want := fmt.Sprintf("+I %d %s 1", i+1, mark); row != want {
				t.Fatalf("a session has the row %q, want %q", row, want)
			}
		}
	}
	check(open("warm"), "warm")
	heap := liveHeap()
	goroutines := runtime.NumGoroutine()

	for round := range *loadRounds {
		t.Run(strconv.Itoa(round), func(t *testing.T) {
			s.t = t // So that the connections are let go with the round.
			var validators, clients sync.WaitGroup
			var over atomic.Bool
			var validated atomic.Int64
			defer validators.Wait()
			defer over.Store(true)
			for range 4 {
				validators.Go(func() {
					for ; !over.Load(); time.Sleep(10 * time.Millisecond) {
						column := fmt.Sprint("c", validated.Add(1))
						contains(t, s.expect(200, "POST validate",
							script("CREATE VIEW marked AS SELECT 1 AS "+column+"; SELECT * FROM marked")).text, `"valid":true`,
							`"name":"`+column+`"`)
					}
				})
			}
			streams := make([]string, sessions)
			mark := func(i int) string { return fmt.Sprintf("round%d-session%d", round, i) }
			for i := range streams {
				clients.Go(func() { streams[i] = open(mark(i)) })
			}
			clients.Wait()
			equal(t, s.metric("sluice_debug_sessions"), sessions)
			busy := liveHeap()
			for i, stream := range streams {
				clients.Go(func() { check(stream, mark(i)) })
			}
			clients.Wait()
			t.Logf("%d validations; the live heap went from %d to %d KiB", validated.Load(), heap>>10, busy>>10)
		})
		s.t = t
		eventually(t, func() (bool, any) {
			left := [2]float64{s.metric("sluice_debug_sessions"), s.metric("sluice_state_bytes")}
			return left == [2]float64{} && runtime.NumGoroutine() <= goroutines+10 &&
				liveHeap() <= heap+slack, fmt.Sprint(left, runtime.NumGoroutine()-goroutines, liveHeap()-heap)
		})
		t.Logf("afterwards it is %d KiB", liveHeap()>>10)
	}
	if log := s.stop(); log != "" {
		t.Fatal(log)
	}
}
