package service

import (
	"sync"
	"sync/atomic"
	"testing"

	"github.com/twmb/franz-go/pkg/kfake"
)

const printOne = "CREATE TABLE p (n INT) WITH ('connector' = 'print'); INSERT INTO p VALUES (1)"

const slowTicks = "CREATE TABLE ticks (n INT) WITH ('connector' = 'datagen', 'rows-per-second' = '5');"

func TestQuotas(t *testing.T) {
	shared := newStore(t)
	servers := []*server{serve(t, shared, "quotas: {jobs: 4, runs: 2, debug_sessions: 1}"), serve(t, shared, "quotas: {jobs: 4, runs: 2}")}
	s := servers[0]
	idle := script(slowTicks + "CREATE TABLE nowhere (n INT) WITH ('connector' = 'blackhole'); INSERT INTO nowhere SELECT n FROM ticks")
	var wg sync.WaitGroup
	var refused atomic.Int64
	for i := range 8 {
		wg.Go(func() {
			if servers[i%2].call("POST jobs", idle).status == 429 {
				refused.Add(1)
			}
		})
	}
	wg.Wait()
	running := s.expect(200, "GET jobs", nil).Items
	equal(t, []int{len(running), int(refused.Load())}, []int{2, 6})
	job := "jobs/" + running[0].ID
	s.expect(200, "POST "+job+"/cancel?wait=1m", nil)
	s.runJob(printOne)
	last := s.expect(201, "POST jobs", idle, "Idempotency-Key", "last").ID
	equal(t, s.expect(201, "POST jobs", idle, "Idempotency-Key", "last").ID, last)
	contains(t, s.expect(429, "POST "+job+"/start", object{"empty": true}).text, "quota of runs at a time is 2")
	contains(t, s.expect(409, "POST jobs", script(printOne)).text, "quota of saved jobs is 4")

	s.expect(201, "POST debug", script(slowTicks+"SELECT * FROM ticks"))
	contains(t, s.expect(429, "POST debug", script("SELECT 1")).text, "quota of debug sessions is 1")

	s.expect(400, "PUT workspaces/default/quotas", object{"jobs": -1})
	size := float64(len(udfJar("v1")))
	report := servers[1].expect(200, "PUT workspaces/default/quotas", object{"runs": 0, "debugSessions": 2, "jarBytes": size})
	equal(t, report.get("limits"), any(object{"jobs": 4.0, "runs": 0.0, "debugSessions": 2.0, "samples": 0.0, "jarBytes": size}))
	s.expect(200, "POST "+job+"/start", object{"empty": true})
	s.expect(201, "POST jars/udf.jar", udfJar("v1"))
	contains(t, s.expect(409, "POST jars/udf.jar", udfJar("v2")).text, "quota of bytes of jars")
	equal(t, s.expect(200, "GET quotas", nil).get("used"), any(object{
		"jobs":          4.0,
		"runs":          3.0,
		"debugSessions": 1.0,
		"samples":       0.0,
		"jarBytes":      size,
	}))
	equal(t, s.debug(script("SELECT 1")).rows, []string{"+I 1"})
	equal(t, s.expect(200, "PUT workspaces/default/quotas", object{}).get("limits", "runs"), any(2.0))
}

func TestQuotaOfSamples(t *testing.T) {
	s := serve(t, newStore(t), "quotas: {samples: 1}")
	k := inProcessTopics(t, kfake.SeedTopics(1, "in"))
	s.execute(k.table("src", "s STRING", "topic=in", "format=raw", fromEarliest, untilLatest))
	s.runJob("INSERT INTO src VALUES ('a')")
	take := object{"table": "src"}
	first := s.expect(201, "POST samples", take).ID
	contains(t, s.expect(409, "POST samples", take).text, "quota of samples is 1")
	equal(t, s.expect(200, "GET quotas", nil).get("used", "samples"), any(1.0))
	s.expect(204, "DELETE samples/"+first, nil)
	s.expect(201, "POST samples", take)
}

func TestQuotasAreEachWorkspacesOwn(t *testing.T) {
	s := serve(t, newStore(t), "quotas: {jobs: 1}")
	s.expect(201, "POST workspaces", object{"name": "other"})
	other := visitor{server: s}.in("other")
	s.runJob(printOne)
	other.expect(201, "POST jobs", script(printOne))
	other.expect(409, "POST jobs", script(printOne))
	s.expect(404, "PUT workspaces/none/quotas", object{"jobs": 2})
	s.expect(200, "PUT workspaces/other/quotas", object{"jobs": 2})
	other.expect(201, "POST jobs", script(printOne))
	s.expect(409, "POST jobs", script(printOne))
}

func TestRetention(t *testing.T) {
	fixture := storeAt(t, 6)
	count := func(s *server, route string) int { return len(s.expect(200, "GET "+route, nil).Items) }
	s := serve(t, fixture, "retention: {history: 876000h, samples: 876000h}")
	jobs := s.jobsByName()
	deliveries := "webhooks/" + s.expect(200, "GET webhooks", nil).Items[0].ID + "/deliveries"
	equal(t, []int{count(s, jobs["nightly"]+"/runs"), count(s, "samples"), count(s, deliveries)}, []int{2, 1, 3})
	s.stop()

	s = serve(t, fixture, "retention: {history: 1ms}", quickLease)
	eventually(t, func() (bool, any) {
		left := [3]int{count(s, jobs["nightly"]+"/runs"), count(s, jobs["nightly"]+"/events"), count(s, deliveries)}
		return left == [3]int{1, 0, 0}, left
	})
	equal(t, []int{count(s, "jobs"), count(s, "samples"), count(s, jobs["stopped"]+"/savepoints")}, []int{5, 1, 1})
	contains(t, s.expect(200, "GET "+jobs["nightly"], nil).text, `"printed":["+I[44]"]`)
	s.expect(200, "POST "+jobs["running"]+"/cancel?wait=1m", nil)
	s.expect(200, "POST "+jobs["running"]+"/start", object{"empty": true})
	s.await(jobs["running"], "running")
	eventually(t, func() (bool, any) { // The cancelled run goes, and so a pruning has seen the new one.
		left := count(s, jobs["running"]+"/runs")
		return left == 1, left
	})
	equal(t, s.expect(200, "GET "+jobs["running"], nil).State, "running")
	s.stop()

	s = serve(t, fixture, "retention: {samples: 1ms}")
	eventually(t, func() (bool, any) { return count(s, "samples") == 0, nil })
}
