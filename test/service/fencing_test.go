//go:build unix

package service

import (
	"os"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"
)

const pidFile = "TEST_BINARY_WRITES_PID_TO"

func init() {
	if path := os.Getenv(pidFile); path != "" {
		_ = os.WriteFile(path, []byte(strconv.Itoa(os.Getpid())), 0o600)
	}
}

// The servers have a store each, as after a split, so that nothing but the shared folder can stop the first.
func TestAFencedServerCommitsNothing(t *testing.T) {
	files := t.TempDir()
	data := t.TempDir()
	pid := filepath.Join(t.TempDir(), "pid")
	shared := []string{"state: " + t.TempDir(), "files: [" + files + "]", shortLease}
	t.Setenv(pidFile, pid)
	first := spawn(t, append(shared, "data: "+data)...)
	first.files = files
	j := newTallies(first)
	job := j.submit(object{"checkpointInterval": "20ms"})
	j.add("a")
	j.comesTo("a1")
	signal := func(s syscall.Signal) {
		equal(t, syscall.Kill(must(strconv.Atoi(string(must(os.ReadFile(pid))))), s), nil)
	}
	signal(syscall.SIGSTOP)
	copied := t.TempDir()
	equal(t, os.CopyFS(copied, os.DirFS(data)), nil)
	j.server = serve(t, append(shared, "data: "+copied)...)
	j.add("a")
	j.comesTo("a1 a2")
	signal(syscall.SIGCONT)
	contains(t, first.expect(200, "GET "+job+"?wait=1m", nil).Error, "another process has taken the job over")
	j.add("a")
	j.comesTo("a1 a2 a3")
}
