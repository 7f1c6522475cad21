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
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/getkin/kin-openapi/routers/legacy"
	"github.com/google/go-cmp/cmp"
	"github.com/gorilla/websocket"

	"sluice/internal/cli"
	"sluice/internal/debug"
	"sluice/internal/diag"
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

// server is a running "sluice serve".
type server struct {
	t          *testing.T
	url, files string
	// stop shuts it down, and returns its log.
	stop func() string
}

// serve starts a server with these lines of configuration.
func serve(t *testing.T, settings ...string) *server {
	t.Helper()
	dir := t.TempDir()
	files := filepath.Join(dir, "files")
	config := writeFile(t, filepath.Join(dir, "sluice.yaml"), strings.Join(settings, "\n"))
	args := []string{"serve", "--listen", "127.0.0.1:0", "--config", config, "--files", files}
	if !strings.Contains(strings.Join(settings, "\n"), "data:") {
		args = append(args, "--data", dir)
	}
	ctx, cancel := context.WithCancel(context.Background())
	said, stdout := io.Pipe()
	var log bytes.Buffer
	status := make(chan int, 1)
	go func() {
		status <- cli.Main(ctx, args, nil, stdout, &log)
		_ = stdout.Close()
	}()
	s := &server{t: t, files: files, stop: sync.OnceValue(func() string {
		if cancel(); <-status != 0 {
			t.Errorf("the server failed: %s", &log)
		}
		return log.String()
	})}
	t.Cleanup(func() { s.stop() })
	line, _ := bufio.NewReader(said).ReadString('\n')
	s.url = strings.TrimSpace(strings.TrimPrefix(line, "Sluice is at "))
	return s
}

var documented = sync.OnceValue(func() routers.Router {
	return must(legacy.NewRouter(must(openapi3.NewLoader().LoadFromFile("../../docs/openapi.json"))))
})

// answer has the fields that tests read from any route's body.
type answer struct {
	status                             int
	text                               string
	ID, Stream, State, Error, DDL, SQL string
	Next                               string
	Valid                              bool
	Diagnostics                        []diag.Located
	Items                              []struct{ Name string }
	Results                            []struct{ Rows [][]string }
	Report                             struct{ RowsRead, RowsWritten int }
}

func (a answer) names() (names []string) {
	for _, item := range a.Items {
		names = append(names, item.Name)
	}
	return names
}

var client = &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}

// call sends a request such as "GET jobs", and holds the answer to the OpenAPI file.
func (s *server) call(route string, body any, headers ...string) answer {
	s.t.Helper()
	method, path, _ := strings.Cut(route, " ")
	if !strings.HasPrefix(path, "/") {
		path = "/api/v1/" + path
	}
	var content io.Reader
	if body != nil {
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

func script(sql string) object { return object{"sql": sql} }

func (s *server) execute(sql string) answer {
	s.t.Helper()
	return s.expect(200, "POST execute", script(sql))
}

func (s *server) runJob(sql string) answer {
	s.t.Helper()
	return s.expect(200, "GET jobs/"+s.expect(201, "POST jobs", script(sql)).ID+"?wait=2m", nil)
}

func (s *server) dial(stream string) *websocket.Conn {
	s.t.Helper()
	conn, response, err := websocket.DefaultDialer.Dial("ws"+strings.TrimPrefix(s.url, "http")+stream, nil)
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
	return "CREATE TABLE " + name + " (" + columns + ") WITH ('connector' = 'filesystem', 'path' = '" + path + "', 'format' = '" + format + "');\n"
}

const endless = "CREATE TABLE ticks (n INT) WITH ('connector' = 'datagen');\nCREATE TABLE nowhere (n INT) WITH ('connector' = 'blackhole');\nINSERT INTO nowhere SELECT n FROM ticks"
