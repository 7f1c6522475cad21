package service

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kfake"
)

// diagnosed gives each diagnostic of a script as its severity, its code and the text that it points at.
func (s *server) diagnosed(request object) (found []string) {
	s.t.Helper()
	lines := strings.Split(request["sql"].(string), "\n")
	for _, d := range s.expect(200, "POST validate", request).Diagnostics {
		line := lines[d.Line-1]
		if d.EndLine == d.Line {
			line = line[:d.EndColumn-1]
		}
		found = append(found, fmt.Sprint(d.Severity, " ", d.Code, " ", line[d.Column-1:]))
	}
	return found
}

func TestKafkaPropertiesAreObeyedRefusedOrWarnedOf(t *testing.T) {
	s := serve(t)
	k := &topics{addr: "127.0.0.1:1"}
	const refused = "error invalid_option_value t" // Flink finds it where the table is used.
	const reading, writing = "SELECT * FROM t", "INSERT INTO t VALUES ('a')"
	for _, c := range []struct{ property, use, want string }{
		{"isolation.level=READ_COMMITTED", reading, refused},
		{"isolation.level=READ_COMMITTED", writing, ""},
		{"isolation.level= read_committed", reading, ""},
		{"auto.offset.reset=smallest", reading, refused},
		{"auto.offset.reset=latest", reading, "warning ignored_option 'latest'"},
		{"enable.auto.commit=true", reading, "warning ignored_option 'properties.enable.auto.commit'"},
		{"enable.auto.commit=false", reading, ""},
		{"isolation.levle=read_committed", reading, "warning ignored_option 'properties.isolation.levle'"},
		{"partitioner.class=com.example.Mine", writing, "warning ignored_option 'properties.partitioner.class'"},
		{"compression.type=GZIP", writing, refused},
		{"linger.ms=soon", writing, refused},
		{"max.request.size=-1", writing, refused},
		{"security.protocol=TLS", writing, refused},
		{"acks=1", writing, ""},
	} {
		table := k.table("t", "s STRING", "topic=t", "format=raw", fromEarliest, "properties."+c.property)
		equal(t, c.property+": "+strings.Join(s.diagnosed(script(table+c.use)), ", "), c.property+": "+c.want)
	}
}

func messagesFitTheirTopic(t *testing.T, k *topics, prefix string) {
	for i, c := range []struct {
		topicLimit, property string
		rows, size           int
	}{
		{"1048588", "properties.max.request.size=10485760", 20_000, 500},
		{"262144", "properties.linger.ms=100", 5000, 500},
		{"8000000", "properties.max.request.size=10485760", 2, 5_000_000},
	} {
		topic := fmt.Sprint(prefix, i)
		must(k.admin.CreateTopic(t.Context(), 1, 1, map[string]*string{"max.message.bytes": &c.topicLimit}, topic))
		ticks := "CREATE TABLE ticks (n INT)" + withClause("connector=datagen", "rows-per-second=1000000",
			fmt.Sprint("number-of-rows=", c.rows))
		sluice(t, 0, ticks+k.table("dst", "s STRING", "topic="+topic, "format=raw", c.property)+
			fmt.Sprintf("INSERT INTO dst SELECT REPEAT('x', %d) FROM ticks", c.size), "run", "-")
		equal(t, len(k.values(topic)), c.rows)
	}
	failsPromptly(t, k.table("dst", "s STRING", "topic="+prefix+"1", "format=raw")+"INSERT INTO dst VALUES (REPEAT('x', 300000))",
		"a message of 300000 bytes is too large")
}

func TestKafkaMessagesFitTheirTopic(t *testing.T) { messagesFitTheirTopic(t, inProcessTopics(t), "t") }

func TestSuccessFilesFollowTheirTrigger(t *testing.T) {
	s := serve(t)
	k := inProcessTopics(t, kfake.SeedTopics(1, "in"))
	sink := func(name string, options ...string) string {
		return "CREATE TABLE " + name + " (n INT, d STRING, h STRING) PARTITIONED BY (d, h)" + withClause(append(options,
			"connector=filesystem", "path="+name, "format=csv", "sink.partition-commit.policy.kind=success-file")...) +
			"INSERT INTO " + name + " SELECT 1, DATE_FORMAT(ts, 'yyyy-MM-dd'), DATE_FORMAT(ts, 'HH') FROM src;\n"
	}
	job := s.startEmbedded("SET 'execution.checkpointing.interval' = '50ms';" +
		k.table("src", "ts TIMESTAMP(3), WATERMARK FOR ts AS ts", "topic=in", "format=csv", fromEarliest) +
		sink("at_once") +
		sink("in_an_hour", "sink.partition-commit.delay=1h") +
		sink("by_watermark", "sink.partition-commit.trigger=partition-time", "sink.partition-commit.delay=1h",
			"partition.time-extractor.timestamp-pattern=$d $h:00:00"))
	// marked waits until the rows are published, since markers come with the same commit or a later one.
	marked := func(rows int, want string) {
		t.Helper()
		eventually(t, func() (bool, any) {
			got := strings.ReplaceAll(fmt.Sprint(must(filepath.Glob(s.files+"/*/*/*/_SUCCESS"))), s.files, "")
			got = strings.NewReplacer("/d=2025-01-01/h=", " ", "/_SUCCESS", "").Replace(got)
			return got == want && len(publishedLines(t, s.files)) == 3*rows, got
		})
	}
	k.send("in", 0, "2025-01-01 08:10:00", "2025-01-01 09:00:00")
	marked(2, "[/at_once 08 /at_once 09]")
	s.expect(200, "POST "+job+"/stop?wait=1m", object{})
	s.expect(200, "POST "+job+"/start", object{})
	k.send("in", 0, "2025-01-01 09:00:01")
	marked(3, "[/at_once 08 /at_once 09 /by_watermark 08]")

	plain := filepath.Join(t.TempDir(), "plain")
	equal(t, must(os.Create(plain)).Close(), nil)
	for _, path := range must(filepath.Glob(s.files + "/at_once/*/*/[p_]*")) {
		equal(t, must(os.Stat(path)).Mode(), must(os.Stat(plain)).Mode())
	}
}

func TestSyncKeysAreObeyedOrRefused(t *testing.T) {
	file := object{"path": t.TempDir(), "column": typed("a int")}
	kafka := object{"topic": "t", "producerSettings": object{"bootstrap.servers": "127.0.0.1:1"}}
	for at, job := range map[string]string{
		"isPart": syncJob(plugin("hdfsreader", file, object{"column": []object{{"name": "d", "type": "string", "isPart": true}}}),
			streamWriter(), nil),
		"semantic": syncJob(streamOfIDs(1), plugin("kafkawriter", kafka, object{"semantic": "exactly-once"}), nil),
		"pollingFromMax": syncJob(unreachableMySQL(t, object{
			"polling":        true,
			"increColumn":    "id",
			"pollingFromMax": true,
		}), streamWriter(), nil),
		"writer": syncJob(streamOfIDs(1), plugin("hdfswriter", file, object{"defaultFS": "hdfs://127.0.0.1:1"}), nil),
		"sliceRecordCount[0]": syncJob(plugin("streamreader", object{"column": typed("a id"), "sliceRecordCount": []any{nil}}),
			streamWriter(), nil),
	} {
		contains(t, sluice(t, 1, job, "run", "-"), "."+at+": ")
	}
	equal(t, publishedLines(t, file["path"].(string)), nil)
	contains(t, sluice(t, 0, syncJob(streamOfIDs(1), plugin("streamwriter", object{"prnt": true}), nil), "validate", "-"),
		"parameter.prnt: ")
}

func TestEnginesThatDifferAreWarnedOf(t *testing.T) {
	s := serve(t)
	jdbc := func(url string, options ...string) string {
		return "CREATE TABLE d (id INT, status STRING, seen TIMESTAMP(3))" +
			withClause(append(options, "connector=jdbc", "url=jdbc:"+url, "table-name=d")...) +
			"CREATE TABLE f (id INT, pt AS PROCTIME()) WITH ('connector' = 'datagen');\n"
	}
	const mysql, postgres, never = "mysql://127.0.0.1:1/d", "postgresql://127.0.0.1:1/d", "filter.handling.policy=never"
	const lookup = " JOIN d FOR SYSTEM_TIME AS OF f.pt ON f.id = d.id"
	kafka := func(options ...string) string {
		return (&topics{addr: "127.0.0.1:1"}).table("t", "s STRING", append(options, "topic=t", "format=raw",
			"sink.delivery-guarantee=exactly-once", "sink.transactional-id-prefix=p")...) + "INSERT INTO t VALUES ('a')"
	}
	for sql, differs := range map[string]bool{
		jdbc(mysql+"?serverTimezone=Asia/Shanghai") + "SELECT * FROM d":                  true,
		jdbc(mysql) + "SELECT * FROM d WHERE status = 'paid'":                            true,
		jdbc(mysql) + "SELECT * FROM d WHERE id = 1 OR status IN ('paid', 'sent')":       true,
		jdbc(mysql) + "SELECT * FROM d WHERE status LIKE 'p%'":                           true,
		jdbc(mysql) + "SELECT * FROM d WHERE LOWER(status) = 'paid' AND id = 1":          false,
		jdbc(mysql, never) + "SELECT * FROM d WHERE status = 'paid'":                     false,
		jdbc(postgres) + "SELECT * FROM d WHERE status = 'paid'":                         false,
		jdbc(postgres) + "SELECT * FROM d WHERE status > 'paid'":                         true,
		jdbc(mysql) + "SELECT status FROM f" + lookup:                                    false,
		jdbc(mysql) + "SELECT status FROM f" + lookup + " WHERE f.id = 1":                true,
		jdbc(mysql) + "SELECT status FROM (SELECT 1 AS id, pt FROM f) f" + lookup:        true,
		jdbc(mysql) + "SELECT status FROM (SELECT 1 AS id, PROCTIME() AS pt) f" + lookup: true,
		jdbc(mysql, never) + "SELECT status FROM (SELECT 1 AS id, pt FROM f) f" + lookup: false,
		kafka(): true,
		kafka("properties.transaction.timeout.ms=900000"): false,
	} {
		found := s.diagnosed(script(sql))
		if (len(found) == 1 && strings.HasPrefix(found[0], "warning flink_differs")) != differs || !differs && found != nil {
			t.Errorf("%s\ngives %q", sql, found)
		}
	}
}
