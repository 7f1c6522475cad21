// Memory measures a server's peak resident memory on inputs that are far larger than its budget once they are expanded.
package main

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/twmb/franz-go/pkg/kgo"

	"sluice/bench/internal/race"
	"sluice/test/support/testservice"
)

const (
	budgetMiB = 128
	// baseMiB is what the manual allows a server beyond one and a half times its budget.
	baseMiB = 100
)

var backlog = flag.Int("backlog", 1500, "the size of each topic, in MiB before compression")

// load is a command of Sluice's with a script, run by so many clients at once.
type load struct {
	name, command, script string
	clients               int
}

func main() {
	race.Main(func(dir string) {
		services := &race.Services{}
		defer services.Stop()
		binary := race.Build(dir)
		config := filepath.Join(dir, "sluice.yaml")
		race.Check(os.WriteFile(config, fmt.Appendf(nil, "limits: {memory: %dMiB}", budgetMiB), 0o600))

		race.PrintHeader("Load", "Peak MiB")
		for i, l := range loads(services) {
			server := testservice.Sluice(services, binary, "--config", config, "--data", filepath.Join(dir, strconv.Itoa(i)))
			l.run(binary, server.URL)
			peak := peakMiB(server.Pid())
			server.Kill()
			fmt.Printf("| %s | %d |\n", l.name, peak)
			if peak > budgetMiB*3/2+baseMiB {
				race.Check(fmt.Errorf("%s takes more memory than the manual promises", l.name))
			}
		}
	})
}

func loads(services *race.Services) []load {
	const blackhole = "CREATE TABLE nowhere (s STRING) WITH ('connector' = 'blackhole'); INSERT INTO nowhere "
	const numbers = "CREATE TABLE numbers (n INT) WITH ('connector' = 'datagen', 'number-of-rows' = '3000', " +
		"'fields.n.min' = '0', 'fields.n.max' = '1');"
	const tenRows = "debug --max-rows 10 --format ndjson"
	small := topic(services, 48, 3<<10, kgo.ZstdCompression())
	large := topic(services, 4, 400<<10, kgo.Lz4Compression())
	return []load{
		{"a job copies a zstd backlog of 3 kB events in 48 partitions", "run", small + blackhole + "SELECT s FROM events", 1},
		{"a job copies an lz4 backlog of 400 kB events", "run", large + blackhole + "SELECT s FROM events", 1},
		{"debugging the same for 10 rows", tenRows + " --input events=live", large + "SELECT s FROM events", 1},
		{"a job makes 3,000 values of 100 kB", "run", numbers + blackhole + "SELECT REPEAT('x', 100000) FROM numbers", 1},
		{"debugging values of 1 MB for 10 rows", tenRows, numbers + "SELECT REPEAT('x', 1000000 + n) FROM numbers", 1},
	}
}

// topic fills one with compressible events, and declares it as the table "events".
func topic(services *race.Services, partitions int32, eventBytes int, codec kgo.CompressionCodec) string {
	broker := testservice.Kafka(services)
	name := broker.NewTopic(services, partitions)
	producer := broker.Client(services, kgo.DefaultProduceTopic(name), kgo.ProducerBatchCompression(codec), kgo.MaxBufferedBytes(64<<20))
	event := []byte(strings.Repeat("x", eventBytes))
	for i := range *backlog << 20 / eventBytes {
		producer.Produce(services.Context(), kgo.KeySliceRecord([]byte(strconv.Itoa(i)), event), func(_ *kgo.Record, err error) {
			race.Check(err)
		})
	}
	race.Check(producer.Flush(services.Context()))
	return fmt.Sprintf(`CREATE TABLE events (s STRING) WITH ('connector' = 'kafka', 'topic' = '%s', 'format' = 'raw',
		'properties.bootstrap.servers' = '%s', 'scan.startup.mode' = 'earliest-offset', 'scan.bounded.mode' = 'latest-offset');`,
		name, broker.Addr)
}

func (l load) run(binary, server string) {
	failures := make([]error, l.clients)
	var clients sync.WaitGroup
	for i := range l.clients {
		clients.Go(func() {
			client := exec.Command(binary, append(strings.Fields(l.command), "--server", server, "-")...)
			client.Stdin = strings.NewReader(l.script)
			if said, err := client.CombinedOutput(); err != nil {
				failures[i] = fmt.Errorf("%s: %w: %.2000s", l.name, err, said)
			}
		})
	}
	clients.Wait()
	for _, err := range failures {
		race.Check(err)
	}
}

var highWaterMark = regexp.MustCompile(`VmHWM:\s*(\d+) kB`)

func peakMiB(pid int) int {
	status := race.Must(os.ReadFile(fmt.Sprintf("/proc/%d/status", pid)))
	return race.Must(strconv.Atoi(string(highWaterMark.FindSubmatch(status)[1]))) >> 10
}
