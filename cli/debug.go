package cli

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"time"

	"github.com/spf13/cobra"

	"sluice/executor/debug"
	"sluice/sqlgateway/api"
	"sluice/sqlgateway/debugging"
)

func debugCommand() *cobra.Command {
	var request debugging.DebugRequest
	var inputs []string
	var test string
	const short = "Run a script with its sinks replaced, and print the results"
	command := scriptCommand("debug", short, []string{"table", "ndjson"}, func(in *invocation) (err error) {
		request.Script = in.Script
		if request.MaxRows < 0 || request.MaxTime < 0 {
			return usagef("--max-rows and --max-time must not be negative")
		}
		request.Inputs, err = readInputs(inputs)
		if err != nil {
			return err
		} else if test != "" {
			return in.saveTest(request, test)
		}
		return in.debug(request)
	})
	command.Flags().StringVar(&request.Cluster, "cluster", "", "debug on this Flink cluster of the server")
	command.Flags().StringArrayVar(&inputs, "input", nil, inputUsage)
	command.Flags().StringArrayVar(&request.Watch, "watch", nil, "also show the rows of this `view`; may be repeated")
	command.Flags().StringVar(&test, "save-test", "", "write the inputs and the results to this `FILE`, for \"sluice test\"")
	command.Flags().IntVar(&request.MaxRows, "max-rows", 0, "end after so many rows")
	command.Flags().DurationVar((*time.Duration)(&request.MaxTime), "max-time", 0, "end after this long, such as 30s")
	return command
}

func (in *invocation) debug(request debugging.DebugRequest) error {
	session, err := use(in, "debug", in.local.Debugging.Start, request)
	if err != nil {
		return err
	}
	in.PrintErr(in.render(session.Diagnostics))

	view := newResultView(in)
	failed := false
	err = in.follow(session, func(raw []byte) error {
		failed = bytes.HasPrefix(raw, []byte(`{"type":"error"`))
		if in.format == "ndjson" {
			in.printf("%s\n", raw)
			return in.out.err
		}
		var event debug.Event
		err := json.Unmarshal(raw, &event)
		view.apply(&event)
		return cmp.Or(err, in.out.err)
	})
	if err == nil && failed {
		return errReported
	}
	return err
}

// follow reads a session to its end. An interrupt stops the run, and what it produced is still read.
func (in *invocation) follow(session *debugging.DebugSession, receive func([]byte) error) error {
	ctx := context.WithoutCancel(in.Context())
	defer context.AfterFunc(in.Context(), func() {
		if in.remote != nil { // Should stopping fail, a second interrupt ends the process.
			_ = in.remote.call(ctx, http.MethodDelete, "debug/"+session.ID, nil, nil)
		} else {
			_ = in.local.Debugging.Stop(ctx, api.LocalCaller(), api.ID{ID: session.ID})
		}
	})()
	if in.remote != nil {
		return in.remote.follow(ctx, session.Stream, receive)
	}
	s, err := in.local.Debugging.Session(api.LocalCaller(), session.ID)
	if err != nil {
		return err
	}
	return s.Follow(ctx, 0, receive)
}
