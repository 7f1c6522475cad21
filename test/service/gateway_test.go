package service

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sluice/sqlgateway/clients/resultset"
)

// session is one of the Flink SQL Gateway's protocol.
type session struct {
	*server
	path    string
	headers []string
}

func (s *server) openSession(properties object, headers ...string) *session {
	s.t.Helper()
	handle := s.expect(200, "POST /v2/sessions", object{"sessionName": nil, "properties": properties}, headers...).get("sessionHandle")
	return &session{s, fmt.Sprint("/v2/sessions/", handle), headers}
}

// start gives the path of a statement's operation, once that is no longer running.
func (s *session) start(statement string) (operation, status string) {
	s.t.Helper()
	operation = s.queue(statement)
	eventually(s.t, func() (bool, any) {
		status = s.expect(200, "GET "+operation+"/status", nil, s.headers...).get("status").(string)
		return status != "RUNNING", status
	})
	return operation, status
}

func (s *session) queue(statement string) string {
	s.t.Helper()
	return fmt.Sprint(s.path, "/operations/",
		s.expect(200, "POST "+s.path+"/statements", object{"statement": statement, "executionConfig": nil},
			s.headers...).get("operationHandle"))
}

// fetch gives each row as its kind and its JSON, and then the failure if there is one.
func (s *session) fetch(statement, format string) (rows []string, last resultset.Page) {
	s.t.Helper()
	for next := s.queue(statement) + "/result/0?rowFormat=" + format; next != ""; next = last.NextResultURI {
		a := s.call("GET "+next, nil, s.headers...)
		last = (resultset.Page{})
		if a.status != 200 {
			return append(rows, fmt.Sprint(a.status, a.get("errors"))), last
		} else if err := json.Unmarshal([]byte(a.text), &last); err != nil {
			s.t.Fatal(err)
		}
		for i := 0; last.Results != nil && i < len(last.Results.Data); i++ {
			rows = append(rows, last.Results.Data[i].Kind+" "+string(must(json.Marshal(last.Results.Data[i].Fields))))
		}
	}
	return rows, last
}

func (s *session) rows(statement string) string {
	s.t.Helper()
	rows, _ := s.fetch(statement, "JSON")
	return strings.Join(rows, "\n")
}

func (s *session) ok(statements ...string) {
	s.t.Helper()
	for _, statement := range statements {
		equal(s.t, s.rows(statement), `INSERT ["OK"]`)
	}
}

const (
	ticks = "CREATE TEMPORARY TABLE ticks (n BIGINT) WITH ('connector' = 'datagen', 'rows-per-second' = '100000', " +
		"'fields.n.kind' = 'sequence', 'fields.n.start' = '1', 'fields.n.end' = '2000000000')"
	allTypes = "SELECT TRUE, CAST(1 AS TINYINT), 9007199254740993, CAST(1.5 AS FLOAT), CAST('NaN' AS DOUBLE), 100.25, 'a\"b', x'0102', " +
		"DATE '2031-05-06', TIME '07:08:09', " +
		"TIMESTAMP '2031-05-06 07:08:09.120', TO_TIMESTAMP_LTZ(0, 3), ARRAY[1, CAST(NULL AS INT)], MAP['a, b', 'c=d'], CAST(ROW(1, " +
		"'b') AS ROW<x INT, y STRING>), CAST(NULL AS INT)"
)

func TestGatewaySpellsValuesInBothFormats(t *testing.T) {
	s := serve(t).openSession(object{"table.local-time-zone": "Asia/Shanghai"})
	equal(t, s.rows(allTypes), `INSERT [true,1,9007199254740993,1.5,"NaN",100.25,"a\"b","AQI=","2031-05-06","07:08:09",`+
		`"2031-05-06T07:08:09.12","1970-01-01T08:00:00Z",[1,null],{"a, b":"c=d"},{"x":1,"y":"b"},null]`)
	equal(t, s.rows("SELECT INTERVAL '-1-2' YEAR TO MONTH, INTERVAL '1 00:00:08.009' DAY TO SECOND"), "INSERT [-14,86408009]")
	rows, last := s.fetch("SELECT TRUE AS b, 100.00 AS d, ARRAY[1] AS a, CAST(NULL AS INT) AS n", "PLAIN_TEXT")
	equal(t, rows, []string{`INSERT ["TRUE","100.00","[1]",null]`})
	equal(t, string(must(json.Marshal(last.Results.Columns[1]))),
		`{"name":"d","logicalType":{"type":"DECIMAL","nullable":false,"precision":5,"scale":2},"comment":null}`)
	equal(t, []any{last.ResultType, *last.IsQueryResult, len(last.JobID)}, []any{"EOS", true, 32})
	equal(t, s.rows("SELECT COUNT(*) FROM (VALUES (1), (2)) t(n)"), "INSERT [1]\nUPDATE_BEFORE [1]\nUPDATE_AFTER [2]")
}

func TestGatewayReadsPathsAsFlinkDoes(t *testing.T) {
	s := serve(t).openSession(nil)
	operation, _ := s.start("SELECT 7")
	bare := strings.TrimPrefix(operation, "/v2")
	for _, c := range []struct {
		method, path string
		status       int
		says         string
	}{
		{"GET", "/api_versions", 200, `{"versions":["V1"`},
		{"GET", "/v1/info/", 200, `{"productName"`},
		{"POST", "/sessions", 200, `{"sessionHandle"`},
		{"GET", bare + "/result/0?rowFormat=PLAIN_TEXT", 200, `["7"]}]},"nextResultUri":"/v4` + bare + `/result/1?rowFormat=PLAIN_TEXT"`},
		{"GET", "/v1" + bare + "/result/0?rowFormat=PLAIN_TEXT", 200, `[7]}]},"nextResultUri":"/v1` + bare + `/result/1"`},
		{"GET", "/sessions/mine", 400, `{"errors":["session: \"mine\" is not a UUID"]}`},
		{"GET", s.path + "/operations/1/status", 400, `{"errors":["operation: `},
		{"GET", operation + "/result/first", 400, `{"errors":["token: `},
		{"POST", s.path + "/statements", 400, `{"errors":["statement is required"]}`},
		{"GET", "/v2/nothing", 404, `{"errors":["there is no route`},
		{"POST", s.path + "/scripts", 404, `{"errors":["there is no route`},
		{"PUT", "/v2/sessions", 405, `{"errors":["this address takes POST"]}`},
	} {
		if response, text := (visitor{server: s.server}).send(c.method, c.path, nil); response.StatusCode != c.status ||
			!strings.Contains(text, c.says) {
			t.Errorf("%s %s answers %d %s", c.method, c.path, response.StatusCode, text)
		}
	}
}

func TestGatewaySessionKeepsItsOwnState(t *testing.T) {
	server := serve(t)
	s := server.openSession(object{"pipeline.name": "first"})
	other := server.openSession(nil)
	s.ok("CREATE DATABASE shop;", "USE shop",
		"CREATE TEMPORARY VIEW nums AS SELECT * FROM (VALUES (1), (2)) t(n)", "CREATE VIEW kept AS SELECT 7 AS n",
		"CREATE TEMPORARY VIEW two AS SELECT nums.n + kept.n AS total FROM nums, kept", "USE default_database",
		"SET 'execution.runtime-mode' = 'batch'", "SET 'my.password' = 'hunter2'", "SET 'pipeline.name' = 'second'",
		"RESET 'pipeline.name'")
	equal(t, s.rows("/** a comment */ SELECT SUM(total) FROM shop.two -- and another"), "INSERT [17]")
	equal(t, other.rows("SHOW TABLES FROM shop"), `INSERT ["kept"]`)
	equal(t, s.expect(200, "GET "+s.path, nil).get("properties"), any(object{
		"execution.runtime-mode": "batch",
		"my.password":            "******",
		"pipeline.name":          "first",
	}))
	contains(t, s.expect(200, "GET "+s.path+"/complete-statement", object{
		"statement": "SELECT '😀', tot FROM shop.two",
		"position":  16,
	}).text, `["total"`)

	s.ok("DROP VIEW shop.kept")
	equal(t, s.rows("SELECT MAX(n) FROM shop.nums"), "INSERT [2]")
	operation, status := s.start("SELECT nn\nFROM shop.nums")
	equal(t, status, "ERROR")
	contains(t, s.expect(500, "GET "+operation+"/result/0", nil).text, `{"errors":["Internal server error.","<Exception on server side:`,
		"Caused by: statement:1:8: error: unknown column", `End of exception on server side>"]}`)
	contains(t, s.rows("SELECT 1; SELECT 2"), "takes one statement")
	contains(t, s.rows("EXECUTE STATEMENT SET BEGIN INSERT INTO t VALUES (1);"), `Encountered "<EOF>"`)
	contains(t, s.rows("CREATE TABLE t (n INT) WITH ('connector' = 'jdbc', 'password' = 'hunter2' 'x' = )"), "*******")
	s.expect(200, "POST "+s.path+"/configure-session", object{"statement": "USE shop;", "executionTimeout": nil})
	s.expect(500, "POST "+s.path+"/configure-session", object{"statement": "SELECT 1"})
	equal(t, s.rows("SHOW CURRENT DATABASE"), `INSERT ["shop"]`)

	equal(t, s.expect(200, "DELETE "+s.path, nil).get("status"), any("CLOSED"))
	s.expect(500, "POST "+s.path+"/heartbeat", nil)
}

func TestGatewayRunsJobs(t *testing.T) {
	s := serve(t).openSession(object{"table.dml-sync": "true", "execution.runtime-mode": "batch"})
	s.ok(file("a", "n INT", filepath.Join(s.files, "a"), "csv"),
		"CREATE TEMPORARY VIEW v AS SELECT 5 AS n", "BEGIN STATEMENT SET;", "INSERT INTO a SELECT n FROM v; -- one")
	contains(t, s.rows("INSERT INTO missing VALUES (1)"), "missing")
	contains(t, s.rows("SELECT 1"), "only INSERT")
	_, last := s.fetch("END;", "JSON")
	equal(t, s.expect(200, "GET jobs/"+last.JobID, nil).State, "finished")

	copyTo := func(path string) string {
		return "CREATE TABLE b WITH ('connector' = 'filesystem', 'format' = 'csv', 'path' = '" + path + "') AS SELECT n + 1 AS m FROM a"
	}
	contains(t, s.rows(copyTo(t.TempDir())), "500", "statement:1:")
	_, last = s.fetch(copyTo(filepath.Join(s.files, "b")), "JSON")
	equal(t, []any{len(last.JobID), s.rows("SELECT m FROM b")}, []any{32, "INSERT [6]"})
	contains(t, s.rows(copyTo(filepath.Join(s.files, "b"))), "already exists")
	contains(t, s.rows("INSERT INTO a SELECT CAST(CONCAT('x', CAST(m AS STRING)) AS INT) FROM b"), "is failed")

	s.ok("RESET", "SET 'execution.runtime-mode' = 'streaming'", "SET 'pipeline.name' = 'endless'", ticks,
		"CREATE TABLE nowhere (n BIGINT) WITH ('connector' = 'blackhole')")
	const insert = "INSERT INTO nowhere SELECT n FROM ticks"
	waiting := s.queue(insert)
	eventually(t, func() (bool, any) { return len(s.expect(200, "GET jobs?state=running", nil).Items) == 1, nil })
	skipped := s.queue("DROP TABLE nowhere")
	next := s.queue("SHOW TABLES")
	s.expect(200, "DELETE "+skipped+"/close", nil)
	contains(t, s.expect(500, "GET "+skipped+"/status", nil).text, "has no operation")
	equal(t, s.expect(200, "GET "+next+"/result/0", nil).get("resultType"), any("NOT_READY"))
	s.expect(200, "POST "+waiting+"/cancel", nil)
	s.await("jobs/"+s.expect(200, "GET jobs", nil).Items[0].ID, "cancelled")

	s.ok("SET 'table.dml-sync' = 'false'")
	_, last = s.fetch(insert, "JSON")
	s.expect(200, "DELETE "+s.path, nil)
	s.await("jobs/"+last.JobID, "running")
	s = s.openSession(nil)
	contains(t, s.rows("SHOW JOBS"), `["`+last.JobID+`","endless","RUNNING","20`, `"endless","CANCELED"`)
	contains(t, s.rows("STOP JOB"), "write STOP JOB")
	s.ok("STOP JOB '" + last.JobID + "'")
	s.await("jobs/"+last.JobID, "cancelled")
}

func TestGatewayPagesAreBoundedAndLoseNothing(t *testing.T) {
	s := serve(t, "sessions: {buffer: 4KiB, operations: 2, open: 1}").openSession(nil)
	s.expect(429, "POST /v1/sessions", nil)
	s.ok(ticks)
	operation, status := s.start("SELECT n FROM ticks")
	equal(t, status, "FINISHED")
	token := 0
	for want := 1; want < 500; token++ {
		route := fmt.Sprintf("GET %s/result/%d", operation, token)
		a := s.expect(200, route, nil)
		equal(t, s.expect(200, route, nil).text, a.text)
		data := a.get("results", "data").([]any)
		if len(data) > 100 {
			t.Fatalf("a page has %d rows", len(data))
		}
		for _, row := range data {
			equal(t, fmt.Sprint(row.(object)["fields"]), fmt.Sprintf("[%d]", want))
			want++
		}
	}
	contains(t, s.expect(500, "GET "+operation+"/result/0", nil).text, "the next page has the token")

	second, _ := s.start("SELECT n FROM ticks")
	s.expect(429, "POST "+s.path+"/statements", object{"statement": "SELECT 1"})
	s.expect(200, "POST "+operation+"/cancel", nil)
	equal(t, s.expect(200, "GET "+operation+"/status", nil).get("status"), any("CANCELED"))
	s.expect(500, fmt.Sprintf("GET %s/result/%d", operation, token), nil)
	equal(t, s.rows("SELECT 1"), "INSERT [1]")
	s.expect(500, "GET "+operation+"/status", nil)
	s.expect(200, "DELETE "+second+"/close", nil)
	s.expect(500, "GET "+second+"/status", nil)
}

func TestGatewayEndsIdleSessionsAndSaysWhenAQueryIsCutShort(t *testing.T) {
	s := serve(t, "sessions: {idle: 2s, open: 1}", "debug: {sessions: 1}").openSession(nil)
	s.ok(ticks)
	s.start("SELECT n FROM ticks")
	eventually(t, func() (bool, any) { return s.call("POST /v1/sessions", nil).status == 200, "the session still open" })
	s.expect(500, "GET "+s.path, nil)
	eventually(t, func() (bool, any) {
		return s.call("POST debug", script("SELECT 1")).status == 201, "the query still running"
	})

	s = serve(t, "debug: {time: 300ms}").openSession(nil)
	s.ok(ticks)
	contains(t, s.rows("SELECT n FROM ticks WHERE n < 0"), "500", "ended early: time limit")
}

func TestGatewaySessionIsReachedThroughAnyServer(t *testing.T) {
	data := "data: " + must(os.MkdirTemp(t.TempDir(), ""))
	s := serve(t, data).openSession(nil)
	s.ok("CREATE TEMPORARY VIEW v AS SELECT 3")
	s.server = serve(t, data)
	equal(t, s.rows("SELECT * FROM v"), "INSERT [3]")
}

func TestGatewaySessionBelongsToItsUserAndIsAudited(t *testing.T) {
	admin := shared(t)
	ann := admin.member("ann", "red", "developer", false)
	bo := admin.member("bo", "red", "admin", true)
	admin.in("blue").expect(200, "PUT members/ann", object{"role": "developer"})
	ann.expect(200, "PUT variables/query", object{"value": "SELECT '${kept}'"})
	s := ann.openSession(nil, ann.headers...)
	s.ok("CREATE TEMPORARY VIEW v AS ${query}")
	equal(t, s.rows("SELECT * FROM v"), `INSERT ["${kept}"]`)
	equal(t, s.rows("${query}"), `INSERT ["${kept}"]`)
	contains(t, bo.expect(500, "GET "+s.path, nil).text, "there is no session")
	contains(t, ann.expect(500, "GET "+s.path, nil, "Sluice-Workspace", "blue").text, "there is no session")
	contains(t, bo.expect(200, "GET audit", nil).text, "executeStatement", "SELECT * FROM v")
}
