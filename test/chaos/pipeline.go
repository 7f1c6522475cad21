//go:build linux

package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"net/http"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"sluice/test/support/testservice"
)

const (
	customers       = 100
	regions         = 7
	eventsPerSecond = 100
)

const script = `SET 'execution.checkpointing.interval' = '1s';
SET 'parallelism.default' = '2';
CREATE TABLE orders (id BIGINT, customer INT, amount BIGINT, seen AS PROCTIME())
  WITH ('connector' = 'kafka', 'topic' = '%[3]s', 'format' = 'csv', 'scan.startup.mode' = 'earliest-offset', %[1]s);
CREATE TABLE customers (id INT, region INT) WITH ('connector' = 'jdbc', 'table-name' = 'customers', %[2]s);
CREATE TABLE stored_totals (region INT, orders BIGINT, amount BIGINT, PRIMARY KEY (region) NOT ENFORCED)
  WITH ('connector' = 'jdbc', 'table-name' = 'totals', %[2]s);
CREATE TABLE sent_totals (region INT, orders BIGINT, amount BIGINT, PRIMARY KEY (region) NOT ENFORCED)
  WITH ('connector' = 'upsert-kafka', 'topic' = '%[4]s', 'key.format' = 'csv', 'value.format' = 'csv',
    'sink.delivery-guarantee' = 'exactly-once', 'sink.transactional-id-prefix' = 'chaos', %[1]s);
CREATE TABLE filed_orders (id BIGINT, region INT, amount BIGINT) WITH ('connector' = 'filesystem', 'path' = 'orders', 'format' = 'csv');
CREATE VIEW placed AS
  SELECT o.id, c.region, o.amount FROM orders o JOIN customers FOR SYSTEM_TIME AS OF o.seen c ON o.customer = c.id;
CREATE VIEW totals AS SELECT region, COUNT(*) AS orders, SUM(amount) AS amount FROM placed GROUP BY region;
EXECUTE STATEMENT SET BEGIN
  INSERT INTO stored_totals SELECT * FROM totals;
  INSERT INTO sent_totals SELECT * FROM totals;
  INSERT INTO filed_orders SELECT * FROM placed;
END`

// pipeline is the job with all that it depends on.
type pipeline struct {
	*owner
	sluice   *testservice.SluiceServer
	broker   *testservice.KafkaBroker
	mysql    *testservice.MySQLServer
	database *testservice.Database
	// disk holds the server's store, the checkpoints and the files that the job writes.
	disk                     string
	ordersTopic, totalsTopic string
	jobURL                   string
}

// job is what the server says of it.
type job struct{ ID, State, Error string }

func startPipeline(o *owner) *pipeline {
	p := &pipeline{owner: o, broker: testservice.Kafka(o), mysql: testservice.MySQL(o)}
	p.ordersTopic = p.broker.NewTopic(o, 3)
	p.totalsTopic = p.broker.NewTopic(o, 2)
	p.database = p.mysql.NewDatabase(o)
	must(p.database.Exec("CREATE TABLE customers (id INT PRIMARY KEY, region INT)"))
	must(p.database.Exec("CREATE TABLE totals (region INT PRIMARY KEY, orders BIGINT, amount BIGINT)"))
	for id := range customers {
		must(p.database.Exec("INSERT INTO customers VALUES (?, ?)", id, id%regions))
	}

	disk, scratch := o.mountDisk()
	p.disk = disk
	binary := filepath.Join(scratch, "sluice")
	must(exec.Command("go", "build", "-o", binary, "sluice").Output())
	p.sluice = testservice.Sluice(o, binary, "--data", filepath.Join(disk, "data"), "--files", filepath.Join(disk, "files"))

	kafka := fmt.Sprintf("'properties.bootstrap.servers' = '%s'", p.broker.Addr)
	jdbc := fmt.Sprintf("'url' = '%s', 'username' = '%s', 'password' = '%s'", p.database.URL(), p.database.User, p.database.Password)
	body := must(json.Marshal(map[string]string{"sql": fmt.Sprintf(script, kafka, jdbc, p.ordersTopic, p.totalsTopic)}))
	jobs := p.sluice.URL + "/api/v1/jobs"
	created := jobIn(must(http.Post(jobs, "application/json", bytes.NewReader(body)))) //nolint:bodyclose // jobIn does.
	p.jobURL = jobs + "/" + created.ID
	p.awaitTotals(totals{})
	return p
}

func jobIn(response *http.Response) (j job) {
	body := must(io.ReadAll(response.Body))
	check(response.Body.Close())
	if response.StatusCode >= http.StatusBadRequest {
		log.Panicf("the server answers %s: %s", response.Status, body)
	}
	check(json.Unmarshal(body, &j))
	return j
}

// feed sends orders until it is stopped, which gives their totals once the broker has them all.
func (p *pipeline) feed(random *rand.Rand) (stop func() totals) {
	producer := p.broker.Client(p, kgo.DefaultProduceTopic(p.ordersTopic), kgo.MaxBufferedRecords(1<<20), kgo.UnknownTopicRetries(-1))
	stopped := make(chan struct{})
	sent := make(chan totals)
	go func() {
		var sums totals
		ticks := time.Tick(time.Second / eventsPerSecond)
		for id := 0; ; id++ {
			select {
			case <-ticks:
			case <-stopped:
				check(producer.Flush(p.Context()))
				sent <- sums
				return
			}
			customer := random.IntN(customers)
			amount := random.IntN(1000)
			sums[customer%regions].add(amount)
			order := kgo.KeyStringRecord(fmt.Sprint(id), fmt.Sprintf("%d,%d,%d", id, customer, amount))
			producer.Produce(p.Context(), order, func(_ *kgo.Record, err error) {
				if err != nil {
					log.Printf("order %d is not sent, so the totals cannot be right: %v", id, err)
				}
			})
		}
	}()
	return func() totals {
		close(stopped)
		return <-sent
	}
}
