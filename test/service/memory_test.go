package service

import (
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
)

// holding has about 20 MiB of state after its first 7,000 rows, and goes on without growing.
var holding = "CREATE TABLE g (n INT)" +
	withClause("connector=datagen", "fields.n.kind=sequence", "fields.n.start=1", "fields.n.end=2000000000") +
	"CREATE VIEW src AS SELECT MAX(RPAD(CAST(MOD(n, 7000) AS STRING), 1000, 'x')) s FROM g GROUP BY MOD(n, 7000);"

func TestDebugSessionsGiveWayToAJob(t *testing.T) {
	t.Parallel()
	s := serve(t, "limits: {memory: 32MiB}")
	session := s.dial(s.expect(201, "POST debug", script(holding+"SELECT s FROM src WHERE s = ''")).Stream)
	var r results
	for full := false; !full; {
		if !r.read(t, session) {
			t.Fatalf("the session ends alone: %+v", r.last)
		}
		for _, operator := range r.last.Operators {
			full = full || operator.Metrics["stateBytes"] > 0 && operator.RowsIn > 14_000
		}
	}

	job := s.startEmbedded(holding + discardAll)
	r.readAll(t, session)
	contains(t, r.last.Message, "out of memory", "a job needs the")
	equal(t, s.await(job, "running").Report.Restarts, 0)
}

func TestLargeValuesAreMadeAFewAtATime(t *testing.T) {
	t.Parallel()
	s := serve(t, "limits: {memory: 32MiB}")
	for _, length := range []string{"200000", "200000 + n"} { // The exchange is charged, and a whole batch would take 200 MB.
		done := s.runJob("SET 'parallelism.default' = '2'; CREATE TABLE g (n INT)" +
			withClause("connector=datagen", "rows-per-second=1000000", "number-of-rows=2000", "fields.n.min=0", "fields.n.max=1") +
			"CREATE TABLE nowhere (s STRING)" + withClause("connector=blackhole") +
			"INSERT INTO nowhere SELECT MAX(s) FROM (SELECT n, REPEAT('x', " + length + ") s FROM g) GROUP BY n")
		equal(t, []any{done.State, done.Error, done.Report.RowsRead}, []any{"finished", "", 2000})
	}
}

func TestACompressedBacklogIsReadWithinTheBudget(t *testing.T) {
	t.Parallel()
	k := inProcessTopics(t, kfake.SeedTopics(3, "backlog"))
	k.producer = must(kgo.NewClient(kgo.SeedBrokers(k.addr), kgo.RecordPartitioner(kgo.ManualPartitioner()),
		kgo.ProducerBatchCompression(kgo.ZstdCompression())))
	defer k.producer.Close()
	for i := range int32(150) {
		k.send("backlog", i%3, strings.Repeat("x", 400<<10))
	}
	s := serve(t, "limits: {memory: 32MiB}")
	done := s.runJob(k.table("src", "s STRING", "topic=backlog", "format=raw", fromEarliest, untilLatest) + discardAll)
	equal(t, []any{done.State, done.Error, done.Report.RowsRead}, []any{"finished", "", 150})
}
