package cli

import (
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"sluice/internal/sql/diag"
	"sluice/internal/sql/syntax"
	"sluice/sqlgateway/clients"
)

const shellHelp = `A statement ends with ";", and may take several lines.
  Tab         completes a word
  Up, Ctrl-R  go through the history
  Ctrl-C      stops a query, or drops what has been typed
  Ctrl-D      leaves, as do "exit" and "quit"
`

// lineSource gives a shell its input. It returns errDropped if the user gives a statement up.
type lineSource interface {
	// line reads the next line of a statement, of which pending has been read.
	line(pending string) (string, error)
	remember(statement string)
	close()
}

var (
	errDropped     = errors.New("the statement was dropped")
	errInterrupted = errors.New("stopped")
	errTerminated  = errors.New("terminated")
)

// shell runs statements in one session, as they are typed.
type shell struct {
	*invocation
	session     *shellSession
	interactive bool
	interrupts  chan os.Signal
}

func shellCommand() *cobra.Command {
	var variables, config []string
	var cluster, history string
	command := newCommand("shell", "Run SQL as it is typed", []string{"table", "changelog"}, func(in *invocation) (err error) {
		request := clients.SessionRequest{}
		request.Variables, err = readVariables(variables)
		if err == nil {
			request.Properties, err = readConfig(config)
		}
		if err != nil {
			return err
		} else if cluster != "" {
			request.Properties[clients.ClusterKey] = cluster
		}
		return runShell(in, request, history)
	})
	command.Long = "Run SQL as it is typed, or from standard input, where the first failure ends it.\n\n" + shellHelp
	variablesFlag(command, &variables)
	configFlag(command, &config)
	command.Flags().StringVar(&cluster, "cluster", "", "run queries and jobs on this Flink cluster of the server")
	command.Flags().StringVar(&history, "history", "", "keep the history in this `FILE`, not in the user's configuration folder")
	return command
}

func runShell(in *invocation, request clients.SessionRequest, history string) (err error) {
	sh := &shell{
		invocation:  in,
		interactive: isTerminal(in.InOrStdin()) && isTerminal(in.OutOrStdout()),
		interrupts:  make(chan os.Signal, 1),
	}
	ctx := in.Context()
	if sh.interactive { // An interrupt ends a statement here, not the command.
		signal.Notify(sh.interrupts, os.Interrupt)
		defer signal.Stop(sh.interrupts)
		var stop func()
		ctx, stop = signal.NotifyContext(context.WithoutCancel(ctx), syscall.SIGTERM, syscall.SIGHUP)
		defer stop()
	}
	sh.session, err = openShellSession(ctx, in, request)
	if err != nil {
		return err
	}
	defer sh.session.close()
	var input lineSource = newPipedLines(in.InOrStdin())
	if sh.interactive {
		input = newTypedLines(ctx, sh, history)
		in.PrintErrln(`End a statement with ";". Type "help" for the keys.`)
	}
	defer input.close()
	return sh.read(ctx, input)
}

// nextLine stops waiting when ctx ends, though the read itself cannot be ended.
func nextLine(ctx context.Context, input lineSource, pending string) (string, error) {
	var line string
	read := make(chan error, 1)
	go func() {
		var err error
		line, err = input.line(pending)
		read <- err
	}()
	select {
	case err := <-read:
		return line, err
	case <-ctx.Done():
		return "", errTerminated
	}
}

func (sh *shell) read(ctx context.Context, input lineSource) error {
	var pending strings.Builder
	for number, blank := 1, true; ; number++ {
		line, err := nextLine(ctx, input, pending.String())
		switch {
		case errors.Is(err, errDropped):
			pending.Reset()
			blank = true
			continue
		case errors.Is(err, io.EOF) && !sh.interactive: // The last statement needs no semicolon.
			return sh.run(ctx, pending.String(), number-1)
		case errors.Is(err, io.EOF), blank && isCommand(line, "EXIT", "QUIT"):
			return nil
		case err != nil:
			return err
		case blank && isCommand(line, "HELP"):
			sh.printf("%s", shellHelp)
			continue
		case pending.Len()+len(line) > syntax.MaxScriptBytes:
			return errStatementTooLong
		}
		pending.WriteString(line + "\n")
		if !blank && !strings.Contains(line, ";") {
			continue
		}
		statement, rest, found := syntax.Cut(pending.String())
		for ; found; statement, rest, found = syntax.Cut(rest) {
			if isCommand(statement, "EXIT", "QUIT") {
				return nil
			}
			input.remember(statement)
			if err := sh.run(ctx, statement, number); err != nil && (!sh.interactive || ctx.Err() != nil) {
				return err
			}
		}
		pending.Reset()
		_, _, closed := syntax.Cut(rest + ";")
		if isCommand(rest, "EXIT", "QUIT") {
			return nil
		}
		blank = closed && len(syntax.Words(rest)) == 0
		if !blank {
			pending.WriteString(rest)
		}
	}
}

// isCommand reports whether a text is one of the shell's own words.
func isCommand(text string, names ...string) bool {
	return slices.Contains(names, strings.ToUpper(strings.Trim(text, "; \t\n")))
}

// run executes a statement that ends on a line, and shows its result or its failure.
func (sh *shell) run(ctx context.Context, statement string, line int) error {
	if len(syntax.Words(statement)) == 0 {
		return nil
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	for len(sh.interrupts) > 0 {
		<-sh.interrupts
	}
	watched := make(chan struct{})
	go func() {
		defer close(watched)
		select {
		case <-sh.interrupts:
			cancel()
		case <-ctx.Done():
		}
	}()
	view := &pageView{shell: sh}
	err := sh.session.execute(ctx, strings.TrimSpace(statement), view.show)
	if err != nil && ctx.Err() != nil {
		err = errInterrupted
	}
	cancel()
	<-watched
	view.finish()
	if err == nil {
		return nil
	}
	if !sh.interactive && !errors.Is(err, errInterrupted) {
		sh.PrintErrf("the statement that ends on line %d failed\n", line)
	}
	sh.PrintErrln(diag.Printable(err.Error()))
	return errReported
}
