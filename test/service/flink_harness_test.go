//go:build services

package service

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"sluice/test/support/testservice"
)

// brisk are the settings of a server that does not keep tests waiting.
var brisk = []string{"jobs: {poll: 100ms, lease: 2s, absence: 2s, trial: 10s}", "flink: {poll: 200ms}"}

// withFlink registers the cluster "main" at an address, and uploads the jars of functions and connectors.
func (s *server) withFlink(address string) *server {
	s.t.Helper()
	s.expect(201, "POST clusters", object{"name": "main", "type": "flink", "url": address})
	s.t.Cleanup(func() { cancelAll(s.t) })
	return s.withJars()
}

func (s *server) withJars() *server {
	s.t.Helper()
	s.expect(201, "POST jars/udf.jar", udfJar("v1"))
	for _, path := range must(filepath.Glob(testservice.ConnectorJars(s.t) + "/*.jar")) {
		s.expect(201, "POST jars/"+filepath.Base(path), must(os.ReadFile(path)))
	}
	return s

}

func flinkServer(t *testing.T, settings ...string) *server {
	t.Helper()
	return serve(t, slices.Concat(brisk, settings)...).withFlink(testservice.Flink(t).URL)
}

// liveOnFlink lists the jobs that have not ended, by Flink's own account.
func liveOnFlink(t *testing.T) (ids []string) {
	var overview struct{ Jobs []struct{ JID, State string } }
	testservice.Flink(t).Get(t, "/jobs/overview", &overview)
	for _, job := range overview.Jobs {
		if !slices.Contains([]string{"FINISHED", "FAILED", "CANCELED"}, job.State) {
			ids = append(ids, job.JID)
		}
	}
	return ids
}

func cancelAll(t *testing.T) {
	eventually(t, func() (bool, any) {
		live := liveOnFlink(t)
		for _, id := range live {
			if response, err := client.Do(must(http.NewRequest(http.MethodPatch, testservice.Flink(t).URL+"/jobs/"+id, nil))); err == nil {
				_ = response.Body.Close()
			}
		}
		return live == nil, live
	})
}

// tally is a job's input and output: orders on one topic, and their totals by customer on another.
type tally struct {
	t        *testing.T
	broker   *testservice.KafkaBroker
	in, out  string
	producer *kgo.Client
	consumer *kgo.Client
	sent     int
	// want is what the totals should be, and got the last total of each key so far.
	want, got map[string]int
}

func newTally(t *testing.T) *tally {
	broker := testservice.Kafka(t)
	y := &tally{
		t:        t,
		broker:   broker,
		in:       broker.NewTopic(t, 3),
		out:      broker.NewTopic(t, 1),
		producer: broker.Client(t),
		want:     map[string]int{},
		got:      map[string]int{},
	}
	y.consumer = broker.Client(t, kgo.ConsumeTopics(y.out), kgo.FetchIsolationLevel(kgo.ReadCommitted()))
	return y
}

func (y *tally) tables() string {
	return fmt.Sprintf(`CREATE TABLE orders (customer INT, amount INT, pt AS PROCTIME()) WITH ('connector' = 'kafka', 'topic' = '%s',
  'properties.bootstrap.servers' = '%s', 'scan.startup.mode' = 'earliest-offset', 'format' = 'json');
CREATE TABLE totals (name STRING, total INT, PRIMARY KEY (name) NOT ENFORCED) WITH ('connector' = 'upsert-kafka', 'topic' = '%s',
  'properties.bootstrap.servers' = '%[2]s', 'key.format' = 'raw', 'value.format' = 'json');
`, y.in, y.broker.Addr, y.out)
}

const sumByCustomer = "INSERT INTO totals SELECT CAST(customer AS STRING), SUM(amount) FROM orders GROUP BY CAST(customer AS STRING)"

func (y *tally) job(sql string) object {
	return object{"sql": y.tables() + sql, "cluster": "main", "checkpointInterval": "500ms"}
}

// send adds orders, each of which is to count for the key that its customer is given.
func (y *tally) send(count int, key func(customer int) string) {
	y.t.Helper()
	var records []*kgo.Record
	for range count {
		y.sent++
		customer := y.sent % 5
		y.want[key(customer)] += y.sent
		records = append(records, &kgo.Record{
			Topic: y.in,
			Key:   []byte(strconv.Itoa(y.sent)),
			Value: fmt.Appendf(nil, `{"customer": %d, "amount": %d}`, customer, y.sent),
		})
	}
	if err := y.producer.ProduceSync(y.t.Context(), records...).FirstErr(); err != nil {
		y.t.Fatal(err)
	}
}

// settles waits for the exact totals. One that is too high fails at once: an order has counted twice.
func (y *tally) settles() {
	y.t.Helper()
	eventually(y.t, func() (bool, any) {
		ctx, cancel := context.WithTimeout(y.t.Context(), time.Second)
		defer cancel()
		for _, record := range y.consumer.PollFetches(ctx).Records() {
			var row struct{ Total int }
			_ = json.Unmarshal(record.Value, &row)
			y.got[string(record.Key)] = row.Total
			if row.Total > y.want[string(record.Key)] {
				y.t.Fatalf("%s has %d, want %d", record.Key, row.Total, y.want[string(record.Key)])
			}
		}
		return maps.Equal(y.got, y.want), fmt.Sprint(y.got, " and not ", y.want)
	})
}

// forget empties the input, so that a job that has lost its state cannot make up for it by reading again.
func (y *tally) forget() {
	admin := kadm.NewClient(y.producer)
	must(admin.DeleteRecords(y.t.Context(), must(admin.ListEndOffsets(y.t.Context(), y.in)).Offsets()))
}

func (y *tally) goesOn() {
	y.t.Helper()
	y.send(20, strconv.Itoa)
	y.settles()
}

// runsAlone checks that the job is running, as the cluster's one job, and goes on from its state.
func (y *tally) runsAlone(s *server, job string) answer {
	y.t.Helper()
	a := s.await(job, "running")
	y.goesOn()
	equal(y.t, liveOnFlink(y.t), []string{a.EngineID})
	return a
}
