package service

import (
	"bytes"
	"compress/zlib"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/dsnet/compress/bzip2"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"

	"sluice/cli"
)

// tryRun runs a script that may fail, and gives all that was said.
func tryRun(t *testing.T, sql string) (said string, ok bool) {
	var out bytes.Buffer
	status := cli.Main(t.Context(), []string{"run", "-"}, strings.NewReader(sql), watched(t, "a command's output", &out), &out)
	return out.String(), status == 0
}

// publishedLines gives the sorted lines of the files in a folder and below it that are not hidden.
func publishedLines(t *testing.T, dir string) (lines []string) {
	equal(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && !strings.ContainsAny(entry.Name()[:1], "._") {
			lines = append(lines, strings.Split(strings.TrimSuffix(string(must(os.ReadFile(path))), "\n"), "\n")...)
		}
		return err
	}), nil)
	slices.Sort(lines)
	return lines
}

func numbered(from, to int) (values []string) {
	for n := from; n < to; n++ {
		values = append(values, strconv.Itoa(n))
	}
	return values
}

func (k *topics) deleteBefore(topic string, offset int64) {
	offsets := kadm.Offsets{}
	offsets.AddOffset(topic, 0, offset, -1)
	must(k.admin.DeleteRecords(k.t.Context(), offsets))
}

func (k *topics) copying(in, out string, options ...string) string {
	return k.table("src", "s STRING", append(options, "topic="+in, "format=raw")...) +
		k.table("dst", "s STRING", "topic="+out, "format=raw") + "INSERT INTO dst SELECT * FROM src"
}

func (s *server) warns(job string, parts ...string) {
	s.t.Helper()
	eventually(s.t, func() (bool, any) {
		said := fmt.Sprint(s.expect(200, "GET "+job, nil).get("report", "warnings"))
		return !slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(said, part) }), said
	})
}

func aGapLosesNoRetainedRecord(t *testing.T, k *topics, in, out string) {
	s := serve(t)
	k.send(in, 0, numbered(0, 10)...)
	job := s.startEmbedded(k.copying(in, out, fromEarliest, "properties.auto.offset.reset=latest"))
	k.comesTo(out, numbered(0, 10)...)
	s.expect(200, "POST "+job+"/stop?wait=1m", object{})
	k.send(in, 0, numbered(10, 100)...)
	k.deleteBefore(in, 12)
	s.expect(200, "POST "+job+"/start", object{})
	k.comesTo(out, append(numbered(0, 10), numbered(12, 100)...)...)
	s.warns(job, "offset 10 was to be read next", "2 records were passed over")
}

func aTopicMadeAgainIsReadFromItsStart(t *testing.T, k *topics, in, out string) {
	s := serve(t)
	var want []string
	remake := func(from, to int) {
		must(k.admin.DeleteTopic(t.Context(), in))
		eventually(t, func() (bool, any) {
			_, err := k.admin.CreateTopic(t.Context(), 1, 1, nil, in)
			return err == nil, err
		})
		k.producer.PurgeTopicsFromClient(in)
		k.send(in, 0, numbered(from, to)...)
		want = append(want, numbered(from, to)...)
	}
	remake(0, 10)
	job := s.startEmbedded(k.copying(in, out, fromEarliest))
	k.comesTo(out, want...)
	remake(10, 25)
	k.comesTo(out, want...)
	s.warns(job, "deleted and made again")

	s.expect(200, "POST "+job+"/stop?wait=1m", object{})
	remake(25, 50)
	s.expect(200, "POST "+job+"/start", object{})
	k.comesTo(out, want...)
	s.warns(job, "deleted and made again")
}

func TestKafkaGapLosesNoRetainedRecord(t *testing.T) {
	aGapLosesNoRetainedRecord(t, inProcessTopics(t, kfake.SeedTopics(1, "in", "out")), "in", "out")
}

func TestKafkaTopicMadeAgainIsReadFromItsStart(t *testing.T) {
	aTopicMadeAgainIsReadFromItsStart(t, inProcessTopics(t, kfake.SeedTopics(1, "in", "out")), "in", "out")
}

func TestKafkaGroupSkipsToLatestOnlyIfAsked(t *testing.T) {
	k := inProcessTopics(t, kfake.SeedTopics(1, "in"))
	k.send("in", 0, numbered(0, 9)...)
	committed := kadm.Offsets{}
	committed.AddOffset("in", 0, 2, -1)
	equal(t, k.admin.CommitAllOffsets(t.Context(), "g", committed), nil)
	k.deleteBefore("in", 5)
	table := k.table("src", "s STRING", "topic=in", "format=raw", untilLatest, "properties.group.id=g",
		"properties.auto.offset.reset=latest")
	contains(t, sluice(t, 0, table+discardAll, "run", "-"), "7 records were passed over")
}

func TestKafkaCountsWhatItSkips(t *testing.T) {
	k := inProcessTopics(t, kfake.SeedTopics(1, "json", "csv"))
	k.send("json", 0, "\ufeff{\"n\": 1}", "no JSON", `{"n": "x"}`, "", "[1]")
	k.produce(&kgo.Record{Topic: "json", Key: []byte("tombstone")})
	k.send("csv", 0, "\ufeff1")
	run := func(format string) string {
		return sluice(t, 0, k.table("src", "n INT", "topic="+format, "format="+format, format+".ignore-parse-errors=true", fromEarliest,
			untilLatest)+"CREATE TABLE p WITH ('connector' = 'print') AS SELECT * FROM src", "run", "-")
	}
	said := run("json")
	equal(t, rowsIn(said), []string{"1", "null"})
	contains(t, said, "2 records were skipped as unreadable", "1 field was read as NULL", "2 messages were skipped for having no value")
	equal(t, rowsIn(run("csv")), []string{"1"})
}

func TestChangesThatCannotBeAppliedAreReported(t *testing.T) {
	changes := func(lines ...string) string {
		return file("src", "id INT, n INT", writeFile(t, t.TempDir()+"/changes", strings.Join(lines, "\n")), "canal-json")
	}
	const print = "CREATE TABLE p WITH ('connector' = 'print') AS "
	for _, message := range []string{`{"type":"DELETE","data":null}`, `{"type":"INSERT"}`, `{"type":"TRUNCATE","isDdl":true}`} {
		failsPromptly(t, changes(message)+print+"SELECT * FROM src", "changes, line 1")
	}
	unseen := changes(`{"type":"INSERT","data":[{"id":1,"n":1}]}`, `{"type":"DELETE","data":[{"id":2,"n":1},{"id":3,"n":1}]}`)
	for _, query := range []string{
		"SELECT id, SUM(n) AS n FROM src GROUP BY id",
		"SELECT id FROM src JOIN (VALUES (1), (2)) t(k) ON id = k",
		"SELECT id FROM src ORDER BY id LIMIT 2",
	} {
		contains(t, sluice(t, 0, unseen+print+query, "run", "-"), "2 retractions were ignored")
	}
}

func TestSyncSetsMessagesAsideThatAreNoObjects(t *testing.T) {
	k := inProcessTopics(t, kfake.SeedTopics(1, "in"))
	k.produce(&kgo.Record{Topic: "in", Key: []byte("tombstone")})
	k.send("in", 0, "plain text", "[1]", `{"n": 1}`)
	reader := plugin("kafkareader", object{
		"topic":            "in",
		"mode":             "earliest-offset",
		"codec":            "json",
		"column":           typed("n int"),
		"consumerSettings": object{"bootstrap.servers": k.addr},
	})
	s := serve(t)
	job := s.startEmbedded(syncJob(reader, streamWriter(), object{"errorLimit": object{"record": 5}}))
	eventually(t, func() (bool, any) {
		a := s.expect(200, "GET "+job, nil)
		return fmt.Sprint(a.get("report", "printed"), a.get("report", "sync", "errors")) == "[+I[1]] 2", a.text
	})
	contains(t, s.runJob(syncJob(reader, streamWriter(), nil)).Error, "no JSON object")
}

func TestSyncNeverSplitsOrEmptiesAValue(t *testing.T) {
	dir := t.TempDir()
	text := object{"path": dir + "/out", "fieldDelimiter": ","}
	for _, value := range []string{"a\nb", "a,b", "a\rb"} {
		reader := plugin("streamreader", object{"column": []object{{"name": "s", "value": value}}, "sliceRecordCount": []int{1}})
		contains(t, sluice(t, 1, syncJob(reader, plugin("hdfswriter", text), nil), "run", "-"), "has the delimiter, a line break")
		said := sluice(t, 0, syncJob(reader, plugin("hdfswriter", text), object{"errorLimit": object{"record": 1}}), "run", "-")
		equal(t, figure(t, said, "nErrors"), "1")
	}
	equal(t, publishedLines(t, dir+"/out"), nil)

	wide := object{"path": writeFile(t, dir+"/in", "123456789012345678901234\n"), "column": typed("n decimal")}
	said, ok := tryRun(t, syncJob(plugin("hdfsreader", wide), streamWriter(), nil))
	equal(t, []any{ok, rowsIn(said)}, []any{false, []string(nil)})
	contains(t, said, "is no DECIMAL(38, 18); give its digits")
}

func TestOverwriteRemovesWhatAScanWouldRead(t *testing.T) {
	dir := t.TempDir()
	equal(t, os.Mkdir(dir+"/sub", 0o750), nil)
	writeFile(t, dir+"/sub/b.json", `{"n":1}`)
	sluice(t, 0, "SET 'execution.runtime-mode' = 'batch';"+file("t", "n INT", dir, "json")+"INSERT OVERWRITE t VALUES (2)", "run", "-")
	equal(t, publishedLines(t, dir), []string{`{"n":2}`})
}

func TestABareSettingSwallowsNoStatement(t *testing.T) {
	const table = "CREATE TABLE p (n INT) WITH ('connector' = 'print');\n"
	for _, value := range []string{"hdfs:///ck", "s3://bucket//ck"} {
		sql := table + "SET state.checkpoints.dir=" + value + "; INSERT INTO p VALUES (2); // INSERT INTO p VALUES (3);"
		equal(t, rowsIn(sluice(t, 0, sql, "run", "-")), []string{"2"})
		contains(t, sluice(t, 0, "SET state.checkpoints.dir="+value+"; SET", "debug", "-"), value)
	}
}

func TestCompressedFiles(t *testing.T) {
	dir := t.TempDir()
	var deflated, zipped bytes.Buffer
	for _, w := range []interface {
		Write([]byte) (int, error)
		Close() error
	}{zlib.NewWriter(&deflated), must(bzip2.NewWriter(&zipped, nil))} {
		must(w.Write([]byte("1\x01a\n")))
		equal(t, w.Close(), nil)
	}
	writeFile(t, dir+"/a.deflate", deflated.String())
	writeFile(t, dir+"/b.bz2", zipped.String())
	for _, codec := range []string{"GZIP", "BZIP2"} {
		reader := plugin("streamreader", object{"column": []object{{"value": "2"}, {"value": codec}}, "sliceRecordCount": []int{1}})
		sluice(t, 0, syncJob(reader, plugin("hdfswriter", object{"path": dir, "compress": codec}), nil), "run", "-")
	}
	equal(t, len(must(filepath.Glob(dir+"/*.gz")))+len(must(filepath.Glob(dir+"/*.bz2"))), 3)
	equal(t, len(must(os.ReadDir(dir))), 4)
	table := "CREATE TABLE t (n INT, s STRING)" + withClause("connector=filesystem", "path="+dir, "format=csv", `csv.field-delimiter=\001`)
	equal(t, printedValues(t, table, "SELECT s FROM t"), "BZIP2 GZIP a a")
}

func TestFilesMayLeaveAMonitoredFolder(t *testing.T) {
	s := serve(t)
	in := filepath.Join(s.files, "in")
	equal(t, os.MkdirAll(in, 0o750), nil)
	job := s.startEmbedded("CREATE TABLE src (s STRING)" +
		withClause("connector=filesystem", "path=in", "format=raw", "source.monitor-interval=1ms") + discardAll)
	var names []string
	for n := range 300 {
		names = append(names, filepath.Join(in, strconv.Itoa(n)))
		equal(t, os.Rename(writeFile(t, in+"/.new", "row"), names[n]), nil)
	}
	s.hasRead(job, len(names))
	for _, name := range names {
		equal(t, os.Remove(name), nil)
	}
	equal(t, os.Rename(writeFile(t, in+"/.new", "row"), in+"/last"), nil)
	s.hasRead(job, len(names)+1)
}

func TestImportReadsOnlyADumpsTables(t *testing.T) {
	const dump = `CREATE TABLE crm.people (id INT) ENGINE=Aria PAGE_CHECKSUM=1 TRANSACTIONAL=1;
DELIMITER ;;
CREATE PROCEDURE p() BEGIN SELECT 1; CREATE TABLE scratch (x INT); END ;;
DELIMITER ;
CREATE TABLE orders (id INT);`
	found := serve(t).expect(200, "POST imports", object{"mysql": dump, "options": object{"url": "jdbc:mysql://127.0.0.1:1/shop"}})
	equal(t, found.names(), []string{"people", "orders"})
	contains(t, found.Items[0].DDL, "127.0.0.1:1/crm'")
	contains(t, found.Items[1].DDL, "127.0.0.1:1/shop'")
}
