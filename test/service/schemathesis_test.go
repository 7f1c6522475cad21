//go:build services

package service

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"sluice/test/support/testservice"
)

var (
	fuzzExamples = flag.Int("schemathesis.examples", 4, "how many requests schemathesis makes up for each route")
	fuzzSeed     = flag.Int("schemathesis.seed", 1, "their seed")
	fuzzSeconds  = flag.Int("schemathesis.seconds", 0, "go on for so long, in place of one round")
	fuzzPhases   = flag.String("schemathesis.phases", "fuzzing", "coverage, fuzzing or both")
)

// idleFlink answers as a session cluster without jobs does.
func idleFlink(w http.ResponseWriter, r *http.Request) {
	answer, known := map[string]string{"/overview": `{"flink-version": "2.2.0"}`, "/jobs/overview": `{"jobs": []}`}[r.URL.Path]
	if !known {
		w.WriteHeader(http.StatusNotFound)
		answer = `{"errors": ["Not found"]}`
	}
	_, _ = io.WriteString(w, answer)
}

// pinClusters puts one address in place of any in a request about clusters, which allowed_hosts does not cover.
func pinClusters(request *http.Request, address string) {
	if !strings.Contains(request.URL.Path, "cluster") || request.Body == nil {
		return
	}
	var fields object
	body, _ := io.ReadAll(request.Body)
	if json.Unmarshal(body, &fields) != nil {
		body = []byte("[]")
	} else {
		if _, isText := fields["url"].(string); isText {
			fields["url"] = address
		}
		list, _ := fields["urls"].([]any)
		for i := range list {
			list[i] = address
		}
		body = must(json.Marshal(fields))
	}
	request.Body = io.NopCloser(bytes.NewReader(body))
	request.ContentLength = int64(len(body))
}

// furnish gives a server one of each thing, and returns the configuration with which made-up requests can find them.
func furnish(s *server, outside string) string {
	const table = "CREATE TABLE t (n INT, s STRING) WITH ('connector' = 'datagen', 'number-of-rows' = '3');\n"
	const job = "CREATE TEMPORARY TABLE nowhere (n INT) WITH ('connector' = 'blackhole');\nINSERT INTO nowhere SELECT n FROM t"
	v := visitor{server: s}
	e := newExplorer(v, routesOf(v), "main", outside)
	s.execute(table)
	s.expect(201, "POST jars/main.jar", udfJar("v1"))
	e.note("/api/v1/users", s.expect(201, "POST users", object{"name": "main", "password": "long enough to be one"}).text)
	e.note("/api/v1/workspaces", s.expect(201, "POST workspaces", object{"name": "main"}).text)
	s.expect(201, "POST webhooks", object{"name": "main", "secret": "long enough to sign with", "url": outside})
	s.runJob(job)
	e.makeObjects()
	e.survey()

	var dictionaries, operations strings.Builder
	define := func(name string, values ...string) string {
		fmt.Fprintf(&dictionaries, "dictionaries.%q.values = %s\n", name, must(json.Marshal(slices.Compact(values))))
		return fmt.Sprintf("{dictionary = %q, probability = 0.9}", name)
	}
	shared := map[string][]string{
		"body.sql":       {job, "SELECT s, COUNT(*) FROM t GROUP BY s", "CREATE VIEW v AS SELECT * FROM t"},
		"body.ddl":       {strings.Replace(table, " t ", " u ", 1)},
		"body.statement": {"SELECT * FROM t", "SHOW JOBS", "SET 'a' = 'b'"},
		"body.name":      {"one", "two", "three"},
		"body.table":     {"t"},
		"body.url":       {outside},
		"body.secret":    {"long enough to sign with"},
		"body.password":  {"long enough to be one"},
		"body.user":      {"main"},
		"query.cursor":   {""},
		"query.wait":     {"1ms"},
	}
	for _, key := range slices.Sorted(maps.Keys(shared)) {
		binding := define(key, shared[key]...)
		fmt.Fprintf(&dictionaries, "parameters.%q = %s\n", key, binding)
	}
	for _, r := range e.routes {
		if !strings.Contains(r.path, "{") {
			continue
		}
		fmt.Fprintf(&operations, "[[operations]]\ninclude-operation-id = %q\n", r.id)
		if gatewayPath.MatchString(r.path) {
			operations.WriteString("checks.not_a_server_error.expected-statuses = ['2xx', '4xx', '500']\n")
		}
		for i, parameter := range pathParameter.FindAllStringSubmatch(r.path, -1) {
			var values []string
			for _, at := range e.targets(r.path) {
				if parameter[1] != "id" || objectID.MatchString(at.values[i]) {
					values = append(values, at.values[i])
				}
			}
			if values == nil {
				values = []string{"main"}
			}
			if !e.isNumber(parameter[1]) {
				fmt.Fprintf(&operations, "parameters.'path.%s' = %s\n", parameter[1], define(r.id+"."+parameter[1], values...))
			}
		}
	}
	return dictionaries.String() + operations.String()
}

// gatewayPath is where Flink's protocol has a caller's mistake answered with 500. There the log tells the server's own from those.
var gatewayPath = regexp.MustCompile(`^/v\d/sessions/`)

func TestSchemathesisFindsNoServerError(t *testing.T) {
	t.Parallel()
	mock := httptest.NewServer(http.HandlerFunc(idleFlink))
	t.Cleanup(mock.Close)
	// With a name as the only allowed host, no other name is even looked up.
	outside := strings.Replace(mock.URL, "127.0.0.1", "localhost", 1)
	s := serve(t, "allowed_hosts: ['"+strings.TrimPrefix(outside, "http://")+"']")
	home := t.TempDir()
	contains(t, s.call("POST connections/test",
		object{"table": "k", "sql": "CREATE TABLE k (n INT) WITH ('connector' = 'jdbc', 'table-name' = 'k', 'url' = 'jdbc:mysql://" +
			strings.TrimPrefix(mock.URL, "http://") + "/d')"}).text, "may not be reached")

	hooks := writeFile(t, filepath.Join(home, "hooks.py"),
		"import schemathesis\nschemathesis.serializer.alias('application/java-archive', 'application/octet-stream')\n")
	writeFile(t, filepath.Join(home, "schemathesis.toml"), fmt.Sprintf("hooks = %q\n", hooks)+furnish(s, outside))

	var mu sync.Mutex
	statuses := map[int]int{}
	front := httptest.NewServer(&httputil.ReverseProxy{
		Rewrite: func(p *httputil.ProxyRequest) {
			p.SetURL(must(url.Parse(s.url)))
			pinClusters(p.Out, outside)
		},
		ModifyResponse: func(r *http.Response) error {
			mu.Lock()
			defer mu.Unlock()
			statuses[r.StatusCode]++
			if r.StatusCode > 500 || r.StatusCode == 500 && !gatewayPath.MatchString(r.Request.URL.Path) {
				t.Errorf("%s %s answers %s", r.Request.Method, r.Request.URL, r.Status)
			}
			return nil
		},
	})
	args := []string{"run", must(filepath.Abs("../../docs/openapi.json")), "--url", front.URL,
		"--checks", "not_a_server_error,response_schema_conformance", "--phases", *fuzzPhases, "--max-examples", fmt.Sprint(*fuzzExamples),
		"--seed", fmt.Sprint(*fuzzSeed),
		"--max-redirects", "0", "--request-timeout", "120", "--generation-database", "none", "--suppress-health-check", "all",
		"--warnings", "off", "--no-color", "--no-shrink"}
	if *fuzzSeconds > 0 {
		args = append(args, "--max-time", fmt.Sprint(*fuzzSeconds))
	}
	said, err := runOutside(t, home, testservice.Install(t, "schemathesis")+"/bin/schemathesis", args...)
	front.Close()
	t.Logf("answers by status: %v", statuses)
	if err != nil {
		t.Errorf("%v: %s", err, said)
	}
	for line := range strings.Lines(s.stop()) {
		if strings.Contains(line, "level=ERROR") {
			t.Error(line)
		}
	}
	if statuses[http.StatusOK] < 100 || statuses[http.StatusCreated] == 0 {
		t.Error("too few requests got past the checks of their input")
	}
}
