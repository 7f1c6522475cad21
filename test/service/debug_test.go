package service

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"sluice/executor/debug"
)

func TestWindowsOverAMillionRows(t *testing.T) {
	s := serve(t)
	type total struct{ count, cents int }
	totals := map[string]total{}
	random := rand.New(rand.NewPCG(1, 2))
	var csv []byte
	for i := range 1_000_000 {
		at := time.UnixMilli(int64(1_700_000_000_000 + i*20 - random.IntN(3000))).UTC()
		shop := fmt.Sprint("shop", random.IntN(20))
		cents := random.IntN(100_000)
		csv = fmt.Appendf(csv, "%s,%d.%02d,%s\n", shop, cents/100, cents%100, at.Format("2006-01-02 15:04:05.000"))
		key := at.Format("2006-01-02 15:04") + ":00.000 " + shop
		totals[key] = total{totals[key].count + 1, totals[key].cents + cents}
	}
	writeFile(t, filepath.Join(s.files, "sales.csv"), string(csv))
	var want []string
	for key, sum := range totals {
		want = append(want, fmt.Sprintf("+I %s %d %d.%02d", key, sum.count, sum.cents/100, sum.cents%100))
	}
	got := s.debug(script(file("sales",
		"shop STRING, amount DECIMAL(8, 2), ts TIMESTAMP(3), WATERMARK FOR ts AS ts - INTERVAL '3' SECOND", "sales.csv", "csv") +
		"SELECT window_start, shop, COUNT(*), SUM(amount) FROM TABLE(TUMBLE(TABLE sales, DESCRIPTOR(ts), INTERVAL '1' MINUTE)) " +
		"GROUP BY window_start, window_end, shop"))
	slices.Sort(want)
	slices.Sort(got.rows)
	equal(t, got.last.Reason, debug.Finished)
	equal(t, got.rows, want)
}

func TestALostClientLeavesNoGoroutine(t *testing.T) {
	s := serve(t, "debug: {grace: 20ms}")
	s.debug(script("SELECT 1"))
	before := goleak.IgnoreCurrent()
	for range 5 {
		conn := s.dial(s.expect(201, "POST debug", script("SET 'parallelism.default' = '3';"+endless+" GROUP BY n")).Stream)
		for r := (results{}); len(r.rows) == 0; {
			r.read(t, conn)
		}
		_ = conn.Close()
	}
	// Each look waits half a second for goroutines to end.
	err := goleak.Find(before)
	for tries := 0; err != nil && tries < 60; tries++ {
		err = goleak.Find(before)
	}
	if err != nil {
		t.Fatal(err)
	}
}

func TestAClientResumesWithoutLoss(t *testing.T) {
	s := serve(t)
	stream := s.expect(201, "POST debug", script(`CREATE TABLE t (n INT) WITH ('connector' = 'datagen', 'rows-per-second' = '10000000',
		'fields.n.kind' = 'sequence', 'fields.n.start' = '0', 'fields.n.end' = '9999'); SELECT * FROM t`)).Stream
	var r results
	conn := s.dial(stream)
	for len(r.rows) == 0 {
		r.read(t, conn)
	}
	_ = conn.Close()
	r.readAll(t, s.dial(fmt.Sprint(stream, "?after=", r.last.Seq)))
	equal(t, len(r.rows), 10000)
	for i, row := range r.rows {
		equal(t, row, fmt.Sprint("+I ", i))
	}
}

func TestDebugLimits(t *testing.T) {
	capped := serve(t, "debug: {rows: 50}").debug(object{"sql": endless, "maxRows": 1000})
	equal(t, len(capped.rows), 50)
	equal(t, capped.last.Reason, debug.RowLimit)

	const silent = endless + " WHERE n <> n + 0"
	equal(t, serve(t).debug(object{"sql": silent, "maxTime": "50ms"}).last.Reason, debug.TimeLimit)

	s := serve(t, "debug: {sessions: 1}")
	session := s.expect(201, "POST debug", script(silent))
	contains(t, s.expect(429, "POST debug", script(silent)).text, "debug.sessions")
	s.expect(204, "DELETE debug/"+session.ID, nil)
	var r results
	r.readAll(t, s.dial(session.Stream))
	equal(t, r.last.Reason, debug.Stopped)
}

func TestShutdownEndsSessions(t *testing.T) {
	s := serve(t)
	conn := s.dial(s.expect(201, "POST debug", script(endless)).Stream)
	var r results
	r.read(t, conn)
	go s.stop()
	r.readAll(t, conn)
	equal(t, r.last.Reason, debug.Shutdown)
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	s := serve(t)
	read := func(format, content string) results {
		writeFile(t, filepath.Join(s.files, "in"), content)
		return s.debug(script(file("t", "id INT, name STRING", "in", format) + "SELECT * FROM t"))
	}
	want := []string{"+I 1 a", "+I 2 b"}
	csv := read("csv", "\ufeffid,name\r\n1,a\r\n\r\n2,b")
	equal(t, csv.rows, want)
	contains(t, strings.Join(csv.warnings, "\n"), "column names", "blank lines", "Flink")
	equal(t, read("json", "\ufeff{\"id\":1,\"name\":\"a\"}\r\n\r\n{\"id\":2,\"name\":\"b\"}\r\n").rows, want)
	contains(t, strings.Join(read("json", `{"ID":1,"name":"a"}`).warnings, "\n"), `"ID"`)
	equal(t, read("csv", "id,name,\n1,a,\n  \n2,b,\n").rows, want)
	contains(t, read("csv", "name,id\na,1\n").last.Message, "by position")
	contains(t, read("csv", "1;a\n").last.Message, "field-delimiter")
	contains(t, read("csv", "1,a\nx,b\n").last.Message, "in", "line 2", `"id"`)
}

func TestStoreEitherServerAnswersADebugStream(t *testing.T) {
	store := newStore(t)
	s, other := serve(t, store), serve(t, store)
	var r results
	r.readAll(t, other.dial(s.expect(201, "POST debug", script("SELECT 42")).Stream))
	equal(t, r.rows, []string{"+I 42"})
	session := s.expect(201, "POST debug", script(endless))
	other.expect(204, "DELETE debug/"+session.ID, nil)
	other.expect(410, "POST debug/"+session.ID+"/rows", object{"output": "nowhere", "rows": []any{}})
	s.stop()
	other.expect(404, "DELETE debug/"+session.ID, nil)
}
