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
	c := &course{broker: testservice.Kafka(services), services: services}
	c.all, c.some = c.newTopic(), c.newTopic()
	producer := c.broker.Client(services, kgo.RecordPartitioner(kgo.ManualPartitioner()), kgo.ProducerBatchCompression(kgo.NoCompression()), kgo.ProducerBatchMaxBytes(64<<10))
	produce(producer, c.some, *events/trialShare, *cores)
	fmt.Printf("%d events, %d MiB\n\n", *events, produce(producer, c.all, *events, *cores)>>20)
	flink := race.Must(oracle.Start("64m", "-Xmx"+*heap, "-XX:+UseParallelGC"))
	defer flink.Close()

	fmt.Println("| Query | Sluice s | Flink s | Ratio | Sluice CPU s | Flink CPU s | Sluice MiB | Flink MiB | Mini-batches | Rows |\n|---|---|---|---|---|---|---|---|---|---|")
	for _, q := range queries {
		theirs := c.enter(q, func(script []string) race.Cost { return race.OnFlink(flink, script) })
		mine := c.enter(q, func(script []string) race.Cost { return race.OnSluice(binary, script) })
		results := slices.Concat(mine.results, theirs.results)
		if len(slices.Compact(slices.Clone(results))) > 1 {
			race.Check(fmt.Errorf("the results of %s differ: Sluice's are %v, and Flink's %v", q.name, mine.results, theirs.results))
		} else if results[0].rows == 0 {
			race.Check(errors.New(q.name + " has no results"))
		}
		batching := map[[2]bool]string{{false, false}: "neither", {true, false}: "Sluice", {false, true}: "Flink", {true, true}: "both"}
		fmt.Printf("| %s | %.2f | %.2f | %.1f | %.1f | %.1f | %d | %d | %s | %d equal |\n", q.name, mine.Wall.Seconds(), theirs.Wall.Seconds(), theirs.Over(mine.Cost),
			mine.CPU.Seconds(), theirs.CPU.Seconds(), mine.Peak, theirs.Peak, batching[[2]bool{mine.miniBatch, theirs.miniBatch}], results[0].rows)
	}
}

// course is the broker, with a topic of all the events and one of the first few.
type course struct {
	broker    *testservice.KafkaBroker
	services  *race.Services
	all, some string
}

func (c *course) newTopic() string { return c.broker.NewTopic(c.services, int32(*cores)) }

// entry is how one engine did.
type entry struct {
	race.Cost
	miniBatch bool
	// results has that of each run.
	results []digest
}

// enter warms an engine up, tries it with mini-batches and without, and times the faster way.
func (c *course) enter(q query, engine func(script []string) race.Cost) (e entry) {
	once := func(input string, miniBatch bool) (_ race.Cost, output string) {
		output = c.newTopic()
		return engine(q.script(c.broker.Addr, input, output, miniBatch)), output
	}
	once(c.some, true)
	plain, _ := once(c.some, false)
	batched, _ := once(c.some, true)
	e.miniBatch = batched.Wall < plain.Wall
	e.Cost = race.Median(*runs, func() race.Cost {
		cost, output := once(c.all, e.miniBatch)
		e.results = append(e.results, readBack(c.broker.Addr, output))
		return cost
	})
	return e
}
