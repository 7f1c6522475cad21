package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/spf13/cobra"

	"sluice/executor/debug"
	"sluice/sqlgateway"
	"sluice/sqlgateway/api"
)

// invocation is one run of a command, with its script if it has one.
type invocation struct {
	*cobra.Command
	api.Script
	args         []string
	file, format string
	// remote is nil unless the command works on a server. Otherwise local answers it.
	remote *client
	local  *sqlgateway.Local
	out    *lockedWriter
	reach  serverFlags
	// progress is nil unless a run is followed.
	progress *progress
}

// lockedWriter keeps each write whole, and remembers the first that failed.
type lockedWriter struct {
	mu   sync.Mutex
	to   io.Writer
	err  error
	used atomic.Bool
}

func (w *lockedWriter) Write(text []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.used.Store(true)
	n, err := w.to.Write(text)
	w.err = cmp.Or(w.err, err)
	return n, err
}

func (in *invocation) printf(format string, args ...any) {
	_, _ = fmt.Fprintf(in.out, format, args...) // The command fails with out.err at its end.
}

// errNeedsServer is the usage error of a command that has nothing to work on in its own process.
var errNeedsServer = usagef("this command needs --server, or SLUICE_SERVER")

// newCommand makes a command that works here or on a server. The first of its formats is the default, and
// each word of use after the first is an argument.
func newCommand(use, short string, formats []string, run func(*invocation) error) *cobra.Command {
	in := &invocation{}
	var server string
	command := &cobra.Command{Use: use, Short: short, Args: cobra.ExactArgs(strings.Count(use, " "))}
	command.Flags().StringVar(&server, "server", "", "use the server at this `URL`, and its catalog")
	in.reach.addTo(command)
	command.Flags().StringVar(&in.format, "format", formats[0], "the output: "+strings.Join(formats, " or "))
	command.RunE = func(_ *cobra.Command, args []string) error {
		in.Command = command
		in.args = args
		in.out = &lockedWriter{to: command.OutOrStdout()}
		if !slices.Contains(formats, in.format) {
			return usagef("--format must be %s", strings.Join(formats, " or "))
		}
		if command.Name() == "submit" || command.Parent().HasParent() { // The others must work here unless told.
			server = cmp.Or(server, os.Getenv("SLUICE_SERVER"))
		}
		if err := in.connect(server); err != nil {
			return err
		}
		defer in.local.Close()
		err := run(in)
		if rejected, ok := errors.AsType[*api.Rejection](err); ok && in.file != "" {
			err = in.reject(rejected)
		}
		return cmp.Or(err, in.out.err)
	}
	return command
}

func (in *invocation) connect(server string) (err error) {
	in.local = sqlgateway.InProcess(in.out)
	if server != "" {
		in.remote, err = newClient(server, in.reach)
	}
	return err
}

func (in *invocation) printJSON(value any) {
	encoder := json.NewEncoder(in.out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // The command fails with out.err at its end.
}

// useCase is the shape of the gateway's methods.
type useCase[In, Out any] = func(context.Context, api.Caller, In) (*Out, error)

// ask calls a use case of the gateway, here or by its method and route on the server.
func ask[In, Out any](ctx context.Context, in *invocation, route string, here useCase[In, Out], request In) (*Out, error) {
	if in.remote == nil {
		return here(ctx, api.LocalCaller(), request)
	}
	var out Out
	method, path, _ := strings.Cut(route, " ")
	return &out, in.remote.call(ctx, method, path, request, &out)
}

// use is ask for a POST that ends with the command.
func use[In, Out any](in *invocation, path string, here useCase[In, Out], request In) (*Out, error) {
	return ask(in.Context(), in, "POST "+path, here, request)
}

// show prints an answer as JSON if that was asked for, and else as text does. With an error, it only passes that on.
func show[Out any](in *invocation, out *Out, err error, text func(*Out)) error {
	switch {
	case err != nil:
	case in.format == "json":
		in.printJSON(out)
	default:
		text(out)
	}
	return err
}

// send makes a request of the server, and shows the answer.
func send[Out any](in *invocation, method, route string, body any, text func(*Out)) error {
	out, err := request[Out](in, method, route, body)
	return show(in, out, err, text)
}

func group(name, short string, commands ...*cobra.Command) *cobra.Command {
	command := &cobra.Command{Use: name, Short: short, Args: cobra.NoArgs, RunE: func(c *cobra.Command, _ []string) error {
		return c.Help()
	}}
	command.AddCommand(commands...)
	return command
}

// serverCommand makes a command that only a server can answer. Each word of use after the first is an argument.
func serverCommand(use, short string, run func(*invocation) error) *cobra.Command {
	return newCommand(use, short, textOrJSON, func(in *invocation) error {
		if in.remote == nil {
			return errNeedsServer
		}
		return run(in)
	})
}

func request[Out any](in *invocation, method, route string, body any) (*Out, error) {
	var out Out
	return &out, in.remote.call(in.Context(), method, route, body, &out)
}

// printList prints all pages of a route that ends in its query.
func printList[T any](in *invocation, route string, names []string, fields func(T) []any) error {
	all := []T{}
	for cursor, more := "", true; more; more = cursor != "" {
		page, err := request[api.Page[T]](in, http.MethodGet, route+"&cursor="+cursor, nil)
		if err != nil {
			return err
		}
		all = append(all, page.Items...)
		cursor = page.Next
	}
	return show(in, &all, nil, func(all *[]T) {
		var columns []debug.Column
		for _, name := range names {
			columns = append(columns, debug.Column{Name: name})
		}
		rows := make([][]*string, len(*all))
		for i, item := range *all {
			for _, field := range fields(item) {
				rows[i] = append(rows[i], new(fmt.Sprint(field)))
			}
		}
		writeTable(in.out, columns, rows)
	})
}

// change sends a request whose answer is shown only as JSON.
func change[Out any](in *invocation, method, route string, body any) error {
	return send(in, method, route, body, func(*Out) {})
}

// deleting deletes from a collection what the command's argument names.
func deleting(collection string) func(*invocation) error {
	return func(in *invocation) error {
		return in.remote.call(in.Context(), http.MethodDelete, collection+"/"+url.PathEscape(in.args[0]), nil, nil)
	}
}
