// Command differential runs seeded random queries on Sluice and on a real Flink, and shrinks each disagreement.
package main

import (
	"crypto/sha256"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"sluice/executor/local"
	"sluice/test/support/flinkcase"
	"sluice/test/support/oracle"
)

var (
	first   = flag.Uint64("seed", 1, "the seed of the first query")
	count   = flag.Int("queries", 100, "how many queries to run")
	shrinks = flag.Int("shrink", 5, "how many disagreements to shrink")
	keep    = flag.Bool("keep", false, "add the queries, with Flink's answers, to the recorded cases")
	cache   = flag.String("cache", "", "keep Flink's answers in this `folder`, so that a repeat need not ask again")
)

type tester struct {
	flink *oracle.Flink
	dir   string

	mu     sync.Mutex
	counts map[string]int
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func check(err error) { must(0, err) }

func main() {
	flag.Parse()
	jvmFlags := []string{"-Dslots=8", "-Xmx3g", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:ReservedCodeCacheSize=512m"}
	t := &tester{
		flink:  must(oracle.Start("1g", jvmFlags...)),
		dir:    must(os.MkdirTemp("", "sluice-differential-")),
		counts: map[string]int{},
	}
	seeds := make(chan uint64)
	var workers sync.WaitGroup
	for range 4 {
		workers.Go(func() {
			for seed := range seeds {
				t.test(generate(seed))
			}
		})
	}
	for i := range *count {
		seeds <- *first + uint64(i)
	}
	close(seeds)
	workers.Wait()
	t.flink.Close()
	check(os.RemoveAll(t.dir))
	for _, name := range slices.Sorted(maps.Keys(t.counts)) {
		fmt.Printf("%6d %s\n", t.counts[name], name)
	}
	if t.counts[disagree] > 0 {
		os.Exit(1)
	}
}

const disagree = "outcome: disagree"

// answers runs a query on both engines.
func (t *tester) answers(q query) (sluice, flink flinkcase.Answer) {
	prefix := must(os.MkdirTemp(t.dir, "")) + "/"
	check(q.writeData(prefix))
	statements := q.statements(prefix)
	sluice = flinkcase.Run(strings.Join(statements, ";\n"), local.Options{BatchSize: []int{1, 3, 1024}[q.seed%3]})
	cached := filepath.Join(*cache, fmt.Sprintf("%x.json", sha256.Sum256(fmt.Append(nil, q.statements(""), q.data))))
	if content, err := os.ReadFile(cached); *cache == "" || err != nil || json.Unmarshal(content, &flink) != nil {
		flink = must(t.flink.Ask(statements, 0)).Answer
		if *cache != "" {
			check(os.WriteFile(cached, must(json.Marshal(flink)), 0o600))
		}
	}
	return sluice, flink
}

// outcome classes a pair of answers, and says how they differ.
func (t *tester) outcome(q query, sluice, flink flinkcase.Answer) (class, difference string) {
	difference = flinkcase.Difference(q.mode(), sluice, flink)
	switch {
	case difference == "" && flink.Error != nil:
		return "outcome: agree on an error", ""
	case difference == "" && len(flink.Table()) == 0:
		return "outcome: agree on no rows", ""
	case difference == "":
		return "outcome: agree on rows, by " + q.mode(), ""
	}
	if known := t.knownDifference(q, sluice, flink); known != "" {
		return "outcome: " + known, difference
	}
	if q.mode() == "changelog" && flinkcase.Difference("table", sluice, flink) == "" {
		difference = "the table is the same, but " + difference
	}
	return disagree, difference
}

func (t *tester) test(q query) {
	sluice, flink := t.answers(q)
	class, difference := t.outcome(q, sluice, flink)
	t.mu.Lock()
	for name := range q.uses {
		t.counts["uses: "+name]++
	}
	t.counts[class]++
	t.counts[fmt.Sprintf("stateful operators: %d", q.stateful)]++
	small := class == disagree && t.counts[disagree] <= *shrinks
	t.mu.Unlock()
	if small {
		q = shrink(q, func(smaller query) bool {
			s, f := t.answers(smaller)
			class, _ := t.outcome(smaller, s, f)
			return class == disagree && (s.Error == nil) == (sluice.Error == nil) && (f.Error == nil) == (flink.Error == nil)
		})
		sluice, flink = t.answers(q)
		_, difference = t.outcome(q, sluice, flink)
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if class == disagree {
		statements := q.statements("")
		fmt.Printf("== seed %d, by %s, batch %v\n%s\ndata: %v\n%s\n",
			q.seed, q.mode(), q.batch, statements[len(statements)-1], q.data, difference)
	}
	if *keep {
		record(q, flink)
	}
}

// record adds a query to the cases that "go test" holds Sluice to.
func record(q query, flink flinkcase.Answer) {
	name := fmt.Sprintf("random/%d", q.seed)
	check(os.MkdirAll(filepath.Join(flinkcase.Folder(), "data", "random"), 0o750))
	check(q.writeData(filepath.Join(flinkcase.Folder(), "data", name+"-")))
	path := filepath.Join(flinkcase.Folder(), "cases", "random.jsonl")
	file := must(os.OpenFile(path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600))
	encoder := json.NewEncoder(file)
	encoder.SetEscapeHTML(false)
	check(encoder.Encode(flinkcase.Case{
		Name:       name,
		Mode:       q.mode(),
		Statements: q.statements("${data}/" + name + "-"),
		Expect:     flink,
	}))
	check(file.Close())
}
