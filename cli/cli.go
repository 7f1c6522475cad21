// Package cli is the command line. Results go to standard output, and all else to standard error.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"sluice/internal/base/version"
	"sluice/internal/sql/diag"
)

// Exit statuses.
const (
	exitFailed = 1
	exitUsage  = 2
)

// usageError is a mistake in the command line, not in the script.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// errReported is a failure that has been shown already.
var errReported = errors.New("reported")

// Main runs a command, and returns its exit status.
func Main(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	started := false
	root := &cobra.Command{
		Use:              "sluice",
		Short:            "Validate, debug and run Flink SQL",
		SilenceUsage:     true,
		SilenceErrors:    true,
		Version:          version.Current().Version,
		PersistentPreRun: func(*cobra.Command, []string) { started = true },
	}
	root.AddCommand(validateCommand(), explainCommand(), lineageCommand(), completeCommand(), formatCommand())
	root.AddCommand(debugCommand(), testCommand(), shellCommand(), executeCommand())
	root.AddCommand(runCommand(), submitCommand(), jobCommand(), convertCommand(), flinkxCommand(), bundleCommand())
	root.AddCommand(jarCommand(), clusterCommand(), tableCommand(), secretCommand(), variableCommand(), hostsCommand(), keyCommand())
	root.AddCommand(userCommand(), tokenCommand(), workspaceCommand(), memberCommand(), auditCommand())
	root.AddCommand(serveCommand(), backupCommand(), restoreCommand(), moveStoreCommand(), versionCommand())
	root.SetArgs(args)
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)
	command, err := root.ExecuteContextC(ctx)
	_, misused := errors.AsType[usageError](err)
	switch {
	case err == nil:
		return 0
	case errors.Is(err, errReported):
	case misused || !started:
		root.PrintErrf("sluice: %v\nSee '%s --help'.\n", err, command.CommandPath())
		return exitUsage
	default:
		root.PrintErrf("sluice: %s\n", diag.Printable(err.Error()))
	}
	return exitFailed
}
