package service

import (
	"encoding/json"
	"fmt"
	"maps"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kfake"
)

func plugin(name string, parameters ...object) object {
	all := object{}
	for _, more := range parameters {
		maps.Copy(all, more)
	}
	return object{"name": name, "parameter": all}
}

func typed(pairs ...string) (columns []object) {
	for _, pair := range pairs {
		name, kind, _ := strings.Cut(pair, " ")
		columns = append(columns, object{"name": name, "type": kind})
	}
	return columns
}

func syncJob(reader, writer, setting object) string { return transformed(reader, "", writer, setting) }

func transformed(reader object, sql string, writer, setting object) string {
	content := object{"reader": reader, "writer": writer}
	if sql != "" {
		content["transformer"] = object{"transformSql": sql}
		reader["table"] = object{"tableName": "src"}
		writer["table"] = object{"tableName": "dst"}
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	must(0, encoder.Encode(object{"job": object{"content": []object{content}, "setting": setting}}))
	return text.String()
}

func streamOfIDs(counts ...int) object {
	return plugin("streamreader", object{"column": typed("id id"), "sliceRecordCount": counts})
}

func streamWriter() object { return plugin("streamwriter") }

func channels(n int) object { return object{"speed": object{"channel": n}} }

var insertedRow = regexp.MustCompile(`\+I\[(.*)\]`)

func rowsIn(said string) (rows []string) {
	for _, m := range insertedRow.FindAllStringSubmatch(said, -1) {
		rows = append(rows, m[1])
	}
	slices.Sort(rows)
	return rows
}

func figure(t *testing.T, said, name string) string {
	t.Helper()
	m := regexp.MustCompile(`(?m)^` + name + ` +\| (.*)$`).FindStringSubmatch(said)
	if m == nil {
		t.Fatalf("%s is not in:\n%s", name, said)
	}
	return m[1]
}

// placeOf is the line and the column at which a part of a text starts.
func placeOf(text, part string) string {
	before, _, _ := strings.Cut(text, part)
	return fmt.Sprintf("%d:%d", strings.Count(before, "\n")+1, len(before)-strings.LastIndex(before, "\n"))
}

// hangingUp is the address of a server that closes every connection.
func hangingUp(t *testing.T) string {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			_ = conn.Close()
		}
	}()
	return listener.Addr().String()
}

func unreachableMySQL(t *testing.T, more object) object {
	return plugin("mysqlreader", object{
		"username": "u", "password": "planted-secret", "column": typed("id bigint", "name varchar"),
		"connection": []object{{"jdbcUrl": []string{
			"jdbc:mysql://" + hangingUp(t) + "/shop?password=planted-too",
		}, "table": []string{"people"}}},
	}, more)
}

func TestSyncJobRunsAsItsScriptDoes(t *testing.T) {
	reader := plugin("Streamsource", object{
		"column":           append(typed("id id"), object{"name": "tag", "value": "it's ${day} ${left}"}),
		"sliceRecordCount": []string{"3", "2"},
	})
	job := transformed(reader, "SELECT id * 10, tag FROM src WHERE id > 2; ", plugin("streamsink"), channels(2))
	want := []string{"30, it's 0506 ${left}", "40, it's 0506 ${left}", "50, it's 0506 ${left}"}
	said := sluice(t, 0, "\ufeff// a comment\r\n"+strings.ReplaceAll(job, "\n", "\r\n"), "run", "-", "-p", "day=0506")
	equal(t, rowsIn(said), want)
	equal(t, figure(t, said, "numRead")+" "+figure(t, said, "numWrite")+" "+figure(t, said, "nErrors"), "5 3 0")
	contains(t, said, `variable "left" has no value`)

	var converted struct{ SQL string }
	must(0, json.Unmarshal([]byte(sluice(t, 0, job, "convert", "-", "-p", "day=0506", "--format", "json")), &converted))
	equal(t, rowsIn(sluice(t, 0, converted.SQL, "run", "-")), want)
	contains(t, sluice(t, 0, job, "debug", "-", "-p", "day=0506", "--format", "ndjson"), `"50"`, `"reason":"finished"`)
	equal(t, rowsIn(sluice(t, 0, job, "run", "-", "-p", "day=0506", "--server", serve(t, "limits: {parallelism: 2}").url)), want)
}

func TestSyncMistakesArePlacedInTheJSON(t *testing.T) {
	const reader = "job.content[0].reader"
	for _, c := range []struct{ job, at, says string }{
		{
			syncJob(plugin("oraclereader"), streamWriter(), nil), `"oraclereader"`,
			reader + `.name: Sluice has no reader plugin "oraclereader"`,
		},
		{
			syncJob(streamOfIDs(1), streamWriter(), object{"speed": object{"channel": "many"}}), `"many"`,
			"job.setting.speed.channel: this must be a whole number",
		},
		{transformed(streamOfIDs(1), "SELECT \"\\n\",\n id FROM src", streamWriter(), nil), `\"\\n`, "transformer.transformSql: "},
		{
			transformed(streamOfIDs(1), "SELECT 'a\tb',\n idd FROM src", streamWriter(), nil), "idd",
			`transformer.transformSql: unknown column "idd"`,
		},
		{transformed(streamOfIDs(1), "SELECT id FROM src; DROP TABLE src", streamWriter(), nil), "; DROP", "transformer.transformSql: "},
		{
			syncJob(unreachableMySQL(t, object{"where": "id >> > 1"}), streamWriter(), nil), `"id >>`,
			reader + ".parameter.where: this is not valid MySQL",
		},
		{syncJob(unreachableMySQL(t, object{"customSql": "DELETE FROM people"}), streamWriter(), nil), `"DELETE`, "must be one SELECT"},
		{syncJob(unreachableMySQL(t, object{"splitPk": "`name`"}), streamWriter(), channels(2)), "\"`name`", "split only by a number"},
		{
			syncJob(unreachableMySQL(t, object{"increColumn": 0, "polling": true, "useMaxFunc": "TRUE"}), streamWriter(), nil), `"TRUE"`,
			"cannot go with polling",
		},
		{
			syncJob(streamOfIDs(1), plugin("mysqlwriter", unreachableMySQL(t, object{"writeMode": "upsert"})["parameter"].(object)), nil),
			`"upsert"`, "one of insert, replace, update",
		},
		{`{"job": {"content": [{"reader": {"password": "planted-secret" "name": 1}}]}}`, `"name"`, reader + ": expected a comma"},
		{`{"job": {"content": [],}}`, "}}", "job: JSON has no comma before }"},
		{`{"job": {"setting": {"speed": {"channel": ${n}}}}}`, "${n}", "job.setting.speed.channel: this variable has no value"},
	} {
		said := sluice(t, 1, c.job, "validate", "-")
		contains(t, said, ":"+placeOf(c.job, c.at), c.says)
		if strings.Contains(said, "planted") {
			t.Errorf("a password is shown: %s", said)
		}
	}
	contains(t, sluice(t, 1, `{"job":`+strings.Repeat("[", 100_000), "validate", "-", "--format", "json"), "nested deeper")
	contains(t, sluice(t, 1, `{"job":[`+strings.Repeat("1,", 100_000), "validate", "-", "--format", "json"), "more members")
	failing := transformed(streamOfIDs(1), "SELECT 1 / (id - 1) FROM src", streamWriter(), nil)
	contains(t, sluice(t, 1, failing, "run", "-"), ":"+placeOf(failing, "1 / "))
}

func TestSyncNamesWhatFlinkLacks(t *testing.T) {
	job := syncJob(unreachableMySQL(t, object{"where": "name = 'x'", "increColumn": "id"}), streamWriter(),
		object{"speed": object{"bytes": 1000}})
	contains(t, sluice(t, 0, job, "validate", "-"),
		"parameter.increColumn: 'sluice.scan.increment.column' works only on the embedded engine")
	contains(t, sluice(t, 1, job, "convert", "-", "--flink"), "parameter.where: ", "parameter.increColumn: ", "job.setting.speed.bytes: ",
		"without a cluster")
	plain := syncJob(unreachableMySQL(t, object{"where": "id > 5 and (id != 9 or name is null)"}), streamWriter(), nil)
	contains(t, sluice(t, 0, plain, "convert", "-", "--flink"), "WHERE (`id` > 5 AND (`id` <> 9 OR `name` IS NULL))")
}

func TestSyncJobIsKeptAsJSONWithoutItsPasswords(t *testing.T) {
	s := serve(t)
	job := syncJob(unreachableMySQL(t, object{"where": "id > ${least}"}), streamWriter(), nil)
	request := object{"sql": job, "variables": object{"least": "1"}}
	converted := s.expect(200, "POST convert", request)
	request["start"] = false
	id := s.expect(201, "POST jobs", request).ID
	shown := s.expect(200, "GET jobs/"+id+"/script", nil).SQL
	equal(t, shown, strings.NewReplacer("planted-secret", "******", "planted-too", "******").Replace(job))
	s.expect(200, "POST jobs/"+id+"/upgrade", script(strings.Replace(shown, "id >", "id <", 1)))
	s.expect(422, "POST jobs", object{"sql": shown, "variables": object{"least": "1"}})
	versions := s.expect(200, "GET jobs/"+id+"/versions", nil)
	contains(t, converted.SQL, "'id > 1'")
	if len(versions.Items) != 2 || strings.Contains(converted.text+versions.text, "planted") {
		t.Errorf("want two versions and no password: %s %s", converted.text, versions.text)
	}
}

func TestSyncTextFiles(t *testing.T) {
	dir := t.TempDir()
	in := writeFile(t, filepath.Join(dir, "in.txt"), "7||\"pear||06/05/2024||true||more\r\n\n\\N||||||false\n")
	reader := plugin("hdfsreader",
		object{"path": in, "defaultFS": "file:///", "fileType": "text", "fieldDelimiter": "||", "column": []object{
			{"index": 1, "type": "string"},
			{"index": 0, "type": "int"},
			{"index": 2, "type": "date", "parseFormat": "dd/MM/yyyy", "format": "yyyy.MM"},
			{"index": 3, "type": "boolean"},
			{"value": "k"},
		}})
	job := syncJob(reader, plugin("hdfswriter", object{"path": dir, "fileName": "out", "writeMode": "overwrite"}), nil)
	sluice(t, 0, job, "run", "-")
	sluice(t, 0, job, "run", "-")
	files := must(filepath.Glob(dir + "/out/*"))
	equal(t, len(files), 1)
	equal(t, strings.ReplaceAll(string(must(os.ReadFile(files[0]))), "\x01", ","), "\"pear,7,2024.05,true,k\n,\\N,\\N,false,k\n")
}

func TestSyncSetsBadTextAside(t *testing.T) {
	in := writeFile(t, filepath.Join(t.TempDir(), "in.txt"), "1,2024-05-06T10:00:00,06/05/2024\nx,,\n3,1700000000000,\n4,,never\n")
	job := func(columns any, limit object) string {
		reader := plugin("hdfsreader", object{"path": in, "fieldDelimiter": ",", "column": columns})
		return syncJob(reader, plugin("streamwriter", object{"column": []string{"a", "b"}}), object{"errorLimit": limit})
	}
	columns := []object{{"name": "n", "type": "int", "value": ""}, {"type": "timestamp"}, {"type": "date", "parseFormat": "dd/MM/yyyy"}}
	said := sluice(t, 0, job(columns, object{"record": 2}), "run", "-", "-D", "table.local-time-zone=UTC")
	equal(t, rowsIn(said), []string{"1, 2024-05-06T10:00, 2024-05-06", "3, 2023-11-14T22:13:20, null"})
	equal(t, figure(t, said, "numRead")+" "+figure(t, said, "numWrite")+" "+figure(t, said, "conversionErrors"), "4 2 2")
	contains(t, said, `dirty record: x,, (reader, conversion: column "n" is no INT)`, "dirty record: 4,,never")
	contains(t, sluice(t, 1, job(columns, object{"record": 1}), "run", "-"), "more than the limit of 1")
	contains(t, sluice(t, 1, job(columns, object{"percentage": 49}), "run", "-"), "2 of the 4 rows")
	contains(t, sluice(t, 1, job([]object{
		{"index": 2, "type": "date", "parseFormat": "dd/MM/yyyy"},
	}, nil), "run", "-"), `"never" is not a valid DATE`)
	reader := plugin("hdfsreader", object{"path": in, "fieldDelimiter": ",", "column": typed("n int")})
	doubling := transformed(reader, "SELECT n * 2 FROM src WHERE n > 1", plugin("streamwriter", object{"column": typed("n int")}),
		object{"errorLimit": object{"record": 1}})
	equal(t, rowsIn(sluice(t, 0, doubling, "run", "-")), []string{"6", "8"})
	contains(t, sluice(t, 0, doubling, "run", "-", "--format", "json"), `"name":"dst"`)
	contains(t, sluice(t, 0, job([]int{2, 0}, nil), "run", "-"), "+I[never, 4]")
	contains(t, sluice(t, 0, job([]string{"*"}, nil), "run", "-"), "+I[3, 1700000000000]")
}

func TestSyncCheckpointsWhatNeverEnds(t *testing.T) {
	const interval = "SET 'execution.checkpointing.interval'"
	topic := plugin("kafkareader", object{"topic": "t", "consumerSettings": object{"bootstrap.servers": hangingUp(t)}})
	for _, reader := range []object{topic, streamOfIDs(0), unreachableMySQL(t, object{"increColumn": "id", "polling": true})} {
		contains(t, sluice(t, 0, syncJob(reader, streamWriter(), nil), "convert", "-"), interval)
	}
	equal(t, strings.Contains(sluice(t, 0, syncJob(streamOfIDs(1), streamWriter(), nil), "convert", "-"), interval), false)
}

func TestSyncKafka(t *testing.T) {
	k := inProcessTopics(t, kfake.SeedTopics(1, "in", "out"))
	k.send("in", 0, `{"n": 12345678901234567, "o": {"a": 1}}`, "no JSON", `{"n": "2", "message": "own"}`)
	servers := object{"bootstrap.servers": k.addr}
	reader := plugin("kafka11reader", object{
		"topic":            "in",
		"mode":             "earliest-offset",
		"codec":            "json",
		"consumerSettings": servers,
		"column":           typed("n long", "o string", "message string"),
	})
	writer := plugin("kafkasink", object{
		"topic":                  "out",
		"producerSettings":       servers,
		"tableFields":            []string{"a", "b", "c"},
		"partitionAssignColumns": []string{"a"},
	})
	serve(t).expect(201, "POST jobs", script(syncJob(reader, writer, nil)))
	eventually(t, func() (bool, any) { return len(k.values("out")) == 3, k.values("out") })
	contains(t, strings.Join(k.values("out"), "\n"),
		`{"a":"12345678901234567","b":"{\"a\":1}","c":"{\"n\": 1234`, `{"a":null,"b":null,"c":"no JSON"}`, `{"a":"2","b":null,"c":"own"}`)
}

func TestSyncChannelsAndRate(t *testing.T) {
	said := sluice(t, 0, syncJob(streamOfIDs(5000), streamWriter(), object{"speed": object{"readerChannel": 1, "writerChannel": 2}}),
		"run", "-")
	contains(t, said, "1> +I", "2> +I")
	equal(t, len(slices.Compact(rowsIn(said))), 5000)
	// At a byte a second the third row is far off, however slow the machine.
	slow := sluice(t, 0, syncJob(streamOfIDs(5000), streamWriter(), object{"speed": object{"bytes": 1}}), "debug", "-", "--max-time",
		"300ms", "--format", "ndjson")
	contains(t, slow, `"reason":"time`)
	if strings.Contains(slow, `["3"]`) {
		t.Errorf("the rate is not kept: %.300s", slow)
	}
}

func TestFlinkXLauncher(t *testing.T) {
	dir := t.TempDir()
	job := writeFile(t, filepath.Join(dir, "job.json"), strings.Replace(syncJob(streamOfIDs(77), streamWriter(), nil), "77", "${n}", 1))
	folders := []string{"-flinkxDistDir", "/absent", "-flinkConfDir", "/absent", "-confProp", `{"flink.checkpoint.interval": 60000}`}
	for _, p := range []string{"day=1, n = 2", `{"n": 2}`} {
		equal(t, rowsIn(sluice(t, 0, "", append([]string{
			"flinkx", "-mode", "local", "-jobType", "sync", "-jobName", "x", "-job", job, "-p", p,
		}, folders...)...)), []string{"1", "2"})
	}
	sql := writeFile(t, filepath.Join(dir, "job.sql"),
		"CREATE TABLE t (a STRING, b STRING) WITH ('connector' = 'print');\nINSERT INTO t VALUES ('${a}', '${b}')")
	equal(t, rowsIn(sluice(t, 0, "", "flinkx", "-jobType", "sql", "-job", sql, "-p", "a=x' || 'y", "-addJar", `["/absent.jar"]`)),
		[]string{"xy, ${b}"})
	equal(t, rowsIn(sluice(t, 0, "", "flinkx", "-job", job, "-plugin", "/absent", "-confProp", "%7B%22a%22%3A1%7D", "-p", "n=1")),
		[]string{"1"})
	contains(t, sluice(t, 1, "", "flinkx", "-jobType", "sync", "-job", sql), "no JSON object")
	contains(t, sluice(t, 2, "", "flinkx", "-job", job, "-mode", "yarn-per-job"), "-server")
	contains(t, sluice(t, 2, "", "flinkx", "-job", job, "-jobname"), "needs a value")
}

func TestFlinkXResumesFromACheckpoint(t *testing.T) {
	dir := t.TempDir()
	reader := plugin("streamreader", object{
		"column":           typed("id id"),
		"sliceRecordCount": []string{"${first}", "500"},
		"permitsPerSecond": "${rate}",
	})
	job := writeFile(t, filepath.Join(dir, "job.json"), syncJob(reader, plugin("hdfswriter", object{"path": dir + "/out"}),
		object{"speed": object{"channel": "${channels}"}, "restore": object{"isRestore": true}}))
	written := func() (ids []string) {
		for _, path := range must(filepath.Glob(dir + "/out/part-*")) {
			ids = append(ids, strings.Fields(string(must(os.ReadFile(path))))...)
		}
		slices.Sort(ids)
		return ids
	}
	_, kill := start(t, "flinkx", "-job", job, "-p", "rate=20,channels=2,first=500", "-confProp",
		`{"flink.checkpoint.interval": 100, "flink.checkpoint.dir": "file://`+dir+`/state"}`)
	eventually(t, func() (bool, any) { return len(written()) > 3, written() })
	kill()
	said := sluice(t, 0, "", "flinkx", "-job", job, "-p", "rate=0,channels=1,first=1000", "-s", must(filepath.Glob(dir + "/state/*"))[0])
	contains(t, said, "resumed from")
	equal(t, []int{len(written()), len(slices.Compact(written()))}, []int{1000, 1000})
}
