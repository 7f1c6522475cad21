package testservice

import (
	"bufio"
	"context"
	"net"
	"os/exec"
	"path/filepath"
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

// SluiceServer is a "sluice serve" that can be started again at the same address.
type SluiceServer struct {
	*Process
	URL string
}

// Sluice starts a binary of Sluice as a server, with some more arguments.
func Sluice(t Owner, binary string, args ...string) *SluiceServer {
	t.Helper()
	return private(t, "server", func(s *site) (*SluiceServer, error) {
		ports, err := FreePorts(1)
		if err != nil {
			return nil, err
		}
		address := "127.0.0.1:" + ports[0]
		listens := func(ctx context.Context) error {
			conn, err := new(net.Dialer).DialContext(ctx, "tcp", address)
			if err != nil {
				return err
			}
			return conn.Close()
		}
		argv := append([]string{binary, "serve", "--listen", address}, args...)
		p := &Process{log: filepath.Join(s.dir, "sluice.out"), argv: argv, ready: listens}
		s.processes = append(s.processes, p)
		return &SluiceServer{Process: p, URL: "http://" + address}, start(p)
	})
}
