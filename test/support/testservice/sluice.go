package testservice

import (
	"bufio"
	"os/exec"
	"strings"
)

// Serve starts a "sluice serve" that ends with the test's context, and gives its address.
func Serve(t Owner, server *exec.Cmd) (url string) {
	t.Helper()
	DieWithParent(server)
	stdout := must(t, server.StdoutPipe)
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = server.Wait() })
	line, _ := bufio.NewReader(stdout).ReadString('\n')
	return strings.TrimSpace(strings.TrimPrefix(line, "Sluice is at "))
}
