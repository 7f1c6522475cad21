// Package testservice starts real servers on loopback for the benchmarks, and for the tests that have the
// build tag "services". It runs the scripts in scripts/, which install what is missing.
//
// The tests of one package share a server. Such a package calls StopAll at the end of its TestMain.
package testservice

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"
)

// Owner is the test or the command that uses a service. A testing.TB is one.
type Owner interface {
	Helper()
	// Fatal does not return.
	Fatal(args ...any)
	Cleanup(func())
	Context() context.Context
}

// startLimit is generous, because a first start also installs.
const startLimit = 8 * time.Minute

// Process is a server that a test may kill and start again on the same ports
// and data.
type Process struct {
	log   string
	argv  []string
	ready func(context.Context) error

	cmd    *exec.Cmd
	exited chan struct{}
}

// Kill ends the process at once, as a crash would.
func (p *Process) Kill() { p.End(os.Kill) }

// End sends a signal, and waits until the process has ended.
func (p *Process) End(signal os.Signal) {
	if p.cmd == nil {
		return
	}
	p.Signal(signal)
	<-p.exited
	p.cmd = nil
}

// Signal sends one to the process, which must have been started.
func (p *Process) Signal(signal os.Signal) {
	_ = p.cmd.Process.Signal(signal) // It fails only if the process has ended.
}

// Pid is the id of the process, which must have been started.
func (p *Process) Pid() int { return p.cmd.Process.Pid }

// Log is the path of the file that has the process's output.
func (p *Process) Log() string { return p.log }

// Restart kills the process if it runs, starts it, and waits until it is ready.
func (p *Process) Restart(t Owner) {
	t.Helper()
	p.Kill()
	if err := start(p); err != nil {
		t.Fatal(err)
	}
}

// start launches the processes together, and waits until all are ready.
func start(processes ...*Process) error {
	for _, p := range processes {
		if err := p.launch(); err != nil {
			return err
		}
	}
	for _, p := range processes {
		if err := p.await(); err != nil {
			return err
		}
	}
	return nil
}

func (p *Process) launch() error {
	log, err := os.OpenFile(p.log, os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	defer func() { _ = log.Close() }()
	cmd := exec.Command(p.argv[0], p.argv[1:]...)
	cmd.Stdout, cmd.Stderr = log, log
	DieWithParent(cmd)
	if err := cmd.Start(); err != nil {
		return err
	}
	exited := make(chan struct{})
	p.cmd, p.exited = cmd, exited
	go func() {
		_ = cmd.Wait() // await reports an early end, with the log.
		close(exited)
	}()
	return nil
}

func (p *Process) await() error {
	deadline := time.After(startLimit)
	for {
		ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
		err := p.ready(ctx)
		cancel()
		if err == nil {
			return nil
		}
		select {
		case <-p.exited:
			return p.failure(errors.New("it ended before it was ready"))
		case <-deadline:
			return p.failure(err)
		case <-time.After(200 * time.Millisecond):
		}
	}
}

func (p *Process) failure(cause error) error {
	log, _ := os.ReadFile(p.log)
	return fmt.Errorf("%s: %w\n%s", strings.Join(p.argv, " "), cause, log[max(0, len(log)-4000):])
}

// site is the folder and the processes of one service.
type site struct {
	dir       string
	processes []*Process
}

func newSite(name string) (*site, error) {
	dir, err := os.MkdirTemp("", "sluice-"+name+"-")
	return &site{dir: dir}, err
}

// add declares a process that runs one of the project's scripts.
func (s *site) add(name string, ready func(context.Context) error, script string, args ...string) *Process {
	p := &Process{
		log:   filepath.Join(s.dir, name+".out"),
		argv:  append([]string{Script(script)}, args...),
		ready: ready,
	}
	s.processes = append(s.processes, p)
	return p
}

func (s *site) stop() {
	for _, p := range s.processes {
		p.Kill()
	}
	_ = os.RemoveAll(s.dir) // A leftover temporary folder fails no test.
}

var sharedSites struct {
	sync.Mutex
	all []*site
}

// shared makes a service start on first use, and stop with StopAll.
func shared[S any](name string, open func(*site) (S, error)) func() (S, error) {
	return sync.OnceValues(func() (service S, err error) {
		s, err := newSite(name)
		if err != nil {
			return service, err
		}
		sharedSites.Lock()
		sharedSites.all = append(sharedSites.all, s)
		sharedSites.Unlock()
		return open(s)
	})
}

func must[S any](t Owner, get func() (S, error)) S {
	t.Helper()
	service, err := get()
	if err != nil {
		t.Fatal(err)
	}
	return service
}

// StopAll ends the shared servers and deletes their data.
func StopAll() {
	sharedSites.Lock()
	defer sharedSites.Unlock()
	for _, s := range sharedSites.all {
		s.stop()
	}
	sharedSites.all = nil
}

// root is the project's folder, found before any test changes directory.
var root = func() string {
	dir, _ := os.Getwd()
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			break
		}
	}
	return dir
}()

// Path returns the path of a file or a folder of the project.
func Path(parts ...string) string { return filepath.Join(root, filepath.Join(parts...)) }

// Script returns the path of a file in scripts/.
func Script(name string) string { return Path("scripts", name) }

// FreePorts returns n distinct loopback ports that nothing listens on.
func FreePorts(n int) ([]string, error) {
	ports := make([]string, n)
	for i := range ports {
		l, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return nil, err
		}
		defer func() { _ = l.Close() }()
		ports[i] = strconv.Itoa(l.Addr().(*net.TCPAddr).Port)
	}
	return ports, nil
}

// private starts a service that stops when the test ends.
func private[S any](t Owner, name string, open func(*site) (S, error)) S {
	t.Helper()
	s, err := newSite(name)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.stop)
	return must(t, func() (S, error) { return open(s) })
}

// Install returns the folder of a package of scripts/install.sh.
func Install(t Owner, name string) string {
	t.Helper()
	return must(t, func() (string, error) { return runScript("install.sh", name) })
}

func runScript(name string, args ...string) (string, error) {
	var stderr bytes.Buffer
	cmd := exec.Command(Script(name), args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s %s: %w\n%s", name, strings.Join(args, " "), err, &stderr)
	}
	return strings.TrimSpace(string(out)), nil
}
