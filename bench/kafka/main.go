// Command kafka races Sluice against Flink from one topic through an aggregate to another, and checks that their
// results agree. It needs Linux.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"slices"

	"github.com/twmb/franz-go/pkg/kgo"

	"sluice/bench/internal/race"
	"sluice/test/support/oracle"
	"sluice/test/support/testservice"
)

var (
	events = flag.Int("events", 5_000_000, "how many events to produce")
	cores  = flag.Int("parallelism", 2, "the parallelism of both engines, and the number of partitions")
	runs   = flag.Int("runs", 3, "the runs of each query, of which the median counts")
	heap   = flag.String("heap", "3g", "the most heap that Flink may use")
)

// An engine's trials read one in so many of the events.
const trialShare = 5

func main() { race.Main(run) }

func run(dir string) {
	if min(*cores, *runs) < 1 || *events < trialShare {
		race.Check(fmt.Errorf("-parallelism and -runs must be at least 1, and -events at least %d", trialShare))
	}
	race.Check(os.Setenv("SLUICE_JVM_FLAGS", "")) // The broker gets Java's full compiler.
	services := new(race.Services)
	defer services.Stop()
	binary := race.Build(dir)
	c := &fixture{broker: testservice.Kafka(services), services: services}
	c.all = c.newTopic()
	c.some = c.newTopic()

	producer := c.broker.Client(services,
		kgo.RecordPartitioner(kgo.ManualPartitioner()),
		kgo.ProducerBatchCompression(kgo.NoCompression()),
		kgo.ProducerBatchMaxBytes(64<<10),
	)
	produce(producer, c.some, *events/trialShare, *cores)
	size := produce(producer, c.all, *events, *cores)
	fmt.Printf("%d events, %d MiB\n\n", *events, size>>20)
	flink := race.Must(oracle.Start("64m", "-Xmx"+*heap, "-XX:+UseParallelGC"))
	defer flink.Close()

	race.PrintHeader("Query", "Sluice s", "Flink s", "Ratio", "Sluice CPU s", "Flink CPU s",
		"Sluice MiB", "Flink MiB", "Mini-batches", "Rows")
	for _, q := range queries {
		theirs := c.measure(q, func(script []string) race.Cost { return race.OnFlink(flink, script) })
		mine := c.measure(q, func(script []string) race.Cost { return race.OnSluice(binary, script) })
		results := slices.Concat(mine.results, theirs.results)
		if len(slices.Compact(slices.Clone(results))) > 1 {
			race.Check(fmt.Errorf("the results of %s differ: Sluice's are %v, and Flink's %v", q.name, mine.results, theirs.results))
		} else if results[0].rows == 0 {
			race.Check(errors.New(q.name + " has no results"))
		}
		fmt.Printf("| %s | %.2f | %.2f | %.1f | %.1f | %.1f | %d | %d | %s | %d equal |\n", q.name,
			mine.Wall.Seconds(), theirs.Wall.Seconds(), theirs.Over(mine.Cost),
			mine.CPU.Seconds(), theirs.CPU.Seconds(),
			mine.Peak, theirs.Peak, whoBatches(mine, theirs), results[0].rows)
	}
}

// whoBatches names the engines that were faster with mini-batches.
func whoBatches(sluice, flink measurement) string {
	switch {
	case sluice.miniBatch && flink.miniBatch:
		return "both"
	case sluice.miniBatch:
		return "Sluice"
	case flink.miniBatch:
		return "Flink"
	}
	return "neither"
}

// fixture is the broker, with a topic of all the events and one of the first few.
type fixture struct {
	broker    *testservice.KafkaBroker
	services  *race.Services
	all, some string
}

func (c *fixture) newTopic() string { return c.broker.NewTopic(c.services, int32(*cores)) }

// measurement is how one engine did.
type measurement struct {
	race.Cost
	miniBatch bool
	// results has that of each run.
	results []digest
}

// measure warms an engine up, tries it with mini-batches and without, and times the faster way.
func (c *fixture) measure(q query, engine func(script []string) race.Cost) (e measurement) {
	once := func(input string, miniBatch bool) (_ race.Cost, output string) {
		output = c.newTopic()
		return engine(q.script(c.broker.Addr, input, output, miniBatch)), output
	}
	trial := func(miniBatch bool) race.Cost {
		cost, _ := once(c.some, miniBatch)
		return cost
	}

	trial(true) // This warms the engine up.
	e.miniBatch = race.Fastest([]bool{false, true}, trial)
	e.Cost = race.Median(*runs, func() race.Cost {
		cost, output := once(c.all, e.miniBatch)
		e.results = append(e.results, readBack(c.broker.Addr, output))
		return cost
	})
	return e
}
