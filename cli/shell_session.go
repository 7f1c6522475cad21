package cli

import (
	"context"
	"fmt"
	"net/http"
	"sync"
	"time"
	"unicode/utf16"

	"sluice/sqlgateway/clients"
	"sluice/sqlgateway/clients/resultset"
)

const (
	heartbeatInterval = 30 * time.Second
	// errandTimeout bounds the requests that the user has not asked for, or cannot interrupt.
	errandTimeout = 10 * time.Second
)

// shellSession is a session of the gateway's protocol, here or on a server.
type shellSession struct {
	in   *invocation
	ref  clients.SessionRef
	path string
	stop func()
}

func openShellSession(ctx context.Context, in *invocation, request clients.SessionRequest) (*shellSession, error) {
	opened, err := ask(ctx, in, "POST /v2/sessions", in.local.Clients.OpenSession, request)
	if err != nil {
		return nil, err
	}
	s := &shellSession{
		in:   in,
		ref:  clients.SessionRef{Session: opened.SessionHandle},
		path: " /v2/sessions/" + string(opened.SessionHandle),
	}
	ctx, cancel := context.WithCancel(ctx)
	var beating sync.WaitGroup
	beating.Go(func() {
		for ctx.Err() == nil {
			select {
			case <-time.After(heartbeatInterval):
				// The next statement reports an outage.
				_, _ = ask(ctx, in, http.MethodPost+s.path+"/heartbeat", in.local.Clients.Heartbeat, s.ref)
			case <-ctx.Done():
			}
		}
	})
	s.stop = func() {
		cancel()
		beating.Wait()
	}
	return s, nil
}

func (s *shellSession) close() {
	s.stop()
	ctx, cancel := context.WithTimeout(context.Background(), errandTimeout)
	defer cancel()
	_, _ = ask(ctx, s.in, http.MethodDelete+s.path, s.in.local.Clients.CloseSession, s.ref) // It expires in any case.
}

// execute gives show each page of a statement's result. When ctx ends, so does the statement.
func (s *shellSession) execute(ctx context.Context, statement string, show func(*resultset.Page) error) error {
	errand := func() (context.Context, func()) {
		return context.WithTimeout(context.WithoutCancel(ctx), errandTimeout)
	}
	starting, cancel := errand() // Without its handle, it could not be stopped.
	defer cancel()
	started, err := ask(starting, s.in, http.MethodPost+s.path+"/statements", s.in.local.Clients.ExecuteStatement,
		clients.StatementRequest{SessionRef: s.ref, Statement: statement})
	if err != nil {
		return err
	}
	fetch := clients.Fetch{OperationRef: clients.OperationRef{
		SessionRef: s.ref,
		Operation:  started.OperationHandle,
	}, RowFormat: resultset.PlainText}
	path := s.path + "/operations/" + string(started.OperationHandle)
	defer func() {
		closing, cancel := errand()
		defer cancel()
		// It ends with the session in any case.
		_, _ = ask(closing, s.in, http.MethodDelete+path+"/close", s.in.local.Clients.CloseOperation, fetch.OperationRef)
	}()
	for ctx.Err() == nil {
		page, err := ask(ctx, s.in, fmt.Sprintf("GET%s/result/%d?rowFormat=%s", path, fetch.Token, fetch.RowFormat),
			s.in.local.Clients.FetchResults, fetch)
		if err == nil {
			err = show(page)
		}
		if err != nil || page.ResultType == "EOS" {
			return err
		} else if page.Results != nil {
			fetch.Token++
		}
	}
	return ctx.Err()
}

// complete lists what may be typed between two parts of a statement.
func (s *shellSession) complete(ctx context.Context, before, after string) []string {
	ctx, cancel := context.WithTimeout(ctx, errandTimeout)
	defer cancel()
	at := clients.StatementCursor{SessionRef: s.ref, Statement: before + after, Position: len(utf16.Encode([]rune(before)))}
	found, err := ask(ctx, s.in, http.MethodGet+s.path+"/complete-statement", s.in.local.Clients.CompleteStatement, at)
	if err != nil {
		return nil
	}
	return found.Candidates
}
