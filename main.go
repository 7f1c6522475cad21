// Sluice is a Flink SQL platform in one binary. See README.md.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"sluice/cli"
	"sluice/internal/base/gcpace"
)

func main() {
	gcpace.Start()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // A second signal ends the process at once.
	os.Exit(cli.Main(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
