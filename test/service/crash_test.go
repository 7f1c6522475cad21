package service

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"

	"sluice/internal/base/failpoint"
	"sluice/test/support/testservice"
)

var kills = flag.Int("kills", 50, "how many seeded moments a job is killed at")

// moment is when a process gets SIGKILL: a delay after it has reached a failpoint so many times.
type moment struct {
	point failpoint.Point
	times int64
	delay time.Duration
}

// dieAt is the variable that hands a moment to the test binary, when that runs as Sluice.
const dieAt = "TEST_BINARY_DIES_AT"

func init() {
	var m moment
	if _, err := fmt.Sscan(os.Getenv(dieAt), &m.point, &m.times, &m.delay); err == nil {
		m.arm()
	}
}

func (m moment) arm() {
	die := func() { _ = must(os.FindProcess(os.Getpid())).Kill() }
	var reached atomic.Int64
	m.point.Attach(func() {
		if reached.Add(1) != m.times {
			return
		}
		if m.delay > 0 {
			time.AfterFunc(m.delay, die)
			return
		}
		die()
		select {} // The signal takes a moment, in which the program must get no further.
	})
}

// crash runs a script until it is killed.
func crash(t *testing.T, at moment, sql string, args ...string) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	defer cancel()
	command := exec.CommandContext(ctx, must(os.Executable()), append([]string{"run", "-"}, args...)...)
	command.Stdin = strings.NewReader(sql)
	command.Env = append(os.Environ(), beSluice+"=1", fmt.Sprintf("%s=%s %d %d", dieAt, at.point, at.times, at.delay))
	testservice.DieWithParent(command)
	said, _ := command.CombinedOutput()
	if command.ProcessState.Exited() || ctx.Err() != nil || strings.Contains(string(said), "DATA RACE") {
		t.Fatalf("the run was not killed at %+v: %s", at, said)
	}
}

// afterStoring is the moment between the nth checkpoint and its commit.
func afterStoring(n int64) moment { return moment{point: failpoint.CheckpointStored, times: n} }

var commitSteps = []failpoint.Point{
	failpoint.CheckpointPrepared,
	failpoint.CheckpointWritten,
	failpoint.CheckpointStored,
	failpoint.SinkPartCommitted,
	failpoint.CheckpointCommitted,
	failpoint.CheckpointMarked,
}

// crashEverywhere kills a job at each step of a commit and at seeded moments, at changing parallelisms. Before
// each life it has more input fed.
func crashEverywhere(t *testing.T, sql string, seeded int, feed func()) (flags []string) {
	random := rand.New(rand.NewPCG(7, 0))
	flags = []string{"--checkpoints", t.TempDir(), "--checkpoint-interval", "10ms"}
	var moments []moment
	for _, point := range commitSteps {
		moments = append(moments, moment{point: point, times: 1}, moment{point: point, times: 2})
	}
	for range seeded {
		moments = append(moments, moment{
			point: failpoint.CheckpointPrepared,
			times: 1 + random.Int64N(3),
			delay: time.Duration(1 + random.Int64N(int64(30*time.Millisecond))),
		})
	}
	for _, at := range moments {
		feed()
		crash(t, at, sql, append(flags, "--parallelism", strconv.Itoa(1+random.IntN(3)))...)
	}
	return flags
}

// slowly keeps a source busy for several checkpoints with what it is fed.
const slowly = "sluice.scan.bytes-per-second=30000"

func TestFilesSurviveKills(t *testing.T) {
	t.Parallel()
	in, out := t.TempDir(), t.TempDir()
	job := func(options ...string) string {
		return "CREATE TABLE src (n INT)" + withClause(append(options, "connector=filesystem", "format=csv", "path="+in)...) +
			"CREATE TABLE dst (n INT, p INT) PARTITIONED BY (p)" + withClause("connector=filesystem", "format=csv", "path="+out) +
			"INSERT INTO dst SELECT n, MOD(n, 2) FROM src"
	}
	var want []string
	flags := crashEverywhere(t, job("source.monitor-interval=10ms", slowly), *kills, func() {
		from := len(want)
		for n := range 500 {
			want = append(want, fmt.Sprintln(from+n))
		}
		writeFile(t, filepath.Join(in, strconv.Itoa(from)), strings.Join(want[from:], ""))
	})
	published := func() []string {
		return slices.Sorted(slices.Values(append(linesUnder(filepath.Join(out, "p=0")), linesUnder(filepath.Join(out, "p=1"))...)))
	}
	if len(published()) == 0 {
		t.Fatal("the runs that were killed have published nothing")
	}
	slices.Sort(want)
	for _, said := range []string{"resumed from", "are not run again"} {
		contains(t, sluice(t, 0, job(), append([]string{"run", "-"}, flags...)...), said)
		equal(t, published(), want) // It would have the lines of hidden files too.
	}
}

// committed gives what a reader of committed messages sees before a last one, which it sends to each partition.
func (k *topics) committed(topic string) (all []*kgo.Record) {
	k.t.Helper()
	open := len(must(k.admin.ListEndOffsets(k.t.Context(), topic))[topic])
	mark := fmt.Sprint("end ", rand.Int64())
	for p := range int32(open) {
		k.send(topic, p, mark)
	}
	consumer := must(kgo.NewClient(kgo.SeedBrokers(k.addr), kgo.ConsumeTopics(topic), kgo.FetchIsolationLevel(kgo.ReadCommitted())))
	defer consumer.Close()
	ctx, cancel := context.WithTimeout(k.t.Context(), time.Minute)
	defer cancel()
	for open > 0 {
		fetches := consumer.PollFetches(ctx)
		if err := fetches.Err(); err != nil {
			k.t.Fatalf("is a transaction left open? %v", err)
		}
		for _, r := range fetches.Records() {
			if string(r.Value) == mark {
				open--
			} else if !strings.HasPrefix(string(r.Value), "end ") {
				all = append(all, r)
			}
		}
	}
	return all
}

func countingJob(k *topics, in, out string, source []string, sink ...string) string {
	sinkOptions := []string{
		"connector=upsert-kafka", "topic=" + out, "key.format=raw", "value.format=csv",
		"sink.delivery-guarantee=exactly-once", "sink.transactional-id-prefix=" + out,
	}
	return k.table("src", "k STRING", append(source, "topic="+in, "format=raw", fromEarliest, "properties.group.id="+in)...) +
		k.table("dst", "k STRING, n BIGINT, PRIMARY KEY (k) NOT ENFORCED", append(sinkOptions, sink...)...) +
		"INSERT INTO dst SELECT k, COUNT(*) FROM src GROUP BY k"
}

// countsSurviveKills wants each key's counts to be 1, 2, 3 and so on, so that one lost or doubled anywhere shows.
func countsSurviveKills(k *topics, in, out string, seeded int) {
	t := k.t
	want := map[string][]string{}
	sent := 0
	flags := crashEverywhere(t, countingJob(k, in, out, []string{slowly}), seeded, func() {
		var records []*kgo.Record
		for range 500 {
			key := fmt.Sprint("k", sent%7)
			records = append(records, &kgo.Record{Topic: in, Partition: int32(sent % 3), Value: []byte(key)})
			want[key] = append(want[key], fmt.Sprint(key, ",", len(want[key])+1))
			sent++
		}
		k.produce(records...)
	})
	said := sluice(t, 0, countingJob(k, in, out, []string{untilLatest}), append([]string{"run", "-", "--parallelism", "3"}, flags...)...)
	if strings.Contains(said, fmt.Sprint(sent, " rows read")) {
		t.Fatalf("the runs that were killed have done nothing: %s", said)
	}
	got := map[string][]string{}
	for _, r := range k.committed(out) {
		got[string(r.Key)] = append(got[string(r.Key)], string(r.Value))
	}
	equal(t, got, want)
	must(k.admin.FetchOffsets(t.Context(), in)).Each(func(o kadm.OffsetResponse) { sent -= int(o.At) })
	equal(t, sent, 0)
}

func TestKafkaSurvivesKills(t *testing.T) {
	t.Parallel()
	countsSurviveKills(inProcessTopics(t, kfake.SeedTopics(3, "in", "out")), "in", "out", 0)
}

func TestABatchOverwriteResumes(t *testing.T) {
	t.Parallel()
	in := filepath.Join(t.TempDir(), "in.csv")
	out := t.TempDir()
	want := []string{}
	for n := range 3000 {
		want = append(want, fmt.Sprintln(n))
	}
	writeFile(t, in, "\ufeffn\r\n"+strings.Join(want, ""))
	writeFile(t, filepath.Join(out, "old"), "old\n")
	job := func(options ...string) string {
		return "SET 'execution.runtime-mode' = 'batch'; CREATE TABLE p (n INT) WITH ('connector' = 'print'); INSERT INTO p VALUES (-1);" +
			"CREATE TABLE src (n INT)" + withClause(append(options, "connector=filesystem", "format=csv", "path="+in)...) +
			file("dst", "n INT", out, "csv") + "INSERT OVERWRITE dst SELECT n FROM src"
	}
	flags := []string{"--checkpoints", t.TempDir(), "--checkpoint-interval", "10ms"}
	crash(t, afterStoring(8), job(slowly), flags...)
	equal(t, must(filepath.Glob(filepath.Join(out, "[^.]*"))), []string{filepath.Join(out, "old")})
	crash(t, moment{point: failpoint.SinkPartCommitted, times: 1}, job(), flags...)
	if said := sluice(t, 0, job(), append([]string{"run", "-"}, flags...)...); strings.Contains(said, "+I[-1]") {
		t.Fatalf("the first step has run again: %s", said)
	}
	equal(t, linesUnder(out), slices.Sorted(slices.Values(want)))
}

var recordCrash = flag.String("record-crash", "", "write what a killed job leaves into this new folder of testdata/checkpoints")

// The fixture is what a job left when it was killed between a checkpoint and its commit.
func TestAReleasedCrashResumes(t *testing.T) {
	k := inProcessTopics(t, kfake.SeedTopics(1, "in"))
	want := []string{}
	var numbers []string
	for n := range 400 {
		numbers = append(numbers, strconv.Itoa(n))
		want = append(want, fmt.Sprintln(n), fmt.Sprintln(n))
	}
	k.send("in", 0, numbers...)
	job := func(more ...string) string {
		return k.table("topic", "n INT", append(more, "topic=in", "format=csv", fromEarliest, untilLatest)...) +
			"CREATE TABLE src (n INT)" + withClause(append(more, "connector=filesystem", "format=csv", "path=in.csv")...) +
			file("dst", "n INT", "out", "csv") + "INSERT INTO dst SELECT * FROM topic UNION ALL SELECT * FROM src"
	}
	fixtures := must(filepath.Abs("../../testdata/checkpoints"))
	if *recordCrash != "" {
		folder := filepath.Join(fixtures, *recordCrash, "crash")
		equal(t, os.Mkdir(folder, 0o750), nil)
		t.Chdir(folder)
		writeFile(t, "in.csv", strings.Join(numbers, "\n"))
		slowJob := job("sluice.scan.bytes-per-second=2000")
		crash(t, afterStoring(3), slowJob, "--checkpoints", "state", "--checkpoint-interval", "300ms")
	}
	folders := must(filepath.Glob(filepath.Join(fixtures, "*", "crash")))
	equal(t, len(folders) > 0, true)
	for _, folder := range folders {
		t.Chdir(t.TempDir())
		equal(t, os.CopyFS(".", os.DirFS(folder)), nil)
		if said := sluice(t, 0, job(), "run", "-", "--checkpoints", "state"); strings.Contains(said, "800 rows read") {
			t.Fatalf("nothing was restored: %s", said)
		}
		equal(t, linesUnder("out"), slices.Sorted(slices.Values(want)))
	}
}
