package service

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	keystore "github.com/pavlo-v-chernykh/keystore-go/v4"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
	"software.sslmate.com/src/go-pkcs12"

	"sluice/test/support/testservice"
)

// topics is a test's hold on a broker, real or not.
type topics struct {
	t        *testing.T
	addr     string
	producer *kgo.Client
	admin    *kadm.Client
}

func topicsAt(t *testing.T, addr string) *topics {
	producer := must(kgo.NewClient(kgo.SeedBrokers(addr), kgo.RecordPartitioner(kgo.ManualPartitioner()),
		kgo.MetadataMinAge(10*time.Millisecond), kgo.ProducerLinger(0)))
	t.Cleanup(producer.Close)
	return &topics{t, addr, producer, kadm.NewClient(producer)}
}

func inProcessBroker(t *testing.T, options ...kfake.Opt) *kfake.Cluster {
	broker := must(kfake.NewCluster(append(options, kfake.NumBrokers(1))...))
	t.Cleanup(broker.Close)
	return broker
}

func inProcessTopics(t *testing.T, options ...kfake.Opt) *topics {
	return topicsAt(t, inProcessBroker(t, options...).ListenAddrs()[0])
}

// withClause takes options in the form key=value.
func withClause(options ...string) string {
	var pairs []string
	for _, option := range options {
		pairs = append(pairs, "'"+strings.Replace(option, "=", "' = '", 1)+"'")
	}
	return " WITH (" + strings.Join(pairs, ", ") + ");\n"
}

func (k *topics) table(name, columns string, options ...string) string {
	if !strings.HasPrefix(options[0], "connector=") {
		options = append([]string{"connector=kafka"}, options...)
	}
	return "CREATE TABLE " + name + " (" + columns + ")" +
		withClause(slices.Concat(options, []string{"properties.bootstrap.servers=" + k.addr})...)
}

const (
	fromEarliest = "scan.startup.mode=earliest-offset"
	untilLatest  = "scan.bounded.mode=latest-offset"
)

func (k *topics) produce(records ...*kgo.Record) {
	k.t.Helper()
	if err := k.producer.ProduceSync(k.t.Context(), records...).FirstErr(); err != nil {
		k.t.Fatal(err)
	}
}

func (k *topics) send(topic string, partition int32, values ...string) {
	k.t.Helper()
	var records []*kgo.Record
	for _, value := range values {
		records = append(records, &kgo.Record{Topic: topic, Partition: partition, Value: []byte(value)})
	}
	k.produce(records...)
}

// records gives all that a topic has, by partition and offset.
func (k *topics) records(topic string) (all []*kgo.Record) {
	k.t.Helper()
	count := 0
	must(k.admin.ListEndOffsets(k.t.Context(), topic)).Each(func(o kadm.ListedOffset) { count += int(o.Offset) })
	consumer := must(kgo.NewClient(kgo.SeedBrokers(k.addr), kgo.ConsumeTopics(topic)))
	defer consumer.Close()
	ctx, cancel := context.WithTimeout(k.t.Context(), time.Minute)
	defer cancel()
	for len(all) < count {
		fetches := consumer.PollFetches(ctx)
		if err := fetches.Err(); err != nil {
			k.t.Fatal(err)
		}
		all = append(all, fetches.Records()...)
	}
	slices.SortStableFunc(all, func(a, b *kgo.Record) int { return int(a.Partition - b.Partition) })
	return all
}

func (k *topics) values(topic string) (values []string) {
	k.t.Helper()
	for _, r := range k.records(topic) {
		values = append(values, string(r.Value))
	}
	return values
}

// comesTo waits for as many messages as are wanted, and then for no other ones.
func (k *topics) comesTo(topic string, want ...string) {
	k.t.Helper()
	var got []string
	eventually(k.t, func() (bool, any) {
		got = k.values(topic)
		return len(got) >= len(want), got
	})
	equal(k.t, got, want)
}

var printedRow = regexp.MustCompile(`^(?:\d+> )?([-+][IUD]\[.*)`)

// printedRows runs a query to its end, and gives its changes in order.
func printedRows(t *testing.T, tables, columns, query string) (rows []string) {
	t.Helper()
	said := sluice(t, 0, tables+"CREATE TABLE shown ("+columns+") WITH ('connector' = 'print'); INSERT INTO shown "+query, "run", "-")
	for line := range strings.Lines(said) {
		if m := printedRow.FindStringSubmatch(line); m != nil {
			rows = append(rows, m[1])
		}
	}
	return rows
}

// printedValues is the sorted values of a query with one column of text.
func printedValues(t *testing.T, tables, query string) string {
	t.Helper()
	rows := printedRows(t, tables, "s STRING", query)
	for i, row := range rows {
		rows[i] = strings.TrimSuffix(strings.TrimPrefix(row, "+I["), "]")
	}
	slices.Sort(rows)
	return strings.Join(rows, " ")
}

// failsPromptly runs a script that must fail, and gives what was said.
func failsPromptly(t *testing.T, sql string, parts ...string) string {
	t.Helper()
	began := time.Now()
	said := sluice(t, 1, sql, "run", "-")
	contains(t, said, parts...)
	if time.Since(began) > 15*time.Second {
		t.Fatalf("it takes %v to say: %s", time.Since(began), said)
	}
	return said
}

const discardAll = "CREATE TABLE nowhere (s STRING) WITH ('connector' = 'blackhole'); INSERT INTO nowhere SELECT s FROM src"

func (s *server) startEmbedded(sql string) (job string) {
	s.t.Helper()
	job = "jobs/" + s.expect(201, "POST jobs", script(sql)).ID
	s.await(job, "running")
	return job
}

func (s *server) hasRead(job string, rows int) {
	s.t.Helper()
	eventually(s.t, func() (bool, any) {
		a := s.await(job, "running")
		return a.Report.RowsRead == rows, a.text
	})
}

func TestKafkaStartsAndEndsWhereItIsTold(t *testing.T) {
	k := inProcessTopics(t, kfake.SeedTopics(3, "in"))
	for i := range 4 {
		at := time.UnixMilli(int64(1000 * (i + 1)))
		k.produce(&kgo.Record{Topic: "in", Timestamp: at, Value: fmt.Append(nil, "a", i)}, &kgo.Record{
			Topic:     "in",
			Partition: 1,
			Timestamp: at,
			Value:     fmt.Append(nil, "b", i),
		})
	}
	committed := kadm.Offsets{}
	committed.AddOffset("in", 0, 3, -1)
	equal(t, k.admin.CommitAllOffsets(t.Context(), "g", committed), nil)
	for _, c := range [][2]string{
		{fromEarliest + " " + untilLatest, "a0 a1 a2 a3 b0 b1 b2 b3"},
		{"scan.startup.mode=latest-offset " + untilLatest, ""},
		{"scan.startup.mode=timestamp scan.startup.timestamp-millis=2500 " + untilLatest, "a2 a3 b2 b3"},
		{"scan.startup.mode=timestamp scan.startup.timestamp-millis=9000 " + untilLatest, ""},
		{"scan.startup.mode=specific-offsets scan.startup.specific-offsets=partition:1,offset:3 " + untilLatest, "a0 a1 a2 a3 b3"},
		{"properties.group.id=g properties.auto.offset.reset=earliest " + untilLatest, "a3 b0 b1 b2 b3"},
		{"properties.group.id=g properties.auto.offset.reset=LATEST " + untilLatest, "a3"},
		{"properties.group.id=new properties.auto.offset.reset=earliest " + untilLatest, "a0 a1 a2 a3 b0 b1 b2 b3"},
		{fromEarliest + " scan.bounded.mode=timestamp scan.bounded.timestamp-millis=3000", "a0 a1 b0 b1"},
		{
			fromEarliest + " scan.bounded.mode=specific-offsets scan.bounded.specific-offsets=partition:0,offset:1;partition:1,offset:2",
			"a0 b0 b1",
		},
		{fromEarliest + " scan.bounded.mode=group-offsets properties.group.id=g", "a0 a1 a2 b0 b1 b2 b3"},
	} {
		t.Run(c[0], func(t *testing.T) {
			table := k.table("src", "s STRING", append(strings.Fields(c[0]), "topic=in", "format=raw")...)
			equal(t, printedValues(t, table, "SELECT s FROM src"), c[1])
		})
	}
	failsPromptly(t, k.table("src", "s STRING", "topic=in", "format=raw", "properties.group.id=g")+discardAll,
		`the group "g" has no offset for partition 1`, "auto.offset.reset")
	failsPromptly(t, k.table("src", "s STRING", "topic=in", "format=raw", "scan.startup.mode=specific-offsets",
		"scan.startup.specific-offsets=partition:7,offset:0", untilLatest)+discardAll,
		`partition 7 of topic "in"`)
	after, _ := must(k.admin.FetchOffsets(t.Context(), "g")).Lookup("in", 0)
	equal(t, after.At, 3)

	must(k.admin.DeleteRecords(t.Context(), committed))
	gone := []string{
		"topic=in", "format=raw", "scan.startup.mode=specific-offsets",
		"scan.startup.specific-offsets=partition:0,offset:1;partition:1,offset:4", untilLatest,
	}
	failsPromptly(t, k.table("src", "s STRING", gone...)+discardAll, `partition 0 of topic "in" no longer has`)
	for reset, want := range map[string]string{"earliest": "a3", "latest": "a3"} { // Only group-offsets skips to the latest.
		equal(t, printedValues(t, k.table("src", "s STRING", append(gone, "properties.auto.offset.reset="+reset)...), "SELECT s FROM src"),
			want)
	}
}

func TestKafkaLatestOffsetOfAGrowingTopicIsNotReset(t *testing.T) {
	k := inProcessTopics(t, kfake.SeedTopics(1, "in"))
	k.send("in", 0, "old")
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	go func() {
		for ctx.Err() == nil {
			k.producer.ProduceSync(ctx, &kgo.Record{Topic: "in", Value: []byte("new")})
		}
	}()
	table := k.table("src", "s STRING", "topic=in", "format=raw", "scan.startup.mode=latest-offset", untilLatest,
		"properties.auto.offset.reset=earliest")
	for range 5 {
		equal(t, printedValues(t, table, "SELECT s FROM src WHERE s = 'old'"), "")
	}
}

func TestKafkaReadsSeveralTopics(t *testing.T) {
	k := inProcessTopics(t, kfake.SeedTopics(2, "a1", "a2", "xa1"))
	for _, topic := range []string{"a1", "a2", "xa1"} {
		k.send(topic, 0, "p")
		k.send(topic, 1, "q")
	}
	for option, want := range map[string]string{"topic=a1;xa1": "a1p a1q xa1p xa1q", `topic-pattern=a\d`: "a1p a1q a2p a2q"} {
		table := k.table("src", "s STRING, topic STRING METADATA", option, "format=raw", fromEarliest, untilLatest)
		for _, tasks := range []string{"1", "3", "7"} {
			equal(t, printedValues(t, "SET 'parallelism.default' = '"+tasks+"';"+table, "SELECT topic || s FROM src"), want)
		}
	}
}

func TestKafkaFindsNewPartitionsAndTopics(t *testing.T) {
	s := serve(t)
	k := inProcessTopics(t, kfake.SeedTopics(1, "in1", "out"))
	k.send("in1", 0, "first")
	s.startEmbedded(k.table("src", "s STRING", "topic-pattern=in.", "format=raw", fromEarliest,
		"scan.topic-partition-discovery.interval=100ms") +
		k.table("dst", "s STRING", "topic=out", "format=raw") + "INSERT INTO dst SELECT s FROM src")
	k.comesTo("out", "first")
	must(k.admin.CreatePartitions(t.Context(), 1, "in1"))
	topicsAt(t, k.addr).send("in1", 1, "new partition")
	k.comesTo("out", "first", "new partition")
	must(k.admin.CreateTopic(t.Context(), 1, 1, nil, "in2"))
	k.send("in2", 0, "new topic")
	k.comesTo("out", "first", "new partition", "new topic")
}

// countsByTen counts the messages of "in", each a number of seconds, in windows of ten.
func (k *topics) countsByTen(options ...string) string {
	return k.table("src",
		"n BIGINT, ts AS TO_TIMESTAMP_LTZ(n, 0), WATERMARK FOR ts AS ts", append(options, "topic=in", "format=csv", fromEarliest)...) +
		k.table("dst", "least_n BIGINT, n BIGINT", "topic=out", "format=csv") +
		"INSERT INTO dst SELECT MIN(n), COUNT(*) FROM TABLE(TUMBLE(TABLE src, DESCRIPTOR(ts), INTERVAL '10' SECOND)) " +
		"GROUP BY window_start, window_end"
}

func TestKafkaWatermarkWaitsForEveryPartition(t *testing.T) {
	for _, tasks := range []string{"1", "3"} {
		t.Run(tasks, func(t *testing.T) {
			s := serve(t, "limits: {parallelism: 4}")
			k := inProcessTopics(t, kfake.SeedTopics(2, "in"), kfake.SeedTopics(1, "out"))
			k.send("in", 0, "1", "11", "21", "31")
			job := s.startEmbedded("SET 'parallelism.default' = '" + tasks + "';" + k.countsByTen())
			s.hasRead(job, 4)
			k.send("in", 1, "2", "12")
			k.comesTo("out", "1,2")
			k.send("in", 1, "13", "22")
			k.comesTo("out", "1,2", "11,3")
		})
	}
}

func TestKafkaBacklogHasNoLateRows(t *testing.T) {
	// A partition that waits for its turn is not idle, however long that takes.
	for _, timeout := range []string{"1h", "1ms"} {
		t.Run(timeout, func(t *testing.T) { readsBacklog(t, "scan.watermark.idle-timeout="+timeout) })
	}
}

func readsBacklog(t *testing.T, option string) {
	k := inProcessTopics(t, kfake.SeedTopics(4, "in"), kfake.SeedTopics(1, "out"))
	var seconds, want []string
	for n := range 6000 {
		seconds = append(seconds, strconv.Itoa(n))
		if n%10 == 0 {
			want = append(want, fmt.Sprint(n, ",", 10*(3-n/2000)))
		}
	}
	for p := range 3 { // They end at different times, and the fourth is empty.
		k.send("in", int32(p), seconds[:2000*(p+1)]...)
	}
	const slowly = "COUNT(SHA256(REPEAT(CAST(n AS STRING), 2000)))"
	sluice(t, 0, strings.Replace(k.countsByTen(untilLatest, option), "COUNT(*)", slowly, 1), "run", "-")
	equal(t, k.values("out"), want)
}

func TestKafkaIdlePartitionHoldsNothingBack(t *testing.T) {
	s := serve(t)
	k := inProcessTopics(t, kfake.SeedTopics(2, "in"), kfake.SeedTopics(1, "out"))
	k.send("in", 0, "1", "2", "11")
	s.startEmbedded(k.countsByTen("scan.watermark.idle-timeout=500ms"))
	k.comesTo("out", "1,2")
	k.send("in", 1, "12", "21")
	k.comesTo("out", "1,2", "11,2")
}

func TestKafkaKeysAndMetadata(t *testing.T) {
	k := inProcessTopics(t, kfake.SeedTopics(1, "a", "b"))
	table := k.table("t",
		"k_id INT, s STRING, topic STRING METADATA, ts TIMESTAMP_LTZ(3) METADATA FROM 'timestamp', headers MAP<STRING, BYTES> METADATA, "+
			"p INT METADATA FROM 'partition' VIRTUAL, o BIGINT METADATA FROM 'offset' VIRTUAL, kind STRING METADATA "+
			"FROM 'timestamp-type' VIRTUAL, epoch INT METADATA FROM 'leader-epoch' VIRTUAL",
		"topic=a;b", "value.format=json", "key.format=json", "key.fields=k_id", "key.fields-prefix=k_", "value.fields-include=EXCEPT_KEY",
		fromEarliest, untilLatest)
	const insert = "INSERT INTO t VALUES (7, 'x', '%s', TO_TIMESTAMP_LTZ(1500, 3), MAP['h', x'6869'])"
	sluice(t, 0, table+fmt.Sprintf(insert, "b"), "run", "-")
	r := k.records("b")[0]
	equal(t, []any{string(r.Key), string(r.Value), r.Timestamp.UnixMilli(), r.Headers}, []any{
		`{"id":7}`, `{"s":"x"}`, int64(1500), []kgo.RecordHeader{{Key: "h", Value: []byte("hi")}},
	})
	failsPromptly(t, table+fmt.Sprintf(insert, "c"), `the topic "c"`)

	k.produce(&kgo.Record{Topic: "b", Key: []byte(`{"id":8}`)}, &kgo.Record{
		Topic:     "b",
		Value:     []byte(`{"s":"no key"}`),
		Timestamp: time.UnixMilli(2000),
	})
	equal(t, printedRows(t, "SET 'table.local-time-zone' = 'UTC';"+table,
		"a INT, b STRING, c STRING, d STRING, e STRING, f INT, g BIGINT, h STRING, i INT",
		"SELECT k_id, s, topic, CAST(ts AS STRING), DECODE(headers['h'], 'UTF-8'), p, o, kind, epoch FROM t"),
		[]string{
			"+I[7, x, b, 1970-01-01 00:00:01.500, hi, 0, 0, CreateTime, 0]",
			"+I[null, no key, b, 1970-01-01 00:00:02.000, null, 0, 2, CreateTime, 0]",
		})
	equal(t, printedValues(t, table, "SELECT CAST(o AS STRING) FROM t"), "0 2")
}

func TestKafkaMetadataOfChanges(t *testing.T) {
	for format, c := range map[string][3]string{
		"debezium-json": {`{"op":"u","before":{"n":1},"after":{"n":2},"ts_ms":5000,"source":{"db":"shop"}}`, "source.database"},
		"canal-json":    {`{"type":"UPDATE","data":[{"n":2}],"old":[{"n":1}],"ts":5000,"database":"shop"}`, "database"},
		"maxwell-json":  {`{"type":"update","data":{"n":2},"old":{"n":1},"ts":5,"database":"shop"}`, "database"},
	} {
		k := inProcessTopics(t, kfake.SeedTopics(1, "in"))
		k.send("in", 0, c[0])
		table := k.table("src", "n INT, db STRING METADATA FROM 'value."+c[1]+
			"', ts TIMESTAMP_LTZ(3) METADATA FROM 'value.ingestion-timestamp'", "topic=in", "format="+format, fromEarliest, untilLatest)
		equal(t, printedRows(t, table, "n INT, db STRING, s INT", "SELECT n, db, CAST(SECOND(ts) AS INT) FROM src"),
			[]string{"-U[1, shop, 5]", "+U[2, shop, 5]"})
	}
}

func TestKafkaNamesTheMessageThatItCannotRead(t *testing.T) {
	k := inProcessTopics(t, kfake.SeedTopics(1, "in"))
	k.send("in", 0, `{"s":"a"}`, `{"s":`, `{"s":"b"}`)
	options := []string{"topic=in", "format=json", fromEarliest, untilLatest}
	failsPromptly(t, k.table("src", "s STRING", options...)+discardAll, `partition 0 of topic "in", offset 1`)
	equal(t, printedValues(t, k.table("src", "s STRING", append(options, "json.ignore-parse-errors=true")...), "SELECT s FROM src"), "a b")
}

func TestKafkaLegacyUpsertDropsRetractions(t *testing.T) {
	k := inProcessTopics(t, kfake.SeedTopics(1, "out"))
	sluice(t, 0, "CREATE TABLE dst (s STRING, n BIGINT)"+withClause("connector.type=kafka", "connector.version=universal",
		"connector.topic=out",
		"connector.properties.bootstrap.servers="+k.addr, "update-mode=upsert", "format.type=json")+
		"INSERT INTO dst SELECT s, COUNT(*) FROM (VALUES ('a'), ('a'), ('b'), ('a')) t(s) GROUP BY s HAVING COUNT(*) < 3", "run", "-")
	equal(t, k.values("out"), []string{`{"s":"a","n":1}`, `{"s":"a","n":2}`, `{"s":"b","n":1}`})
}

func TestKafkaUpsertBufferKeepsTheLastChangeOfEachKey(t *testing.T) {
	const counts = "INSERT INTO dst SELECT s, COUNT(*) FROM src GROUP BY s HAVING COUNT(*) < 3"
	start := func(rows, interval string, source ...string) (*topics, string) {
		k := inProcessTopics(t, kfake.SeedTopics(1, "in", "out"))
		k.send("in", 0, "a", "a", "b", "b", "c", "a")
		return k, "SET 'parallelism.default' = '1';" + k.table("src", "s STRING",
			append(source, "topic=in", "format=raw", fromEarliest)...) +
			k.table("dst", "s STRING PRIMARY KEY NOT ENFORCED, n BIGINT", "connector=upsert-kafka", "topic=out",
				"key.format=raw", "value.format=csv",
				"sink.buffer-flush.max-rows="+rows, "sink.buffer-flush.interval="+interval) + counts
	}
	for rows, want := range map[string][]string{
		"0": {"a,1", "", "a,2", "b,1", "", "b,2", "c,1", ""}, "2": {"a,2", "b,1", "b,2", "c,1", ""}, "9": {"", "b,2", "c,1"},
	} {
		k, job := start(rows, map[bool]string{true: "0s", false: "1h"}[rows == "0"], untilLatest)
		sluice(t, 0, job, "run", "-")
		equal(t, k.values("out"), want)
	}
	s := serve(t)
	k, job := start("9", "500ms")
	s.startEmbedded(job)
	k.comesTo("out", "", "b,2", "c,1")

	k, job = start("9", "1h")
	s.startEmbedded("SET 'execution.checkpointing.interval' = '200ms';" + job)
	k.comesTo("out", "", "b,2", "c,1")

	k, _ = start("9", "1h")
	job = countingJob(k, "in", "out", []string{untilLatest}, "sink.buffer-flush.max-rows=9", "sink.buffer-flush.interval=1h")
	sluice(t, 0, job, "run", "-", "--checkpoints", t.TempDir(), "--checkpoint-interval", "1h", "--parallelism", "1")
	var committed []string
	for _, r := range k.committed("out") {
		committed = append(committed, string(r.Value))
	}
	equal(t, committed, []string{"a,3", "b,2", "c,1"})
}

func TestKafkaCommitsOffsetsOverItsOpenConnections(t *testing.T) {
	broker := inProcessBroker(t, kfake.SeedTopics(1, "in"))
	var greetings, commits atomic.Int64
	for key, count := range map[kmsg.Key]*atomic.Int64{kmsg.ApiVersions: &greetings, kmsg.OffsetCommit: &commits} {
		broker.ControlKey(key.Int16(), func(kmsg.Request) (kmsg.Response, error, bool) {
			count.Add(1)
			return nil, nil, false
		})
	}
	k := &topics{addr: broker.ListenAddrs()[0]}
	serve(t).startEmbedded("SET 'execution.checkpointing.interval' = '20ms';" + k.table("src", "s STRING", "topic=in", "format=raw",
		fromEarliest, "properties.group.id=g") + discardAll)
	eventually(t, func() (bool, any) { return commits.Load() >= 20, commits.Load() })
	if greetings.Load() >= 20 {
		t.Fatalf("%d commits have taken %d connections", commits.Load(), greetings.Load())
	}
}

func TestKafkaSinkOptions(t *testing.T) {
	const insert = "INSERT INTO dst VALUES ('a'), ('b'), ('c'), ('d')"
	for option, want := range map[string][]int32{"sink.partitioner=fixed": {0, 0, 0, 0}, "sink.partitioner=round-robin": {0, 0, 1, 1}} {
		k := inProcessTopics(t, kfake.SeedTopics(2, "out"))
		sluice(t, 0, k.table("dst", "s STRING", "topic=out", "format=raw", option, "properties.compression.type=gzip")+insert, "run", "-")
		var got []int32
		for _, r := range k.records("out") {
			got = append(got, r.Partition)
		}
		equal(t, got, want)
	}
	k := inProcessTopics(t, kfake.SeedTopics(1, "out"))
	contains(t, sluice(t, 0, k.table("dst", "s STRING", "topic=out", "format=raw", "sink.delivery-guarantee=exactly-once",
		"sink.transactional-id-prefix=p")+insert, "run", "-"), "without transactions")
	failsPromptly(t, k.table("dst", "s STRING", "topic=out", "format=raw")+"INSERT INTO dst VALUES (REPEAT('x', 2000000))",
		`topic "out"`, "max.request.size")
}

func TestKafkaSaysWhatIsMissing(t *testing.T) {
	k := inProcessTopics(t, kfake.AllowAutoTopicCreation())
	down := &topics{addr: "127.0.0.1:" + must(testservice.FreePorts(1))[0]}
	for _, use := range []string{discardAll, "INSERT INTO src VALUES ('a')"} {
		failsPromptly(t, k.table("src", "s STRING", "topic=absent", "format=raw", fromEarliest)+use, `topic "absent"`, "no such topic")
		failsPromptly(t, down.table("src", "s STRING", "topic=in", "format=raw", fromEarliest)+use, down.addr+" does not answer")
	}
	equal(t, len(must(k.admin.ListTopics(t.Context()))), 0)
}

func TestKafkaJobOutlivesARestartOfTheBroker(t *testing.T) {
	port := must(testservice.FreePorts(1))[0]
	options := []kfake.Opt{kfake.Ports(must(strconv.Atoi(port))), kfake.DataDir(t.TempDir()), kfake.SeedTopics(1, "in", "out")}
	broker := inProcessBroker(t, options...)
	s := serve(t)
	k := topicsAt(t, broker.ListenAddrs()[0])
	s.startEmbedded(k.table("src", "s STRING", "topic=in", "format=raw", fromEarliest) + k.table("dst", "s STRING", "topic=out",
		"format=raw") + "INSERT INTO dst SELECT s FROM src")
	k.send("in", 0, "before")
	k.comesTo("out", "before")
	broker.Close()
	inProcessBroker(t, options...)
	k = topicsAt(t, k.addr)
	k.send("in", 0, "after")
	k.comesTo("out", "before", "after")
}

func TestKafkaSinkGivesUpOnABrokerThatStaysDown(t *testing.T) {
	broker := inProcessBroker(t, kfake.SeedTopics(1, "out"))
	s := serve(t)
	k := topicsAt(t, broker.ListenAddrs()[0])
	job := s.startEmbedded("CREATE TABLE src (s STRING) WITH ('connector' = 'datagen');" +
		k.table("dst", "s STRING", "topic=out", "format=raw", "properties.delivery.timeout.ms=3000",
			"properties.buffer.memory=100000") + "INSERT INTO dst SELECT s FROM src")
	eventually(t, func() (bool, any) { return k.values("out") != nil, "no message" })
	broker.Close()
	contains(t, s.await(job, "failed").Error, k.addr+" does not answer", "delivery.timeout.ms")
}

func TestKafkaLogsIn(t *testing.T) {
	for _, mechanism := range []string{"PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"} {
		k := inProcessTopics(t, kfake.EnableSASL(), kfake.Superuser(mechanism, "ann", "planted; right"), kfake.SeedTopics(1, "in"))
		table := func(password string) string {
			return k.table("src", "s STRING", "topic=in", "format=raw", fromEarliest, untilLatest,
				"properties.security.protocol=SASL_PLAINTEXT", "properties.sasl.mechanism="+mechanism,
				`properties.sasl.jaas.config=org.example.LoginModule required username="ann" password="`+password+`";`)
		}
		sluice(t, 0, table("planted; right")+"INSERT INTO src VALUES ('a')", "run", "-")
		equal(t, printedValues(t, table("planted; right"), "SELECT s FROM src"), "a")
		equal(t, strings.Contains(failsPromptly(t, table("planted wrong")+"\n"+discardAll, k.addr, "the password"), "planted"), false)
	}
}

func TestKafkaOverTLS(t *testing.T) {
	key := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	certificate := must(x509.ParseCertificate(must(x509.CreateCertificate(rand.Reader, template, template, key.Public(), key))))
	pool := x509.NewCertPool()
	private := must(x509.MarshalPKCS8PrivateKey(key))
	pool.AddCert(certificate)
	k := inProcessTopics(t, kfake.SeedTopics(1, "in"), kfake.TLS(&tls.Config{
		Certificates: []tls.Certificate{{Certificate: [][]byte{certificate.Raw}, PrivateKey: key}},
		ClientAuth:   tls.RequireAndVerifyClientCert,
		ClientCAs:    pool,
	}))
	const password = "planted-password"
	var jks strings.Builder
	store := keystore.New()
	entry := keystore.Certificate{Type: "X509", Content: certificate.Raw}
	equal(t, store.SetPrivateKeyEntry("own", keystore.PrivateKeyEntry{
		PrivateKey:       private,
		CertificateChain: []keystore.Certificate{entry},
	}, []byte(password)), nil)
	equal(t, store.Store(&jks, []byte(password)), nil)
	table := func(options ...string) string {
		return k.table("src", "s STRING",
			append(options, "topic=in", "format=raw", fromEarliest, untilLatest, "properties.security.protocol=SSL")...)
	}
	stores := func(path, password string) string {
		return table("properties.ssl.truststore.location="+path, "properties.ssl.truststore.password="+password,
			"properties.ssl.keystore.location="+path, "properties.ssl.keystore.password="+password)
	}
	chain := string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate.Raw}))
	secret := string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private}))
	for name, content := range map[string]string{
		"pem": chain + secret, "jks": jks.String(), "p12": string(must(pkcs12.Modern.Encode(key, certificate, nil, password))),
	} {
		path := writeFile(t, filepath.Join(t.TempDir(), name), content)
		sluice(t, 0, stores(path, password)+"INSERT INTO src VALUES ('"+name+"')", "run", "-")
		if name != "pem" {
			failsPromptly(t, stores(path, "another")+discardAll, "is its password right?")
		}
		contains(t, printedValues(t, stores(path, password), "SELECT s FROM src"), name)
	}
	equal(t, printedValues(t, table("properties.ssl.truststore.certificates="+chain, "properties.ssl.keystore.certificate.chain="+chain,
		"properties.ssl.keystore.key="+secret,
		"properties.ssl.endpoint.identification.algorithm="), "SELECT s FROM src"), "jks p12 pem")
	failsPromptly(t, table()+discardAll, "is not trusted")
	failsPromptly(t, table("properties.ssl.endpoint.identification.algorithm=")+discardAll, "is not trusted")
	failsPromptly(t, k.table("src", "s STRING", "topic=in", "format=raw", fromEarliest)+discardAll, "properties.security.protocol")
}
