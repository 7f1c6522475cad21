// Package service tests Sluice as its users reach it: by the command line, REST and WebSocket.
package service

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/getkin/kin-openapi/routers/legacy"
	"github.com/google/go-cmp/cmp"
	"github.com/gorilla/websocket"

	"sluice/cli"
	"sluice/executor/debug"
	"sluice/internal/sql/diag"
	"sluice/test/support/testservice"
)

type object = map[string]any

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("-want +got\n%s", diff)
	}
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Fatalf("%q is not in:\n%s", part, text)
		}
	}
}

func writeFile(t *testing.T, path, content string) string {
	t.Helper()
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// TestMain lets the test binary stand in for Sluice's, for the tests that kill a server.
func TestMain(m *testing.M) {
	if os.Getenv(beSluice) != "" {
		os.Exit(cli.Main(context.Background(), os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
	}
	os.Exit(func() int {
		defer testservice.StopAll()
		return runWatched(m)
	}())
}

const beSluice = "TEST_BINARY_IS_SLUICE"

// eventually waits for a condition, which says what it has seen.
func eventually(t *testing.T, condition func() (holds bool, seen any)) {
	t.Helper()
	for deadline := time.Now().Add(3 * time.Minute); ; time.Sleep(50 * time.Millisecond) {
		if holds, seen := condition(); holds {
			return
		} else if time.Now().After(deadline) {
			t.Fatalf("the wait is over, with %+v", seen)
		}
	}
}

// server is a running "sluice serve".
type server struct {
	t          *testing.T
	url, files string
	// stop shuts it down, and returns its log.
	stop func() string
}

func serveArguments(t *testing.T, settings []string) (args []string, files string) {
	dir := t.TempDir()
	files = filepath.Join(dir, "files")
	config := writeFile(t, filepath.Join(dir, "sluice.yaml"), strings.Join(settings, "\n"))
	args = []string{"serve", "--listen", "127.0.0.1:0", "--config", config}
	for flag, folder := range map[string]string{"data": dir, "files": files} {
		if !slices.ContainsFunc(settings, func(line string) bool { return strings.HasPrefix(line, flag+":") }) {
			args = append(args, "--"+flag, folder)
		}
	}
	return args, files
}

// start runs the test binary as Sluice, and gives its first line and a way to kill it, which gives its log.
func start(t *testing.T, args ...string) (said *bufio.Reader, kill func() string) {
	t.Helper()
	var log bytes.Buffer
	command := exec.Command(os.Args[0], args...)
	command.Env = append(os.Environ(), beSluice+"=1")
	command.Stderr = watched(t, "a process's log", &log)
	testservice.DieWithParent(command)
	stdout := must(command.StdoutPipe())
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	kill = sync.OnceValue(func() string {
		_, _ = command.Process.Kill(), command.Wait()
		return log.String()
	})
	t.Cleanup(func() {
		if said := kill(); t.Failed() || strings.Contains(said, "DATA RACE") {
			t.Errorf("the log of a process:\n%s", said)
		}
	})
	return bufio.NewReader(io.TeeReader(stdout, watched(t, "a process's output", io.Discard))), kill
}

func addressIn(said *bufio.Reader) string {
	line, _ := said.ReadString('\n')
	return strings.TrimSpace(strings.TrimPrefix(line, "Sluice is at "))
}

// spawn is serve in a process of its own, which stop kills without warning.
func spawn(t *testing.T, settings ...string) *server {
	t.Helper()
	args, files := serveArguments(t, settings)
	said, kill := start(t, args...)
	return &server{t: t, url: addressIn(said), files: files, stop: kill}
}

// serve starts a server with these lines of configuration.
func serve(t *testing.T, settings ...string) *server {
	t.Helper()
	args, files := serveArguments(t, settings)
	ctx, cancel := context.WithCancel(context.Background())
	said, stdout := io.Pipe()
	var log bytes.Buffer
	status := make(chan int, 1)
	go func() {
		status <- cli.Main(ctx, args, nil, watched(t, "a server's output", stdout), watched(t, "a server's log", &log))
		_ = stdout.Close()
	}()
	s := &server{t: t, files: files, stop: sync.OnceValue(func() string {
		cancel()
		if <-status != 0 {
			t.Errorf("the server failed: %s", &log)
		}
		return log.String()
	})}
	t.Cleanup(func() { s.stop() })
	s.url = addressIn(bufio.NewReader(said))
	return s
}

var documented = sync.OnceValue(func() routers.Router {
	return must(legacy.NewRouter(must(openapi3.NewLoader().LoadFromFile("../../docs/openapi.json"))))
})

// answer has the fields that tests read from any route's body.
type answer struct {
	status                                                    int
	text                                                      string
	ID, Stream, State, Error, DDL, SQL                        string
	Next                                                      string
	Valid                                                     bool
	Diagnostics                                               []diag.Located
	Items                                                     []answer
	Name, Path, Kind, Type, Message, Cause, EngineID, Verdict string
	Version                                                   int
	Lines, Reasons                                            []string
	Results                                                   []struct{ Rows [][]string }
	Report                                                    struct {
		RowsRead, RowsWritten, Restarts int
		Restored, Checkpoint            string
		Diagnostics                     []diag.Located
	}
}

func (a answer) names() (names []string) {
	for _, item := range a.Items {
		names = append(names, item.Name)
	}
	return names
}

var client = &http.Client{Transport: watchedResponses{&http.Transport{DisableKeepAlives: true}}}

// call sends a request such as "GET jobs", and holds the answer to the OpenAPI file.
func (s *server) call(route string, body any, headers ...string) answer {
	s.t.Helper()
	method, path, _ := strings.Cut(route, " ")
	if !strings.HasPrefix(path, "/") {
		path = "/api/v1/" + path
	}
	var content io.Reader
	if raw, isFile := body.([]byte); isFile {
		content = bytes.NewReader(raw)
	} else if body != nil {
		content = bytes.NewReader(must(json.Marshal(body)))
	}
	request := must(http.NewRequestWithContext(s.t.Context(), method, s.url+path, content))
	request.Header.Set("Content-Type", "application/json")
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host = request.Header.Get("Host")
	response, err := client.Do(request)
	if err != nil {
		s.t.Fatal(err)
	}
	defer func() { _ = response.Body.Close() }()
	text := must(io.ReadAll(response.Body))
	found, parameters, err := documented().FindRoute(request)
	if err == nil {
		err = openapi3filter.ValidateResponse(s.t.Context(), &openapi3filter.ResponseValidationInput{
			RequestValidationInput: &openapi3filter.RequestValidationInput{Request: request, PathParams: parameters, Route: found},
			Status:                 response.StatusCode, Header: response.Header, Body: io.NopCloser(bytes.NewReader(text)),
			Options: &openapi3filter.Options{IncludeResponseStatus: true},
		})
	}
	if err != nil {
		s.t.Errorf("%s departs from the OpenAPI file: %v", route, err)
	}
	a := answer{status: response.StatusCode, text: string(text)}
	_ = json.Unmarshal(text, &a) // Not every body is JSON, and the schema has been checked.
	return a
}

func (s *server) expect(status int, route string, body any, headers ...string) answer {
	s.t.Helper()
	a := s.call(route, body, headers...)
	if a.status != status {
		s.t.Fatalf("%s answers %d, want %d: %s", route, a.status, status, a.text)
	}
	return a
}

// get reads a part of an answer by its keys.
func (a answer) get(keys ...string) (value any) {
	_ = json.Unmarshal([]byte(a.text), &value)
	for _, key := range keys {
		parent, _ := value.(object)
		value = parent[key]
	}
	return value
}

// await waits until a job or a run is in a state.
func (s *server) await(route, state string) (a answer) {
	s.t.Helper()
	eventually(s.t, func() (bool, any) {
		a = s.expect(200, "GET "+route, nil)
		if a.State != state && slices.Contains([]string{"failed", "finished"}, a.State) {
			s.t.Fatalf("%s does not become %s: %s", route, state, a.text)
		}
		return a.State == state, a.text
	})
	return a
}

func script(sql string) object { return object{"sql": sql} }

func (s *server) execute(sql string) answer {
	s.t.Helper()
	return s.expect(200, "POST execute", script(sql))
}

func (s *server) runJob(sql string) answer {
	s.t.Helper()
	return s.expect(200, "GET jobs/"+s.expect(201, "POST jobs", script(sql)).ID+"?wait=2m", nil)
}

func (s *server) dial(stream string, headers ...string) *websocket.Conn {
	s.t.Helper()
	conn, response, err := websocket.DefaultDialer.Dial("ws"+strings.TrimPrefix(s.url, "http")+stream, visitor{headers: headers}.header())
	if err != nil {
		s.t.Fatal(err)
	}
	_ = response.Body.Close()
	s.t.Cleanup(func() { _ = conn.Close() })
	return conn
}

// results is what a debug session sent: each row as its kind and fields, and the last event.
type results struct {
	rows, warnings []string
	last           debug.Event
}

func (r *results) read(t *testing.T, conn *websocket.Conn) (more bool) {
	t.Helper()
	r.last = debug.Event{}
	if err := conn.ReadJSON(&r.last); err != nil {
		t.Fatal(err)
	}
	for _, row := range r.last.Rows {
		text := row.Kind
		for _, field := range row.Fields {
			if field == nil {
				field = new("NULL")
			}
			text += " " + *field
		}
		r.rows = append(r.rows, text)
	}
	if r.last.Type == "warning" {
		r.warnings = append(r.warnings, r.last.Message)
	}
	return r.last.Type != "done" && r.last.Type != "error"
}

func (r *results) readAll(t *testing.T, conn *websocket.Conn) {
	t.Helper()
	for more := true; more; {
		more = r.read(t, conn)
	}
	_ = conn.Close()
}

func (s *server) debug(request object) (r results) {
	s.t.Helper()
	r.readAll(s.t, s.dial(s.expect(201, "POST debug", request).Stream))
	return r
}

// file declares a filesystem table.
func file(name, columns, path, format string) string {
	return "CREATE TABLE " + name + " (" + columns + ") WITH ('connector' = 'filesystem', 'path' = '" + path +
		"', 'format' = '" + format + "');\n"
}

const endless = "CREATE TABLE ticks (n INT) WITH ('connector' = 'datagen');\nCREATE TABLE nowhere (n INT) " +
	"WITH ('connector' = 'blackhole');\nINSERT INTO nowhere SELECT n FROM ticks"
