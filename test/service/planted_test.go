package service

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"sync"
	"testing"

	"github.com/gorilla/websocket"
)

// planted matches the passwords of these tests, those of their MySQL databases included. The harness searches
// all that Sluice says for it, and the suite fails if it is found.
var planted = regexp.MustCompile(`(?i)planted[-+ %]|hunter\d`)

var leaks struct {
	sync.Mutex
	found []string
}

// watcher searches one stream, also across its writes.
type watcher struct {
	what string
	mu   sync.Mutex
	tail []byte
}

func (w *watcher) Write(text []byte) (int, error) {
	const around = 120
	w.mu.Lock()
	defer w.mu.Unlock()
	seen := append(w.tail, text...)
	if at := planted.FindIndex(seen); at != nil {
		leaks.Lock()
		leaks.found = append(leaks.found,
			fmt.Sprintf("a planted password is in %s: %q", w.what, seen[max(at[0]-around, 0):min(at[1]+around, len(seen))]))
		leaks.Unlock()
		seen = seen[at[1]:]
	}
	w.tail = append([]byte{}, seen[max(len(seen)-len("planted"), 0):]...)
	return len(text), nil
}

// watched gives a writer that searches what passes through it.
func watched(t *testing.T, what string, to io.Writer) io.Writer {
	return io.MultiWriter(&watcher{what: what + " (" + t.Name() + ")"}, to)
}

// watchedResponses searches the headers and the body of every response.
type watchedResponses struct{ http.RoundTripper }

func (r watchedResponses) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := r.RoundTripper.RoundTrip(request)
	if err == nil {
		w := &watcher{what: "the response to " + request.Method + " " + request.URL.Path}
		_ = response.Header.Write(w)
		response.Body = struct {
			io.Reader
			io.Closer
		}{io.TeeReader(response.Body, w), response.Body}
	}
	return response, err
}

// watchedConn searches what a server sends, whose frames are neither masked nor compressed.
type watchedConn struct {
	net.Conn
	*watcher
}

func (c watchedConn) Write(text []byte) (int, error) { return c.Conn.Write(text) }

func (c watchedConn) Read(into []byte) (int, error) {
	n, err := c.Conn.Read(into)
	_, _ = c.watcher.Write(into[:n])
	return n, err
}

// runWatched runs the tests, and gives the status to exit with.
func runWatched(m *testing.M) int {
	slog.SetDefault(slog.New(slog.NewTextHandler(io.MultiWriter(&watcher{what: "the process's own log"}, os.Stderr), nil)))
	websocket.DefaultDialer.NetDialContext = func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := new(net.Dialer).DialContext(ctx, network, address)
		if err != nil {
			return nil, err
		}
		return watchedConn{conn, &watcher{what: "a WebSocket's frames"}}, nil
	}
	status := m.Run()
	leaks.Lock()
	defer leaks.Unlock()
	for _, leak := range leaks.found {
		fmt.Println("FAIL:", leak)
		status = 1
	}
	return status
}

// The suite is run again with a test that passes, and that has Sluice say a password as a name or as data.
func TestAPlantedPasswordFailsTheSuite(t *testing.T) {
	const leak, sql = "TEST_LEAKS_ON_PURPOSE", "SELECT 'planted-' || 'data'"
	if os.Getenv(leak) != "" {
		for _, s := range []*server{serve(t), spawn(t)} {
			s.debug(script(sql))
			s.await("jobs/"+s.expect(201, "POST jobs", object{"name": "planted-name", "sql": endless}).ID, "running")
		}
		sluice(t, 0, sql, "debug", "-")
		return
	}
	again := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	again.Env = append(os.Environ(), leak+"=1")
	said, _ := again.CombinedOutput()
	equal(t, again.ProcessState.ExitCode(), 1)
	contains(t, string(said), "PASS\n", "in the response to POST /api/v1/jobs", "in a WebSocket's frames", "in a server's log",
		"in a process's log", "in a command's output")
}
